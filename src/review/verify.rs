//! Commands that confirm a review on the real system.

use crate::model::{FileKind, Format, Job, Place, Run};
use crate::prose::shell_quoted;
use crate::schedule::dialect;

pub fn commands(run: Run, job: &Job) -> Vec<String> {
    let (input, label) = (run.input(job.span.file), job.label());
    let (name, path) = (shell_quoted(&label), shell_quoted(input.live_path.as_ref().unwrap_or(&input.source.path)));
    match job.format {
        Format::Timer => {
            let unit = format!("{}.timer", label.trim_end_matches(".timer")).replace("@.", "@*.");
            let calendar = job.patterns().next().map(|(trigger, ..)| {
                format!("systemd-analyze calendar --iterations=5 -- {}", shell_quoted(trigger.text.value))
            });
            let service =
                job.other_files.iter().map(|file| run.input(*file).name()).find(|name| name.ends_with(".service"));
            let service = service.map_or_else(|| unit.replace(".timer", ".service"), |name| name.replace("@.", "@*."));
            let (timers, journal) = (
                format!("systemctl list-timers --all -- {}", shell_quoted(&unit)),
                format!("journalctl --since=-7d --unit={}", shell_quoted(&service)),
            );
            calendar.into_iter().chain([timers, journal]).collect()
        }
        Format::CronJob => vec![
            format!("kubectl get cronjob --output=wide -- {name}"),
            format!(
                "kubectl get events --field-selector={}",
                shell_quoted(&format!("involvedObject.kind=CronJob,involvedObject.name={label}"))
            ),
        ],
        Format::Workflow => {
            let file = shell_quoted(input.name());
            vec![format!("gh workflow view -- {file}"), format!("gh run list --event=schedule --workflow={file}")]
        }
        Format::Anacron => vec![
            format!("anacron -T -t {path}"),
            format!("cat {}", shell_quoted(&format!("/var/spool/anacron/{label}"))),
        ],
        Format::Script => {
            let directory = if let FileKind::Script(directory) = input.kind { directory } else { "cron.daily" };
            vec![format!("run-parts --test /etc/{directory}"), format!("journalctl --since=-7d | grep -F {directory}")]
        }
        Format::Crontab | Format::Ansible => {
            let word = shell_quoted(job.sole_work().map_or(&*label, |call| call.name));
            let installed = match (&input.kind, job.user) {
                (FileKind::Crontab(Place::Spool) | FileKind::Yaml, Some(user)) if !user.has_hole() => {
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
    }
}
