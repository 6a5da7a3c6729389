//! Writes a set of values as a field, in its shortest readable form.

use super::civil::WEEKDAYS;
use super::pattern::members;

/// Consecutive values as first and last.
pub fn runs(values: &[u32]) -> Vec<(u32, u32)> {
    values
        .chunk_by(|a, b| a + 1 == *b)
        .map(|run| (run[0], run[run.len() - 1]))
        .collect()
}

/// The distance between the values, if there are several and it is always the same.
pub fn stride(values: &[u32]) -> Option<u32> {
    let step = values.get(1)? - values[0];
    values
        .windows(2)
        .all(|pair| pair[1] - pair[0] == step)
        .then_some(step)
}

/// A list in which three or more consecutive values are joined by `joiner`.
pub fn list(values: &[u32], joiner: &str, show: impl Fn(u32) -> String) -> String {
    let items = runs(values)
        .into_iter()
        .map(|(first, last)| match last - first {
            0 => show(first),
            1 => format!("{},{}", show(first), show(last)),
            _ => format!("{}{joiner}{}", show(first), show(last)),
        });
    items.collect::<Vec<_>>().join(",")
}

/// What a cron grammar allows in a field.
#[derive(Clone, Copy)]
pub struct Style {
    pub steps: bool,
    /// `*/n` may be used. In a day field it changes the day rule of some daemons.
    pub star_steps: bool,
}

pub fn cron_field(values: &[u32], (low, high): (u32, u32), style: Style) -> String {
    let steps = if style.steps { stride(values) } else { None };
    match steps {
        _ if values.len() as u32 == high - low + 1 => "*".into(),
        Some(step)
            if step > 1
                && (values.len() > 2 || (high - low + 1) == 2 * step && values[0] == low) =>
        {
            let first = values[0];
            let last = values[values.len() - 1];
            match (first == low && style.star_steps, last + step > high) {
                (true, true) => format!("*/{step}"),
                (false, true) => format!("{first}-{high}/{step}"),
                (_, false) => format!("{first}-{last}/{step}"),
            }
        }
        _ => list(values, "-", |value| value.to_string()),
    }
}

/// Steps are bounded unless `open_steps` is set and they divide the field, since systemd gets other open steps wrong.
pub fn calendar_field(values: &[u32], (low, high): (u32, u32), open_steps: bool) -> String {
    let size = high - low + 1;
    match stride(values) {
        _ if values.len() as u32 == size => "*".into(),
        Some(step) if step > 1 && values.len() > 3 => {
            if open_steps && values.len() as u32 * step == size {
                format!("{:02}/{step}", values[0])
            } else {
                format!("{:02}..{:02}/{step}", values[0], values[values.len() - 1])
            }
        }
        _ => list(values, "..", |value| format!("{value:02}")),
    }
}

/// Weekdays counted from Monday as 0, which is how people and systemd order them.
pub fn from_monday(weekdays: u64) -> Vec<u32> {
    members(weekdays >> 1 | (weekdays & 1) << 6).collect()
}

pub fn calendar_weekdays(weekdays: u64) -> String {
    list(&from_monday(weekdays), "..", |day| {
        WEEKDAYS[(day as usize + 1) % 7][..3].to_owned()
    })
}
