//! Recognises the usual slips behind a rejected expression, and proposes what was meant.

use super::calendar::Suffixes;
use super::civil::{MONTHS, WEEKDAYS};
use super::{Dialect, Rejection, Schedule, convert, dialect, zone};
use crate::schedule::syntax::{cron::number, timespan};
use crate::text::prose;

/// Advice, and the repaired expression if there is one.
type Hint = (String, Option<String>);

pub fn add(rejection: &mut Rejection, text: &str, dialect: &'static Dialect, zones: &Suffixes) {
    let culprit = text.get(rejection.range.clone()).unwrap_or(text);
    let hints = match dialect.grammar {
        Some(_) => for_cron(text, culprit, rejection.range.start, dialect),
        None => for_calendar(text, zones),
    };
    let works = |repair: &String| Schedule::parse_plainly(repair, dialect, zones).is_ok();
    if let Some((advice, repair)) = hints
        .into_iter()
        .find(|(_, repair)| repair.as_ref().is_none_or(works))
    {
        rejection.help = Some(match &repair {
            Some(repair) => format!("{advice}: write `{repair}`"),
            None => advice,
        });
        rejection.repair = repair;
    }
}

fn for_cron(text: &str, culprit: &str, at: usize, dialect: &Dialect) -> Vec<Hint> {
    let words: Vec<_> = text.split_whitespace().collect();
    let mut hints = Vec::new();
    let mut offer = |advice: &str, repair: Option<String>| hints.push((advice.to_owned(), repair));
    let replaced = |with: &str| {
        Some(format!(
            "{}{with}{}",
            &text[..at],
            &text[at + culprit.len()..]
        ))
    };
    if text.contains("%!") && text.contains("(float64=") {
        offer(
            "to `printf`, a number from Helm's values is a float: pass it through `int`, or write `%v`",
            None,
        );
    }
    if culprit.ends_with(".0") {
        offer(
            "a field takes whole numbers; in Jinja, divide with `//` or add `| int`",
            None,
        );
    }
    if text.contains("TZ=") {
        offer(
            "set the zone apart from the schedule",
            Some(words[1..].join(" ")),
        );
    }
    if text.trim_start().starts_with('@') {
        let macros = dialect.grammar.map_or(&[][..], |grammar| grammar.macros);
        let nearest = prose::nearest(&text.trim().to_lowercase(), macros.iter().copied());
        offer(
            "macros are lower case, with no padding",
            nearest.map(str::to_owned).or(Some(String::new())),
        );
        match macros {
            [] => offer("this scheduler has no macros; write the fields out", None),
            _ => offer(&format!("the macros are {}", macros.join(", ")), None),
        }
    }
    if let [minute, hour, date, month, weekday] = words[..] {
        if number(hour).is_some_and(|hour| hour > 24) {
            offer(
                "the minute comes first, then the hour",
                Some(format!("{hour} {minute} {date} {month} {weekday}")),
            );
        }
        if text[..at].split_whitespace().count() >= 4 && culprit.contains('7') {
            let repaired = weekday.split(',').map(|item| match item.split_once('-') {
                Some(("0" | "1", "7")) => "0-6".to_owned(),
                Some(("6", "7")) => "0,6".to_owned(),
                Some((first, "7")) => format!("0,{first}-6"),
                Some(("7", last)) => format!("0-{last}"),
                _ => if item == "7" { "0" } else { item }.to_owned(),
            });
            let repair = format!(
                "{minute} {hour} {date} {month} {}",
                repaired.collect::<Vec<_>>().join(",")
            );
            offer("Sunday is 0 here", Some(repair));
        }
        if let Some((hour, minute)) = minute.split_once(':') {
            offer(
                "minute and hour are separate fields",
                Some(format!("{minute} {hour} {date} {month} {weekday}")),
            );
        }
    }
    if matches!(culprit, "24" | "60") {
        offer("counting starts at 0", replaced("0"));
    }
    if culprit == "?" {
        offer("`?` is Quartz syntax", Some(text.replace('?', "*")));
    }
    if let Some((start, step)) = culprit
        .split_once('/')
        .filter(|(start, _)| number(start).is_some())
    {
        for last in [59, 23, 31, 12, 6] {
            offer(
                "a step needs a range here",
                replaced(&format!("{start}-{last}/{step}")),
            );
        }
    }
    if let Some((first, last)) = culprit.split_once('-') {
        for (low, high) in [(0, 59), (0, 23), (1, 31), (1, 12), (0, 6)] {
            offer(
                "ranges do not wrap around",
                replaced(&format!("{first}-{high},{low}-{last}"))
                    .filter(|_| !last.contains('/'))
                    .or(Some(String::new())),
            );
        }
    }
    if culprit.is_ascii() {
        let short = |word: &str| {
            let long = WEEKDAYS
                .iter()
                .chain(&MONTHS)
                .any(|name| name.to_lowercase().starts_with(&word.to_lowercase()));
            if word.len() > 3 && long {
                word[..3].to_owned()
            } else {
                word.to_owned()
            }
        };
        offer(
            "names have three letters",
            replaced(&culprit.split('-').map(short).collect::<Vec<_>>().join("-")),
        );
    }
    if words.len() == 6 && words[0] == "0" {
        offer(
            "there is no field for seconds",
            Some(words[1..].join(" ").replace('?', "*")),
        );
    }
    if culprit == "H" || culprit.starts_with("H/") || culprit.starts_with("H(") {
        offer("`H` is Jenkins syntax; choose a fixed value instead", None);
    } else if words.len() <= 7 && (culprit.contains('#') || culprit.ends_with(['L', 'W'])) {
        offer(
            "`L`, `W` and `#` are Quartz syntax; run on the candidate days and test the date in the command",
            None,
        );
    }
    offer(
        "`cronlint explain --compare EXPR` shows which schedulers accept an expression",
        None,
    );
    hints
}

fn for_calendar(text: &str, zones: &Suffixes) -> Vec<Hint> {
    let mut hints = Vec::new();
    let mut offer = |advice: &str, repair: Option<String>| hints.push((advice.to_owned(), repair));
    if let Ok(cron) = Schedule::parse_plainly(text, &dialect::VIXIE, zones)
        && let Some(pattern) = cron.pattern()
    {
        match convert::exact_line(pattern, &dialect::SYSTEMD) {
            Some(line) => offer("this is cron syntax", Some(line)),
            None => offer(
                "this is cron syntax; `cronlint convert EXPR --to systemd` gives the lines to write",
                None,
            ),
        }
    }
    if timespan::systemd(text).is_some() {
        offer(
            &format!(
                "this is a time span: write `OnBootSec={text}` and `OnUnitActiveSec={text}` instead"
            ),
            None,
        );
    }
    if let Some((value, _)) = text.split_once(['#', ';']) {
        offer(
            "a comment needs a line of its own",
            Some(value.trim_end().to_owned()),
        );
    }
    offer(
        "quotes are part of the value",
        Some(text.trim_matches(['"', '\'']).to_owned()),
    );
    offer(
        "a step starts at a number",
        Some(text.replace("-*/", "-1/").replace("*/", "0/")),
    );
    offer(
        "separate the parts with plain spaces",
        Some(text.split_whitespace().collect::<Vec<_>>().join(" ")),
    );
    offer(
        "a list has no spaces",
        Some(text.replace(", ", ",").replace(",  ", ",")),
    );
    if let Some((body, name)) = text.rsplit_once(' ') {
        if let Some(nearest) = zone::nearest_name(name) {
            offer(
                &format!("`{name}` is not a zone name"),
                Some(format!("{body} {nearest}")),
            );
        }
        if body.eq_ignore_ascii_case("daily") {
            offer(
                "a shorthand cannot take a time",
                Some(format!("*-*-* {name}")),
            );
        }
    }
    offer(
        "ranges are written with `..`",
        Some(text.replace('-', "..")),
    );
    offer(
        "the form is `[weekdays] [year-month-day] [hour:minute[:second]] [zone]`, as in `Mon..Fri *-*-* 09:00`",
        None,
    );
    hints
}
