use super::api::schema::{self, Shape};
use super::api::{self, Object};
use crate::check::rules::prelude::*;
use crate::lang::yaml::Pair;

/// The levels whose fields are most often written at another, each with its type.
const LEVELS: [(&str, &str); 4] = [
    ("spec", "CronJobSpec"),
    (JOB, "JobSpec"),
    (POD, "PodSpec"),
    ("containers[]", "Container"),
];
/// A mapping with more unknown fields than this is something else, and the rest would say nothing new.
const STRAYS_SHOWN: usize = 20;

/// What the author of an unknown field evidently meant.
#[derive(Clone, Copy)]
enum Meant {
    /// Another spelling, in the same place.
    Here(&'static str),
    AtLevel {
        path: &'static str,
        field: &'static str,
    },
    /// The field belongs to the mapping around this one.
    FurtherOut(&'static str),
    Inside {
        parent: &'static str,
        field: &'static str,
    },
    /// The same field of a Pod's or a container's `securityContext`.
    InOtherContext(&'static str),
    Unknown,
}

impl Meant {
    fn by(object: Object, key: &str) -> Meant {
        let field_of = |kind: &str| schema::names(kind).find(|name| name.eq_ignore_ascii_case(key));
        if let Some(field) = prose::nearest(key, schema::names(object.kind)) {
            return Meant::Here(field);
        }
        let at_level = LEVELS.iter().find_map(|(path, kind)| {
            Some(Meant::AtLevel {
                path,
                field: field_of(kind)?,
            })
        });
        let is_level = LEVELS.iter().any(|(_, kind)| *kind == object.kind)
            || object.kind.ends_with("TemplateSpec")
            || object.kind == "CronJob";
        if let Some(meant) = at_level
            && is_level
            && key != "name"
        {
            return meant;
        }
        let longer = schema::names(object.kind)
            .find(|name| name.to_lowercase().ends_with(&key.to_lowercase()));
        let inside = schema::fields(object.kind)
            .iter()
            .filter_map(|(parent, shape)| match shape {
                Shape::Object(kind) => Some(Meant::Inside {
                    parent,
                    field: field_of(kind)?,
                }),
                _ => None,
            });
        let inside = { inside }.max_by_key(|meant| matches!(meant, Meant::Inside { parent, .. } if object.node.pair(parent).is_some()));
        match object.kind {
            "SecurityContext" if field_of("PodSecurityContext").is_some() => {
                Meant::InOtherContext("the Pod's")
            }
            "PodSecurityContext" if field_of("SecurityContext").is_some() => {
                Meant::InOtherContext("a container's")
            }
            _ => longer
                .map(Meant::Here)
                .or(inside)
                .or(field_of(object.owner).map(Meant::FurtherOut))
                .unwrap_or(Meant::Unknown),
        }
    }

    fn field(self) -> Option<&'static str> {
        match self {
            Meant::Here(field)
            | Meant::FurtherOut(field)
            | Meant::AtLevel { field, .. }
            | Meant::Inside { field, .. } => Some(field),
            Meant::InOtherContext(_) | Meant::Unknown => None,
        }
    }
}

fn strays<'a>(manifest: &Manifest<'a>) -> Vec<(Object<'a>, &'a Pair<'a>, Meant)> {
    let all = api::objects(manifest)
        .into_iter()
        .flat_map(|object| object.strays().map(move |pair| (object, pair)));
    all.take(STRAYS_SHOWN)
        .map(|(object, pair)| (object, pair, Meant::by(object, pair.key.value)))
        .collect()
}

pub fn is_misplaced(manifest: &Manifest, key: &str) -> bool {
    strays(manifest)
        .iter()
        .any(|(.., meant)| meant.field() == Some(key))
}

pub fn manifest(manifest: &Manifest, _: &Job, out: &mut Reporter) {
    let context = out.context;
    if manifest.error.is_some() {
        return;
    }
    for (object, pair, meant) in strays(manifest) {
        let (help, fix) = repair(manifest, object, pair, meant, context);
        out.refuse(pair.key.span, || {
            let key = excerpt(pair.key.value);
            say(format!(
                "there is no field `{key}` here: the API server rejects the CronJob, or drops the \
                 field if validation is off"
            ))
            .help(help)
            .fix(fix)
        });
    }
    if let Some(suspend) = manifest.literal(JOB, "suspend")
        && suspend.boolean() == Some(true)
    {
        out.report(Warning, suspend.span, || {
            say(
                "this suspends each Job, not the CronJob: suspended Jobs are created on schedule \
                 and pile up",
            )
            .help("move `suspend` beside `schedule`")
        });
    }
}

fn repair(
    manifest: &Manifest,
    object: Object,
    pair: &Pair,
    meant: Meant,
    context: Context,
) -> (String, Option<Fix>) {
    let is_own = pair.merged_by.is_none();
    match meant {
        Meant::Here(field) if is_own && object.node.pair(field).is_none() => {
            (format!("write `{field}`"), Fix::replace(pair.key, field))
        }
        Meant::Here(field) => (format!("write `{field}`"), None),
        Meant::AtLevel { path, field } => {
            let is_free = is_own
                && manifest
                    .root
                    .at(path)
                    .is_some_and(|map| map.pair(field).is_none());
            let slot = if is_free {
                manifest.slot(context, path)
            } else {
                None
            };
            (
                format!("`{field}` belongs under `{path}`"),
                moved(context, pair, field, slot),
            )
        }
        Meant::FurtherOut(field) => (format!("`{field}` belongs one level further out"), None),
        Meant::Inside { parent, field } => (format!("`{field}` belongs under `{parent}`"), None),
        Meant::InOtherContext(whose) => (format!("it belongs in {whose} `securityContext`"), None),
        Meant::Unknown => {
            let fields =
                prose::shortened(&Vec::from_iter(schema::names(object.kind)).join(", "), 120)
                    .to_string();
            (format!("remove it; the fields here are {fields}"), None)
        }
    }
}

/// Only a pair that has its line to itself can be moved.
fn moved(context: Context, pair: &Pair, key: &str, slot: Option<Slot>) -> Option<Fix> {
    let source = context.source(pair.key.span.file);
    let span = pair.key.span.to(pair.node.span);
    let line = source.lines_around(span);
    let is_alone = pair.node.text().is_some()
        && source.slice(line).trim() == source.slice(span)
        && !source.slice(line).contains('\n')
        && (line.end as usize) < source.text.len();
    let slot = slot.filter(|slot| is_alone && !line.holds(slot.at))?;
    Fix::all([
        Some(Fix::edit(
            Span {
                end: line.end + 1,
                ..line
            },
            "",
        )),
        Some(slot.insert(&format!("{key}: {}", source.slice(pair.node.span)))),
    ])
}

pub fn workflow(workflow: &crate::read::native::workflow::Workflow, out: &mut Reporter) {
    if let Some(key) = workflow.schedule_key()
        && key.value != "schedule"
    {
        out.report(Error, key.span, || {
            say(format!(
                "there is no event `{}`, so GitHub rejects the workflow",
                excerpt(key.value)
            ))
            .help("write `schedule`")
            .fix(Fix::replace(key, "schedule"))
        });
    }
    if let Some(schedule) = workflow.root.at("on.schedule")
        && !schedule.is_placeholder()
        && (schedule.items().is_empty()
            || schedule.items().iter().any(|entry| entry.text().is_some()))
        && !matches!(schedule.content, crate::lang::yaml::Content::List([]))
    {
        out.report(Error, schedule.span, || {
            say("`schedule` must be a list of mappings, so GitHub rejects the workflow")
                .help("write each schedule as `- cron: '...'`")
        });
    }
    for pair in workflow
        .entries()
        .iter()
        .flat_map(|entry| entry.pairs())
        .filter(|pair| !matches!(pair.key.value, "cron" | "timezone"))
    {
        let meant = prose::nearest(pair.key.value, ["cron", "timezone"]);
        out.report(Error, pair.key.span, || {
            say(format!(
                "a schedule has no key `{}`, so GitHub rejects the workflow",
                excerpt(pair.key.value)
            ))
            .help(
                meant.map_or("it takes only `cron` and `timezone`".into(), |meant| {
                    format!("write `{meant}`")
                }),
            )
            .fix(meant.and_then(|meant| Fix::replace(pair.key, meant)))
        });
    }
}
