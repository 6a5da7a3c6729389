//! Helm: each chart is rendered with its defaults and with each set of values that the project gives it.

mod chart;
mod documents;
mod functions;
mod own_schedulers;
mod releases;
mod render;
mod unread_values;

use super::cache::PerFile;
use super::{Drafts, Output, Scene, Task};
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

pub fn tasks(scene: Scene) -> Vec<Task> {
    let charts = BTreeSet::from_iter(
        scene
            .files()
            .filter_map(|(_, name)| name.strip_suffix("/Chart.yaml")),
    );
    let (shared, mut tasks) = (Arc::new(Shared::default()), Vec::new());
    for chart in charts.iter().copied() {
        let (shared, outer) = (
            shared.clone(),
            path::ancestors(chart).find(|above| {
                charts.contains(above) && chart[above.len()..].starts_with("/charts/")
            }),
        );
        let is_selected = |chart: &str| {
            scene.tree.selects(false, chart)
                || scene
                    .tree
                    .listing
                    .named
                    .keys()
                    .any(|named| path::below(chart, named).is_some())
        };
        let is_wanted = match scene.settings.values.is_empty() {
            true => outer.is_none(),
            false => {
                is_selected(chart)
                    && !outer.is_some_and(|outer| scene.tree.selects(false, outer))
                    && !charts.iter().any(|inner| {
                        *inner != chart
                            && path::below(chart, inner).is_some()
                            && scene.tree.listing.named.contains_key(*inner)
                    })
            }
        };
        tasks.push(Task::new(format!("helm {chart}"), move || {
            deploy(scene, &shared, chart, is_wanted)
        }));
    }
    let is_loose = |file: FileId, name: &str| {
        scene.mentions(file).fields
            && is_values_file(name)
            && !path::ancestors(name).any(|above| charts.contains(above))
    };
    let loose = Vec::from_iter(
        scene
            .files()
            .filter(|(file, name)| is_loose(*file, name))
            .map(|(file, _)| file),
    );
    if !loose.is_empty() || scene.files().any(|(file, _)| scene.mentions(file).release) {
        tasks.push(Task::new(format!("helm values {loose:?}"), move || {
            remote_values(scene, &shared, &loose)
        }));
    }
    tasks
}

fn deploy(scene: Scene, shared: &Shared, directory: &str, is_wanted: bool) -> Vec<Output> {
    let (tree, mut bare) = (scene.tree, Drafts::new(scene, Form::Helm, directory));
    let overlays = Vec::from_iter(
        tree.within(directory)
            .into_iter()
            .filter(|file| is_values_file(tree.path(*file))),
    );
    tree.below(&format!("{directory}/templates"))
        .iter()
        .chain(&overlays)
        .for_each(|file| bare.consume(*file));
    tree.below(&format!("{directory}/ci"))
        .into_iter()
        .for_each(|file| bare.consume(file));
    let (mut outputs, mut given) = (Vec::new(), Vec::new());
    if is_wanted
        && let Some(chart) =
            Chart::load(&bare.files, directory).filter(|chart| chart.may_hold_jobs(scene))
    {
        let of_files = |files: &[FileId]| Release {
            values: files
                .iter()
                .map(|file| scene.document(*file, Flavor::Go))
                .collect(),
            files: files.to_vec(),
            ..Release::default()
        };
        if scene.settings.values.is_empty() {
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
                releases::all(scene, shared)
                    .iter()
                    .filter(|release| release.chart.as_deref() == Some(directory))
                    .cloned(),
            );
        } else {
            given.push(of_files(&Vec::from_iter(
                scene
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
                render::release(scene, &templates, &chart, release, is_base(index));
            let of_inner = |inner: &Release| {
                let chart = Chart::load(&bare.files, inner.chart.as_deref()?)?;
                Some(render::release(scene, &templates, &chart, inner, is_base(index)).0)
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

fn remote_values(scene: Scene, shared: &Shared, loose: &[FileId]) -> Vec<Output> {
    let releases = releases::all(scene, shared);
    let is_used = |file: &FileId| {
        releases.iter().any(|release| release.files.contains(file))
            || scene
                .settings
                .values
                .iter()
                .any(|given| given == scene.tree.path(*file))
    };
    let of_file = |file: &FileId| Release {
        place: scene.tree.path(*file).into(),
        values: vec![scene.document(*file, Flavor::Go)],
        files: vec![*file],
        ..Release::default()
    };
    let remote = releases
        .iter()
        .filter(|release| release.chart.is_none())
        .cloned()
        .chain(loose.iter().filter(|file| !is_used(file)).map(of_file));
    let deploy = |release: Release| {
        let mut drafts = Drafts::new(scene, Form::Value, &release.place);
        release
            .files
            .iter()
            .for_each(|file| drafts.files.note(*file));
        let values = release
            .values
            .iter()
            .fold(Value::Null, |merged, next| merged.merged_with(next));
        // Without an `apiVersion`, a `kind` among values makes no manifest.
        release
            .files
            .iter()
            .filter(|file| !scene.text(**file).contains("apiVersion"))
            .for_each(|file| drafts.consume(*file));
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
