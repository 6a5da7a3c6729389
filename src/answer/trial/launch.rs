//! The process that a cron daemon starts for a job. `tests/corpus/recorded/live/cron-environment.json` records Debian's.

use super::Proposal;
use crate::model::{Account, Context, Job, redirect_everything, secrets};
use crate::read::native::handover::{as_the_shell_gets, standard_input};
use crate::schedule::daemon::Daemon;
use crate::text::secrets::is_secret_name;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// What a daemon that keeps its own `PATH` has from systemd.
const SERVICE_PATH: &str = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin";
const HIDDEN: &str = "***";

#[derive(Serialize, Deserialize)]
pub struct Launch {
    pub user: String,
    pub uid: u32,
    /// Its own group first.
    pub groups: Vec<u32>,
    pub directory: String,
    pub shell: String,
    /// `None` opens the shell for a person.
    pub command: Option<String>,
    pub input: String,
    pub environment: BTreeMap<String, String>,
}

impl Launch {
    /// `login` holds the variables from PAM. An error says why the job must not be run.
    pub fn of(
        job: &Job,
        daemon: &Daemon,
        account: &Account,
        login: BTreeMap<String, String>,
    ) -> Result<Launch, String> {
        let (Some(written), Some(command)) = (job.work.written, job.work.commands.first()) else {
            return Err("it has no command".into());
        };
        let mut parts = job
            .work
            .environment()
            .map(|variable| variable.value)
            .chain([written]);
        if job.input.is_masked || job.assumes.is_some() || parts.any(|text| text.has_hole()) {
            return Err("a part of its command or environment is not known from the files".into());
        }
        let environment = environment(job, daemon, account, login);
        Ok(Launch {
            user: account.name.clone(),
            uid: account.uid,
            groups: account.groups.clone(),
            directory: environment["HOME"].clone(),
            shell: environment["SHELL"].clone(),
            command: Some(as_the_shell_gets(job, command.text.value)),
            input: standard_input(job, written.value).unwrap_or_default(),
            environment,
        })
    }

    /// Text that the run has printed, or that describes it, without the secrets that it was given.
    pub fn masked(&self, context: Context, job: &Job, text: &str) -> String {
        let mut text = context.redaction_of([job]).in_code(text).into_owned();
        for (_, value) in self
            .environment
            .iter()
            .filter(|(name, value)| is_secret(name, value))
        {
            text = text.replace(value, HIDDEN);
        }
        secrets::masked(&text).into_owned()
    }

    pub fn proposal(&self, context: Context, job: &Job) -> Proposal {
        let masked = |text: &str| self.masked(context, job, text);
        let groups = Vec::from_iter(self.groups.iter().map(u32::to_string)).join(" ");
        let mut facts = vec![
            (
                "user",
                format!("{} (uid {}, groups {groups})", self.user, self.uid),
            ),
            ("directory", self.directory.clone()),
            ("shell", self.shell.clone()),
        ];
        facts.extend(
            self.command
                .as_deref()
                .map(|command| ("command", masked(command))),
        );
        if !self.input.is_empty() {
            facts.push(("input", masked(&self.input)));
        }
        let variable = |(name, value): (&String, &String)| {
            let is_hidden = is_secret_name(name) && !value.is_empty();
            (
                name.clone(),
                if is_hidden {
                    HIDDEN.into()
                } else {
                    masked(value)
                },
            )
        };
        Proposal {
            facts,
            environment: self.environment.iter().map(variable).collect(),
        }
    }
}

/// Replacing a shorter value would garble the output, and hide little.
fn is_secret(name: &str, value: &str) -> bool {
    is_secret_name(name) && value.len() > 3
}

fn environment(
    job: &Job,
    daemon: &Daemon,
    account: &Account,
    login: BTreeMap<String, String>,
) -> BTreeMap<String, String> {
    let mut all = login;
    let inherited = all.get("PATH").map_or(SERVICE_PATH, String::as_str);
    let path = daemon.default_path.unwrap_or(inherited).to_owned();
    all.insert("PATH".into(), path);
    all.insert("SHELL".into(), "/bin/sh".into());
    all.insert("HOME".into(), account.home.clone());
    let own = Vec::from_iter(job.work.environment());
    for variable in own
        .into_iter()
        .rev()
        .filter(|variable| daemon.sets_variables || variable.name == "SHELL")
    {
        let value = variable.value.value;
        let value = if daemon.keeps_quoted_blanks {
            value
        } else {
            value.trim_end()
        };
        all.insert(variable.name.into(), value.into());
    }
    for name in daemon.fixed_variables.iter().chain(&["LOGNAME"]) {
        all.insert((*name).into(), account.name.clone());
    }
    all
}

/// Where the daemon would have put what the run printed.
pub fn output_destination(
    job: &Job,
    launch: &Launch,
    output: &str,
    has_mailer: bool,
) -> Option<String> {
    if output.is_empty() {
        let last = job.work.commands.first()?.calls.last()?;
        let is_discarded =
            redirect_everything(&last.redirects, |file| file == "/dev/null").is_some();
        let file = last.written_files().find(|file| file.raw() != "/dev/null");
        return match file {
            _ if is_discarded => Some("The command throws its output away.".into()),
            Some(file) => Some(format!("The command sends output to {}.", file.raw())),
            None => None,
        };
    }
    Some(
        match launch
            .environment
            .get("MAILTO")
            .unwrap_or(&launch.user)
            .as_str()
        {
            "" => "cron would throw this output away, since MAILTO is empty.".into(),
            _ if !has_mailer => {
                "cron would throw this output away, since this host cannot send mail.".into()
            }
            address => format!("cron would mail this output to {address}."),
        },
    )
}
