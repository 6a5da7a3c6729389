//! A CronJob's Job is made by kubectl, and followed as `status` follows one.

use super::Start;
use crate::answer::status;
use crate::answer::trial::{Ending, Proposal};
use crate::cli::evidence::Inquiry;
use crate::cli::gather::{output_of, text_of};
use crate::model::{Job, secrets};
use crate::read::state::cluster::{Cluster, Object};
use crate::run::signals::Signals;
use crate::text::error::{Error, Result};
use crate::text::prose::{capitalized, shell_quoted};
use std::time::{Duration, Instant};

const POLL: Duration = Duration::from_secs(1);
/// With the suffix, the name stays within the 63 characters of a label.
const LONGEST_PREFIX: usize = 48;

pub struct CronJobStart<'s> {
    inquiry: &'s Inquiry<'s>,
    job: &'s Job<'s>,
    cronjob: &'s Object,
    /// That of the new Job.
    name: String,
}

impl<'s> CronJobStart<'s> {
    pub fn new(
        inquiry: &'s Inquiry<'s>,
        job: &'s Job<'s>,
        cronjob: &'s Object,
    ) -> CronJobStart<'s> {
        let prefix = String::from_iter(cronjob.metadata.name.chars().take(LONGEST_PREFIX));
        let name = format!(
            "{}-try-{}",
            prefix.trim_end_matches('.'),
            inquiry.workspace.settings.now
        );
        CronJobStart {
            inquiry,
            job,
            cronjob,
            name,
        }
    }

    fn arguments(&self, words: &[&str]) -> Vec<String> {
        let namespace = format!("--namespace={}", self.cronjob.metadata.namespace);
        self.inquiry
            .evidence
            .kubectl(&[&[namespace.as_str()], words].concat())
    }

    fn kubectl(&self, words: &[&str]) -> Result<String> {
        text_of(
            "kubectl",
            &self.arguments(words),
            self.inquiry.evidence.patience,
        )
    }

    fn spelled(&self, words: &[&str]) -> String {
        let quoted = Vec::from_iter(
            self.arguments(words)
                .iter()
                .map(|word| shell_quoted(word).into_owned()),
        );
        format!("kubectl {}", quoted.join(" "))
    }

    fn source(&self) -> String {
        format!("--from=cronjob/{}", self.cronjob.metadata.name)
    }

    fn look(&self) -> Result<Cluster> {
        let mut cluster = Cluster::default();
        let arguments = self.arguments(&["get", "jobs,pods,events", "-o", "json"]);
        output_of(
            "kubectl",
            &arguments,
            self.inquiry.evidence.patience,
            |output| cluster.read(output),
        )?;
        Ok(cluster)
    }

    fn own_job<'c>(&self, cluster: &'c Cluster) -> Option<&'c Object> {
        cluster
            .owned_by(self.cronjob)
            .iter()
            .find(|run| run.metadata.name == self.name)
    }

    /// Until the Job ends, or no container of it has run for as long as kubectl may take. `None` if a signal came first.
    fn follow(&self, signals: &Signals) -> Result<Option<Cluster>> {
        let mut last_progress = Instant::now();
        loop {
            let cluster = self.look()?;
            let run = self
                .own_job(&cluster)
                .ok_or_else(|| Error::new("try", format!("the Job {} is gone", self.name)))?;
            if cluster.owned_by(run).iter().any(Object::is_at_work) {
                last_progress = Instant::now();
            }
            if run.has_ended() || last_progress.elapsed() > self.inquiry.evidence.patience {
                return Ok(Some(cluster));
            }
            if signals.wait(POLL).is_some() {
                return Ok(None);
            }
        }
    }

    fn describe(&self, run: &Object, cluster: &Cluster, ending: &mut Ending) {
        let has_succeeded = run.condition("Complete", "True").is_some();
        let pods = cluster.owned_by(run);
        let failure = pods.iter().find_map(Object::failed_status).unwrap_or(1);
        ending.exit_code = run
            .has_ended()
            .then_some(if has_succeeded { 0 } else { failure });
        if pods.iter().any(Object::has_started) {
            match self.kubectl(&[
                "logs",
                "--all-containers",
                "--limit-bytes=1048576",
                &format!("job/{}", self.name),
            ]) {
                Ok(output) => ending.output = output,
                Err(error) => ending.remarks.push(format!("{error}.")),
            }
        }
        if !has_succeeded {
            ending.remarks.extend(
                status::causes(run, cluster)
                    .iter()
                    .map(|item| capitalized(&item.sentence())),
            );
            let reason = run
                .condition("Failed", "True")
                .map(|it| format!("{}: {}", it.reason, it.message));
            let is_new =
                |reason: &String| !ending.remarks.iter().any(|remark| remark.ends_with(reason));
            let reason = reason.filter(is_new);
            ending.remarks.extend(reason);
        }
        if !run.has_ended() {
            let deletion = self.spelled(&["delete", "job", &self.name]);
            ending.remarks.push(format!(
                "The Job is still there, and may yet run. `{deletion}` removes it."
            ));
        }
    }
}

impl Start for CronJobStart<'_> {
    fn proposal(&self) -> Proposal {
        let context = self.inquiry.workspace.context();
        let work = &self.job.work;
        let mut facts = vec![(
            "through",
            self.spelled(&["create", "job", &self.source(), &self.name]),
        )];
        facts.extend(
            work.images
                .iter()
                .map(|image| ("image", context.masked(*image).into())),
        );
        Proposal::through_scheduler(context, self.job, facts)
    }

    /// The controller applies `concurrencyPolicy` only to the Jobs that it makes itself.
    fn obstacle(&self) -> Option<String> {
        let is_running = self
            .job
            .notes
            .status
            .is_some_and(|status| status.is_running);
        let is_exclusive = matches!(
            self.cronjob.settings().concurrency_policy.as_str(),
            "Forbid" | "Replace"
        );
        (is_running && is_exclusive)
            .then(|| "a run is active, and its policy allows no second one".into())
    }

    fn run(&self) -> Result<Ending> {
        let signals = Signals::catch()?;
        let clock = Instant::now();
        self.kubectl(&["create", "job", &self.source(), &self.name])?;
        let cluster = self.follow(&signals)?;
        let mut ending = Ending {
            seconds: clock.elapsed().as_secs_f64(),
            ..Ending::default()
        };
        match cluster
            .as_ref()
            .and_then(|cluster| Some((self.own_job(cluster)?, cluster)))
        {
            Some((run, cluster)) => self.describe(run, cluster, &mut ending),
            None => {
                self.kubectl(&["delete", "job", "--wait=false", &self.name])?;
                ending
                    .remarks
                    .push("A signal came, so the Job was deleted.".into());
            }
        }
        let redaction = self.inquiry.workspace.context().redaction_of([self.job]);
        for text in ending.remarks.iter_mut().chain([&mut ending.output]) {
            *text = secrets::masked(&redaction.in_code(text)).into_owned();
        }
        Ok(ending)
    }
}
