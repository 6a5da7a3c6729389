//! TOML, with errors that point at their place.

use crate::text::error::{Error, Result};
use serde::de::DeserializeOwned;

/// Reads TOML. An unknown key is an error with its span and the key that was probably meant.
pub fn parse<T: DeserializeOwned>(name: &str, text: &str) -> Result<T> {
    toml::from_str(text).map_err(|error| {
        let mut quoted = error.message().split('`').skip(1).step_by(2);
        let meant = match quoted.next() {
            Some(word) if error.message().starts_with("unknown") => {
                crate::text::prose::nearest(word, quoted)
            }
            _ => None,
        };
        let help = meant.map(|meant| format!("did you mean `{meant}`?"));
        Error::new("config", error.message()).with_help(help).at(
            name,
            text,
            error.span().unwrap_or(0..0),
        )
    })
}
