//! A pattern written as one line of cron or of a systemd calendar, where the grammar can say it.

use super::grammar::{Grammar, Layout, Question, Specials};
use super::pattern::{ALL_DATES, ALL_WEEKDAYS, Days, LAST, members};
use super::spelling::{self, Style, calendar_field, cron_field};
use super::{Pattern, Unit};

pub fn numbers(set: u64) -> Vec<u32> {
    members(set).collect()
}

fn years(days: &Days, joiner: &str) -> String {
    let listed = days
        .years
        .as_ref()
        .map(|years| years.iter().map(|year| *year as u32).collect::<Vec<_>>());
    listed.map_or("*".into(), |years| {
        spelling::list(&years, joiner, |year| year.to_string())
    })
}

pub fn calendar_line(pattern: &Pattern) -> Option<String> {
    let days = &pattern.days;
    if days.either || days.specials.nearest_workday != 0 || days.specials.nth != [0; 7] {
        return None;
    }
    let field = |set, unit: Unit| {
        calendar_field(
            &numbers(set),
            unit.bounds(),
            matches!(unit, Unit::Minute | Unit::Second),
        )
    };
    let weekdays = if days.weekdays == ALL_WEEKDAYS {
        String::new()
    } else {
        spelling::calendar_weekdays(days.weekdays) + " "
    };
    let date = match days.specials.from_end {
        0 => format!("-{}", field(days.dates, Unit::Date)),
        back => format!("~{}", field(back, Unit::Date)),
    };
    let hour = field(pattern.hours, Unit::Hour);
    let minute = field(pattern.minutes, Unit::Minute);
    let second = field(pattern.seconds, Unit::Second);
    Some(format!(
        "{weekdays}{}-{}{date} {hour}:{minute}:{second}",
        years(days, ".."),
        field(days.months, Unit::Month)
    ))
}

pub fn cron_line(pattern: &Pattern, grammar: &Grammar) -> Option<String> {
    let days = &pattern.days;
    let style = Style {
        steps: grammar.steps,
        star_steps: true,
    };
    let field = |set, unit: Unit| cron_field(&numbers(set), unit.bounds(), style);
    let (mut date, mut weekday) = day_fields(days, grammar)?;
    if grammar.question == Question::Required {
        *if weekday == "*" {
            &mut weekday
        } else {
            &mut date
        } = "?".into();
    }
    let five = format!(
        "{} {} {date} {} {weekday}",
        field(pattern.minutes, Unit::Minute),
        field(pattern.hours, Unit::Hour),
        field(days.months, Unit::Month)
    );
    let second = field(pattern.seconds, Unit::Second);
    let year = years(days, "-");
    Some(match grammar.layout {
        Layout::TrailingSeconds if year != "*" => format!("{five} {second} {year}"),
        Layout::TrailingSeconds if second != "0" => format!("{five} {second}"),
        Layout::Five | Layout::TrailingSeconds => five,
        Layout::LeadingSeconds if year == "*" => format!("{second} {five}"),
        Layout::LeadingSeconds => format!("{second} {five} {year}"),
        Layout::WrappedWithSeconds if second != "0" => format!("cron({second} {five} {year})"),
        Layout::Wrapped | Layout::WrappedWithSeconds => format!("cron({five} {year})"),
        Layout::OptionalSeconds | Layout::YearThenSeconds if second == "0" && year == "*" => five,
        Layout::OptionalSeconds | Layout::AlwaysSeconds => format!("{second} {five}"),
        Layout::YearThenSeconds => format!("{second} {five} {year}"),
    })
}

fn day_fields(days: &Days, grammar: &Grammar) -> Option<(String, String)> {
    if days.has_specials() && grammar.specials == Specials::None {
        return None;
    }
    let both = !days.either && days.dates != ALL_DATES && days.weekdays != ALL_WEEKDAYS;
    // A leading `*` makes Vixie's daemons require both day fields, and BusyBox count from day 0.
    let style = Style {
        steps: grammar.steps,
        star_steps: !days.either && !grammar.keeps_bad_fields,
    };
    let sunday = grammar.weekdays.0;
    let mut dates: Vec<_> = (days.dates != 0)
        .then(|| cron_field(&numbers(days.dates), (1, 31), style))
        .into_iter()
        .collect();
    dates.extend(members(days.specials.from_end).map(|back| {
        if back == 1 {
            "L".into()
        } else {
            format!("L-{}", back - 1)
        }
    }));
    dates.extend(members(days.specials.nearest_workday).map(|date| {
        if date == 0 {
            "LW".into()
        } else {
            format!("{date}W")
        }
    }));
    let numbered: Vec<_> = members(days.weekdays).map(|day| day + sunday).collect();
    let plain = cron_field(
        &numbered,
        (sunday, sunday + 6),
        Style {
            steps: false,
            ..style
        },
    );
    let mut weekdays: Vec<_> = (days.weekdays != 0).then_some(plain).into_iter().collect();
    for (day, nth) in (sunday..).zip(days.specials.nth) {
        weekdays.extend(members(nth.into()).map(|nth| match grammar.specials {
            _ if nth != u32::from(LAST) => format!("{day}#{nth}"),
            Specials::Quartz => format!("{day}L"),
            _ => format!("L{day}"),
        }));
    }
    let date = dates.join(",");
    let weekday = weekdays.join(",");
    Some(if both && weekday == "0" && !date.starts_with('*') {
        (date, "*/7".into())
    } else {
        (date, weekday)
    })
}
