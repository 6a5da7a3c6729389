//! Whole-process wall time beside the programs that only parse or search the same files.
//!
//! `cargo bench --bench peers` runs every group, `-- GROUP...` some of them, and
//! `-- checkout DIRECTORY FILE_WITH_A_JOB FILE_WITHOUT` measures a repository of your own.

mod editor;
mod estate;
mod hosts;
mod projects;
mod repositories;
mod timing;

use std::path::Path;

/// It makes its inputs in the directory, and prints its rows.
type Group = fn(&Path);

const GROUPS: [(&str, Group); 10] = [
    ("crontabs", hosts::crontabs),
    ("timers", hosts::timers),
    ("fleet", hosts::fleet),
    ("simulation", hosts::simulation),
    ("history", hosts::history),
    ("hosts", estate::hosts),
    ("cluster", estate::cluster),
    ("chart", repositories::one_chart),
    ("inventory", repositories::inventories),
    ("projects", repositories::generated),
];

fn write(root: &Path, path: &str, text: &str) {
    std::fs::create_dir_all(root.join(path).parent().unwrap()).unwrap();
    std::fs::write(root.join(path), text).unwrap();
}

fn main() {
    let arguments: Vec<_> = std::env::args()
        .skip(1)
        .filter(|argument| argument != "--bench")
        .collect();
    match &Vec::from_iter(arguments.iter().map(String::as_str))[..] {
        ["checkout", root, with_job, without] => {
            repositories::checkout(&std::fs::canonicalize(root).unwrap(), with_job, without);
        }
        chosen => {
            for (_, group) in GROUPS
                .iter()
                .filter(|(name, _)| chosen.is_empty() || chosen.contains(name))
            {
                group(tempfile::tempdir().unwrap().path());
            }
        }
    }
}
