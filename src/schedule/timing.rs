//! A schedule on a clock: its real starts, and what clock changes do to them.

use super::calendar::{MICROS, Spec, Suffix};
use super::civil::{self, DAY, HOUR};
use super::dialect::{Fold, Gap, Policy, Protects};
use super::pattern::ALL_HOURS;
use super::starts::WallStarts;
use super::systemd_search::{self, End};
use super::zone::Change;
use super::{Kind, Mark, Pattern, Schedule, Start, Zone};
use std::sync::OnceLock;

/// The zones in which a schedule is evaluated.
#[derive(Debug, Clone)]
pub struct Clock {
    pub host: Zone,
    /// Otherwise `host` is UTC for want of anything better.
    pub host_known: bool,
    /// A `CRON_TZ` that the daemon honours.
    pub cron_tz: Option<Zone>,
    pub gap: Option<Gap>,
    pub fold: Option<Fold>,
}

impl Clock {
    pub fn of(host: Zone) -> Clock {
        Clock {
            host,
            host_known: true,
            cron_tz: None,
            gap: None,
            fold: None,
        }
    }
}

#[derive(Debug)]
pub struct Timing {
    pub schedule: Schedule,
    pub clock: Clock,
    /// The zone of the wall clock that the schedule is matched against.
    pub zone: Zone,
    pub zone_known: bool,
    pub policy: Policy,
    /// cronie drops fixed `CRON_TZ` jobs while the host's own clock repeats an hour.
    pauses_in_host_fold: bool,
    gaps: OnceLock<Option<(i64, i64)>>,
    fires: OnceLock<bool>,
}

/// What one clock change does to the matches inside its window.
#[derive(Debug, Clone, Copy)]
pub struct Effect {
    pub change: Change,
    pub matches: i64,
    /// The wall-clock time of the first of them.
    pub first: i64,
    pub outcome: Outcome,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Outcome {
    Lost,
    /// To this wall-clock time, where this many copies start together.
    Moved(i64, i64),
    Twice,
    Once(Fold),
    LostInHostFold,
}

impl Timing {
    pub fn new(schedule: Schedule, clock: Clock) -> Timing {
        let dialect = schedule.dialect;
        let own_zone = match schedule.calendar.as_deref() {
            Some(Spec {
                suffix: Suffix::Zone(zone),
                ..
            }) => Some(zone.clone()),
            _ => clock.cron_tz.clone(),
        };
        let protected = match dialect.protects {
            Protects::All => true,
            Protects::FixedTimes => !schedule.wildcard,
            Protects::LessThanHourly => schedule
                .pattern()
                .is_some_and(|pattern| pattern.hours != ALL_HOURS),
        };
        let policy = if protected && clock.cron_tz.is_none() {
            dialect.policy
        } else {
            Policy::FOLLOW_CLOCK
        };
        Timing {
            zone_known: own_zone.is_some() || clock.host_known,
            zone: own_zone.unwrap_or_else(|| clock.host.clone()),
            policy: Policy {
                gap: clock.gap.unwrap_or(policy.gap),
                fold: clock.fold.unwrap_or(policy.fold),
            },
            pauses_in_host_fold: protected && clock.cron_tz.is_some() && clock.fold.is_none(),
            schedule,
            clock,
            gaps: OnceLock::new(),
            fires: OnceLock::new(),
        }
    }

    pub fn pattern(&self) -> Option<&Pattern> {
        self.schedule.pattern()
    }

    fn own_search(&self) -> Option<&Spec> {
        if self.clock.gap.is_some() || self.clock.fold.is_some() {
            return None;
        }
        self.schedule.calendar.as_deref()
    }

    /// The starts strictly after `after`. An interval is counted from `after`.
    pub fn starts(&self, after: i64) -> Box<dyn Iterator<Item = Start> + '_> {
        let plain = |at| Start {
            at,
            mark: Mark::Plain,
        };
        match (&self.schedule.kind, self.own_search()) {
            (Kind::Boot(_), _) => Box::new(std::iter::empty()),
            (&Kind::Every(seconds), _) => {
                let instants = (1..)
                    .map(move |round: i64| after.saturating_add(round.saturating_mul(seconds)));
                Box::new(
                    instants
                        .take_while(|at| *at <= civil::END_OF_TIME)
                        .map(plain),
                )
            }
            (Kind::Wall(_), Some(spec)) => {
                let next = move |micros: &i64| systemd_search::next(spec, &self.zone, *micros).ok();
                // A timer can ask for a million starts a second, which nothing could follow.
                let later = move |micros: &i64| next(&(micros + MICROS / 10 - 1));
                let instants = std::iter::successors(next(&(after * MICROS)), later)
                    .map(|micros| micros.div_euclid(MICROS));
                Box::new(instants.map(|at| Start {
                    at,
                    mark: self.pass_of(at),
                }))
            }
            (Kind::Wall(pattern), None) => {
                let starts = WallStarts::new(pattern, &self.zone, self.policy, after);
                // A yearly job can fall into the host's fold every year, so the search needs an end.
                let starts = starts.take_while(move |start| {
                    !self.pauses_in_host_fold || start.at < after + 36_525 * DAY
                });
                Box::new(starts.filter(|start| !self.is_paused(start.at)))
            }
        }
    }

    fn pass_of(&self, at: i64) -> Mark {
        let before = self.zone.offset(at - 3 * HOUR);
        let now = self.zone.offset(at);
        let after = self.zone.offset(at + 3 * HOUR);
        if after < now && self.zone.offset(at + now - after) == after {
            Mark::FirstPass
        } else if before > now && self.zone.offset(at + now - before) == before {
            Mark::SecondPass
        } else {
            Mark::Plain
        }
    }

    fn is_paused(&self, at: i64) -> bool {
        self.pauses_in_host_fold && self.clock.host.instant(self.clock.host.wall(at)) != at
    }

    pub fn next(&self, after: i64) -> Option<i64> {
        self.starts(after).next().map(|start| start.at)
    }

    /// Whether any start lies ahead. The answer is kept, so `now` must not change between calls.
    pub fn ever_fires(&self, now: i64) -> bool {
        let searched = |pattern: &Pattern| {
            *self
                .fires
                .get_or_init(|| pattern.next(self.zone.wall(now) + 1).is_some())
        };
        self.pattern().is_none_or(|pattern| {
            (pattern.per_day() > 0 && pattern.days.surely_recur()) || searched(pattern)
        })
    }

    /// How systemd's search ends when counted from `after`: true if it fails rather than finds nothing.
    pub fn stalls_after(&self, after: i64) -> bool {
        self.own_search().is_some_and(|spec| {
            systemd_search::next(spec, &self.zone, after * MICROS) == Err(End::Stalled)
        })
    }

    /// Whether the starts can differ from the set of wall-clock times far from any clock change.
    pub fn is_irregular(&self) -> bool {
        self.own_search().is_some_and(Spec::is_irregular)
    }

    /// The shortest and the longest distance between starts, leaving clock changes aside.
    pub fn gaps(&self) -> Option<(i64, i64)> {
        *self.gaps.get_or_init(|| match &self.schedule.kind {
            Kind::Wall(pattern) => pattern.gaps(),
            Kind::Every(seconds) => Some((*seconds, *seconds)),
            Kind::Boot(_) => None,
        })
    }

    /// The shortest distance between starts.
    pub fn period(&self) -> Option<i64> {
        self.gaps().map(|(shortest, _)| shortest)
    }

    /// The period if it is under a day, without looking at the calendar where the times of day decide.
    pub fn period_within_a_day(&self) -> Option<i64> {
        let once_a_day = self.pattern().is_some_and(|pattern| pattern.per_day() <= 1);
        if once_a_day {
            None
        } else {
            self.period().filter(|period| *period < DAY)
        }
    }

    /// What the next two clock changes do to this schedule. Changes that touch no match are left out.
    pub fn effects(&self, now: i64) -> impl Iterator<Item = Effect> + '_ {
        let own = self
            .zone
            .coming_changes(now)
            .filter_map(|change| self.effect(change));
        let host_folds = self
            .pauses_in_host_fold
            .then(|| self.clock.host.coming_changes(now))
            .into_iter()
            .flatten();
        own.chain(
            host_folds
                .filter(|change| !change.is_gap())
                .filter_map(|change| self.host_fold_effect(change)),
        )
    }

    fn matches_in(&self, walls: std::ops::Range<i64>) -> Option<(i64, i64)> {
        let pattern = self.pattern()?;
        let mut hours = (walls.start.div_euclid(HOUR)..=(walls.end - 1).div_euclid(HOUR))
            .map(|hour| hour.rem_euclid(24));
        if !hours.any(|hour| pattern.hours & 1 << hour != 0) {
            return None;
        }
        let first = pattern
            .next(walls.start)
            .filter(|first| *first < walls.end)?;
        Some((first, pattern.count(walls)))
    }

    pub fn effect(&self, change: Change) -> Option<Effect> {
        let window = change.window();
        let (first, matches) = self.matches_in(window.clone())?;
        let also_due =
            |wall| i64::from(self.pattern().is_some_and(|pattern| pattern.contains(wall)));
        let outcome = match (change.is_gap(), self.policy.gap) {
            (true, Gap::Skip) => Outcome::Lost,
            (true, Gap::EachAtEnd) => Outcome::Moved(window.end, matches + also_due(window.end)),
            (true, Gap::OnceAtEnd) => Outcome::Moved(window.end, 1),
            (true, Gap::OldOffset) => {
                let wall = first + change.after - change.before;
                Outcome::Moved(wall, 1 + also_due(wall))
            }
            (false, _)
                if self.policy.fold == Fold::Both && !self.is_paused(first - change.after) =>
            {
                Outcome::Twice
            }
            (false, _) => Outcome::Once(self.policy.fold),
        };
        Some(Effect {
            change,
            matches,
            first,
            outcome,
        })
    }

    fn host_fold_effect(&self, change: Change) -> Option<Effect> {
        let start = self.zone.wall(change.at);
        // Where the job's own clock repeats too, the first pass has already run.
        if self.zone.instant(start) != change.at {
            return None;
        }
        let (first, matches) = self.matches_in(start..start + change.before - change.after)?;
        Some(Effect {
            change,
            matches,
            first,
            outcome: Outcome::LostInHostFold,
        })
    }
}
