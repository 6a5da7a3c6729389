//! One look at each listed file: what it is, and whether it speaks of jobs.

use super::classify::{self, Guess, Verdict};
use super::content;
use crate::lang::eval::SyntaxError;
use crate::model::{FileId, FileKind, Host, Input, Settings};
use crate::read::census;
use crate::read::mentions::Mentions;
use crate::text::{FileTree, parallel, path};
use std::cell::Cell;
use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard};

/// Files are handed to a thread this many at a time.
const CHUNK: usize = 128;

pub struct Survey {
    clues: Vec<(Verdict, Mentions)>,
    forced: foldhash::HashSet<String>,
    /// The data files that a tool has asked for and that do not parse.
    broken: Mutex<BTreeMap<FileId, SyntaxError>>,
}

impl Survey {
    pub fn of(tree: &FileTree, forced: &[String], settings: &Settings) -> Survey {
        let mut survey = Survey {
            clues: Vec::new(),
            broken: Mutex::default(),
            forced: forced.iter().cloned().collect(),
        };
        let files = Vec::from_iter(tree.listed());
        let chunks = Vec::from_iter(files.chunks(CHUNK));
        let look =
            |chunk: &&[FileId]| Vec::from_iter(chunk.iter().map(|file| survey.look(tree, *file)));
        survey.clues = parallel::map(settings.threads_for(chunks.len()), &chunks, look)
            .into_iter()
            .flatten()
            .collect();
        survey
    }

    pub fn look_again(&mut self, tree: &FileTree, file: FileId) {
        self.broken().remove(&file);
        if tree.listed().contains(&file) {
            self.clues[file as usize] = self.look(tree, file);
        }
    }

    pub fn broken(&self) -> MutexGuard<'_, BTreeMap<FileId, SyntaxError>> {
        self.broken
            .lock()
            .unwrap_or_else(|poison| poison.into_inner())
    }

    pub fn verdict(&self, file: FileId) -> &Verdict {
        &self.clues[file as usize].0
    }

    pub fn mentions(&self, file: FileId) -> Mentions {
        self.clues
            .get(file as usize)
            .map(|(_, mentions)| *mentions)
            .unwrap_or_default()
    }

    fn look(&self, tree: &FileTree, file: FileId) -> (Verdict, Mentions) {
        match self.classified(tree, file) {
            (Verdict::Pass, mentions) => (
                census::of_code(tree, file).map_or(Verdict::Pass, Verdict::Skip),
                mentions,
            ),
            other => other,
        }
    }

    fn classified(&self, tree: &FileTree, file: FileId) -> (Verdict, Mentions) {
        let entry = tree.entry(file);
        let in_head = Cell::new(Mentions::default());
        let on_host = entry.is_on_host();
        if let Some((_, cause)) = tree
            .listing
            .lost_hosts
            .iter()
            .find(|(path, _)| *path == entry.path)
        {
            let why = format!("this host was not checked: {cause}");
            return (
                Verdict::Read(FileKind::Unreadable(why)),
                Mentions::default(),
            );
        }
        let is_forced = self.forced.contains(&entry.path);
        let guess = match classify::by_path(&entry.path, on_host) {
            Guess::Nothing | Guess::Code
                if is_forced
                    && entry.link.is_none()
                    && !on_host
                    && tree.on_disk(file).is_none() =>
            {
                Guess::ByContent
            }
            Guess::Nothing => return (Verdict::Pass, Mentions::default()),
            guess => guess,
        };
        let is_plausible = |head: &[u8]| {
            !matches!(guess, Guess::ByContent) || is_forced || {
                in_head.set(Mentions::in_bytes(head));
                content::may_hold_jobs(&entry.path, head, in_head.get())
            }
        };
        let bytes = match tree.bytes(file, is_plausible) {
            Ok(Some(bytes)) => bytes,
            Ok(None) => return (Verdict::Pass, in_head.get()),
            Err(_) if matches!(guess, Guess::Is(FileKind::Unit(_))) && is_mask(tree, file) => {
                Vec::new()
            }
            Err(cause) => {
                return (
                    classify::when_unread(
                        &guess,
                        &entry.path,
                        &cause,
                        on_host,
                        tree.is_named(file),
                    ),
                    in_head.get(),
                );
            }
        };
        let mentions = match guess {
            Guess::Is(FileKind::Crontab(_)) => Mentions::default(),
            // Its beginning has shown what it is, and a long crontab need not be searched to its end.
            Guess::ByContent if !is_forced && content::is_named_as_crontab(&entry.path) => {
                in_head.get()
            }
            _ => Mentions::in_bytes(&bytes),
        };
        let verdict = match classify::by_content(&guess, &entry.path, &bytes, mentions, is_forced) {
            Verdict::Read(_) if is_second_name(tree, file) => Verdict::Pass,
            verdict => verdict,
        };
        match verdict {
            Verdict::Read(FileKind::Unreadable(_)) => _ = tree.keep(file, Vec::new()),
            Verdict::Read(_) => _ = tree.keep(file, bytes),
            _ if mentions.host_job()
                || mentions.schedule
                || mentions.hosts
                || matches!(path::suffix(&entry.path), "tf" | "pp") =>
            {
                _ = tree.keep(file, bytes)
            }
            _ => {}
        }
        (verdict, mentions)
    }

    /// The file as an input, if a scheduler reads it as it is.
    pub fn input(&self, tree: &FileTree, file: FileId, hosts: &[Arc<dyn Host>]) -> Option<Input> {
        let (Verdict::Read(kind), entry) = (self.verdict(file), tree.entry(file)) else {
            return None;
        };
        let is_on_host = entry.is_on_host();
        let mut input = Input {
            file,
            written: file,
            kind: kind.clone(),
            path: if is_on_host {
                &entry.path
            } else {
                crate::lang::template::without_suffix(&entry.path)
            }
            .into(),
            is_on_host,
            is_masked: false,
            is_fixture: !is_on_host && classify::is_fixture(entry.in_project()),
            stat: entry
                .host()
                .and_then(|host| hosts[host].stat(&entry.path).ok()?),
            target: "".into(),
            deployment: None,
        };
        // A timer sees only the units of its own host.
        if let (FileKind::Unit(place), Some(host @ 1..)) = (&mut input.kind, entry.host()) {
            place.scope.insert_str(0, &host.to_string());
        }
        let role = Some(path::parent(&entry.path)).map(|directory| {
            directory
                .strip_suffix("/files")
                .or(directory.strip_suffix("/templates"))
                .unwrap_or(directory)
        });
        input.target = tree
            .show(
                entry.host(),
                if is_on_host {
                    ""
                } else {
                    input.system_root().or(role).unwrap_or_default()
                },
            )
            .into();
        Some(input)
    }
}

fn is_mask(tree: &FileTree, file: FileId) -> bool {
    let entry = tree.entry(file);
    let on_host = entry
        .host()
        .and_then(|host| tree.listing.roots[host].link_target(entry.path.as_ref()));
    on_host.is_some_and(|target| target.ends_with("dev/null"))
        || entry.link.as_deref() == Some("/dev/null")
}

/// A link to a file of the same name that is read anyway.
fn is_second_name(tree: &FileTree, file: FileId) -> bool {
    let entry = tree.entry(file);
    let is_scheduler_place = path::name(path::parent(&entry.path)).starts_with("cron.");
    let twin = entry
        .link
        .as_ref()
        .filter(|target| path::name(target) == path::name(&entry.path) && !is_scheduler_place);
    twin.and_then(|target| tree.find(target))
        .is_some_and(|twin| twin != file && tree.listed().contains(&twin))
}
