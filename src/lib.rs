//! A linter and review tool for scheduled jobs. `ARCHITECTURE.md` has the map.
//!
//! A folder imports only from those before it: `text`, `schedule`, `lang`, `model`, `read`, `check`, `answer`, `report`,
//! and then `cli`, `server` and `run`.

mod answer;
mod check;
pub mod cli;
mod lang;
mod model;
mod read;
mod report;
mod run;
mod schedule;
#[cfg(test)]
mod self_tests;
mod server;
mod text;

pub use cli::in_memory::lint_bytes;
