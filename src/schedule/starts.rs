//! Turns a set of wall-clock times into instants, one stretch of constant offset at a time.

use super::Pattern;
use super::civil::{DAY, MINUTE};
use super::dialect::{Fold, Gap, Policy};
use super::zone::{Change, ZoneRules};
use std::collections::VecDeque;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Start {
    pub at: i64,
    pub mark: Mark,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Mark {
    Plain,
    /// Made up for this wall-clock time, which a clock change skipped or delayed.
    Moved(i64),
    FirstPass,
    SecondPass,
}

pub struct WallStarts<'a> {
    pattern: &'a Pattern,
    zone: &'a ZoneRules,
    policy: Policy,
    offset: i64,
    /// The earliest wall-clock time that is still to be considered.
    wall: i64,
    /// Wall-clock times before this one are in the second pass of a fold.
    repeated_until: i64,
    change: Option<Change>,
    made_up: VecDeque<Start>,
    after: i64,
}

impl<'a> WallStarts<'a> {
    /// The starts strictly after `after`.
    pub fn new(
        pattern: &'a Pattern,
        zone: &'a ZoneRules,
        policy: Policy,
        after: i64,
    ) -> WallStarts<'a> {
        // A change shortly before `after` still has effects, so the walk begins in front of it.
        let change = zone.changes(after - DAY).next();
        let begin = change.map_or(after, |change| after.min(change.at - 1));
        let offset = zone.offset(begin);
        let wall = begin + offset + 1;
        let made_up = VecDeque::new();
        WallStarts {
            pattern,
            zone,
            policy,
            offset,
            wall,
            repeated_until: i64::MIN,
            change,
            made_up,
            after,
        }
    }

    fn cross(&mut self, change: Change) {
        let window = change.window();
        self.offset = change.after;
        self.wall = change.at + change.after;
        self.change = self.zone.changes(change.at).next();
        if !change.is_gap() {
            self.repeated_until = window.end;
            if self.policy.fold == Fold::First {
                self.wall = window.end;
            }
            return;
        }
        let pattern = self.pattern;
        let skipped =
            std::iter::successors(pattern.next(window.start), |wall| pattern.next(wall + 1));
        let skipped = skipped.take_while(|wall| *wall < window.end);
        let moved = |at, wall| Start {
            at,
            mark: Mark::Moved(wall),
        };
        match self.policy.gap {
            Gap::Skip => {}
            Gap::OnceAtEnd if pattern.contains(window.end) => {}
            Gap::OnceAtEnd => self
                .made_up
                .extend(skipped.take(1).map(|wall| moved(change.at, wall))),
            Gap::OldOffset => self
                .made_up
                .extend(skipped.map(|wall| moved(wall - change.before, wall))),
            Gap::EachAtEnd if pattern.seconds == 1 => self.catch_up(change),
            Gap::EachAtEnd => self
                .made_up
                .extend(skipped.map(|wall| moved(change.at, wall))),
        }
    }

    /// Vixie's daemons work through the skipped minutes and pause ten seconds after each that had work.
    /// Starts are given by the minute in which they fall.
    fn catch_up(&mut self, change: Change) {
        const PAUSE: i64 = 10;
        const SHORT_LAG: i64 = 5 * MINUTE;
        let end = change.window().end;
        let mut done = change.window().start - MINUTE;
        let mut elapsed = 1;
        let minute = |elapsed: i64| elapsed - elapsed % MINUTE;
        while done < end + minute(elapsed) {
            let target = end + minute(elapsed);
            let watches_clock = target - done > SHORT_LAG;
            let mut queued = None;
            let mut start = |wall: i64, elapsed: i64| {
                let mark = if wall == end + minute(elapsed) {
                    Mark::Plain
                } else {
                    Mark::Moved(wall)
                };
                self.made_up.push_back(Start {
                    at: change.at + minute(elapsed),
                    mark,
                });
            };
            loop {
                if let Some(wall) = queued {
                    start(wall, elapsed);
                    elapsed += PAUSE;
                }
                done += MINUTE;
                queued = Some(done).filter(|wall| self.pattern.contains(*wall));
                if done >= target || (watches_clock && end + minute(elapsed) != target) {
                    break;
                }
            }
            if let Some(wall) = queued {
                start(wall, elapsed);
            }
        }
        self.wall = done + 1;
    }

    fn step(&mut self) -> Option<Start> {
        loop {
            let wall = self.pattern.next(self.wall);
            let at = wall.map_or(i64::MAX, |wall| wall - self.offset);
            if self.made_up.front().is_some_and(|start| start.at <= at) {
                return self.made_up.pop_front();
            }
            // The last match may still come a second time, in a fold that follows at once.
            let folds_back = |change: &Change| self.pattern.next(change.window().start).is_some();
            match self.change {
                Some(change) if at >= change.at && (wall.is_some() || folds_back(&change)) => {
                    self.cross(change)
                }
                change => {
                    let wall = wall?;
                    self.wall = wall + 1;
                    let mark = match change {
                        _ if wall < self.repeated_until => Mark::SecondPass,
                        Some(change) if !change.is_gap() && change.window().contains(&wall) => {
                            Mark::FirstPass
                        }
                        _ => Mark::Plain,
                    };
                    if mark != Mark::FirstPass || self.policy.fold != Fold::Second {
                        return Some(Start { at, mark });
                    }
                }
            }
        }
    }
}

impl Iterator for WallStarts<'_> {
    type Item = Start;

    fn next(&mut self) -> Option<Start> {
        let after = self.after;
        std::iter::from_fn(|| self.step()).find(|start| start.at > after)
    }
}
