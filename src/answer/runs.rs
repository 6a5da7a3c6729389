//! Which recorded runs and lines are a job's. `status` and `history` both draw from here.

use crate::model::{Context, Job, Role};
use crate::read::log::{Log, LoggedLine, LoggedRun, Subject};
use crate::read::records::Records;
use crate::schedule::civil::MINUTE;
use foldhash::HashMap;

/// The records of one host or cluster, by what they are about.
pub struct Runs<'r> {
    pub context: Context<'r>,
    pub records: &'r Records,
    commands: HashMap<String, Vec<&'r Subject>>,
    by_unit: HashMap<&'r str, Vec<&'r LoggedLine>>,
    by_program: HashMap<&'r str, Vec<&'r LoggedLine>>,
}

/// Where a job's runs are recorded.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Witness {
    /// The journal of `cronlint run`.
    Runner,
    Cron,
    Systemd,
}

impl<'r> Runs<'r> {
    pub fn new(context: Context<'r>, records: &'r Records) -> Runs<'r> {
        let mut runs = Runs {
            context,
            records,
            commands: commands_in(&records.log),
            by_unit: HashMap::default(),
            by_program: HashMap::default(),
        };
        for line in records.log.kept.iter().flatten() {
            runs.by_unit.entry(&line.unit).or_default().push(line);
            runs.by_program.entry(&line.program).or_default().push(line);
        }
        runs
    }

    /// `None` if nothing that was read would show the job's runs.
    pub fn witness(&self, job: &Job) -> Option<Witness> {
        let log = &self.records.log;
        let has_runner = job.calls().any(|call| call.has_wrapper(Role::Runner));
        let has_journal = || {
            log.runs.contains_key(&Subject::Named(job.name.into()))
                || (!log.is_of_system
                    && log
                        .runs
                        .keys()
                        .any(|subject| matches!(subject, Subject::Named(_))))
        };
        if has_runner && has_journal() {
            Some(Witness::Runner)
        } else if job.scheduler.has_cron_lines && log.is_of_system {
            Some(Witness::Cron)
        } else {
            (!job.notes.logged_as.is_empty() && log.has_systemd).then_some(Witness::Systemd)
        }
    }

    /// In the order of their starts.
    pub fn of(&self, job: &Job) -> Vec<LoggedRun> {
        let subjects = match self.witness(job) {
            Some(Witness::Runner) => vec![Subject::Named(job.name.into())],
            Some(Witness::Cron) => self.subjects_of_cron(job),
            Some(Witness::Systemd) => job
                .notes
                .logged_as
                .iter()
                .map(|name| Subject::Unit((*name).into()))
                .collect(),
            None => Vec::new(),
        };
        let logged = subjects
            .iter()
            .filter_map(|subject| self.records.log.runs.get(subject));
        let mut runs = Vec::from_iter(logged.flatten().copied());
        runs.sort_by_key(|run| run.start);
        runs
    }

    pub fn subjects_of_cron(&self, job: &Job) -> Vec<Subject> {
        subjects_of_cron(job, &self.commands)
    }

    pub fn has_cron_started_anything(&self) -> bool {
        !self.commands.is_empty()
    }

    pub fn lines_of_unit(&self, unit: &str) -> &[&'r LoggedLine] {
        self.by_unit.get(unit).map_or(&[], Vec::as_slice)
    }

    pub fn lines_of_program(&self, program: &str) -> &[&'r LoggedLine] {
        self.by_program.get(program).map_or(&[], Vec::as_slice)
    }

    /// When the job was set up, if that was while the log ran. No start was due before.
    pub fn set_up_at(&self, job: &Job, runs: &[LoggedRun]) -> Option<i64> {
        let log = &self.records.log;
        let activations = log.runs.get(&Subject::Unit(job.name.into()));
        let activated = activations.and_then(|all| Some(all.first()?.start));
        let written = job.input.stat.map(|stat| stat.modified);
        let written = written.filter(|at| {
            job.input.is_on_host && log.span.as_ref().is_some_and(|span| span.contains(at))
        });
        let at = activated.or(written)?;
        runs.first()
            .is_none_or(|first| at <= first.start)
            .then_some(at)
    }

    pub fn was_down(&self, at: i64) -> bool {
        self.records
            .log
            .outages
            .iter()
            .any(|outage| outage.contains(&at))
    }
}

/// The daemons escape a command differently, so only its letters, digits and ASCII marks are compared.
pub fn comparable(command: &str) -> String {
    let mut parts = command.split('\\');
    let first = parts.next().unwrap_or_default();
    let later = parts.map(|part| {
        if part.len() >= 3
            && part.starts_with(['2', '3'])
            && part.as_bytes()[..3].iter().all(u8::is_ascii_digit)
        {
            &part[3..]
        } else {
            part
        }
    });
    String::from_iter(std::iter::once(first).chain(later))
        .replace("^I", "")
        .chars()
        .filter(char::is_ascii_graphic)
        .collect()
}

/// How long after it is due a start may come.
pub fn lateness(job: &Job) -> i64 {
    MINUTE - 1
        + job.policy.jitter.value().unwrap_or(0)
        + job.policy.accuracy.value().unwrap_or(0)
        + job.policy.delay
}

/// What cron has started, by the comparable form of each command.
fn commands_in(log: &Log) -> HashMap<String, Vec<&Subject>> {
    let mut commands = HashMap::<_, Vec<_>>::default();
    for subject in log.runs.keys() {
        if let Subject::Command { command, .. } = subject {
            commands
                .entry(comparable(command))
                .or_default()
                .push(subject);
        }
    }
    commands
}

fn subjects_of_cron(job: &Job, commands: &HashMap<String, Vec<&Subject>>) -> Vec<Subject> {
    if !job.scheduler.has_cron_lines {
        return Vec::new();
    }
    let Some(command) = job.work.commands.first().map(|command| command.text) else {
        return Vec::new();
    };
    let known = command
        .before_hole()
        .map(comparable)
        .filter(|start| !start.is_empty());
    let logged = match known {
        Some(start) => Vec::from_iter(
            commands
                .iter()
                .filter(|(own, _)| own.starts_with(&start))
                .flat_map(|(_, subjects)| subjects),
        ),
        None => Vec::from_iter(
            commands
                .get(&comparable(command.value))
                .into_iter()
                .flatten(),
        ),
    };
    let is_own = |subject: &&&Subject| match (subject, job.work.user) {
        (Subject::Command { user, .. }, Some(own)) => own.value == user || own.has_hole(),
        (Subject::Command { .. }, None) => true,
        _ => false,
    };
    logged
        .into_iter()
        .filter(is_own)
        .map(|subject| (*subject).clone())
        .collect()
}
