//! Small pieces of English that messages share.

use std::borrow::Cow;

/// `1,234,567`
pub fn number(value: impl TryInto<i64>) -> String {
    let digits = value.try_into().unwrap_or(i64::MAX).to_string();
    let groups: Vec<_> = digits
        .as_bytes()
        .rchunks(3)
        .rev()
        .map(String::from_utf8_lossy)
        .collect();
    groups.join(",")
}

/// `1,440`, `20.6`, `0.167`: about three digits, and no zeros after the point.
pub fn decimal(value: f64) -> String {
    if value >= 100.0 || value <= 0.0 {
        return number(value.round() as i64);
    }
    let places = (2.0 - value.log10().floor()).min(9.0) as usize;
    format!("{value:.places$}")
        .trim_end_matches('0')
        .trim_end_matches('.')
        .into()
}

/// `1 job`, `2 jobs`
pub fn counted(count: impl TryInto<i64>, noun: &str) -> String {
    let count = count.try_into().unwrap_or(i64::MAX);
    format!(
        "{} {noun}{}",
        number(count),
        if count == 1 { "" } else { "s" }
    )
}

/// `once`, `twice`, `61 times`
pub fn times(count: i64) -> String {
    match count {
        1 => "once".into(),
        2 => "twice".into(),
        _ => counted(count, "time"),
    }
}

pub fn ordinal(value: u32) -> String {
    let ending = match (value % 10, value % 100) {
        (_, 11..=13) | (0 | 4.., _) => "th",
        (1, _) => "st",
        (2, _) => "nd",
        _ => "rd",
    };
    format!("{value}{ending}")
}

/// `a, b and c`
pub fn and_list<T: AsRef<str>>(items: impl IntoIterator<Item = T>) -> String {
    let items: Vec<String> = items
        .into_iter()
        .map(|item| item.as_ref().to_owned())
        .collect();
    match items.split_last() {
        Some((last, rest)) if !rest.is_empty() => format!("{} and {last}", rest.join(", ")),
        _ => items.concat(),
    }
}

fn parts(seconds: i64) -> impl Iterator<Item = (i64, &'static str)> {
    let parts = [
        (seconds / 86_400, "day"),
        (seconds / 3_600 % 24, "hour"),
        (seconds / 60 % 60, "minute"),
        (seconds % 60, "second"),
    ];
    parts
        .into_iter()
        .filter(move |(count, unit)| *count > 0 || (seconds == 0 && *unit == "second"))
}

/// `1 hour 30 minutes`
pub fn duration(seconds: i64) -> String {
    parts(seconds)
        .map(|(count, unit)| counted(count, unit))
        .collect::<Vec<_>>()
        .join(" ")
}

/// A duration after "every": `hour`, `5 minutes`.
pub fn interval(seconds: i64) -> String {
    match parts(seconds).collect::<Vec<_>>()[..] {
        [(1, unit)] => unit.into(),
        _ => duration(seconds),
    }
}

/// A duration in the one unit that `timeout` and systemd both read: `90m`.
pub fn short_duration(seconds: i64) -> String {
    match (seconds % 3_600, seconds % 60) {
        (0, _) if seconds > 0 => format!("{}h", seconds / 3_600),
        (_, 0) if seconds > 0 => format!("{}m", seconds / 60),
        _ => format!("{seconds}s"),
    }
}

/// `a, b, c and 7 more`
pub fn briefly<T: AsRef<str>>(items: impl IntoIterator<Item = T>) -> String {
    const NAMED: usize = 3;
    let mut names = Vec::from_iter(items.into_iter().map(|item| item.as_ref().to_owned()));
    if names.len() > NAMED + 1 {
        let others = names.split_off(NAMED).len();
        names.push(format!("{} more", number(others)));
    }
    and_list(names)
}

pub fn capitalized(text: &str) -> String {
    let mut characters = text.chars();
    characters
        .next()
        .map(|first| first.to_uppercase().chain(characters).collect())
        .unwrap_or_default()
}

/// Users' text, cut to a length that suits a message.
pub fn excerpt(text: &str) -> Cow<'_, str> {
    shortened(text, 100)
}

pub fn shortened(text: &str, characters: usize) -> Cow<'_, str> {
    match text.char_indices().nth(characters) {
        Some((end, _)) => format!("{}…", &text[..end]).into(),
        None => text.into(),
    }
}

/// The end of a text, where that is the part that matters.
pub fn tail(text: &str, characters: usize) -> Cow<'_, str> {
    match text.char_indices().nth_back(characters) {
        Some((start, _)) => format!("…{}", &text[start..]).into(),
        None => text.into(),
    }
}

/// The candidate that `word` is most likely a slip for.
pub fn nearest<'c>(word: &str, candidates: impl IntoIterator<Item = &'c str>) -> Option<&'c str> {
    let word = shortened(word, 64).to_lowercase();
    let scored = candidates.into_iter().map(|known| {
        (
            strsim::damerau_levenshtein(&word, &known.to_lowercase()),
            known,
        )
    });
    scored
        .min()
        .filter(|(distance, _)| *distance <= (word.len() / 4).clamp(1, 3))
        .map(|(_, known)| known)
}

/// One shell word that means exactly `text`.
pub fn shell_quoted(text: &str) -> Cow<'_, str> {
    let plain = !text.is_empty()
        && text
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || "_-./@:,+=".contains(c));
    if plain {
        text.into()
    } else {
        format!("'{}'", text.replace('\'', r"'\''")).into()
    }
}
