//! Which file a path in a command stands for: on the host, on the target that a tool sets up, or in the project.

use crate::model::{Context, FileId, Job};
use crate::text::path;

#[derive(Debug, Clone, Copy)]
pub struct Located {
    /// `None` for a file that is there with unknown content.
    pub file: Option<FileId>,
    pub is_template: bool,
    /// The permission bits that the job finds, where a tool sets them.
    pub mode: Option<u32>,
    /// It arrives with the execute bit that it has in the project.
    pub keeps_mode: bool,
}

/// Packages own these directories, and their scripts are not the operator's to change.
pub fn is_packaged(path: &str) -> bool {
    ["/bin/", "/sbin/", "/lib/"]
        .iter()
        .any(|start| path.starts_with(start))
        || (path.starts_with("/usr/")
            && !path.starts_with("/usr/local/")
            && !path.starts_with("/usr/src/"))
}

/// `place` is absolute.
pub fn locate(context: Context, job: &Job, place: &str) -> Option<Located> {
    let plain = |file: FileId| Located {
        file: Some(file),
        is_template: false,
        mode: None,
        keeps_mode: true,
    };
    if job.input.is_on_host {
        return context
            .tree
            .find_on_host(job.input.file, place)
            .map(|file| Located {
                keeps_mode: false,
                ..plain(file)
            });
    }
    match job.deployment() {
        Some(deployment) => deployment.target.files.get(place).map(|installed| Located {
            file: installed.content,
            is_template: installed.is_template,
            mode: installed.mode,
            keeps_mode: deployment.target.image.is_some() && installed.mode.is_none(),
        }),
        None if job.scheduler.runs_on_host => in_project(context, job, place).map(plain),
        None => None,
    }
}

/// In the job's own system tree, or else the one file whose path in the project is the end of `place`.
fn in_project(context: Context, job: &Job, place: &str) -> Option<FileId> {
    let tree = context.tree;
    let own = context.tree.entry(job.input.written);
    let namesakes = tree.named(path::name(place));
    let in_tree = || {
        namesakes.iter().find(|file| {
            job.input
                .system_root()
                .is_some_and(|root| tree.path(**file).strip_prefix(root) == Some(place))
        })
    };
    let mut by_ending = namesakes.iter().filter(|file| {
        let entry = tree.entry(**file);
        let is_telling = entry.in_project().contains('/')
            || path::parent(&entry.path) == path::parent(&own.path);
        entry.project() == own.project()
            && is_telling
            && !is_packaged(place)
            && place
                .strip_suffix(entry.in_project().trim_start_matches('/'))
                .is_some_and(|start| start.ends_with('/'))
    });
    let only_one = || match (by_ending.next(), by_ending.next()) {
        (Some(file), None) => Some(file),
        _ => None,
    };
    in_tree()
        .or_else(only_one)
        .and_then(|file| tree.find(tree.path(*file)))
}
