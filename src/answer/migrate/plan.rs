//! What cron does for a job, spelled out.

use crate::model::{Context, Job, Limit, Overlap, Role, Text, Wrapper};
use crate::read::native::handover::{as_the_shell_gets, standard_input};
use crate::schedule::Dialect;
use crate::schedule::convert::convert;
use crate::text::prose::shell_quoted;
use crate::text::range_in;
use std::collections::BTreeMap;

/// Cron acts on these itself.
const CRONS_OWN: [&str; 7] = [
    "MAILTO",
    "MAILFROM",
    "SHELL",
    "CRON_TZ",
    "RANDOM_DELAY",
    "CONTENT_TYPE",
    "CONTENT_TRANSFER_ENCODING",
];
/// These hold no secret, even in a crontab that only its owner can read.
const PUBLIC: [&str; 5] = ["PATH", "HOME", "TZ", "LANG", "LC_ALL"];
/// The variable that carries a command with a secret in it.
pub const COMMAND_VARIABLE: &str = "JOB_COMMAND";

pub struct Plan<'a> {
    pub job: &'a Job<'a>,
    pub name: String,
    pub shell: &'a str,
    pub command: String,
    pub input: Option<String>,
    /// The command or its input holds a secret.
    pub is_secret: bool,
    pub variables: BTreeMap<&'a str, &'a str>,
    pub secret_variables: BTreeMap<&'a str, &'a str>,
    pub timeout: Option<i64>,
    pub is_exclusive: bool,
    /// Only the crontab's owner can read it.
    pub is_private: bool,
}

/// What becomes of a `flock` around the command.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Locks {
    /// Other jobs and people on the same host may take the same lock.
    Kept,
    /// A file in a Pod excludes nobody.
    Replaced,
}

impl<'a> Plan<'a> {
    /// `written` is the job's command, which is known in full.
    pub fn of(
        context: Context,
        job: &'a Job<'a>,
        written: Text,
        name: String,
        locks: Locks,
    ) -> Plan<'a> {
        let mode = job
            .input
            .stat
            .map(|stat| stat.mode)
            .or_else(|| context.tree.mode(job.input.written));
        let (command, timeout) = without_replaced_wrappers(job, locks);
        let mut plan = Plan {
            job,
            name,
            shell: job
                .work
                .variable("SHELL")
                .map_or("/bin/sh", |shell| shell.value),
            command: as_the_shell_gets(job, &command).trim().into(),
            input: standard_input(job, written.value),
            is_secret: !context.secrets_in(written.span).is_empty(),
            variables: BTreeMap::new(),
            secret_variables: BTreeMap::new(),
            timeout,
            is_exclusive: job
                .policy
                .overlap
                .value()
                .is_some_and(|overlap| overlap != Overlap::Allow),
            // A file without a mode comes from a pipe, such as `crontab -l`.
            is_private: mode.is_none_or(|mode| mode & 0o004 == 0),
        };
        for variable in job
            .work
            .environment()
            .filter(|variable| !CRONS_OWN.contains(&variable.name))
        {
            // The latest comes first.
            if plan.variables.contains_key(variable.name)
                || plan.secret_variables.contains_key(variable.name)
            {
                continue;
            }
            let is_secret = (plan.is_private && !PUBLIC.contains(&variable.name))
                || !context.secrets_in(variable.value.span).is_empty();
            let variables = if is_secret {
                &mut plan.secret_variables
            } else {
                &mut plan.variables
            };
            variables.insert(variable.name, variable.value.value);
        }
        plan
    }

    /// The schedule in another dialect. What differs is added to the caveats.
    pub fn expressions(
        &self,
        dialect: &'static Dialect,
        now: i64,
        caveats: &mut Vec<String>,
    ) -> Vec<String> {
        let Some(timing) = self.job.timings().next() else {
            return Vec::new();
        };
        let conversion = convert(timing, dialect, now);
        caveats.extend(conversion.caveats);
        conversion.expressions
    }

    /// One script that feeds the command its input.
    pub fn script(&self) -> String {
        match &self.input {
            Some(input) => format!("printf %s {} | ({}\n)", shell_quoted(input), self.command),
            None => self.command.clone(),
        }
    }

    /// What must be kept out of a unit or a manifest, by the name of its variable.
    pub fn secrets(&self) -> Vec<(&str, String)> {
        let variables = self
            .secret_variables
            .iter()
            .map(|(name, value)| (*name, value.to_string()));
        variables
            .chain(self.is_secret.then(|| (COMMAND_VARIABLE, self.script())))
            .collect()
    }
}

/// A wrapper around the whole command gives way to the scheduler's own setting. Also returns the time limit.
fn without_replaced_wrappers(job: &Job, locks: Locks) -> (String, Option<i64>) {
    let Some(own) = job.work.commands.first() else {
        return Default::default();
    };
    let mut command = own.text.value.to_owned();
    let mut timeout = None;
    let Some(call) = job.sole_work() else {
        return (command, timeout);
    };
    if call.name.is_empty() || call.inline_script().is_some() || own.calls.len() > 1 {
        return (command, timeout);
    }
    // What follows `sudo` must stay as sudoers has it.
    let is_outermost =
        |wrapper: &Wrapper| !matches!(wrapper.usage.role, Role::Switch | Role::Container);
    for wrapper in Vec::from_iter(call.wrapped_by().take_while(is_outermost))
        .iter()
        .rev()
    {
        let is_replaced = match (wrapper.usage.role, job.policy.timeout.value()) {
            (Role::Timeout, Some(Limit::Seconds(seconds))) if wrapper.words.len() == 2 => {
                timeout.replace(seconds).is_none()
            }
            (Role::Lock, _) => {
                locks == Locks::Replaced
                    && wrapper.name() == "flock"
                    && job.policy.overlap.value() == Some(Overlap::Skip)
            }
            _ => false,
        };
        if is_replaced {
            let start = range_in(own.text.value, wrapper.words[0].raw()).start;
            let end = range_in(own.text.value, wrapper.words[wrapper.words.len() - 1].raw()).end;
            command = format!("{}{}", &command[..start], command[end..].trim_start());
        }
    }
    (command, timeout)
}
