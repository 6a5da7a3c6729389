use crate::check::rules::prelude::*;

pub fn job(job: &Job, out: &mut Reporter) {
    let (Some(host), Some(user)) = (
        out.context
            .host_of(job.span.file)
            .filter(|host| host.accounts().is_some()),
        job.work.user,
    ) else {
        return;
    };
    let is_timer = job.dialect.daemon.is_none();
    // systemd takes numbers and specifiers, and makes dynamic users itself.
    if is_timer
        && (job.is_switched_off()
            || user.value.contains('%')
            || user.value.parse::<u32>().is_ok()
            || out
                .context
                .source(user.span.file)
                .text
                .contains("DynamicUser="))
    {
        return;
    }
    let span = if user.verbatim { user.span } else { job.span };
    let others = out.jobs_in_file - 1;
    match host.account(user.value) {
        None if user.value != "root" && !user.value.is_empty() => {
            out.report(if host.has_directory_service() { Note } else { Error }, span, || {
                let cost = if is_timer {
                    "the service fails to start".into()
                } else if user.verbatim {
                    reach(job.dialect, others)
                } else {
                    "this crontab is ignored".into()
                };
                let unless =
                    if host.has_directory_service() { "; unless the directory service has it, " } else { ": " };
                say(format!("there is no user `{}` in /etc/passwd{unless}{cost}", excerpt(user.value)))
                    .help("create the account or name an existing one; cron takes no numbers or groups here")
            })
        }
        Some(account)
            if job.scheduler.has_cron_lines
                && job.dialect.daemons().all(|daemon| daemon.needs_home)
                && !out.context.source(span.file).text.contains("HOME=")
                && host.lacks(&account.home)
                && (host.is_complete() || account.home == "/nonexistent") =>
        {
            out.report(Error, span, || {
                say(format!(
                    "the home directory `{}` does not exist, so {} does not run the job",
                    excerpt(&account.home),
                    job.dialect.title
                ))
                .help("put `HOME=/` above the job")
            });
        }
        _ => {}
    }
}
