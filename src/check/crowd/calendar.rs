//! Which wall-clock days of which jobs make up each real day of the coming year. Days that are alike count once.

use crate::schedule::civil::{self, DAY, MINUTE};
use crate::schedule::dialect::Fold;
use crate::schedule::pattern::{Days, members};
use crate::schedule::{Zone, zone::Change};
use foldhash::{HashSet, HashSetExt};

/// Long enough to meet every monthly and yearly job.
pub const HORIZON_DAYS: i64 = 366;
/// Jitter and run times are followed for at most this long after their start.
pub const LONGEST_REACH: i64 = 7 * DAY;

/// Jobs that are due on the same days by the same clock.
pub struct Class {
    pub zone: Zone,
    pub fold: Fold,
    pub days: Days,
    /// Seconds after a due day's midnight until which its jobs have an effect.
    pub reach: i64,
}

/// The minutes `from..to` after a due midnight of a class, which fall on minute `onto` and later of a real day.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Part {
    pub class: u32,
    pub from: u16,
    pub to: u16,
    pub onto: u16,
}

pub struct Day {
    /// The first instant of the first day of this kind.
    pub start: i64,
    pub parts: Vec<Part>,
}

/// Instants with one offset.
struct Stretch {
    instants: std::ops::Range<i64>,
    offset: i64,
}

/// Starts that cron makes up after a gap are left out: it makes them seconds apart, so they form no new crowd.
fn stretches(class: &Class, changes: &[Change], origin: i64) -> Vec<Stretch> {
    let mut all = vec![Stretch {
        instants: i64::MIN..i64::MAX,
        offset: class.zone.offset(origin - DAY),
    }];
    for change in changes {
        let repeated = (change.before - change.after).max(0);
        let left_out = |other_pass: Fold| {
            if class.fold == other_pass {
                repeated
            } else {
                0
            }
        };
        if let Some(last) = all.last_mut() {
            last.instants.end = change.at - left_out(Fold::Second);
        }
        all.push(Stretch {
            instants: change.at + left_out(Fold::First)..i64::MAX,
            offset: change.after,
        });
    }
    all
}

/// Days count as alike only if `view` has the same offset on them.
pub fn distinct_days(classes: &[Class], now: i64, view: Option<&Zone>) -> Vec<Day> {
    let origin = now - now.rem_euclid(MINUTE) + MINUTE;
    let first = origin - LONGEST_REACH - 3 * DAY;
    let end = origin + HORIZON_DAYS * DAY;
    let year = civil::year_of(first);
    let month = civil::datetime(first).month() as u32;
    let months: Vec<_> = (month - 1..month + 13)
        .map(|index| (year + index as i32 / 12, index % 12 + 1))
        .map(|(year, month)| (year, month, civil::month_start(year, month)))
        .collect();
    // A real day usually meets two wall-clock days of each class that is due.
    let room = 2 * classes.len().min(8);
    let day = |day: i64| Day {
        start: origin + day * DAY,
        parts: Vec::with_capacity(room),
    };
    let mut days: Vec<_> = (0..HORIZON_DAYS).map(day).collect();
    let mut changes = foldhash::HashMap::default();
    for (index, class) in (0..).zip(classes) {
        let changes = changes.entry(&class.zone.name).or_insert_with(|| {
            class
                .zone
                .changes(origin - DAY)
                .take_while(|change| change.at < end)
                .collect::<Vec<_>>()
        });
        let stretches = stretches(class, changes, origin);
        let midnights = months.iter().flat_map(|(year, month, start)| {
            members(class.days.in_month(*year, *month))
                .map(move |date| start + i64::from(date - 1) * DAY)
        });
        for (midnight, stretch) in
            midnights.flat_map(|midnight| stretches.iter().map(move |stretch| (midnight, stretch)))
        {
            let zero = midnight - stretch.offset;
            let mut from = zero.max(stretch.instants.start).max(origin);
            let to = (zero + class.reach).min(stretch.instants.end).min(end);
            while from < to {
                let day = &mut days[((from - origin) / DAY) as usize];
                let minutes = |seconds: i64| ((seconds + MINUTE - 1) / MINUTE) as u16;
                let until = to.min(day.start + DAY);
                day.parts.push(Part {
                    class: index,
                    from: minutes(from - zero),
                    to: minutes(until - zero),
                    onto: ((from - day.start) / MINUTE) as u16,
                });
                from = until;
            }
        }
    }
    let mut seen = HashSet::with_capacity(days.len());
    let offsets =
        |day: &Day| view.map(|zone| (zone.offset(day.start), zone.offset(day.start + DAY)));
    let is_new: Vec<bool> = days
        .iter()
        .map(|day| seen.insert((offsets(day), &day.parts[..])))
        .collect();
    days.into_iter()
        .zip(is_new)
        .filter_map(|(day, is_new)| is_new.then_some(day))
        .collect()
}
