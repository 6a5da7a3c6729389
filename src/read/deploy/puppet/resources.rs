//! What a declared resource puts on the machine.

use super::compiler::{Compiler, Purpose};
use crate::lang::eval::Reach;
use crate::lang::puppet::{Definition, Kind};
use crate::lang::value::MergeDepth;
use crate::lang::{Map, Value};
use crate::model::{Fate, PuppetRefusal, Refusal, Span};
use crate::read::deploy::{Declared, FileSpec, as_alternative, is_job_text};
use crate::read::native::declarations;
use crate::text::{Reason, Traced};

/// Any resource takes these.
const METAPARAMETERS: [&str; 12] = [
    "alias",
    "audit",
    "before",
    "loglevel",
    "name",
    "noop",
    "notify",
    "require",
    "schedule",
    "stage",
    "subscribe",
    "tag",
];

impl Compiler<'_, '_> {
    pub fn declare(&mut self, kind: &Value, titles: &Value, given: &Map, span: Option<Span>) {
        let (Some(kind), Some(span)) = (
            kind.as_str()
                .map(|kind| kind.trim_start_matches(':').to_lowercase()),
            span,
        ) else {
            return;
        };
        match &self.purpose {
            Purpose::Arguments(class)
                if kind == "class"
                    && titles
                        .as_str()
                        .is_some_and(|title| title.trim_start_matches(':') == class) =>
            {
                self.found_arguments
                    .push((given.clone(), self.machine.reach));
            }
            Purpose::Deploy => {
                let attributes = self.with_defaults(&kind, given);
                let declared = self.declared.then(span).reached(self.machine.reach);
                for (index, one) in titles.alternatives().iter().enumerate() {
                    for title in one.flattened().iter().filter(|title| !title.is_null()) {
                        self.resource(
                            &kind,
                            title,
                            &attributes,
                            as_alternative(&declared, index, titles.alternatives().len()),
                        );
                    }
                }
            }
            _ => {}
        }
    }

    fn with_defaults(&self, kind: &str, given: &Map) -> Value {
        let defaults = self
            .defaults
            .iter()
            .filter(|(own, _)| own == kind)
            .map(|(_, defaults)| defaults);
        let layers = defaults
            .chain([given])
            .map(|layer| Value::Map(layer.clone()));
        layers
            .reduce(|under, over| under.merged(&over, MergeDepth::TopLevel))
            .unwrap_or_default()
    }

    fn resource(&mut self, kind: &str, title: &Value, attributes: &Value, mut declared: Declared) {
        if !self.machine.budget.steps(10) {
            return;
        }
        declared.name = declared
            .name
            .or((kind != "file").then(|| title.text().as_str().into()));
        let settings = self.environment.project.settings;
        if let Some(row) =
            declarations::all(settings).find(|row| row.puppet.as_deref() == Some(kind))
        {
            return self
                .drafts
                .declared_schedules(&ensured(declared, attributes), row, attributes);
        }
        match kind {
            "cron" => self.cron(attributes, ensured(declared, attributes)),
            "concat::fragment" => self.fragment(attributes, &declared),
            "file" => self.file(
                // `name` stands for the parameter that names a resource, which for a file is `path`.
                &["path", "name"]
                    .iter()
                    .find_map(|key| attributes.get(key).given())
                    .unwrap_or(title.clone()),
                attributes,
                &declared,
            ),
            _ if self.environment.is_job_type(kind) || carries_job(title, attributes) => {
                let expand = |run: &mut Self, definition: &Definition| {
                    run.expand(definition, title, attributes, declared.clone())
                };
                if self.with_definition(Kind::Define, kind, expand).is_none() {
                    self.public_type(kind, title, attributes, declared);
                }
            }
            _ => {}
        }
    }

    /// The fragments of a unit or of any other file mean nothing one by one.
    fn fragment(&mut self, attributes: &Value, declared: &Declared) {
        let spec = FileSpec {
            is_fragment: true,
            ..FileSpec::at(&attributes.get("target"))
        };
        if let Some(crate::model::FileKind::Crontab(_)) = self.drafts.kind_at(&spec.path) {
            let declared = Declared {
                name: None,
                ..declared.clone()
            };
            self.drafts.file(&declared, spec, |_| {
                attributes.get("content").scalar().cloned()
            });
        }
    }

    fn expand(
        &mut self,
        definition: &Definition,
        title: &Value,
        attributes: &Value,
        declared: Declared,
    ) {
        let names = Vec::from_iter(
            definition
                .code
                .parameters
                .iter()
                .map(|(name, _)| name.as_str()),
        );
        let declared = self.refuse_unknown(&definition.name, attributes, &names, declared);
        let arguments = attributes.as_map().map(Map::copy).unwrap_or_default();
        let outer = (
            std::mem::replace(&mut self.declared, declared),
            std::mem::replace(&mut self.machine.reach, Reach::Sure),
        );
        self.instantiate(definition, Some(title.clone()), &arguments);
        (self.declared, self.machine.reach) = outer;
    }

    pub fn refuse_unknown(
        &mut self,
        kind: &str,
        attributes: &Value,
        names: &[&str],
        declared: Declared,
    ) -> Declared {
        // Code that these values do not run may be for another version of the type.
        if declared.fate == Fate::SwitchedOff {
            return declared;
        }
        let is_unknown = |key: &Traced| {
            !key.has_hole()
                && !names.contains(&key.as_str())
                && !METAPARAMETERS.contains(&key.as_str())
        };
        let Some((key, _)) = attributes
            .entries()
            .into_iter()
            .find(|(key, _)| is_unknown(key))
        else {
            return declared;
        };
        let known = names.iter().map(|name| name.to_string()).collect();
        let refusal = PuppetRefusal::UnknownParameter {
            kind: kind.into(),
            name: key.as_str().into(),
            known,
        };
        self.drafts
            .refuse(declared, key.span(), Refusal::Puppet(refusal))
    }

    pub fn file(&mut self, place: &Value, attributes: &Value, declared: &Declared) {
        let tree = self.environment.project.tree;
        let declared = ensured(declared.clone(), attributes);
        let in_module = |source: &Value| {
            self.environment.in_module(
                "files",
                source.as_str()?.strip_prefix("puppet:///modules/")?,
            )
        };
        let sources = Vec::from_iter(
            attributes
                .get("source")
                .as_list()
                .iter()
                .filter_map(in_module),
        );
        let source = sources.iter().find_map(|path| tree.find(path));
        let pairs = Value::lift(&[place.clone(), attributes.get("content")], &mut |pair| {
            pair.iter().cloned().collect()
        });
        for (index, pair) in pairs.alternatives().iter().enumerate() {
            let [place, content] = pair.items() else {
                continue;
            };
            let declared = &as_alternative(&declared, index, pairs.alternatives().len());
            let spec =
                FileSpec::at(place).with_access(&attributes.get("mode"), &attributes.get("owner"));
            match content {
                Value::Unknown(hole) if hole.reason == Reason::NotRendered => {
                    self.drafts.file(
                        declared,
                        FileSpec {
                            source: hole.span.map(|span| span.file),
                            is_template: true,
                            ..spec
                        },
                        |_| None,
                    );
                }
                Value::Text(text) => self.drafts.written_file(declared, spec, (**text).clone()),
                _ if source.is_none() && attributes.get("recurse").is_set() == Some(true) => {
                    for directory in sources.iter().take(1) {
                        self.drafts.copy_tree(
                            declared,
                            &FileSpec {
                                mode: None,
                                ..spec.clone()
                            },
                            directory,
                            directory,
                        )
                    }
                }
                _ => self.drafts.copy(declared, FileSpec { source, ..spec }),
            }
        }
    }
}

pub fn ensured(declared: Declared, attributes: &Value) -> Declared {
    let is_absent = attributes.get("ensure").equals(&"absent".into());
    declared.provided(
        is_absent.map(|is_absent| !is_absent),
        "it is declared with `ensure => absent`",
    )
}

/// Whether a type that knows nothing of jobs is handed one, as a type for any unit file may be.
fn carries_job(title: &Value, attributes: &Value) -> bool {
    let values = attributes.as_map().map(Map::values).unwrap_or_default();
    values
        .iter()
        .chain([title])
        .flat_map(Value::alternatives)
        .filter_map(Value::scalar)
        .any(|text| is_job_text(text.as_str()))
}
