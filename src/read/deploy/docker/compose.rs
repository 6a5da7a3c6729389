//! Compose services: how they change an image's start, and their Ofelia labels.

use super::build::{self, Recipe};
use crate::lang::Value;
use crate::lang::value::Flavor;
use crate::model::{Fate, FileId, Form, scheduler};
use crate::read::deploy::install_script::{Content, File, Setup};
use crate::read::deploy::{Declared, Drafts, FileSpec, Output, ProjectFiles};
use crate::read::native::declarations::Found;
use crate::schedule::dialect;
use crate::text::{Traced, path};

pub struct Service {
    pub name: String,
    pub file: FileId,
    pub dockerfile: Option<FileId>,
    pub context: String,
    pub stage: String,
    settings: Value,
}

/// A map, or a list of `NAME=value`.
fn pairs(settings: &Value) -> Vec<(Traced, Value)> {
    let split = |item: &Traced| {
        item.as_str()
            .split_once('=')
            .map_or((item.clone(), Value::Null), |(name, value)| {
                (item.part(name), item.part(value).into())
            })
    };
    let entries = settings
        .entries()
        .into_iter()
        .map(|(name, value)| ((*name).clone(), value));
    entries
        .chain(settings.items().iter().filter_map(Value::scalar).map(split))
        .collect()
}

/// Compose fills in `${NAME}` from the environment of whoever starts it, and makes `$` of `$$`.
fn interpolated(setup: &mut Setup, value: &Value) -> Traced {
    setup.expand(
        &value
            .text()
            .replace("\\", &Traced::glue(r"\\"))
            .replace("`", &Traced::glue(r"\`"))
            .replace("$$", &Traced::glue(r"\$")),
        true,
    )
}

impl Service {
    pub fn all_in(project: ProjectFiles, file: FileId) -> Vec<Service> {
        let service = |(name, settings): (std::sync::Arc<Traced>, Value)| {
            let build = settings.get("build");
            let context = path::join(
                path::parent(project.tree.path(file)),
                build.as_str().unwrap_or(&build.string_at("context")),
            );
            let dockerfile = build.clone().given().and_then(|build| {
                project.first_of(
                    &context,
                    &[build.get("dockerfile").as_str().unwrap_or("Dockerfile")],
                )
            });
            Service {
                name: name.as_str().into(),
                file,
                dockerfile,
                context,
                stage: build.string_at("target"),
                settings,
            }
        };
        project
            .document(file, Flavor::Go)
            .get("services")
            .entries()
            .into_iter()
            .map(service)
            .collect()
    }

    pub fn speaks_of_jobs(&self) -> bool {
        ["command", "entrypoint", "volumes"]
            .iter()
            .any(|key| self.settings.get(key).text().as_str().contains("cron"))
    }

    pub fn apply(&self, setup: &mut Setup, recipe: &mut Recipe) {
        let get = |key: &str| self.settings.get(key);
        let variables = std::mem::take(&mut setup.variables);
        setup.drafts.files.note(self.file);
        if self.dockerfile.is_none() {
            recipe.begin_with(&self.settings.string_at("image"), setup);
            setup.is_opaque = true;
        }
        let line = |setup: &mut Setup, value: Value| match value.items() {
            [] => interpolated(setup, &value),
            words => build::as_line(&Vec::from_iter(
                words.iter().map(|word| interpolated(setup, word)),
            )),
        };
        if let Some(entrypoint) = get("entrypoint").given() {
            recipe.entrypoint = Some(line(setup, entrypoint));
            recipe.ignores_command = false;
            recipe.command = None;
        }
        recipe.command = get("command")
            .given()
            .map(|command| line(setup, command))
            .or(recipe.command.take());
        if let Some(user) = get("user").given() {
            let user = interpolated(setup, &user);
            build::set_user(setup, &user);
        }
        for volume in get("volumes").items().iter() {
            self.mount(setup, volume);
        }
        let own = Vec::from_iter(
            pairs(&get("environment"))
                .into_iter()
                .map(|(name, value)| (interpolated(setup, &value), name)),
        );
        setup.variables = variables;
        for (value, name) in own {
            setup.image.variables.push((
                name.as_str().into(),
                value.as_str().into(),
                name.span().unwrap_or_default(),
            ));
            if !value.is_empty() {
                setup.variables.insert(name.as_str().into(), value);
            }
        }
    }

    fn mount(&self, setup: &mut Setup, volume: &Value) {
        let tree = setup.drafts.project.tree;
        let short = volume.text();
        let parts = Vec::from_iter(short.as_str().split(':').map(|part| short.part(part)));
        let (source, target) = match &parts[..] {
            [source, target, ..] if volume.scalar().is_some() => (source.clone(), target.clone()),
            _ => (volume.get("source").text(), volume.get("target").text()),
        };
        if !source.as_str().starts_with('.') {
            return;
        }
        let Some(span) = target.span() else {
            return;
        };
        let spec = FileSpec {
            path: target,
            ..FileSpec::default()
        };
        for (file, below) in build::matching(
            tree,
            &path::join(path::parent(tree.path(self.file)), source.as_str()),
        )
        .into_iter()
        {
            let spec = below.map_or(
                FileSpec {
                    source: Some(file),
                    ..spec.clone()
                },
                |name| spec.within(name, file),
            );
            setup.image.mounted.extend(
                setup
                    .drafts
                    .kind_at(&spec.path)
                    .map(|_| (path::join("", spec.path.as_str()), span)),
            );
            setup.put(File {
                spec,
                content: Content::Copy(file),
                declared: Declared::at(span),
                is_fresh: false,
            });
        }
    }

    /// From 0.4, and in the fork, five fields begin with the minute rather than the second.
    fn is_newer_ofelia(&self) -> bool {
        let image = self.settings.string_at("image");
        let (name, tag) = image.rsplit_once(':').unwrap_or((&image, ""));
        let version = Vec::from_iter(
            tag.trim_start_matches('v')
                .split(['.', '-'])
                .map_while(|part| part.parse::<u32>().ok()),
        );
        name.ends_with("ofelia")
            && (name.ends_with("netresearch/ofelia") || version.as_slice() >= [0, 4].as_slice())
    }

    pub fn ofelia_jobs(&self, project: ProjectFiles, all: &[Service]) -> Option<Output> {
        let labels = pairs(&self.settings.get("labels"));
        let label = |name: &str| {
            labels
                .iter()
                .find(|(own, _)| own.as_str() == name)
                .map(|(_, value)| value.clone())
                .unwrap_or_default()
        };
        let mut drafts = Drafts::new(project, Form::Docker, project.tree.path(self.file));
        drafts.files.note(self.file);
        for (key, schedule) in labels
            .iter()
            .filter(|(key, _)| key.as_str().starts_with("ofelia.job-"))
        {
            let Some((job, span)) = key.as_str().strip_suffix(".schedule").zip(key.span()) else {
                continue;
            };
            let is_off = job.starts_with("ofelia.job-exec.")
                && label("ofelia.enabled").text().as_str() != "true";
            let fate = if is_off {
                Fate::Inactive("its container lacks the label `ofelia.enabled=true`".into())
            } else {
                Fate::Active
            };
            let mut setup = Setup::new(&mut drafts);
            let [schedule, command] = [schedule.clone(), label(&format!("{job}.command"))]
                .map(|value| interpolated(&mut setup, &value).into());
            let found = Found {
                schedule,
                zone: Value::Null,
                command,
                fate,
                name: Value::Null,
                refusal: None,
                terms: Default::default(),
                label: String::new(),
            };
            let declared = Declared {
                name: job.splitn(3, '.').nth(2).map(Into::into),
                ..Declared::at(span)
            };
            let is_newer = all
                .iter()
                .any(|other| other.file == self.file && other.is_newer_ofelia());
            let dialect = if is_newer {
                &dialect::OFELIA_0_4
            } else {
                &dialect::OFELIA
            };
            drafts.schedule(&declared, &scheduler::SERVICE, dialect, &found);
        }
        (drafts.len() > 0).then(|| drafts.finish())
    }
}
