//! Go's `text/template`, with the Sprig functions that Helm adds.

mod collections;
mod functions;
mod numbers;
mod parser;
mod printing;
mod semver;

pub use functions::LANGUAGE;
pub use parser::{Template, parse};

use crate::text::Reason;

pub const NOT_SUPPLIED: Reason = Reason::Other("the chart leaves it to whoever installs it");
