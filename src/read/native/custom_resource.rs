//! Kubernetes resources other than CronJobs that hold schedules.

use super::declarations::Found;
use super::reader::Opened;
use super::service_schedule::{self, Parts};
use super::{Body, Document, Reader, declarations};
use crate::lang::Value;
use crate::lang::value::{self, Flavor};
use crate::lang::yaml::Node;
use crate::model::{Declaration, Fate, Job, Span, Text, scheduler};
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
    let kind = root.str_at("kind").unwrap_or_default();
    if CARRIERS.contains(&kind) {
        return None;
    }
    let group = root
        .str_at("apiVersion")
        .and_then(|api| api.split_once('/'))
        .map_or("", |(group, _)| group);
    let describes = |row: &&Declaration| match &row.key {
        Some(key) => kind.is_empty() && root.get(key).is_some(),
        None => {
            row.kind.as_deref() == Some(kind) && row.group.as_deref().is_none_or(|own| own == group)
        }
    };
    let rows = Vec::from_iter(declarations::all(reader.context.settings).filter(describes));
    // Only the groups of custom resources have a dot.
    if rows.is_empty() && (kind.is_empty() || !group.contains('.')) {
        return None;
    }
    // Its origins lead to the text that is being read, rather than past it to the written files.
    let text = Traced::written(&opened.text.value[extent.range()], extent, Quoting::None);
    let resource = value::parse(&text, Flavor::Go);
    let name = root.str_at("metadata.name").unwrap_or(kind);
    let lowering = Lowering {
        reader,
        opened,
        root,
        extent,
        name,
    };
    let jobs = if rows.is_empty() {
        lowering.guessed_jobs(&resource)
    } else {
        rows.iter()
            .flat_map(|row| lowering.declared_jobs(row, &resource))
            .collect()
    };
    (!jobs.is_empty()).then(|| Document {
        input: opened.input,
        jobs,
        body: Body::Resource(Resource { root }),
    })
}

struct Lowering<'r, 'a> {
    reader: &'r Reader<'a>,
    opened: &'r Opened<'a>,
    root: Node<'a>,
    extent: Span,
    name: &'a str,
}

impl<'a> Lowering<'_, 'a> {
    fn declared_jobs(&self, row: &Declaration, resource: &Value) -> Vec<Job<'a>> {
        let found = declarations::find(row, resource).into_iter();
        found
            .filter_map(|found| self.declared_job(row, found))
            .collect()
    }

    fn declared_job(&self, row: &Declaration, found: Found) -> Option<Job<'a>> {
        let written = self.text_of(&found.schedule)?;
        let without_suffix = row
            .random_suffix
            .as_ref()
            .and_then(|suffix| written.value.strip_suffix(suffix));
        let parts = Parts {
            scheduler: &scheduler::SERVICE,
            dialect: Dialect::named(&row.dialect).ok()?,
            schedule: without_suffix.map_or(written, |plain| written.part(plain)),
            zone: self.text_of(&found.zone),
            command: self.text_of(&found.command),
            refusal: found.refusal,
            terms: found.terms,
        };
        let mut job = self.job(parts, found.fate);
        if row.name.is_some() {
            job.name = self.text_of(&found.name).map_or("", |name| name.value);
            job.extent = self.item_around(row, job.span).unwrap_or(self.extent);
        } else if !found.label.is_empty() {
            job.name = self
                .reader
                .keep(format!("{} {}", self.name, found.label).trim());
        }
        Some(job)
    }

    /// The item of the list that the path of a row's schedule leads through.
    fn item_around(&self, row: &Declaration, schedule: Span) -> Option<Span> {
        let (list, _) = row.schedule.rsplit_once('.')?;
        let items = self.root.at(list)?.items();
        let after = items.partition_point(|item| item.span.start <= schedule.start);
        Some(items.get(after.checked_sub(1)?)?.span)
    }

    fn guessed_jobs(&self, resource: &Value) -> Vec<Job<'a>> {
        let mut jobs = Vec::new();
        for (owner, schedule, _) in declarations::guess(&resource.get("spec")) {
            let Some(schedule) = self.text_of(&schedule) else {
                continue;
            };
            let (zone, fate) = declarations::beside(&owner);
            let parts = Parts {
                scheduler: &scheduler::UNKNOWN,
                dialect: declarations::guessed_dialect(schedule.value),
                schedule,
                zone: self.text_of(&zone),
                command: None,
                refusal: None,
                terms: Default::default(),
            };
            jobs.push(self.job(parts, fate));
        }
        jobs
    }

    fn job(&self, parts: Parts<'a>, fate: Fate) -> Job<'a> {
        let mut job = service_schedule::lower(self.reader, self.opened, parts);
        job.extent = self.extent;
        job.name = self.name;
        job.fate.meet(fate);
        job
    }

    fn text_of(&self, value: &Value) -> Option<Text<'a>> {
        let written = self.opened.text.range(value.span()?.range());
        let own = value.scalar()?.as_str();
        Some(if written.value == own {
            written
        } else {
            written.decoded_as(self.reader.keep(own))
        })
    }
}
