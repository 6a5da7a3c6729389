//! Scopes: classes, defined types and their parameters.

use super::environment::Environment;
use super::other_classes::own_copy;
use crate::lang::eval::{
    self, Call, Expr, FACT, Invocation, Language, Machine, Reach, UNDEFINED, World,
};
use crate::lang::puppet::{Definition, Kind, RESOURCE};
use crate::lang::{Map, Value, ruby};
use crate::model::Span;
use crate::read::deploy::{Declared, Drafts};
use crate::text::FileTree;
use foldhash::HashMap;

/// What becomes of the resources that are met.
#[derive(Clone, PartialEq)]
pub enum Purpose {
    Deploy,
    /// Only the variables are wanted.
    Variables,
    /// Only the arguments for this class are wanted.
    Arguments(String),
}

pub struct Run<'e, 's> {
    pub environment: &'e Environment<'s>,
    pub drafts: Drafts<'s>,
    pub machine: Machine,
    pub purpose: Purpose,
    /// The uses of defined types that lead here.
    pub declared: Declared,
    /// Resource defaults by type, innermost last.
    pub defaults: Vec<(String, Map)>,
    pub found_arguments: Vec<(Map, Reach)>,
    pub open_functions: Vec<String>,
    /// The variables of each class, and under the empty name those of the top scope.
    pub scopes: HashMap<String, Map>,
    /// How many classes lie between it and the target.
    pub distance: usize,
}

impl<'e, 's> Run<'e, 's> {
    pub fn new(environment: &'e Environment<'s>, drafts: Drafts<'s>) -> Run<'e, 's> {
        let (declared, defaults, found_arguments, open_functions, scopes) = Default::default();
        let machine = Machine::new(Language::Puppet);
        Run {
            environment,
            drafts,
            machine,
            purpose: Purpose::Deploy,
            declared,
            defaults,
            found_arguments,
            open_functions,
            scopes,
            distance: 0,
        }
    }

    /// `None` if the project does not define it.
    pub fn with_definition<T>(
        &mut self,
        kind: Kind,
        name: &str,
        work: impl FnOnce(&mut Self, &Definition) -> T,
    ) -> Option<T> {
        let file = self.environment.file_of(name)?;
        let parsed = self.environment.parsed(file);
        let definition = parsed
            .as_ref()
            .as_ref()
            .ok()?
            .definitions
            .iter()
            .find(|own| own.kind == kind && own.name == name)?;
        self.drafts.files.note(file);
        Some(work(self, definition))
    }

    /// Runs a class, a defined type or a node. A defined type's title is among the arguments as `%title`.
    pub fn instantiate(&mut self, definition: &Definition, arguments: &Map) {
        let (variables, defaults) = (
            Map::with_capacity(definition.code.parameters.len()),
            self.defaults.len(),
        );
        if definition.kind == Kind::Class {
            self.scopes
                .insert(definition.name.clone(), variables.clone());
        }
        variables.extend(
            &definition
                .parent
                .as_ref()
                .map(|parent| Value::Map(own_copy(&self.scope(parent))))
                .unwrap_or_default(),
        );
        let title = arguments
            .get("%title")
            .unwrap_or(definition.name.as_str().into());
        variables.set(
            "module_name",
            definition.name.split(':').next().unwrap_or_default().into(),
        );
        variables.set("name", arguments.get("name").unwrap_or(title.clone()));
        variables.set("title", title);
        eval::in_frame(self, variables.clone(), true, |run| {
            for (name, default) in &definition.code.parameters {
                let unset = |run: &mut Self| match default {
                    Some(default) if arguments.get("*").is_none() => eval::eval(run, default),
                    _ => Value::unknown(name, UNDEFINED, definition.span),
                };
                let value = match arguments
                    .get(name)
                    .filter(|given| !given.is_null() || default.is_none())
                {
                    Some(given) => given,
                    None if definition.kind == Kind::Class => {
                        run.look_up(&format!("{}::{name}", definition.name), unset)
                    }
                    None => unset(run),
                };
                if definition.sensitive.contains(name) {
                    eval::mark_hidden(run.drafts.scene.tree, &value);
                }
                variables.set(name, value);
            }
            eval::eval(run, &definition.code.body)
        });
        self.defaults.truncate(defaults);
    }

    /// Hiera's value, or `otherwise` on the machines for which it has none.
    pub fn look_up(&mut self, key: &str, otherwise: impl FnOnce(&mut Self) -> Value) -> Value {
        let (values, is_for_everyone) = self.environment.hiera().look_up(key, &self.drafts.files);
        let is_needless = |fallback: &Value| {
            let is_unset = matches!(fallback, Value::Unknown(hole) if hole.reason == UNDEFINED);
            values
                .iter()
                .any(|value| is_unset || value.equals(fallback) == Some(true))
        };
        let fallback = (!is_for_everyone)
            .then(|| otherwise(self))
            .filter(|fallback| !is_needless(fallback));
        Value::either(fallback.into_iter().chain(values))
    }
}

impl World for Run<'_, '_> {
    fn machine(&mut self) -> &mut Machine {
        &mut self.machine
    }

    fn tree(&self) -> &FileTree {
        self.drafts.scene.tree
    }

    fn variable(&mut self, name: &str, span: Option<Span>) -> Value {
        if let Some(class) =
            ruby::core_class(name).filter(|_| self.machine.language == Language::Ruby)
        {
            return class;
        }
        let name = name.trim_start_matches(['@', ':']);
        let (class, own) = name.rsplit_once("::").unwrap_or(("", name));
        let found = (!matches!(name, "facts" | "trusted"))
            .then(|| self.scope(class).get(own))
            .flatten();
        let found = found.as_ref().map(Value::deep_copy);
        found
            .iter()
            .filter_map(Value::span)
            .for_each(|span| self.drafts.files.note(span.file));
        found.unwrap_or_else(|| {
            Value::unknown(name, if class.is_empty() { FACT } else { UNDEFINED }, span)
        })
    }

    fn call(&mut self, call: &Invocation) -> Option<Value> {
        if self.machine.language == Language::Ruby {
            self.template_function(call)
        } else {
            self.function(call)
        }
    }

    /// Neither a resource nor the block of `each` can set a variable outside itself.
    fn passes_over(&self, call: &Call) -> bool {
        if self.purpose == Purpose::Deploy || self.machine.language != Language::Puppet {
            return false;
        }
        let may_declare_a_class = |code: &Expr| {
            self.purpose != Purpose::Variables && code.any_text(&|text| text == "class")
        };
        match (call.name.as_str(), &call.block) {
            (RESOURCE, _) => !may_declare_a_class(&call.arguments[0]),
            ("each", Some(block)) => !may_declare_a_class(&block.body),
            _ => false,
        }
    }

    fn explores(&mut self, branch: &Expr) -> bool {
        match &self.purpose {
            Purpose::Deploy => {
                self.machine.language == Language::Puppet
                    && self.declared.calls.is_empty()
                    && self.environment.declares_jobs(branch)
            }
            Purpose::Variables => false,
            Purpose::Arguments(class) => Environment::declares_class(branch, class),
        }
    }
}
