//! The values that Flux `HelmRelease` and Argo `Application` objects give to charts.

use super::Shared;
use crate::lang::value::{self, Flavor};
use crate::lang::{Map, Value};
use crate::model::FileId;
use crate::read::deploy::ProjectFiles;
use crate::text::path;

/// Each part of a name nests the value one level deeper.
const DEEPEST_KEY: usize = 30;

#[derive(Default, Clone)]
pub struct Release {
    /// Empty for the chart's own.
    pub name: String,
    /// The path that names the target; empty for the chart's directory.
    pub place: String,
    /// The directory of a chart of the project.
    pub chart: Option<String>,
    /// The target of the chart that declares it.
    pub outer: Option<String>,
    /// Weakest first.
    pub values: Vec<Value>,
    pub files: Vec<FileId>,
}

pub fn all<'a>(project: ProjectFiles, shared: &'a Shared) -> &'a [Release] {
    shared.releases.get_or_init(|| {
        let has_charts = project
            .files()
            .any(|(_, name)| name.ends_with("/Chart.yaml"));
        let may_matter = |file: FileId| {
            project.mentions(file).release && (has_charts || project.mentions(file).service_job())
        };
        let files = project
            .files()
            .filter(|(file, name)| may_matter(*file) && !name.contains("/templates/"));
        files
            .flat_map(|(file, _)| {
                project
                    .documents(file, Flavor::Go)
                    .into_iter()
                    .flat_map(move |object| of_object(project, file, &object))
            })
            .collect()
    })
}

pub fn of_object(project: ProjectFiles, file: FileId, object: &Value) -> Vec<Release> {
    let project_root = project.tree.entry(file).project();
    let spec = object.get("spec");
    let release =
        |chart: String, name: Value, files: Value, base_is_chart: bool, inline: Vec<Value>| {
            let directory = path::join(project_root, &chart);
            let is_local = !chart.is_empty()
                && project
                    .tree
                    .find(&format!("{directory}/Chart.yaml"))
                    .is_some();
            let chart = is_local.then(|| directory.clone());
            let find = |name: &Value| match name.as_str()?.strip_prefix('$') {
                Some(reference) => project
                    .tree
                    .find(&path::join(project_root, reference.split_once('/')?.1)),
                None => project.tree.find(&path::join(
                    if base_is_chart {
                        &directory
                    } else {
                        project_root
                    },
                    name.as_str()?,
                )),
            };
            let files = Vec::from_iter(files.items().iter().filter_map(find));
            Release {
                name: name
                    .as_str()
                    .map_or(object.string_at("metadata.name"), Into::into),
                place: project.tree.path(file).into(),
                chart,
                outer: None,
                values: files
                    .iter()
                    .map(|file| project.document(*file, Flavor::Go))
                    .chain(inline.into_iter().filter_map(Value::given))
                    .collect(),
                files: files.into_iter().chain([file]).collect(),
            }
        };
    match object.string_at("kind").as_str() {
        "HelmRelease" => {
            let is_local = spec.string_at("chart.spec.sourceRef.kind") != "HelmRepository";
            let chart = if is_local {
                spec.string_at("chart.spec.chart")
            } else {
                String::new()
            };
            vec![release(
                chart,
                spec.get("releaseName"),
                spec.at("chart.spec.valuesFiles"),
                false,
                vec![spec.get("values")],
            )]
        }
        "Application" => {
            let sources = spec.get("sources").given().unwrap_or(spec.get("source"));
            let of_source = |source: &Value| {
                let helm = source.get("helm").given()?;
                let inline = [
                    value::parse(&helm.get("values").text(), Flavor::Go),
                    helm.get("valuesObject"),
                ];
                let inline = inline
                    .into_iter()
                    .chain(helm.get("parameters").items().iter().map(parameter))
                    .collect();
                Some(release(
                    source.string_at("path"),
                    helm.get("releaseName"),
                    helm.get("valueFiles"),
                    true,
                    inline,
                ))
            };
            sources.as_list().iter().filter_map(of_source).collect()
        }
        _ => Vec::new(),
    }
}

/// As `--set a.b=c` has it.
fn parameter(parameter: &Value) -> Value {
    let value = parameter.get("value");
    let typed = ["false", "true"]
        .iter()
        .position(|word| value.as_str() == Some(word))
        .map_or(value, |index| Value::Bool(index == 1));
    parameter
        .string_at("name")
        .rsplit('.')
        .take(DEEPEST_KEY)
        .fold(typed, |inner, key| Value::Map(Map::of([(key, inner)])))
}
