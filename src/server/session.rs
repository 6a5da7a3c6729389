//! The open documents, and the project that they lie in.

use super::actions::{self, Asked};
use super::answers::{self, Insight, Open};
use super::positions::path_of;
use super::protocol::{CodeAction, InRange};
use crate::check::Depth;
use crate::check::analysis::{Arenas, Keep, analyze};
use crate::model::{FileId, Input, Inputs, Settings};
use crate::read::Project;
use crate::text::error::Result;
use crate::text::path;
use serde_json::{Value, json};
use std::collections::BTreeMap;
use std::time::SystemTime;

/// In a project with more inputs than this, a keystroke is judged among the jobs of its own targets.
const ALWAYS_WHOLE: usize = 200;

/// Reads the projects of these files with their configuration, and with this text in their place.
pub type Loader = dyn Fn(&[(&str, &str)]) -> Result<(Project, Settings)>;

struct Document {
    uri: String,
    text: String,
    is_edited: bool,
}

pub struct Session<'l> {
    load: &'l Loader,
    /// By path.
    documents: BTreeMap<String, Document>,
    loaded: Option<(Project, Settings)>,
    must_load: bool,
    /// When each configuration that may apply was last changed.
    configurations: Vec<Option<SystemTime>>,
    closed: Vec<String>,
    insight: Insight,
}

impl<'l> Session<'l> {
    pub fn new(load: &'l Loader) -> Session<'l> {
        Session {
            load,
            documents: Default::default(),
            loaded: Default::default(),
            must_load: false,
            configurations: Default::default(),
            closed: Default::default(),
            insight: Default::default(),
        }
    }

    pub fn take_note(&mut self, method: &str, params: &Value) {
        let uri = params["textDocument"]["uri"].as_str().unwrap_or_default();
        let changed = params["contentChanges"]
            .as_array()
            .and_then(|changes| changes.last()?["text"].as_str());
        match (
            method,
            path_of(uri),
            changed.or(params["textDocument"]["text"].as_str()),
        ) {
            ("textDocument/didOpen" | "textDocument/didChange", Some(path), Some(text)) => {
                self.must_load |= self
                    .documents
                    .insert(
                        path,
                        Document {
                            uri: uri.into(),
                            text: text.into(),
                            is_edited: true,
                        },
                    )
                    .is_none();
            }
            ("textDocument/didClose", Some(path), _) => {
                self.closed
                    .extend(self.documents.remove(&path).map(|document| document.uri));
                self.must_load = true;
            }
            (
                "textDocument/didSave"
                | "workspace/didChangeWatchedFiles"
                | "workspace/didChangeConfiguration",
                ..,
            ) => self.must_load = true,
            _ => {}
        }
    }

    fn configurations(&self) -> Vec<Option<SystemTime>> {
        let files = self
            .documents
            .keys()
            .flat_map(|own| path::ancestors(own))
            .flat_map(|above| {
                ["cronlint.toml", ".cronlint.toml"].map(|name| format!("{above}/{name}"))
            });
        files
            .map(|file| {
                std::fs::metadata(file)
                    .and_then(|file| file.modified())
                    .ok()
            })
            .collect()
    }

    /// Judges what has changed, and returns the notifications for the editor.
    pub fn refresh(&mut self) -> Vec<(&'static str, Value)> {
        const PUBLISH: &str = "textDocument/publishDiagnostics";
        let mut notices = Vec::from_iter(
            self.closed
                .drain(..)
                .map(|uri| (PUBLISH, json!({ "uri": uri, "diagnostics": [] }))),
        );
        let configurations = self.configurations();
        let is_new = std::mem::take(&mut self.must_load)
            | (std::mem::replace(&mut self.configurations, configurations) != self.configurations);
        if self.documents.is_empty()
            || !(is_new || self.documents.values().any(|document| document.is_edited))
        {
            return notices;
        }
        if is_new {
            let texts = Vec::from_iter(
                self.documents
                    .iter()
                    .map(|(path, document)| (path.as_str(), document.text.as_str())),
            );
            let show = |error: &crate::text::error::Error| {
                notices.push((
                    "window/showMessage",
                    json!({ "type": 1, "message": format!("cronlint: {error}") }),
                ))
            };
            self.loaded = (self.load)(&texts).inspect_err(show).ok();
        }
        let edited = self.documents.iter_mut().filter_map(|(path, document)| {
            std::mem::take(&mut document.is_edited).then_some((path, &document.text))
        });
        let edited =
            Vec::from_iter(edited.map(|(path, text)| (path.clone(), text.clone().into_bytes())));
        let Some((project, settings)) = &mut self.loaded else {
            return notices;
        };
        if !is_new {
            project.edit(
                edited
                    .into_iter()
                    .filter_map(|(path, bytes)| Some((project.tree.find(&path)?, bytes)))
                    .collect(),
                settings,
            );
        }
        let files = Vec::from_iter(
            self.documents
                .keys()
                .filter_map(|path| project.tree.find(path)),
        );
        let all = (!is_new).then(|| narrow(project, &files)).flatten();
        let mut arenas = Arenas::default();
        self.insight = Insight::of(
            project.context(settings),
            analyze(
                project,
                settings,
                &mut arenas,
                Depth::Full,
                Keep::Everything,
            ),
        );
        if let Some(all) = all {
            project.inputs = all;
        }
        for document in self.documents.values() {
            let diagnostics = self
                .open(&document.uri)
                .map(|open| answers::diagnostics(&open));
            notices.push((
                PUBLISH,
                json!({ "uri": document.uri, "diagnostics": diagnostics.unwrap_or_default() }),
            ));
        }
        notices
    }

    pub fn code_actions(&mut self, params: &InRange) -> Option<Vec<CodeAction>> {
        let uri = &params.text_document.uri;
        let open = self.open(uri)?;
        let asked = Asked {
            file: open.file,
            uri,
            findings: answers::findings_in_range(&open, params.range),
        };
        let (project, settings) = self.loaded.as_mut()?;
        Some(actions::actions(project, settings, &asked))
    }

    pub fn open(&self, uri: &str) -> Option<Open<'_>> {
        let tree = &self.loaded.as_ref()?.0.tree;
        Some(Open {
            tree,
            file: tree.find(&path_of(uri)?)?,
            insight: &self.insight,
        })
    }
}

/// Leaves a large project only the inputs of the targets that the files feed, and returns all of them.
fn narrow(project: &mut Project, files: &[FileId]) -> Option<Inputs> {
    let feeds = |input: &Input, file: &FileId| {
        let of_tool =
            |deployment: &crate::model::Deployment| deployment.asked.binary_search(file).is_ok();
        input.written == *file || input.deployment.as_deref().is_some_and(of_tool)
    };
    // A script is found only by reading the jobs.
    let all = Some(&project.inputs.all).filter(|all| {
        all.len() > ALWAYS_WHOLE
            && files
                .iter()
                .all(|file| all.iter().any(|input| feeds(input, file)))
    })?;
    let targets = foldhash::HashSet::from_iter(
        all.iter()
            .filter(|input| files.iter().any(|file| feeds(input, file)))
            .map(|input| &input.target),
    );
    let near = Inputs::new(
        all.iter()
            .filter(|input| targets.contains(&input.target))
            .cloned()
            .collect(),
    );
    Some(std::mem::replace(&mut project.inputs, near))
}
