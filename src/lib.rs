//! A linter and review tool for scheduled jobs.

pub mod digest;
pub mod discover;
pub mod error;
pub mod fleet;
pub mod input;
pub mod model;
pub mod prose;
pub mod rules;
pub mod schedule;
pub mod syntax;
