//! Facts about a machine.

pub mod detect;
mod machine;
pub mod trust;

pub use machine::{Machine, UNIT_TREES};
