//! Tests that run the built program, as a user would.

mod check;
mod config;
mod fixes;
mod fleet;
mod formats;
mod generated;
mod host;
mod limits;
mod recorded;
mod review;
mod rules;
mod run;
mod simulate;
mod support;
mod templates;
mod toolbox;
