//! Sorts the documents of a YAML or JSON file by what they declare.

use super::cron_line::Shape;
use super::reader::Opened;
use super::{Body, Document, Reader, ansible, crontab, manifest, workflow};
use crate::model::{FileId, Place, Text};
use crate::syntax::yaml::{self, Node};

/// Aliases can make a small document into an endless tree, so each search through one is bounded.
pub const MOST_ITEMS: usize = 100_000;

pub fn read_in_part<'a>(file: FileId) -> Document<'a> {
    Document { file, jobs: Vec::new(), body: Body::Skipped("a document in it was read only as far as 100,000 items") }
}

pub fn read<'a>(reader: &Reader<'a>, file: FileId, each: &mut dyn FnMut(Document<'a>)) {
    let opened = reader.open(file);
    let documents = yaml::documents(opened.text, reader.arena);
    let mut tasks = Vec::new();
    for document in &documents {
        manifest::read(reader, &opened, document, each);
        let mut found = tasks.len();
        if let Some(root) = document.root {
            let mut budget = MOST_ITEMS;
            ansible::collect(root, None, &mut tasks, &mut budget);
            if budget == 0 {
                each(read_in_part(file));
            }
            if root.str_at("kind") == Some("ConfigMap") {
                for pair in root.get("data").iter().flat_map(|data| data.pairs()) {
                    if let Some(lines) = embedded_lines(&opened, pair.node) {
                        crontab::read(reader, &opened, lines, pair.key.value, &Place::Elsewhere, true, each);
                    }
                }
            } else if root.at("on.schedule").is_some() {
                each(workflow::read(reader, &opened, root));
                found = usize::MAX;
            }
        }
        let path = &reader.run.source(file).path;
        let declares_jobs =
            found != tasks.len() || (path.contains(".github/workflows/") && document.text.value.contains("cron:"));
        if let Some((span, error)) = document.error.as_ref().filter(|_| declares_jobs && opened.template.is_none()) {
            each(Document {
                file,
                jobs: Vec::new(),
                body: Body::Unreadable(
                    *span,
                    format!("the YAML is broken, so the rest of it was not checked: {error}"),
                ),
            });
        }
    }
    if !tasks.is_empty() {
        each(ansible::read(reader, &opened, &tasks));
    }
}

/// A ConfigMap value that is a crontab. It is read in place, since cron ignores indentation.
fn embedded_lines<'a>(opened: &Opened<'a>, node: Node<'a>) -> Option<Vec<crontab::Line<'a>>> {
    let value = node.text()?;
    let written = opened.text.range(node.span.range());
    let body: Text = match written.value.starts_with('|') {
        true => written.from(written.value.find('\n')? + 1),
        false if written.value.starts_with(['"', '\'', '>']) => value,
        false => written,
    };
    let lines = crontab::split(body, false, true);
    let is_job =
        |line: &&crontab::Line| matches!(line.shape, Shape::Job(columns) if crate::discover::is_job_line(&columns));
    let (jobs, junk) =
        (lines.iter().filter(is_job).count(), lines.iter().filter(|line| matches!(line.shape, Shape::Junk)).count());
    (jobs > 0 && jobs >= junk && !value.value.starts_with("#!")).then_some(lines)
}
