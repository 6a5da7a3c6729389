//! Values that look like a job's settings and that no template reads.

use super::chart::Chart;
use crate::lang::Value;
use crate::model::{ProblemKind, Span};
use crate::read::deploy::Drafts;
use crate::read::native::declarations;
use crate::text::{Origin, Traced};
use foldhash::{HashMap, HashSet};

/// Beside a schedule, these decide when and whether a job runs.
const SETTINGS: [&str; 6] = [
    "timezone",
    "suspend",
    "concurrencypolicy",
    "startingdeadlineseconds",
    "activedeadlineseconds",
    "enabled",
];

/// A key counts as read if any template names it or its value was written, however that came about.
pub fn report(drafts: &mut Drafts, chart: &Chart, values: &Value, rendered: &[Traced]) {
    // A chart that is not in the project may read anything.
    if !drafts.target.is_complete
        || !rendered
            .iter()
            .any(|text| text.as_str().contains("CronJob"))
    {
        return;
    }
    let project = drafts.project;
    let templates = Vec::from_iter(
        chart
            .all()
            .iter()
            .flat_map(|chart| &chart.templates)
            .map(|file| project.text(*file)),
    );
    let written = written_places(rendered);
    let is_written = |span: Option<Span>| span.is_some_and(|span| written.contains(&span.before()));
    let mut is_named = HashMap::default();
    for (owner, schedule, _) in declarations::guess(values) {
        for (key, value) in owner.entries() {
            let Some(span) = key.span() else { continue };
            let is_schedule = value.span() == schedule.span() && value.scalar().is_some();
            // Beside a schedule that is not read either, only that one is reported.
            let matters = is_schedule
                || (changes_the_job(key.as_str(), &value) && is_written(schedule.span()));
            if !matters || is_written(key.span()) || is_written(value.span()) {
                continue;
            }
            let key = key.as_str().to_owned();
            if !*is_named
                .entry(key.clone())
                .or_insert_with(|| templates.iter().any(|text| names(text, &key)))
            {
                let schedule_in_template = rendered.iter().find_map(schedule_key);
                drafts.problem(
                    span,
                    ProblemKind::UnusedValue {
                        key,
                        schedule_in_template,
                    },
                );
            }
        }
    }
}

/// Whether the job would differ if the setting were read.
fn changes_the_job(key: &str, value: &Value) -> bool {
    let is_on = value.is_filled() == Some(true);
    SETTINGS.contains(&key.to_lowercase().as_str()) && if key == "enabled" { !is_on } else { is_on }
}

/// Where each piece of the rendered texts begins.
fn written_places(rendered: &[Traced]) -> HashSet<Span> {
    let origins = rendered
        .iter()
        .flat_map(|text| text.map().origins(0..text.len()));
    let start = |(_, origin)| match origin {
        Origin::Written(span, _) => Some(span.before()),
        _ => None,
    };
    origins.filter_map(start).collect()
}

/// Also in a branch that does not run, which is why the text is asked.
fn names(template: &str, key: &str) -> bool {
    template.match_indices(key).any(|(at, _)| {
        template[..at].ends_with(['.', '"'])
            && !template[at + key.len()..].starts_with(char::is_alphanumeric)
    })
}

fn schedule_key(rendered: &Traced) -> Option<Span> {
    const KEY: &str = "schedule:";
    let at = rendered.as_str().find(KEY)?;
    rendered.span_of(at..at + KEY.len())
}
