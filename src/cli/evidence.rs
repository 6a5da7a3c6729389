//! Where the records of runs come from: files that the user names, a snapshot, or the host's and the cluster's own programs.

use super::gather::output_of;
use super::options::{Files, Selection};
use super::output::Output;
use super::progress::Progress;
use super::workspace::Workspace;
use crate::model::{Host, Job, Role};
use crate::read::Project;
use crate::read::host::Machine;
use crate::read::log::Log;
use crate::read::records::{self, Records};
use crate::read::state::{self, State};
use crate::schedule::civil::HOUR;
use crate::text::error::{Error, Result};
use crate::text::{archive, parallel, prose};
use std::collections::BTreeMap;
use std::io::BufReader;
use std::path::{Path, PathBuf};
use std::time::Duration;

/// The first of these that a host has holds cron's lines.
const LOG_NAMES: [&str; 4] = ["cron", "cron.log", "syslog", "messages"];
const JOURNAL: [&str; 5] = [
    "--output=json",
    "--no-pager",
    "--quiet",
    "--since=-35d",
    "--lines=200000",
];

#[derive(clap::Args)]
#[command(next_help_heading = "Records")]
pub struct Evidence {
    /// Read syslog, `journalctl -o json` or a journal of `cronlint run`, gzipped or not; `-` is standard input
    #[arg(long, value_name = "FILE", conflicts_with = "fleet")]
    log: Vec<PathBuf>,
    /// Read the output of `systemctl show`, `ps -eo pid,ppid,user,lstart,etimes,args` or `kubectl get -o json`
    #[arg(long, value_name = "FILE", conflicts_with = "fleet")]
    state: Vec<PathBuf>,
    /// Ask kubectl for the CronJobs, Jobs, Pods and events
    #[arg(long, conflicts_with_all = ["host", "root", "fleet", "paths"])]
    pub cluster: bool,
    /// The context for kubectl
    #[arg(long, value_name = "NAME", requires = "cluster")]
    context: Option<String>,
    /// Ask for one namespace rather than all
    #[arg(long, value_name = "NAME", requires = "cluster")]
    namespace: Option<String>,
    /// Give up on kubectl, journalctl, systemctl or ps after this long
    #[arg(long, value_name = "DURATION", default_value = "30s", value_parser = super::time::duration)]
    pub patience: Duration,
}

/// How much of a log a question needs.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Needs {
    Runs,
    /// The lines too, and the present state.
    Causes,
}

/// One question about the runs of a workspace's jobs.
pub struct Inquiry<'e> {
    pub evidence: &'e Evidence,
    pub output: &'e Output,
    pub workspace: &'e Workspace,
    pub needs: Needs,
}

impl Evidence {
    pub fn is_given(&self) -> bool {
        !self.log.is_empty() || !self.state.is_empty() || self.cluster
    }

    /// The arguments for kubectl, with the user's context in front.
    pub fn kubectl(&self, arguments: &[&str]) -> Vec<String> {
        let context = self.context.iter().map(|name| format!("--context={name}"));
        context
            .chain(arguments.iter().map(|word| (*word).into()))
            .collect()
    }

    /// `dumps` are further files from kubectl.
    pub fn given_state(&self, dumps: &[&PathBuf], output: &Output) -> Result<State> {
        let mut state = State::default();
        for path in self.state.iter().chain(dumps.iter().copied()) {
            output.admit_input(path)?;
            read_state(&mut state, path).map_err(|cause| Error::file("read", path, cause))?;
        }
        if self.cluster {
            let scope = match &self.namespace {
                Some(name) => format!("--namespace={name}"),
                None => "--all-namespaces".into(),
            };
            let arguments =
                self.kubectl(&["get", "cronjobs,jobs,pods,events", "-o", "json", &scope]);
            output_of("kubectl", &arguments, self.patience, |output| {
                state.read(output)
            })?;
        }
        Ok(state)
    }

    /// Of a cluster, only the CronJobs are linted, each as a file of its own.
    pub fn workspace(
        &self,
        state: &State,
        files: &Files,
        selection: &Selection,
        output: &Output,
    ) -> Result<Workspace> {
        let cronjobs = &state.cluster.cronjobs;
        if cronjobs.is_empty() && !self.cluster {
            return Workspace::open(files, selection, output);
        }
        let manifests = Vec::from_iter(
            cronjobs
                .iter()
                .map(|object| (object.file_name(), object.manifest())),
        );
        let manifests = Vec::from_iter(
            manifests
                .iter()
                .map(|(name, text)| (name.as_str(), text.as_bytes())),
        );
        let mut workspace = Workspace::configure(files, selection, output)?;
        workspace.project = Project::in_memory(&manifests, &workspace.settings);
        Ok(workspace)
    }
}

impl Inquiry<'_> {
    /// Answers a question for each host from its own records, which are dropped again. Also says what could not be seen.
    pub fn per_host<'a, T: Send>(
        &self,
        jobs: &'a [Job<'a>],
        given: State,
        answer: impl Fn(&[&'a Job<'a>], &Records) -> Result<T> + Sync,
    ) -> Result<(Vec<T>, Vec<String>)> {
        let machines = &self.workspace.hosts.machines;
        let tree = &self.workspace.project.tree;
        if !tree.listing.is_fleet {
            let jobs = Vec::from_iter(jobs);
            let records = self.records(machines.first().map(|machine| &**machine), &jobs, given)?;
            return Ok((vec![answer(&jobs, &records)?], records.gaps));
        }
        let mut by_host = Vec::from_iter(machines.iter().map(|machine| (machine, Vec::new())));
        for job in jobs {
            if let Some(host) = tree.entry(job.input.file).host() {
                by_host[host].1.push(job);
            }
        }
        let _progress = Progress::after_a_while(
            self.output.shows_progress(),
            "Reading the records of",
            machines.len(),
            "host",
        );
        let threads = self.workspace.settings.threads_for(machines.len());
        let results = parallel::map(threads, &by_host, |(machine, jobs)| {
            // One host's damaged log is no reason to leave the others unjudged.
            let records = self
                .records(Some(machine), jobs, State::default())
                .unwrap_or_else(|error| Records {
                    gaps: vec![format!("{}.", prose::capitalized(&error.to_string()))],
                    ..self.empty(Some(machine))
                });
            (answer(jobs, &records), records.gaps)
        });
        let mut answers = Vec::new();
        let mut hosts_by_gap = BTreeMap::<_, Vec<_>>::new();
        for ((result, gaps), machine) in results.into_iter().zip(machines) {
            answers.push(result?);
            for gap in gaps {
                hosts_by_gap.entry(gap).or_default().extend(machine.name());
            }
        }
        let remark =
            |(gap, hosts): (String, Vec<&str>)| format!("On {}: {gap}", prose::briefly(hosts));
        Ok((answers, hosts_by_gap.into_iter().map(remark).collect()))
    }

    fn empty(&self, machine: Option<&Machine>) -> Records {
        let settings = &self.workspace.settings;
        let own = machine.and_then(|machine| settings.flags.clone().or(machine.facts()).zone);
        let mut records = Records::new(own.unwrap_or_else(|| settings.zone()), settings.now);
        records.log.kept = (self.needs == Needs::Causes).then(Default::default);
        records
    }

    pub fn records(
        &self,
        machine: Option<&Machine>,
        jobs: &[&Job],
        given: State,
    ) -> Result<Records> {
        let evidence = self.evidence;
        if let Some(snapshot) = machine.filter(|machine| machine.directory().is_none())
            && !evidence.is_given()
        {
            return self.of_snapshot(snapshot);
        }
        let mut records = self.empty(machine);
        records.state = given;
        if machine.is_some_and(|machine| machine.is_own()) {
            self.ask_host(jobs, &mut records);
        }
        let mut paths = evidence.log.clone();
        if let Some(machine) = machine
            && paths.is_empty()
        {
            if records.log.understood == 0 {
                paths = logs_of(machine);
            }
            paths.extend(journals_of(machine, jobs));
            paths.retain(|path| is_readable(path, &mut records.gaps));
            if paths.is_empty() && records.log.understood == 0 {
                records.gaps.push("No log of runs was found.".into());
            }
        }
        paths.sort_by_key(|path| {
            (
                path.metadata().and_then(|file| file.modified()).ok(),
                path.clone(),
            )
        });
        paths.dedup();
        for path in &paths {
            self.output.admit_input(path)?;
            read_log(&mut records.log, path)?;
        }
        Ok(records)
    }

    fn of_snapshot(&self, machine: &Machine) -> Result<Records> {
        let place = &machine.shown;
        let bytes =
            archive::read_records(place).map_err(|cause| Error::file("read", place, cause))?;
        let records = Records::of_stored(&bytes, self.empty(Some(machine)).zone);
        let mut records = records.map_err(|cause| Error::file("read", place, cause))?;
        let age = self.workspace.settings.now - records.now;
        if age > HOUR {
            let hours = prose::duration(age - age % HOUR);
            records.gaps.push(format!(
                "The snapshot is {hours} old, and this is how things stood then."
            ));
        }
        Ok(records)
    }

    /// A job that would need what could not be seen is `unknown`.
    fn ask_host(&self, jobs: &[&Job], records: &mut Records) {
        let patience = self.evidence.patience;
        let mut answers = Vec::new();
        if self.evidence.log.is_empty() {
            answers.push(output_of("journalctl", &JOURNAL, patience, |output| {
                records.log.read(output)
            }));
        }
        if self.evidence.state.is_empty() && self.needs == Needs::Causes {
            let properties = format!("--property={}", state::PROPERTIES.join(","));
            // A pattern would match only what is loaded, and a timer that was never started is not.
            let units = records::units_of(jobs)
                .into_iter()
                .filter(|name| !name.contains("@."));
            let show = Vec::from_iter(
                ["show", "--no-pager", &properties, "--"]
                    .into_iter()
                    .chain(units),
            );
            answers.push(output_of("systemctl", &show, patience, |output| {
                records.state.read(output)
            }));
            let columns = ["-ww", "-eo", "pid,ppid,user,lstart,etimes,args"];
            answers.push(output_of("ps", &columns, patience, |output| {
                records.state.read(output)
            }));
        }
        records.gaps.extend(
            answers
                .into_iter()
                .filter_map(Result::err)
                .map(|error| format!("{error}.")),
        );
        if !rustix::process::geteuid().is_root() {
            records.gaps.push(
                "Without root, other users' crontabs and most of the journal may be hidden.".into(),
            );
        }
    }
}

/// Nobody named the file, so one that is empty or closed to this user ends nothing.
fn is_readable(path: &Path, gaps: &mut Vec<String>) -> bool {
    match std::fs::File::open(path).and_then(|file| file.metadata()) {
        Ok(file) => file.len() > 0,
        Err(cause) => {
            gaps.push(format!("{} was not read: {cause}.", path.display()));
            false
        }
    }
}

/// The files that the jobs give to `cronlint run --journal`.
fn journals_of(machine: &Machine, jobs: &[&Job]) -> Vec<PathBuf> {
    let wrappers = jobs
        .iter()
        .flat_map(|job| job.calls())
        .flat_map(|call| call.wrapped_by());
    let runners = wrappers.filter(|wrapper| wrapper.usage.role == Role::Runner);
    let files =
        runners.filter_map(|runner| Some(Path::new(runner.value(&["journal"])?.unquoted().value)));
    files
        .filter(|file| file.is_absolute() && machine.is_file(file))
        .filter_map(|file| machine.on_disk(file))
        .collect()
}

fn read_state(state: &mut State, path: &Path) -> std::io::Result<()> {
    if path == "-" {
        return state.read(std::io::stdin().lock());
    }
    state.read(BufReader::with_capacity(
        1 << 18,
        std::fs::File::open(path)?,
    ))
}

/// With their rotated copies.
fn logs_of(machine: &Machine) -> Vec<PathBuf> {
    let all = machine.list("/var/log").unwrap_or_default();
    let copies = |log: &str| {
        let is_copy = |rest: &str| {
            rest.trim_end_matches(".gz")
                .chars()
                .all(|c| c.is_ascii_digit() || c == '.' || c == '-')
        };
        let is_own = |path: &&PathBuf| {
            path.file_name()
                .and_then(|name| name.to_str()?.strip_prefix(log))
                .is_some_and(is_copy)
        };
        Vec::from_iter(
            all.iter()
                .filter(is_own)
                .filter_map(|path| machine.on_disk(path))
                .filter(|path| path.is_file()),
        )
    };
    LOG_NAMES
        .into_iter()
        .map(copies)
        .find(|found| !found.is_empty())
        .unwrap_or_default()
}

fn read_log(log: &mut Log, path: &Path) -> Result<()> {
    let understood = log.understood;
    let not_understood = log.not_understood;
    let read = if path == "-" {
        log.read(std::io::stdin().lock())
    } else {
        std::fs::File::open(path).and_then(|file| log.read(file))
    };
    read.map_err(|cause| Error::file("read", path, cause))?;
    // An empty file beside others is a log that was just rotated.
    if log.understood == understood && (log.not_understood > not_understood || understood == 0) {
        Err(Error::file(
            "read",
            path,
            "no line of it is syslog, `journalctl -o json` or a journal of `cronlint run`",
        ))
    } else {
        Ok(())
    }
}
