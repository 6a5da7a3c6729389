//! A set of wall-clock times, as bit sets. It knows nothing of zones or schedulers.

use super::civil::{self, DAY, HOUR, MINUTE};

pub const ALL_SIXTY: u64 = (1 << 60) - 1;
pub const ALL_HOURS: u64 = (1 << 24) - 1;
pub const ALL_DATES: u64 = (1 << 32) - 2;
pub const ALL_MONTHS: u64 = (1 << 13) - 2;
pub const ALL_WEEKDAYS: u64 = (1 << 7) - 1;
/// In `Specials::nth`: the last such weekday of the month.
pub const LAST: u8 = 6;
/// Every combination of date and weekday recurs within this many years, even across 2100.
const CYCLE_YEARS: i32 = 41;

/// The members of a bit set, ascending.
pub fn members(mut set: u64) -> impl Iterator<Item = u32> + Clone {
    std::iter::from_fn(move || {
        let lowest = (set != 0).then(|| set.trailing_zeros())?;
        set &= set - 1;
        Some(lowest)
    })
}

pub fn set_of(values: impl IntoIterator<Item = u32>) -> u64 {
    values
        .into_iter()
        .filter(|value| *value < 64)
        .fold(0, |set, value| set | 1 << value)
}

fn at_least(set: u64, value: i64) -> Option<i64> {
    let later = if value < 64 { set >> value } else { 0 };
    (later != 0).then(|| value + i64::from(later.trailing_zeros()))
}

fn count_below(set: u64, value: i64) -> i64 {
    (set & ((1 << value) - 1)).count_ones().into()
}

/// Days that depend on the length of the month or on the week within it.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub struct Specials {
    /// Bit 1 is the last day of the month.
    pub from_end: u64,
    /// The working day nearest to each of these dates. Bit 0 is the last working day.
    pub nearest_workday: u64,
    /// Per weekday, which occurrences in the month count: bits 1 to 5 and `LAST`.
    pub nth: [u8; 7],
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Days {
    pub dates: u64,
    pub months: u64,
    /// Bit 0 is Sunday.
    pub weekdays: u64,
    /// One of date and weekday is enough; otherwise both must match.
    pub either: bool,
    pub specials: Specials,
    /// Ascending. `None` is every year.
    pub years: Option<Vec<i32>>,
}

impl Default for Days {
    fn default() -> Days {
        let specials = Specials::default();
        Days {
            dates: ALL_DATES,
            months: ALL_MONTHS,
            weekdays: ALL_WEEKDAYS,
            either: false,
            specials,
            years: None,
        }
    }
}

impl Days {
    pub fn is_daily(&self) -> bool {
        let dates = self.dates == ALL_DATES;
        let weekdays = self.weekdays == ALL_WEEKDAYS;
        self.months == ALL_MONTHS
            && self.years.is_none()
            && if self.either {
                dates || weekdays
            } else {
                dates && weekdays
            }
    }

    /// True only if matching days never run out. Each of the first 28 dates falls on every weekday in some year.
    pub fn surely_recur(&self) -> bool {
        const IN_EVERY_MONTH: u64 = (1 << 29) - 2;
        self.years.is_none()
            && self.months != 0
            && self.dates & IN_EVERY_MONTH != 0
            && self.weekdays != 0
    }

    pub fn has_specials(&self) -> bool {
        self.specials != Specials::default()
    }

    /// The matching dates of one month; bit 1 is the first.
    pub fn in_month(&self, year: i32, month: u32) -> u64 {
        if self.months & 1 << month == 0
            || self
                .years
                .as_ref()
                .is_some_and(|years| years.binary_search(&year).is_err())
        {
            return 0;
        }
        let first = civil::first_of(year, month);
        let length = first.days_in_month() as u32;
        let first_weekday = first.weekday().to_sunday_zero_offset() as u32;
        let week = (self.weekdays | self.weekdays << 7) >> first_weekday & ALL_WEEKDAYS;
        let mut by_weekday = (week * 0x1020_4081) << 1;
        let mut by_date = self.dates;
        if self.has_specials() {
            let weekday = |date: u32| (first_weekday + date - 1) % 7;
            by_date |= set_of(
                members(self.specials.from_end).filter_map(|back| (length + 1).checked_sub(back)),
            );
            let wanted = members(self.specials.nearest_workday)
                .map(|date| if date == 0 { length } else { date });
            by_date |=
                set_of(
                    wanted
                        .filter(|date| *date <= length)
                        .map(|date| match weekday(date) {
                            6 if date == 1 => 3,
                            6 => date - 1,
                            0 if date == length => date - 2,
                            0 => date + 1,
                            _ => date,
                        }),
                );
            by_weekday |= set_of((1..=length).filter(|date| {
                let nth = self.specials.nth[weekday(*date) as usize];
                nth & 1 << date.div_ceil(7) != 0 || (nth & 1 << LAST != 0 && date + 7 > length)
            }));
        }
        let matching = if self.either {
            by_date | by_weekday
        } else {
            by_date & by_weekday
        };
        matching & ((2 << length) - 2)
    }

    /// The midnights of the matching days, from the day of `wall` on.
    pub fn from(&self, wall: i64) -> impl Iterator<Item = i64> + '_ {
        std::iter::successors(self.next(wall), |midnight| self.next(midnight + DAY))
    }

    fn next(&self, wall: i64) -> Option<i64> {
        if wall > civil::END_OF_TIME {
            return None;
        }
        if self.is_daily() {
            return Some(wall - wall.rem_euclid(DAY));
        }
        let today = civil::datetime(wall);
        let this_year = i32::from(today.year());
        let this_month = today.month() as u32;
        let last_year = self
            .years
            .as_ref()
            .map_or(Some(this_year + CYCLE_YEARS), |years| years.last().copied())?;
        let months = (this_year..=last_year.min(9998))
            .flat_map(|year| (1..=12).map(move |month| (year, month)));
        months
            .skip(this_month as usize - 1)
            .find_map(|(year, month)| {
                let earliest = if (year, month) == (this_year, this_month) {
                    today.day().into()
                } else {
                    1
                };
                Some(
                    civil::month_start(year, month)
                        + (at_least(self.in_month(year, month), earliest)? - 1) * DAY,
                )
            })
    }

    pub fn contains(&self, wall: i64) -> bool {
        self.is_daily() || {
            let day = civil::datetime(wall);
            self.in_month(day.year().into(), day.month() as u32) & 1 << day.day() != 0
        }
    }

    pub fn in_year(&self, year: i32) -> i64 {
        (1..=12)
            .map(|month| i64::from(self.in_month(year, month).count_ones()))
            .sum()
    }

    /// The least and the greatest number of days between two matching days.
    fn gaps(&self) -> Option<(i64, i64)> {
        if self.is_daily() {
            return Some((1, 1));
        }
        let by_weekday_alone = *self
            == Days {
                weekdays: self.weekdays,
                ..Days::default()
            };
        if by_weekday_alone {
            return extremes(steps(self.weekdays | self.weekdays << 7));
        }
        let start = self
            .years
            .as_ref()
            .and_then(|years| years.first().copied())
            .unwrap_or(2024);
        let days = (start..start + 9)
            .flat_map(|year| (1..=12).map(move |month| (year, month)))
            .flat_map(|(year, month)| {
                let midnight = civil::month_start(year, month) / DAY;
                members(self.in_month(year, month)).map(move |date| midnight + i64::from(date))
            });
        extremes(days.clone().zip(days.skip(1)).map(|(day, next)| next - day))
    }
}

fn steps(set: u64) -> impl Iterator<Item = i64> {
    members(set)
        .zip(members(set).skip(1))
        .map(|(value, next)| i64::from(next - value))
}

fn extremes(values: impl Iterator<Item = i64>) -> Option<(i64, i64)> {
    values
        .map(|value| (value, value))
        .reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Pattern {
    pub seconds: u64,
    pub minutes: u64,
    pub hours: u64,
    pub days: Days,
}

impl Default for Pattern {
    /// Every day at midnight.
    fn default() -> Pattern {
        Pattern {
            seconds: 1,
            minutes: 1,
            hours: 1,
            days: Days::default(),
        }
    }
}

impl Pattern {
    /// The values of one field. Years are not a bit set.
    pub fn set(&self, unit: super::Unit) -> u64 {
        [
            self.seconds,
            self.minutes,
            self.hours,
            self.days.dates,
            self.days.months,
            self.days.weekdays,
            0,
        ][unit as usize]
    }

    /// Whether both are the same set of wall-clock times, however their day fields are put.
    pub fn has_same_times_as(&self, other: &Pattern) -> bool {
        let mut months =
            (2000..2000 + CYCLE_YEARS).flat_map(|year| (1..=12).map(move |month| (year, month)));
        let same_days =
            |(year, month)| self.days.in_month(year, month) == other.days.in_month(year, month);
        (self.seconds, self.minutes, self.hours) == (other.seconds, other.minutes, other.hours)
            && (self.days == other.days || months.all(same_days))
    }

    /// Matches on a matching day.
    pub fn per_day(&self) -> i64 {
        i64::from(self.hours.count_ones() * self.minutes.count_ones() * self.seconds.count_ones())
    }

    pub fn in_year(&self, year: i32) -> i64 {
        self.per_day() * self.days.in_year(year)
    }

    /// The matching seconds of a day, ascending.
    pub fn times(&self) -> impl Iterator<Item = i64> + use<> {
        let minutes = self.minutes;
        let seconds = self.seconds;
        members(self.hours).flat_map(move |hour| {
            members(minutes).flat_map(move |minute| {
                members(seconds).map(move |s| i64::from(hour * 3600 + minute * 60 + s))
            })
        })
    }

    /// The first matching second of a day from `second` on.
    pub fn time_at_least(&self, second: i64) -> Option<i64> {
        let hour = second / HOUR;
        let minute = second % HOUR / MINUTE;
        let first_minute = at_least(self.minutes, 0)?;
        let first_second = at_least(self.seconds, 0)?;
        if self.hours & 1 << hour != 0 {
            if let Some(next) = at_least(self.seconds, second % MINUTE)
                && self.minutes & 1 << minute != 0
            {
                return Some(hour * HOUR + minute * MINUTE + next);
            }
            if let Some(next) = at_least(self.minutes, minute + 1) {
                return Some(hour * HOUR + next * MINUTE + first_second);
            }
        }
        Some(at_least(self.hours, hour + 1)? * HOUR + first_minute * MINUTE + first_second)
    }

    /// The first match at or after `wall`.
    pub fn next(&self, wall: i64) -> Option<i64> {
        let second = wall.rem_euclid(DAY);
        match self.time_at_least(second) {
            Some(time) if self.days.contains(wall) => Some(wall - second + time),
            _ => Some(self.time_at_least(0)? + self.days.next(wall + DAY)?),
        }
    }

    pub fn contains(&self, wall: i64) -> bool {
        self.has_time(wall.rem_euclid(DAY)) && self.days.contains(wall)
    }

    /// Whether this second of a matching day is a match.
    pub fn has_time(&self, second: i64) -> bool {
        let has = |set: u64, value: i64| set & 1 << value != 0;
        has(self.hours, second / HOUR)
            && has(self.minutes, second % HOUR / MINUTE)
            && has(self.seconds, second % MINUTE)
    }

    /// Matches among some seconds of a matching day.
    pub fn count_within_day(&self, seconds: std::ops::Range<i64>) -> i64 {
        let before = |second: i64| {
            let hour = second / HOUR;
            let minute = second % HOUR / MINUTE;
            let per_minute = i64::from(self.seconds.count_ones());
            let this_minute =
                (self.minutes >> minute & 1) as i64 * count_below(self.seconds, second % MINUTE);
            let this_hour = (self.hours >> hour & 1) as i64
                * (count_below(self.minutes, minute) * per_minute + this_minute);
            count_below(self.hours, hour) * i64::from(self.minutes.count_ones()) * per_minute
                + this_hour
        };
        before(seconds.end) - before(seconds.start)
    }

    /// Matches in `walls`, without visiting them.
    pub fn count(&self, walls: std::ops::Range<i64>) -> i64 {
        if walls.is_empty() {
            return 0;
        }
        let days = self
            .days
            .from(walls.start)
            .take_while(|midnight| *midnight < walls.end);
        days.map(|midnight| {
            self.count_within_day((walls.start - midnight).max(0)..(walls.end - midnight).min(DAY))
        })
        .sum()
    }

    /// The shortest and the longest wall-clock distance between two matches, if there are two.
    pub fn gaps(&self) -> Option<(i64, i64)> {
        let mut found = None;
        // The distance from the first to the last match within one unit of the level below.
        let mut inner = 0;
        for (set, unit) in [
            (self.seconds, 1),
            (self.minutes, MINUTE),
            (self.hours, HOUR),
        ] {
            found = merge(found, extremes(steps(set)), unit, inner);
            inner += i64::from(set.checked_ilog2()? - set.trailing_zeros()) * unit;
        }
        merge(found, self.days.gaps(), DAY, inner)
    }
}

fn merge(
    found: Option<(i64, i64)>,
    steps: Option<(i64, i64)>,
    unit: i64,
    inner: i64,
) -> Option<(i64, i64)> {
    let scaled = steps.map(|(least, most)| (least * unit - inner, most * unit - inner));
    extremes(
        found
            .into_iter()
            .chain(scaled)
            .flat_map(|(least, most)| [least, most]),
    )
}
