//! Helm: each chart is rendered with its defaults and with each set of values that the project gives it.

mod chart;
mod documents;
mod functions;
mod own_schedulers;
mod releases;
mod render;
mod unread_values;

use super::cache::PerFile;
use super::{Drafts, Output, ProjectFiles, Task};
use crate::lang::Value;
use crate::lang::cursor::Parsed;
use crate::lang::go_template::{self, Template};
use crate::lang::value::Flavor;
use crate::model::{FileId, Form};
use crate::text::{Requests, path};
use chart::Chart;
use releases::Release;
use std::collections::BTreeSet;
use std::sync::{Arc, OnceLock};

/// No more releases are followed from one chart of Argo applications.
const MOST_APPLICATIONS: usize = 500;

/// What the tasks of one project share.
#[derive(Default)]
struct Shared {
    templates: PerFile<Parsed<Template>>,
    releases: OnceLock<Vec<Release>>,
}

/// Parsed templates. Those of one chart are freed with its task, since all of a large repository's take much memory.
struct Templates<'t> {
    chart: &'t str,
    own: PerFile<Parsed<Template>>,
    others: &'t PerFile<Parsed<Template>>,
}

impl Templates<'_> {
    fn get(&self, files: &Requests, file: FileId) -> Arc<Parsed<Template>> {
        let cache = if path::below(self.chart, files.tree.path(file)).is_some() {
            &self.own
        } else {
            self.others
        };
        cache.get(file, || go_template::parse(&files.traced(file)))
    }
}

fn is_values_file(name: &str) -> bool {
    let stem = path::stem(name);
    matches!(path::suffix(name), "yaml" | "yml")
        && (stem.starts_with("values") || stem.ends_with("values"))
}

pub fn tasks(project: ProjectFiles) -> Vec<Task> {
    let charts = BTreeSet::from_iter(
        project
            .files()
            .filter_map(|(_, name)| name.strip_suffix("/Chart.yaml")),
    );
    let shared = Arc::new(Shared::default());
    let mut tasks = Vec::new();
    for chart in charts.iter().copied() {
        let shared = shared.clone();
        let outer = path::ancestors(chart)
            .find(|above| charts.contains(above) && chart[above.len()..].starts_with("/charts/"));
        let is_selected = |chart: &str| {
            project.tree.selects(false, chart)
                || project
                    .tree
                    .listing
                    .named
                    .keys()
                    .any(|named| path::below(chart, named).is_some())
        };
        let is_wanted = if project.settings.values.is_empty() {
            outer.is_none()
        } else {
            is_selected(chart)
                && !outer.is_some_and(|outer| project.tree.selects(false, outer))
                && !charts.iter().any(|inner| {
                    *inner != chart
                        && path::below(chart, inner).is_some()
                        && project.tree.listing.named.contains_key(*inner)
                })
        };
        tasks.push(Task::new(format!("helm {chart}"), move || {
            deploy(project, &shared, chart, is_wanted)
        }));
    }
    let is_loose = |file: FileId, name: &str| {
        project.mentions(file).fields
            && is_values_file(name)
            && !path::ancestors(name).any(|above| charts.contains(above))
    };
    let loose = Vec::from_iter(
        project
            .files()
            .filter(|(file, name)| is_loose(*file, name))
            .map(|(file, _)| file),
    );
    if !loose.is_empty()
        || project
            .files()
            .any(|(file, _)| project.mentions(file).release)
    {
        tasks.push(Task::new(format!("helm values {loose:?}"), move || {
            remote_values(project, &shared, &loose)
        }));
    }
    tasks
}

fn deploy(project: ProjectFiles, shared: &Shared, directory: &str, is_wanted: bool) -> Vec<Output> {
    let tree = project.tree;
    let mut bare = Drafts::new(project, Form::Helm, directory);
    let mut overlays = Vec::from_iter(
        tree.within(directory)
            .into_iter()
            .filter(|file| is_values_file(tree.path(*file))),
    );
    let in_directory = tree.within(&format!("{directory}/values")).into_iter();
    overlays.extend(
        in_directory.filter(|file| matches!(path::suffix(tree.path(*file)), "yaml" | "yml")),
    );
    for file in tree
        .below(&format!("{directory}/templates"))
        .iter()
        .chain(&overlays)
    {
        bare.consume(*file);
    }
    for file in tree.below(&format!("{directory}/ci")) {
        bare.consume(file);
    }
    let mut outputs = Vec::new();
    let mut given = Vec::new();
    if is_wanted
        && let Some(chart) =
            Chart::load(&bare.files, directory).filter(|chart| chart.may_hold_jobs(project))
    {
        let of_files = |files: &[FileId]| Release {
            values: files
                .iter()
                .map(|file| project.document(*file, Flavor::Go))
                .collect(),
            files: files.to_vec(),
            ..Release::default()
        };
        if project.settings.values.is_empty() {
            let others = overlays
                .iter()
                .filter(|file| path::name(tree.path(**file)) != "values.yaml");
            given.extend(
                [Release::default()]
                    .into_iter()
                    .chain(others.map(|file| Release {
                        place: tree.path(*file).into(),
                        ..of_files(&[*file])
                    })),
            );
            given.extend(
                releases::all(project, shared)
                    .iter()
                    .filter(|release| release.chart.as_deref() == Some(directory))
                    .cloned(),
            );
        } else {
            given.push(of_files(&Vec::from_iter(
                project
                    .settings
                    .values
                    .iter()
                    .map(|file| tree.find_anywhere(file)),
            )));
        }
        // Defaults that nobody deploys by themselves may leave out what every overlay supplies.
        let is_base = |index: usize| index == 0 && given.len() > 1;
        let templates = Templates {
            chart: directory,
            own: PerFile::default(),
            others: &shared.templates,
        };
        for (index, release) in given.iter().enumerate() {
            let (output, inner) =
                render::release(project, &templates, &chart, release, is_base(index));
            let of_inner = |inner: &Release| {
                let chart = Chart::load(&bare.files, inner.chart.as_deref()?)?;
                Some(render::release(project, &templates, &chart, inner, is_base(index)).0)
            };
            outputs.extend(
                std::iter::once(output)
                    .chain(inner.iter().take(MOST_APPLICATIONS).filter_map(of_inner)),
            );
        }
    }
    outputs.push(bare.finish());
    outputs
}

fn remote_values(project: ProjectFiles, shared: &Shared, loose: &[FileId]) -> Vec<Output> {
    let releases = releases::all(project, shared);
    let is_used = |file: &FileId| {
        releases.iter().any(|release| release.files.contains(file))
            || project
                .settings
                .values
                .iter()
                .any(|given| given == project.tree.path(*file))
    };
    let of_file = |file: &FileId| Release {
        place: project.tree.path(*file).into(),
        values: vec![project.document(*file, Flavor::Go)],
        files: vec![*file],
        ..Release::default()
    };
    let remote = releases
        .iter()
        .filter(|release| release.chart.is_none())
        .cloned()
        .chain(loose.iter().filter(|file| !is_used(file)).map(of_file));
    let deploy = |release: Release| {
        let mut drafts = Drafts::new(project, Form::Value, &release.place);
        for file in release.files.iter() {
            drafts.files.note(*file);
        }
        let values = release
            .values
            .iter()
            .fold(Value::Null, |merged, next| merged.merged_with(next));
        // Without an `apiVersion`, a `kind` among values makes no manifest.
        for file in release
            .files
            .iter()
            .filter(|file| !project.text(**file).contains("apiVersion"))
        {
            drafts.consume(*file);
        }
        if !crate::lang::value::to_json(&values)
            .as_str()
            .contains("\"kind\":\"CronJob\",\"metadata\"")
        {
            drafts.loose_values(&release.name, &values);
        }
        drafts.finish()
    };
    remote.map(deploy).collect()
}
