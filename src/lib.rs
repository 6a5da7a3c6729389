//! A linter and review tool for scheduled jobs.

pub mod model;
pub mod prose;
pub mod schedule;
pub mod syntax;
