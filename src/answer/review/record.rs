//! What really happened to a job, as `status` and `history` tell it, under the runbook's headings.

use super::{Check, Fact, Heading, Verdict};
use crate::answer::history::{self, Event};
use crate::answer::status::{self, Health};
use crate::model::Severity;
use crate::schedule::Zone;
use crate::text::prose::{self, counted, number};

pub struct Record<'a> {
    pub status: status::Verdict<'a>,
    /// `None` without a log that shows its starts.
    pub history: Option<history::Record<'a>>,
}

impl Record<'_> {
    /// Its health, and the most telling evidence.
    pub fn in_words(&self) -> String {
        let health = self.status.health.name();
        match self.status.evidence.first() {
            Some(evidence) => format!("{health}: {}", evidence.sentence()),
            None => health.into(),
        }
    }

    pub(super) fn add_to(&self, check: &mut Check, zone: &Zone) {
        let (facts, severity) = match check.heading {
            Heading::MissedRuns => self.starts(zone),
            Heading::Visibility => self.results(zone),
            _ => return,
        };
        check.facts.splice(0..0, facts);
        check.verdict = check
            .verdict
            .max(severity.map_or(Verdict::Pass, Verdict::Finding));
    }

    fn starts(&self, zone: &Zone) -> (Vec<Fact>, Option<Severity>) {
        let mut facts = Vec::new();
        let mut severity = None;
        if let Some(history) = &self.history {
            facts.push(Fact::stated(
                "Recorded",
                format!(
                    "{} of {} due",
                    counted(history.started, "start"),
                    number(history.expected)
                ),
            ));
            for (label, event) in [
                ("Missed", Event::Missed),
                ("Blocked", Event::Blocked),
                ("Failed", Event::Failed),
            ] {
                let times = Vec::from_iter(history.times(event));
                if let Some(last) = times.last() {
                    facts.push(Fact::stated(
                        label,
                        format!(
                            "{}, last on {}",
                            prose::times(times.len() as i64),
                            zone.moment(*last)
                        ),
                    ));
                    severity = Some(Severity::Warning);
                }
            }
        }
        facts.extend(
            self.status
                .last_start
                .map(|at| Fact::stated("Last start", zone.moment(at))),
        );
        if matches!(self.status.health, Health::Stuck | Health::NotStarting) {
            facts.insert(0, Fact::quoted("Now", self.in_words()));
            severity = Some(Severity::Error);
        }
        (facts, severity)
    }

    fn results(&self, zone: &Zone) -> (Vec<Fact>, Option<Severity>) {
        let status = &self.status;
        let mut facts = vec![Fact::quoted("Health", self.in_words())];
        facts.extend(
            status
                .last_success
                .map(|at| Fact::stated("Last success", zone.moment(at))),
        );
        facts.extend(
            status
                .next_step
                .iter()
                .map(|step| Fact::stated("Next step", step)),
        );
        (
            facts,
            (status.health == Health::Failing).then_some(Severity::Error),
        )
    }
}
