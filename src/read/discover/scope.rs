//! From the paths on a command line to the files of their projects. A path selects; it does not isolate.

use super::classify;
use super::places;
use crate::model::{SkipReason, Skipped};
use crate::read::host::Machine;
use crate::text::boundary::{Boundary, repository_of};
use crate::text::error::{Error, Result};
use crate::text::filter::{Filter, Ignores, absolute};
use crate::text::{Entry, Listing, Store, disk, path, walk};
use foldhash::{HashMap, HashSet};
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub struct Search<'a> {
    pub machines: &'a [Arc<Machine>],
    /// The machines are those of `--fleet`, and a path names a place on each.
    pub is_fleet: bool,
    /// `--root` was given, rather than implied by a path.
    pub rooted: bool,
    pub filter: &'a Filter,
    /// `--kind` was given, so a named file is a crontab whatever it looks like.
    pub expects_crontabs: bool,
    pub stdin_name: Option<&'a str>,
    pub threads: Option<usize>,
}

#[derive(Default)]
pub struct Scope {
    pub listing: Listing,
    /// The paths that are crontabs unless they show otherwise.
    pub forced: Vec<String>,
    pub skipped: Vec<Skipped>,
}

struct Named {
    place: PathBuf,
    given: String,
    is_dir: bool,
}

impl Named {
    fn directory(&self) -> &Path {
        match self.place.parent() {
            Some(parent) if !self.is_dir => parent,
            _ => &self.place,
        }
    }
}

/// A path as the tree spells it, where the root is the empty text.
pub fn key(place: &Path) -> String {
    place.to_string_lossy().trim_end_matches('/').into()
}

impl Search<'_> {
    pub fn scope(&self, paths: &[PathBuf]) -> Result<Scope> {
        let mut scope = Scope::default();
        let mut named = Vec::new();
        let mut on_host = Vec::new();
        let directory = &self.filter.directory;
        scope.listing.working_directory = key(directory);
        if self.is_fleet {
            return self.on_each_host(paths, scope);
        }
        let machine = self.machines.first();
        match machine {
            Some(machine) if paths.is_empty() => {
                on_host.push((PathBuf::from("/"), machine.root.shown.as_path()))
            }
            None if paths.is_empty() => named.push(Named {
                place: directory.clone(),
                given: String::new(),
                is_dir: true,
            }),
            _ => {}
        }
        for path in BTreeSet::from_iter(paths) {
            if path.as_os_str() == "-" {
                self.standard_input(&mut scope)?;
            } else if let Some(place) =
                machine.and_then(|machine| places::place_on(self, machine, path))
            {
                on_host.push((place, path));
            } else {
                let is_dir = path
                    .metadata()
                    .map_err(|cause| Error::file("read", path, cause))?
                    .is_dir();
                if is_dir {
                    path.read_dir()
                        .map_err(|cause| Error::file("read", path, cause))?;
                }
                named.push(Named {
                    place: absolute(directory, path),
                    given: path.to_string_lossy().into(),
                    is_dir,
                });
            }
        }
        if !on_host.is_empty() {
            places::list(self, &on_host, &mut scope)?;
        }
        self.projects(named, &mut scope);
        Ok(scope)
    }

    fn on_each_host(&self, paths: &[PathBuf], mut scope: Scope) -> Result<Scope> {
        let everything = [PathBuf::from("/")];
        let paths = if paths.is_empty() { &everything } else { paths };
        if let Some(path) = paths.iter().find(|path| path.is_relative()) {
            let problem = format!(
                "with `--fleet`, a path names a place on each host, and `{}` is none",
                path.display()
            );
            return Err(
                Error::usage(problem).with_help("write it in full, as in `/etc/cron.d`".to_owned())
            );
        }
        let named = Vec::from_iter(
            paths
                .iter()
                .map(|path| (absolute(Path::new("/"), path), path.as_path())),
        );
        places::list(self, &named, &mut scope)?;
        Ok(scope)
    }

    fn standard_input(&self, scope: &mut Scope) -> Result<()> {
        let name = self.stdin_name.unwrap_or("<stdin>");
        let bytes = disk::limited(std::io::stdin().lock(), Vec::new())
            .map_err(|cause| Error::file("read", Path::new(name), cause))?;
        let path = path::join(&scope.listing.working_directory, name);
        let project = path::below(&scope.listing.working_directory, &path)
            .map_or(0, |_| scope.listing.working_directory.len());
        scope.listing.entries.push(Entry {
            path: path.clone(),
            project,
            store: Store::Memory(bytes.into(), None),
            link: None,
        });
        scope.listing.named.insert(path.clone(), name.into());
        scope.forced.push(path);
        Ok(())
    }

    fn projects(&self, mut named: Vec<Named>, scope: &mut Scope) {
        named.retain(|named| {
            let is_excluded = self.filter.excludes(&named.place, named.is_dir);
            if is_excluded {
                scope.skipped.push(Skipped {
                    path: named.given.clone(),
                    reason: SkipReason::Excluded,
                });
            }
            !is_excluded
        });
        for named in &named {
            scope
                .listing
                .named
                .entry(key(&named.place))
                .or_insert_with(|| named.given.clone());
            let is_piped = ["/dev/fd", "/proc/self/fd", "/dev/stdin"]
                .iter()
                .any(|start| named.place.starts_with(start));
            if !named.is_dir && (self.expects_crontabs || is_piped) {
                scope.forced.push(key(&named.place));
            }
        }
        named.retain(|named| {
            named.is_dir || self.expects_crontabs || !classify::is_inert(&named.given)
        });
        let mut repositories = HashMap::default();
        let mut repository = |named: &Named| {
            let directory = named.directory();
            repositories
                .entry(directory.to_owned())
                .or_insert_with(|| repository_of(directory).map(Path::to_owned))
                .clone()
        };
        let named = Vec::from_iter(named.iter().map(|named| (named, repository(named))));
        for top in BTreeSet::from_iter(
            named
                .iter()
                .filter_map(|(_, repository)| repository.as_ref()),
        ) {
            walk::directory(
                top,
                &key(top),
                self.filter,
                self.threads,
                &mut scope.listing,
            );
            scope.listing.repositories.push(key(top));
        }
        let listed: HashSet<&str> = scope
            .listing
            .entries
            .iter()
            .map(|entry| entry.path.as_str())
            .filter(|path| scope.listing.named.contains_key(*path))
            .collect();
        let rest = Vec::from_iter(
            named
                .iter()
                .filter(|(named, _)| !listed.contains(key(&named.place).as_str())),
        );
        let mut walked = HashSet::default();
        for (named, repository) in rest {
            let is_ignored = Ignores::above(&named.place, &self.filter.directory).cover(
                &named.place,
                named.is_dir,
                true,
            );
            match repository {
                _ if is_ignored && !named.is_dir => scope.skipped.push(Skipped {
                    path: named.given.clone(),
                    reason: SkipReason::Ignored,
                }),
                Some(top) if is_ignored || (named.is_dir && named.place.is_symlink()) => {
                    walk::directory(
                        &named.place,
                        &key(top),
                        self.filter,
                        self.threads,
                        &mut scope.listing,
                    )
                }
                Some(_) if named.is_dir => {}
                Some(top) => walk::add(&named.place, &key(top), &mut scope.listing),
                None => self.outside_a_repository(named, &mut walked, &mut scope.listing),
            }
        }
    }

    /// The project is what was named, with the chart, role, module or unit directory around it.
    fn outside_a_repository(
        &self,
        named: &Named,
        walked: &mut HashSet<PathBuf>,
        listing: &mut Listing,
    ) {
        let directory = named.directory();
        let marks = [
            "Chart.yaml",
            "tasks/main.yml",
            "tasks/main.yaml",
            "manifests/init.pp",
            "metadata.rb",
        ];
        let may_belong = named.is_dir || !classify::stands_alone(&named.given);
        let around = directory
            .ancestors()
            .take(if may_belong { 4 } else { 0 })
            .find(|above| marks.iter().any(|mark| above.join(mark).is_file()));
        let is_drop_in = directory.extension().is_some_and(|end| end == "d")
            && classify::is_unit_name(&key(&directory.with_extension("")));
        let top = match (around, directory.parent()) {
            (Some(around), _) => around,
            (None, Some(parent)) if is_drop_in => parent,
            _ => directory,
        };
        let working_directory = key(&self.filter.directory);
        let lies_below =
            top.starts_with(&self.filter.directory) && Boundary::of(&working_directory).holds(top);
        let project = if lies_below {
            working_directory
        } else {
            key(top)
        };
        if around.is_some() || (named.is_dir && !is_drop_in) {
            if walked.insert(top.into()) {
                walk::directory(top, &project, self.filter, self.threads, listing);
            }
        } else {
            walk::add(&named.place, &project, listing);
            if may_belong && walked.insert(top.join(named.place.extension().unwrap_or_default())) {
                self.neighbours(top, &key(&named.place), &project, listing);
            }
        }
        if !listing.partial.contains(&project) {
            listing.partial.push(project);
        }
    }

    /// The files of a directory that are read together with a named one.
    fn neighbours(&self, top: &Path, named: &str, project: &str, listing: &mut Listing) {
        let is_unit = classify::is_unit_name(named)
            || classify::is_unit_name(path::parent(named).trim_end_matches(".d"))
            || named.ends_with(".d");
        let belongs = |name: &str| match path::suffix(named) {
            _ if is_unit => classify::is_unit_name(name.trim_end_matches(".d")),
            "tf" | "tfvars" => matches!(path::suffix(name), "tf" | "tfvars"),
            "yaml" | "yml" | "json" => path::stem(name) == "kustomization",
            _ => name == "Dockerfile",
        };
        let entries = walkdir::WalkDir::new(top).max_depth(2).into_iter();
        let entries = entries.filter_entry(|entry| {
            entry.depth() != 1 || belongs(&entry.file_name().to_string_lossy())
        });
        for entry in entries
            .flatten()
            .filter(|entry| entry.depth() > 0 && !entry.file_type().is_dir())
        {
            if !self.filter.excludes(entry.path(), false) {
                walk::add(entry.path(), project, listing);
            }
        }
    }
}
