//! The functions that are Puppet's own: matching, Hiera, templates, and those that modules define.

use super::run::{Purpose, Run};
use crate::lang::eval::{self, ELSEWHERE, Invocation, Language, Machine, RANDOM, UNDEFINED, World};
use crate::lang::puppet::types::{self, Aliases};
use crate::lang::puppet::{self, DEFAULTS, Kind, MATCHES, RESOURCE};
use crate::lang::{Map, Value, ruby};
use crate::model::{FileId, Span};
use crate::read::deploy::makes_job_file;
use crate::text::Traced;

/// The reason of the hole for a file that no scheduler reads. The hole's span is in that file.
pub const NOT_RENDERED: &str = "it is the content of another file";
const NOT_EVALUATED: &str = "cronlint does not evaluate this function";
/// A module's function that is given more values than this configures something else than a job.
const HEAVIEST_ARGUMENTS: usize = 200;
const SCOPE: &str = "%scope";

impl Aliases for Run<'_, '_> {
    fn alias(&mut self, name: &str) -> Option<Value> {
        self.with_definition(Kind::Alias, name, |run, alias| {
            eval::eval(run, &alias.code.body)
        })
    }

    fn evaluator(&mut self) -> &mut Machine {
        &mut self.machine
    }
}

impl Run<'_, '_> {
    pub fn function(&mut self, call: &Invocation) -> Option<Value> {
        let (first, second) = (call.argument(0), call.argument(1));
        Some(match call.name.trim_start_matches("stdlib::") {
            RESOURCE => self.declare(&first, &second, &call.named, call.span),
            "ensure_resource" => {
                self.declare(&first, &second, call.argument(2).as_map()?, call.span)
            }
            "create_resources" | "ensure_resources" => {
                for (title, attributes) in second.alternatives().iter().flat_map(Value::entries) {
                    let (all, span) = (Map::default(), title.span().or(call.span));
                    [call.argument(2), attributes]
                        .iter()
                        .for_each(|part| all.extend(part));
                    self.declare(&first, &Value::Text(title), &all, span);
                }
                Value::Null
            }
            DEFAULTS => {
                self.defaults.extend(
                    types::name_of(&first)
                        .filter(|_| first.get("%of").is_null())
                        .map(|kind| (kind, call.named.clone())),
                );
                Value::Null
            }
            types::WITH => types::with(&first, &call.arguments[1..]),
            MATCHES | "=~" | "is_a" => Value::lift(&[first, second], &mut |pair| {
                Value::answer(self.matches(&pair[0], &pair[1], call.name), pair)
            }),
            "regsubst" | "split" | "match" if types::pattern_of(&second).is_some() => {
                self.with_plain(call, 1)
            }
            "each" | "map" | "filter" | "step" | "Array" if types::name_of(&first).is_some() => {
                self.with_plain(call, 0)
            }
            "lookup" | "hiera" | "hiera_hash" | "hiera_array" => self.lookup(call),
            "getvar" => self.variable(first.as_str()?, call.span),
            "assert_type" => second,
            "defined" | "generate" => call.unknown(ELSEWHERE),
            "fqdn_rand" | "seeded_rand" => call.unknown(RANDOM),
            "ensure" => first.map_each(|one| {
                if matches!(one, Value::Bool(false)) {
                    "absent".into()
                } else {
                    one.clone()
                }
            }),
            "bool2str" => first.map_each(|one| {
                one.is_set().map_or(one.clone(), |truth| {
                    call.argument(2 - usize::from(truth))
                        .given()
                        .unwrap_or(one.text().into())
                })
            }),
            "template" | "epp" | "file" | "inline_template" | "inline_epp"
                if self.purpose == Purpose::Deploy =>
            {
                self.content(call)
            }
            name => self.with_definition(Kind::Function, name, |run, function| {
                run.module_function(function, call)
            })?,
        })
    }

    /// Calls the shared library, which knows neither types nor patterns, with one argument in its plain form.
    fn with_plain(&mut self, call: &Invocation, index: usize) -> Value {
        let mut arguments = call.arguments.clone();
        arguments[index] = types::plain_argument(&arguments[index], &mut self.machine)
            .unwrap_or(call.unknown(NOT_EVALUATED));
        eval::shared_function(
            self,
            &Invocation {
                arguments,
                named: call.named.clone(),
                ..*call
            },
        )
    }

    /// Recursion on unknown values would never end, so it gives a hole.
    fn module_function(&mut self, function: &puppet::Definition, call: &Invocation) -> Value {
        // Loops over the arguments run once for each combination of their alternatives.
        let weight = call.arguments.iter().map(Value::weight).sum::<usize>();
        let work = call.arguments.iter().fold(weight, |work, value| {
            work.saturating_mul(value.alternatives().len())
        });
        if self.open_functions.contains(&function.name) || work > HEAVIEST_ARGUMENTS {
            return call.unknown(NOT_EVALUATED);
        }
        self.open_functions.push(function.name.clone());
        let value = eval::in_frame(self, Map::default(), true, |run| {
            eval::apply(run, &function.code, &call.arguments, &Map::default())
        });
        self.open_functions.pop();
        value
    }

    /// What an ERB template reaches through `scope`.
    pub fn template_function(&mut self, call: &Invocation) -> Option<Value> {
        match (
            call.name,
            call.argument(0).as_str(),
            call.argument(1).as_str(),
        ) {
            ("scope", None, _) => Some(SCOPE.into()),
            ("dig" | "lookupvar", Some(SCOPE), Some(name)) => {
                let value = self
                    .machine
                    .get(&format!("@{name}"))
                    .unwrap_or_else(|| self.variable(name, call.span));
                Some(
                    call.arguments[2..]
                        .iter()
                        .fold(value, |value, key| value.index(key)),
                )
            }
            _ => None,
        }
    }

    fn matches(&mut self, value: &Value, option: &Value, function: &str) -> Option<bool> {
        if types::name_of(option).is_some() {
            return types::is_instance(value, option, self, 0);
        }
        let Some(pattern) =
            types::pattern_of(option).or((function != MATCHES).then(|| option.clone()))
        else {
            let words = value.as_str().zip(option.as_str());
            return words
                .map(|(one, other)| one.eq_ignore_ascii_case(other))
                .or_else(|| value.equals(option));
        };
        let (text, regex) = (value.scalar()?, self.machine.regex(pattern.as_str()?)?);
        let mut groups = regex.create_captures();
        regex.captures(text.as_str(), &mut groups);
        let found = Vec::from_iter(groups.iter().map(|group| {
            group
                .map(|group| text.slice(group.range()))
                .unwrap_or_default()
        }));
        // A pattern that matches the known end of a text would match whatever its holes hold.
        let ends_known =
            found.last().is_some_and(|last| !last.has_hole()) && pattern.as_str()?.ends_with('$');
        found
            .into_iter()
            .enumerate()
            .for_each(|(index, group)| self.machine.assign(&index.to_string(), group.into(), true));
        (!text.has_hole() || ends_known).then_some(groups.is_match())
    }

    fn lookup(&mut self, call: &Invocation) -> Value {
        let options = call
            .arguments
            .iter()
            .find_map(|argument| argument.as_map()?.get("default_value"));
        let default = if call.name == "lookup" {
            options.or(call.arguments.get(3).cloned())
        } else {
            call.arguments.get(1).cloned()
        };
        let name = call.argument(0);
        let Some(name) = name.as_str() else {
            return call.unknown(ELSEWHERE);
        };
        let (key, inner) = name.split_once('.').unwrap_or((name, ""));
        let value = self.look_up(key, |_| {
            default
                .filter(|_| inner.is_empty())
                .unwrap_or(Value::unknown(key, UNDEFINED, call.span))
        });
        if inner.is_empty() {
            value
        } else {
            value.at(inner)
        }
    }

    fn content(&mut self, call: &Invocation) -> Value {
        let (reference, environment) = (call.argument(0), self.environment);
        if call.name.starts_with("inline_") {
            let text = reference.text();
            return if call.name == "inline_epp" {
                self.epp(&text, call)
            } else {
                self.erb(&ruby::template(&text))
            };
        }
        let path = reference.as_str().and_then(|name| {
            environment.in_module(
                if call.name == "file" {
                    "files"
                } else {
                    "templates"
                },
                name,
            )
        });
        let Some(file): Option<FileId> = path.and_then(|path| environment.scene.tree.find(&path))
        else {
            return call.unknown(ELSEWHERE);
        };
        match call.name {
            _ if !makes_job_file(environment.scene, file) => {
                Value::unknown(call.name, NOT_RENDERED, Some(Span::new(file, 0..0)))
            }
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
        self.machine.language = Language::Ruby;
        let (text, _) = eval::captured(self, |run| {
            eval::in_frame(run, variables.collect(), true, |run| {
                eval::eval(run, &template.code)
            })
        });
        self.machine.language = Language::Puppet;
        text.into()
    }

    fn epp(&mut self, template: &Traced, call: &Invocation) -> Value {
        let (parameters, body) = match puppet::template(template) {
            Ok(parsed) => parsed,
            Err(error) => {
                self.drafts
                    .unparsed(template.span().unwrap_or_default().file, &error);
                return call.unknown("the template does not parse");
            }
        };
        let given = call
            .argument(1)
            .as_map()
            .map_or_else(|| Map::from_iter(self.machine.visible()), Map::copy);
        let render =
            |run: &mut Self| eval::apply(run, &eval::Lambda { parameters, body }, &[], &given);
        eval::captured(self, |run| eval::in_frame(run, given.clone(), true, render))
            .0
            .into()
    }
}
