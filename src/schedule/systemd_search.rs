//! systemd's search for the next elapse, with the defects that users meet.
//!
//! systemd moves a broken-down time forward field by field and lets the C library normalise whatever
//! overflows. Lost matches and stalls come from that interplay, so it is modelled instead of the ideal set.

use super::calendar::{MICROS, Part, Spec, Suffix, next_in};
use super::civil::{self, DAY, HOUR, MINUTE};
use super::zone::ZoneRules;

const MOST_ROUNDS: usize = 1000;
const LAST_YEAR: i64 = 2199;
const YEAR: usize = 0;
const DATE: usize = 2;
const SECOND: usize = 5;
/// The lowest value of each field: year, month, date, hour, minute, microsecond.
const FLOOR: [i64; 6] = [0, 1, 1, 0, 0, 0];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum End {
    Never,
    /// systemd reports an infinite loop, and the timer stops firing.
    Stalled,
}

#[derive(Clone, Copy)]
struct Cursor {
    fields: [i64; 6],
    summer: Option<bool>,
}

impl Cursor {
    fn at(instant: i64, micros: i64, zone: &ZoneRules) -> Cursor {
        let time = civil::datetime(zone.wall(instant));
        let [month, date, hour, minute, second] = [
            time.month(),
            time.day(),
            time.hour(),
            time.minute(),
            time.second(),
        ]
        .map(i64::from);
        Cursor {
            fields: [
                time.year().into(),
                month,
                date,
                hour,
                minute,
                second * MICROS + micros,
            ],
            summer: Some(zone.is_dst(instant)),
        }
    }

    fn wall(&self) -> i64 {
        let [year, month, date, hour, minute, micros] = self.fields;
        civil::month_start(year as i32, month as u32)
            + (date - 1) * DAY
            + hour * HOUR
            + minute * MINUTE
            + micros / MICROS
    }

    fn reset_below(&mut self, level: usize) {
        self.fields[level + 1..].copy_from_slice(&FLOOR[level + 1..]);
    }

    fn carry_into(&mut self, level: usize) {
        self.fields[level] += 1;
        self.reset_below(level);
    }
}

struct Search<'a> {
    spec: &'a Spec,
    zone: &'a ZoneRules,
    /// The C library starts from the offset of its previous answer, which picks the pass of a fold.
    last_offset: i64,
}

enum Check {
    Valid,
    Moved,
    Failed,
}

/// The first elapse after `after`. Both are in microseconds.
pub fn next(spec: &Spec, zone: &ZoneRules, after: i64) -> Result<i64, End> {
    let instant = (after + 1).div_euclid(MICROS);
    let micros = (after + 1).rem_euclid(MICROS);
    let mut search = Search {
        spec,
        zone,
        last_offset: zone.offset(instant),
    };
    let mut cursor = Cursor::at(instant, micros, zone);
    for _ in 0..MOST_ROUNDS {
        cursor = search.normalised(&cursor).1;
        cursor.summer = match spec.suffix {
            Suffix::HostAbbreviation(_, summer) => Some(summer),
            _ => None,
        };
        if search.round(&mut cursor)? {
            let found = search.normalised(&cursor).0 * MICROS + cursor.fields[SECOND] % MICROS;
            if found > after {
                return Ok(found);
            }
            // A gap threw the search back to a match that is past, so systemd tries again an hour on.
            cursor.fields[DATE + 1] += 1;
        }
    }
    Err(End::Stalled)
}

impl Search<'_> {
    /// Matches each field in turn. Returns false when the cursor was moved and needs another round.
    fn round(&mut self, cursor: &mut Cursor) -> Result<bool, End> {
        let spec = self.spec;
        for (level, parts) in [
            &spec.year,
            &spec.month,
            &spec.day,
            &spec.hour,
            &spec.minute,
            &spec.micros,
        ]
        .iter()
        .enumerate()
        {
            let found = self.next_value(parts, level, cursor);
            if let Some(value) = found.filter(|value| *value != cursor.fields[level]) {
                cursor.fields[level] = value;
                cursor.reset_below(level);
            }
            match if found.is_some() {
                self.check(cursor)
            } else {
                Check::Failed
            } {
                Check::Valid => {}
                _ if level == YEAR => return Err(End::Never),
                Check::Moved => return Ok(false),
                Check::Failed => {
                    cursor.carry_into(level - 1);
                    return Ok(false);
                }
            }
            if level == DATE && spec.weekdays & 1 << civil::weekday(cursor.wall()) == 0 {
                cursor.carry_into(DATE);
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn next_value(&self, parts: &[Part], level: usize, cursor: &Cursor) -> Option<i64> {
        let from = cursor.fields[level];
        if parts.is_empty() {
            return Some(from);
        }
        if level != DATE || !self.spec.from_end {
            return parts.iter().filter_map(|part| next_in(part, from)).min();
        }
        let beyond = i64::from(
            civil::first_of(cursor.fields[0] as i32, cursor.fields[1] as u32).days_in_month(),
        ) + 1;
        let as_dates = parts.iter().map(|part| match part.stop {
            Some(stop) => Part {
                start: beyond - stop,
                stop: Some(beyond - part.start),
                ..*part
            },
            None => Part {
                start: beyond - part.start,
                ..*part
            },
        });
        as_dates.filter_map(|part| next_in(&part, from)).min()
    }

    /// Whether the cursor names a real time. If it overflowed, it moves on, and only the next lower field is reset.
    fn check(&mut self, cursor: &mut Cursor) -> Check {
        if cursor.fields[YEAR] > LAST_YEAR {
            return Check::Failed;
        }
        let mut real = self.normalised(cursor).1;
        let Some(level) = (0..6).find(|level| real.fields[*level] != cursor.fields[*level]) else {
            return Check::Valid;
        };
        if real.fields[level] < cursor.fields[level] {
            return Check::Failed;
        }
        match level {
            // Since 253 a new year also resets the date, which current releases are modelled on.
            YEAR => real.fields[1..3].copy_from_slice(&FLOOR[1..3]),
            SECOND => {}
            _ => real.fields[level + 1] = FLOOR[level + 1],
        }
        *cursor = real;
        Check::Moved
    }

    /// `mktime`: the instant that a cursor stands for, and the cursor as the clock would show it.
    fn normalised(&mut self, cursor: &Cursor) -> (i64, Cursor) {
        let wall = cursor.wall();
        let zone = self.zone;
        let first = wall - zone.offset(wall - self.last_offset);
        let second = wall - zone.offset(first);
        let is_skipped = zone.wall(second) != wall;
        // In a gap the library settles on the side whose summer flag differs from the one asked for.
        let mut instant = match (is_skipped, cursor.summer) {
            (false, _) => second,
            (true, Some(true)) => first.min(second),
            (true, _) => first.max(second),
        };
        if let Some(summer) = cursor
            .summer
            .filter(|summer| !is_skipped && *summer != zone.is_dst(instant))
        {
            // A time with the wrong summer flag is read with the offset of the nearest season that has it.
            let weeks =
                (1..=53).flat_map(|week| [instant - week * 7 * DAY, instant + week * 7 * DAY]);
            if let Some(season) = { weeks }.find(|other| zone.is_dst(*other) == summer) {
                instant = wall - zone.offset(season);
            }
        }
        self.last_offset = wall - instant;
        (
            instant,
            Cursor::at(instant, cursor.fields[SECOND] % MICROS, zone),
        )
    }
}
