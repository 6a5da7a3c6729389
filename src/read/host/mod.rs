//! Facts about a machine.

pub mod detect;
pub mod fleet;
pub mod login;
mod machine;
pub mod packages;
pub mod trust;

pub use machine::{Machine, UNIT_TREES, account};
