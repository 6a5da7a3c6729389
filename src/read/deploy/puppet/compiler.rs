//! Scopes: classes, defined types and their parameters.

use super::environment::Environment;
use super::hiera::Machines;
use super::other_classes::own_copy;
use crate::lang::eval::{self, Call, Callee, Directive, Expr, Host, Invocation, Machine, Reach};
use crate::lang::puppet::{self, Definition, Kind};
use crate::lang::{Map, Value};
use crate::model::Span;
use crate::read::deploy::{Declared, Drafts};
use crate::text::{FileTree, Reason};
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

pub struct Compiler<'e, 's> {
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
    /// The object that an ERB template knows as `scope`.
    pub template_scope: Map,
    pub machines: Machines,
}

impl<'e, 's> Compiler<'e, 's> {
    pub fn new(environment: &'e Environment<'s>, drafts: Drafts<'s>) -> Compiler<'e, 's> {
        let machine = Machine::new(&puppet::LANGUAGE);
        Compiler {
            environment,
            drafts,
            machine,
            purpose: Purpose::Deploy,
            declared: Default::default(),
            defaults: Default::default(),
            found_arguments: Default::default(),
            open_functions: Default::default(),
            scopes: Default::default(),
            distance: 0,
            template_scope: Map::default(),
            machines: Machines::default(),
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

    /// Runs a class, a node, or with its title a defined type.
    pub fn instantiate(&mut self, definition: &Definition, title: Option<Value>, arguments: &Map) {
        let variables = Map::default();
        if definition.kind == Kind::Class {
            self.scopes
                .insert(definition.name.clone(), variables.clone());
        }
        if let Some(parent) = &definition.parent {
            variables.extend(&own_copy(&self.scope(parent)).into());
        }
        let title = title.unwrap_or_else(|| definition.name.as_str().into());
        variables.set(
            "module_name",
            definition.name.split(':').next().unwrap_or_default().into(),
        );
        variables.set("name", arguments.get("name").unwrap_or(title.clone()));
        variables.set("title", title);
        let outer_defaults = self.defaults.len();
        eval::in_call(self, variables.clone(), |run| {
            for (name, default) in &definition.code.parameters {
                let value = run.parameter(definition, name, default.as_ref(), arguments);
                if definition.sensitive.contains(name) {
                    eval::mark_hidden(run.drafts.project.tree, &value);
                }
                variables.set(name, value);
            }
            eval::eval(run, &definition.code.body)
        });
        self.defaults.truncate(outer_defaults);
    }

    /// An argument that is `undef` counts as not given, unless the parameter has no default.
    fn parameter(
        &mut self,
        definition: &Definition,
        name: &str,
        default: Option<&Expr>,
        arguments: &Map,
    ) -> Value {
        let own_default = |run: &mut Self| match default {
            Some(default) => eval::eval(run, default),
            None => Value::unknown(name, Reason::Unset, definition.span),
        };
        arguments.look_up(name).map_each(|given| {
            let is_given = match given {
                Value::Missing => false,
                Value::Null => default.is_none(),
                _ => true,
            };
            match definition.kind {
                _ if is_given => given.clone(),
                Kind::Class => self.look_up(&format!("{}::{name}", definition.name), own_default),
                _ => own_default(self),
            }
        })
    }

    pub fn is_in_erb(&self) -> bool {
        !self.machine.language.is(&puppet::LANGUAGE)
    }

    /// Hiera's value, or `otherwise` on the machines for which it has none.
    pub fn look_up(&mut self, key: &str, otherwise: impl FnOnce(&mut Self) -> Value) -> Value {
        let (values, is_for_everyone) =
            self.environment
                .hiera()
                .look_up(key, &self.drafts.files, &mut self.machines);
        let is_needless = |fallback: &Value| {
            let is_unset = fallback.is_unset();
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

impl Host for Compiler<'_, '_> {
    fn machine(&mut self) -> &mut Machine {
        &mut self.machine
    }

    fn tree(&self) -> &FileTree {
        self.drafts.project.tree
    }

    fn variable(&mut self, name: &str, span: Option<Span>) -> Value {
        let name = name.trim_start_matches(['@', ':']);
        let (class, own) = name.rsplit_once("::").unwrap_or(("", name));
        let found = (!matches!(name, "facts" | "trusted"))
            .then(|| self.scope(class).get(own))
            .flatten();
        let found = found.as_ref().map(Value::deep_copy);
        for span in found.iter().filter_map(Value::span) {
            self.drafts.files.note(span.file);
        }
        found.unwrap_or_else(|| {
            Value::unknown(
                name,
                if class.is_empty() {
                    Reason::Fact
                } else {
                    Reason::Unset
                },
                span,
            )
        })
    }

    fn call(&mut self, call: &Invocation) -> Option<Value> {
        if self.is_in_erb() {
            self.template_function(call)
        } else {
            self.function(call)
        }
    }

    /// Neither a resource nor the block of `each` can set a variable outside itself.
    fn passes_over(&self, call: &Call) -> bool {
        if self.purpose == Purpose::Deploy || self.is_in_erb() {
            return false;
        }
        let may_declare_a_class = |code: &Expr| {
            self.purpose != Purpose::Variables && code.any_text(&|text| text == "class")
        };
        match (&call.callee, &call.block) {
            (Callee::Directive(Directive::Resource), _) => !may_declare_a_class(&call.arguments[0]),
            (callee, Some(block)) if callee.name() == "each" => !may_declare_a_class(&block.body),
            _ => false,
        }
    }

    fn explores(&mut self, branch: &Expr) -> bool {
        match &self.purpose {
            Purpose::Deploy => {
                !self.is_in_erb()
                    && self.declared.calls.is_empty()
                    && self.environment.declares_jobs(branch)
            }
            Purpose::Variables => false,
            Purpose::Arguments(class) => Environment::declares_class(branch, class),
        }
    }
}
