//! Tests that run the built program, as a user would.

mod check;
mod config;
mod deployed;
mod diff;
mod expressions;
mod fixes;
mod fleet;
mod formats;
mod generated;
mod history;
mod host;
mod layers;
mod limits;
mod migrate;
mod one_answer;
mod recorded;
mod released;
mod review;
mod rules;
mod run;
mod server;
mod simulate;
mod support;
mod templates;
mod terraform;
mod toolbox;
