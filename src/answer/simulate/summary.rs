//! What a simulation came to for each job.

use super::{Event, Happening, Scenario};
use serde::Serialize;

/// The number of cells into which the timeline divides the window.
pub const TIMELINE_CELLS: usize = 60;

#[derive(Clone, Default, Serialize)]
pub struct Summary {
    pub job: String,
    pub starts: u64,
    pub skips: u64,
    pub postponed: u64,
    pub misses: u64,
    pub kills: u64,
    pub most_copies: usize,
    /// Per cell, the most copies at once and the last thing that went wrong.
    #[serde(skip)]
    pub timeline: Vec<(usize, Option<Happening>)>,
    #[serde(skip)]
    copies: usize,
}

impl Scenario {
    pub fn cell_of(&self, time: i64) -> usize {
        (((time - self.from).max(0) * TIMELINE_CELLS as i64 / (self.until - self.from).max(1))
            as usize)
            .min(TIMELINE_CELLS - 1)
    }
}

impl Summary {
    pub fn of(job: &str) -> Summary {
        Summary {
            job: job.into(),
            ..Summary::default()
        }
    }
    pub fn count(&mut self, event: &Event, scenario: &Scenario) {
        let happening = event.happening();
        let cell = scenario.cell_of(event.time);
        match happening {
            Happening::Start => self.starts += 1,
            Happening::Skip => self.skips += 1,
            Happening::Postpone => self.postponed += 1,
            Happening::Miss => self.misses += 1,
            Happening::Kill => self.kills += 1,
            Happening::Finish => {}
        }
        self.extend_to(cell + 1);
        (self.copies, self.most_copies) = (event.copies, self.most_copies.max(event.copies));
        self.timeline[cell].0 = self.timeline[cell].0.max(event.copies);
        if !matches!(happening, Happening::Start | Happening::Finish) {
            let cell = if happening == Happening::Miss {
                scenario.cell_of(event.scheduled).min(cell)
            } else {
                cell
            };
            self.timeline[cell].1 = Some(happening);
        }
    }

    /// Carries the running copies on through cells in which nothing happened.
    pub fn extend_to(&mut self, cells: usize) {
        self.timeline
            .resize(self.timeline.len().max(cells), (self.copies, None));
    }
}
