//! The resources that put files and units on a machine.

use super::run::{ChefRun, Resource};
use crate::lang::{Map, Value, eval};
use crate::model::FileId;
use crate::read::deploy::{Declared, FileSpec, unit_text};
use crate::read::native::declarations;
use crate::text::{Traced, path};

const BUILT_IN: [&str; 7] = [
    "cron",
    "cron_d",
    "file",
    "template",
    "cookbook_file",
    "remote_directory",
    "systemd_unit",
];

/// Whether its actions leave the thing there.
pub fn is_created(properties: &Value) -> Option<bool> {
    let keeps = |action: &Value| {
        Value::answer(
            Value::from_iter(action.flattened())
                .contains(&"delete".into())
                .map(|deletes| !deletes),
            [action],
        )
    };
    properties.get("action").map_each(keeps).is_set()
}

impl ChefRun<'_, '_> {
    pub fn knows_resource(&self, kind: &str) -> bool {
        BUILT_IN.contains(&kind) || self.cookbooks.resources.contains_key(kind)
    }

    pub fn deploy(&mut self, kind: &str, resource: &Resource, mut declared: Declared) {
        if !self.machine.budget.steps(10) {
            return;
        }
        let cookbooks = self.cookbooks;
        let given = Value::Map(resource.properties.clone());
        let name = given.get("name");
        let is_file = matches!(kind, "file" | "template" | "cookbook_file");
        declared.name = declared
            .name
            .or((!is_file).then(|| name.text().as_str().into()));
        let declared = declared.provided(is_created(&given), "its action is `:delete`");
        let spec = FileSpec::at(&given.get("path").given().unwrap_or(name.clone()))
            .with_access(&given.get("mode"), &given.get("owner"));
        let row = declarations::all(cookbooks.project.settings)
            .find(|row| row.chef.as_deref() == Some(kind));
        match (kind, row, cookbooks.resources.get(kind)) {
            (_, Some(row), _) => self.drafts.declared_schedules(&declared, row, &given),
            ("cron" | "cron_d", ..) => self.cron(kind, resource, declared),
            (.., Some(file)) => self.custom_resource(*file, resource, declared),
            ("file", ..) => match given.get("content").given() {
                Some(content) => self.drafts.written_file(&declared, spec, content.text()),
                None => self.drafts.copy(&declared, spec),
            },
            ("systemd_unit", ..) => {
                let content = given.get("content");
                let place = name.text().between("/etc/systemd/system/", "");
                let creates =
                    Value::from_iter(given.get("action").flattened()).contains(&"create".into());
                let declared = declared.provided(
                    creates,
                    "`systemd_unit` writes nothing without the action `:create`",
                );
                let text = if content.as_map().is_some() {
                    unit_text(&content)
                } else {
                    content.text()
                };
                self.drafts.file(
                    &declared,
                    FileSpec {
                        path: place,
                        ..FileSpec::default()
                    },
                    |_| Some(text).filter(|text| !text.is_empty()),
                );
            }
            ("cookbook_file", ..) => {
                let source = self.source(&given, "files", path::name(spec.path.as_str()));
                self.drafts.copy(&declared, FileSpec { source, ..spec });
            }
            ("remote_directory", ..) => {
                let name = given
                    .get("source")
                    .as_str()
                    .unwrap_or(path::name(spec.path.as_str()))
                    .to_owned();
                let spec = spec.with_access(&given.get("files_mode"), &given.get("files_owner"));
                for directory in ["files/default", "files"]
                    .map(|base| format!("{}/{base}/{name}", self.cookbook))
                {
                    self.drafts
                        .copy_tree(&declared, &spec, &directory, &directory);
                }
            }
            ("template", ..) => {
                let source = self.source(
                    &given,
                    "templates",
                    &format!("{}.erb", path::name(spec.path.as_str())),
                );
                let content = self
                    .drafts
                    .kind_at(&spec.path)
                    .and(source)
                    .map(|file| self.render(file, &given.get("variables")));
                self.drafts.file(
                    &declared,
                    FileSpec {
                        source,
                        is_template: true,
                        ..spec
                    },
                    |_| content,
                );
            }
            _ => {}
        }
    }

    fn source(&self, properties: &Value, directory: &str, default: &str) -> Option<FileId> {
        let cookbook = properties.get("cookbook");
        let source = properties.get("source");
        let cookbook = cookbook
            .as_str()
            .and_then(|name| self.cookbooks.directories.get(name).copied())
            .unwrap_or(self.cookbook);
        let name = if source.is_null() {
            default
        } else {
            source.as_list().last()?.as_str()?
        };
        self.cookbooks.project.first_of(
            cookbook,
            &[
                &format!("{directory}/default/{name}"),
                &format!("{directory}/{name}"),
            ],
        )
    }

    fn render(&mut self, template: FileId, variables: &Value) -> Traced {
        let variables = variables.in_one_piece();
        let given = variables.as_map().map(Map::members).unwrap_or_default();
        let named = Map::from_iter(
            given
                .into_iter()
                .map(|(name, member)| (name.between("@", "").into(), member)),
        );
        named.set_rest(
            variables
                .as_map()
                .map_or_else(|| variables.hole(), Map::rest),
        );
        let run_template = |run: &mut Self| {
            run.code(template);
            Value::Null
        };
        eval::captured(self, |run| eval::in_call(run, named, run_template)).0
    }
}
