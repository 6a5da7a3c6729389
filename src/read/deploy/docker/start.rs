//! Follows a container's start, and settles what is known about its image.

use super::build::Recipe;
use crate::read::deploy::FileSpec;
use crate::read::deploy::install_script::{Content, File, Setup};
use crate::schedule::daemon::Shell;
use crate::schedule::dialect::DebianBuild;
use crate::schedule::{Dialect, dialect};
use crate::text::{Traced, path};

/// Official images that start only what they are told to.
const PLAIN_BASES: [&str; 16] = [
    "alpine",
    "busybox",
    "debian",
    "ubuntu",
    "centos",
    "fedora",
    "rockylinux",
    "almalinux",
    "amazonlinux",
    "python",
    "node",
    "php",
    "ruby",
    "golang",
    "perl",
    "nginx",
];

/// What official images install outside the `PATH` that cron gives its jobs.
const LOCAL_PROGRAMS: [(&str, &str); 4] = [
    ("python", "python pip"),
    ("node", "node npm npx yarn"),
    ("php", "php"),
    ("ruby", "ruby bundle rake"),
];

/// Only a tag that names an older release shows the older cron; the others follow the newest.
fn debian_build(base: &str, image: &crate::model::Image) -> DebianBuild {
    const OLDER: [&str; 9] = [
        "jessie", "stretch", "buster", "bullseye", "bookworm", "bionic", "focal", "jammy", "noble",
    ];
    let (name, tag) = base.split_once(':').unwrap_or((base, ""));
    let release = tag
        .split(['.', '-'])
        .next()
        .and_then(|number| number.parse::<u32>().ok());
    let is_older = OLDER.iter().any(|word| tag.contains(word))
        || match path::name(name) {
            "debian" => release.is_some_and(|release| release <= 12),
            "ubuntu" => release.is_none_or(|release| release <= 24),
            _ => false,
        };
    DebianBuild {
        accepts_empty_value: !is_older,
        inherits_path: image.daemon_keeps_path,
    }
}

fn daemon(setup: &Setup, base: &str) -> Option<&'static Dialect> {
    let debian = debian_build(base, &setup.image).dialect();
    let has = |names: &[&str]| {
        setup
            .packages
            .iter()
            .any(|package| names.contains(&package.split('=').next().unwrap_or(package)))
    };
    match () {
        _ if has(&["cronie", "crontabs"]) => Some(&dialect::CRONIE),
        _ if has(&["dcron", "fcron", "bcron"]) => None,
        _ if has(&["cron"]) => Some(debian),
        _ if setup.sh == Shell::Ash || has(&["apk", "busybox", "busybox-static"]) => {
            Some(&dialect::BUSYBOX)
        }
        _ if setup.sh == Shell::Dash || setup.image.has_debians_name => Some(debian),
        _ => None,
    }
}

/// Another file that speaks of cron may start the same image in another way.
fn is_started_elsewhere(setup: &Setup) -> bool {
    let project = setup.drafts.project;
    let followed = setup.drafts.files.asked();
    let project_root = followed
        .first()
        .map_or("", |file| project.tree.entry(*file).project());
    let starts_daemon = |text: &str| {
        crate::lang::code_holds(
            text,
            &["cron -f", "crond", "\"cron\"", "cron start", "supercronic"],
        )
    };
    project.files().any(|(file, name)| {
        project.mentions(file).cron
            && name.starts_with(project_root)
            && !followed.contains(&file)
            && starts_daemon(project.text(file))
    })
}

/// The lines that the container runs, in order. Docker appends the command to an entrypoint in exec form.
fn processes(recipe: &Recipe) -> Vec<Traced> {
    let (Some(entrypoint), Some(command)) = (&recipe.entrypoint, &recipe.command) else {
        return recipe
            .entrypoint
            .iter()
            .chain(&recipe.command)
            .cloned()
            .collect();
    };
    if recipe.ignores_command {
        return vec![entrypoint.clone()];
    }
    let joined = Traced::join([entrypoint, command], &Traced::glue(" "));
    let is_daemon = |word: &str| matches!(path::name(word), "cron" | "crond" | "supercronic");
    if entrypoint.as_str().split(' ').any(is_daemon) {
        vec![joined]
    } else if entrypoint.as_str().ends_with("-c") {
        vec![command.clone(), joined]
    } else {
        vec![entrypoint.clone(), command.clone()]
    }
}

/// Says whether the container starts a cron daemon.
pub fn start(mut setup: Setup, recipe: Recipe) -> bool {
    setup.is_starting = true;
    let parts = processes(&recipe);
    // An entrypoint is either a wrapper of the command or a script that ends by running it.
    for line in &parts {
        setup.run(line, setup.sh);
    }
    let base = path::name(recipe.base.split([':', '@']).next().unwrap_or_default());
    let is_plain = PLAIN_BASES.contains(&base) && !recipe.base.contains("linuxserver");
    let has_daemon = setup.image.daemon_start.is_some();
    let has = |name: &str| setup.packages.iter().any(|package| package == name);
    let has_cron = has("cron") || has("cronie");
    let has_zones = has("tzdata")
        || setup
            .files
            .keys()
            .any(|name| name.contains("zoneinfo") || name == "/etc/localtime");
    setup.image.lacks_zone_data = matches!(base, "alpine" | "busybox") && !has_zones;
    setup.image.daemon_is_raised |=
        !is_plain || has("libcap") || has("libcap2-bin") || has("sudo") || setup.image.is_setuid;
    if !has_daemon && is_plain && !setup.is_opaque && !is_started_elsewhere(&setup) {
        setup.image.starts_only = parts.last().and_then(Traced::span);
    }
    if setup.image.ends_after.is_some()
        && (!is_plain || setup.is_opaque || is_started_elsewhere(&setup))
    {
        setup.image.ends_after = None;
    }
    setup.image.saves_environment |= setup.is_opaque && !has_daemon;
    if recipe.names_supercronic && !has_daemon && !has_cron {
        setup.leave_tables_to_supercronic();
    }
    setup.drafts.target.daemon = setup.drafts.target.daemon.or(daemon(&setup, &recipe.base));
    setup.drafts.target.image = Some(std::mem::take(&mut setup.image));
    let own_programs = LOCAL_PROGRAMS
        .iter()
        .filter(|(image, _)| *image == base)
        .flat_map(|(_, names)| names.split(' '));
    for name in own_programs {
        let spec = FileSpec {
            path: Traced::glue(&format!("/usr/local/bin/{name}")),
            ..FileSpec::default()
        };
        setup.put(File {
            spec,
            content: Content::Unknown,
            declared: Default::default(),
            is_fresh: false,
        });
    }
    setup.finish();
    has_daemon
}
