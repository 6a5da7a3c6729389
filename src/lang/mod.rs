//! `Value`, and one module per language. None of them knows what a job is.

pub mod builtins;
pub mod cursor;
mod embedded;
pub mod eval;
pub mod go_template;
pub mod hcl;
pub mod jinja;
pub mod puppet;
pub mod ruby;
pub mod shell;
pub mod template;
pub mod toml;
pub mod unit;
pub mod value;
pub mod yaml;

pub use value::{Map, Value};
