//! Finds a unit's file and drop-ins by systemd's precedence.

use super::Reader;
use super::reader::Opened;
use super::unit_keys;
use crate::lang::unit::template_of;
use crate::lang::unit::{self, Entry, UnitFile};
use crate::model::{Context, FileId, FileKind, Slot, Text, UnitPlace};
use foldhash::{HashMap, HashSet};
use std::collections::BTreeMap;
use std::sync::OnceLock;

pub struct Part<'a> {
    pub file: FileId,
    pub drop_in: Option<&'a str>,
    pub lines: UnitFile<'a>,
    pub opened: Opened<'a>,
}

/// A unit file followed by its drop-ins, in the order in which they apply.
pub struct Unit<'a> {
    pub name: &'a str,
    pub parts: Vec<Part<'a>>,
    /// Files in its drop-in directories that systemd passes over.
    pub unread: Vec<FileId>,
    pub masked: bool,
}

/// The files of each scope and unit name.
pub struct Index<'a> {
    files: HashMap<(&'a str, &'a str), Vec<(FileId, &'a UnitPlace)>>,
    /// By scope, the units that another unit starts.
    pulled_in: OnceLock<HashSet<(&'a str, &'a str)>>,
    context: Context<'a>,
}

impl<'a> Index<'a> {
    pub fn new(context: Context<'a>) -> Index<'a> {
        let mut files = HashMap::<_, Vec<_>>::default();
        for input in &context.inputs.all {
            if let FileKind::Unit(place) = &input.kind {
                files
                    .entry((place.scope.as_str(), place.unit.as_str()))
                    .or_default()
                    .push((input.file, place));
            }
        }
        Index {
            files,
            pulled_in: OnceLock::new(),
            context,
        }
    }

    pub fn is_pulled_in(&self, scope: &str, name: &str) -> bool {
        let starts = |key: &str| {
            matches!(
                key.trim(),
                "Wants" | "Requires" | "BindsTo" | "Upholds" | "OnSuccess"
            )
        };
        let pulled_in: &HashSet<(&str, &str)> = self.pulled_in.get_or_init(|| {
            let named_by = |&(file, place): &(FileId, &'a UnitPlace)| {
                let settings = self
                    .context
                    .source(file)
                    .text
                    .lines()
                    .filter_map(|line| line.split_once('='));
                let names = settings
                    .filter(|(key, _)| starts(key))
                    .flat_map(|(_, names)| names.split_whitespace());
                names.map(|name| (place.scope.as_str(), name))
            };
            self.files.values().flatten().flat_map(named_by).collect()
        });
        pulled_in.contains(&(scope, name))
    }

    pub fn named<'s>(&'s self, scope: &'s str, name: &'s str) -> &'s [(FileId, &'a UnitPlace)] {
        // The map is only read, so its keys may be taken to live as briefly as the ones asked for.
        let files: &HashMap<(&str, &str), _> = &self.files;
        files.get(&(scope, name)).map_or(&[], Vec::as_slice)
    }

    pub fn fragment(&self, scope: &str, name: &str) -> Option<FileId> {
        let best = |name: &str| {
            self.named(scope, name)
                .iter()
                .copied()
                .filter(|(_, place)| place.drop_in.is_none())
                .min_by_key(|(_, place)| place.rank)
        };
        best(name)
            .or_else(|| best(&template_of(name)?))
            .map(|(file, _)| file)
    }

    /// `fragment` is `None` for drop-ins whose unit file is not among the inputs.
    pub fn load(
        &self,
        reader: &Reader<'a>,
        scope: &str,
        name: &'a str,
        fragment: Option<FileId>,
    ) -> Unit<'a> {
        let (stem, suffix) = name.rsplit_once('.').unwrap_or((name, ""));
        let prefixes = stem
            .rmatch_indices('-')
            .map(|(at, _)| format!("{}.{suffix}", &stem[..=at]));
        let owners = [name.to_owned()]
            .into_iter()
            .chain(template_of(name))
            .chain(prefixes)
            .chain([suffix.to_owned()]);
        let mut chosen = BTreeMap::new();
        let mut unread = Vec::new();
        for (specificity, owner) in owners.enumerate() {
            for &(file, place) in self.named(scope, &owner) {
                match place.drop_in.as_deref() {
                    Some(name) if name.ends_with(".conf") && !name.starts_with('.') => {
                        let precedence = (
                            owner == suffix,
                            place.rank,
                            specificity,
                            std::ptr::from_ref(place) as usize,
                            file,
                        );
                        chosen
                            .entry(name)
                            .and_modify(|best| *best = precedence.min(*best))
                            .or_insert(precedence);
                    }
                    Some(_) => unread.push(file),
                    None => {}
                }
            }
        }
        let files = fragment.map(|file| (file, None)).into_iter().chain(
            chosen
                .into_iter()
                .map(|(name, (.., file))| (file, Some(name))),
        );
        let parts = files.map(|(file, drop_in)| {
            let opened = reader.open(reader.context.input(file));
            Part {
                file,
                drop_in,
                lines: unit::parse(opened.text, reader.arena),
                opened,
            }
        });
        let unit = Unit {
            name,
            parts: parts.collect(),
            unread,
            masked: false,
        };
        // Content that is not known is empty here too.
        let is_empty = fragment.is_some_and(|file| reader.context.source(file).text.is_empty());
        Unit {
            masked: is_empty && !unit.is_partial(),
            ..unit
        }
    }
}

impl<'a> Unit<'a> {
    pub fn entries(&self, section: &'static str) -> impl DoubleEndedIterator<Item = &Entry<'a>> {
        self.parts
            .iter()
            .flat_map(|part| &part.lines.entries)
            .filter(move |entry| entry.section == section)
    }

    /// The assignment that wins: the last whose value systemd accepts.
    pub fn last(&self, section: &'static str, key: &str) -> Option<&Entry<'a>> {
        self.entries(section)
            .rfind(|entry| entry.key.value == key && unit_keys::bad_value(entry).is_none())
    }

    pub fn is_on(&self, section: &'static str, key: &str) -> Option<&Entry<'a>> {
        self.last(section, key)
            .filter(|entry| unit::boolean(entry.value.value) == Some(true))
    }

    /// The assignments of a list key that follow its last reset.
    pub fn list(&self, section: &'static str, key: &str) -> Vec<&Entry<'a>> {
        let entries = self
            .entries(section)
            .rev()
            .filter(|entry| entry.key.value == key);
        let mut kept: Vec<_> = entries
            .take_while(|entry| !entry.value.value.is_empty())
            .collect();
        kept.reverse();
        kept
    }

    /// The names in a list key.
    pub fn names(&self, section: &'static str, key: &str) -> Vec<Text<'a>> {
        let entries = self.list(section, key).into_iter();
        entries
            .flat_map(|entry| {
                entry
                    .value
                    .value
                    .split_whitespace()
                    .map(|name| entry.value.part(name))
            })
            .collect()
    }

    pub fn is_templated(&self) -> bool {
        self.parts
            .iter()
            .any(|part| !part.opened.is_certain(part.opened.text.span))
    }

    /// Whether text that is not among the inputs may add settings.
    pub fn is_partial(&self) -> bool {
        let includes = |part: &Part| {
            part.opened.has_unknown_lines()
                || part.lines.entries.iter().any(|entry| entry.key.has_hole())
                || part.lines.stray.iter().any(|line| line.has_hole())
        };
        self.parts.first().is_none_or(|part| part.drop_in.is_some())
            || self.parts.iter().any(includes)
    }

    pub fn slot(&self, reader: &Reader, section: &'static str) -> Option<Slot> {
        let plain =
            |part: &&Part| part.opened.is_certain(part.opened.text.span) && part.drop_in.is_none();
        let last = self
            .parts
            .iter()
            .find(plain)?
            .lines
            .entries
            .iter()
            .rfind(|entry| entry.section == section)?;
        let newline = reader.context.source(last.span().file).newline();
        last.value.verbatim.then_some(Slot {
            at: last.span().after(),
            indent: 0,
            newline,
            appends: true,
        })
    }
}
