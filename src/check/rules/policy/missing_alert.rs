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
    if let Some(span) = blind_ping(job) {
        return out.report(Warning, span, || {
            say("the monitor gets its ping after a failure too")
                .help("write `&&` in front of the ping")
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
    let calls = &job.work.commands.first()?.calls;
    if let [.., work, logger] = &calls[..]
        && work.operator() == "|"
        && matches!(logger.name, "logger" | "systemd-cat")
    {
        let joined = work
            .redirects
            .iter()
            .find(|redirect| redirect.operator.value == "2>&")?;
        return Some(joined.operator.span.to(logger.program()?.span()));
    }
    redirect_everything(&calls.last()?.redirects, |_| true)
}

/// The `;` in front of a ping that is sent whatever the job's status.
fn blind_ping(job: &Job) -> Option<Span> {
    let (_, alert) = job.policy.alert.explicit()?;
    let [.., work, ping] = &job.work.commands.first()?.calls[..] else {
        return None;
    };
    let is_blind = ping.is(Trait::Downloader)
        && alert.holds(ping.program()?.span())
        && work.operator() == ";"
        && ping.words.iter().all(|word| word.literal().is_some());
    is_blind.then_some(work.then?.span)
}
