pub(super) mod condition;
pub mod empty_input;
pub mod unlisted_schedule;
