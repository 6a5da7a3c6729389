//! Scripts in `cron.daily` and its siblings. Each is a job with the schedule of the line that runs its directory.

use super::{Body, Document, Neighbours, Reader};
use crate::model::{Input, Job, Overlap, Setting, Text, Trigger, When, scheduler};
use crate::schedule::daemon::is_switched_off;

/// The directory that a job hands to run-parts.
fn directory_run_by<'a>(job: &Job<'a>) -> Option<&'a str> {
    let call = job.calls().find(|call| call.name == "run-parts")?;
    call.arguments().iter().find_map(|word| {
        word.raw()
            .trim_end_matches('/')
            .rsplit('/')
            .next()
            .filter(|_| word.raw().contains('/'))
    })
}

/// Where anacron is installed, the crontab line stands aside for it.
fn caller<'a>(
    reader: &Reader<'a>,
    neighbours: &Neighbours<'a>,
    input: &Input,
    directory: &str,
) -> Option<Job<'a>> {
    let mut callers = Vec::new();
    for table in neighbours.callers.get(&*input.target).into_iter().flatten() {
        super::read(reader, neighbours, table, &mut |document| {
            callers.extend(
                document
                    .jobs
                    .into_iter()
                    .filter(|job| directory_run_by(job) == Some(directory)),
            )
        });
    }
    callers
        .into_iter()
        .min_by_key(|caller| !caller.scheduler.counts_days)
}

pub fn read<'a>(
    reader: &Reader<'a>,
    neighbours: &Neighbours<'a>,
    input: &'a Input,
    directory: &'static str,
) -> Document<'a> {
    let opened = reader.open(input);
    let caller = caller(reader, neighbours, input, directory);
    let span = opened
        .text
        .part(
            opened
                .text
                .value
                .lines()
                .next()
                .unwrap_or(opened.text.value),
        )
        .span;
    let mut job = Job::new(input, &scheduler::RUN_PARTS, opened.dialect(), span);
    job.policy.forget();
    job.policy.jitter = Setting::Unknown;
    job.triggers = vec![Trigger::new(Text::derived(directory, span), When::Unknown)];
    if let Some(caller) = caller {
        job.triggers = caller
            .triggers
            .into_iter()
            .map(|trigger| Trigger {
                text: Text::derived(trigger.text.value, span),
                ..trigger
            })
            .collect();
        job.policy.delay = caller.policy.delay;
        job.policy.catch_up = caller.policy.catch_up;
        if caller.scheduler.counts_days {
            job.policy.overlap = Setting::Default(Overlap::Skip);
        }
    }
    let shown = if input.is_on_host || input.deployment.is_some() {
        &input.path
    } else {
        &reader.context.source(input.file).path
    };
    job.work.user = Some(Text::derived("root", span));
    job.work.written = Some(Text::derived(shown, span));
    job.extent = opened.text.span;
    opened.settle(&mut job);
    job.name = input.name();
    if !job
        .dialect
        .daemons()
        .any(|daemon| daemon.run_parts.accept(job.name))
    {
        let reason = "run-parts skips a script of this name";
        if is_switched_off(job.name) {
            job.switch_off(reason)
        } else {
            job.reject(reason)
        }
    } else if input.stat.is_some_and(|stat| stat.mode & 0o111 == 0) {
        job.reject("run-parts skips a script that is not executable");
    }
    super::called_scripts::of_own_file(reader, &mut job);
    Document {
        input,
        jobs: vec![job],
        body: Body::Script,
    }
}
