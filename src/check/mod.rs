//! Judging jobs: the rules, crowds, suppressions, the baseline and edits.

pub mod analysis;
pub mod baseline;
pub mod crowd;
pub mod edit;
mod placement;
mod reporter;
mod rule;
pub mod rules;
mod shared;
pub mod spelling;
mod suppressions;
mod work;

pub use reporter::{Depth, NOTES_SHOWN, Reporter};
pub use rule::{Documentation, Rule, Traits};
