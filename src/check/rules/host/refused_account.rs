//! PAM turns the job's account away, so cron does not start the command.

use crate::check::rules::prelude::*;

pub fn job(job: &Job, out: &mut Reporter) {
    if !job.scheduler.has_cron_lines {
        return;
    }
    let (Some(host), Some(user)) = (out.context.host_of(job.span.file), job.work.user) else {
        return;
    };
    if let Some(why) = host.refuses_account(user.value, out.context.settings.now) {
        out.refuse(if user.verbatim { user.span } else { job.span }, || {
            say(format!(
                "{why}, so PAM refuses every job of `{}`",
                excerpt(user.value)
            ))
            .help(format!(
                "look at `chage -l {}`, and lift the limit or move the job",
                prose::shell_quoted(user.value)
            ))
        });
    }
}
