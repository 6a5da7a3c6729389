//! Nothing would tell a person of a failed run. Most jobs are like that, so it speaks only on request.

use crate::check::rules::prelude::*;

pub fn job(job: &Job, out: &mut Reporter) {
    if !out.is_opted_in() || job.is_switched_off() {
        return;
    }
    if let Some(span) = unheard_mail(job) {
        return out.report(Warning, span, || {
            say("cron mails only what a job prints, and all of that is redirected")
                .help("leave the errors to cron, or end the command with `|| echo failed`")
        });
    }
    if job.policy.alert.value() != Some(None) {
        return;
    }
    let (consequence, remedy) = job.scheduler.advice.alert;
    out.report(
        Warning,
        job.policy
            .alert
            .explicit()
            .map_or(job.span, |(_, span)| span),
        || say(consequence).help(remedy),
    );
}

/// The redirections that leave nothing for the mail which is the job's only alert.
fn unheard_mail(job: &Job) -> Option<Span> {
    let (_, alert) = job.policy.alert.explicit()?;
    let address = job.work.variable("MAILTO")?;
    if address.span != alert
        || address.value.is_empty()
        || job.calls().any(|call| call.operator() == "||")
    {
        return None;
    }
    let last = job.work.commands.first()?.calls.last()?;
    last.redirects_everything(|_| true)
}
