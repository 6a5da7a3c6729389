//! The virtual clock: one queue of steps for all jobs.

use super::event::{Event, Reason};
use super::plan::{Missed, Plan, Scheduler};
use super::{Scenario, controller};
use crate::model::Overlap;
use crate::schedule::civil::DAY;
use crate::text::digest;
use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};

/// At one instant, steps happen in this order.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Step {
    Finish,
    Down,
    Up,
    /// A start by the calendar.
    Due,
    /// A start counted from a boot, a start or a finish.
    Elapsed,
    /// A start whose delay is over.
    Launch,
    /// A waiting start may go ahead.
    Release,
    /// A start has waited for its lock as long as it will.
    GiveUp,
}

/// Time, step, job, and a value: a run's number, an epoch or a due time.
type Entry = Reverse<(i64, Step, u32, i64)>;

struct State<'a> {
    calendars: Vec<std::iter::Peekable<Box<dyn Iterator<Item = crate::schedule::Start> + 'a>>>,
    /// The number and due time of each running copy, oldest first.
    running: VecDeque<(i64, i64)>,
    /// Starts that an outage or a running copy holds up.
    held: VecDeque<i64>,
    gate: usize,
    last_due: i64,
    /// The wall-clock day on which anacron last ran it.
    stamp: Option<i64>,
    delayed: bool,
    /// Intervals that were counted from before this epoch are void.
    epoch: i64,
}

/// What keeps runs apart: one job's own rule, or a lock that several share.
#[derive(Default)]
struct Gate {
    running: usize,
    queue: VecDeque<(usize, i64)>,
}

struct Engine<'a> {
    plans: &'a [Plan],
    scenario: &'a Scenario,
    states: Vec<State<'a>>,
    gates: Vec<Gate>,
    steps: BinaryHeap<Entry>,
    now: i64,
    booted: i64,
    down: bool,
    runs: i64,
    tell: &'a mut dyn FnMut(Event),
}

/// Tells every event in order of time.
pub fn play(plans: &[Plan], scenario: &Scenario, tell: &mut dyn FnMut(Event)) {
    let mut gate_of = foldhash::HashMap::default();
    let states = plans.iter().enumerate().map(|(job, plan)| State {
        calendars: plan
            .timings
            .iter()
            .map(|timing| {
                timing
                    .starts(scenario.from - i64::from(timing.pattern().is_some()))
                    .peekable()
            })
            .collect(),
        running: VecDeque::new(),
        held: VecDeque::new(),
        gate: plan
            .lock
            .map_or(job, |lock| *gate_of.entry(lock).or_insert(job)),
        last_due: scenario.from
            - i64::from(plan.timings.iter().all(|timing| timing.pattern().is_some())),
        stamp: None,
        delayed: false,
        epoch: 0,
    });
    let states = states.collect();
    let gates = plans.iter().map(|_| Gate::default()).collect();
    let now = scenario.from;
    let mut engine = Engine {
        plans,
        scenario,
        states,
        gates,
        steps: BinaryHeap::new(),
        now,
        booted: now,
        down: false,
        runs: 0,
        tell,
    };
    let outages = scenario.joined_outages();
    if scenario.boots && outages.first().is_none_or(|outage| outage.start > now) {
        engine.add(now, Step::Up, 0, 0);
    } else {
        // A timer that counts from its last run has been running, and is taken to be due now.
        let counts_on = |job: &usize| {
            !plans[*job].after_boot.is_empty()
                && plans[*job]
                    .after_start
                    .or(plans[*job].after_finish)
                    .is_some()
        };
        for job in (0..plans.len()).filter(counts_on) {
            engine.add(now, Step::Elapsed, job, 0);
        }
    }
    for outage in outages {
        engine.add(outage.start.max(now), Step::Down, 0, 0);
        engine.add(outage.end, Step::Up, 0, 0);
    }
    (0..plans.len()).for_each(|job| engine.add_next_due(job));
    while let Some(Reverse((time, step, job, value))) = engine.steps.pop() {
        engine.now = time;
        engine.take(step, job as usize, value);
    }
}

impl Engine<'_> {
    fn add(&mut self, time: i64, step: Step, job: usize, value: i64) {
        if time <= self.scenario.until {
            self.steps.push(Reverse((time, step, job as u32, value)));
        }
    }

    fn say(&mut self, job: usize, scheduled: i64, reason: Reason) {
        (self.tell)(Event {
            time: self.now,
            job,
            scheduled,
            reason,
            copies: self.states[job].running.len(),
        });
    }

    /// Triggers of one timer that meet give one start; one crontab line that is due twice gives two.
    fn add_next_due(&mut self, job: usize) {
        let calendars = &mut self.states[job].calendars;
        if let Some(next) = calendars
            .iter_mut()
            .filter_map(|calendar| Some(calendar.peek()?.at))
            .min()
        {
            for calendar in calendars {
                calendar.next_if(|start| start.at == next);
            }
            self.add(next, Step::Due, job, next);
        }
    }

    fn take(&mut self, step: Step, job: usize, value: i64) {
        match step {
            Step::Finish => self.finish(job, value),
            Step::Down => self.go_down(),
            Step::Up => {
                self.down = false;
                self.booted = self.now;
                (0..self.plans.len()).for_each(|job| self.come_up(job));
            }
            Step::Due => {
                self.add_next_due(job);
                self.due(job, Reason::Due);
            }
            Step::Elapsed if self.down => {}
            Step::Elapsed if value == self.states[job].epoch => self.due(job, Reason::Due),
            Step::Elapsed
                if value < 0
                    && self.plans[job]
                        .after_boot
                        .contains(&(self.now - self.booted)) =>
            {
                self.due(job, Reason::Boot)
            }
            Step::Elapsed => {}
            Step::Launch => {
                self.states[job].delayed = false;
                let was_lost = self.down || (self.booted > value && self.runs_on_host(job));
                if was_lost {
                    self.fall_into_outage(job, value)
                } else {
                    self.attempt(job, value, Reason::Delayed)
                }
            }
            Step::Release if !self.down => self.release(job),
            Step::Release => {}
            Step::GiveUp => {
                let queue = &mut self.gates[self.states[job].gate].queue;
                if let Some(index) = queue.iter().position(|waiting| *waiting == (job, value)) {
                    queue.remove(index);
                    self.say(job, value, Reason::Busy);
                }
            }
        }
    }

    fn runs_on_host(&self, job: usize) -> bool {
        !matches!(
            self.plans[job].scheduler,
            Scheduler::Described | Scheduler::Kubernetes(_)
        )
    }

    fn due(&mut self, job: usize, reason: Reason) {
        let plan = &self.plans[job];
        let now = self.now;
        let mut delay = 0;
        if let Scheduler::Anacron(days, seconds) = plan.scheduler {
            let today = plan.timings[0].zone.wall(now).div_euclid(DAY);
            if self.states[job]
                .stamp
                .is_some_and(|stamp| today - stamp < days)
            {
                return;
            }
            self.states[job].stamp = if self.down {
                self.states[job].stamp
            } else {
                Some(today)
            };
            delay = seconds;
        }
        if plan.jitter > 0 {
            let draw = digest::of(&plan.name)
                ^ digest::mixed(self.scenario.seed ^ (job as u64) << 32)
                ^ if plan.jitter_is_stable { 0 } else { now as u64 };
            delay += (digest::mixed(draw) % plan.jitter as u64) as i64;
        }
        if self.down {
            self.fall_into_outage(job, now);
        } else if plan.scheduler == Scheduler::Systemd && self.states[job].delayed {
            self.say(job, now, Reason::DuringDelay);
        } else if delay > 0 {
            self.states[job].delayed = true;
            self.add(now + delay, Step::Launch, job, now);
        } else {
            self.attempt(job, now, reason);
        }
    }

    fn fall_into_outage(&mut self, job: usize, due: i64) {
        match self.plans[job].missed {
            Missed::Skip => self.say(job, due, Reason::Down),
            Missed::Once => self.hold_only(job, due),
            Missed::All => self.states[job].held.push_back(due),
        }
    }

    fn hold_only(&mut self, job: usize, due: i64) {
        self.drop_held(job, Reason::Superseded);
        self.states[job].held.push_back(due);
    }

    fn drop_held(&mut self, job: usize, reason: Reason) {
        while let Some(due) = self.states[job].held.pop_front() {
            self.say(job, due, reason);
        }
    }

    fn attempt(&mut self, job: usize, mut due: i64, mut reason: Reason) {
        let plan = &self.plans[job];
        let gate = &self.gates[self.states[job].gate];
        let is_busy =
            gate.running > 0 || (plan.overlap == Overlap::Queue && !gate.queue.is_empty());
        if is_busy && plan.overlap == Overlap::Postpone {
            self.hold_only(job, due);
            if reason != Reason::Released {
                self.say(job, due, Reason::Waits);
            }
            return;
        }
        if let (Scheduler::Kubernetes(version), Some(timing)) =
            (plan.scheduler, plan.timings.first())
        {
            match controller::overdue(
                timing,
                version,
                self.states[job].last_due,
                plan.deadline,
                self.now,
            ) {
                Ok((latest, too_many)) => {
                    (due, reason) = (
                        latest,
                        if too_many {
                            Reason::CaughtUpAfterTooMany
                        } else {
                            reason
                        },
                    )
                }
                Err(why) => return self.say(job, due, why),
            }
        } else if plan
            .deadline
            .is_some_and(|deadline| self.now - due > deadline)
        {
            return self.say(job, due, Reason::TooLate);
        }
        match plan.overlap {
            Overlap::Skip if is_busy && plan.patience.is_none() => {
                return self.say(job, due, Reason::Busy);
            }
            Overlap::Skip | Overlap::Queue if is_busy => {
                if let Some(seconds) = plan.patience {
                    self.add(self.now + seconds, Step::GiveUp, job, due);
                }
                self.gates[self.states[job].gate]
                    .queue
                    .push_back((job, due));
                return self.say(job, due, Reason::Waits);
            }
            Overlap::Replace => self.end_all(job, Reason::Replaced),
            Overlap::Postpone => self.drop_held(job, Reason::Superseded),
            _ => {}
        }
        self.start(job, due, reason);
    }

    fn start(&mut self, job: usize, due: i64, reason: Reason) {
        let plan = &self.plans[job];
        let state = &mut self.states[job];
        self.runs += 1;
        state.running.push_back((self.runs, due));
        state.last_due = due;
        state.epoch += 1;
        self.gates[state.gate].running += 1;
        let epoch = state.epoch;
        let lasts = plan
            .runtime
            .unwrap_or(1)
            .min(plan.timeout.unwrap_or(i64::MAX));
        self.say(job, due, reason);
        self.add(self.now.saturating_add(lasts), Step::Finish, job, self.runs);
        for period in plan.after_start.iter() {
            self.add(self.now + period, Step::Elapsed, job, epoch);
        }
    }

    fn end_oldest(&mut self, job: usize, reason: Reason) {
        if let Some((_, due)) = self.states[job].running.pop_front() {
            self.gates[self.states[job].gate].running -= 1;
            self.say(job, due, reason);
        }
    }

    fn end_all(&mut self, job: usize, reason: Reason) {
        (0..self.states[job].running.len()).for_each(|_| self.end_oldest(job, reason));
    }

    /// A job's runs are equally long, so a run that was not killed is the oldest when it ends.
    fn finish(&mut self, job: usize, run: i64) {
        let plan = &self.plans[job];
        let state = &self.states[job];
        if state
            .running
            .front()
            .is_none_or(|(oldest, _)| *oldest != run)
        {
            return;
        }
        let epoch = state.epoch;
        let is_awaited = !state.held.is_empty() || !self.gates[state.gate].queue.is_empty();
        self.end_oldest(
            job,
            if plan
                .timeout
                .is_some_and(|limit| limit < plan.runtime.unwrap_or(1))
            {
                Reason::TimedOut
            } else {
                Reason::Done
            },
        );
        for period in plan.after_finish.iter() {
            self.add(self.now + period, Step::Elapsed, job, epoch);
        }
        if is_awaited {
            self.add(self.now, Step::Release, job, 0);
        }
    }

    fn release(&mut self, job: usize) {
        let gate = &mut self.gates[self.states[job].gate];
        if gate.running == 0
            && let Some((waiting, due)) = gate.queue.pop_front()
        {
            self.start(waiting, due, Reason::Released);
        } else if let Some(due) = self.states[job].held.pop_front() {
            self.attempt(job, due, Reason::Released);
        }
    }

    fn go_down(&mut self) {
        self.down = true;
        for job in 0..self.plans.len() {
            if !self.runs_on_host(job) {
                continue;
            }
            self.end_all(job, Reason::HostDown);
            self.states[job].epoch += 1;
            if self.plans[job].missed == Missed::Skip {
                self.drop_held(job, Reason::Down);
            }
            for (waiting, due) in std::mem::take(&mut self.gates[self.states[job].gate].queue) {
                self.say(waiting, due, Reason::Down);
            }
        }
    }

    fn come_up(&mut self, job: usize) {
        let plan = &self.plans[job];
        for seconds in plan.after_boot.iter() {
            self.add(self.now.saturating_add(*seconds), Step::Elapsed, job, -1)
        }
        // A scheduler that makes only the latest start has nothing to make up when one is due this very second.
        let is_due_now = || {
            plan.timings.iter().any(|timing| {
                timing.pattern().is_some() && timing.next(self.now - 1) == Some(self.now)
            })
        };
        if plan.missed == Missed::Once && plan.scheduler != Scheduler::Described && is_due_now() {
            return self.drop_held(job, Reason::Superseded);
        }
        for due in std::mem::take(&mut self.states[job].held) {
            self.attempt(job, due, Reason::CaughtUp);
        }
    }
}
