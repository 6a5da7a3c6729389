//! The jobs as the page's script reads them. Whatever repeats is stored once and named by its position; `runbook.js` has the shapes.

use crate::answer::review::{Change, Check, Fact, Heading, JobReview, Repair, Review, Timetable};
use crate::answer::{filter, window};
use crate::model::{Finding, Job, Severity, Span};
use crate::report::{Outcome, terminal};
use crate::schedule::{Timing, Zone, civil};
use crate::text::{digest, prose};
use foldhash::HashMap;
use serde_json::{Value, json};

/// How many characters of a line are shown before, in and after a finding's span.
const CONTEXT: usize = 160;
const LONGEST_COMMAND: usize = 2_000;

#[derive(Default)]
struct Pool {
    items: Vec<Value>,
    positions: HashMap<String, usize>,
}

impl Pool {
    fn add(&mut self, item: Value) -> usize {
        *self.positions.entry(item.to_string()).or_insert_with(|| {
            self.items.push(item);
            self.items.len() - 1
        })
    }

    fn text(&mut self, text: &str) -> usize {
        self.add(
            Vec::from_iter(text.split('\n').map(terminal::clean))
                .join("\n")
                .into(),
        )
    }
}

/// Made of what a job is rather than of where it stands, so that a shared link outlasts edits to other jobs.
pub fn anchors(outcome: &Outcome, review: &Review) -> Vec<String> {
    let identity = |job: &Job| {
        let [user, command] = [job.work.user, job.work.written].map(|text| {
            text.map(|text| outcome.context.masked(text))
                .unwrap_or_default()
        });
        digest::of_parts([
            outcome.context.tree.entry(job.input.written).in_project(),
            filter::host_in_fleet(outcome.context, job).unwrap_or(job.name),
            &user,
            &command,
            &job.schedule(),
        ])
    };
    let mut seen = HashMap::<_, usize>::default();
    let anchor = |review: &JobReview| {
        let name = String::from_iter(
            review
                .job
                .name
                .chars()
                .filter(|c| c.is_ascii_alphanumeric() || *c == '-')
                .take(20),
        );
        let anchor = format!("{name}-{:06x}", identity(review.job) & 0xff_ffff);
        let count = seen
            .entry(anchor.clone())
            .and_modify(|count| *count += 1)
            .or_insert(1);
        if *count == 1 {
            anchor
        } else {
            format!("{anchor}-{count}")
        }
    };
    review.jobs.iter().map(anchor).collect()
}

struct Packer<'o, 'a> {
    outcome: &'o Outcome<'a>,
    pool: Pool,
    findings: HashMap<*const Finding, usize>,
    timetable: &'o Timetable,
    schedules: HashMap<*const Timing, usize>,
}

impl Packer<'_, '_> {
    fn place(&mut self, span: Span) -> [usize; 2] {
        let at = self.outcome.positions.locate(span);
        [self.pool.text(at.path), at.line]
    }

    fn finding(&mut self, finding: &Finding) -> usize {
        if let Some(known) = self.findings.get(&std::ptr::from_ref(finding)) {
            return *known;
        }
        let source = self.outcome.context.source(finding.span.file);
        let span = finding.span;
        let line = source.lines_around(span.before());
        let text = self.outcome.context.blanked_slice(line);
        let [start, end] = [span.start, span.end].map(|at| {
            text.floor_char_boundary((at.clamp(line.start, line.end) - line.start) as usize)
        });
        let parts = [
            prose::tail(&text[..start], CONTEXT),
            prose::shortened(&text[start..end.max(start)], CONTEXT),
            prose::shortened(text[end.max(start)..].trim_end(), CONTEXT),
        ];
        let said = [
            finding.severity.name(),
            finding.rule,
            &finding.detail.message,
            finding.detail.help.as_deref().unwrap_or_default(),
        ];
        let packed = json!([
            said.map(|text| self.pool.text(text)),
            self.place(span),
            parts.map(|text| self.pool.text(&text))
        ]);
        *self
            .findings
            .entry(finding)
            .or_insert(self.pool.add(packed))
    }

    fn check(&mut self, check: &Check) -> usize {
        // The later runs need no second zone.
        let text = |fact: &'_ Fact| {
            if fact.label == "Then" {
                fact.text.split(" (").next().unwrap_or_default().to_owned()
            } else {
                fact.text.clone()
            }
        };
        let facts = Vec::from_iter(check.facts.iter().flat_map(|fact| {
            [
                self.pool.add(json!([fact.label, fact.verbatim])),
                self.pool.text(&text(fact)),
            ]
        }));
        let packed = json!([
            self.pool.text(check.verdict.name()),
            self.pool.add(json!(facts)),
            Vec::from_iter(check.findings.iter().map(|finding| self.finding(finding)))
        ]);
        self.pool.add(packed)
    }

    fn change(&mut self, change: &Change) -> Value {
        json!([
            self.pool.text(&prose::and_list(&change.rules)),
            self.place(change.span),
            self.pool.text(&change.before),
            self.pool.text(&change.after)
        ])
    }

    /// Triples of the first start, the step and the count, in seconds from the timetable's beginning.
    fn starts(&mut self, timing: &Timing) -> usize {
        let timetable = self.timetable;
        *self.schedules.entry(timing).or_insert_with(|| {
            let series = timetable.starts(timing).into_iter();
            let flat =
                series.flat_map(|each| [each.first - timetable.span.start, each.step, each.count]);
            self.pool.add(Value::from_iter(flat))
        })
    }

    fn shown(&mut self, review: &JobReview) -> [usize; 10] {
        let job = review.job;
        let context = self.outcome.context;
        let next = job
            .next(context.settings.now)
            .map(|(at, timing)| match job.zone_name() {
                Some(_) => timing.zone.moment(at),
                None => civil::moment(at),
            });
        let [user, command] = [job.work.user, job.work.written]
            .map(|text| text.map(|text| context.masked(text)).unwrap_or_default());
        let template = &context.source(job.place(context.tree).file).path;
        [
            &review.name,
            &*user,
            &prose::shortened(&command, LONGEST_COMMAND),
            &job.in_words(),
            &next.unwrap_or_default(),
            job.fate.reason().unwrap_or_default(),
            state(review),
            &context.owner_of(job).unwrap_or_default(),
            &filter::surroundings(context, job).join("\n"),
            template,
        ]
        .map(|text| self.pool.text(text))
    }

    fn job(&mut self, review: &JobReview, anchor: &str) -> Value {
        let job = review.job;
        // A command's last word is all that differs between most jobs.
        let verify = Vec::from_iter(review.verify.iter().flat_map(|line| {
            <[&str; 2]>::from(line.split_at(line.rfind(' ').map_or(0, |at| at + 1)))
                .map(|part| self.pool.text(part))
        }));
        let changes = match &review.repair {
            Repair::Whole(changes) => {
                Vec::from_iter(changes.iter().map(|change| self.change(change)))
            }
            Repair::Undecided { .. } => Vec::new(),
        };
        json!([
            anchor,
            self.shown(review),
            self.place(job.declared()),
            review.worst().map_or(0, |worst| worst as u8 + 1),
            Vec::from_iter(job.fixed_timings().map(|timing| self.starts(timing))),
            job.notes.hosts,
            window::runtime(job).unwrap_or(0),
            Vec::from_iter(review.checks.iter().map(|check| self.check(check))),
            changes,
            Vec::from_iter(
                review
                    .decisions()
                    .iter()
                    .map(|decision| self.pool.text(decision))
            ),
            verify,
        ])
    }
}

/// What its badge says in place of a severity.
fn state(review: &JobReview) -> &'static str {
    match review.trouble() {
        Some(record) => record.status.health.name(),
        None if review.job.is_rejected() => "does not run",
        None => "",
    }
}

fn zone(timetable: &Timetable, zone: &Zone) -> Value {
    let origin = timetable.span.start;
    let days = timetable
        .days(zone)
        .map(|midnight| json!([civil::day(midnight), midnight - origin]));
    let offsets = timetable
        .offsets(zone)
        .into_iter()
        .map(|[from, offset]| json!([from - origin, offset]));
    json!({ "name": zone.name, "days": Value::from_iter(days), "offsets": Value::from_iter(offsets) })
}

/// The positions of the jobs that each choice under "Show" keeps.
fn kinds(review: &Review) -> Value {
    let such = |test: fn(&JobReview) -> bool| {
        Vec::from_iter((0..review.jobs.len()).filter(|job| test(&review.jobs[*job])))
    };
    let struck = review
        .clock_changes
        .iter()
        .flat_map(|change| &change.struck);
    json!({
        "faulty": such(|each| each.worst() > Some(Severity::Note)),
        "stopped": such(|each| each.job.is_rejected()),
        "off": such(|each| each.job.is_switched_off()),
        "trouble": such(|each| each.trouble().is_some()),
        "unfixed": such(|each| window::has_no_fixed_starts(each.job)),
        "peak": review.peak.as_ref().map_or(&[][..], |peak| &peak.jobs),
        "clock": Vec::from_iter(struck.map(|struck| struck.job)),
    })
}

pub fn of(outcome: &Outcome, review: &Review, anchors: &[String]) -> Value {
    let timetable = &review.timetable;
    let mut packer = Packer {
        outcome,
        pool: Pool::default(),
        findings: HashMap::default(),
        timetable,
        schedules: HashMap::default(),
    };
    let jobs = Vec::from_iter(
        review
            .jobs
            .iter()
            .zip(anchors)
            .map(|(review, anchor)| packer.job(review, anchor)),
    );
    json!({
        "zones": Value::from_iter(timetable.zones.iter().map(|each| zone(timetable, each))),
        "peak": review.peak.as_ref().map(|peak| peak.in_words(&outcome.context.settings.zone())),
        "kinds": kinds(review),
        "headings": Heading::ALL.map(|heading| heading.titles().0),
        "jobs": jobs,
        "pool": packer.pool.items,
    })
}
