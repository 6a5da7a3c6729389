//! What a job does between two instants.

use crate::model::Job;
use crate::schedule::count;
use std::ops::Range;

pub struct Window(pub Range<i64>);

#[derive(Clone, Copy)]
pub struct Activity {
    pub starts: i64,
    /// An earlier start whose run, going by its known run time, reaches into the window.
    pub running_since: Option<i64>,
}

/// It runs, and could do so in any window.
pub fn has_no_fixed_starts(job: &Job) -> bool {
    job.is_active() && job.patterns().next().is_none()
}

/// How long a run lasts, if that is known.
pub fn runtime(job: &Job) -> Option<i64> {
    let runtime = job.notes.runtime?;
    Some(runtime.min(job.policy.timeout.seconds().unwrap_or(runtime)))
}

impl Window {
    /// `None` if the job neither starts nor runs in it.
    pub fn activity(&self, job: &Job) -> Option<Activity> {
        let timings = || job.fixed_timings();
        let each = || {
            timings()
                .map(|timing| count::starts_in(timing, self.0.clone(), self.0.start))
                .sum()
        };
        let starts = if timings().count() == job.triggers.len() && job.triggers.len() > 1 {
            job.expected_starts(self.0.clone())
        } else {
            each()
        };
        let earlier = runtime(job).and_then(|runtime| {
            timings()
                .filter_map(|timing| timing.next(self.0.start - runtime))
                .min()
        });
        let running_since = earlier.filter(|start| *start < self.0.start);
        (starts > 0 || running_since.is_some()).then_some(Activity {
            starts,
            running_since,
        })
    }
}
