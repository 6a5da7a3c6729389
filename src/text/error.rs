//! A failure that ends the run with exit status 2.

use miette::{Diagnostic, LabeledSpan};
use std::fmt::{self, Display};
use std::ops::Range;

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Debug)]
pub struct Error {
    code: &'static str,
    message: String,
    help: Option<String>,
    pub place: Option<Box<Place>>,
}

/// The text at fault.
#[derive(Debug)]
pub struct Place {
    pub name: String,
    pub text: String,
    range: Range<usize>,
}

impl Error {
    pub fn new(code: &'static str, message: impl Into<String>) -> Error {
        Error {
            code,
            message: message.into(),
            help: None,
            place: None,
        }
    }

    pub fn usage(message: impl Into<String>) -> Error {
        Error::new("usage", message)
    }

    /// `doing` completes "cannot ...", as in `read`.
    pub fn file(doing: &str, path: &std::path::Path, cause: impl Display) -> Error {
        Error::new("io", format!("cannot {doing} {}: {cause}", path.display()))
    }

    pub fn with_help(self, help: impl Into<Option<String>>) -> Error {
        Error {
            help: help.into(),
            ..self
        }
    }

    pub fn at(self, name: &str, text: &str, range: Range<usize>) -> Error {
        Error {
            place: Some(Box::new(Place {
                name: name.into(),
                text: text.into(),
                range,
            })),
            ..self
        }
    }
}

impl From<std::io::Error> for Error {
    fn from(cause: std::io::Error) -> Error {
        Error::new("io", format!("cannot write the report: {cause}"))
    }
}

impl Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.message)
    }
}

impl std::error::Error for Error {}

impl Diagnostic for Error {
    fn code(&self) -> Option<Box<dyn Display + '_>> {
        Some(Box::new(self.code))
    }

    fn help(&self) -> Option<Box<dyn Display + '_>> {
        Some(Box::new(self.help.as_ref()?))
    }

    fn labels(&self) -> Option<Box<dyn Iterator<Item = LabeledSpan> + '_>> {
        Some(Box::new(std::iter::once(LabeledSpan::underline(
            self.place.as_ref()?.range.clone(),
        ))))
    }
}
