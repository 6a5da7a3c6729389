//! What lies ahead of the reviewed jobs as a whole: their busiest second, and each zone's next clock change.

use super::JobReview;
use crate::check::crowd::{Load, Member};
use crate::schedule::pattern::ALL_HOURS;
use crate::schedule::timing::Outcome;
use crate::schedule::zone::Change;
use crate::schedule::{Timing, Zone, words};
use crate::text::prose::counted;
use foldhash::HashSet;
use std::collections::BTreeMap;

/// The peak of `cronlint fleet` on the same paths.
pub struct Peak {
    pub starts: u64,
    pub at: i64,
    /// Positions in the review.
    pub jobs: Vec<usize>,
}

impl Peak {
    pub fn of(members: &[Member], jobs: &[JobReview], now: i64) -> Option<Peak> {
        let crowd = Load::of_starts(members, now).worst_crowd()?;
        let spans = HashSet::from_iter(crowd.members.iter().map(|member| members[*member].span));
        let is_in = |position: &usize| {
            let mut triggers = jobs[*position].job.triggers.iter();
            triggers.any(|trigger| spans.contains(&trigger.text.span))
        };
        Some(Peak {
            starts: crowd.starts,
            at: crowd.at,
            jobs: (0..jobs.len()).filter(is_in).collect(),
        })
    }

    /// Starts and jobs differ in number where a job has a random delay or several hosts, so both are said.
    pub fn in_words(&self, zone: &Zone) -> String {
        let starts = counted(self.starts, "start");
        let moment = zone.moment(self.at);
        let jobs = counted(self.jobs.len(), "job");
        match (self.jobs.len() as u64).cmp(&self.starts) {
            std::cmp::Ordering::Equal => format!("{starts} in one second, {moment}"),
            std::cmp::Ordering::Less => {
                format!("{starts} in one second, {moment}, by {jobs} on several hosts")
            }
            std::cmp::Ordering::Greater => {
                format!(
                    "about {starts} in one second, {moment}, among {jobs} of which some are spread over a delay"
                )
            }
        }
    }
}

pub struct ClockChange {
    pub zone: String,
    pub change: Change,
    pub struck: Vec<Struck>,
    /// How many jobs start in every hour, and so only go on as time passes.
    pub hourly: usize,
}

pub struct Struck {
    /// A position in the review.
    pub job: usize,
    /// `lost`, `moved` or `doubled`.
    pub fate: &'static str,
    pub what: String,
}

impl ClockChange {
    /// Soonest first.
    pub fn all(jobs: &[JobReview], now: i64) -> Vec<ClockChange> {
        let mut by_zone = BTreeMap::new();
        for (position, review) in jobs.iter().enumerate() {
            if review.job.zone_name().is_none() {
                continue;
            }
            for timing in review.job.fixed_timings() {
                let Some(change) = timing.zone.coming_changes(now).next() else {
                    continue;
                };
                let zone = &timing.zone.name;
                let empty = || ClockChange {
                    zone: zone.clone(),
                    change,
                    struck: Vec::new(),
                    hourly: 0,
                };
                by_zone
                    .entry((change.at, zone))
                    .or_insert_with(empty)
                    .add(position, timing);
            }
        }
        by_zone.into_values().collect()
    }

    fn add(&mut self, job: usize, timing: &Timing) {
        if timing
            .pattern()
            .is_some_and(|pattern| pattern.hours == ALL_HOURS)
        {
            self.hourly += 1;
            return;
        }
        let Some(effect) = timing.effect(self.change) else {
            return;
        };
        let fate = match effect.outcome {
            Outcome::Lost | Outcome::LostInHostFold => "lost",
            Outcome::Moved(..) => "moved",
            Outcome::Twice => "doubled",
            Outcome::Once(_) => return,
        };
        self.struck.push(Struck {
            job,
            fate,
            what: words::effect(&effect),
        });
    }

    pub fn in_words(&self) -> String {
        let struck = match self.struck.len() {
            0 => "No run at a fixed time is lost, moved or doubled".into(),
            count => format!("It changes the runs of {}", counted(count, "job")),
        };
        let hourly = match self.hourly {
            0 => String::new(),
            count => format!(
                " Left out: {} with a start in every hour.",
                counted(count, "job")
            ),
        };
        format!(
            "{}: {}. {struck}.{hourly}",
            self.zone,
            words::clock_change(self.change)
        )
    }
}
