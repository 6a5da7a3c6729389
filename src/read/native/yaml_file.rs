//! Sorts the documents of a YAML or JSON file by what they declare.

use super::{Body, Document, Reader, custom_resource, declarations, manifest, workflow};
use crate::lang::yaml;
use crate::model::{Input, Settings, SkipReason};
use crate::read::census;
use crate::read::mentions::Mentions;

/// Aliases can make a small document into an endless tree, so each search through one is bounded.
pub const MOST_ITEMS: usize = 100_000;

pub fn read_in_part(input: &Input) -> Document<'_> {
    Document::without_jobs(
        input,
        Body::Skipped(SkipReason::Unread(
            "a document in it was read only as far as 100,000 items".into(),
        )),
    )
}

/// Schemas and dashboards are large and speak of schedules, so it pays not to parse them.
fn may_declare_jobs(document: &str, settings: &Settings) -> bool {
    let kind = document
        .lines()
        .find_map(|line| line.strip_prefix("kind: "));
    let is_only_data = matches!(
        kind.map(str::trim_end),
        Some("CustomResourceDefinition" | "ConfigMap" | "Secret")
    );
    if is_only_data || !Mentions::in_bytes(document.as_bytes()).service_job() {
        return false;
    }
    // The table of declarations is read only for a document that has none of the usual keys.
    ["kind", "apiVersion", "on", "cron"]
        .iter()
        .any(|key| may_have_key(document, key))
        || declarations::all(settings)
            .filter_map(|row| row.key.as_ref())
            .any(|key| may_have_key(document, key))
}

fn may_have_key(document: &str, key: &str) -> bool {
    memchr::memmem::find_iter(document.as_bytes(), key).any(|at| {
        !document[..at].ends_with(|c: char| c.is_ascii_alphanumeric() || c == '_')
            && document[at + key.len()..]
                .trim_start_matches(['"', '\''])
                .trim_ascii_start()
                .starts_with(':')
    })
}

pub fn read<'a>(reader: &Reader<'a>, input: &'a Input, each: &mut dyn FnMut(Document<'a>)) {
    let mut has_jobs = false;
    read_documents(reader, input, &mut |document| {
        has_jobs = true;
        each(document);
    });
    if !has_jobs && holds_stray_schedule(reader, input) {
        each(Document::without_jobs(
            input,
            Body::Skipped(SkipReason::Unread(census::UNFOLLOWED.into())),
        ));
    }
}

/// A file whose text goes into a job is accounted for by that job.
fn holds_stray_schedule(reader: &Reader, input: &Input) -> bool {
    let context = reader.context;
    let text = &context.source(input.file).text;
    input.deployment.is_none()
        && census::holds_schedule(text.as_bytes(), &[])
        && !census::is_earlier_report(text)
        && !text.contains("CustomResourceDefinition")
        && !census::is_undeployed(context.tree.entry(input.written).in_project())
        && !context.inputs.draw_on(context.tree, input.written)
}

fn read_documents<'a>(reader: &Reader<'a>, input: &'a Input, each: &mut dyn FnMut(Document<'a>)) {
    let opened = reader.open(input);
    for text in yaml::split(opened.text)
        .filter(|text| may_declare_jobs(text.value, reader.context.settings))
    {
        let document = yaml::document(text, reader.arena);
        if manifest::read(reader, &opened, &document, each) {
            continue;
        }
        let found =
            document
                .root
                .and_then(|root| match (workflow::Workflow { root }).schedule_key() {
                    Some(_) => Some(workflow::read(reader, &opened, root)),
                    None => custom_resource::read(reader, &opened, root, text.span),
                });
        let declares_jobs = found.is_some()
            || (input.path.contains(".github/workflows/") && text.value.contains("cron:"));
        found.into_iter().for_each(&mut *each);
        if let Some((span, error)) = document.error
            && declares_jobs
            && opened.is_exact(text.span)
        {
            let why = format!("the YAML is broken, so the rest of it was not checked: {error}");
            each(Document::without_jobs(input, Body::Unreadable(span, why)));
        }
    }
}
