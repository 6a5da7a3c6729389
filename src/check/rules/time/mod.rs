//! Zones and clock changes.

pub mod dst_window;
pub mod ineffective_time_zone;
pub mod invalid_time_zone;
pub mod missing_time_zone;
pub mod timer_skips_runs;
pub mod timer_stalls;
pub mod zone_rules_changed;
