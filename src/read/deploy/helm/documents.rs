//! The YAML documents that a template has rendered.

use crate::lang::value::{self, Flavor};
use crate::lang::yaml;
use crate::model::Span;
use crate::text::{Text, Traced};

pub fn split(text: &Traced) -> impl Iterator<Item = Traced> {
    yaml::split(Text::whole(0, text.as_str())).map(|document| text.part(document.value))
}

/// Whether YAML, or a part of some, has a key that ends in `schedule`, as every scheduled resource does.
pub fn sets_a_schedule(text: &str) -> bool {
    text.match_indices("schedule")
        .any(|(at, key)| is_key(text, at..at + key.len()))
}

fn is_key(text: &str, word: std::ops::Range<usize>) -> bool {
    let before = &text[..word.start];
    let after = text[word.end..].trim_start_matches(['"', '\'']);
    let is_in_comment = before
        .rsplit('\n')
        .next()
        .is_some_and(|line| line.trim_start().starts_with('#'));
    after.starts_with(':') && !is_in_comment
}

/// Where the `kind` of a document was written, which is the same each time that its template is rendered.
pub fn origin(document: &Traced) -> Option<Span> {
    let own_keys = value::parse(document, Flavor::Go).entries();
    match own_keys.iter().find(|(key, _)| key.as_str() == "kind") {
        Some((key, _)) => key.span(),
        // A document that does not parse is still judged.
        None => document.trim().span(),
    }
}

/// A document once for each schedule that it may have.
pub fn with_each_schedule(document: &Traced) -> Option<Vec<Traced>> {
    let line = document
        .as_str()
        .split('\n')
        .find(|line| sets_a_schedule(line))?;
    document.variants(crate::text::range_in(document.as_str(), line))
}
