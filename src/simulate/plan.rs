//! How one job behaves, reduced to what the virtual clock needs.

use crate::model::{Format, Job, Overlap, Run};
use crate::schedule::civil::DAY;
use crate::schedule::{Kind, Pattern, Schedule, Timing};
use serde::Deserialize;
use std::rc::Rc;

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
    pub timings: Vec<Rc<Timing>>,
    /// Seconds after a boot, after the last start and after the last finish at which it is due.
    pub after_boot: Vec<i64>,
    pub after_start: Option<i64>,
    pub after_finish: Option<i64>,
    pub runtime: Option<i64>,
    pub timeout: Option<i64>,
    pub overlap: Overlap,
    /// Equal for jobs that take one lock.
    pub lock: Option<u64>,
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
            missed: Missed::Skip,
            deadline: None,
            jitter: 0,
            jitter_is_stable: false,
        }
    }

    /// The plan, or why the job takes no part.
    pub fn of_job(run: Run, job: &Job) -> Result<Plan, &'static str> {
        match job.timings().next() {
            _ if job.rejected => return Err("its scheduler rejects it"),
            _ if job.dormant => return Err("it is suspended, disabled or stands aside"),
            None => return Err("its schedule is not known"),
            Some(_) => {}
        }
        let scheduler = match job.format {
            Format::Timer => Scheduler::Systemd,
            Format::CronJob => Scheduler::Kubernetes(run.settings.kubernetes_version),
            Format::Workflow => Scheduler::Described,
            _ => Scheduler::Cron,
        };
        let mut plan = Plan {
            runtime: job.runtime,
            timeout: job.timeout.value().flatten(),
            overlap: job.overlap.value().unwrap_or(Overlap::Allow),
            lock: crate::fleet::lock_of(run, job).map(Into::into),
            missed: if job.catch_up.value() == Some(true) { Missed::Once } else { Missed::Skip },
            deadline: job.deadline.value().flatten(),
            jitter: job.jitter.value().unwrap_or(0),
            jitter_is_stable: job.jitter_is_stable,
            ..Plan::new(job.label().into_owned(), scheduler)
        };
        for (key, timing) in job.triggers.iter().filter_map(|trigger| Some((trigger.key, trigger.timing()?))) {
            match timing.schedule.kind {
                Kind::Every(period) if matches!(job.format, Format::Anacron | Format::Script) => {
                    plan.run_by_anacron(timing, period, job.delay)
                }
                Kind::Every(period) if key == "OnUnitActiveSec" => plan.after_start = Some(period),
                Kind::Every(period) if key == "OnUnitInactiveSec" => plan.after_finish = Some(period),
                _ => plan.add(timing),
            }
        }
        Ok(plan)
    }

    pub fn add(&mut self, timing: &Rc<Timing>) {
        match timing.schedule.kind {
            Kind::Boot(seconds) => self.after_boot.push(seconds),
            _ => self.timings.push(Rc::clone(timing)),
        }
    }

    /// anacron looks at each boot and once a day: first at 07:30 on Debian, and at 03:01 beside cronie.
    fn run_by_anacron(&mut self, timing: &Timing, period: i64, delay: i64) {
        let dialect = timing.schedule.dialect;
        let (hour, minute) = if dialect.daemons().all(|daemon| daemon.modern_anacron) { (3, 1) } else { (7, 30) };
        let daily = Pattern { hours: 1 << hour, minutes: 1 << minute, ..Pattern::default() };
        self.timings.push(Rc::new(Timing::new(Schedule::of(dialect, Kind::Wall(daily)), timing.clock.clone())));
        self.after_boot.push(0);
        (self.scheduler, self.missed) = (Scheduler::Anacron(period / DAY, delay), Missed::Skip);
    }

    pub(super) fn most_starts(&self, seconds: i64) -> i64 {
        let of_timing = |timing: &Rc<Timing>| match timing.pattern() {
            Some(pattern) => pattern.per_day() * (seconds / DAY + 1),
            None => seconds / timing.period().unwrap_or(DAY),
        };
        self.timings
            .iter()
            .map(of_timing)
            .chain(self.after_start.iter().chain(&self.after_finish).map(|period| seconds / period))
            .sum()
    }
}
