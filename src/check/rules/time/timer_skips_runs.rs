use crate::check::rules::prelude::*;
use crate::schedule::Timing;

/// A wall-clock time that matches but that systemd's search passes over.
pub fn first_lost(timing: &Timing, now: i64) -> Option<i64> {
    if !timing.is_irregular() {
        return None;
    }
    let pattern = timing.pattern()?;
    let wall = timing.zone.wall(now);
    let reach = timing.gaps()?.1.min(40 * DAY);
    let today = civil::datetime(wall);
    let month = |ahead: u32| civil::month_start(today.year().into(), today.month() as u32 + ahead);
    // Matches are lost only where two fields carry at once.
    [
        wall - wall.rem_euclid(HOUR) + HOUR,
        wall - wall.rem_euclid(DAY) + DAY,
        month(1),
        month(2),
    ]
    .into_iter()
    .find_map(|boundary| {
        let due = pattern.next(boundary)?;
        let at = timing.zone.instant(due);
        let found = timing
            .starts(at - reach.min(timing.period()? * 200) - 1)
            .map(|start| start.at)
            .find(|start| *start >= at)?;
        (found != at && timing.zone.offset(at - DAY) == timing.zone.offset(found + DAY))
            .then_some(due)
    })
}

pub fn job(job: &Job, out: &mut Reporter) {
    for (trigger, timing, _) in job.patterns() {
        let Some(lost) = first_lost(timing, out.context.settings.now) else {
            continue;
        };
        let Some(field) = timing
            .schedule
            .fields
            .iter()
            .rfind(|field| field.step.is_some_and(|step| step.open))
        else {
            continue;
        };
        out.report(Warning, trigger.text.span, || {
            let text = trigger.text.range(field.range.clone());
let high = field.unit.bounds().1;
            let bounded = text.value.replacen('/', &format!("..{high}/"), 1);
            say(format!(
                "systemd loses the matches that follow an overshoot of this uneven step, such as {}",
                civil::moment(lost)
            ))
            .help(format!("bound the step, as in `{bounded}`, or use one that divides the field"))
            .fix(Fix::replace(text, bounded))
        });
    }
}
