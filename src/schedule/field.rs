//! The values of one cron field under a grammar.

use super::civil::{MONTHS, WEEKDAYS};
use super::grammar::{Backwards, Grammar, Question, Random, Specials, Star};
use super::{Quirk, QuirkKind, Rejection, Step, Unit, pattern, quartz_field, special_days};
use crate::schedule::syntax::cron::{self, Item};

/// A field as read. Ranges are relative to the field.
#[derive(Default)]
pub struct Reading {
    pub set: u64,
    pub years: Vec<i32>,
    pub specials: pattern::Specials,
    /// The field counts as unrestricted for the day rule.
    pub star: bool,
    pub step: Option<Step>,
    /// How many values a `~` draws from.
    pub random: Option<u32>,
    pub quirks: Vec<Quirk>,
}

pub fn read(text: &str, unit: Unit, grammar: &Grammar) -> Result<Reading, Box<Rejection>> {
    let (low, high) = if unit == Unit::Weekday {
        grammar.weekdays
    } else {
        unit.bounds()
    };
    let mut reader = Reader {
        unit,
        grammar,
        low,
        high,
        reading: Reading::default(),
    };
    // Nearly every field is one of these two forms, and they need no parser.
    if text == "*" || cron::number(text).is_some() {
        let item = Item {
            range: 0..text.len(),
            start: text,
            end: None,
            step: None,
            rest: "",
        };
        reader
            .item(&item, true)
            .map_err(|message| Rejection::new(item.range, message))?;
        return Ok(reader.reading);
    }
    let items = cron::items(text);
    for item in &items {
        if grammar.quartz_syntax {
            reader
                .quartz_item(text, item, items.len() == 1)
                .map_err(|it| Rejection::new(item.range.clone(), it))?;
            continue;
        }
        let special = grammar.specials != Specials::None
            && special_days::read(&text[item.range.clone()], items.len() == 1, &mut reader)
                .map_err(|message| Rejection::new(item.range.clone(), message))?;
        if special || (item.range.is_empty() && grammar.go_syntax) {
            continue;
        }
        let (item, junk) = if grammar.skips_junk {
            without_junk(item)
        } else {
            (item.clone(), false)
        };
        reader
            .item(&item, items.len() == 1)
            .map_err(|message| Rejection::new(item.range.clone(), message))?;
        if junk {
            reader.reading.quirks.push(Quirk {
                unit,
                range: 0..text.len(),
                kind: QuirkKind::JunkSkipped,
            });
            break;
        }
    }
    if grammar.quartz_syntax && quartz_field::keep_lowest_special(&mut reader.reading) {
        reader.reading.quirks.push(Quirk {
            unit,
            range: 0..text.len(),
            kind: QuirkKind::OnlyLowestValue,
        });
    }
    if reader.reading.specials.nth != [0; 7]
        && reader.reading.set != 0
        && reader.reading.set != pattern::ALL_WEEKDAYS
    {
        return Err(Rejection::new(
            0..text.len(),
            "plain weekdays cannot be mixed with `#` or `L`",
        ));
    }
    if grammar.star == Star::FirstCharacter {
        reader.reading.star = text.starts_with('*');
    }
    Ok(reader.reading)
}

/// The part of an item that is read by a daemon which stops at unknown punctuation.
fn without_junk<'a>(item: &Item<'a>) -> (Item<'a>, bool) {
    let ascii = |word: &'a str| word.split(|c: char| !c.is_ascii()).next().unwrap_or("");
    let start = ascii(item.start);
    let ends_early = start != item.start
        || item
            .end
            .is_some_and(|(joiner, _)| joiner == '~' || start == "*");
    if ends_early {
        return (
            Item {
                start,
                end: None,
                step: None,
                rest: "",
                range: item.range.clone(),
            },
            true,
        );
    }
    (
        Item {
            rest: "",
            ..item.clone()
        },
        !item.rest.is_empty(),
    )
}

pub struct Reader<'g> {
    pub unit: Unit,
    pub grammar: &'g Grammar,
    low: u32,
    high: u32,
    pub reading: Reading,
}

impl Reader<'_> {
    fn quartz_item(&mut self, field: &str, written: &Item, alone: bool) -> Result<(), String> {
        let whole = &field[written.range.clone()];
        let part = quartz_field::understood(whole, self.unit)?;
        if quartz_field::loses_meaning(whole, part) {
            self.quirk(written, QuirkKind::CutAfter(part.len()));
        }
        let joins_list = part.ends_with(['W', 'w']) && !part.starts_with(['L', 'l'])
            || part.contains('#') && field.matches('#').count() == 1;
        if (part.is_empty() && field.contains(|c| c != ','))
            || special_days::read(part, alone || joins_list, self)?
        {
            return Ok(());
        }
        let mut item = cron::items(part).pop().unwrap_or_else(|| written.clone());
        if part.starts_with('/') {
            item.start = "*";
        }
        match item.step.and_then(cron::number) {
            Some(0) => (item.end, item.step) = (None, None),
            Some(size) if item.end.is_none() && size > self.high && self.unit != Unit::Year => {
                return Err(format!(
                    "a step of {size} is larger than the last {}",
                    self.unit.name()
                ));
            }
            _ => {}
        }
        self.item(
            &Item {
                range: written.range.clone(),
                ..item
            },
            alone,
        )
    }

    fn item(&mut self, item: &Item, alone: bool) -> Result<(), String> {
        let grammar = self.grammar;
        let name = self.unit.name();
        if !item.rest.is_empty() {
            return Err(format!(
                "`{}` has no meaning in the {name} field",
                item.rest
            ));
        }
        let step = item.step.map(|text| self.step_size(text)).transpose()?;
        if let Some(('~', end)) = item.end {
            return self.random(item.start, end, step);
        }
        let is_bare_step = grammar.bare_steps && item.start.is_empty() && step.is_some();
        let star = item.start == "*"
            || is_bare_step
            || (item.start == "?" && self.allows_question(alone && step.is_none()));
        let (first, last) = match item.end {
            Some(_) if star && !grammar.go_syntax => {
                return Err(format!("a range cannot start at `{}`", item.start));
            }
            _ if star => (self.low, self.last_of_cycle()),
            Some((_, end)) => (self.value(item.start)?, self.range_end(end)?),
            None if step.is_none() => (self.value(item.start)?, self.value(item.start)?),
            None if grammar.open_steps => (
                self.canonical(self.value(item.start)?),
                self.last_of_cycle(),
            ),
            None => {
                return Err(format!(
                    "a step needs `*` or a range before it, not the single {name} {}",
                    item.start
                ));
            }
        };
        let size = step.unwrap_or(1);
        let reached = if grammar.checks_reached_values_only && first <= last {
            last - (last - first) % size
        } else {
            last
        };
        if first <= last || !grammar.checks_reached_values_only {
            self.check(first)?;
            self.check(reached)?;
        }
        self.reading.star |=
            star && (step.is_none() || (size == 1 && grammar.star == Star::AnyItem));
        if alone && step.is_some() {
            let open = last >= self.last_of_cycle().min(self.unit.bounds().1)
                && first < self.low.saturating_add(size);
            self.reading.step = Some(Step { size, open });
        }
        let (first, last) = if grammar.equal_bounds_mean_all {
            (self.canonical(first), self.canonical(last))
        } else {
            (first, last)
        };
        if first == last && grammar.equal_bounds_mean_all && item.end.is_some() {
            self.quirk(item, QuirkKind::WholeField);
            self.add((self.low..=self.last_of_cycle()).step_by(size as usize));
        } else if first <= last {
            self.add((first..=last.min(self.high)).step_by(size as usize));
        } else {
            match grammar.backwards {
                Backwards::Rejected => return Err(format!("the {name} range runs backwards")),
                Backwards::Wraps if self.unit == Unit::Year => {
                    return Err("the year range runs backwards".into());
                }
                Backwards::Empty => self.quirk(item, QuirkKind::BackwardsRange),
                Backwards::Wraps => self.add(
                    (first..=self.last_of_cycle())
                        .chain(self.low..=last)
                        .step_by(size as usize),
                ),
            }
        }
        Ok(())
    }

    /// The value after which the field wraps: where Sunday is both 0 and 7, that is 6.
    fn last_of_cycle(&self) -> u32 {
        if self.unit == Unit::Weekday && self.grammar.backwards == Backwards::Wraps {
            self.low + 6
        } else {
            self.high
        }
    }

    fn canonical(&self, value: u32) -> u32 {
        if self.unit == Unit::Weekday && value == 7 && self.last_of_cycle() == 6 && self.high == 7 {
            0
        } else {
            value
        }
    }

    fn allows_question(&self, alone: bool) -> bool {
        match self.grammar.question {
            Question::Rejected => false,
            Question::Anywhere => true,
            Question::DayFields | Question::Required => {
                alone && matches!(self.unit, Unit::Date | Unit::Weekday)
            }
        }
    }

    fn number(&self, text: &str) -> Option<u32> {
        if !self.grammar.go_syntax {
            return cron::number(text);
        }
        // Go takes a sign, and refuses what overflows.
        let digits = text.strip_prefix('+').unwrap_or(text);
        digits.parse::<i64>().ok()?;
        cron::number(digits)
    }

    fn step_size(&self, text: &str) -> Result<u32, String> {
        match self.number(text) {
            _ if !self.grammar.steps => Err("steps are not part of this grammar".into()),
            None => Err(format!("the step `{text}` is not a number")),
            Some(0) => Err("a step cannot be 0".into()),
            Some(size) if !self.grammar.oversized_steps && size > self.high - self.low + 1 => {
                Err(format!(
                    "a step of {size} is larger than the {} field",
                    self.unit.name()
                ))
            }
            Some(size) if self.grammar.steps_are_values && size > self.high => Err(format!(
                "a step of {size} is larger than the last {}",
                self.unit.name()
            )),
            Some(size) => Ok(size),
        }
    }

    fn range_end(&self, text: &str) -> Result<u32, String> {
        let last = self.grammar.specials == Specials::Croniter
            && self.unit == Unit::Date
            && text.eq_ignore_ascii_case("l");
        if last {
            Ok(self.high)
        } else {
            self.value(text)
        }
    }

    pub fn value(&self, text: &str) -> Result<u32, String> {
        let names: &[&str] = match self.unit {
            Unit::Month if self.grammar.names => &MONTHS,
            Unit::Weekday if self.grammar.names => &WEEKDAYS,
            _ => &[],
        };
        self.number(text)
            .or_else(|| {
                // Go lowers the Turkish dotted capital to a plain i.
                let text = if self.grammar.go_syntax {
                    text.replace('İ', "i")
                } else {
                    text.to_owned()
                };
                Some(
                    names.iter().position(|name| {
                        name[..3].eq_ignore_ascii_case(&text)
                            || (self.grammar.full_names && name.eq_ignore_ascii_case(&text))
                    })? as u32
                        + self.low,
                )
            })
            .ok_or_else(|| match text {
                "" => format!("a value is missing in the {} field", self.unit.name()),
                _ => format!("`{text}` is not a valid {}", self.unit.name()),
            })
    }

    pub fn check(&self, value: u32) -> Result<u32, String> {
        if (self.low..=self.high).contains(&value) {
            return Ok(value);
        }
        let shown = if value == u32::MAX {
            "value".into()
        } else {
            value.to_string()
        };
        Err(format!(
            "{} {shown} is outside {}-{}",
            self.unit.name(),
            self.low,
            self.high
        ))
    }

    /// The weekday counted from Sunday as 0.
    pub fn weekday(&self, value: u32) -> u32 {
        (value - self.low) % 7
    }

    fn random(&mut self, start: &str, end: &str, step: Option<u32>) -> Result<(), String> {
        match self.grammar.random {
            Random::Rejected => return Err("`~` is not part of this grammar".into()),
            Random::Value if step.is_some() => return Err("a `~` range cannot take a step".into()),
            _ => {}
        }
        let bound = |text: &str, default| {
            if text.is_empty() {
                Ok(default)
            } else {
                self.check(self.value(text)?)
            }
        };
        let first = bound(start, self.low)?;
        let last = bound(end, self.high)?;
        if first > last {
            return Err(format!("the {} range runs backwards", self.unit.name()));
        }
        self.reading.random = Some(step.unwrap_or(last - first + 1));
        self.add((first..=last).step_by(step.unwrap_or(last + 1) as usize));
        Ok(())
    }

    fn add(&mut self, values: impl Iterator<Item = u32>) {
        match self.unit {
            Unit::Year => self.reading.years.extend(values.map(|year| year as i32)),
            Unit::Weekday => {
                self.reading.set |= pattern::set_of(values.map(|value| self.weekday(value)))
            }
            _ => self.reading.set |= pattern::set_of(values),
        }
    }

    fn quirk(&mut self, item: &Item, kind: QuirkKind) {
        self.reading.quirks.push(Quirk {
            unit: self.unit,
            range: item.range.clone(),
            kind,
        });
    }
}
