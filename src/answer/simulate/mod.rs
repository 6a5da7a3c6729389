//! Plays jobs on a virtual clock.

mod controller;
mod engine;
pub mod event;
pub mod job_file;
pub mod plan;
pub mod summary;

pub use engine::play;
pub use event::{Event, Happening};
pub use plan::Plan;

use crate::schedule::civil::DAY;
use crate::text::error::{Error, Result};
use std::ops::Range;

const LONGEST_WINDOW: i64 = 3_660 * DAY;
const MOST_STARTS: i64 = 50_000_000;

pub struct Scenario {
    /// The hosts boot at the first instant.
    pub boots: bool,
    /// Inclusive.
    pub from: i64,
    /// Inclusive.
    pub until: i64,
    pub outages: Vec<Range<i64>>,
    pub seed: u64,
}

impl Scenario {
    /// Refuses what would take minutes.
    pub fn check_size(&self, plans: &[Plan]) -> Result<()> {
        if self.until - self.from > LONGEST_WINDOW {
            return Err(Error::usage("the window is longer than ten years"));
        }
        let starts: i64 = plans
            .iter()
            .map(|plan| plan.most_starts(self.until - self.from))
            .sum();
        if starts > MOST_STARTS {
            let message = format!(
                "these jobs may start {} times in the window, and the limit is {}",
                crate::text::prose::number(starts),
                crate::text::prose::number(MOST_STARTS)
            );
            return Err(Error::usage(message)
                .with_help("shorten the window, or name fewer files".to_owned()));
        }
        Ok(())
    }

    /// The outages in order, with those that touch joined.
    fn joined_outages(&self) -> Vec<Range<i64>> {
        let mut outages: Vec<_> = self
            .outages
            .iter()
            .filter(|outage| outage.end > self.from)
            .cloned()
            .collect();
        outages.sort_by_key(|outage| outage.start);
        outages.dedup_by(|later, earlier| {
            let touches = later.start <= earlier.end;
            earlier.end = if touches {
                earlier.end.max(later.end)
            } else {
                earlier.end
            };
            touches
        });
        outages
    }
}
