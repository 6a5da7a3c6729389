//! The one place that readers get files from: a disk, a host's root, a revision or an editor's buffers.

use super::boundary::{self, Boundary};
use super::{
    Entry, FileId, HostId, Listing, Source, Span, Store, Traced, WrittenPlace, disk, path,
};
use compact_str::CompactString;
use foldhash::HashMap;
use smallvec::SmallVec;
use std::collections::BTreeSet;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, OnceLock, PoisonError};

/// Links to directories may form a loop.
const LINKS_FOLLOWED: usize = 8;

/// Outside a repository, a directory that a tool asks for may be any part of the disk.
const MOST_UNLISTED: usize = 10_000;

struct File {
    entry: Entry,
    source: OnceLock<Source>,
    problem: OnceLock<String>,
    /// More than the first look, which tells what a file is, was taken at it.
    is_used: AtomicBool,
}

/// A path, and the host that it is on.
type Address = (Option<HostId>, String);

pub struct FileTree {
    /// Those that were listed come first, in the order of their paths.
    files: boxcar::Vec<File>,
    listed: usize,
    by_name: OnceLock<HashMap<CompactString, SmallVec<[FileId; 4]>>>,
    asked_later: Mutex<HashMap<Address, Option<FileId>>>,
    /// Written text that evaluation has shown to be secret. It only grows, so the order of the work does not matter.
    secrets: Mutex<BTreeSet<Span>>,
    pub listing: Listing,
}

impl FileTree {
    pub fn new(mut listing: Listing) -> FileTree {
        listing.confine();
        let mut entries = std::mem::take(&mut listing.entries);
        entries.sort_by(|a, b| (a.host(), &a.path).cmp(&(b.host(), &b.path)));
        entries.dedup_by(|a, b| (a.host(), &a.path) == (b.host(), &b.path));
        let files = boxcar::Vec::with_capacity(entries.len());
        let tree = FileTree {
            files,
            listed: entries.len(),
            asked_later: Mutex::default(),
            by_name: OnceLock::new(),
            secrets: Mutex::default(),
            listing,
        };
        for entry in entries {
            _ = tree.add(entry);
        }
        tree
    }

    pub fn add(&self, entry: Entry) -> FileId {
        self.files.push(File {
            entry,
            source: OnceLock::new(),
            problem: OnceLock::new(),
            is_used: AtomicBool::new(false),
        }) as FileId
    }

    /// Adds text that was made from other files. `like` is the file under whose name it is shown.
    pub fn derive(&self, like: FileId, text: Traced) -> FileId {
        let file = self.add(Entry {
            store: Store::Derived,
            link: None,
            ..self.entry(like).clone()
        });
        self.files[file as usize]
            .source
            .get_or_init(|| Source::made_from(self.shown(like), text));
        file
    }

    pub fn listed(&self) -> std::ops::Range<FileId> {
        0..self.listed as FileId
    }

    /// Also those that were found or made later.
    pub fn all(&self) -> std::ops::Range<FileId> {
        0..self.files.count() as FileId
    }

    /// Whether any reader has asked for its text.
    pub fn is_used(&self, file: FileId) -> bool {
        self.files[file as usize].is_used.load(Ordering::Relaxed)
    }

    fn used(&self, file: FileId) -> &File {
        let slot = &self.files[file as usize];
        // A write on every call would make the threads fight over the memory.
        if !slot.is_used.load(Ordering::Relaxed) {
            slot.is_used.store(true, Ordering::Relaxed);
        }
        slot
    }

    pub fn entry(&self, file: FileId) -> &Entry {
        &self.files[file as usize].entry
    }

    pub fn path(&self, file: FileId) -> &str {
        &self.entry(file).path
    }

    /// The first listed file that does not sort before `path`.
    fn position(&self, host: Option<HostId>, path: &str) -> FileId {
        let mut low = 0;
        let mut high = self.listed as FileId;
        while low < high {
            let middle = low.midpoint(high);
            let entry = self.entry(middle);
            if (entry.host(), entry.path.as_str()) < (host, path) {
                low = middle + 1
            } else {
                high = middle
            }
        }
        low
    }

    fn through_links(&self, path: &str) -> String {
        let follow = |path: &String| {
            let mut links = self.listing.directory_links.iter();
            links.find_map(|link| Some(path::join(&link.target, path::below(&link.path, path)?)))
        };
        std::iter::successors(Some(path.to_owned()), follow)
            .take(LINKS_FOLLOWED)
            .last()
            .unwrap_or_default()
    }

    fn exactly(&self, host: Option<HostId>, path: &str) -> Option<FileId> {
        let file = self.position(host, path);
        (self.listed().contains(&file)
            && self.path(file) == path
            && self.entry(file).host() == host)
            .then_some(file)
    }

    fn remembered(
        &self,
        host: Option<HostId>,
        path: &str,
        look: impl FnOnce() -> Option<Entry>,
    ) -> Option<FileId> {
        let mut asked = self
            .asked_later
            .lock()
            .unwrap_or_else(PoisonError::into_inner);
        *asked
            .entry((host, path.into()))
            .or_insert_with(|| look().map(|entry| self.add(entry)))
    }

    /// A file of a project. A link that leads out of it counts as absent.
    pub fn find(&self, path: &str) -> Option<FileId> {
        self.exactly(None, path)
            .or_else(|| self.exactly(None, &self.through_links(path)))
            .or_else(|| self.find_unlisted(path))
    }

    fn find_unlisted(&self, path: &str) -> Option<FileId> {
        let project = self
            .listing
            .partial
            .iter()
            .find(|project| path::below(project, path).is_some())?;
        self.remembered(None, path, || {
            let target = boundary::destination(Path::new(path));
            let link = Some(Boundary::of(project).inside(&target.to_string_lossy())?);
            target.is_file().then(|| Entry {
                path: path.into(),
                project: project.len(),
                store: Store::Regular,
                link,
            })
        })
    }

    /// A file that the user named as an option, wherever it lies.
    pub fn find_anywhere(&self, path: &str) -> FileId {
        let entry = || Entry {
            path: path.into(),
            project: 0,
            store: Store::Other(path.into()),
            link: None,
        };
        self.exactly(None, path)
            .unwrap_or_else(|| self.add(entry()))
    }

    /// A file of the host on which `beside` lies.
    pub fn find_on_host(&self, beside: FileId, path: &str) -> Option<FileId> {
        let host = self.entry(beside).host()?;
        if let Some(file) = self.exactly(Some(host), path) {
            return Some(file);
        }
        if !self.listing.roots[host].is_file(Path::new(path)) {
            return None;
        }
        self.remembered(Some(host), path, || Some(Entry::on_host(host, path.into())))
    }

    /// Every file of a project below a directory, in the order of their paths.
    pub fn below(&self, directory: &str) -> Vec<FileId> {
        let prefix = self.through_links(directory) + "/";
        let is_within = |file: &FileId| {
            !self.entry(*file).is_on_host() && self.path(*file).starts_with(&prefix)
        };
        let listed: Vec<_> = (self.position(None, &prefix)..self.listed as FileId)
            .take_while(is_within)
            .collect();
        if !listed.is_empty()
            || !self
                .listing
                .partial
                .iter()
                .any(|project| path::below(project, directory).is_some())
        {
            return listed;
        }
        let entries = walkdir::WalkDir::new(directory)
            .sort_by_file_name()
            .into_iter()
            .flatten()
            .take(MOST_UNLISTED);
        entries
            .filter_map(|entry| self.find(entry.path().to_str()?))
            .collect()
    }

    /// The listed files of this name, wherever they lie.
    pub fn named(&self, name: &str) -> &[FileId] {
        let by_name = self.by_name.get_or_init(|| {
            let mut by_name = HashMap::<_, SmallVec<_>>::default();
            self.listed().for_each(|file| {
                by_name
                    .entry(path::name(self.path(file)).into())
                    .or_default()
                    .push(file)
            });
            by_name
        });
        by_name.get(name).map_or(&[], SmallVec::as_slice)
    }

    /// The file's text, unless its beginning shows that it is a compiled program.
    pub fn script(&self, file: FileId) -> Option<&Source> {
        let kept = self.used(file).source.get();
        kept.or_else(|| Some(self.keep(file, self.bytes(file, |head| !head.contains(&0)).ok()??)))
            .filter(|source| !source.text.starts_with("\x7fELF"))
    }

    /// The files in a directory itself.
    pub fn within(&self, directory: &str) -> Vec<FileId> {
        let directory = self.through_links(directory);
        let mut files = self.below(&directory);
        files.retain(|file| path::parent(self.path(*file)) == directory);
        files
    }

    /// Where the file lies on this machine.
    pub fn on_disk(&self, file: FileId) -> Option<PathBuf> {
        let entry = self.entry(file);
        match &entry.store {
            Store::Regular => Some(entry.path.as_str().into()),
            Store::Other(place) => Some(place.clone()),
            Store::Host(host) => self.listing.roots[*host].on_disk(Path::new(&entry.path)),
            Store::Memory(..) | Store::Derived => None,
        }
    }

    pub fn mode(&self, file: FileId) -> Option<u32> {
        match self.entry(file).store {
            Store::Memory(_, mode) => mode,
            Store::Host(host) => {
                let (_, node) = self.listing.roots[host]
                    .resolve(Path::new(self.path(file)))
                    .ok()?;
                Some(node.mode)
            }
            _ => disk::mode(&self.on_disk(file)?),
        }
    }

    /// Reads a file without keeping it. `None` if its beginning shows that the rest is not worth reading.
    pub fn bytes(
        &self,
        file: FileId,
        is_plausible: impl Fn(&[u8]) -> bool,
    ) -> io::Result<Option<Vec<u8>>> {
        let entry = self.entry(file);
        if let Some(bytes) = self.files[file as usize]
            .source
            .get()
            .and_then(|source| source.edited(&[]))
        {
            return Ok(Some(bytes));
        }
        match &entry.store {
            Store::Regular => disk::job_file(Path::new(&entry.path), true, is_plausible),
            Store::Other(place) => disk::job_file(place, false, is_plausible),
            Store::Host(host) => {
                self.listing.roots[*host].read(Path::new(&entry.path), is_plausible)
            }
            Store::Memory(bytes, _) => Ok(Some(bytes.to_vec())),
            Store::Derived => Err(ErrorKind::NotFound.into()),
        }
    }

    /// Keeps bytes that were just read.
    pub fn keep(&self, file: FileId, bytes: Vec<u8>) -> &Source {
        self.files[file as usize]
            .source
            .get_or_init(|| Source::of_file(self.shown(file), bytes))
    }

    /// The file's text, which is empty if it cannot be read.
    pub fn source(&self, file: FileId) -> &Source {
        let slot = self.used(file);
        if let Some(source) = slot.source.get() {
            return source;
        }
        let bytes = self.bytes(file, |_| true).unwrap_or_else(|cause| {
            slot.problem.get_or_init(|| cause.to_string());
            None
        });
        self.keep(file, bytes.unwrap_or_default())
    }

    /// Why `source` came out empty.
    pub fn problem(&self, file: FileId) -> Option<&str> {
        self.files[file as usize].problem.get().map(String::as_str)
    }

    /// Puts other bytes in a file's place, as a fix or an editor does. Returns its former text.
    pub fn replace(&mut self, file: FileId, bytes: Vec<u8>) -> Source {
        let old = self.source(file).clone();
        let new = Source::of_file(self.shown(file), bytes);
        if let Some(slot) = self.files.get_mut(file as usize) {
            slot.source = new.into();
        }
        self.secrets
            .get_mut()
            .unwrap_or_else(PoisonError::into_inner)
            .retain(|span| span.file != file);
        old
    }

    /// Everything that is made from the places where this text was written is a secret too.
    pub fn mark_secret(&self, text: &Traced) {
        let mut secrets = self.secrets.lock().unwrap_or_else(PoisonError::into_inner);
        secrets.extend(text.map().written_spans(0..text.len()));
    }

    /// Like `mark_secret`, for a text that is hidden as a whole although only a part of it is the reason.
    pub fn mark_hidden(&self, text: &Traced) {
        let whole = text.as_str().trim();
        if whole.contains('\n') && text.filled_in().next().is_some() {
            return text.filled_in().for_each(|value| self.mark_secret(&value));
        }
        // The program of a command tells the reader which job is meant.
        match whole.split_once(' ') {
            Some((program, arguments)) if program.starts_with('/') => {
                self.mark_secret(&text.part(arguments))
            }
            _ => self.mark_secret(text),
        }
    }

    /// The marked ranges of a file that begin before the end of a span.
    pub fn marked_secrets(&self, span: Span) -> Vec<std::ops::Range<usize>> {
        let secrets = self.secrets.lock().unwrap_or_else(PoisonError::into_inner);
        secrets
            .range(Span::new(span.file, 0..0)..=span.after())
            .map(|secret| secret.range())
            .collect()
    }

    /// The named path that a path lies under, as it was written, and the rest.
    fn naming<'p>(&self, on_host: bool, path: &'p str) -> Option<(&str, &'p str)> {
        let named = if on_host {
            &self.listing.named_on_host
        } else {
            &self.listing.named
        };
        let mut candidates = std::iter::once(path).chain(path::ancestors(path));
        candidates.find_map(|place| Some((named.get(place)?.as_str(), path::below(place, path)?)))
    }

    /// Whether the user named it, or a directory above it.
    pub fn is_selected(&self, file: FileId) -> bool {
        let entry = self.entry(file);
        self.selects(entry.is_on_host(), &entry.path)
    }

    pub fn selects(&self, on_host: bool, path: &str) -> bool {
        self.naming(on_host, path).is_some()
    }

    pub fn is_named(&self, file: FileId) -> bool {
        let entry = self.entry(file);
        self.naming(entry.is_on_host(), &entry.path)
            .is_some_and(|(_, rest)| rest.is_empty())
    }

    pub fn shown(&self, file: FileId) -> String {
        let entry = self.entry(file);
        self.show(entry.host(), &entry.path)
    }

    /// A path as reports give it: as the user wrote it, joined with what lies below.
    pub fn show(&self, host: Option<HostId>, path: &str) -> String {
        let naming = match host {
            Some(_) if self.listing.is_fleet => None,
            _ => self.naming(host.is_some(), path),
        };
        match (naming, host) {
            (Some(("", "")), _) => ".".into(),
            (Some((given, "")), _) => given.into(),
            (Some(("", rest)), _) => rest.into(),
            (Some((given, rest)), _) => [given.trim_end_matches('/'), rest].join("/"),
            (None, Some(host)) => self.listing.roots[host]
                .show(Path::new(path))
                .to_string_lossy()
                .into(),
            _ if self.listing.named.values().next().is_some()
                && self
                    .listing
                    .named
                    .values()
                    .all(|given| given.starts_with('/')) =>
            {
                path.into()
            }
            _ => path::relative(&self.listing.working_directory, path),
        }
    }

    /// The place that somebody wrote for a span of any file.
    pub fn written(&self, span: Span) -> WrittenPlace {
        let source = self.source(span.file);
        let place = source
            .map
            .as_ref()
            .and_then(|map| map.place(&source.text, span.range()));
        place.unwrap_or(WrittenPlace { span, via: None })
    }

    /// Like `written`, but the template rather than the value that it uses.
    pub fn outer(&self, span: Span) -> Span {
        let place = self.written(span);
        place.via.unwrap_or(place.span)
    }

    /// Every place that supplies part of a span.
    pub fn all_written(&self, span: Span) -> Vec<WrittenPlace> {
        let source = self.source(span.file);
        let places = source
            .map
            .as_ref()
            .map(|map| map.places(&source.text, span.range()));
        places
            .filter(|places| !places.is_empty())
            .unwrap_or_else(|| vec![self.written(span)])
    }
}

/// The tree as one unit of work sees it. It records what was asked for, which says what a path affects.
pub struct Requests<'t> {
    pub tree: &'t FileTree,
    asked: Mutex<BTreeSet<FileId>>,
}

impl<'t> Requests<'t> {
    pub fn new(tree: &'t FileTree) -> Requests<'t> {
        Requests {
            tree,
            asked: Mutex::default(),
        }
    }

    pub fn note(&self, file: FileId) {
        self.asked
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .insert(file);
    }

    pub fn note_all(&self, files: &[FileId]) {
        self.asked
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .extend(files);
    }

    pub fn source(&self, file: FileId) -> &'t Source {
        self.note(file);
        self.tree.source(file)
    }

    pub fn traced(&self, file: FileId) -> Traced {
        let source = self.source(file);
        source.traced(Span::new(file, 0..source.text.len()))
    }

    pub fn read(&self, path: &str) -> Option<Traced> {
        self.tree.find(path).map(|file| self.traced(file))
    }

    pub fn asked(&self) -> Vec<FileId> {
        self.asked
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .iter()
            .copied()
            .collect()
    }
}
