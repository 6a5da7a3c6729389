//! A crontab's job is started by cronlint itself, in the daemon's place.

use super::{Start, refusal};
use crate::answer::trial::{self, Caller, Ending, Launch, Proposal};
use crate::cli::evidence::Inquiry;
use crate::cli::gather::text_of;
use crate::model::{Account, Context, Host, Job, Settings};
use crate::read::host::{self, Machine, login};
use crate::run::like_cron;
use crate::schedule::{Zones, dialect};
use crate::text::error::{Error, Result};
use crate::text::root::Root;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

#[derive(PartialEq, Eq)]
pub enum Purpose {
    Job,
    Shell,
}

pub struct CronStart<'s> {
    context: Context<'s>,
    job: &'s Job<'s>,
    machine: Arc<Machine>,
    launch: Launch,
}

fn own_machine() -> Result<Arc<Machine>> {
    let root =
        Root::open(Path::new("/")).map_err(|cause| Error::file("read", Path::new("/"), cause))?;
    Ok(Arc::new(Machine::of(Arc::new(root), &Zones::bundled())))
}

/// A file that nothing else speaks for is read as this machine's daemon would read it.
pub fn take_own_daemon(settings: &mut Settings) -> Result<()> {
    let own = own_machine()?.facts().dialect.unwrap_or(&dialect::DEBIAN);
    settings.defaults.dialect.get_or_insert(own);
    Ok(())
}

impl<'s> CronStart<'s> {
    pub fn new(inquiry: &Inquiry<'s>, job: &'s Job<'s>, purpose: Purpose) -> Result<CronStart<'s>> {
        let workspace = inquiry.workspace;
        let machine = match workspace.project.tree.entry(job.input.file).host() {
            Some(host) => workspace.hosts.machines[host].clone(),
            None => own_machine()?,
        };
        let daemon = job
            .dialect
            .daemons()
            .next()
            .ok_or_else(|| refusal(job, "its daemon is not known"))?;
        let account = account_of(job, &machine, inquiry.evidence.patience)?;
        let mut launch = Launch::of(job, daemon, &account, login::variables(&machine))
            .map_err(|why| refusal(job, why))?;
        if purpose == Purpose::Shell {
            launch.command = None;
        }
        Ok(CronStart {
            context: workspace.context(),
            job,
            machine,
            launch,
        })
    }

    fn explanations(&self, ending: &Ending) -> Vec<String> {
        let text = |text: std::ffi::OsString| text.to_string_lossy().into_owned();
        let caller = Caller {
            environment: std::env::vars_os()
                .map(|(name, value)| (text(name), text(value)))
                .collect(),
            directory: std::env::current_dir().unwrap_or_default(),
            uid: rustix::process::geteuid().as_raw(),
        };
        trial::likely_causes(
            self.job,
            &self.launch,
            &caller,
            &ending.output,
            &Path::exists,
        )
    }
}

/// A crontab without a user column, and in no spool, is the caller's.
fn account_of(job: &Job, machine: &Machine, patience: Duration) -> Result<Account> {
    let uid = rustix::process::geteuid().as_raw();
    let wanted = match job.work.user {
        Some(user) if user.has_hole() => {
            return Err(refusal(job, "its user is not known from the files"));
        }
        Some(user) => user.value.to_owned(),
        None if job.deployment().is_some() => {
            return Err(refusal(job, "its user is not known from the files"));
        }
        None => uid.to_string(),
    };
    let is_wanted = |account: &Account| match job.work.user {
        Some(user) => account.name == user.value,
        None => account.uid == uid,
    };
    let mut accounts = machine.accounts().unwrap_or_default().iter();
    let listed = accounts.find(|account| is_wanted(account)).cloned();
    let served = || {
        machine
            .is_own()
            .then(|| from_directory_service(&wanted, patience))?
            .filter(is_wanted)
    };
    listed
        .or_else(served)
        .ok_or_else(|| refusal(job, format!("there is no account `{wanted}` here")))
}

fn from_directory_service(key: &str, patience: Duration) -> Option<Account> {
    let line = text_of("getent", &["passwd", "--", key], patience).ok()?;
    let mut account = host::account(line.trim_end(), "")?;
    let groups = text_of("id", &["-G", "--", &account.name], patience).ok()?;
    account.groups = groups
        .split_whitespace()
        .filter_map(|gid| gid.parse().ok())
        .collect();
    Some(account)
}

impl Start for CronStart<'_> {
    fn proposal(&self) -> Proposal {
        self.launch.proposal(self.context, self.job)
    }

    fn obstacle(&self) -> Option<String> {
        let caller = rustix::process::geteuid();
        if !self.machine.is_own() || self.job.image().is_some() {
            Some("it belongs to another system, so try it there".into())
        } else if !caller.is_root() && caller.as_raw() != self.launch.uid {
            Some(format!(
                "it runs as {}, and only that user or root can start it so",
                self.launch.user
            ))
        } else {
            None
        }
    }

    fn run(&self) -> Result<Ending> {
        if self.launch.command.is_none() {
            return Err(like_cron::open_shell(&self.launch).into());
        }
        let mut ending = like_cron::run(&self.launch)?;
        let has_failed = ending.exit_code != Some(0)
            || ending
                .output
                .lines()
                .any(|line| line.ends_with("not found"));
        if has_failed {
            ending.remarks.extend(self.explanations(&ending));
        }
        let destination = trial::output_destination(
            self.job,
            &self.launch,
            &ending.output,
            self.machine.has_mailer(),
        );
        ending.remarks.extend(destination);
        for text in ending.remarks.iter_mut().chain([&mut ending.output]) {
            *text = self.launch.masked(self.context, self.job, text);
        }
        Ok(ending)
    }
}
