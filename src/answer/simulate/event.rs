//! What happens in a simulation, and why.

use super::plan::{Plan, Scheduler};
use crate::text::prose;

#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Happening {
    Start,
    Finish,
    Skip,
    Postpone,
    Kill,
    Miss,
}

impl Happening {
    pub fn name(self) -> &'static str {
        ["start", "finish", "skip", "postpone", "kill", "miss"][self as usize]
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Reason {
    Due,
    Boot,
    Delayed,
    CaughtUp,
    CaughtUpAfterTooMany,
    Released,
    Done,
    Busy,
    Waits,
    Replaced,
    TimedOut,
    HostDown,
    Down,
    Superseded,
    TooLate,
    DuringDelay,
    Overlooked,
    Stuck,
}

#[derive(Debug, Clone, Copy)]
pub struct Event {
    pub time: i64,
    /// An index into the plans.
    pub job: usize,
    pub scheduled: i64,
    pub reason: Reason,
    /// The job's copies that run after this event.
    pub copies: usize,
}

impl Event {
    pub fn happening(&self) -> Happening {
        use Reason::*;
        match self.reason {
            Due | Boot | Delayed | CaughtUp | CaughtUpAfterTooMany | Released => Happening::Start,
            Done => Happening::Finish,
            Busy => Happening::Skip,
            Waits => Happening::Postpone,
            Replaced | TimedOut | HostDown => Happening::Kill,
            Down | Superseded | TooLate | DuringDelay | Overlooked | Stuck => Happening::Miss,
        }
    }

    pub fn explanation(&self, plan: &Plan) -> String {
        let late = || prose::duration((self.time - self.scheduled).max(0));
        let text = match self.reason {
            Reason::Due if self.copies > 1 => {
                format!(
                    "due; nothing prevents overlap, so {} copies now run",
                    self.copies
                )
            }
            Reason::Due => "due".into(),
            Reason::Boot => "due because the host started".into(),
            Reason::Delayed => format!("due, and delayed by {}", late()),
            Reason::CaughtUp => format!("made up after the outage, {} late", late()),
            Reason::CaughtUpAfterTooMany => {
                format!(
                    "more than 100 starts were missed; the latest is made up {} late",
                    late()
                )
            }
            Reason::Released => format!("the run before it ended; {} late", late()),
            Reason::Done => format!("ran for {}", prose::duration(plan.runtime.unwrap_or(1))),
            Reason::Busy if plan.lock.is_some() => "the lock is held".into(),
            Reason::Busy => "the previous run is still going".into(),
            Reason::Waits if plan.lock.is_some() => "it waits for the lock".into(),
            Reason::Waits => "it waits for the previous run to end".into(),
            Reason::Replaced => "replaced by the next run".into(),
            Reason::TimedOut => format!(
                "it reached its timeout of {}",
                prose::duration(plan.timeout.unwrap_or(0))
            ),
            Reason::HostDown => "the host went down".into(),
            Reason::Down => "the scheduler was down, and does not make this start up".into(),
            Reason::Superseded => "only the latest start that was held up is made".into(),
            Reason::TooLate => {
                format!(
                    "it cannot start within the deadline of {}",
                    prose::duration(plan.deadline.unwrap_or(0))
                )
            }
            Reason::DuringDelay => "it fell into the random delay of the start before it".into(),
            Reason::Overlooked => {
                "the controller does not look back far enough in an unevenly spaced schedule".into()
            }
            Reason::Stuck => {
                "more than 100 starts were missed, after which this release starts nothing".into()
            }
        };
        let in_cluster = match plan.scheduler {
            Scheduler::Kubernetes(_) => self.kubernetes_event(),
            _ => None,
        };
        match in_cluster {
            Some(name) => format!("{text} ({name})"),
            None => text,
        }
    }

    fn kubernetes_event(&self) -> Option<&'static str> {
        Some(match self.reason {
            Reason::CaughtUpAfterTooMany => "TooManyMissedTimes, SuccessfulCreate",
            Reason::Done => "SawCompletedJob",
            Reason::Waits => "JobAlreadyActive",
            Reason::Replaced => "SuccessfulDelete",
            Reason::TimedOut => "DeadlineExceeded",
            Reason::Stuck => "FailedNeedsStart",
            _ if self.happening() == Happening::Start => "SuccessfulCreate",
            _ => return None,
        })
    }
}
