use crate::check::rules::prelude::*;

pub fn job(job: &Job, out: &mut Reporter) {
    let Some(runtime) = job.notes.runtime else {
        return;
    };
    let takes = || format!("a run takes {}", prose::duration(runtime));
    if let Some((Limit::Seconds(limit), span)) = job.policy.timeout.explicit()
        && (1..runtime).contains(&limit)
    {
        return out.report(Warning, span, || {
            say(format!(
                "{}, and is killed after {}",
                takes(),
                prose::duration(limit)
            ))
            .help("raise the limit")
        });
    }
    // These triggers count from the end of a run.
    let counts_from_end = job
        .triggers
        .iter()
        .any(|trigger| trigger.key == "OnUnitInactiveSec");
    let Some(period) = job
        .period()
        .filter(|period| runtime > *period && !counts_from_end)
    else {
        return;
    };
    let rounds = (runtime - 1) / period + 1;
    out.report(Warning, job.span, || {
        let result = match job.policy.overlap.value() {
            Some(Overlap::Allow) => format!("up to {rounds} copies run at once"),
            Some(Overlap::Skip) => {
                format!(
                    "{} of every {rounds} starts {} skipped",
                    rounds - 1,
                    if rounds == 2 { "is" } else { "are" }
                )
            }
            Some(Overlap::Postpone) => "each run starts late, as soon as the last one ends".into(),
            Some(Overlap::Queue) => "waiting copies queue without bound".into(),
            Some(Overlap::Replace) => "each run is killed by the next before it finishes".into(),
            None => "runs overlap unless something prevents it".into(),
        };
        say(format!(
            "{} but starts are {} apart: {result}",
            takes(),
            prose::duration(period)
        ))
        .help("start the job less often, or make it faster")
    });
}
