//! A timer's service is started by systemd, and judged as `status` judges it.

use super::Start;
use crate::answer::runs::Runs;
use crate::answer::status;
use crate::answer::trial::{Ending, Proposal};
use crate::cli::evidence::Inquiry;
use crate::cli::gather::text_of;
use crate::model::{Job, secrets};
use crate::read::records::Records;
use crate::read::state::State;
use crate::run::signals::Signals;
use crate::text::error::{Error, Result};
use crate::text::prose::shell_quoted;
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

pub struct TimerStart<'s> {
    pub inquiry: &'s Inquiry<'s>,
    pub job: &'s Job<'s>,
}

impl TimerStart<'_> {
    fn service(&self) -> &str {
        self.job.notes.logged_as[0]
    }

    fn systemctl(&self, arguments: &[&str]) -> Result<String> {
        let arguments = [arguments, &["--", self.service()]].concat();
        text_of("systemctl", &arguments, self.inquiry.evidence.patience)
    }

    /// Says whether systemd reported success.
    fn start_and_wait(&self) -> Result<bool> {
        let signals = Signals::catch()?;
        let mut command = Command::new("systemctl");
        // `--wait` would never return for a service that stays active.
        let stays = self
            .systemctl(&["show", "--value", "--property=RemainAfterExit"])?
            .trim()
            == "yes";
        command
            .args(["start", "--no-ask-password"])
            .args((!stays).then_some("--wait"))
            .args(["--", self.service()]);
        let started = command
            .stdin(Stdio::null())
            .stdout(Stdio::null())
            .process_group(0)
            .spawn();
        let mut waiter = started
            .map_err(|cause| Error::new("try", format!("`systemctl` did not start: {cause}")))?;
        loop {
            if let Some(status) = waiter.try_wait()? {
                return Ok(status.success());
            }
            if let Some(signal) = signals.wait(Duration::from_secs(1)) {
                self.systemctl(&["kill", &format!("--signal={}", signal.as_raw())])?;
            }
        }
    }

    /// The journal takes a moment to store the last lines.
    fn records(&self) -> Result<Records> {
        let _ = text_of("journalctl", &["--sync"], self.inquiry.evidence.patience);
        let machine = self.inquiry.workspace.hosts.own().map(|machine| &**machine);
        let mut records = self
            .inquiry
            .records(machine, &[self.job], State::default())?;
        records.now = jiff::Timestamp::now().as_second();
        Ok(records)
    }
}

impl Start for TimerStart<'_> {
    fn proposal(&self) -> Proposal {
        let context = self.inquiry.workspace.context();
        let work = &self.job.work;
        let facts = vec![
            (
                "through",
                format!("systemctl start {}", shell_quoted(self.service())),
            ),
            ("user", work.user.map_or("root", |user| user.value).into()),
        ];
        Proposal::through_scheduler(context, self.job, facts)
    }

    fn obstacle(&self) -> Option<String> {
        if !self.job.input.is_on_host || self.inquiry.workspace.hosts.own().is_none() {
            return Some(
                "systemd starts only what is installed, so try it with `--host` on its machine"
                    .into(),
            );
        }
        if self.job.input.is_user_unit() {
            return Some(
                "it belongs to a user's manager; start it there with `systemctl --user start`"
                    .into(),
            );
        }
        match self.systemctl(&["show", "--value", "--property=ActiveState"]) {
            Ok(state) if matches!(state.trim(), "inactive" | "failed") => None,
            Ok(_) => {
                Some("its service is still active, so systemd would start no other run".into())
            }
            Err(error) => Some(error.to_string()),
        }
    }

    fn run(&self) -> Result<Ending> {
        let began = jiff::Timestamp::now().as_second();
        let clock = Instant::now();
        let has_succeeded = self.start_and_wait()?;
        let seconds = clock.elapsed().as_secs_f64();
        let records = self.records()?;
        let context = self.inquiry.workspace.context();
        let runs = Runs::new(context, &records);
        let lines = runs.lines_of_unit(self.service()).iter();
        let printed = lines.filter(|line| line.at >= began && line.program != "systemd");
        let output = String::from_iter(printed.map(|line| format!("{}\n", line.message)));
        let recorded = records
            .state
            .unit(self.service())
            .and_then(|unit| unit.get("ExecMainStatus").parse().ok());
        let verdicts = status::of(&runs, &[self.job], |_| Vec::new());
        let evidence = verdicts.iter().flat_map(|verdict| &verdict.evidence);
        let news = evidence.filter(|item| item.quote.is_empty() || !output.contains(&item.quote));
        Ok(Ending {
            exit_code: if has_succeeded {
                Some(0)
            } else {
                recorded.filter(|code| *code != 0).or(Some(1))
            },
            seconds,
            remarks: news
                .map(|item| crate::text::prose::capitalized(&item.sentence()))
                .chain(records.gaps.clone())
                .collect(),
            output: secrets::masked(&context.redaction_of([self.job]).in_code(&output)).into(),
        })
    }
}
