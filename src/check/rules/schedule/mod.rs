//! What an expression means.

pub mod comment_mismatch;
pub mod day_rule_dialect;
pub mod day_rule_or;
pub mod invalid_schedule;
pub mod misread_schedule;
pub mod never_runs;
pub mod skips_months;
pub mod step_too_large;
pub mod uneven_step;
pub mod wildcard_day;
pub mod wildcard_minute;
