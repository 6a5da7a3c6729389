//! Which difference from the caller's shell is the likely cause of a failure.

use super::Launch;
use crate::model::{self, Call, Job, Trait};
use crate::schedule::daemon::Shell;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

/// The shell from which `try` was called.
pub struct Caller {
    pub environment: BTreeMap<String, String>,
    pub directory: PathBuf,
    pub uid: u32,
}

/// Variables that programs read by themselves, each with what a failure says when it is missing.
const SYMPTOMS: [(&str, &[&str]); 10] = [
    ("SSH_AUTH_SOCK", &["publickey"]),
    ("DISPLAY", &["display"]),
    ("DBUS_SESSION_BUS_ADDRESS", &["dbus", "d-bus", "to bus"]),
    ("XDG_RUNTIME_DIR", &["to bus", "pulseaudio"]),
    (
        "https_proxy",
        &[
            "could not resolve",
            "failed to connect",
            "timed out",
            "unreachable",
        ],
    ),
    (
        "LANG",
        &["'ascii' codec", "invalid byte sequence", "locale"],
    ),
    ("VIRTUAL_ENV", &["no module named"]),
    ("PYTHONPATH", &["no module named"]),
    ("LD_LIBRARY_PATH", &["shared libraries"]),
    ("KUBECONFIG", &["localhost:8080"]),
];
const TERMINAL_WORDS: [&str; 5] = [
    "not a tty",
    "not a terminal",
    "terminal is required",
    "/dev/tty",
    "term environment",
];

struct Failure<'f> {
    job: &'f Job<'f>,
    launch: &'f Launch,
    caller: &'f Caller,
    output: &'f str,
    exists: &'f dyn Fn(&Path) -> bool,
}

/// The most likely first. No value of the caller's variables is given, since any may be a secret.
pub fn likely_causes(
    job: &Job,
    launch: &Launch,
    caller: &Caller,
    output: &str,
    exists: &dyn Fn(&Path) -> bool,
) -> Vec<String> {
    let failure = Failure {
        job,
        launch,
        caller,
        output,
        exists,
    };
    let causes = [
        failure.cut_command(),
        failure.program_off_path(),
        failure.unset_variable(),
        failure.other_shell(),
        failure.other_directory(),
        failure.no_terminal(),
        failure.missing_setting(),
        failure.other_user(),
    ];
    causes.into_iter().flatten().collect()
}

impl Failure<'_> {
    fn says(&self, words: &[&str]) -> bool {
        let lower = self.output.to_lowercase();
        words.iter().any(|word| lower.contains(word))
    }

    fn calls(&self) -> impl Iterator<Item = &Call<'_>> {
        self.job
            .work
            .all_commands()
            .flat_map(|command| command.all_calls())
    }

    fn only_caller_sets(&self, name: &str) -> bool {
        self.caller.environment.contains_key(name) && !self.launch.environment.contains_key(name)
    }

    fn cut_command(&self) -> Option<String> {
        self.job.is_cut().then(|| {
            r"cron ends the command at its first `%`, and your shell does not. Write `\%`.".into()
        })
    }

    fn program_off_path(&self) -> Option<String> {
        let find = |path: &str, name: &str| {
            let mut directories = path
                .split(':')
                .filter(|directory| directory.starts_with('/'));
            directories
                .find(|directory| (self.exists)(&Path::new(directory).join(name)))
                .map(String::from)
        };
        let path = &self.launch.environment["PATH"];
        let own_path = self.caller.environment.get("PATH")?;
        // The shell names what it did not find, even in a script that was not read.
        let complaints = self
            .output
            .lines()
            .filter(|line| line.ends_with("not found") || line.ends_with("or directory"));
        let named = complaints
            .filter_map(|line| Some(line.rsplit(": ").nth(1)?.trim_matches(['\'', '‘', '’'])));
        let programs = self
            .calls()
            .filter(|call| !call.is(Trait::Builtin))
            .flat_map(Call::started);
        let mut names = named
            .chain(programs.map(|word| word.raw()))
            .filter(|name| !name.is_empty() && !name.contains('/'));
        names.find_map(|name| {
            let (Some(directory), None) = (find(own_path, name), find(path, name)) else {
                return None;
            };
            Some(format!(
                "Your PATH finds `{name}` in {directory}, and the job's is {path}. Write the full \
                 path, or set `PATH=`."
            ))
        })
    }

    fn unset_variable(&self) -> Option<String> {
        let mut used = self
            .job
            .work
            .all_commands()
            .flat_map(|command| &command.syntax.parameters);
        let is_set_by_job = |name: &str| {
            self.job
                .work
                .all_commands()
                .any(|command| command.sets(name))
        };
        let is_shells_own = |name: &str| matches!(name, "PWD" | "OLDPWD" | "_" | "SHLVL");
        let name = used
            .find(|it| {
                self.only_caller_sets(it.name) && !is_set_by_job(it.name) && !is_shells_own(it.name)
            })?
            .name;
        Some(format!(
            "The job uses `{name}`, which your shell sets and cron does not. Set it above the job."
        ))
    }

    fn other_shell(&self) -> Option<String> {
        let is_plain_sh = |command: &&model::Command| {
            matches!(
                command.launch,
                model::Launch::Shell(Shell::Dash | Shell::Ash)
            )
        };
        let mut commands = self.job.work.all_commands().filter(is_plain_sh);
        let construct = commands.find_map(|command| {
            let sourcing = command
                .calls
                .iter()
                .find(|call| call.name == "source")
                .map(|call| call.name);
            command
                .syntax
                .bashisms
                .first()
                .map(|(text, _)| text.value)
                .or(sourcing)
        })?;
        Some(format!(
            "`{construct}` is bash's, and the job runs under sh. Set `SHELL=/bin/bash`, or begin \
             its script with `#!/bin/bash`."
        ))
    }

    fn other_directory(&self) -> Option<String> {
        let before_cd = self.calls().take_while(|call| call.name != "cd");
        let mut words = before_cd
            .flat_map(|call| &call.words)
            .filter_map(|word| word.literal());
        let name = words.find(|name| {
            let is_there = |directory: &Path| (self.exists)(&directory.join(&**name));
            !name.starts_with('/')
                && is_there(&self.caller.directory)
                && !is_there(Path::new(&self.launch.directory))
        })?;
        Some(format!(
            "`{name}` lies in your directory, and the job starts in {}. Begin it with `cd`.",
            self.launch.directory
        ))
    }

    fn no_terminal(&self) -> Option<String> {
        self.says(&TERMINAL_WORDS)
            .then(|| "It asks for a terminal, and a job has none.".into())
    }

    fn missing_setting(&self) -> Option<String> {
        let (name, _) = SYMPTOMS
            .iter()
            .find(|(name, words)| self.only_caller_sets(name) && self.says(words))?;
        Some(format!(
            "Your shell sets `{name}` and cron does not, which fits this message."
        ))
    }

    fn other_user(&self) -> Option<String> {
        let is_refused = self.says(&["permission denied", "not permitted"]);
        (is_refused && self.launch.uid != self.caller.uid).then(|| {
            format!(
                "The job runs as {}, with fewer rights than you.",
                self.launch.user
            )
        })
    }
}
