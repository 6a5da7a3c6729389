//! Everything that a run reads, as its schedulers would find it.

use super::census;
use super::deploy::{self, Deployed};
use super::discover::classify::{self, Guess};
use super::discover::{Survey, Verdict};
use super::host::Machine;
use super::remembered::Remembered;
use crate::model::owners::CodeOwners;
use crate::model::secrets::Secrets;
use crate::model::{
    Context, Deployment, FileId, FileKind, Host, Input, Inputs, Problem, Settings, SkipReason,
    Skipped, Source,
};
use crate::text::{Entry, FileTree, Listing, Store, path};
use foldhash::HashSet;
use std::sync::Arc;

pub struct Project {
    pub tree: FileTree,
    hosts: Vec<Arc<dyn Host>>,
    owners: CodeOwners,
    pub inputs: Inputs,
    pub problems: Vec<(Problem, Arc<Deployment>)>,
    pub skipped: Vec<Skipped>,
    /// What was passed over before any file was read.
    pub left_out: Vec<Skipped>,
    secrets: Secrets,
    survey: Survey,
    deployed: Deployed,
    masked: Remembered<Option<FileId>>,
    embedded: Remembered<Vec<Input>>,
}

impl Project {
    /// `forced` holds the paths that are crontabs unless they show otherwise.
    pub fn load(
        listing: Listing,
        forced: &[String],
        machines: &[Arc<Machine>],
        settings: &Settings,
    ) -> Project {
        let tree = FileTree::new(listing);
        let survey = Survey::of(&tree, forced, settings);
        let mut project = Project {
            tree,
            hosts: machines
                .iter()
                .map(|machine| machine.clone() as Arc<dyn Host>)
                .collect(),
            owners: CodeOwners::default(),
            inputs: Inputs::default(),
            problems: Vec::new(),
            skipped: Vec::new(),
            left_out: Vec::new(),
            secrets: Secrets::default(),
            survey,
            deployed: Deployed::default(),
            masked: Remembered::default(),
            embedded: Remembered::default(),
        };
        project.deploy(&[], settings);
        project
    }

    /// Files that lie nowhere, all of them selected. One that is alone is a crontab unless it shows otherwise.
    pub fn in_memory(files: &[(&str, &[u8])], settings: &Settings) -> Project {
        let entry = |(path, bytes): &(&str, &[u8])| Entry {
            path: path::join("", path),
            project: 0,
            store: Store::Memory((*bytes).into(), None),
            link: None,
        };
        let mut listing = Listing {
            entries: files.iter().map(entry).collect(),
            ..Listing::default()
        };
        listing.named.insert(String::new(), String::new());
        let forced = if files.len() == 1 {
            Vec::from_iter(listing.entries.iter().map(|entry| entry.path.clone()))
        } else {
            Vec::new()
        };
        Project::load(listing, &forced, &[], settings)
    }

    pub fn context<'a>(&'a self, settings: &'a Settings) -> Context<'a> {
        Context {
            tree: &self.tree,
            inputs: &self.inputs,
            settings,
            secrets: &self.secrets,
            hosts: &self.hosts,
            owners: &self.owners,
        }
    }

    /// Puts new bytes in the place of files, works out again what depends on them, and returns their former texts.
    pub fn edit(&mut self, edits: Vec<(FileId, Vec<u8>)>, settings: &Settings) -> Vec<Source> {
        let changed: Vec<FileId> = edits.iter().map(|(file, _)| *file).collect();
        let former = edits
            .into_iter()
            .map(|(file, bytes)| self.tree.replace(file, bytes))
            .collect();
        for file in changed.iter() {
            self.survey.look_again(&self.tree, *file);
        }
        self.deploy(&changed, settings);
        former
    }

    fn deploy(&mut self, changed: &[FileId], settings: &Settings) {
        let tree = &self.tree;
        let survey = &self.survey;
        let files = deploy::ProjectFiles {
            tree,
            survey,
            settings,
        };
        self.deployed.update(files, changed);
        let broken = deploy::broken_files::report(files, &self.deployed);
        let outputs = || self.deployed.outputs();
        let consumed: HashSet<FileId> = outputs()
            .flat_map(|output| &output.consumed)
            .copied()
            .collect();
        let left = || tree.listed().filter(|file| !consumed.contains(file));
        let mut inputs =
            Vec::from_iter(left().filter_map(|file| survey.input(tree, file, &self.hosts)));
        let masked = self.masked.of_each(
            &Vec::from_iter(&inputs),
            changed,
            |count| settings.threads_for(count / 500),
            |input| deploy::with_markup_masked(tree, input),
        );
        for (input, masked) in inputs.iter_mut().zip(masked) {
            input.file = masked.unwrap_or(input.file);
            input.is_masked = masked.is_some();
        }
        inputs.extend(self.deployed.inputs().cloned());
        let manifests = Vec::from_iter(
            inputs
                .iter()
                .filter(|input| matches!(input.kind, FileKind::Yaml)),
        );
        let embedded = self.embedded.of_each(
            &manifests,
            changed,
            |count| settings.threads_for(count / 50),
            |input| deploy::config_map::crontabs(tree, input),
        );
        inputs.extend(embedded.into_iter().flatten());
        self.inputs = Inputs::new(inputs);
        self.secrets = Secrets::default();
        self.owners = CodeOwners::default();
        self.problems = outputs()
            .chain(&broken)
            .flat_map(|output| output.problems.iter().cloned())
            .collect();
        let passed_over = left().filter_map(|file| match survey.verdict(file) {
            Verdict::Skip(reason) if tree.is_selected(file) => Some(Skipped {
                path: tree.shown(file),
                reason: SkipReason::Unread(reason.clone()),
            }),
            Verdict::HoldsSchedule if is_unaccounted(tree, &self.inputs, file) => Some(Skipped {
                path: tree.shown(file),
                reason: SkipReason::Unread(census::UNFOLLOWED.into()),
            }),
            _ => None,
        });
        let unlisted = tree
            .listing
            .unlisted
            .iter()
            .filter(|(path, _)| tree.selects(false, path));
        let unlisted = unlisted.map(|(path, cause)| Skipped {
            path: tree.show(None, path),
            reason: SkipReason::Unread(format!("the directory cannot be read: {cause}")),
        });
        let asked = outputs().flat_map(|output| output.asked.iter().copied());
        let unread = asked
            .filter(|file| tree.problem(*file).is_some() && tree.is_selected(*file))
            .filter_map(|file| {
                Some(Skipped {
                    reason: SkipReason::Unread(tree.problem(file)?.into()),
                    path: tree.shown(file),
                })
            });
        self.skipped = passed_over
            .chain(unlisted)
            .chain(unread)
            .chain(outward_links(tree))
            .collect();
        self.skipped.sort_by(|a, b| a.path.cmp(&b.path));
        self.skipped.dedup_by(|a, b| a.path == b.path);
    }

    /// A file that the user named and that cannot be read, with the cause.
    pub fn named_but_unreadable(&self) -> Option<(String, &str)> {
        self.tree
            .listed()
            .find_map(|file| match self.survey.verdict(file) {
                Verdict::Fail(cause) => Some((self.tree.shown(file), cause.as_str())),
                _ => None,
            })
    }
}

fn is_unaccounted(tree: &FileTree, inputs: &Inputs, file: FileId) -> bool {
    let entry = tree.entry(file);
    tree.is_selected(file)
        && !entry.is_on_host()
        && !census::is_undeployed(entry.in_project())
        && !inputs.draw_on(tree, file)
}

/// Those that could have held a job or a part of one.
fn outward_links(tree: &FileTree) -> impl Iterator<Item = Skipped> {
    let may_matter = |path: &str| !matches!(classify::by_path(path, false), Guess::Nothing);
    // A named path may lie behind the link.
    let is_selected = |link: &str| {
        tree.selects(false, link)
            || tree
                .listing
                .named
                .keys()
                .any(|named| path::below(link, named).is_some())
    };
    let links = tree
        .listing
        .outward_links
        .iter()
        .filter(move |link| may_matter(link) && is_selected(link));
    links.map(|link| Skipped {
        path: tree.show(None, link),
        reason: SkipReason::Unread("it is a link that leads out of the project".into()),
    })
}
