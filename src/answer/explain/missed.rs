//! What was missed since a last start, and what the scheduler does about it on coming back.

use crate::answer::simulate::plan::{self, Scheduler};
use crate::answer::simulate::{Happening, Plan, Scenario, play};
use crate::model::Settings;
use crate::schedule::{Timing, civil, dialect};
use crate::text::error::{Error, Result};
use crate::text::prose::counted;
use serde::Serialize;
use std::sync::Arc;

#[derive(Serialize)]
pub struct Missed {
    pub count: usize,
    pub first: Option<String>,
    pub last: Option<String>,
    /// The scheduled instants of the runs that start on return.
    pub starts_on_return: Vec<String>,
    pub description: String,
}

/// The scheduler is taken to be away from just after `last_trigger` until `back`.
pub fn since(
    timing: &Arc<Timing>,
    last_trigger: i64,
    back: i64,
    persistent: bool,
    settings: &Settings,
) -> Result<Missed> {
    if last_trigger > back {
        return Err(Error::usage("`--last-trigger` lies in the future"));
    }
    let own = timing.schedule.dialect;
    let (scheduler, catches_up) = match own {
        _ if own == &dialect::SYSTEMD => (Scheduler::Systemd, persistent),
        _ if own == &dialect::KUBERNETES => {
            (Scheduler::Kubernetes(settings.kubernetes_version), true)
        }
        _ => (Scheduler::Cron, false),
    };
    let mut plan = Plan {
        missed: if catches_up {
            plan::Missed::Once
        } else {
            plan::Missed::Skip
        },
        ..Plan::new(String::new(), scheduler)
    };
    plan.add(timing);
    let plans = [plan];
    let outage = last_trigger..back;
    let scenario = Scenario {
        boots: false,
        from: last_trigger,
        until: back,
        outages: vec![outage],
        seed: 0,
    };
    scenario.check_size(&plans)?;
    let mut count = 0;
    let mut range = None::<(i64, i64)>;
    let mut made_up = Vec::new();
    play(&plans, &scenario, &mut |event| {
        if event.scheduled < back
            && event.scheduled > last_trigger
            && matches!(event.happening(), Happening::Miss | Happening::Start)
        {
            count += 1;
            range = Some(
                range.map_or((event.scheduled, event.scheduled), |(first, last)| {
                    (first.min(event.scheduled), last.max(event.scheduled))
                }),
            );
            if event.happening() == Happening::Start {
                made_up.push(event);
            }
        }
    });
    let moment = |at| timing.zone.moment(at);
    let what = match range {
        None => format!("No start was due since {}.", moment(last_trigger)),
        Some((first, last)) if first == last => {
            format!("The start of {} was missed.", moment(first))
        }
        Some((first, last)) => {
            format!(
                "{} were missed, from {} to {}.",
                counted(count, "start"),
                moment(first),
                moment(last)
            )
        }
    };
    let then = match made_up.first() {
        _ if count == 0 => String::new(),
        Some(event) => format!(
            " On return {} starts one run at once, for {}: {}.",
            own.title,
            moment(event.scheduled),
            event.explanation(&plans[0])
        ),
        None if scheduler == Scheduler::Systemd && !persistent => {
            " Nothing starts on return; with `Persistent=true` (`--persistent`) one run would."
                .into()
        }
        None if own.daemon.is_none() && !catches_up => {
            " What starts on return depends on settings outside the expression.".into()
        }
        None => format!(" On return {} makes none of them up.", own.title),
    };
    let starts_on_return = made_up
        .iter()
        .map(|event| civil::utc(event.scheduled))
        .collect();
    Ok(Missed {
        count,
        first: range.map(|(first, _)| civil::utc(first)),
        last: range.map(|(_, last)| civil::utc(last)),
        starts_on_return,
        description: what + &then,
    })
}
