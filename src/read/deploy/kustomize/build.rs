//! Builds one kustomization, in the order in which kustomize applies its fields.

use super::NAMES;
use super::select::NameIndex;
use crate::lang::eval::SyntaxError;
use crate::lang::value::{self, Flavor};
use crate::lang::{Map, Value};
use crate::model::{FileId, Span};
use crate::read::deploy::Drafts;
use crate::read::deploy::cache::PerFile;
use crate::text::budget::Budget;
use crate::text::{Traced, path, range_in};

/// Each object of a file with its own text, and the first syntax error.
pub type Documents = (Vec<(Value, Option<Traced>)>, Option<SyntaxError>);

pub struct Object {
    pub value: Value,
    pub file: FileId,
    /// Its document, unless it is an item of a list or was generated.
    pub written: Option<Traced>,
    /// Every name that it has had. A patch may use any of them.
    pub names: Vec<String>,
    pub is_changed: bool,
    pub is_deleted: bool,
}

impl Object {
    fn new(value: Value, file: FileId, written: Option<Traced>) -> Object {
        Object {
            names: vec![value.string_at("metadata.name")],
            value,
            file,
            written,
            is_changed: false,
            is_deleted: false,
        }
    }

    /// The written text with the name that the object has now.
    pub fn renamed(&self, written: &Traced) -> Option<Traced> {
        if self.names.len() == 1 {
            return Some(written.clone());
        }
        let old = value::parse(written, Flavor::Go)
            .at("metadata.name")
            .span()?;
        let whole = written.map().editable(0..written.len())?.span;
        let start = old.start.checked_sub(whole.start)? as usize;
        let end = old.end.checked_sub(whole.start)? as usize;
        Some(Traced::join(
            [&written.slice(0..start), &written.slice(end..written.len())],
            &self.value.at("metadata.name").text(),
        ))
    }
}

pub struct Builder<'b, 's> {
    pub drafts: Drafts<'s>,
    pub budget: Budget,
    cache: &'b PerFile<Documents>,
    /// The directories of the kustomizations in hand, outermost first.
    pub open: Vec<String>,
}

fn documents(text: &Traced) -> Documents {
    let mut found = Vec::new();
    let mut first_error = None;
    for part in crate::lang::yaml::split(crate::text::Text::whole(0, text.as_str())) {
        let part = text.slice(range_in(text.as_str(), part.value));
        let (values, error) = value::documents(&part, Flavor::Go);
        first_error = first_error.or(error.map(|(span, message)| SyntaxError { span, message }));
        for value in values {
            match value.get("items") {
                Value::List(items) if value.string_at("kind").ends_with("List") => {
                    found.extend(items.iter().map(|item| (item.clone(), None)))
                }
                _ => found.push((value, Some(part.clone()))),
            }
        }
    }
    (found, first_error)
}

impl<'b, 's> Builder<'b, 's> {
    pub fn new(mut drafts: Drafts<'s>, cache: &'b PerFile<Documents>) -> Builder<'b, 's> {
        drafts.target.is_complete = true;
        Builder {
            drafts,
            budget: Budget::default(),
            cache,
            open: Vec::new(),
        }
    }

    pub fn build(&mut self, directory: &str) -> Vec<Object> {
        let mut objects = Vec::new();
        self.apply(directory, &mut objects);
        if let Some(file) = self.drafts.project.first_of(directory, &NAMES) {
            self.drafts
                .report_spent(&self.budget, Span::new(file, 0..0));
        }
        objects
    }

    /// A copy of the objects in a file.
    pub fn read(&mut self, file: FileId) -> Vec<Object> {
        let parsed = self
            .cache
            .get(file, || documents(&self.drafts.files.traced(file)));
        self.drafts.files.note(file);
        self.drafts.consume(file);
        let is_job_file = self.drafts.project.text(file).contains("CronJob");
        // The reader of manifests says more about a broken CronJob than could be said here.
        let has_cronjob = parsed
            .0
            .iter()
            .any(|(object, _)| object.string_at("kind") == "CronJob");
        if is_job_file && !has_cronjob {
            for error in parsed.1.iter() {
                self.drafts.unparsed(file, error);
            }
        }
        let copies = parsed
            .0
            .iter()
            .map(|(value, text)| Object::new(value.deep_copy(), file, text.clone()));
        copies
            .take_while(|object| self.budget.steps(1 + object.value.weight() / 16))
            .collect()
    }

    fn apply(&mut self, directory: &str, objects: &mut Vec<Object>) -> Option<()> {
        let file = self.drafts.project.first_of(directory, &NAMES)?;
        if self.open.iter().any(|open| open == directory) {
            self.drafts.unreadable(
                Span::new(file, 0..0),
                crate::model::Unreadable::IncludesItself,
            );
            return Some(());
        }
        let body = self.read(file).into_iter().next()?.value;
        self.budget
            .steps(20)
            .then_some(())
            .filter(|()| self.budget.enter())?;
        self.open.push(directory.into());
        for entry in ["resources", "bases"]
            .iter()
            .flat_map(|key| body.get(key).items().to_vec())
        {
            let place = path::join(directory, entry.text().as_str());
            let mut inner = Vec::new();
            match self.drafts.project.tree.find(&place) {
                Some(file) => inner = self.read(file),
                None => self.drafts.target.is_complete &= self.apply(&place, &mut inner).is_some(),
            }
            objects.append(&mut inner);
        }
        self.drafts.target.is_complete &= ["helmCharts", "generators", "transformers"]
            .iter()
            .all(|key| body.get(key).is_null());
        self.generate(directory, &body, file, objects);
        for entry in body.get("components").items() {
            let is_read = self
                .apply(&path::join(directory, entry.text().as_str()), objects)
                .is_some();
            self.drafts.is_partial |= !is_read;
        }
        self.transform(directory, &body, objects);
        self.open.pop();
        self.budget.leave();
        Some(())
    }

    fn generate(&mut self, directory: &str, body: &Value, file: FileId, objects: &mut Vec<Object>) {
        let mut index = NameIndex::of(objects);
        for (kind, key) in [
            ("ConfigMap", "configMapGenerator"),
            ("Secret", "secretGenerator"),
        ] {
            for generator in body.get(key).items() {
                let data = Value::Map(self.generated_data(directory, generator));
                let name = generator.string_at("name");
                let mut namesakes = index
                    .named(&name)
                    .iter()
                    .map(|position| &objects[*position].value);
                if let Some(Value::Map(earlier)) =
                    namesakes.find(|object| object.string_at("kind") == kind)
                {
                    earlier.child("data").extend(&data);
                    continue;
                }
                let metadata = Value::Map(Map::of([("name", generator.get("name"))]));
                let fields = [
                    ("apiVersion", "v1".into()),
                    ("kind", kind.into()),
                    ("metadata", metadata),
                    ("data", data),
                ];
                index.add(&name, objects.len());
                objects.push(Object {
                    is_changed: true,
                    ..Object::new(Value::Map(Map::of(fields)), file, None)
                });
            }
        }
    }

    fn generated_data(&mut self, directory: &str, generator: &Value) -> Map {
        let tree = self.drafts.project.tree;
        let mut lines = Vec::from_iter(generator.get("literals").items().iter().map(Value::text));
        for name in generator
            .get("envs")
            .items()
            .iter()
            .filter_map(Value::as_str)
        {
            let Some(text) = self.drafts.files.read(&path::join(directory, name)) else {
                continue;
            };
            if self.budget.copy(&text) {
                lines.extend(
                    text.as_str()
                        .lines()
                        .filter(|line| !line.starts_with('#'))
                        .map(|line| text.part(line)),
                );
            }
        }
        let data = Map::default();
        for line in &lines {
            if let Some((key, value)) = line.as_str().split_once('=') {
                data.set(key, line.part(value.trim_matches(['"', '\''])).into());
            }
        }
        for entry in generator
            .get("files")
            .items()
            .iter()
            .filter_map(Value::as_str)
        {
            let (key, name) = entry.split_once('=').unwrap_or((path::name(entry), entry));
            let Some(file) = tree.find(&path::join(directory, name)) else {
                continue;
            };
            let text = self.drafts.files.traced(file);
            if !self.budget.copy(&text) {
                break;
            }
            data.set(key, text.into());
            if !matches!(path::suffix(key), "yaml" | "yml") {
                self.drafts.consume(file);
            }
        }
        data
    }
}
