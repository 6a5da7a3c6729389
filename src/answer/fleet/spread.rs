//! A flatter timetable. Only start minutes move, each within its hour, and as few as will do.

use crate::check::Depth;
use crate::check::analysis::{Arenas, Keep, analyze};
use crate::check::crowd::load::{Group, ROUNDING};
use crate::check::crowd::{Load, Measure, Member};
use crate::check::edit::{self, Draft, Effect, Proposal};
use crate::check::spelling;
use crate::model::{Context, Edit, Job, Settings, Span, Text, Trigger};
use crate::read::Project;
use crate::schedule::pattern::members as bits;
use crate::schedule::spelling::{Style, calendar_field, cron_field};
use crate::schedule::{Kind, Pattern, Schedule, Timing, Unit, convert};
use foldhash::{HashMap, HashSet};
use std::sync::Arc;

/// Where jobs start at more seconds of the minute than this, a year of them is too large, and minutes are evened out.
const MOST_SLOTS_PER_MINUTE: usize = 4;

/// Each refused move pins its job, and the others are arranged again.
const MOST_ATTEMPTS: usize = 50;

pub struct Spread {
    pub draft: Draft,
    pub peak_before: u64,
    pub peak_after: u64,
}

/// Moves the jobs of the project in memory.
pub fn spread(project: &mut Project, settings: &Settings) -> Spread {
    let peak_before = present_peak(project, settings);
    let mut pinned = HashSet::default();
    let mut draft = Draft::default();
    for _ in 0..MOST_ATTEMPTS {
        let mut arenas = Arenas::default();
        let analysis = analyze(
            project,
            settings,
            &mut arenas,
            Depth::JobsOnly,
            Keep::Everything,
        );
        let moves = propose(project.context(settings), &analysis.jobs, &pinned);
        let round = edit::apply(project, settings, &moves, &mut draft);
        if round.applied.len() == moves.len() {
            break;
        }
        let applied = HashSet::from_iter(round.applied);
        let others = moves
            .iter()
            .enumerate()
            .filter(|(position, _)| !applied.contains(position));
        pinned.extend(others.map(|(_, proposal)| proposal.edits[0].span));
        draft.take_back(project, settings, draft.files.keys().copied());
        draft = Draft::default();
    }
    Spread {
        draft,
        peak_before,
        peak_after: present_peak(project, settings),
    }
}

fn peak(members: &[Member], now: i64) -> u64 {
    Load::of_starts(members, now)
        .peak()
        .map_or(0, |(starts, _)| starts)
}

fn present_peak(project: &Project, settings: &Settings) -> u64 {
    let mut members = analyze(
        project,
        settings,
        &mut Arenas::default(),
        Depth::JobsOnly,
        Keep::Nothing,
    )
    .members;
    members.retain(|member| member.is_selected);
    peak(&members, settings.now)
}

/// `pinned` holds the written places that must stay as they are.
fn propose(context: Context, jobs: &[Job], pinned: &HashSet<Span>) -> Vec<Proposal> {
    let mut members = Vec::new();
    let mut movable = Vec::new();
    let mut uses = HashMap::<_, usize>::default();
    for job in jobs {
        for trigger in &job.triggers {
            *uses
                .entry(real_place(context, trigger.text.span))
                .or_default() += 1;
        }
        for member in Member::all_of(context, job) {
            movable.push(
                job.triggers
                    .first()
                    .filter(|trigger| may_move(context, job, trigger, pinned)),
            );
            members.push(member);
        }
    }
    // A schedule that several jobs read, as in a chart's values, cannot move for one of them alone.
    for (member, trigger) in members.iter_mut().zip(&movable) {
        member.movable = trigger.is_some() && uses[&real_place(context, member.span)] == 1;
    }
    let now = context.settings.now;
    let peak_before = peak(&members, now);
    // Going on until nothing improves is what makes a second run change nothing.
    while flatten(&mut members, now) {}
    if peak(&members, now) > peak_before {
        return Vec::new();
    }
    members
        .iter()
        .zip(movable)
        .filter_map(|(member, trigger)| moved(context, trigger?, member.timing.pattern()?))
        .collect()
}

fn moved(context: Context, trigger: &Trigger, pattern: &Pattern) -> Option<Proposal> {
    let old = trigger
        .timing()
        .filter(|old| old.pattern() != Some(pattern))?;
    let intended = respelled(trigger.text, &old.schedule, pattern)?;
    Some(Proposal {
        edits: vec![spelling::in_written_files(context.tree, &intended)?],
        intended: vec![intended],
        subjects: vec![trigger.text.span],
        resolves: None,
        effect: Effect::NewBehaviour,
    })
}

/// The same for every way to one piece of text, through a link or a template.
fn real_place(context: Context<'_>, span: Span) -> (&str, u32) {
    let written = context.tree.written(span).span;
    let entry = context.tree.entry(written.file);
    (entry.link.as_deref().unwrap_or(&entry.path), written.start)
}

fn may_move(context: Context, job: &Job, trigger: &Trigger, pinned: &HashSet<Span>) -> bool {
    if job.triggers.len() != 1 {
        return false;
    }
    let Some((_, timing, pattern)) = job.patterns().next() else {
        return false;
    };
    let schedule = &timing.schedule;
    // Cron treats a job whose minute begins with `*` differently when the clock changes.
    let hour_is_starred = schedule
        .field(Unit::Hour)
        .is_none_or(|hour| trigger.text.value[hour.range.clone()].starts_with('*'));
    let changes_policy = schedule.dialect.daemon.is_some()
        && schedule.wildcard
        && !hour_is_starred
        && pattern.hours & 0b1111 != 0
        && !(timing.zone_known && timing.zone.name == "UTC");
    let is_free = !job.notes.pinned
        && job.notes.hosts == 1
        && job.policy.jitter.value() == Some(0)
        && trigger.guarded.is_none();
    is_free
        && !changes_policy
        && schedule.quirks.is_empty()
        && shifts(pattern.minutes).count() > 1
        && respelled(trigger.text, schedule, pattern)
            .and_then(|edit| spelling::in_written_files(context.tree, &edit))
            .is_some_and(|edit| !pinned.contains(&edit.span))
}

fn respelled(text: Text, old: &Schedule, new: &Pattern) -> Option<Edit> {
    let minutes: Vec<_> = bits(new.minutes).collect();
    let (target, text) = match (old.field(Unit::Minute), old.dialect.grammar) {
        (Some(field), Some(grammar)) => {
            let keeps_star = text.value[field.range.clone()].starts_with('*');
            (
                text.range(field.range.clone()),
                cron_field(
                    &minutes,
                    (0, 59),
                    Style {
                        steps: grammar.steps,
                        star_steps: keeps_star,
                    },
                ),
            )
        }
        (Some(field), None) => (
            text.range(field.range.clone()),
            calendar_field(&minutes, (0, 59), true),
        ),
        // A shorthand is written out, which would lose a zone that follows it.
        (None, _) if text.value.contains(char::is_alphabetic) && text.value.contains(' ') => {
            return None;
        }
        (None, _) => (text, convert::exact_line(new, old.dialect)?),
    };
    target.verbatim.then_some(Edit {
        span: target.span,
        text,
    })
}

/// The moves that keep every minute in its hour, nearest first and beginning with none.
fn shifts(minutes: u64) -> impl Iterator<Item = i64> {
    let range = -i64::from(minutes.trailing_zeros())..=59 - i64::from(minutes.max(1).ilog2());
    std::iter::once(0)
        .chain((1..60).flat_map(|distance| [distance, -distance]))
        .filter(move |shift| range.contains(shift))
}

/// The load in every slot of every distinct day.
struct Board<'l> {
    load: &'l Load,
    /// Per class, its parts with the first cell of their day.
    parts: Vec<Vec<(usize, crate::check::crowd::calendar::Part)>>,
    cells: Vec<f64>,
}

impl Board<'_> {
    fn cells_of(&self, group: &Group, shift: i64) -> Vec<usize> {
        let starts: Vec<_> = group
            .times
            .times()
            .map(|start| self.load.slots_of(start + shift * 60, group.width))
            .collect();
        let in_part = |(first, part): &(usize, crate::check::crowd::calendar::Part)| {
            let (slots, onto) = self.load.slots_in(part);
            let first = *first;
            starts.iter().flat_map(move |start| {
                (start.start.max(slots.start)..start.end.min(slots.end))
                    .map(move |slot| first + onto + slot - slots.start)
            })
        };
        self.parts[group.class]
            .iter()
            .flat_map(in_part)
            .filter(|cell| *cell < self.cells.len())
            .collect()
    }

    /// Places as many of `wanted` members as fit under `target`, and says how many.
    fn place(
        &self,
        loads: &mut [f64],
        group: &Group,
        shift: i64,
        wanted: usize,
        target: f64,
    ) -> usize {
        let cells = self.cells_of(group, shift);
        let share = group.weight / group.members.len() as f64;
        let highest = cells.iter().map(|cell| loads[*cell]).fold(0.0, f64::max);
        let count = if cells.is_empty() {
            wanted
        } else {
            wanted.min(((target - highest) / share + ROUNDING).max(0.0) as usize)
        };
        for cell in cells {
            loads[cell] += share * count as f64;
        }
        count
    }

    /// The members that must move, and how far, if all fit under `target`. With `stay_first`, none moves to make room.
    fn arrange(
        &self,
        groups: &[&Group],
        target: f64,
        stay_first: bool,
    ) -> Option<Vec<(usize, i64)>> {
        let mut loads = self.cells.clone();
        let mut moves = Vec::new();
        let stay = |group: &&Group| {
            if stay_first {
                self.place(&mut loads, group, 0, group.members.len(), target)
            } else {
                0
            }
        };
        let staying: Vec<usize> = groups.iter().map(stay).collect();
        for (group, placed) in groups.iter().zip(staying) {
            let mut waiting = &group.members[placed..];
            let mut shifts = shifts(group.times.minutes);
            while !waiting.is_empty() {
                let shift = shifts.next()?;
                let (placed, rest) =
                    waiting.split_at(self.place(&mut loads, group, shift, waiting.len(), target));
                if shift != 0 {
                    moves.extend(placed.iter().map(|member| (*member, shift)));
                }
                waiting = rest;
            }
        }
        Some(moves)
    }

    /// The moves that give the lowest peak under `enough`, if there is one.
    fn moves_to_lowest_peak(&self, groups: &[&Group], mut enough: u64) -> Vec<(usize, i64)> {
        let arranged = |target: u64| {
            [true, false]
                .into_iter()
                .find_map(|stay_first| self.arrange(groups, target as f64, stay_first))
        };
        let mut too_low = 0;
        let highest = enough;
        let mut best = Vec::new();
        while too_low + 1 < enough {
            let target = (too_low + enough) / 2;
            match arranged(target) {
                Some(moves) => (enough, best) = (target, moves),
                None => too_low = target,
            }
        }
        // Near the lowest peak each further start costs many moves. A quarter of the jobs is too many for a small gain.
        let movable: usize = groups.iter().map(|group| group.members.len()).sum();
        let is_worth_it = |moves: &Vec<_>, target: u64| {
            moves.len() <= 50
                || (moves.len() * 4) as u64 * highest <= 2 * movable as u64 * (highest - target)
                || target * 2 <= highest
        };
        if is_worth_it(&best, enough) {
            return best;
        }
        (enough + 1..highest)
            .find_map(|target| {
                self.arrange(groups, target as f64, true)
                    .filter(|moves| is_worth_it(moves, target))
            })
            .unwrap_or_default()
    }
}

/// Lowers the highest load that any movable member meets. False if that cannot be done.
fn flatten(members: &mut [Member], now: i64) -> bool {
    let mut load = Load::of_starts(members, now);
    if load.slots_per_minute() > MOST_SLOTS_PER_MINUTE {
        load = Load::new(members, now, Measure::StartsPerMinute, None);
    }
    let is_movable = |group: &Group| members[group.members[0]].movable;
    let mut board = Board {
        load: &load,
        parts: vec![Vec::new(); load.groups_of.len()],
        cells: Vec::new(),
    };
    load.sweep(
        &|group| !is_movable(&load.groups[group]),
        &mut |day, loads| {
            for part in day.parts.iter() {
                board.parts[part.class as usize].push((board.cells.len(), *part));
            }
            board.cells.extend(loads);
        },
    );
    let mut groups: Vec<_> = load
        .groups
        .iter()
        .filter(|group| is_movable(group))
        .collect();
    groups.sort_by_key(|group| (std::cmp::Reverse(group.times.per_day()), group.members[0]));
    let mut present = board.cells.clone();
    for group in &groups {
        board.place(&mut present, group, 0, group.members.len(), f64::MAX);
    }
    let highest = groups
        .iter()
        .flat_map(|group| board.cells_of(group, 0))
        .map(|cell| present[cell])
        .fold(0.0, f64::max);
    // Nobody wants to review a long diff for a gain of less than a twentieth.
    let highest = (highest - ROUNDING).ceil() as u64;
    let best = board.moves_to_lowest_peak(&groups, highest - highest / 20);
    for (index, shift) in &best {
        let old = &members[*index].timing;
        let mut schedule = old.schedule.clone();
        if let Kind::Wall(pattern) = &mut schedule.kind {
            pattern.minutes = pattern.minutes.rotate_left(shift.rem_euclid(64) as u32);
        }
        members[*index].timing = Arc::new(Timing::new(schedule, old.clock.clone()));
    }
    !best.is_empty()
}
