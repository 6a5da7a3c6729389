use crate::check::rules::prelude::*;
use crate::read::native::cron_line::looks_like_field;
use crate::schedule::{Dialect, Rejection};

pub fn any_job(job: &Job, out: &mut Reporter) {
    let context = out.context;
    for trigger in &job.triggers {
        let When::Rejected(refusal, accepted_elsewhere) = &trigger.when else {
            continue;
        };
        let dialect = refusal.0;
        let rejection = &refusal.1;
        let others = out.jobs_in_file.saturating_sub(1);
        let span = trigger.text.range(rejection.range.clone()).span;
        out.report(
            if accepted_elsewhere.is_some() {
                Warning
            } else {
                Error
            },
            span,
            || {
                let message = format!(
                    "{}: {}",
                    excerpt(&rejection.message),
                    consequence(job, dialect, rejection, others)
                );
                let detail = Detail {
                    help: rejection.help.clone(),
                    ..say(message)
                };
                match moved_zone(job, trigger.text, context.is_quoted(trigger.text)) {
                    Some((help, fix)) => detail.help(help).fix(fix),
                    None => detail.fix(
                        rejection
                            .repair
                            .as_ref()
                            .and_then(|repair| Fix::replace(trigger.text, repair)),
                    ),
                }
            },
        );
    }
}

fn consequence(
    job: &Job,
    dialect: &'static Dialect,
    rejection: &Rejection,
    others: usize,
) -> String {
    match (&rejection.still_runs, job.scheduler.refusal) {
        (Some(pattern), _) => {
            format!(
                "{} logs an error and runs the job {}",
                dialect.title,
                words::of_pattern(pattern)
            )
        }
        _ if job.scheduler.has_many_triggers && !job.is_rejected() => {
            "systemd ignores this trigger".into()
        }
        (_, Some(refusal)) => refusal.into(),
        _ if job.input.kind.is_in(Place::Entry) => {
            "the crontab is refused, and the job is not installed".into()
        }
        _ => reach(dialect, others),
    }
}

/// For a `CRON_TZ=` prefix in a CronJob.
fn moved_zone(job: &Job, text: Text, is_quoted: bool) -> Option<(String, Option<Fix>)> {
    job.scheduler.advice.deadline?;
    let (zone, fields) = text
        .value
        .trim_start_matches("CRON_")
        .strip_prefix("TZ=")?
        .split_once(' ')?;
    let slot = job.slots.schedule.filter(|_| {
        job.zone.is_default()
            && zone
                .chars()
                .all(|c| c.is_ascii_alphanumeric() || "/_+-".contains(c))
    });
    // Without its prefix, a plain scalar could begin with `*`.
    let fields = fields.trim();
    let replacement =
        Fix::replace(text, fields).filter(|_| !fields.starts_with(['*', '@', '?']) || is_quoted);
    Some((
        format!("write `schedule: \"{fields}\"` and `timeZone: {zone}`"),
        Fix::all([
            slot.map(|slot| slot.insert(&format!("timeZone: {zone}"))),
            replacement,
        ]),
    ))
}

pub fn crontab(table: &Crontab, out: &mut Reporter) {
    let others = out.jobs_in_file.saturating_sub(1);
    for line in &table.lines {
        match (line.fault, line.shape) {
            (Some(Fault::TooFewFields), Shape::Job(columns)) => {
                out.report(Error, columns.schedule.span, || {
                    say(format!(
                        "there are fewer than five time fields: {}",
                        reach(table.dialect, others)
                    ))
                    .help("write minute, hour, day of month, month and weekday")
                })
            }
            (Some(Fault::ExtraField(field)), _) => out.report(Error, field.span, || {
                let role = if table.kind == TableKind::System {
                    "user"
                } else {
                    "command"
                };
                let drops = (field.value.starts_with('*') || role == "user")
                    && table
                        .dialect
                        .daemons()
                        .all(|daemon| !daemon.skips_while_running);
                let result = if drops {
                    reach(table.dialect, others)
                } else {
                    "the job fails each time".into()
                };
                say(format!(
                    "this sixth time field stands where the {role} belongs: {result}"
                ))
                .help("cron has five fields, with none for seconds or years")
            }),
            (_, Shape::Assignment(assignment)) if assignment.name.value.ends_with("TZ") => {
                let (zone, rest) = assignment.value.column();
                if rest
                    .value
                    .split_whitespace()
                    .take(5)
                    .filter(|word| looks_like_field(word) || word.starts_with('@'))
                    .count()
                    > 0
                {
                    out.report(Error, line.text.span, || {
                        say("this whole line is read as a variable, so the job never runs").help(
                            format!(
                                "put `{}={}` on a line of its own",
                                assignment.name.value,
                                excerpt(zone.value)
                            ),
                        )
                    });
                }
            }
            _ => {}
        }
    }
}

pub fn manifest(manifest: &Manifest, _: &Job, out: &mut Reporter) {
    let Some(value) = unquoted_schedule(manifest) else {
        return;
    };
    out.report(Error, value.span, || {
        let quoted = format!("\"{}\"", value.value);
        say(format!(
            "YAML cannot read a value that begins with `{}`, so kubectl refuses the file",
            &value.value[..1]
        ))
        .help(format!("write `schedule: {}`", excerpt(&quoted)))
        .fix_if(
            !value.value.contains(['"', '\\']),
            Fix::replace(value, quoted),
        )
    });
}

/// The schedule that broke the document for want of quotes.
pub fn unquoted_schedule<'a>(manifest: &Manifest<'a>) -> Option<Text<'a>> {
    manifest.error.as_ref()?;
    let value = manifest
        .document
        .value
        .lines()
        .find_map(|line| line.trim_start().strip_prefix("schedule:"))?;
    let value = manifest.document.part(value.split(" #").next()?).trim();
    (value.value.starts_with('@')
        || (value.value.starts_with(['*', '?']) && value.value.contains(' ')))
    .then_some(value)
}
