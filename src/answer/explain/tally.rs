//! The figures of `cronlint count`.

use super::Expression;
use crate::schedule::civil::{self, DAY, HOUR};
use crate::schedule::{Timing, count};
use crate::text::error::{Error, Result};
use crate::text::prose;
use serde::Serialize;
use std::ops::Range;

/// More starts than this are not visited one by one.
const MOST_VISITED: i64 = 5_000_000;

#[derive(Serialize)]
pub struct Month {
    pub month: String,
    pub starts: i64,
}

#[derive(Serialize)]
pub struct Tally {
    pub from: String,
    pub until: String,
    pub total: i64,
    pub per_day: f64,
    pub per_week: f64,
    /// Per 730 hours.
    pub per_month: f64,
    pub by_month: Vec<Month>,
    pub shortest_gap_seconds: Option<i64>,
    pub longest_gap_seconds: Option<i64>,
    /// For the line above the job, if the window is a calendar year.
    pub comment: Option<String>,
    pub ends: Option<String>,
    pub assumptions: Vec<String>,
}

impl Tally {
    pub fn of(expression: &Expression, window: Range<i64>) -> Result<Tally> {
        let timing = &*expression.timing;
        let zone = &expression.timing.zone;
        let days = (window.end - window.start) as f64 / DAY as f64;
        let per_day = timing.pattern().map_or(0, |pattern| pattern.per_day());
        // Only the days around clock changes are visited, unless systemd's search is irregular, which is slow too.
        if per_day as f64 * days / if timing.is_irregular() { 0.2 } else { 90.0 }
            > MOST_VISITED as f64
        {
            return Err(Error::usage(
                "this schedule is too dense to count exactly over so long a window",
            )
            .with_help("shorten the window".to_owned()));
        }
        let origin = window.start - i64::from(timing.pattern().is_none());
        let stall = count::stall(timing, window.clone());
        let alive = window.start..stall.map_or(window.end, |last| last + 1);
        let first = civil::datetime(zone.wall(window.start));
        let month_start =
            |offset: u32| civil::month_start(first.year().into(), first.month() as u32 + offset);
        let months = (0..)
            .take_while(|offset| zone.instant(month_start(*offset)) < window.end)
            .map(|offset| {
                let [from, until] = [offset, offset + 1].map(|offset| {
                    zone.instant(month_start(offset))
                        .clamp(alive.start, alive.end)
                });
                Month {
                    month: civil::datetime(month_start(offset))
                        .strftime("%Y-%m")
                        .to_string(),
                    starts: count::starts_in(timing, from..until, origin),
                }
            });
        let by_month: Vec<_> = months.collect();
        let total = by_month.iter().map(|month| month.starts).sum();
        let gaps = gaps(timing, alive, total);
        let year = i32::from(first.year());
        let mean = |hours: i64| {
            if days > 0.0 {
                total as f64 * (hours * HOUR) as f64 / (window.end - window.start) as f64
            } else {
                0.0
            }
        };
        Ok(Tally {
            from: zone.iso(window.start),
            until: zone.iso(window.end),
            total,
            per_day: mean(24),
            per_week: mean(7 * 24),
            per_month: mean(730),
            by_month,
            shortest_gap_seconds: gaps.map(|(shortest, _)| shortest),
            longest_gap_seconds: gaps.map(|(_, longest)| longest),
            comment: (window == count::year(timing, year) && stall.is_none())
                .then(|| format!("# runs {} in {year}", prose::counted(total, "time"))),
            ends: stall
                .or((total == 0).then_some(window.start))
                .and_then(|after| super::why_it_ends(timing, after)),
            assumptions: expression.assumptions.clone(),
        })
    }
}

fn gaps(timing: &Timing, window: Range<i64>, total: i64) -> Option<(i64, i64)> {
    if total <= MOST_VISITED / 5 || timing.is_irregular() {
        return if total > 1 {
            count::gaps_in(timing, window)
        } else {
            None
        };
    }
    // Away from clock changes the wall clock's gaps are the real ones.
    let changes = timing
        .zone
        .changes(window.start)
        .take_while(|change| change.at < window.end)
        .take(2);
    let near = changes.filter_map(|change| {
        count::gaps_in(
            timing,
            (change.at - DAY).max(window.start)..(change.at + DAY).min(window.end),
        )
    });
    near.chain(timing.gaps())
        .reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))
}
