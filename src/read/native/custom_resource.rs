//! Kubernetes resources other than CronJobs that hold schedules.

use super::reader::Opened;
use super::service_schedule::{self, Parts};
use super::{Body, Document, Reader, declarations};
use crate::lang::Value;
use crate::lang::value::{self, Flavor};
use crate::lang::yaml::Node;
use crate::model::{Declaration, Span, Text, scheduler};
use crate::schedule::Dialect;
use crate::text::{Quoting, Traced};

/// Their schedules belong to something else: a chart's values, a schema, or a policy's examples.
const CARRIERS: [&str; 7] = [
    "HelmRelease",
    "Application",
    "ApplicationSet",
    "CustomResourceDefinition",
    "Kustomization",
    "Component",
    "HelmChart",
];

pub struct Resource<'a> {
    pub root: Node<'a>,
}

pub fn read<'a>(
    reader: &Reader<'a>,
    opened: &Opened<'a>,
    root: Node<'a>,
    extent: Span,
) -> Option<Document<'a>> {
    let (kind, api) = (
        root.str_at("kind").unwrap_or_default(),
        root.str_at("apiVersion").unwrap_or_default(),
    );
    let group = api.split_once('/').map_or("", |(group, _)| group);
    if CARRIERS.contains(&kind) || (kind.is_empty() && root.get("periodics").is_none()) {
        return None;
    }
    let describes = |row: &&Declaration| {
        row.kind.as_deref() == Some(kind) && row.group.as_deref().is_none_or(|own| own == group)
    };
    let rows = Vec::from_iter(declarations::all(reader.context.settings).filter(describes));
    if rows.is_empty() && !group.contains('.') {
        return None;
    }
    // Its origins lead to the text that is being read, rather than past it to the written files.
    let text = Traced::written(&opened.text.value[extent.range()], extent, Quoting::None);
    let resource = value::parse(&text, Flavor::Go);
    let text_of = |value: &Value| {
        let written = opened.text.range(value.span()?.range());
        let own = value.scalar()?.as_str();
        Some(if written.value == own {
            written
        } else {
            written.decoded_as(reader.keep(own))
        })
    };
    let (name, mut jobs) = (root.str_at("metadata.name").unwrap_or(kind), Vec::new());
    let mut add = |parts: Parts<'a>, label: &str, fate| {
        let mut job = service_schedule::lower(reader, opened, parts);
        (job.extent, job.name) = (
            extent,
            if label.is_empty() {
                name
            } else {
                reader.keep(format!("{name} {label}").trim())
            },
        );
        job.fate.meet(fate);
        jobs.push(job);
    };
    for row in &rows {
        for found in declarations::find(row, &resource) {
            let (Some(schedule), Ok(dialect)) =
                (text_of(&found.schedule), Dialect::named(&row.dialect))
            else {
                continue;
            };
            let label = row
                .schedule
                .rsplit('.')
                .next()
                .filter(|last| matches!(*last, "start" | "end"))
                .unwrap_or(&found.label);
            let (zone, command) = (text_of(&found.zone), text_of(&found.command));
            // k8up draws the time of `@daily-random` itself.
            let schedule = schedule
                .value
                .strip_suffix("-random")
                .map_or(schedule, |plain| schedule.part(plain));
            add(
                Parts {
                    scheduler: &scheduler::SERVICE,
                    dialect,
                    schedule,
                    zone,
                    command,
                    refusal: found.refusal,
                },
                label,
                found.fate,
            );
        }
    }
    for (owner, schedule, _) in if rows.is_empty() {
        declarations::guess(&resource.get("spec"))
    } else {
        Vec::new()
    } {
        let ((zone, fate), schedule): (_, Option<Text>) =
            (declarations::beside(&owner), text_of(&schedule));
        let dialect = declarations::guessed_dialect(schedule?.value);
        add(
            Parts {
                scheduler: &scheduler::UNKNOWN,
                dialect,
                schedule: schedule?,
                zone: text_of(&zone),
                command: None,
                refusal: None,
            },
            "",
            fate,
        );
    }
    let is_list = kind.is_empty();
    if let Some(periodics) = root.get("periodics").filter(|_| is_list) {
        for job in &mut jobs {
            let index = periodics
                .items()
                .partition_point(|item| item.span.start <= job.span.start);
            let item = periodics.items()[index.saturating_sub(1)];
            (job.extent, job.name) = (item.span, item.str_at("name").unwrap_or_default());
        }
    }
    (!jobs.is_empty()).then(|| Document {
        input: opened.input,
        jobs,
        body: Body::Resource(Resource { root }),
    })
}
