//! The error that ended a run.

use super::snippet::{Card, Excerpt};
use super::terminal::{clean, style_of};
use crate::model::secrets::spelled;
use crate::model::{Severity, Source, Span};
use crate::text::error::Error;
use crate::text::secrets;
use miette::Diagnostic;
use std::io::{self, Write};

pub fn write(out: &mut dyn Write, error: &Error, colored: bool) -> io::Result<()> {
    let message = error.to_string();
    let help = error.help().map(|help| help.to_string());
    let code = error
        .code()
        .map(|code| code.to_string())
        .unwrap_or_default();
    if let Some((place, label)) = error
        .place
        .as_ref()
        .zip(error.labels().and_then(|mut labels| labels.next()))
    {
        let source = Source::from_bytes(place.name.clone(), place.text.clone().into_bytes());
        let span = Span::new(0, label.offset()..label.offset() + label.len());
        let card = Card {
            severity: Severity::Error,
            code: &code,
            message: &message,
            span,
            related: Vec::new(),
            help: help.as_deref(),
            notes: Vec::new(),
        };
        let blanked =
            |line| secrets::blanked(source.slice(line), &spelled::find(source.slice(line)));
        if Excerpt::new(&source, [span].into_iter(), blanked).draw(out, &card, colored)? {
            return Ok(());
        }
    }
    let style = style_of(Severity::Error);
    let name = error
        .place
        .as_ref()
        .map_or(String::new(), |place| format!("{}: ", clean(&place.name)));
    writeln!(
        out,
        "{style}error[{code}]:{style:#} {name}{}",
        clean(&message)
    )?;
    super::terminal::lines(out, "  help: ", help)
}
