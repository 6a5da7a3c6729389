//! Crontabs in the data of a ConfigMap.

use crate::lang::value::{self, Flavor};
use crate::model::{FileKind, Input, Place, Span, Text};
use crate::read::discover::is_job_line;
use crate::read::native::cron_line::{self, Shape};
use crate::text::FileTree;

/// `input` is YAML.
pub fn crontabs(tree: &FileTree, input: &Input) -> Vec<Input> {
    let source = tree.source(input.file);
    let may_hold_one = |text: &str| text.contains("ConfigMap") && has_job_line(text);
    if !may_hold_one(&source.text) {
        return Vec::new();
    }
    let documents = source
        .text
        .split("\n---")
        .filter(|document| may_hold_one(document));
    let objects = documents.map(|document| {
        value::parse(
            &source.traced(Span::new(
                input.file,
                crate::text::range_in(&source.text, document),
            )),
            Flavor::Go,
        )
    });
    let entries = objects
        .filter(|object| object.string_at("kind") == "ConfigMap")
        .flat_map(|object| object.get("data").entries());
    let tables = entries.filter(|(_, content)| {
        content
            .scalar()
            .is_some_and(|text| is_crontab(text.as_str()))
    });
    tables
        .map(|(key, content)| {
            // Which daemon reads it is not known, so its last line is given the benefit of the doubt.
            let table = content.text().between("", "\n").with_lone_holes_as_lines();
            let path = format!("{}/{}", input.path, key.as_str());
            Input {
                file: tree.derive(input.written, table),
                kind: FileKind::Crontab(Place::Elsewhere),
                path,
                ..input.clone()
            }
        })
        .collect()
}

/// A test on the YAML as it is written, which spares the parser most ConfigMaps.
fn has_job_line(yaml: &str) -> bool {
    let has_mark = |line: &&str| memchr::memchr2(b'*', b'@', line.as_bytes()).is_some();
    let lines = yaml
        .lines()
        .filter(has_mark)
        .flat_map(|line| line.split("\\n"))
        .filter(has_mark);
    lines
        .flat_map(|line| [line, line.split_once(": ").map_or("", |(_, value)| value)])
        .map(|line| line.trim_start_matches([' ', '"', '\'']))
        .any(
            |line| matches!(cron_line::shape(Text::whole(0, line), true), Shape::Job(columns) if is_job_line(&columns)),
        )
}

pub fn is_crontab(text: &str) -> bool {
    let shapes = || {
        text.lines()
            .map(|line| cron_line::shape(Text::whole(0, line), true))
    };
    let jobs = shapes()
        .filter(|shape| matches!(shape, Shape::Job(columns) if is_job_line(columns)))
        .count();
    jobs > 0
        && !text.starts_with("#!")
        && jobs
            >= shapes()
                .filter(|shape| matches!(shape, Shape::Junk))
                .count()
}
