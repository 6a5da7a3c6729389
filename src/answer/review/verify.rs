//! Commands that confirm a review on the real system.

use crate::model::{Context, FileKind, Form, Job, Place};
use crate::schedule::dialect;
use crate::text::prose::shell_quoted;

pub fn commands(context: Context, job: &Job) -> Vec<String> {
    let redaction = context.redaction_of([job]);
    unmasked_commands(context, job)
        .iter()
        .map(|line| redaction.in_message(line).into_owned())
        .collect()
}

fn unmasked_commands(context: Context, job: &Job) -> Vec<String> {
    let input = job.input;
    let label = job.name;
    let name = shell_quoted(label);
    let path = shell_quoted(
        input
            .host_path()
            .unwrap_or(&context.source(input.file).path),
    );
    match job.scheduler.form {
        Form::Timer => {
            let unit = format!("{}.timer", label.trim_end_matches(".timer")).replace("@.", "@*.");
            let calendar = job.patterns().next().map(|(trigger, ..)| {
                format!(
                    "systemd-analyze calendar --iterations=5 -- {}",
                    shell_quoted(trigger.text.value)
                )
            });
            let service = job
                .other_files
                .iter()
                .map(|file| context.input(*file).name())
                .find(|name| name.ends_with(".service"));
            let service = service.map_or_else(
                || unit.replace(".timer", ".service"),
                |name| name.replace("@.", "@*."),
            );
            let timers = format!("systemctl list-timers --all -- {}", shell_quoted(&unit));
            let journal = format!("journalctl --since=-7d --unit={}", shell_quoted(&service));
            calendar.into_iter().chain([timers, journal]).collect()
        }
        Form::CronJob => vec![
            format!("kubectl get cronjob --output=wide -- {name}"),
            format!(
                "kubectl get events --field-selector={}",
                shell_quoted(&format!(
                    "involvedObject.kind=CronJob,involvedObject.name={label}"
                ))
            ),
        ],
        Form::Workflow => {
            let file = shell_quoted(input.name());
            vec![
                format!("gh workflow view -- {file}"),
                format!("gh run list --event=schedule --workflow={file}"),
            ]
        }
        Form::Anacrontab => vec![
            format!("anacron -T -t {path}"),
            format!(
                "cat {}",
                shell_quoted(&format!("/var/spool/anacron/{label}"))
            ),
        ],
        Form::Script => {
            let directory = if let FileKind::Script(directory) = input.kind {
                directory
            } else {
                "cron.daily"
            };
            vec![
                format!("run-parts --test /etc/{directory}"),
                format!("journalctl --since=-7d | grep -F {directory}"),
            ]
        }
        Form::Crontab => {
            let word = shell_quoted(job.sole_work().map_or(label, |call| call.name));
            let installed = match (&input.kind, job.work.user) {
                (FileKind::Crontab(Place::Spool | Place::Entry), Some(user))
                    if !user.has_hole() =>
                {
                    format!("crontab -l -u {}", shell_quoted(user.value))
                }
                (_, Some(_)) => "cat /etc/crontab /etc/cron.d/*".into(),
                (_, None) => "crontab -l".into(),
            };
            let log = if job.dialect == &dialect::BUSYBOX {
                "cat /var/log/messages"
            } else {
                "journalctl --since=-7d -t CRON -t CROND"
            };
            vec![
                format!("{installed} | grep -F -- {word}"),
                format!("{log} | grep -F -- {word}"),
                "date '+%Z %z'".into(),
            ]
        }
        _ => vec![format!(
            "cronlint explain --dialect {} -- {}",
            job.dialect.name,
            shell_quoted(&job.schedule())
        )],
    }
}
