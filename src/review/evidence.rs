//! What the files say about a job, heading by heading.

use super::{Fact, Heading};
use crate::explain::{RUNS_SHOWN, compare};
use crate::model::{Format, Job, Overlap, Run, Setting};
use crate::prose::{self, duration};
use crate::schedule::{civil, count, dialect, words};

#[derive(Default)]
pub struct Answer {
    pub facts: Vec<Fact>,
    /// The files leave part of the question open.
    pub is_open: bool,
}

impl Answer {
    fn state(&mut self, label: &'static str, text: impl Into<String>) {
        self.facts.push(Fact { label, text: text.into(), verbatim: false });
    }

    fn quote(&mut self, label: &'static str, text: &str) {
        self.facts.push(Fact {
            label,
            text: crate::model::with_holes_shown(&prose::shortened(text, 2_000)).into(),
            verbatim: true,
        });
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

pub fn answer(run: Run, job: &Job, heading: Heading) -> Answer {
    let mut answer = Answer::default();
    match heading {
        Heading::Scheduler => scheduler(run, job, &mut answer),
        Heading::Expression => expression(run, job, &mut answer),
        Heading::Dialect => dialect(run, job, &mut answer),
        Heading::DaylightSaving => daylight_saving(run, job, &mut answer),
        Heading::Overlap => overlap(job, &mut answer),
        Heading::MissedRuns => missed_runs(job, &mut answer),
        Heading::Limits => limits(job, &mut answer),
        Heading::Visibility => visibility(job, &mut answer),
    }
    answer
}

fn scheduler(run: Run, job: &Job, answer: &mut Answer) {
    let (flags, detected) = (&run.settings.flags, &run.settings.detected);
    let (title, source) = match job.format {
        Format::Anacron => ("anacron", "by the kind of file"),
        _ if job.dialect.daemon.is_none() => (job.dialect.title, "by the kind of file"),
        _ if job.dialect == &dialect::VIXIE => ("Debian cron or cronie", "assumed for a crontab in a repository"),
        _ if flags.dialect == Some(job.dialect) => (job.dialect.title, "from `--dialect`"),
        _ if detected.dialect == Some(job.dialect) => (job.dialect.title, "detected on the host"),
        _ => (job.dialect.title, "from the path, the configuration or a comment"),
    };
    answer.state("Scheduler", format!("{title}, {source}"));
    match (job.user, job.format) {
        (Some(user), _) => answer.quote("User", user.value),
        (None, Format::CronJob) => answer.state("User", "as the image or the Pod's security context says"),
        (None, Format::Workflow) => answer.state("User", "the runner's"),
        (None, Format::Timer) => answer.state("User", "the service manager's own, since no `User=` is set"),
        (None, Format::Anacron | Format::Script) => answer.state("User", "root"),
        (None, _) => answer.state("User", "whoever installs the table"),
    }
    let is = |zone: &Option<crate::schedule::Zone>| zone.as_ref().map(|zone| zone.name.as_str()) == job.zone_name();
    let has_own_zone = job.timings().any(|timing| timing.zone.name != timing.clock.host.name)
        || job.zone.explicit().is_some_and(|(zone, _)| Some(zone.value) == job.zone_name());
    let source = match job.format {
        _ if has_own_zone => "named in the file",
        Format::CronJob => "the controller's, assumed because `timeZone` is not set",
        Format::Workflow => "GitHub's default",
        _ if is(&flags.zone) => "from `--tz`",
        _ if is(&detected.zone) => "detected on the host",
        _ => "from the configuration or a comment",
    };
    answer.tell("Zone", job.zone_name().map(|zone| format!("{zone}, {source}")));
    match job.written.or(job.commands.first().map(|command| command.text)) {
        Some(command) => answer.quote("Command", command.value),
        None => answer.state("Command", "not shown in the files"),
    }
    match (job.rejected, job.dormant) {
        (true, _) => answer.state("State", "the scheduler rejects it, so it never runs"),
        (_, true) => answer.state(
            "State",
            "it does not run: it is suspended, disabled, in a file that is not read, or stands aside for a timer",
        ),
        _ if job.hosts > 1 => answer.state("Hosts", prose::number(job.hosts)),
        _ => {}
    }
}

fn expression(run: Run, job: &Job, answer: &mut Answer) {
    let (now, year) = (run.settings.now, civil::year_of(run.settings.now));
    if !job.triggers.is_empty() {
        answer.quote("As written", &job.schedule());
    }
    job.patterns()
        .for_each(|(trigger, timing, _)| answer.quote("Normalised", &timing.schedule.normalized(trigger.text.value)));
    answer.state("In words", job.in_words());
    if job.timings().next().is_none() {
        return answer.tell("Starts", None::<String>);
    }
    if job.timings().any(|timing| timing.pattern().is_some() || timing.period().is_some()) {
        answer.state(
            "Starts per year",
            format!(
                "{} in {year}",
                prose::number(job.timings().map(|timing| count::in_year(timing, year)).sum::<i64>())
            ),
        );
    }
    let mut starts: Vec<_> = job
        .patterns()
        .flat_map(|(_, timing, _)| timing.starts(now).take(RUNS_SHOWN).map(move |start| (start, timing)))
        .collect();
    starts.sort_by_key(|(start, _)| start.at);
    for (label, (start, timing)) in
        std::iter::once("Next run").chain(std::iter::repeat("Then")).zip(starts.iter().take(RUNS_SHOWN))
    {
        let note = words::mark(start.mark).map_or(String::new(), |note| format!(", {note}"));
        answer.state(label, format!("{} ({}){note}", timing.zone.moment(start.at), civil::utc(start.at)));
    }
}

fn dialect(run: Run, job: &Job, answer: &mut Answer) {
    if job.timings().next().is_none() {
        return answer.tell("Day rule", None::<String>);
    }
    if job.patterns().next().is_none() {
        answer.state("Day rule", "none, since it does not follow the calendar");
    }
    for (trigger, timing, pattern) in job.patterns() {
        answer.state("Day rule", words::day_rule(&pattern.days));
        if job.dialect.grammar.is_none() || job.format == Format::Script {
            continue;
        }
        let (mut alike, mut refusing) = (Vec::new(), Vec::new());
        for other in compare::RECORDED.into_iter().filter(|other| other.grammar.is_some() && *other != job.dialect) {
            match compare::reread(trigger.text.value, timing, other, run.settings) {
                Ok(theirs) if compare::same_times(timing, &theirs) => alike.push(other.title),
                Ok(theirs) => answer.state(
                    "Read differently",
                    format!("{} runs it {}", other.title, words::describe(&theirs.schedule)),
                ),
                Err(_) => refusing.push(other.title),
            }
        }
        for (label, titles) in
            [("Read alike by", alike), ("Rejected by", refusing)].into_iter().filter(|(_, titles)| !titles.is_empty())
        {
            answer.state(label, prose::and_list(titles));
        }
    }
}

fn daylight_saving(run: Run, job: &Job, answer: &mut Answer) {
    if job.timings().next().is_none() {
        return answer.tell("Clock changes", None::<String>);
    }
    if job.patterns().next().is_none() {
        return answer.state("Clock changes", "no effect, since it does not follow the wall clock");
    }
    if job.zone_name().is_none() {
        return answer.open("Clock changes", "not known, because the hosts' zone is not");
    }
    for (_, timing, _) in job.patterns() {
        let changes = words::clock_changes(timing, run.settings.now);
        if changes.is_empty() {
            answer.state("Clock changes", format!("none in {} within a year", timing.zone.name));
        }
        changes.into_iter().for_each(|change| answer.state("Clock change", change));
    }
}

fn overlap(job: &Job, answer: &mut Answer) {
    let policy = job.overlap.value().map(|overlap| match overlap {
        Overlap::Allow => "another copy starts beside a run that is still going",
        Overlap::Skip => "a start is skipped while a run is still going",
        Overlap::Postpone => "a start waits until the run ends, and several collapse into one",
        Overlap::Queue => "every start waits its turn, so a slow job builds a queue",
        Overlap::Replace => "a run that is still going is stopped for the new one",
    });
    answer.tell("Policy", policy);
    match job.lock {
        Some(lock) => answer.quote("Lock", lock.mechanism),
        None if job.overlap.value().is_some_and(|overlap| overlap != Overlap::Allow) => {
            answer.state("Lock", "the scheduler's own")
        }
        None => answer.state("Lock", "none in the files"),
    }
    if let Some((lock, file)) = job.lock.and_then(|lock| Some((lock, lock.file?))) {
        answer.quote("Lock file", file.value);
        answer.state(
            "Lock file deleted",
            if lock.deleted.is_some() { "yes, by this command" } else { "not by this command" },
        );
    }
    let Some(period) = job.period() else { return };
    let can_pile_up =
        job.overlap.value() == Some(Overlap::Allow) && job.timeout.value().flatten().is_none_or(|limit| limit > period);
    let against = format!("against {} between the closest starts", duration(period));
    match job.runtime {
        Some(runtime) => answer.state("Run time", format!("{}, {against}", duration(runtime))),
        None if can_pile_up => answer.open("Run time", format!("not declared or measured, {against}")),
        None => answer.state("Run time", format!("not declared or measured, {against}")),
    }
}

fn missed_runs(job: &Job, answer: &mut Answer) {
    let outage = job.catch_up.value().map(|catches_up| match (job.format, catches_up) {
        (Format::CronJob, _) => "the latest missed start is made up, if it is within the deadline",
        (Format::Timer, true) => "one run starts on return, because of `Persistent=true`",
        (Format::Timer, false) if job.patterns().next().is_none() => "the timer counts afresh from the boot",
        (Format::Workflow, _) => "missed starts are not made up, and GitHub may delay or drop a start under load",
        (_, true) => "anacron starts one run on return",
        (_, false) => "missed starts are forgotten",
    });
    answer.tell("After an outage", outage);
    let none = if job.format == Format::CronJob {
        "none, so a missed start is made up however late"
    } else {
        "this scheduler has none"
    };
    answer.tell("Deadline", job.deadline.value().map(|deadline| deadline.map_or(none.into(), duration)));
}

fn limits(job: &Job, answer: &mut Answer) {
    let manner = if job.jitter_is_stable { "the same for every run on a host" } else { "drawn anew for each run" };
    answer.tell(
        "Jitter",
        job.jitter
            .value()
            .map(|width| if width > 0 { format!("up to {}, {manner}", duration(width)) } else { "none".into() }),
    );
    if let Some(accuracy) = job.accuracy.value().filter(|accuracy| *accuracy > 1) {
        answer.state("Accuracy", format!("a start may come up to {} late", duration(accuracy)));
    }
    let timeout = match job.timeout {
        Setting::Explicit(None, _) => Some("set, but to no length that the files show".into()),
        setting => setting.value().map(|limit| limit.map_or("none".into(), duration)),
    };
    answer.tell("Timeout", timeout);
    match job.idempotent {
        Some(true) => answer.state("Idempotence", "declared: a second run for the same period does no harm"),
        Some(false) => answer.state("Idempotence", "declared: it must not run twice for the same period"),
        None => answer.open("Idempotence", "a question for the owner: does a second run for the same period do harm?"),
    }
}

fn visibility(job: &Job, answer: &mut Answer) {
    let record = match job.format {
        Format::Timer => "the journal has each start, its output and its result",
        Format::CronJob => "Job objects, events and Pod logs, until the history limits remove them",
        Format::Workflow => "the workflow's run history",
        Format::Anacron => "syslog has each start and end, and `/var/spool/anacron` the last date",
        Format::Script => "syslog has the start of run-parts, but not of each script",
        Format::Crontab | Format::Ansible => "syslog has each start, but not its result",
    };
    answer.state("Runs are recorded", record);
    let mut files: Vec<_> = job.calls().flat_map(|call| call.written_files()).map(|word| word.raw()).collect();
    files.dedup();
    files.iter().take(3).for_each(|file| answer.quote("Output goes to", file));
    match job.alert.value().flatten() {
        Some(alert) => answer.state("A failure is reported by", alert),
        None => answer.state("A failure is reported by", "nothing in the files"),
    }
    let has_monitor = job.calls().any(|call| call.wrapped_by().any(|(role, _)| role == crate::model::Role::Monitor));
    if has_monitor {
        answer.state("If it stops running", "its monitor can alert on the missing report");
    } else {
        answer.open("If it stops running", "only a check outside these files, such as a heartbeat, would notice");
    }
}
