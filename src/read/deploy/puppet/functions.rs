//! The functions that are Puppet's own: matching, Hiera, templates, and those that modules define.

use super::compiler::{Compiler, Purpose};
use crate::lang::builtins::patterns::{self, Occurrences};
use crate::lang::eval::{self, Callee, Directive, Host, Invocation, Machine, Scoping};
use crate::lang::puppet::types::{self, Aliases};
use crate::lang::puppet::{self, Kind};
use crate::lang::value::{MergeDepth, all_hold};
use crate::lang::{Map, Value, ruby};
use crate::model::{FileId, Span};
use crate::read::deploy::makes_job_file;
use crate::text::{Reason, Traced};

/// A module's function that is given more values than this configures something else than a job.
const HEAVIEST_ARGUMENTS: usize = 200;

impl Aliases for Compiler<'_, '_> {
    fn alias(&mut self, name: &str) -> Option<Value> {
        self.with_definition(Kind::Alias, name, |run, alias| {
            eval::eval(run, &alias.code.body)
        })
    }

    fn evaluator(&mut self) -> &mut Machine {
        &mut self.machine
    }
}

impl Compiler<'_, '_> {
    pub fn function(&mut self, call: &Invocation) -> Option<Value> {
        let first = call.argument(0);
        let second = call.argument(1);
        match call.callee {
            Callee::Directive(Directive::Resource) => {
                self.declare(&first, &second, &call.named, call.span)
            }
            Callee::Directive(Directive::ResourceDefaults) => {
                let kind = first.as_type().filter(|kind| kind.parameters.is_empty());
                self.defaults
                    .extend(kind.map(|kind| (kind.name.clone(), call.named.clone())));
            }
            Callee::Directive(Directive::CaseOption) => {
                return Some(self.answer(call, Compiler::is_case_of));
            }
            Callee::Operator("=~") => return Some(self.answer(call, Compiler::matches)),
            Callee::Function(name) => return self.named_function(name, call),
            _ => return None,
        }
        Some(Value::Null)
    }

    fn named_function(&mut self, name: &str, call: &Invocation) -> Option<Value> {
        let first = call.argument(0);
        Some(match name.trim_start_matches("stdlib::") {
            "ensure_resource" => {
                let attributes = call.argument(2).in_one_piece();
                self.declare(&first, &call.argument(1), attributes.as_map()?, call.span);
                Value::Null
            }
            "create_resources" | "ensure_resources" => self.declare_each(call),
            "is_a" => self.answer(call, Compiler::matches),
            "lookup" | "hiera" | "hiera_hash" | "hiera_array" => self.lookup(call),
            "getvar" => self.variable(first.as_str()?, call.span),
            "Sensitive" => self.sensitive(first),
            "new" if first.as_type()?.name == "sensitive" => self.sensitive(call.argument(1)),
            "template" | "epp" | "file" | "inline_template" | "inline_epp"
                if self.purpose == Purpose::Deploy =>
            {
                self.content(call)
            }
            _ if name.starts_with("stdlib::")
                && (puppet::LANGUAGE.function)(call.callee).is_some() =>
            {
                return None;
            }
            _ => self.with_definition(Kind::Function, name, |run, function| {
                run.module_function(function, call)
            })?,
        })
    }

    fn sensitive(&self, value: Value) -> Value {
        eval::mark_hidden(self.drafts.project.tree, &value);
        value
    }

    /// Takes a type, the attributes by title, and defaults.
    fn declare_each(&mut self, call: &Invocation) -> Value {
        let defaults = call
            .argument(2)
            .given()
            .unwrap_or_else(|| Map::default().into());
        for (title, attributes) in call
            .argument(1)
            .alternatives()
            .iter()
            .flat_map(Value::entries)
        {
            let attributes = attributes.given().unwrap_or_else(|| Map::default().into());
            let all = defaults.merged(&attributes, MergeDepth::TopLevel);
            for attributes in all.alternatives().iter().filter_map(Value::as_map) {
                self.declare(
                    &call.argument(0),
                    &Value::Text(title.clone()),
                    attributes,
                    title.span().or(call.span),
                );
            }
        }
        Value::Null
    }

    fn answer(
        &mut self,
        call: &Invocation,
        question: fn(&mut Self, &Value, &Value) -> Option<bool>,
    ) -> Value {
        let operands = [call.argument(0), call.argument(1)];
        Value::lift(&operands, &mut |pair| {
            Value::answer(question(self, &pair[0], &pair[1]), pair)
        })
    }

    /// Recursion on unknown values would never end, so it gives a hole.
    fn module_function(&mut self, function: &puppet::Definition, call: &Invocation) -> Value {
        // Loops over the arguments run once for each combination of their alternatives.
        let weight = call.arguments.iter().map(Value::weight).sum::<usize>();
        let work = call.arguments.iter().fold(weight, |work, value| {
            work.saturating_mul(value.alternatives().len())
        });
        if self.open_functions.contains(&function.name) || work > HEAVIEST_ARGUMENTS {
            return call.unknown(Reason::NotModelled);
        }
        self.open_functions.push(function.name.clone());
        let value = eval::in_call(self, Map::default(), |run| {
            eval::apply(run, &function.code, &call.arguments, &Map::default())
        });
        self.open_functions.pop();
        value
    }

    /// What an ERB template reaches through `scope`.
    pub fn template_function(&mut self, call: &Invocation) -> Option<Value> {
        if call.function() == Some("scope") {
            return Some(self.template_scope.clone().into());
        }
        let [Value::Map(receiver), name, keys @ ..] = &call.arguments[..] else {
            return None;
        };
        if !receiver.is(&self.template_scope) || !matches!(call.name(), "[]" | "lookupvar") {
            return None;
        }
        let name = name.as_str()?;
        let value = self
            .machine
            .get(&format!("@{name}"))
            .unwrap_or_else(|| self.variable(name, call.span));
        Some(keys.iter().fold(value, |value, key| value.index(key)))
    }

    /// For an option of a `case` or a selector.
    fn is_case_of(&mut self, value: &Value, option: &Value) -> Option<bool> {
        match (option, value) {
            _ if types::is_default(option) => Some(true),
            (Value::Regex(_), _) if !value.is_text() && !value.is_unknown() => Some(false),
            (Value::Regex(_) | Value::Type(_), _) => self.matches(value, option),
            (Value::List(options), Value::List(items)) if options.len() == items.exact()?.len() => {
                all_hold(
                    items
                        .iter()
                        .zip(options.iter())
                        .map(|(item, option)| self.is_case_of(item, option)),
                )
            }
            (Value::Map(_), _) => None,
            _ => puppet::equals(value, option),
        }
    }

    /// `=~`, which also sets `$0`, `$1` and so on.
    fn matches(&mut self, value: &Value, option: &Value) -> Option<bool> {
        if option.as_type().is_some() {
            return types::is_instance(value, option, self);
        }
        let text = value.scalar()?;
        let pattern = types::pattern(option)?;
        let Some(found) =
            patterns::matches(&mut self.machine, text, &pattern, Occurrences::First)?.pop()
        else {
            return (!text.has_hole()).then_some(false);
        };
        let groups = Vec::from_iter(
            (0..found.group_len()).map(|index| patterns::group(text, &found, index)),
        );
        for (index, group) in groups.iter().enumerate() {
            self.machine
                .assign(&index.to_string(), group.clone(), Scoping::New);
        }
        // A pattern that matches the known end of a text would match whatever its holes hold.
        let ends_known = pattern.ends_with('$') && groups.last()?.hole().is_none();
        (!text.has_hole() || ends_known).then_some(true)
    }

    fn lookup(&mut self, call: &Invocation) -> Value {
        let options = call
            .arguments
            .iter()
            .find_map(|argument| argument.as_map()?.get("default_value"));
        let default = if call.name() == "lookup" {
            options.or(call.arguments.get(3).cloned())
        } else {
            call.arguments.get(1).cloned()
        };
        let name = call.argument(0);
        let Some(name) = name.as_str() else {
            return call.unknown(Reason::Elsewhere);
        };
        let (key, inner) = name.split_once('.').unwrap_or((name, ""));
        let value = self.look_up(key, |_| match default {
            Some(default) if inner.is_empty() => default,
            _ => Value::unknown(key, Reason::Unset, call.span),
        });
        if inner.is_empty() {
            value
        } else {
            value.at(inner)
        }
    }

    fn content(&mut self, call: &Invocation) -> Value {
        let reference = call.argument(0);
        let environment = self.environment;
        if call.name().starts_with("inline_") {
            let text = reference.text();
            return if call.name() == "inline_epp" {
                self.epp(&text, call)
            } else {
                self.erb(&ruby::template(&text))
            };
        }
        let path = reference.as_str().and_then(|name| {
            environment.in_module(
                if call.name() == "file" {
                    "files"
                } else {
                    "templates"
                },
                name,
            )
        });
        let Some(file): Option<FileId> = path.and_then(|path| environment.project.tree.find(&path))
        else {
            return call.unknown(Reason::Elsewhere);
        };
        match call.name() {
            _ if !makes_job_file(environment.project, file) => Value::unknown(
                call.name(),
                Reason::NotRendered,
                Some(Span::new(file, 0..0)),
            ),
            "file" => self.drafts.take(file).into(),
            "epp" => {
                let text = self.drafts.take(file);
                self.epp(&text, call)
            }
            _ => {
                let text = self.drafts.take(file);
                self.erb(&environment.templates.get(file, || ruby::template(&text)))
            }
        }
    }

    fn erb(&mut self, template: &ruby::Program) -> Value {
        let variables = self.machine.visible().into_iter().map(|(name, value)| {
            let mut marked = Traced::glue("@");
            marked.push_glue(name.as_str());
            (marked.into(), value)
        });
        self.machine.language = &ruby::LANGUAGE;
        let (text, _) = eval::captured(self, |run| {
            eval::in_call(run, variables.collect(), |run| {
                eval::eval(run, &template.code)
            })
        });
        self.machine.language = &puppet::LANGUAGE;
        text.into()
    }

    fn epp(&mut self, template: &Traced, call: &Invocation) -> Value {
        let (parameters, body) = match puppet::template(template) {
            Ok(parsed) => parsed,
            Err(error) => {
                self.drafts
                    .unparsed(template.span().unwrap_or_default().file, &error);
                return call.unknown(Reason::Other("the template does not parse"));
            }
        };
        let given = call
            .argument(1)
            .as_map()
            .map_or_else(|| Map::from_iter(self.machine.visible()), Map::copy);
        let render =
            |run: &mut Self| eval::apply(run, &eval::Lambda { parameters, body }, &[], &given);
        eval::captured(self, |run| eval::in_call(run, given.clone(), render))
            .0
            .into()
    }
}
