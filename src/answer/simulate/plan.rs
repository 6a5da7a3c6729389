//! How one job behaves, reduced to what the virtual clock needs.

use crate::model::{Context, Job, Overlap};
use crate::schedule::civil::DAY;
use crate::schedule::{Kind, Pattern, Schedule, Timing};
use serde::Deserialize;
use std::sync::Arc;

/// What becomes of the starts that fall into an outage.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Missed {
    #[default]
    Skip,
    Once,
    All,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Scheduler {
    /// A job from a `--jobs` file. Its runs outlive an outage.
    Described,
    Cron,
    /// With the period in days and the delay in seconds.
    Anacron(i64, i64),
    Systemd,
    /// With the minor version. Its runs outlive an outage of the controller.
    Kubernetes(u32),
}

#[derive(Clone)]
pub struct Plan {
    pub name: String,
    pub scheduler: Scheduler,
    pub timings: Vec<Arc<Timing>>,
    /// Seconds after a boot, after the last start and after the last finish at which it is due.
    pub after_boot: Vec<i64>,
    pub after_start: Option<i64>,
    pub after_finish: Option<i64>,
    pub runtime: Option<i64>,
    pub timeout: Option<i64>,
    pub overlap: Overlap,
    /// Equal for jobs that take one lock.
    pub lock: Option<u64>,
    /// The seconds that a start waits for the lock before it gives up.
    pub patience: Option<i64>,
    pub missed: Missed,
    pub deadline: Option<i64>,
    pub jitter: i64,
    pub jitter_is_stable: bool,
}

impl Plan {
    pub fn new(name: String, scheduler: Scheduler) -> Plan {
        Plan {
            name,
            scheduler,
            timings: Vec::new(),
            after_boot: Vec::new(),
            after_start: None,
            after_finish: None,
            runtime: None,
            timeout: None,
            overlap: Overlap::Allow,
            lock: None,
            patience: None,
            missed: Missed::Skip,
            deadline: None,
            jitter: 0,
            jitter_is_stable: false,
        }
    }

    /// The plan, or why the job takes no part.
    pub fn of_job<'j>(context: Context, job: &'j Job) -> Result<Plan, &'j str> {
        if let Some(reason) = job.fate.reason().or(job
            .timings()
            .next()
            .is_none()
            .then_some("its schedule is not known"))
        {
            return Err(reason);
        }
        let scheduler = match job.scheduler {
            own if own.blocks_while_running => Scheduler::Systemd,
            own if own.advice.deadline.is_some() => {
                Scheduler::Kubernetes(context.settings.kubernetes_version)
            }
            own if own.runs_outlive_it => Scheduler::Described,
            _ => Scheduler::Cron,
        };
        let mut plan = Plan {
            runtime: job.notes.runtime,
            timeout: job.policy.timeout.seconds(),
            overlap: job.policy.overlap.value().unwrap_or(Overlap::Allow),
            lock: crate::check::crowd::lock_of(job).map(Into::into),
            missed: if job.policy.catch_up.value() == Some(true) {
                Missed::Once
            } else {
                Missed::Skip
            },
            patience: job.policy.lock.and_then(|lock| lock.patience),
            deadline: job.policy.deadline.seconds(),
            jitter: job.policy.jitter.value().unwrap_or(0),
            jitter_is_stable: job.policy.jitter_is_stable,
            ..Plan::new(job.label().into(), scheduler)
        };
        for (key, timing) in job
            .triggers
            .iter()
            .filter_map(|trigger| Some((trigger.key, trigger.working()?)))
        {
            match timing.schedule.kind {
                Kind::Every(period)
                    if job.scheduler.counts_days || job.scheduler.borrows_schedule =>
                {
                    plan.run_by_anacron(timing, period, job.policy.delay)
                }
                Kind::Every(period) if key == "OnUnitActiveSec" => plan.after_start = Some(period),
                Kind::Every(period) if key == "OnUnitInactiveSec" => {
                    plan.after_finish = Some(period)
                }
                _ => plan.add(timing),
            }
        }
        Ok(plan)
    }

    pub fn add(&mut self, timing: &Arc<Timing>) {
        match timing.schedule.kind {
            Kind::Boot(seconds) => self.after_boot.push(seconds),
            _ => self.timings.push(Arc::clone(timing)),
        }
    }

    /// anacron looks at each boot and once a day: first at 07:30 on Debian, and at 03:01 beside cronie.
    fn run_by_anacron(&mut self, timing: &Timing, period: i64, delay: i64) {
        let dialect = timing.schedule.dialect;
        let (hour, minute) = if dialect.daemons().all(|daemon| daemon.modern_anacron) {
            (3, 1)
        } else {
            (7, 30)
        };
        let daily = Pattern {
            hours: 1 << hour,
            minutes: 1 << minute,
            ..Pattern::default()
        };
        self.timings.push(Arc::new(Timing::new(
            Schedule::of(dialect, Kind::Wall(daily)),
            timing.clock.clone(),
        )));
        self.after_boot.push(0);
        self.scheduler = Scheduler::Anacron(period / DAY, delay);
        self.missed = Missed::Skip;
    }

    pub(super) fn most_starts(&self, seconds: i64) -> i64 {
        let of_timing = |timing: &Arc<Timing>| match timing.pattern() {
            Some(pattern) => pattern.per_day() * (seconds / DAY + 1),
            None => seconds / timing.period().unwrap_or(DAY),
        };
        self.timings
            .iter()
            .map(of_timing)
            .chain(
                self.after_start
                    .iter()
                    .chain(&self.after_finish)
                    .map(|period| seconds / period),
            )
            .sum()
    }
}
