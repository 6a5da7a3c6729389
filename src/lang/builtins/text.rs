//! Functions on text. They keep origins and holes wherever the result is made of the subject's own pieces.
//!
//! A hole counts as one word: it has no blanks or slashes at its ends, and is not what is cut off or replaced.

use crate::lang::Value;
use crate::lang::eval::{Arguments, Machine};
use crate::lang::value::any_holds;
use crate::text::budget::LONGEST_LIST;
use crate::text::{Traced, prose};

const WIDEST_PADDING: f64 = 1_000.0;

pub fn to_text(machine: &mut Machine, given: Arguments) -> Option<Value> {
    Some(machine.text(given.subject()).into())
}

pub fn concatenate(machine: &mut Machine, given: Arguments) -> Option<Value> {
    let parts = Vec::from_iter(given.all.iter().map(|value| machine.text(value)));
    joined(machine, &parts, &Traced::default())
}

pub fn upper(machine: &mut Machine, given: Arguments) -> Option<Value> {
    Some(
        machine
            .text(given.subject())
            .map_known(str::to_uppercase)
            .into(),
    )
}

pub fn lower(machine: &mut Machine, given: Arguments) -> Option<Value> {
    Some(
        machine
            .text(given.subject())
            .map_known(str::to_lowercase)
            .into(),
    )
}

/// For a change that needs all of the text.
pub fn changed(given: Arguments, change: impl FnOnce(&str) -> String) -> Option<Value> {
    let old = given.str(0)?;
    let new = change(old);
    Some(if new == old {
        given.subject().text().into()
    } else {
        Value::computed(&new, [given.subject()])
    })
}

/// The first letter in upper case, and the others in lower.
pub fn capitalize(_: &mut Machine, given: Arguments) -> Option<Value> {
    changed(given, |text| prose::capitalized(&text.to_lowercase()))
}

/// With the first letter of each word in upper case.
pub fn with_capital_words(text: &str, parts_words: fn(char) -> bool) -> String {
    text.split_inclusive(parts_words)
        .map(prose::capitalized)
        .collect()
}

/// As Go has it: the other letters stay, and an underscore parts no words.
pub fn title(_: &mut Machine, given: Arguments) -> Option<Value> {
    changed(given, |text| {
        with_capital_words(text, |c| !c.is_alphanumeric() && c != '_')
    })
}

pub fn reverse(_: &mut Machine, given: Arguments) -> Option<Value> {
    changed(given, |text| text.chars().rev().collect())
}

pub fn cut(machine: &Machine, given: Arguments, part: impl FnOnce(&str) -> &str) -> Option<Value> {
    let text = machine.text(given.subject());
    Some(text.part(part(text.as_str())).into())
}

/// The characters of the second argument, or else blanks.
fn stripped<'v>(given: Arguments<'v>) -> Option<impl Fn(char) -> bool + 'v> {
    let set = if given.has(1) {
        Some(given.str(1)?)
    } else {
        None
    };
    Some(move |c: char| set.map_or(c.is_whitespace(), |set| set.contains(c)))
}

pub fn trim(machine: &mut Machine, given: Arguments) -> Option<Value> {
    let is_stripped = stripped(given)?;
    cut(machine, given, |text| text.trim_matches(is_stripped))
}

pub fn trim_start(machine: &mut Machine, given: Arguments) -> Option<Value> {
    let is_stripped = stripped(given)?;
    cut(machine, given, |text| text.trim_start_matches(is_stripped))
}

pub fn trim_end(machine: &mut Machine, given: Arguments) -> Option<Value> {
    let is_stripped = stripped(given)?;
    cut(machine, given, |text| text.trim_end_matches(is_stripped))
}

/// Without one line break at its end.
pub fn chomp(machine: &mut Machine, given: Arguments) -> Option<Value> {
    cut(machine, given, |text| {
        let text = text.strip_suffix('\n').unwrap_or(text);
        text.strip_suffix('\r').unwrap_or(text)
    })
}

pub fn without_prefix(machine: &mut Machine, given: Arguments) -> Option<Value> {
    let prefix = given.str(1)?;
    cut(machine, given, |text| {
        text.strip_prefix(prefix).unwrap_or(text)
    })
}

pub fn without_suffix(machine: &mut Machine, given: Arguments) -> Option<Value> {
    let suffix = given.str(1)?;
    cut(machine, given, |text| {
        text.strip_suffix(suffix).unwrap_or(text)
    })
}

/// The languages differ on a path that ends in a slash, is empty or has no directory.
fn plain_path(machine: &Machine, given: Arguments) -> Option<Traced> {
    let path = machine.text(given.subject());
    let is_plain =
        !path.is_empty() && !path.as_str().ends_with('/') && !path.as_str().contains("//");
    is_plain.then_some(path)
}

/// The last part of a path, without the ending that a second argument gives.
pub fn basename(machine: &mut Machine, given: Arguments) -> Option<Value> {
    let path = plain_path(machine, given)?;
    let name = path.as_str().rsplit('/').next()?;
    let ending = if given.has(1) {
        given.str(1).filter(|ending| *ending != ".*")?
    } else {
        ""
    };
    Some(path.part(name.strip_suffix(ending).unwrap_or(name)).into())
}

pub fn dirname(machine: &mut Machine, given: Arguments) -> Option<Value> {
    let path = plain_path(machine, given)?;
    let end = path.as_str().rfind('/')?;
    Some(path.slice(0..end.max(1)).into())
}

fn has_any(given: Arguments, has: fn(&str, &str) -> bool) -> Option<Value> {
    let text = given.str(0)?;
    let parts = given.rest().iter().flat_map(Value::spread);
    any_holds(parts.map(|part| part.is_there_and(Some(has(text, part.value.as_str()?)))))
        .map(Value::Bool)
}

/// With any of the further arguments, which may be lists.
pub fn starts_with(_: &mut Machine, given: Arguments) -> Option<Value> {
    has_any(given, |text, start| text.starts_with(start))
}

pub fn ends_with(_: &mut Machine, given: Arguments) -> Option<Value> {
    has_any(given, |text, end| text.ends_with(end))
}

/// Takes a text, a plain part of it and what replaces that everywhere.
pub fn replace(machine: &mut Machine, given: Arguments) -> Option<Value> {
    let text = machine.text(given.subject());
    let new = machine.text(given.at(2));
    with_all_replaced(machine, &text, given.str(1)?, &new).map(Value::from)
}

pub fn with_all_replaced(
    machine: &mut Machine,
    text: &Traced,
    old: &str,
    new: &Traced,
) -> Option<Traced> {
    if old.is_empty() {
        return None;
    }
    let added = text.as_str().matches(old).count().saturating_mul(new.len());
    machine
        .budget
        .text(text.len().saturating_add(added))
        .then(|| text.replace(old, new))
}

pub fn repeat(machine: &mut Machine, given: Arguments) -> Option<Value> {
    let text = given.str(0)?;
    let count = given.number(1)? as usize;
    let fits = machine.budget.text(text.len().max(1).saturating_mul(count));
    fits.then(|| Value::computed(&text.repeat(count), given.all))
}

#[derive(Clone, Copy)]
pub enum Side {
    Start,
    End,
}

/// Fills it up to the width that the second argument gives.
pub fn padded(given: Arguments, side: Side, filler: char) -> Option<Value> {
    let text = given.known_text(0)?;
    let width = given.number(1).filter(|width| *width <= WIDEST_PADDING)? as usize;
    let padding = filler
        .to_string()
        .repeat(width.saturating_sub(text.as_str().chars().count()));
    Some(match side {
        Side::Start => text.between(&padding, "").into(),
        Side::End => text.between("", &padding).into(),
    })
}

/// With blanks after each line break.
pub fn indented(machine: &mut Machine, text: &Traced, width: f64) -> Option<Traced> {
    if width > WIDEST_PADDING {
        return None;
    }
    let line_break = Traced::glue(&format!("\n{}", " ".repeat(width as usize)));
    with_all_replaced(machine, text, "\n", &line_break)
}

/// One more than a list may have, so that the budget reports the excess.
fn parts_of<'t>(text: &Traced, parts: impl Iterator<Item = &'t str>) -> Value {
    parts
        .take(LONGEST_LIST + 1)
        .map(|part| Value::from(text.part(part)))
        .collect()
}

pub fn lines(_: &mut Machine, given: Arguments) -> Option<Value> {
    let text = given.known_text(0)?;
    Some(parts_of(text, text.as_str().lines()))
}

pub fn words(_: &mut Machine, given: Arguments) -> Option<Value> {
    let text = given.known_text(0)?;
    Some(parts_of(text, text.as_str().split_whitespace()))
}

pub fn characters(_: &mut Machine, given: Arguments) -> Option<Value> {
    let text = given.known_text(0)?;
    Some(parts_of(text, text.as_str().split_inclusive(|_| true)))
}

/// At each plain separator.
pub fn split(machine: &mut Machine, given: Arguments) -> Option<Value> {
    split_into(machine, given, usize::MAX)
}

pub fn split_into(machine: &mut Machine, given: Arguments, most_parts: usize) -> Option<Value> {
    let text = given.known_text(0)?;
    match given.str(1)? {
        "" if most_parts == usize::MAX => characters(machine, given),
        "" => None,
        separator => Some(parts_of(text, text.as_str().splitn(most_parts, separator))),
    }
}

pub fn joined(machine: &mut Machine, parts: &[Traced], separator: &Traced) -> Option<Value> {
    let length = parts.iter().map(|part| part.len() + separator.len()).sum();
    let pieces: usize = parts
        .iter()
        .map(|part| part.pieces() + separator.pieces())
        .sum();
    let fits = machine.budget.text(length) && machine.budget.steps(pieces / 8);
    fits.then(|| Traced::join(parts, separator).into())
}

/// Takes a list and a separator.
pub fn join(machine: &mut Machine, given: Arguments) -> Option<Value> {
    let parts = Vec::from_iter(given.list(0)?.iter().map(|item| machine.text(item)));
    let separator = if given.has(1) {
        machine.text(given.at(1))
    } else {
        Traced::default()
    };
    joined(machine, &parts, &separator)
}

/// Like `join`, for nested lists. An item that is not known stands for all that it may hold.
pub fn join_flat(machine: &mut Machine, given: Arguments) -> Option<Value> {
    let members = given.known(0)?.flat_members();
    let is_exact = members
        .iter()
        .all(|member| member.presence.is_sure() || matches!(member.value, Value::Unknown(_)));
    if !is_exact {
        return None;
    }
    let flat = members.into_iter().map(|member| member.value).collect();
    join(machine, given.replaced(&[flat, given.at(1).clone()]))
}

/// With a backslash before each character that a shell reads, as Ruby's `Shellwords` writes it.
pub fn shell_escaped(machine: &mut Machine, given: Arguments) -> Option<Value> {
    let text = machine.text(given.subject());
    if text.is_empty() {
        return Some("''".into());
    }
    if text.as_str().contains('\n') {
        return None;
    }
    let escaped = |piece: &str| {
        let needs_escape = |c: char| !c.is_ascii_alphanumeric() && !"_-.,:+/@".contains(c);
        piece
            .chars()
            .flat_map(|c| needs_escape(c).then_some('\\').into_iter().chain([c]))
            .collect()
    };
    Some(text.map_known(escaped).into())
}
