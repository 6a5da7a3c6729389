//! `printf`, as far as the languages agree on it.

use crate::lang::Value;
use crate::lang::eval::{Arguments, Machine};
use crate::lang::value::Numeric;
use crate::text::Traced;

/// One `%...` of a format.
#[derive(Default)]
pub struct Conversion {
    pub verb: char,
    pub aligns_left: bool,
    pub pads_with_zeros: bool,
    pub shows_plus: bool,
    pub width: u8,
    pub precision: Option<u8>,
}

/// What a language makes of a value under a conversion, before it is padded.
pub type Convert = fn(&Machine, &Conversion, &Value) -> Option<Traced>;

/// Takes the format and the values.
pub fn sprintf(machine: &mut Machine, given: Arguments) -> Option<Value> {
    formatted(machine, given.subject().scalar()?, given.rest(), convert)
}

/// `format % values`
pub fn percent(machine: &mut Machine, given: Arguments) -> Option<Value> {
    let values = if given.at(1).is_list() {
        given.list(1)?
    } else {
        given.rest()
    };
    formatted(machine, given.subject().scalar()?, values, convert)
}

/// `None` unless each value has one conversion that is modelled.
pub fn formatted(
    machine: &mut Machine,
    format: &Traced,
    values: &[Value],
    convert: Convert,
) -> Option<Value> {
    let mut result = Traced::default();
    let mut rest = format.as_str();
    let mut values = values.iter();
    while let Some((before, after)) = rest.split_once('%') {
        result.push(&format.part(before));
        if let Some(after) = after.strip_prefix('%') {
            result.push_glue("%");
            rest = after;
            continue;
        }
        let (conversion, after) = Conversion::read(after)?;
        let text = conversion.apply(machine, values.next()?, convert);
        if !machine.budget.may_grow(result.len()) || !machine.budget.copy(&text) {
            return None;
        }
        result.push(&text);
        rest = after;
    }
    result.push(&format.part(rest));
    values.next().is_none().then(|| result.into())
}

/// As C, Python and Ruby have it.
pub fn convert(machine: &Machine, conversion: &Conversion, value: &Value) -> Option<Traced> {
    let computed = |text: String| Some(Value::computed(&text, [value]).text());
    match (conversion.verb, conversion.precision) {
        ('s', None) => Some(machine.text(value)),
        ('s', Some(length)) => Some(value.known_text()?.characters(0.0, length.into())),
        ('d' | 'i', None) if matches!(value, Value::Number(.., Numeric::Integer)) => {
            Some(value.text())
        }
        ('d' | 'i', None) if value.as_str()?.starts_with('0') && value.is_text() => None,
        ('d' | 'i', None) => Some(super::numbers::integer(value, value.as_number()?).text()),
        ('f', digits) => computed(format!(
            "{:.*}",
            digits.unwrap_or(6).into(),
            value.as_number()?
        )),
        ('x', None) => computed(format!("{:x}", value.as_str()?.parse::<u64>().ok()?)),
        ('o', None) => computed(format!("{:o}", value.as_str()?.parse::<u64>().ok()?)),
        _ => None,
    }
}

impl Conversion {
    /// Reads what follows a `%`, and returns the rest too.
    fn read(text: &str) -> Option<(Conversion, &str)> {
        let end = text.find(|c: char| !c.is_ascii_digit() && !"-+.".contains(c))?;
        let verb = text[end..]
            .chars()
            .next()
            .filter(char::is_ascii_alphabetic)?;
        let numbers = text[..end].trim_start_matches(['-', '+', '0']);
        let flags = &text[..end - numbers.len()];
        let number = |digits: &str| {
            if digits.is_empty() {
                Some(0)
            } else {
                digits.parse().ok()
            }
        };
        let (width, precision) = match numbers.split_once('.') {
            Some((width, precision)) => (number(width)?, Some(number(precision)?)),
            None => (number(numbers)?, None),
        };
        let conversion = Conversion {
            verb,
            aligns_left: flags.contains('-'),
            pads_with_zeros: flags.contains('0'),
            shows_plus: flags.contains('+'),
            width,
            precision,
        };
        Some((conversion, &text[end + 1..]))
    }

    pub fn apply(&self, machine: &Machine, value: &Value, convert: Convert) -> Traced {
        if let Value::Unknown(_) = value {
            return Traced::hole(value.why_unknown());
        }
        let padded = convert(machine, self, value).and_then(|text| self.padded(text));
        padded.unwrap_or_else(|| Value::unknown_from([value]).text())
    }

    fn padded(&self, text: Traced) -> Option<Traced> {
        if text.has_hole() {
            return (self.width == 0).then_some(text);
        }
        let is_number = !matches!(self.verb, 's' | 'q');
        let is_negative = is_number && text.as_str().starts_with('-');
        let sign = match is_negative {
            true => "-",
            false if self.shows_plus && is_number => "+",
            false => "",
        };
        let digits = text.slice(usize::from(is_negative)..text.len());
        let missing =
            usize::from(self.width).saturating_sub(sign.len() + digits.as_str().chars().count());
        if missing == 0 && !self.shows_plus {
            return Some(text);
        }
        Some(match (self.aligns_left, self.pads_with_zeros) {
            (true, _) => digits.between(sign, &" ".repeat(missing)),
            (false, true) if is_number => {
                digits.between(&format!("{sign}{}", "0".repeat(missing)), "")
            }
            // Go pads text with zeros, and the others do not.
            (false, true) => return None,
            (false, false) => digits.between(&format!("{}{sign}", " ".repeat(missing)), ""),
        })
    }
}
