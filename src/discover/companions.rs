//! Files that were not named, and are needed to understand one that was.

use super::filter::absolute;
use super::{Candidate, Found, Search};
use crate::model::{FileId, FileKind, Run};
use std::collections::BTreeSet;
use std::ops::Range;
use std::path::{Path, PathBuf};
use walkdir::WalkDir;

const KUSTOMIZATIONS: [&str; 2] = ["kustomization.yaml", "kustomization.yml"];

/// `named` pairs each path on the command line with the inputs that it gave.
pub fn add(search: &Search, named: &[(&PathBuf, Range<usize>)], found: &mut Found) {
    let (mut unit_directories, mut files) = (BTreeSet::new(), BTreeSet::new());
    for (given, inputs) in named {
        let is_file = given.is_file();
        for input in &found.inputs[inputs.clone()] {
            let path = Path::new(&input.source.path);
            let directory = path.parent().unwrap_or(Path::new(""));
            match &input.kind {
                FileKind::Unit(place) if is_file || (place.drop_in.is_some() && directory == *given) => {
                    let directory = directory.parent().filter(|_| place.drop_in.is_some()).unwrap_or(directory);
                    unit_directories.insert(directory.to_owned());
                    if directory.ends_with("files") || directory.ends_with("templates") {
                        unit_directories.extend(["files", "templates"].map(|name| directory.with_file_name(name)));
                    }
                }
                FileKind::Yaml => {
                    let chart = input.source.path.rfind("templates/").map(|at| &input.source.path[..at]);
                    files.extend(chart.map(|chart| PathBuf::from(format!("{chart}values.yaml"))));
                    let above = directory.ancestors().take(if is_file { 2 } else { 0 });
                    files.extend(above.flat_map(|directory| KUSTOMIZATIONS.map(|name| directory.join(name))));
                }
                _ => {}
            }
        }
    }
    for directory in unit_directories {
        let top = absolute(&search.filter.directory, &directory);
        let is_unit = |name: &std::ffi::OsStr| {
            ["timer", "service", ".target"].iter().any(|kind| name.to_string_lossy().contains(kind))
        };
        let entries = WalkDir::new(&top)
            .max_depth(2)
            .sort_by_file_name()
            .into_iter()
            .filter_entry(|entry| entry.depth() != 1 || is_unit(entry.file_name()));
        let units = entries.flatten().filter(|entry| entry.depth() > 0 && !entry.file_type().is_dir());
        files.extend(units.filter_map(|entry| Some(directory.join(entry.path().strip_prefix(&top).ok()?))));
    }
    for file in files {
        let (shown, place) = (file.to_string_lossy().into_owned(), absolute(&search.filter.directory, &file));
        if !search.filter.excludes(&place, false) {
            // A companion that cannot be read is simply not known.
            let _ = search.add(Candidate { shown, place, live: false, named: false, companion: true }, found);
        }
    }
}

/// Whether a kustomization in the file's directory, or one above it, applies the file as a patch.
pub fn is_listed_as_patch(run: Run, kustomizations: &[FileId], file: FileId) -> bool {
    let path = run.source(file).path.as_str();
    kustomizations.iter().map(|file| run.source(*file)).any(|kustomization| {
        let directory = &kustomization.path[..kustomization.path.rfind('/').map_or(0, |at| at + 1)];
        let (Some(relative), mut in_patches) = (path.strip_prefix(directory), false) else { return false };
        kustomization.text.lines().any(|line| {
            in_patches = if line.starts_with(char::is_alphabetic) { line.starts_with("patches") } else { in_patches };
            in_patches
                && line.split([' ', '"', '\'', '[', ']', ',']).any(|word| word.trim_start_matches("./") == relative)
        })
    })
}
