//! The jobs as the page's script reads them. Whatever repeats is stored once and named by its position; `runbook.js` has the shapes.

use super::week::Week;
use crate::answer::fleet::overview::Overview;
use crate::answer::review::digest::title;
use crate::answer::review::{Change, Check, Fact, Heading, JobReview, Review};
use crate::model::{Finding, Job, Span};
use crate::report::{Outcome, terminal};
use crate::schedule::civil;
use crate::text::{digest, prose};
use foldhash::HashMap;
use serde_json::{Value, json};

/// How many characters of a line are shown before, in and after a finding's span.
const CONTEXT: usize = 160;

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
            job.name,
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

    fn job(&mut self, review: &JobReview, anchor: &str, starts: Vec<usize>) -> Value {
        let job = review.job;
        let now = self.outcome.context.settings.now;
        let next = job.next(now).map(|(at, timing)| {
            if job.zone_name().is_some() {
                timing.zone.moment(at)
            } else {
                civil::moment(at)
            }
        });
        let command = job.work.written.map(|command| {
            prose::shortened(&self.outcome.context.masked(command), 2_000).into_owned()
        });
        let shown = [
            &title(job),
            &job.work
                .user
                .map(|user| self.outcome.context.masked(user).into_owned())
                .unwrap_or_default(),
            &command.unwrap_or_default(),
            &job.in_words(),
            &next.unwrap_or_default(),
            job.fate.reason().unwrap_or_default(),
        ];
        // A command's last word is all that differs between most jobs.
        let verify = Vec::from_iter(review.verify.iter().flat_map(|line| {
            <[&str; 2]>::from(line.split_at(line.rfind(' ').map_or(0, |at| at + 1)))
                .map(|part| self.pool.text(part))
        }));
        json!([
            anchor,
            shown.map(|text| self.pool.text(text)),
            self.place(job.declared()),
            review.worst().map_or(0, |worst| worst as u8 + 1),
            starts,
            job.notes.hosts,
            Vec::from_iter(review.checks.iter().map(|check| self.check(check))),
            Vec::from_iter(review.changes.iter().map(|change| self.change(change))),
            verify,
        ])
    }
}

pub fn of(outcome: &Outcome, review: &Review, anchors: &[String]) -> Value {
    let settings = outcome.context.settings;
    let overview = Overview::of(
        &outcome.analysis.members,
        settings.now,
        settings.zones.utc(),
    );
    let week = Week::around(settings.now, &overview.zone);
    let mut known = HashMap::default();
    let mut packer = Packer {
        outcome,
        pool: Pool::default(),
        findings: HashMap::default(),
    };
    let jobs = Vec::from_iter(review.jobs.iter().zip(anchors).map(|(review, anchor)| {
        let timings = review
            .job
            .working_timings()
            .filter(|timing| review.job.is_active() && timing.pattern().is_some());
        let starts = timings
            .map(|timing| {
                *known
                    .entry(std::sync::Arc::as_ptr(timing))
                    .or_insert_with(|| packer.pool.add(json!(week.minutes(timing))))
            })
            .collect();
        packer.job(review, anchor, starts)
    }));
    let peak = overview.peak.map(|(starts, at)| {
        let starts_then = |job: &Job| job.is_active() && job.timings().any(|timing| timing.pattern().is_some() && timing.next(at - job.spread().max(1)).is_some_and(|start| start <= at));
        let jobs = Vec::from_iter((0..review.jobs.len()).filter(|index| starts_then(review.jobs[*index].job)));
        json!({ "label": format!("{} in one second, {}", prose::counted(starts, "start"), overview.zone.moment(at)), "jobs": jobs })
    });
    let headings = Heading::ALL.map(|heading| heading.titles().0);
    json!({ "zone": overview.zone.name, "days": week.days(), "peak": peak, "headings": headings, "jobs": jobs, "pool": packer.pool.items })
}
