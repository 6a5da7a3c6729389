//! Expressions as spanned trees. What they mean is up to the dialect.

pub mod calendar;
pub mod cron;
pub mod timespan;
