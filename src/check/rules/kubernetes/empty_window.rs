use crate::check::rules::prelude::*;
use crate::lang::yaml::Node;
use crate::read::native::custom_resource::Resource;
use crate::schedule::Timing;

/// Some weeks of a daily window.
const ENDS_COMPARED: usize = 40;

pub fn resource(resource: &Resource, jobs: &[Job], out: &mut Reporter) {
    let timing = |node: Node| {
        jobs.iter()
            .find(|job| node.span.holds(job.span))
            .and_then(|job| job.timings().next())
    };
    for window in resource
        .root
        .at("spec.triggers")
        .map_or(&[][..], Node::items)
        .iter()
        .filter_map(|trigger| trigger.get("metadata"))
    {
        let Some((start, end)) = window.get("start").zip(window.get("end")) else {
            continue;
        };
        let Some((opens, closes)) = timing(start).zip(timing(end)) else {
            continue;
        };
        let (span, problem, help) = match window
            .get("desiredReplicas")
            .filter(|count| count.text().is_some_and(|count| count.value == "0"))
        {
            _ if opens.pattern() == closes.pattern() => (
                end.span,
                "the window ends when it starts, so it never opens and closes as meant".into(),
                "give `end` a later time",
            ),
            Some(count) => (
                count.span,
                "a window can only raise the count of replicas, so this one scales nothing down"
                    .into(),
                "describe the time in which the workload should run, and set `minReplicaCount: 0`",
            ),
            None => match ends_twice(opens, closes, out.context.settings.now) {
                Some(day) => (
                    end.span,
                    format!(
                        "the window ends on {} without having started, and the scaler takes the \
                         time before an end as inside it",
                        civil::day(day)
                    ),
                    "give `start` and `end` the same days",
                ),
                None => continue,
            },
        };
        out.report(Warning, span, || {
            say(problem).help(help).related(start.span, "its start")
        });
    }
}

/// The first end within some weeks that follows another end with no start between them.
fn ends_twice(opens: &Timing, closes: &Timing, now: i64) -> Option<i64> {
    let ends = Vec::from_iter(
        std::iter::successors(closes.next(now), |end| closes.next(*end)).take(ENDS_COMPARED),
    );
    ends.windows(2)
        .find(|pair| opens.next(pair[0] - 1).is_some_and(|start| start > pair[1]))
        .map(|pair| pair[1])
}
