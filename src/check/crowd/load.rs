//! The expected load at every moment of the coming year. Work grows with distinct schedules, never with pairs of jobs.

use super::Member;
use super::calendar::{self, Class, Day, LONGEST_REACH, Part};
use super::profile::Profile;
use crate::schedule::civil::{DAY, MINUTE};
use crate::schedule::pattern::members as bits;
use crate::schedule::{Pattern, Zone};
use foldhash::{HashMap, HashMapExt};
use smallvec::SmallVec;
use std::ops::Range;
use std::sync::Arc;

/// Crowds that are reported, and those that are looked at to find them.
const MOST_CROWDS: usize = 10;
const MOST_ROUNDS: usize = 20;
/// Room for this many is made at the start.
const USUAL_GROUPS: usize = 7_000;
pub const ROUNDING: f64 = 1e-6;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Measure {
    StartsPerSecond,
    StartsPerMinute,
    Running,
}

/// Members that load the same moments.
pub struct Group {
    pub class: usize,
    /// Only the times of day; the days are the class's.
    pub times: Pattern,
    /// The seconds that one start loads.
    pub width: i64,
    pub weight: f64,
    pub members: SmallVec<[usize; 2]>,
}

pub struct Load {
    pub groups: Vec<Group>,
    pub days: Vec<Day>,
    /// Per class, the indices of its groups.
    pub groups_of: Vec<Vec<usize>>,
    /// The seconds of a minute at which anything starts. A peak begins at a start, so no other second is a slot.
    columns: u64,
}

pub struct Crowd {
    pub members: Vec<usize>,
    pub starts: u64,
    pub at: i64,
}

/// The seconds that one start loads, and by how much.
fn footprint(member: &Member, measure: Measure) -> (i64, f64) {
    let hosts = f64::from(member.hosts);
    let spread = i64::from(member.spread);
    let runtime = i64::from(member.runtime);
    match measure {
        Measure::StartsPerSecond => (spread, member.share()),
        Measure::StartsPerMinute => {
            let per_minute = member
                .timing
                .pattern()
                .map_or(1, |pattern| pattern.seconds.count_ones());
            (
                spread,
                hosts * f64::from(per_minute) / ((spread + MINUTE - 1) / MINUTE) as f64,
            )
        }
        Measure::Running => (
            spread.max(runtime),
            hosts * runtime as f64 / spread.max(runtime) as f64,
        ),
    }
}

impl Load {
    pub fn of_starts(members: &[Member], now: i64) -> Load {
        Load::new(members, now, Measure::StartsPerSecond, None)
    }

    /// `view` is the zone in which the caller will name moments.
    pub fn new(members: &[Member], now: i64, measure: Measure, view: Option<&Zone>) -> Load {
        let room = members.len().min(USUAL_GROUPS);
        let mut groups = Vec::<Group>::with_capacity(room);
        let mut classes = Vec::<Class>::new();
        let mut columns = 0;
        let mut by_address = HashMap::with_capacity(room);
        let mut by_value = HashMap::with_capacity(room);
        let mut class_of = HashMap::default();
        for (index, member) in members.iter().enumerate() {
            let timing = &member.timing;
            let (width, weight) = footprint(member, measure);
            let Some(pattern) = timing
                .pattern()
                .filter(|pattern| weight > 0.0 && pattern.per_day() > 0)
            else {
                continue;
            };
            let width = width.min(LONGEST_REACH);
            let group = *by_address
                .entry((Arc::as_ptr(timing), width, member.movable))
                .or_insert_with(|| {
                    let class = *class_of
                        .entry((&timing.zone.name, timing.policy.fold, &pattern.days))
                        .or_insert_with(|| {
                            classes.push(Class {
                                zone: timing.zone.clone(),
                                fold: timing.policy.fold,
                                days: pattern.days.clone(),
                                reach: DAY,
                            });
                            classes.len() - 1
                        });
                    let seconds = if measure == Measure::StartsPerMinute {
                        1
                    } else {
                        pattern.seconds
                    };
                    *by_value
                        .entry((
                            class,
                            seconds,
                            pattern.minutes,
                            pattern.hours,
                            width,
                            member.movable,
                        ))
                        .or_insert_with(|| {
                            columns |= seconds;
                            classes[class].reach = classes[class].reach.max(DAY + width - 1);
                            let times = Pattern {
                                seconds,
                                minutes: pattern.minutes,
                                hours: pattern.hours,
                                ..Pattern::default()
                            };
                            groups.push(Group {
                                class,
                                times,
                                width,
                                weight: 0.0,
                                members: SmallVec::new(),
                            });
                            groups.len() - 1
                        })
                });
            groups[group].weight += weight;
            groups[group].members.push(index);
        }
        let mut groups_of = vec![Vec::new(); classes.len()];
        for (index, group) in groups.iter().enumerate() {
            groups_of[group.class].push(index);
        }
        Load {
            groups_of,
            groups,
            days: calendar::distinct_days(&classes, now, view),
            columns: columns.max(1),
        }
    }

    pub fn slots_per_minute(&self) -> usize {
        self.columns.count_ones() as usize
    }

    /// The first slot at or after a number of seconds.
    fn slot(&self, seconds: i64) -> usize {
        (seconds / MINUTE) as usize * self.slots_per_minute()
            + (self.columns & ((1 << (seconds % MINUTE)) - 1)).count_ones() as usize
    }

    pub fn slots_of(&self, start: i64, width: i64) -> Range<usize> {
        self.slot(start)..self.slot(start + width)
    }

    /// The slots of a part after its class's midnight, and the slot of the day on which the first falls.
    pub fn slots_in(&self, part: &Part) -> (Range<usize>, usize) {
        let scaled = |minutes: u16| usize::from(minutes) * self.slots_per_minute();
        (scaled(part.from)..scaled(part.to), scaled(part.onto))
    }

    fn seconds_of(&self, slot: usize) -> i64 {
        let column = bits(self.columns)
            .nth(slot % self.slots_per_minute())
            .unwrap_or(0);
        (slot / self.slots_per_minute()) as i64 * MINUTE + i64::from(column)
    }

    /// The profile of some groups of one class.
    fn profile(&self, groups: impl IntoIterator<Item = usize>) -> Profile {
        let groups = groups.into_iter().map(|group| &self.groups[group]);
        Profile::of(
            self.slot(DAY),
            groups.flat_map(|group| {
                group
                    .times
                    .times()
                    .map(|start| (self.slots_of(start, group.width), group.weight))
            }),
        )
    }

    fn profiles(&self, counts: &dyn Fn(usize) -> bool) -> Vec<Profile> {
        self.groups_of
            .iter()
            .map(|groups| self.profile(groups.iter().copied().filter(|group| counts(*group))))
            .collect()
    }

    /// Hands over each distinct day with the load in each of its slots, counting only some groups.
    pub fn sweep(&self, counts: &dyn Fn(usize) -> bool, each: &mut dyn FnMut(&Day, &[f64])) {
        let profiles = self.profiles(counts);
        let mut loads = vec![0.0; self.slot(DAY)];
        for day in &self.days {
            loads.fill(0.0);
            self.add_parts(&profiles, &day.parts, &mut loads);
            each(day, &loads);
        }
    }

    /// Returns the highest load that a sparse part made.
    fn add_parts<'p>(
        &self,
        profiles: &[Profile],
        parts: impl IntoIterator<Item = &'p Part>,
        loads: &mut [f64],
    ) -> f64 {
        let add = |part: &Part| {
            let (slots, onto) = self.slots_in(part);
            profiles[part.class as usize].add(slots, &mut loads[onto..])
        };
        parts.into_iter().map(add).fold(0.0, f64::max)
    }

    /// The highest load of each day. Most days differ only in their sparse parts, so the dense ones are summed once.
    fn daily_peaks(&self, profiles: &[Profile]) -> Vec<f64> {
        let is_dense = |part: &&Part| profiles[part.class as usize].is_dense();
        let mut alike = HashMap::<Vec<&Part>, Vec<usize>>::default();
        for (index, day) in self.days.iter().enumerate() {
            alike
                .entry(day.parts.iter().filter(is_dense).collect())
                .or_default()
                .push(index);
        }
        let mut peaks = vec![0.0; self.days.len()];
        let mut base = vec![0.0; self.slot(DAY)];
        let mut loads = Vec::new();
        for (dense, days) in alike {
            base.fill(0.0);
            self.add_parts(profiles, dense, &mut base);
            let highest = base.iter().fold(
                0.0,
                |highest, load| if *load > highest { *load } else { highest },
            );
            for day in days {
                loads.clone_from(&base);
                let sparse = self.days[day].parts.iter().filter(|part| !is_dense(part));
                peaks[day] = self.add_parts(profiles, sparse, &mut loads).max(highest);
            }
        }
        peaks
    }

    /// The highest load and the first instant that has it.
    fn peak_of(&self, profiles: &[Profile]) -> Option<(f64, i64)> {
        let peaks = self.daily_peaks(profiles);
        let mut loads = vec![0.0; self.slot(DAY)];
        let highest = peaks
            .iter()
            .copied()
            .reduce(f64::max)
            .filter(|highest| *highest > ROUNDING)?;
        let is_highest = |load: &f64| load + ROUNDING >= highest;
        let day = &self.days[peaks.iter().position(is_highest)?];
        self.add_parts(profiles, &day.parts, &mut loads);
        Some((
            highest,
            day.start + self.seconds_of(loads.iter().position(is_highest)?),
        ))
    }

    pub fn peak(&self) -> Option<(u64, i64)> {
        self.peak_of(&self.profiles(&|_| true))
            .map(|(load, at)| (whole(load), at))
    }

    /// The busiest second, and who is in it.
    pub fn worst_crowd(&self) -> Option<Crowd> {
        let (starts, at) = self.peak()?;
        Some(Crowd {
            members: self.members_at(at),
            starts,
            at,
        })
    }

    /// Each group that loads an instant of a distinct day, with how much.
    fn groups_at(&self, at: i64) -> Vec<(usize, f64)> {
        let Some(day) = self
            .days
            .iter()
            .find(|day| (day.start..day.start + DAY).contains(&at))
        else {
            return Vec::new();
        };
        let mut since_midnight = vec![Vec::new(); self.groups_of.len()];
        for part in &day.parts {
            let seconds = at - day.start + (i64::from(part.from) - i64::from(part.onto)) * MINUTE;
            if (i64::from(part.from)..i64::from(part.to)).contains(&seconds.div_euclid(MINUTE)) {
                since_midnight[part.class as usize].push(seconds);
            }
        }
        let loads = self.groups.iter().map(|group| {
            let starts = |&seconds: &i64| match group.width {
                1 => i64::from(seconds < DAY && group.times.has_time(seconds)),
                width => group
                    .times
                    .count_within_day((seconds - width + 1).clamp(0, DAY)..(seconds + 1).min(DAY)),
            };
            group.weight * since_midnight[group.class].iter().map(starts).sum::<i64>() as f64
        });
        loads.enumerate().filter(|(_, load)| *load > 0.0).collect()
    }

    /// The members that load an instant of a distinct day, ascending.
    fn members_at(&self, at: i64) -> Vec<usize> {
        let groups = self.groups_at(at).into_iter();
        let mut members = Vec::from_iter(
            groups.flat_map(|(group, _)| self.groups[group].members.iter().copied()),
        );
        members.sort_unstable();
        members
    }

    /// The worst moments with a load of at least `floor`, each made mostly of jobs that no worse one has.
    pub fn crowds(&self, floor: f64) -> Vec<Crowd> {
        let mut told = vec![false; self.groups.len()];
        let mut crowds = Vec::new();
        let mut profiles = self.profiles(&|_| true);
        for _ in 0..MOST_ROUNDS {
            let Some((new, at)) = self
                .peak_of(&profiles)
                .filter(|(load, _)| load + ROUNDING >= floor)
            else {
                break;
            };
            let groups = self.groups_at(at);
            let mut newly_told = std::collections::BTreeMap::<usize, Vec<usize>>::new();
            for (group, _) in groups
                .iter()
                .filter(|(group, _)| !std::mem::replace(&mut told[*group], true))
            {
                newly_told
                    .entry(self.groups[*group].class)
                    .or_default()
                    .push(*group);
            }
            for (class, groups) in newly_told {
                profiles[class] = profiles[class].without(&self.profile(groups));
            }
            let load: f64 = groups.iter().map(|(_, load)| load).sum();
            if new * 2.0 + ROUNDING >= load {
                crowds.push(Crowd {
                    members: self.members_at(at),
                    starts: whole(load),
                    at,
                });
            }
            if crowds.len() == MOST_CROWDS {
                break;
            }
        }
        crowds.sort_by_key(|crowd| std::cmp::Reverse(crowd.starts));
        crowds
    }
}

/// An expected load as a number of jobs. Anything that starts at all is at least one.
fn whole(load: f64) -> u64 {
    (load.round() as u64).max(1)
}
