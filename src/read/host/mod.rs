//! Facts about a machine.

pub mod detect;
mod machine;
pub mod places;
pub mod trust;

pub use machine::Machine;
