//! A linter and review tool for scheduled jobs. The command line is the promised interface; this library is not.
//!
//! Data flows one way: `discover` -> `input` (using `syntax`) -> `Job` -> `rules` (using `schedule`) -> `report`.

mod analysis;
mod baseline;
pub mod cli;
mod config;
mod digest;
mod discover;
mod error;
mod explain;
mod fix;
mod fleet;
mod input;
mod model;
mod prose;
mod report;
mod review;
mod rules;
mod run;
mod schedule;
#[cfg(test)]
mod self_tests;
mod simulate;
mod syntax;

pub use analysis::lint_bytes;
