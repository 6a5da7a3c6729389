//! Runs a recipe: attributes, the blocks of resources, and the actions of custom ones.

use super::{Cookbooks, cookbook_of};
use crate::lang::eval::{self, Callee, Expr, Host, Invocation, Lambda, Machine, Reach};
use crate::lang::{Map, Value, ruby};
use crate::model::{Condition, FileId, Span};
use crate::read::deploy::{Declared, Drafts, speaks_of_jobs};
use crate::text::{FileTree, Reason, Traced, path};
use foldhash::HashSet;

const FROM_THE_SERVER: Reason = Reason::Other("a role, an environment or the machine sets it");
const PRECEDENCES: [&str; 7] = [
    "node",
    "default",
    "normal",
    "override",
    "set",
    "force_default",
    "force_override",
];

/// What the block of a resource has set.
#[derive(Clone, Default)]
pub struct Resource {
    pub properties: Map,
    /// Each property with the call that sets it.
    pub calls: Vec<(String, Option<Span>)>,
}

/// A custom resource whose file is being run.
#[derive(Default)]
struct Custom {
    properties: Map,
    declared_names: Vec<String>,
    actions: Vec<(String, Lambda)>,
    default_action: Value,
}

pub struct ChefRun<'c, 's> {
    pub cookbooks: &'c Cookbooks<'s>,
    pub drafts: Drafts<'s>,
    pub machine: Machine,
    /// The directory of the cookbook whose code runs.
    pub cookbook: &'s str,
    /// The uses of custom resources that lead here.
    declared: Declared,
    attributes: Map,
    loaded: HashSet<&'s str>,
    /// The resource whose block is being run.
    open: Option<Resource>,
    custom: Option<Custom>,
}

impl<'c, 's> ChefRun<'c, 's> {
    pub fn new(cookbooks: &'c Cookbooks<'s>, drafts: Drafts<'s>) -> ChefRun<'c, 's> {
        ChefRun {
            cookbooks,
            drafts,
            machine: Machine::new(&ruby::LANGUAGE),
            cookbook: Default::default(),
            declared: Default::default(),
            attributes: Default::default(),
            loaded: Default::default(),
            open: Default::default(),
            custom: Default::default(),
        }
    }

    pub fn file(&mut self, file: FileId) {
        self.cookbook = cookbook_of(self.cookbooks.project.tree.path(file));
        self.load_attributes(self.cookbook);
        self.code(file);
    }

    pub fn code(&mut self, file: FileId) {
        let program = self.cookbooks.program(file);
        self.drafts.files.note(file);
        for (error, _) in program
            .unread
            .iter()
            .filter(|(_, text)| speaks_of_jobs(text))
        {
            self.drafts.unparsed(file, error);
        }
        eval::eval(self, &program.code);
    }

    fn load_attributes(&mut self, cookbook: &'s str) {
        let files = self.loaded.insert(cookbook).then(|| {
            self.cookbooks
                .project
                .tree
                .within(&format!("{cookbook}/attributes"))
        });
        let outer = (self.open.take(), self.custom.take());
        for file in files
            .into_iter()
            .flatten()
            .filter(|file| path::suffix(self.cookbooks.project.tree.path(*file)) == "rb")
        {
            self.drafts.files.note(file);
            let program = self.cookbooks.program(file);
            eval::isolated(self, &ruby::LANGUAGE, |run| eval::eval(run, &program.code));
        }
        (self.open, self.custom) = outer;
    }

    fn attribute(&mut self, keys: &[Value], span: Option<Span>) -> Value {
        let owner = keys
            .first()
            .and_then(Value::as_str)
            .and_then(|name| self.cookbooks.directories.get(name));
        if let Some(directory) = owner {
            self.load_attributes(directory);
        }
        let value = keys
            .iter()
            .fold(Value::Map(self.attributes.clone()), |value, key| {
                value.index(key)
            });
        // What is empty by default is there for a role to fill.
        let name = || Vec::from_iter(keys.iter().filter_map(Value::as_str)).join(".");
        if value.length() == Some(0) {
            Value::unknown(&name(), FROM_THE_SERVER, span)
        } else {
            value
        }
    }

    /// Runs the actions that a use of a custom resource asks for.
    pub fn custom_resource(&mut self, file: FileId, resource: &Resource, declared: Declared) {
        let properties = &resource.properties;
        let inner = (
            Some(Custom {
                properties: properties.clone(),
                ..Custom::default()
            }),
            declared,
        );
        let outer = (
            std::mem::replace(&mut self.custom, inner.0),
            std::mem::replace(&mut self.declared, inner.1),
            self.cookbook,
        );
        eval::isolated(self, &ruby::LANGUAGE, |run| {
            eval::in_call(run, Map::default(), |run| {
                run.file(file);
                let names = run
                    .custom
                    .as_ref()
                    .map(|custom| custom.declared_names.clone())
                    .unwrap_or_default();
                run.declared = run.refuse_slip(
                    resource,
                    &Vec::from_iter(names.iter().map(String::as_str)),
                    run.declared.clone(),
                );
                let Some(Custom {
                    actions,
                    default_action,
                    ..
                }) = run.custom.as_mut()
                else {
                    return Value::Null;
                };
                let actions = std::mem::take(actions);
                let first = actions.first().map(|(name, _)| name.as_str().into());
                let wanted = properties
                    .get("action")
                    .or(default_action.clone().given())
                    .or(first)
                    .unwrap_or_default();
                let wanted =
                    Vec::from_iter(wanted.alternatives().iter().flat_map(Value::flattened));
                for (_, action) in actions
                    .iter()
                    .filter(|(name, _)| wanted.iter().any(|one| one.as_str() == Some(name)))
                {
                    eval::apply(run, action, &[], &Map::default());
                }
                Value::Null
            })
        });
        (self.custom, self.declared, self.cookbook) = outer;
    }

    fn resource(&mut self, call: &Invocation) -> Value {
        let properties = Map::of([("name", call.argument(0))]);
        self.open = Some(Resource {
            properties: properties.clone(),
            calls: Vec::new(),
        });
        if let Some(block) = call.block {
            eval::apply(self, block, &[], &Map::default());
        }
        let resource = self.open.take().unwrap_or_default();
        // Other attributes than the defaults may well take the other branch.
        let reach = if self.machine.reach == Reach::Skipped {
            Reach::Maybe
        } else {
            self.machine.reach
        };
        let declared = self
            .declared
            .then(call.span.unwrap_or_default())
            .reached(reach);
        let is_guarded = ["only_if", "not_if"]
            .iter()
            .any(|guard| properties.get(guard).is_some());
        let first_draft = self.drafts.len();
        self.deploy(
            call.name(),
            &resource,
            if is_guarded {
                declared.under(Condition::Deployment)
            } else {
                declared
            },
        );
        if matches!(properties.get("sensitive"), Some(Value::Bool(true))) {
            self.drafts.hide_since(first_draft);
            for key in ["command", "environment", "variables"] {
                eval::mark_hidden(
                    self.drafts.project.tree,
                    &properties.get(key).unwrap_or_default(),
                );
            }
        }
        Value::Null
    }

    /// A call without a receiver in the file of a custom resource.
    fn of_custom(&mut self, call: &Invocation) -> Option<Value> {
        let custom = self.custom.as_mut()?;
        let first = call.argument(0);
        if matches!(call.name(), "property" | "attribute") {
            custom.declared_names.extend(first.as_str().map(Into::into));
        }
        match (call.name(), call.block) {
            ("new_resource", _) => return Some(Value::Map(custom.properties.clone())),
            ("property_is_set?", _) => {
                return Some(Value::Bool(
                    !custom
                        .properties
                        .get(first.as_str()?)
                        .unwrap_or_default()
                        .is_null(),
                ));
            }
            _ if self.open.is_some() => return None,
            ("property" | "attribute", _) if custom.properties.get(first.as_str()?).is_none() => {
                let is_name = ["name_property", "name_attribute"]
                    .iter()
                    .any(|key| call.named.get(key).is_some());
                let default = if is_name {
                    custom.properties.get("name")
                } else {
                    call.named.get("default")
                };
                let unknown = || {
                    custom
                        .properties
                        .rest()
                        .map(|_| Value::unknown(first.text().as_str(), Reason::Unset, call.span))
                };
                custom.properties.set(
                    first.as_str()?,
                    default.or_else(unknown).unwrap_or_default(),
                );
            }
            ("default_action", _) => custom.default_action = first,
            ("action", Some(block)) => custom.actions.push((first.as_str()?.into(), block.clone())),
            ("action_class", Some(block)) => drop(eval::apply(self, block, &[], &Map::default())),
            _ => {
                return call
                    .arguments
                    .is_empty()
                    .then(|| custom.properties.get(call.name()))?;
            }
        }
        Some(Value::Null)
    }

    /// `node.default`, an attribute, or a property of the custom resource.
    fn method(&mut self, call: &Invocation) -> Option<Value> {
        let receiver = call.arguments.first()?.as_map()?;
        if receiver.is(&self.attributes) {
            return match call.name() {
                "[]=" => None,
                "[]" | "dig" | "read" => Some(self.attribute(&call.arguments[1..], call.span)),
                name if PRECEDENCES.contains(&name.trim_end_matches("_unless")) => {
                    Some(call.argument(0))
                }
                _ => Some(call.unknown(FROM_THE_SERVER)),
            };
        }
        let is_custom = self
            .custom
            .as_ref()
            .is_some_and(|custom| custom.properties.is(receiver));
        if !is_custom || call.arguments.len() != 1 {
            return None;
        }
        receiver
            .get(call.name())
            .map(|_| receiver.look_up(call.name()))
    }

    /// A call in the block of a resource, which sets a property or reads one.
    fn property(&mut self, call: &Invocation) -> Option<Value> {
        let resource = self.open.as_mut()?;
        let name = call.name();
        if call.arguments.is_empty() && call.named.is_empty() && call.block.is_none() {
            return resource
                .properties
                .get(name)
                .or_else(|| self.custom.as_ref()?.properties.get(name));
        }
        if (ruby::LANGUAGE.function)(call.callee).is_some() {
            return None;
        }
        let value = call
            .arguments
            .first()
            .cloned()
            .unwrap_or(Value::Map(call.named.clone()));
        resource.calls.push((name.into(), call.span));
        self.machine.store(
            &resource.properties,
            Traced::glue(name).into(),
            value.clone(),
        );
        Some(value)
    }
}

impl Host for ChefRun<'_, '_> {
    fn machine(&mut self) -> &mut Machine {
        &mut self.machine
    }

    fn tree(&self) -> &FileTree {
        self.drafts.project.tree
    }

    fn variable(&mut self, name: &str, span: Option<Span>) -> Value {
        // A template's variable that was not given is nil.
        if name.starts_with('@') {
            return Value::Null;
        }
        Value::unknown(name, Reason::Unset, span)
    }

    fn call(&mut self, call: &Invocation) -> Option<Value> {
        let Some(name) = call.function() else {
            return self.method(call);
        };
        let is_bare = call.arguments.is_empty() && call.named.is_empty();
        if is_bare && PRECEDENCES.contains(&name.trim_end_matches("_unless")) {
            return Some(Value::Map(self.attributes.clone()));
        }
        if let Some(value) = self.of_custom(call) {
            return Some(value);
        }
        match call.block {
            Some(block) if name == "lazy" => Some(eval::apply(self, block, &[], &Map::default())),
            _ if self.open.is_some() => self.property(call),
            _ if is_bare || name.starts_with(char::is_uppercase) => None,
            block => (block.is_some() || self.knows_resource(name)).then(|| self.resource(call)),
        }
    }

    fn explores(&mut self, branch: &Expr) -> bool {
        let is_job = |call: &eval::Call| match &call.callee {
            Callee::Function(name) if call.block.is_some() => {
                speaks_of_jobs(name) || self.cookbooks.job_resources.contains(name)
            }
            _ => false,
        };
        self.custom.is_none() && branch.any(&mut |part| part.as_call().is_some_and(is_job))
    }
}
