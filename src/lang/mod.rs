//! `Value`, and one module per language. None of them knows what a job is.

pub mod builtins;
pub mod cursor;
mod embedded;
pub mod eval;
pub mod go_template;
pub mod hcl;
pub mod jinja;
pub mod nix;
pub mod puppet;
pub mod ruby;
pub mod shell;
pub mod template;
pub mod toml;
pub mod unit;
pub mod value;
pub mod yaml;

pub use value::{Map, Value};

/// Whether a word stands outside the lines of `#` comments, for text that no parser of ours takes whole.
pub fn code_holds(text: &str, words: &[&str]) -> bool {
    let mut code = text
        .lines()
        .filter(|line| !line.trim_start().starts_with('#'));
    code.any(|line| {
        words.iter().any(|word| {
            line.split(" #")
                .next()
                .is_some_and(|code| code.contains(word))
        })
    })
}
