//! Quartz reads each list item only as far as it understands it, and drops the rest without a word.

use super::Unit;
use super::field::Reading;
use super::pattern::LAST;

/// The start of `item` that Quartz uses. `MON/2` and `MONDAY-FRIDAY` are both just `MON`.
pub fn understood(item: &str, unit: Unit) -> Result<&str, String> {
    let bytes = item.as_bytes();
    let at = |index: usize| bytes.get(index).map(u8::to_ascii_uppercase);
    let digits_end = |from: usize| {
        from + bytes[from..]
            .iter()
            .take_while(|byte| byte.is_ascii_digit())
            .count()
    };
    let mixed = || Err("a range needs two numbers or two names".to_owned());
    let length = match (at(0), unit) {
        (Some(b'*'), _) if at(1) != Some(b'/') => 1,
        (Some(b'L'), Unit::Weekday) if matches!(at(1), Some(b'-' | b'W')) => 1,
        (Some(b'A'..=b'Z'), Unit::Month | Unit::Weekday) => match at(3) {
            Some(b'-') if at(4).is_some_and(|next| next.is_ascii_digit()) => return mixed(),
            Some(b'-') => 7,
            Some(b'#') if unit == Unit::Weekday => item.len(),
            Some(b'L') if unit == Unit::Weekday => 4,
            _ => 3,
        },
        (Some(b'0'..=b'9'), _) => {
            let first = digits_end(0);
            match at(first) {
                Some(b'L' | b'W') => first + 1,
                Some(b'#' | b'/') => item.len(),
                Some(b'-') if digits_end(first + 1) == first + 1 => return mixed(),
                Some(b'-') if at(digits_end(first + 1)) == Some(b'/') => item.len(),
                Some(b'-') => digits_end(first + 1),
                _ => first,
            }
        }
        _ => item.len(),
    };
    Ok(item.get(..length).unwrap_or(item))
}

/// Whether cutting `item` to `part` loses more than the end of a long name, as in `MON-FRIDAY`.
pub fn loses_meaning(item: &str, part: &str) -> bool {
    let in_name = part.ends_with(|c: char| c.is_ascii_alphabetic());
    !item[part.len()..]
        .chars()
        .all(|c| in_name && c.is_ascii_alphabetic())
}

/// In a list, a `W` or `#` applies to the lowest value, and the others are dropped. Says whether any was.
pub fn keep_lowest_special(reading: &mut Reading) -> bool {
    let specials = &mut reading.specials;
    let marked = specials.nth.iter().position(|nth| *nth & !(1 << LAST) != 0);
    let all = reading.set | specials.nearest_workday | marked.map_or(0, |weekday| 1 << weekday);
    if let Some(weekday) = marked {
        specials.nth.swap(weekday, all.trailing_zeros() as usize);
    } else if specials.nearest_workday != 0 {
        specials.nearest_workday = 1 << all.trailing_zeros();
    } else {
        return false;
    }
    reading.set = 0;
    all.count_ones() > 1
}
