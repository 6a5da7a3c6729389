//! One run of a job on request: how cron would start it, and what explains a failure.

mod causes;
mod launch;

use crate::model::{Context, Job};

pub use causes::{Caller, likely_causes};
pub use launch::{Launch, output_destination};

/// How a run ended.
#[derive(Default)]
pub struct Ending {
    /// 128 plus the number of a signal that ended it. `None` if it has not ended.
    pub exit_code: Option<u8>,
    pub seconds: f64,
    pub output: String,
    pub remarks: Vec<String>,
}

/// What is shown before a run, so that the user knows what they agree to.
pub struct Proposal {
    /// Each with its label.
    pub facts: Vec<(&'static str, String)>,
    /// Without secrets.
    pub environment: Vec<(String, String)>,
}

impl Proposal {
    /// For a job that its own scheduler starts, and gives its environment. The command follows `facts`.
    pub fn through_scheduler(
        context: Context,
        job: &Job,
        mut facts: Vec<(&'static str, String)>,
    ) -> Proposal {
        let command = job.work.written.map(|command| context.masked(command));
        facts.extend(command.map(|command| ("command", command.into())));
        Proposal {
            facts,
            environment: Vec::new(),
        }
    }
}
