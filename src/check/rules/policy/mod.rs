//! Locks, timeouts, deadlines and alerts.

pub mod closed_window;
pub mod coarse_accuracy;
pub mod deadline_too_short;
pub mod delay_exceeds_period;
pub mod discarded_output;
pub mod missing_alert;
pub mod missing_catch_up;
pub mod missing_deadline;
pub mod missing_lock;
pub mod missing_owner;
pub mod missing_reason;
pub mod missing_timeout;
pub mod runtime_exceeds_period;
pub mod too_frequent;
pub mod unsafe_lock;
mod wrapping;
