//! What a file is, first by its place and name and then by its content.

use super::content;
use crate::lang::template::without_suffix;
use crate::model::{FileKind, Place, UnitPlace};
use crate::read::census;
use crate::read::mentions::Mentions;
use crate::text::path;
use std::io::{self, ErrorKind};

#[derive(Debug)]
pub enum Guess {
    Is(FileKind),
    /// Code for a deploy tool.
    Code,
    ByContent,
    Nothing,
}

pub enum Verdict {
    Read(FileKind),
    Skip(String),
    /// A deploy tool's code with a schedule in it. It is named as skipped unless a job comes of it.
    HoldsSchedule,
    Pass,
    /// The user named it, and it cannot be read.
    Fail(String),
}

pub const SCRIPT_DIRECTORIES: [&str; 5] = [
    "cron.hourly",
    "cron.daily",
    "cron.weekly",
    "cron.monthly",
    "cron.yearly",
];
/// Each line takes memory, however short it is.
const MOST_LINES: usize = 2_000_000;
const PERIODIC: [&str; 5] = ["15min", "hourly", "daily", "weekly", "monthly"];

/// Documents, pictures and archives, which no job depends on.
fn is_inert_suffix(suffix: &str) -> bool {
    matches!(
        suffix,
        "md" | "markdown"
            | "rst"
            | "adoc"
            | "html"
            | "htm"
            | "svg"
            | "css"
            | "scss"
            | "po"
            | "pot"
            | "pod"
            | "man"
            | "tex"
            | "eml"
            | "png"
            | "jpg"
            | "jpeg"
            | "gif"
            | "ico"
            | "webp"
            | "pdf"
            | "zip"
            | "gz"
            | "xz"
            | "bz2"
            | "zst"
            | "tar"
            | "woff"
            | "woff2"
            | "ttf"
            | "deb"
            | "rpm"
            | "whl"
            | "pem"
            | "crt"
            | "key"
            | "lock"
            | "log"
            | "diff"
            | "patch"
            | "snap"
            | "1"
            | "5"
            | "8"
    )
}

/// Code and data, in which a line that looks like a job is only an example.
fn is_other_suffix(suffix: &str) -> bool {
    matches!(
        suffix,
        "xml"
            | "js"
            | "mjs"
            | "cjs"
            | "jsx"
            | "ts"
            | "tsx"
            | "vue"
            | "py"
            | "pyc"
            | "go"
            | "rs"
            | "c"
            | "h"
            | "cc"
            | "cpp"
            | "hpp"
            | "java"
            | "kt"
            | "cs"
            | "php"
            | "pl"
            | "pm"
            | "lua"
            | "zsh"
            | "ps1"
            | "bat"
            | "sql"
            | "toml"
            | "ini"
            | "csv"
            | "tsv"
            | "jsonl"
            | "spec"
            | "tgz"
            | "jar"
            | "so"
            | "o"
            | "a"
            | "rlib"
            | "rmeta"
            | "wasm"
            | "socket"
            | "mount"
            | "path"
            | "slice"
    )
}

/// Naming such a file selects nothing, so its project need not be read.
pub fn is_inert(path: &str) -> bool {
    let name = path::name(path);
    let is_about_project = [
        "README",
        "LICENSE",
        "COPYING",
        "CHANGELOG",
        "CODEOWNERS",
        ".git",
    ]
    .iter()
    .any(|start| name.starts_with(start));
    (is_about_project || is_inert_suffix(path::suffix(name)))
        && !path::parent(path).contains("cron")
}

/// Outside a repository, such a file is read without looking around it.
pub fn stands_alone(path: &str) -> bool {
    path::suffix(path) == "crontab"
}

pub fn is_unit_name(path: &str) -> bool {
    matches!(
        path::suffix(without_suffix(path)),
        "timer" | "service" | "target"
    )
}

/// `path` starts at the project.
pub fn is_fixture(path: &str) -> bool {
    let is_for_tests = |name: &str| {
        matches!(
            name.trim_matches('_'),
            "testdata" | "test-data" | "test_data" | "fixtures" | "test-fixtures" | "tests"
        )
    };
    let directories = Vec::from_iter(path::parent(path).split('/'));
    // A role or a module may have any name.
    let names_a_unit =
        |at: usize| at > 0 && matches!(directories[at - 1], "roles" | "modules" | "cookbooks");
    (0..directories.len()).any(|at| is_for_tests(directories[at]) && !names_a_unit(at))
        || path::name(path)
            .split('.')
            .skip(1)
            .any(|part| matches!(part, "example" | "sample"))
}

pub fn by_path(path: &str, live: bool) -> Guess {
    let (directory, written) = path.rsplit_once('/').unwrap_or(("", path));
    let name = if live {
        written
    } else {
        without_suffix(written)
    };
    let parent = directory.rsplit('/').next().unwrap_or_default();
    let suffix = name
        .rsplit_once('.')
        .map_or(String::new(), |(_, suffix)| suffix.to_ascii_lowercase());
    let within = |tail: &str| {
        directory
            .strip_suffix(tail)
            .is_some_and(|rest| rest.is_empty() || rest.ends_with('/'))
    };
    let is_yaml = matches!(suffix.as_str(), "yaml" | "yml" | "json");
    let is_aside = name.starts_with("README")
        || matches!(
            name,
            ".placeholder" | ".gitkeep" | ".keep" | ".gitignore" | ".DS_Store"
        )
        || suffix == "swp"
        || (!live && suffix == "md");
    let periodic = PERIODIC
        .iter()
        .find(|period| **period == parent && within(&format!("etc/periodic/{period}")));
    let crontab = |place| Guess::Is(FileKind::Crontab(place));
    match SCRIPT_DIRECTORIES
        .iter()
        .find(|known| **known == parent)
        .or(periodic)
    {
        _ if is_aside
            || [".wants", ".requires"]
                .iter()
                .any(|end| parent.ends_with(end)) =>
        {
            Guess::Nothing
        }
        Some(_) if name == "jobs.deny" || name == "jobs.allow" => Guess::Nothing,
        Some(directory) => Guess::Is(FileKind::Script(directory)),
        None if is_yaml && !live => Guess::Is(FileKind::Yaml),
        None if parent == "cron.d" => crontab(Place::CronD),
        None if [
            "etc/crontabs",
            "spool/cron",
            "spool/cron/crontabs",
            "cron/tabs",
        ]
        .iter()
        .any(|tail| within(tail)) =>
        {
            if name == "cron.update" || name.starts_with(['.', '#']) || name.starts_with("tmp.") {
                Guess::Nothing
            } else {
                crontab(Place::Spool)
            }
        }
        None if name == "crontab" && parent == "etc" => crontab(Place::EtcCrontab),
        None if name == "anacrontab" || suffix == "anacrontab" => Guess::Is(FileKind::Anacrontab),
        None if directory.contains("etc/cron.d/") => crontab(Place::BelowCronD),
        None => match (unit_place(directory, name, &suffix), suffix.as_str()) {
            (Some(place), _) => Guess::Is(FileKind::Unit(place)),
            (
                None,
                "pp" | "rb" | "sls" | "tf" | "tofu" | "tfvars" | "hcl" | "nomad" | "nix" | "sh"
                | "bash" | "jsonnet" | "libsonnet",
            ) => Guess::Code,
            _ if name.starts_with("Dockerfile")
                || name.starts_with("Containerfile")
                || suffix == "dockerfile" =>
            {
                Guess::Code
            }
            (None, suffix) if is_inert_suffix(suffix) || is_other_suffix(suffix) => Guess::Nothing,
            (None, _) => Guess::ByContent,
        },
    }
}

fn unit_place(directory: &str, name: &str, suffix: &str) -> Option<UnitPlace> {
    let (above, parent) = directory.rsplit_once('/').unwrap_or(("", directory));
    let is_unit = |unit: &&str| matches!(unit.rsplit('.').next(), Some("timer" | "service"));
    match parent.strip_suffix(".d").filter(is_unit) {
        Some(unit) => Some(placed(above, unit.into(), Some(name.into()))),
        None if matches!(suffix, "timer" | "service" | "target") => Some(placed(
            directory,
            format!("{}{suffix}", &name[..name.len() - suffix.len()]),
            None,
        )),
        None => None,
    }
}

/// Units of one system tree see each other, and so do those in a role's `files` and `templates`.
fn placed(directory: &str, unit: String, drop_in: Option<String>) -> UnitPlace {
    const TREES: [(&str, u8); 8] = [
        (".config", 0),
        (".local/share", 1),
        ("etc", 0),
        ("run", 1),
        ("usr/local/lib", 2),
        ("usr/lib", 3),
        ("lib", 4),
        ("usr/share", 5),
    ];
    let directory = directory.trim_start_matches("./");
    let in_tree = directory
        .rsplit_once("/systemd/")
        .filter(|(_, manager)| !manager.contains('/'))
        .and_then(|(base, manager)| {
            let manager = if manager == "user" { "user" } else { "system" };
            TREES.iter().find_map(|(tree, rank)| {
                Some((format!("{}{manager}", base.strip_suffix(tree)?), *rank))
            })
        });
    let (scope, rank) = in_tree.unwrap_or_else(|| {
        let role = ["files", "templates"]
            .iter()
            .find_map(|name| directory.strip_suffix(name));
        (role.unwrap_or(directory).into(), 0)
    });
    UnitPlace {
        scope,
        rank,
        unit,
        drop_in,
    }
}

/// With `insist`, a file that is nothing else is a crontab.
pub fn by_content(
    guess: &Guess,
    path: &str,
    bytes: &[u8],
    mentions: Mentions,
    insist: bool,
) -> Verdict {
    // Daemons pass over a comment whatever it holds.
    let is_judged = |line: &&[u8]| !line.trim_ascii_start().starts_with(b"#");
    let is_binary = memchr::memchr(0, bytes).is_some()
        && bytes
            .split(|byte| *byte == b'\n')
            .filter(is_judged)
            .any(|line| line.contains(&0));
    let refuse_binary = || {
        let what = if crate::read::mentions::is_utf16(bytes) {
            "it is saved as UTF-16, which its scheduler cannot read"
        } else {
            "it holds NUL bytes, so it is no text that a scheduler reads as written"
        };
        Verdict::Read(FileKind::Unreadable(format!(
            "this file was not checked: {what}"
        )))
    };
    let accept = |kind: FileKind| {
        if bytes.len() > MOST_LINES && memchr::memchr_iter(b'\n', bytes).count() > MOST_LINES {
            Verdict::Read(FileKind::Unreadable(
                "this file was not checked: it has more than 2,000,000 lines".into(),
            ))
        } else {
            Verdict::Read(kind)
        }
    };
    match guess {
        Guess::Nothing => Verdict::Pass,
        Guess::Code => match content::unread_language(path, bytes) {
            Some(language) => {
                Verdict::Skip(format!("{language} code that declares jobs is not read"))
            }
            None if mentions.service_job()
                && census::holds_schedule(bytes, census::resources_of(path)) =>
            {
                Verdict::HoldsSchedule
            }
            None => Verdict::Pass,
        },
        Guess::Is(FileKind::Yaml) if mentions.timer && census::holds_schedule(bytes, &[]) => {
            Verdict::Read(FileKind::Yaml)
        }
        Guess::Is(FileKind::Yaml) if mentions.service_job() || mentions.fields => {
            Verdict::Read(FileKind::Yaml)
        }
        Guess::Is(FileKind::Yaml) => Verdict::Pass,
        Guess::Is(FileKind::Unit(place))
            if is_binary
                && !place.unit.ends_with(".timer")
                && !crate::read::mentions::is_utf16(bytes) =>
        {
            Verdict::Pass
        }
        // Other programs also keep their hooks for cron in a directory of this name.
        Guess::Is(FileKind::Crontab(Place::CronD))
            if path.ends_with(".sh") && !path.contains("etc/cron.d/") && !mentions.fields =>
        {
            Verdict::Pass
        }
        Guess::Is(kind) if is_binary && !matches!(kind, FileKind::Script(_)) => refuse_binary(),
        Guess::Is(kind) => accept(kind.clone()),
        Guess::ByContent => match content::sniff(path, bytes, insist) {
            content::Looks::Manifest => Verdict::Read(FileKind::Yaml),
            content::Looks::Other if !insist => Verdict::Pass,
            _ if is_binary => refuse_binary(),
            content::Looks::Supercronic => accept(FileKind::Crontab(Place::Supercronic)),
            content::Looks::Timer => {
                let (directory, name) = path.rsplit_once('/').unwrap_or(("", path));
                let name = without_suffix(name);
                Verdict::Read(FileKind::Unit(placed(
                    directory,
                    format!("{name}.timer"),
                    name.ends_with(".conf").then(|| name.into()),
                )))
            }
            content::Looks::Crontab | content::Looks::Other => {
                accept(FileKind::Crontab(Place::Elsewhere))
            }
        },
    }
}

pub fn when_unread(
    guess: &Guess,
    path: &str,
    cause: &io::Error,
    live: bool,
    named: bool,
) -> Verdict {
    let is_job_file = match guess {
        Guess::Is(FileKind::Yaml) => content::has_cron_in_name(path),
        Guess::Is(FileKind::Unit(place)) => place.unit.ends_with(".timer"),
        Guess::Is(_) => true,
        Guess::ByContent => {
            cause.kind() == ErrorKind::FileTooLarge || content::is_named_as_crontab(path)
        }
        Guess::Code | Guess::Nothing => false,
    };
    match cause.kind() {
        kind if named && kind != ErrorKind::FileTooLarge => Verdict::Fail(cause.to_string()),
        kind if !is_job_file
            && !matches!(guess, Guess::Is(_))
            && kind != ErrorKind::PermissionDenied =>
        {
            Verdict::Pass
        }
        ErrorKind::NotFound => Verdict::Skip("it is a link to nothing".into()),
        ErrorKind::PermissionDenied if live => {
            Verdict::Skip("it cannot be read with this user's rights".into())
        }
        ErrorKind::PermissionDenied | ErrorKind::FileTooLarge if is_job_file => Verdict::Read(
            FileKind::Unreadable(format!("this file was not checked: {cause}")),
        ),
        _ => Verdict::Skip(cause.to_string()),
    }
}
