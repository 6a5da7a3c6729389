//! `cronlint status`

use super::gather::output_of;
use super::history;
use super::options::Files;
use super::output::Output;
use super::workspace::Workspace;
use crate::answer::status;
use crate::check::Depth;
use crate::check::analysis::{Arenas, Keep};
use crate::model::Job;
use crate::read::Project;
use crate::read::log::Log;
use crate::read::state::State;
use crate::read::state::cluster::Object;
use crate::report;
use crate::text::error::{Error, Result};
use std::io::BufReader;
use std::path::{Path, PathBuf};

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Pretty,
    Json,
    Prometheus,
}

#[derive(clap::Args)]
#[command(
    after_help = "Exit status: 0 no job is in trouble, 1 one is failing, stuck or not starting, 2 the run failed."
)]
pub struct Status {
    /// Give the whole case of the jobs with this name, or NAMESPACE/NAME
    #[arg(long, value_name = "NAME")]
    job: Option<String>,
    /// Keep the jobs with this text in their name, namespace or path
    #[arg(long, value_name = "TEXT")]
    filter: Option<String>,
    /// Read syslog or `journalctl -o json`, gzipped or not; `-` is standard input
    #[arg(long, value_name = "FILE")]
    log: Vec<PathBuf>,
    /// Read the output of `systemctl show`, `ps -eo pid,ppid,user,lstart,etimes,args` or `kubectl get -o json`
    #[arg(long, value_name = "FILE")]
    state: Vec<PathBuf>,
    /// Ask kubectl for the CronJobs, Jobs, Pods and events
    #[arg(long, conflicts_with_all = ["host", "root", "paths"])]
    cluster: bool,
    /// The context for kubectl
    #[arg(long, value_name = "NAME", requires = "cluster")]
    context: Option<String>,
    /// Ask for one namespace rather than all
    #[arg(long, value_name = "NAME", requires = "cluster")]
    namespace: Option<String>,
    /// The form of the report
    #[arg(long, default_value = "pretty")]
    format: Format,
    #[command(flatten)]
    files: Files,
    #[command(flatten)]
    output: Output,
}

impl Status {
    pub fn execute(&self) -> Result<u8> {
        let mut state = self.given_state()?;
        let mut workspace = self.workspace(&state)?;
        let mut log = Log::new(workspace.settings.zone(), workspace.settings.now);
        log.kept = Some(Default::default());
        if self.files.host {
            workspace
                .remarks
                .extend(self.ask_host(&mut log, &mut state));
        }
        let has_asked_journal = log.understood > 0;
        for path in if self.log.is_empty() && !has_asked_journal {
            history::logs_of_host(&workspace)
        } else {
            self.log.clone()
        } {
            self.output.admit_input(&path)?;
            history::read(&mut log, &path)?;
        }
        let mut arenas = Arenas::default();
        let analysis = workspace.analyze(&mut arenas, Depth::JobsOnly, Keep::Everything);
        let objects = foldhash::HashMap::from_iter(
            state
                .cluster
                .cronjobs
                .iter()
                .map(|object| (file_name(object), object)),
        );
        let cronjob = |job: &Job| objects.get(job.input.path.trim_start_matches('/')).copied();
        let mut verdicts = status::of(workspace.context(), &analysis.jobs, &log, &state, cronjob);
        verdicts.retain(|verdict| self.selects(verdict));
        if verdicts.is_empty() {
            return Err(Error::usage("there is no such job to report on").with_help(
                "give `--host`, `--cluster`, `--root DIR` or a dump from kubectl".to_owned(),
            ));
        }
        let outcome = workspace.outcome(&analysis);
        match self.format {
            Format::Json => self.output.json(&report::status::json(&outcome, &verdicts)),
            Format::Prometheus => self
                .output
                .raw(|out| report::status::prometheus(out, &outcome, &verdicts)),
            Format::Pretty if self.job.is_some() || self.output.verbose => self
                .output
                .styled(|out| report::status::cases(out, &outcome, &verdicts)),
            Format::Pretty => self
                .output
                .styled(|out| report::status::table(out, &outcome, &verdicts)),
        }?;
        Ok(verdicts
            .iter()
            .any(|verdict| verdict.health.is_trouble())
            .into())
    }

    fn selects(&self, verdict: &status::Verdict) -> bool {
        let name = report::status::name(verdict);
        let is_named = self.job.as_ref().is_none_or(|wanted| {
            *wanted == name
                || wanted == verdict.job.label()
                || Some(wanted.as_str()) == name.strip_suffix(".timer")
        });
        let text = format!("{name} {}", verdict.job.input.path).to_lowercase();
        is_named
            && self
                .filter
                .as_ref()
                .is_none_or(|wanted| text.contains(&wanted.to_lowercase()))
    }

    /// A named JSON file is a cluster's dump, since no other job file in that form has a state.
    fn given_state(&self) -> Result<State> {
        let mut state = State::default();
        let dumps = self
            .files
            .paths
            .iter()
            .filter(|path| path.extension().is_some_and(|suffix| suffix == "json"));
        for path in self.state.iter().chain(dumps) {
            self.output.admit_input(path)?;
            read_state(&mut state, path).map_err(|cause| Error::file("read", path, cause))?;
        }
        if self.cluster {
            let context = self.context.iter().map(|name| format!("--context={name}"));
            let scope = self
                .namespace
                .as_ref()
                .map_or("--all-namespaces".into(), |name| {
                    format!("--namespace={name}")
                });
            let options = Vec::from_iter(context.chain([scope]));
            let arguments = Vec::from_iter(
                ["get", "cronjobs,jobs,pods,events", "-o", "json"]
                    .into_iter()
                    .chain(options.iter().map(String::as_str)),
            );
            output_of("kubectl", &arguments, |output| state.read(output))?;
        }
        Ok(state)
    }

    /// Of a cluster, only the CronJobs are linted, each as a file of its own.
    fn workspace(&self, state: &State) -> Result<Workspace> {
        if state.cluster.cronjobs.is_empty() && !self.cluster {
            return Workspace::open(&self.files, &Default::default(), &self.output);
        }
        let manifest = |object: &Object| {
            serde_json::json!({ "apiVersion": "batch/v1", "kind": "CronJob", "metadata": { "name": object.metadata.name }, "spec": object.spec }).to_string()
        };
        let files = Vec::from_iter(
            state
                .cluster
                .cronjobs
                .iter()
                .map(|object| (file_name(object), manifest(object))),
        );
        let files = Vec::from_iter(
            files
                .iter()
                .map(|(name, text)| (name.as_str(), text.as_bytes())),
        );
        let mut workspace = Workspace::configure(&self.files, &Default::default(), &self.output)?;
        workspace.project = Project::in_memory(&files, &workspace.settings);
        Ok(workspace)
    }

    /// Returns a remark for each thing that could not be seen. A job that would need it is then `unknown`.
    fn ask_host(&self, log: &mut Log, state: &mut State) -> Vec<String> {
        let mut answers = Vec::new();
        if self.log.is_empty() {
            answers.push(output_of(
                "journalctl",
                &[
                    "--output=json",
                    "--no-pager",
                    "--quiet",
                    "--since=-35d",
                    "--lines=200000",
                ],
                |output| log.read(output),
            ));
        }
        if self.state.is_empty() {
            answers.push(output_of(
                "systemctl",
                &["show", "--all", "--no-pager", "*.timer", "*.service"],
                |output| state.read(output),
            ));
            answers.push(output_of(
                "ps",
                &["-ww", "-eo", "pid,ppid,user,lstart,etimes,args"],
                |output| state.read(output),
            ));
        }
        let mut remarks = Vec::from_iter(
            answers
                .into_iter()
                .filter_map(Result::err)
                .map(|error| format!("{error}.")),
        );
        if !rustix::process::geteuid().is_root() {
            remarks.push(
                "Without root, other users' crontabs and most of the journal may be hidden.".into(),
            );
        }
        remarks
    }
}

fn file_name(cronjob: &Object) -> String {
    format!(
        "{}/{}.json",
        cronjob.metadata.namespace, cronjob.metadata.name
    )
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
