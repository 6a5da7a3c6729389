//! The shape of one cron time field. What the shape means is up to the dialect.

use crate::text::range_in;
use chumsky::prelude::*;
use std::ops::Range;

/// One list item: `start[-end][/step]`, and whatever else stands before the next comma.
#[derive(Debug, Clone)]
pub struct Item<'a> {
    pub range: Range<usize>,
    pub start: &'a str,
    /// The joiner (`-` or `~`) and the bound after it.
    pub end: Option<(char, &'a str)>,
    pub step: Option<&'a str>,
    pub rest: &'a str,
}

/// Splits a field into items. Every text has a shape, because daemons disagree about what is junk.
pub fn items(field: &str) -> Vec<Item<'_>> {
    parser().parse(field).into_output().unwrap_or_default()
}

fn parser<'a>() -> impl Parser<'a, &'a str, Vec<Item<'a>>> {
    let word = any().filter(|c: &char| c.is_alphanumeric()).repeated();
    let signed = just('+').or_not().then(word).to_slice();
    let bound = just('*').or(just('?')).to_slice().or(signed);
    let rest = any().filter(|c: &char| *c != ',').repeated().to_slice();
    bound
        .then(just('-').or(just('~')).then(bound).or_not())
        .then(just('/').ignore_then(signed).or_not())
        .then(rest)
        .map_with(|(((start, end), step), rest), extra| {
            let span: SimpleSpan = extra.span();
            Item {
                range: span.into_range(),
                start,
                end,
                step,
                rest,
            }
        })
        .separated_by(just(','))
        .collect()
}

/// The runs of non-blank text in `text`, with their byte ranges.
pub fn columns(
    text: &str,
    is_blank: impl Fn(char) -> bool,
) -> impl Iterator<Item = (Range<usize>, &str)> {
    text.split(is_blank)
        .filter(|word| !word.is_empty())
        .map(move |word| (range_in(text, word), word))
}

/// Cron daemons separate columns with these two characters only.
pub fn is_blank(c: char) -> bool {
    c == ' ' || c == '\t'
}

/// A run of ASCII digits. Values too large to hold saturate, which is out of range for every field.
pub fn number(text: &str) -> Option<u32> {
    (!text.is_empty() && text.bytes().all(|b| b.is_ascii_digit()))
        .then(|| text.parse().unwrap_or(u32::MAX))
}
