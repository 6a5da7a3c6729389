//! What the cron daemons and systemd say about a run.

use super::{Log, LoggedRun, Subject};

const MOST_PROCESSES: usize = 50_000;

impl Log {
    pub(super) fn message(&mut self, at: i64, host: &[u8], program: &str, pid: u32, message: &str) {
        let host = host.iter().fold(0_u32, |sum, byte| {
            sum.wrapping_mul(31).wrapping_add((*byte).into())
        });
        match crate::text::path::name(program) {
            "kernel" if message.contains("Linux version") => {
                self.booted(at);
                self.has_seen_cron = false;
            }
            "systemd" => self.of_systemd(at, host, None, message),
            "CRON" | "CROND" | "cron" | "crond" => {
                self.of_cron(at, host, pid, message);
                self.has_seen_cron = true;
            }
            _ => {}
        }
    }

    fn of_cron(&mut self, at: i64, host: u32, pid: u32, message: &str) -> Option<()> {
        let run = LoggedRun {
            start: at,
            end: None,
            has_failed: false,
            pid: 0,
            host,
        };
        if let Some((user, rest)) = message
            .strip_prefix("USER ")
            .and_then(|rest| rest.split_once(" pid "))
        {
            self.started(
                Subject::Command {
                    user: user.into(),
                    command: rest.split_once(" cmd ")?.1.into(),
                },
                run,
            );
            return Some(());
        }
        let (user, rest) = message.strip_prefix('(')?.split_once(") ")?;
        let (event, detail) = rest.strip_suffix(')')?.split_once(" (")?;
        // With `-L 8` Debian names the job's process in front of the command.
        let own = detail
            .strip_prefix('[')
            .and_then(|rest| rest.split_once("] "))
            .and_then(|(pid, command)| Some((pid.parse().ok()?, command)));
        let (pid, command) = own.unwrap_or((pid, detail));
        let subject = Subject::Command {
            user: user.into(),
            command: command.into(),
        };
        match event {
            "CMD" => {
                if self.processes.len() == MOST_PROCESSES {
                    self.processes.clear();
                }
                self.processes.insert(pid, subject.clone());
                self.started(subject, LoggedRun { pid, ..run });
            }
            "END" | "CMDEND" => self.process_ended(&subject, pid, at, false),
            "error" => {
                let failed = detail
                    .strip_prefix("grandchild #")?
                    .split(' ')
                    .next()?
                    .parse()
                    .ok()?;
                if let Some(subject) = self.processes.remove(&failed) {
                    self.process_ended(&subject, failed, at, true);
                }
            }
            "STARTUP" => self.daemon_started(at),
            "INFO" if detail.contains("@reboot") || detail.starts_with("pidfile") => {
                self.daemon_started(at)
            }
            _ => {}
        }
        Some(())
    }

    pub(super) fn of_systemd(&mut self, at: i64, host: u32, unit: Option<&str>, message: &str) {
        self.has_systemd = true;
        let Some((first, rest)) = message.split_once(' ') else {
            return;
        };
        let named = |text: &str| {
            Subject::Unit(
                unit.unwrap_or(
                    text.split(" - ")
                        .next()
                        .unwrap_or(text)
                        .trim_end_matches('.'),
                )
                .into(),
            )
        };
        match (first, first.strip_suffix(':')) {
            ("Starting" | "Started", _) => {
                let subject = named(rest);
                // A service may log both for one run.
                let is_second = first == "Started"
                    && self
                        .runs
                        .get(&subject)
                        .and_then(|runs| runs.last())
                        .is_some_and(|run| run.end.is_none() && at - run.start < 30);
                if !is_second {
                    self.started(
                        subject,
                        LoggedRun {
                            start: at,
                            end: None,
                            has_failed: false,
                            pid: 0,
                            host,
                        },
                    );
                }
            }
            ("Finished", _) => self.ended(&named(rest), at, false),
            ("Failed", _) if rest.starts_with("to start ") => {
                self.ended(&named(&rest[9..]), at, true)
            }
            (_, Some(name)) if rest.starts_with("Failed with result") => {
                self.ended(&named(name), at, true)
            }
            (_, Some(name)) if rest.starts_with("Deactivated") || rest.starts_with("Succeeded") => {
                self.ended(&named(name), at, false)
            }
            // Its condition was tested, which is all that the timer owes.
            _ if let Some(skipped) = skipped_unit(message) => self.started(
                named(skipped),
                LoggedRun {
                    start: at,
                    end: Some(at),
                    has_failed: false,
                    pid: 0,
                    host,
                },
            ),
            _ => {}
        }
    }
}

/// Each range of releases words it in its own way.
fn skipped_unit(message: &str) -> Option<&str> {
    if let Some(rest) = message.strip_prefix("Condition check resulted in ") {
        return rest.strip_suffix(" being skipped.");
    }
    let marks = [" was skipped because", " skipped, unmet condition"];
    marks
        .iter()
        .find_map(|mark| Some(message.split_once(mark)?.0))
}
