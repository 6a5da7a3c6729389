//! Jobs taken together.

pub mod duplicate_job;
pub mod lock_collision;
pub mod missing_jitter;
pub mod same_second_start;
