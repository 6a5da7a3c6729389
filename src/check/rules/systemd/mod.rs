//! Timer and service units.

pub mod background_work_killed;
pub mod drop_in_surprise;
pub mod fires_once;
pub mod invalid_unit;
pub mod missing_service;
pub mod no_first_trigger;
pub mod sandbox_blocks_output;
pub mod timer_not_installed;
pub mod timer_starts_service;
pub mod unit_stays_active;
pub mod unknown_key;
pub mod vanishing_argument;
