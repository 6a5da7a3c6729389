//! Values that look like a job's settings and that no template reads.

use super::chart::Chart;
use crate::lang::Value;
use crate::model::{ProblemKind, Severity, say};
use crate::read::deploy::Drafts;
use crate::read::native::declarations;
use crate::text::prose::excerpt;
use crate::text::{Origin, Traced};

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
    let (scene, charts) = (drafts.scene, chart.all());
    if !drafts.target.is_complete
        || !rendered
            .iter()
            .any(|text| text.as_str().contains("kind: CronJob"))
    {
        return;
    }
    let texts = Vec::from_iter(
        charts
            .iter()
            .flat_map(|chart| &chart.templates)
            .map(|file| scene.text(*file)),
    );
    let names = |text: &str, key: &str| {
        text.match_indices(key).any(|(at, _)| {
            text[..at].ends_with(['.', '"'])
                && !text[at + key.len()..].starts_with(char::is_alphanumeric)
        })
    };
    let written = foldhash::HashSet::from_iter(
        rendered
            .iter()
            .flat_map(|text| text.map().origins(0..text.len()))
            .filter_map(|(_, origin)| match origin {
                Origin::Written(span, _) => Some(span.before()),
                _ => None,
            }),
    );
    let mut known = foldhash::HashMap::default();
    for (owner, schedule, _) in declarations::guess(values) {
        for (key, value) in owner.entries() {
            let is_schedule = value.span() == schedule.span() && value.scalar().is_some();
            let is_on = key.as_str() == "enabled" && value.is_filled() == Some(true);
            let matters = is_schedule
                || (SETTINGS.contains(&key.as_str().to_lowercase().as_str())
                    && !is_on
                    && (key.as_str() == "enabled" || value.is_filled() == Some(true)));
            let Some(span) = key
                .span()
                .filter(|span| matters && !written.contains(&span.before()))
            else {
                continue;
            };
            let is_named = *known
                .entry(key.as_str().to_owned())
                .or_insert_with(|| texts.iter().any(|text| names(text, key.as_str())));
            let is_in_use = |value: &Value| {
                value
                    .span()
                    .is_some_and(|span| written.contains(&span.before()))
            };
            if !is_named && !is_in_use(&value) && (is_schedule || is_in_use(&schedule)) {
                let detail = say(format!(
                    "no template of the chart reads `{}`, so this value changes nothing",
                    excerpt(key.as_str())
                ));
                let template = rendered.iter().find_map(|text| {
                    text.part(&text.as_str()[text.as_str().find("schedule:")?..][..9])
                        .span()
                });
                let detail = template.into_iter().fold(detail, |detail, span| {
                    detail.related(span, "a template's schedule")
                });
                drafts.problem(
                    ProblemKind::UnusedValue,
                    Severity::Warning,
                    span,
                    detail.help("use the key that the templates read, or pass this one on in the CronJob's template"),
                );
            }
        }
    }
}
