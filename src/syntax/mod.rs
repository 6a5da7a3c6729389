//! Text to spanned trees. Nothing here knows what a scheduler makes of them.

pub mod calendar;
pub mod cron;
pub mod shell;
pub mod template;
pub mod timespan;
pub mod unit;
pub mod yaml;
