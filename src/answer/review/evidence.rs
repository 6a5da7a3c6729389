//! What the files say about a job, heading by heading.

use super::{Fact, Heading};
use crate::answer::explain::{RUNS_SHOWN, compare};
use crate::answer::filter;
use crate::model::{Context, Job, Limit, Overlap};
use crate::schedule::{civil, count, dialect, words};
use crate::text::prose::{self, duration};

#[derive(Default)]
pub struct Answer {
    pub facts: Vec<Fact>,
    /// The files leave part of the question open.
    pub is_open: bool,
}

impl Answer {
    fn state(&mut self, label: &'static str, text: impl Into<String>) {
        self.facts.push(Fact::stated(label, text));
    }

    fn quote(&mut self, label: &'static str, text: &str) {
        self.facts.push(Fact::quoted(label, text));
    }

    fn open(&mut self, label: &'static str, text: impl Into<String>) {
        self.state(label, text);
        self.is_open = true;
    }

    /// `None` is a value that the files do not show.
    fn tell(&mut self, label: &'static str, text: Option<impl Into<String>>) {
        match text {
            Some(text) => self.state(label, text),
            None => self.open(label, "not known from the files"),
        }
    }
}

pub fn answer(context: Context, job: &Job, heading: Heading) -> Answer {
    let mut answer = Answer::default();
    match heading {
        Heading::Scheduler => scheduler(context, job, &mut answer),
        Heading::Expression => expression(context, job, &mut answer),
        Heading::Dialect => dialect(context, job, &mut answer),
        Heading::DaylightSaving => daylight_saving(context, job, &mut answer),
        Heading::Overlap => overlap(job, &mut answer),
        Heading::MissedRuns => missed_runs(job, &mut answer),
        Heading::Limits => limits(job, &mut answer),
        Heading::Visibility => visibility(context, job, &mut answer),
    }
    let redaction = context.redaction_of([job]);
    for fact in answer.facts.iter_mut().filter(|fact| !fact.verbatim) {
        fact.text = redaction.in_message(&fact.text).into_owned();
    }
    answer
}

fn scheduler(context: Context, job: &Job, answer: &mut Answer) {
    let flags = &context.settings.flags;
    let host = context.host_of(job.span.file);
    let detected = host.map(|host| host.facts().clone()).unwrap_or_default();
    let (title, source) = match job.scheduler.title {
        Some(title) => (title, "by the kind of file"),
        _ if job.dialect.daemon.is_none() => (job.dialect.title, "by the kind of file"),
        _ if job.dialect == &dialect::VIXIE => (
            "Debian cron or cronie",
            "assumed for a crontab in a repository",
        ),
        _ if flags.dialect == Some(job.dialect) => (job.dialect.title, "from `--dialect`"),
        _ if detected.dialect == Some(job.dialect) => (job.dialect.title, "detected on the host"),
        _ => (
            job.dialect.title,
            "from the path, the configuration or a comment",
        ),
    };
    answer.state("Scheduler", format!("{title}, {source}"));
    match job.work.user {
        Some(user) => answer.quote("User", &context.masked(user)),
        None => answer.state("User", job.scheduler.facts.default_user),
    }
    if let Some(host) = filter::host_in_fleet(context, job) {
        answer.quote("Host", host);
    }
    if let Some(owner) = context.owner_of(job) {
        answer.quote("Owner", &owner);
    }
    if job.deployment().is_some() {
        answer.state(
            "Deployed",
            format!(
                "by {} to {}",
                job.form().name(),
                prose::and_list(job.targets())
            ),
        );
    }
    let is = |zone: &Option<crate::schedule::Zone>| {
        zone.as_ref().map(|zone| zone.name.as_str()) == job.zone_name()
    };
    let has_own_zone = job
        .timings()
        .any(|timing| timing.zone.name != timing.clock.host.name)
        || job
            .zone
            .explicit()
            .is_some_and(|(zone, _)| Some(zone.value) == job.zone_name());
    let source = match job.scheduler.facts.default_zone {
        _ if has_own_zone => "named in the file",
        Some(default) => default,
        _ if is(&flags.zone) => "from `--tz`",
        _ if is(&detected.zone) => "detected on the host",
        _ => "from the configuration or a comment",
    };
    answer.tell(
        "Zone",
        job.zone_name().map(|zone| format!("{zone}, {source}")),
    );
    match job
        .work
        .written
        .or(job.work.commands.first().map(|command| command.text))
    {
        Some(command) => answer.quote("Command", &context.masked(command)),
        None => answer.state("Command", "not shown in the files"),
    }
    match job.fate.reason() {
        Some(reason) => answer.state("State", format!("{}: {reason}", job.fate.name())),
        _ if job.notes.hosts > 1 => answer.state("Hosts", prose::number(job.notes.hosts)),
        _ => {}
    }
}

fn expression(context: Context, job: &Job, answer: &mut Answer) {
    let now = context.settings.now;
    let year = civil::year_of(context.settings.now);
    if !job.triggers.is_empty() {
        answer.quote("As written", &context.masked_schedule(job));
    }
    job.patterns().for_each(|(trigger, timing, _)| {
        answer.quote(
            "Normalised",
            &timing.schedule.normalized(trigger.text.value),
        )
    });
    answer.state("In words", job.in_words());
    if job.timings().next().is_none() {
        return answer.tell("Starts", None::<String>);
    }
    if job
        .timings()
        .any(|timing| timing.pattern().is_some() || timing.period().is_some())
    {
        answer.state(
            "Starts per year",
            format!(
                "{} in {year}",
                prose::number(
                    job.working_timings()
                        .map(|timing| count::in_year(timing, year))
                        .sum::<i64>()
                )
            ),
        );
    }
    let mut starts: Vec<_> = job
        .fixed_timings()
        .flat_map(|timing| {
            timing
                .starts(now)
                .take(RUNS_SHOWN)
                .map(move |start| (start, timing))
        })
        .collect();
    starts.sort_by_key(|(start, _)| start.at);
    for (label, (start, timing)) in std::iter::once("Next run")
        .chain(std::iter::repeat("Then"))
        .zip(starts.iter().take(RUNS_SHOWN))
    {
        let note = words::mark(start.mark).map_or(String::new(), |note| format!(", {note}"));
        answer.state(
            label,
            format!(
                "{} ({}){note}",
                timing.zone.moment(start.at),
                civil::utc(start.at)
            ),
        );
    }
}

fn dialect(context: Context, job: &Job, answer: &mut Answer) {
    if job.timings().next().is_none() {
        return answer.tell("Day rule", None::<String>);
    }
    if job.patterns().next().is_none() {
        answer.state("Day rule", "none, since it does not follow the calendar");
    }
    for (trigger, timing, pattern) in job.patterns() {
        answer.state("Day rule", words::day_rule(&pattern.days));
        if job.dialect.grammar.is_none() || job.scheduler.borrows_schedule {
            continue;
        }
        let mut alike = Vec::new();
        let mut refusing = Vec::new();
        for other in compare::RECORDED
            .into_iter()
            .filter(|other| other.grammar.is_some() && *other != job.dialect)
        {
            match compare::reread(trigger.text.value, timing, other, context.settings) {
                Ok(theirs) if compare::same_times(timing, &theirs) => alike.push(other.title),
                Ok(theirs) => answer.state(
                    "Read differently",
                    format!(
                        "{} runs it {}",
                        other.title,
                        words::describe(&theirs.schedule)
                    ),
                ),
                Err(_) => refusing.push(other.title),
            }
        }
        for (label, titles) in [("Read alike by", alike), ("Rejected by", refusing)]
            .into_iter()
            .filter(|(_, titles)| !titles.is_empty())
        {
            answer.state(label, prose::and_list(titles));
        }
    }
}

fn daylight_saving(context: Context, job: &Job, answer: &mut Answer) {
    if job.timings().next().is_none() {
        return answer.tell("Clock changes", None::<String>);
    }
    if job.patterns().next().is_none() {
        return answer.state(
            "Clock changes",
            "no effect, since it does not follow the wall clock",
        );
    }
    if job.zone_name().is_none() {
        return answer.open("Clock changes", "not known, because the hosts' zone is not");
    }
    for (_, timing, _) in job.patterns() {
        let changes = words::clock_changes(timing, context.settings.now);
        if changes.is_empty() {
            answer.state(
                "Clock changes",
                format!("none in {} within a year", timing.zone.name),
            );
        }
        for change in changes {
            answer.state("Clock change", change);
        }
    }
}

fn overlap(job: &Job, answer: &mut Answer) {
    let policy = job.policy.overlap.value().map(|overlap| match overlap {
        Overlap::Allow => "another copy starts beside a run that is still going",
        Overlap::Skip => "a start is skipped while a run is still going",
        Overlap::Postpone => "a start waits until the run ends, and several collapse into one",
        Overlap::Queue => "every start waits its turn, so a slow job builds a queue",
        Overlap::Replace => "a run that is still going is stopped for the new one",
    });
    answer.tell("Policy", policy);
    match job.policy.lock {
        Some(lock) => answer.quote("Lock", lock.mechanism),
        None if job
            .policy
            .overlap
            .value()
            .is_some_and(|overlap| overlap != Overlap::Allow) =>
        {
            answer.state("Lock", "the scheduler's own")
        }
        None => answer.state("Lock", "none in the files"),
    }
    if let Some((lock, file)) = job.policy.lock.and_then(|lock| Some((lock, lock.file?))) {
        answer.quote("Lock file", file.value);
        answer.state(
            "Lock file deleted",
            if lock.deleted.is_some() {
                "yes, by this command"
            } else {
                "not by this command"
            },
        );
    }
    let Some(period) = job.period() else { return };
    let can_pile_up = job.policy.overlap.value() == Some(Overlap::Allow)
        && job
            .policy
            .timeout
            .seconds()
            .is_none_or(|limit| limit > period);
    let against = format!("against {} between the closest starts", duration(period));
    match job.notes.runtime {
        Some(runtime) => answer.state("Run time", format!("{}, {against}", duration(runtime))),
        None if can_pile_up => {
            answer.open("Run time", format!("not declared or measured, {against}"))
        }
        None => answer.state("Run time", format!("not declared or measured, {against}")),
    }
}

fn missed_runs(job: &Job, answer: &mut Answer) {
    match job.policy.catch_up.value() {
        Some(false) if job.scheduler.has_many_triggers && job.patterns().next().is_none() => {
            answer.state("After an outage", "the timer counts afresh from the boot")
        }
        // Whether a lost run matters is the owner's to say, so it is no pass.
        Some(false) => answer.open("After an outage", job.scheduler.facts.outage[0]),
        known => answer.tell(
            "After an outage",
            known.map(|_| job.scheduler.facts.outage[1]),
        ),
    }
    let none = if job.scheduler.advice.deadline.is_some() {
        "none, so a missed start is made up however late"
    } else {
        "this scheduler has none"
    };
    answer.tell(
        "Deadline",
        job.policy
            .deadline
            .value()
            .map(|deadline| limit_in_words(deadline, none)),
    );
}

fn limit_in_words(limit: Limit, none: &str) -> String {
    match limit {
        Limit::None => none.into(),
        Limit::Seconds(seconds) => duration(seconds),
        Limit::OfUnknownLength => "set, but to no length that the files show".into(),
    }
}

fn limits(job: &Job, answer: &mut Answer) {
    let manner = if job.policy.jitter_is_stable {
        "the same for every run on a host"
    } else {
        "drawn anew for each run"
    };
    answer.tell(
        "Jitter",
        job.policy.jitter.value().map(|width| {
            if width > 0 {
                format!("up to {}, {manner}", duration(width))
            } else {
                "none".into()
            }
        }),
    );
    if let Some(accuracy) = job.policy.accuracy.value().filter(|accuracy| *accuracy > 1) {
        answer.state(
            "Accuracy",
            format!("a start may come up to {} late", duration(accuracy)),
        );
    }
    answer.tell(
        "Timeout",
        job.policy
            .timeout
            .value()
            .map(|limit| limit_in_words(limit, "none")),
    );
    match job.notes.idempotent {
        Some(true) => answer.state(
            "Idempotence",
            "declared: a second run for the same period does no harm",
        ),
        Some(false) => answer.state(
            "Idempotence",
            "declared: it must not run twice for the same period",
        ),
        None => answer.open(
            "Idempotence",
            "a question for the owner: does a second run for the same period do harm?",
        ),
    }
}

fn visibility(context: Context, job: &Job, answer: &mut Answer) {
    answer.state("Runs are recorded", job.scheduler.facts.record);
    if job.scheduler.has_cron_lines
        && context
            .host_of(job.span.file)
            .is_some_and(|host| host.is_complete() && !host.has_mailer())
    {
        answer.open(
            "Mail",
            "this host has no mailer, so cron throws the job's output away",
        );
    }
    let mut files: Vec<_> = job
        .calls()
        .flat_map(|call| call.written_files())
        .map(|word| word.raw())
        .collect();
    files.dedup();
    for file in files.iter().take(3) {
        answer.quote("Output goes to", file);
    }
    match job.policy.alert.value().flatten() {
        Some(alert) => answer.state("A failure is reported by", alert),
        None => answer.state("A failure is reported by", "nothing in the files"),
    }
    let has_monitor = job
        .calls()
        .any(|call| call.has_wrapper(crate::model::Role::Monitor));
    if has_monitor {
        answer.state(
            "If it stops running",
            "its monitor can alert on the missing report",
        );
    } else {
        answer.open(
            "If it stops running",
            "only a check outside these files, such as a heartbeat, would notice",
        );
    }
}
