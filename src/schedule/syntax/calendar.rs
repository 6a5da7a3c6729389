//! The grammar of systemd's `OnCalendar=`, without its zone suffix.

use crate::text::range_in;
use chumsky::prelude::*;
use std::ops::Range;

/// `start`, `start..stop`, `start/repeat` or `start..stop/repeat`, as written.
#[derive(Debug, Clone)]
pub struct Part<'a> {
    pub start: &'a str,
    pub stop: Option<&'a str>,
    pub repeat: Option<&'a str>,
}

/// One field: no parts means `*`.
#[derive(Debug, Clone)]
pub struct Chain<'a> {
    pub range: Range<usize>,
    pub parts: Vec<Part<'a>>,
}

#[derive(Debug, Clone, Default)]
pub struct Calendar<'a> {
    /// First and last name of each weekday range.
    pub weekdays: Vec<(&'a str, &'a str)>,
    pub weekday_range: Range<usize>,
    /// Two or three fields: `[year] month day`.
    pub date: Vec<Chain<'a>>,
    /// The day follows `~` and counts from the end of the month.
    pub from_end: bool,
    /// Two or three fields: `hour minute [second]`.
    pub time: Vec<Chain<'a>>,
    pub epoch: Option<&'a str>,
}

/// Parses an expression, or returns the offset at which it stops making sense.
pub fn parse(text: &str) -> Result<Calendar<'_>, usize> {
    let parsed = parser(text).parse(text).into_result();
    parsed.map_err(|errors| errors.first().map_or(0, |error| error.span().start))
}

fn parser<'a>(text: &'a str) -> impl Parser<'a, &'a str, Calendar<'a>, extra::Err<Cheap>> {
    let digits = any().filter(char::is_ascii_digit).repeated().at_least(1);
    let number = digits.then(just('.').then(digits).or_not()).to_slice();
    let part = number
        .then(just("..").ignore_then(number).or_not())
        .then(just('/').ignore_then(number).or_not())
        .map(|((start, stop), repeat)| Part {
            start,
            stop,
            repeat,
        });
    let chain = just('*')
        .map(|_| Vec::new())
        .or(part.separated_by(just(',')).at_least(1).collect())
        .map_with(move |parts, extra| Chain {
            range: range_in(text, extra.slice()),
            parts,
        });
    let gap = just(' ').repeated().at_least(1).or(end());

    let name = any()
        .filter(char::is_ascii_alphabetic)
        .repeated()
        .at_least(1)
        .to_slice();
    let names = name
        .then(just("..").or(just("-")).ignore_then(name).or_not())
        .map(|(a, b)| (a, b.unwrap_or(a)));
    let weekdays = names
        .separated_by(just(','))
        .at_least(1)
        .allow_trailing()
        .collect::<Vec<_>>();
    let weekdays = weekdays
        .map_with(move |days, extra| (days, range_in(text, extra.slice())))
        .then_ignore(gap);

    let day = just('-').to(false).or(just('~').to(true)).then(chain);
    let with_year = chain
        .then_ignore(just('-'))
        .then(chain)
        .then(day)
        .map(|((y, m), (end, d))| (vec![y, m, d], end));
    let date = with_year
        .or(chain.then(day).map(|(m, (end, d))| (vec![m, d], end)))
        .then_ignore(gap);
    let time = chain
        .separated_by(just(':'))
        .at_least(2)
        .at_most(3)
        .collect::<Vec<_>>();
    let date_and_time = date.or_not().then(time.or_not()).map(|(date, time)| {
        let (date, from_end) = date.unwrap_or_default();
        Calendar {
            date,
            from_end,
            time: time.unwrap_or_default(),
            ..Calendar::default()
        }
    });
    let epoch = just('@')
        .then(any().filter(char::is_ascii_whitespace).repeated())
        .then(just('+').or_not())
        .ignore_then(digits.to_slice())
        .map(|epoch| Calendar {
            epoch: Some(epoch),
            ..Calendar::default()
        });

    weekdays
        .or_not()
        .then(epoch.or(date_and_time))
        .map(|(weekdays, calendar)| {
            let (weekdays, weekday_range) = weekdays.unwrap_or_default();
            Calendar {
                weekdays,
                weekday_range,
                ..calendar
            }
        })
}
