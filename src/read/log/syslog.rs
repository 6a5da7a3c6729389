//! Lines with a classic or an RFC 3339 stamp.

use super::Log;
use crate::schedule::civil::{self, DAY, HOUR};

fn number(digits: &[u8]) -> Option<i64> {
    digits.trim_ascii().iter().try_fold(0, |sum, digit| {
        digit
            .is_ascii_digit()
            .then(|| sum * 10 + i64::from(digit - b'0'))
    })
}

fn word(text: &[u8]) -> Option<(&[u8], &[u8])> {
    let end = memchr::memchr(b' ', text)?;
    Some((&text[..end], &text[end + 1..]))
}

impl Log {
    pub(super) fn syslog(&mut self, line: &[u8]) -> Option<()> {
        let (stamp, rest) = if line[0].is_ascii_digit() {
            word(line)?
        } else {
            (line.get(..15)?, line.get(16..)?)
        };
        // Most lines share their minute with the one before, so only the seconds are read.
        let (minute, seconds) =
            stamp.split_at_checked(if line[0].is_ascii_digit() { 17 } else { 13 })?;
        let seconds = number(seconds.get(..2)?)?;
        if minute != self.last_minute.0 {
            self.last_minute = (
                minute.into(),
                self.instant(std::str::from_utf8(stamp).ok()?)? - seconds,
            );
        }
        let at = self.last_minute.1 + seconds;
        let (host, rest) = word(rest)?;
        self.stamp(at);
        self.is_of_system = true;
        if self.kept.is_some()
            || matches!(
                rest.get(..4),
                Some(b"CRON" | b"cron" | b"/USR" | b"/usr" | b"syst" | b"kern")
            )
        {
            let (tag, message) = word(rest)?;
            let tag = String::from_utf8_lossy(tag);
            let (program, pid) = tag
                .trim_end_matches([':', ']'])
                .split_once('[')
                .unwrap_or((tag.trim_end_matches(':'), ""));
            // BusyBox's syslogd puts the facility and the level in front of the tag.
            let (program, message) = if program.starts_with("cron.") {
                ("crond", word(message)?.1)
            } else {
                (program, message)
            };
            self.keep(at, program, "", &String::from_utf8_lossy(message));
            self.message(
                at,
                host,
                program,
                pid.parse().unwrap_or(0),
                &String::from_utf8_lossy(message),
            );
        }
        Some(())
    }

    fn instant(&self, stamp: &str) -> Option<i64> {
        if stamp.starts_with(|c: char| c.is_ascii_digit()) {
            return stamp
                .parse::<jiff::Timestamp>()
                .map(|time| time.as_second())
                .ok()
                .or_else(|| Some(self.zone.instant(civil::wall(stamp.parse().ok()?))));
        }
        let this_year = civil::year_of(self.now);
        let in_year = |year: i32| {
            jiff::civil::DateTime::strptime("%Y %b %e %H:%M:%S", format!("{year} {stamp}"))
                .ok()
                .map(civil::wall)
        };
        let wall = (this_year - 4..=this_year + 1)
            .rev()
            .filter_map(in_year)
            .find(|wall| *wall <= self.now + 2 * DAY)?;
        // A stamp that steps back into a repeated hour is its second pass.
        let first = self.zone.instant(wall);
        Some(
            if self.last.is_some_and(|last| first < last - 300)
                && self.zone.wall(first + HOUR) == wall
            {
                first + HOUR
            } else {
                first
            },
        )
    }
}
