//! Instants and wall-clock times are both plain seconds since 1970; this file names and prints them.

use jiff::civil::{Date, DateTime};
use jiff::{Timestamp, tz::Offset};

pub const MINUTE: i64 = 60;
pub const HOUR: i64 = 3_600;
pub const DAY: i64 = 86_400;
/// The last second of 9998. No search goes further.
pub const END_OF_TIME: i64 = 253_370_764_799;

pub const WEEKDAYS: [&str; 7] = [
    "Sunday",
    "Monday",
    "Tuesday",
    "Wednesday",
    "Thursday",
    "Friday",
    "Saturday",
];
pub const MONTHS: [&str; 12] = [
    "January",
    "February",
    "March",
    "April",
    "May",
    "June",
    "July",
    "August",
    "September",
    "October",
    "November",
    "December",
];

pub fn timestamp(seconds: i64) -> Timestamp {
    Timestamp::from_second(seconds).unwrap_or(if seconds < 0 {
        Timestamp::MIN
    } else {
        Timestamp::MAX
    })
}

pub fn datetime(wall: i64) -> DateTime {
    Offset::UTC.to_datetime(timestamp(wall))
}

pub fn wall(datetime: DateTime) -> i64 {
    Offset::UTC
        .to_timestamp(datetime)
        .map_or(END_OF_TIME, |at| at.as_second())
}

pub fn year_of(wall: i64) -> i32 {
    datetime(wall).year().into()
}

/// The first day of a month. Months beyond 12 carry into the year.
pub fn first_of(year: i32, month: u32) -> Date {
    let year = year + (month as i32 - 1) / 12;
    let month = (month - 1) % 12 + 1;
    Date::new(year.clamp(-9998, 9999) as i16, month as i8, 1).unwrap_or(Date::MAX)
}

pub fn month_start(year: i32, month: u32) -> i64 {
    wall(first_of(year, month).at(0, 0, 0, 0))
}

/// 0 is Sunday.
pub fn weekday(wall: i64) -> u32 {
    (wall.div_euclid(DAY) + 4).rem_euclid(7) as u32
}

/// `2026-03-29T01:00:00Z`
pub fn utc(instant: i64) -> String {
    timestamp(instant).to_string()
}

/// `Sun 2026-03-29`
pub fn day(wall: i64) -> String {
    datetime(wall).strftime("%a %Y-%m-%d").to_string()
}

/// `02:30`, or `02:30:15` when the seconds matter.
pub fn clock(wall: i64) -> String {
    let second = wall.rem_euclid(DAY);
    let minutes = format!("{:02}:{:02}", second / HOUR, second % HOUR / MINUTE);
    if second % MINUTE == 0 {
        minutes
    } else {
        format!("{minutes}:{:02}", second % MINUTE)
    }
}

/// `Sun 2026-03-29 02:30`
pub fn moment(wall: i64) -> String {
    format!("{} {}", day(wall), clock(wall))
}
