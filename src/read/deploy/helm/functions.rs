//! The functions that are Helm's own, or whose Sprig meaning differs from the shared one.

use super::render::Renderer;
use crate::lang::eval::{ELSEWHERE, Expr, Invocation, Machine, RANDOM, UNDEFINED, World};
use crate::lang::value::Numeric;
use crate::lang::{Map, Value, go_template};
use crate::model::Span;
use crate::text::{FileTree, path};
use std::sync::Arc;

const NOT_SUPPLIED: &str = "the chart leaves it to whoever installs it";

impl World for Renderer<'_, '_> {
    fn machine(&mut self) -> &mut Machine {
        &mut self.machine
    }

    fn tree(&self) -> &FileTree {
        self.drafts.scene.tree
    }

    fn variable(&mut self, name: &str, span: Option<Span>) -> Value {
        Value::unknown(name, UNDEFINED, span)
    }

    fn explores(&mut self, branch: &Expr) -> bool {
        let names_a_job = |text: &str| {
            text.contains(self.job_mark)
                || (!text.contains('\n')
                    && self
                        .defined
                        .get(text)
                        .is_some_and(|body| body.any_text(&|text| text.contains(self.job_mark))))
        };
        let makes_a_job = (self.machine.takes_explored || !self.has_skipped_a_job)
            && branch.any_text(&names_a_job);
        self.has_skipped_a_job |= makes_a_job;
        // The helper that writes the Pod may ask the same switch again.
        self.machine.takes_explored
            && (makes_a_job || branch.any_text(&|text| text.contains(" containers:")))
    }

    fn call(&mut self, call: &Invocation) -> Option<Value> {
        let (subject, other) = (call.argument(0), call.argument(1));
        let not_supplied = || {
            Value::unknown(
                call.span.map_or("", |span| {
                    self.drafts
                        .scene
                        .tree
                        .source(span.file)
                        .slice(span)
                        .rsplit('.')
                        .next()
                        .unwrap_or_default()
                }),
                NOT_SUPPLIED,
                call.span,
            )
        };
        Some(match call.name {
            // Helm stops at a field of something that is not there.
            "field" => call.arguments.iter().skip(1).fold(subject, |value, key| {
                if value.is_null() {
                    Value::unknown(key.text().as_str(), UNDEFINED, call.span)
                } else {
                    value.index(key)
                }
            }),
            "or_empty" => subject.given().unwrap_or(Value::Map(Map::default())),
            "whole_scalar" if subject.is_null() => not_supplied(),
            "required" if subject.is_null() || subject.as_str() == Some("") => not_supplied(),
            "quote" | "squote" if subject.is_null() => Value::Null,
            "whole_scalar" | "required" => subject,
            "fail" => Value::Null,
            "first_filled"
                if call
                    .arguments
                    .iter()
                    .all(|value| value.is_filled() == Some(false)) =>
            {
                call.arguments.last()?.clone()
            }
            "first_filled" if matches!(&subject, Value::Unknown(hole) if hole.reason == UNDEFINED) => {
                other
            }
            "include" => self.include(call).unwrap_or_else(|| {
                Value::unknown(
                    subject.text().as_str(),
                    "a chart that is not in the project defines it",
                    call.span,
                )
            }),
            "tpl" => match subject.scalar().map(go_template::parse) {
                Some(Ok(template)) if self.machine.budget.steps(subject.scalar()?.len() / 16) => {
                    self.render(&template.body, &other).into()
                }
                _ => subject,
            },
            "merge" | "mergeOverwrite" => {
                call.arguments.iter().skip(1).for_each(|source| {
                    self.merge(&subject, source, call.name == "mergeOverwrite", 0)
                });
                subject
            }
            "dig_or" => {
                let (default, keys) = call.arguments.get(1..)?.split_last()?;
                keys.iter()
                    .fold(subject, |value, key| value.index(key))
                    .given()
                    .unwrap_or(default.clone())
            }
            "pluck" => call
                .arguments
                .iter()
                .skip(1)
                .filter_map(|map| map.index(&subject).given())
                .collect(),
            "split_to_map" => {
                let (text, separator) = (subject.scalar()?, other.as_str()?);
                Value::Map(
                    text.as_str()
                        .split(separator)
                        .take(1_000)
                        .enumerate()
                        .map(|(index, part)| {
                            (
                                crate::text::Traced::glue(&format!("_{index}")).into(),
                                text.part(part).into(),
                            )
                        })
                        .collect(),
                )
            }
            "kindOf" | "typeOf" => kind_of(&subject, call.name == "typeOf")?.into(),
            "semverCompare" => Value::answer(
                subject
                    .as_str()
                    .zip(other.as_str())
                    .and_then(|(range, version)| is_within(version, range)),
                &call.arguments,
            ),
            ".Has" => Value::answer(
                other
                    .as_str()
                    .and_then(|api| is_served(api, self.drafts.scene.settings.kubernetes_version)),
                [&call.unknown(ELSEWHERE)],
            ),
            ".Get" | ".GetBytes" => self
                .chart_file(subject.as_str()?, other.as_str()?)
                .unwrap_or("".into()),
            ".Lines" => self
                .chart_file(subject.as_str()?, other.as_str()?)
                .map(|text| text.text())
                .map(|text| {
                    text.as_str()
                        .lines()
                        .map(|line| text.part(line).into())
                        .collect()
                })
                .unwrap_or_default(),
            ".Glob" => {
                let (tree, directory, pattern) =
                    (self.drafts.scene.tree, subject.as_str()?, other.as_str()?);
                let names = tree
                    .below(directory)
                    .into_iter()
                    .filter_map(|file| path::below(directory, tree.path(file)))
                    .filter(|name| path::matches(pattern, name));
                Value::Map(Map::of(names.filter_map(|name| {
                    Some((name, self.chart_file(directory, name)?))
                })))
            }
            "lookup" | "now" | "env" | "expandenv" | "getHostByName" => call.unknown(ELSEWHERE),
            name if name.starts_with("rand") || name.starts_with("gen") || name == "uuidv4" => {
                call.unknown(RANDOM)
            }
            _ => return None,
        })
    }
}

impl Renderer<'_, '_> {
    fn include(&mut self, call: &Invocation) -> Option<Value> {
        let (name, dot) = (call.argument(0), call.argument(1));
        if let Some(body) = self.defined.get(name.as_str()?).cloned() {
            // Recursion on unknown values would never end.
            if self
                .including
                .iter()
                .filter(|open| Arc::ptr_eq(open, &body))
                .count()
                > 1
            {
                let mut given = dot
                    .entries()
                    .into_iter()
                    .map(|(_, value)| value)
                    .chain([dot.clone()]);
                if let Some(unknown) = given.find(|value| value.hole().is_some()) {
                    return Some(Value::unknown_from([&unknown]));
                }
            }
            self.including.push(body.clone());
            let text = self.render(&body, &dot);
            self.including.pop();
            return Some(text.into());
        }
        let parsed = self.parsed(*self.by_name.get(name.as_str()?)?);
        Some(
            self.render(&parsed.as_ref().as_ref().ok()?.body, &dot)
                .into(),
        )
    }

    fn chart_file(&mut self, directory: &str, name: &str) -> Option<Value> {
        let file = Some(path::join(directory, name))
            .filter(|file| path::below(directory, file).is_some())
            .and_then(|file| self.drafts.scene.tree.find(&file))?;
        let text = self.drafts.files.traced(file);
        self.drafts.consume(file);
        self.machine.budget.text(text.len()).then(|| text.into())
    }

    /// Sprig changes its first map in place. Without `overwrites`, only what is empty there is filled.
    fn merge(&mut self, into: &Value, from: &Value, overwrites: bool, depth: usize) {
        let Some(map) = into.as_map().filter(|_| depth < 30) else {
            return;
        };
        for (key, value) in from.entries() {
            match map.get(key.as_str()) {
                _ if !self.machine.budget.step() => return,
                Some(old @ Value::Map(_)) if value.as_map().is_some() => {
                    self.merge(&old, &value, overwrites, depth + 1)
                }
                Some(old) if !overwrites && old.is_filled() != Some(false) => {}
                _ => map.insert(key, value),
            }
        }
    }
}

fn kind_of(value: &Value, as_type: bool) -> Option<&'static str> {
    let (kind, type_name) = match value {
        Value::Null => ("invalid", "<nil>"),
        Value::Bool(_) => ("bool", "bool"),
        Value::Number(.., Numeric::Integer) => ("int", "int"),
        Value::Number(..) => ("float64", "float64"),
        Value::Text(_) => ("string", "string"),
        Value::List(_) => ("slice", "[]interface {}"),
        Value::Map(_) => ("map", "map[string]interface {}"),
        _ => return None,
    };
    Some(if as_type { type_name } else { kind })
}

/// Whether a cluster has a custom resource is not known.
fn is_served(api: &str, minor: u32) -> Option<bool> {
    let group = api.split('/').next()?;
    let is_built_in = !group.contains('.') || group.ends_with(".k8s.io");
    is_built_in.then(|| {
        if api.contains("beta") {
            minor < 25
        } else {
            !api.contains("alpha")
        }
    })
}

fn is_within(version: &str, range: &str) -> Option<bool> {
    let numbers = |text: &str| {
        text.trim_start_matches('v')
            .split(['-', '+'])
            .next()
            .unwrap_or_default()
            .split('.')
            .map_while(|part| part.parse().ok())
            .collect::<Vec<u64>>()
    };
    let version = Some(numbers(version)).filter(|numbers| !numbers.is_empty())?;
    let meets = |term: &str| {
        let (operator, bound) =
            term.split_at(term.find(|c: char| c.is_ascii_alphanumeric() || c == '*')?);
        let bound = numbers(bound);
        let order = version
            .iter()
            .chain(std::iter::repeat(&0))
            .take(bound.len())
            .cmp(&bound);
        let agrees = |count: usize| {
            version
                .iter()
                .zip(&bound)
                .take(count)
                .all(|(own, other)| own == other)
        };
        Some(match operator {
            ">=" => order.is_ge(),
            ">" => order.is_gt(),
            "<=" => order.is_le(),
            "<" => order.is_lt(),
            "!=" => order.is_ne(),
            "^" => order.is_ge() && agrees(if bound.first() == Some(&0) { 2 } else { 1 }),
            "~" => order.is_ge() && agrees(2),
            _ => order.is_eq(),
        })
    };
    let tight = ["= ", "> ", "< "]
        .iter()
        .fold(range.to_owned(), |range, loose| {
            range.replace(loose, loose.trim_end())
        });
    tight.split("||").try_fold(false, |any, terms| {
        let terms = terms.split_once(" - ").map_or(terms.into(), |(low, high)| {
            format!(">={} <={high}", low.trim())
        });
        Some(
            any || terms
                .split([' ', ','])
                .filter(|term| !term.is_empty())
                .try_fold(true, |all, term| Some(all && meets(term)?))?,
        )
    })
}
