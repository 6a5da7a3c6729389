//! The functions that are Helm's own, since they need the chart or the cluster.

use super::render::Renderer;
use crate::lang::eval::{Callee, Expr, Host, Invocation, Machine, Reach};
use crate::lang::go_template::{self, NOT_SUPPLIED};
use crate::lang::{Map, Value};
use crate::model::Span;
use crate::text::{FileTree, Reason, path};
use std::sync::Arc;

/// Parsing so many bytes takes as long as one step.
const BYTES_PER_STEP: usize = 16;
const MOST_SKIPPED_RECURSION: usize = 8;
/// Kubernetes 1.25 removed the last beta APIs that charts ask for.
const FIRST_MINOR_WITHOUT_BETAS: u32 = 25;

impl Host for Renderer<'_, '_> {
    fn machine(&mut self) -> &mut Machine {
        &mut self.machine
    }

    fn tree(&self) -> &FileTree {
        self.drafts.project.tree
    }

    fn variable(&mut self, name: &str, span: Option<Span>) -> Value {
        Value::unknown(name, Reason::Unset, span)
    }

    fn explores(&mut self, branch: &Expr) -> bool {
        self.depth <= self.explored_depth && branch.writes()
    }

    fn declares_job(&self, written: &str) -> bool {
        super::documents::sets_a_schedule(written)
    }

    fn call(&mut self, call: &Invocation) -> Option<Value> {
        match call.callee {
            Callee::Function(name) => self.function(name, call),
            Callee::Method(name) => self.method(name, call),
            _ => None,
        }
    }
}

impl Renderer<'_, '_> {
    fn function(&mut self, name: &str, call: &Invocation) -> Option<Value> {
        Some(match name {
            "include" => self.include(call).unwrap_or_else(|| {
                let reason = Reason::Other("a chart that is not in the project defines it");
                Value::unknown(call.argument(0).text().as_str(), reason, call.span)
            }),
            "tpl" => self.template_from_value(&call.argument(0), &call.argument(1)),
            "required" => call
                .argument(1)
                .map_each(|one| self.required(one, call.span)),
            "fail" => Value::Null,
            _ => return None,
        })
    }

    /// `.Files` is the chart's directory here.
    fn method(&mut self, name: &str, call: &Invocation) -> Option<Value> {
        let [receiver, argument] = &call.arguments[..] else {
            return None;
        };
        if name == "Has" {
            let is_there = is_served(
                argument.as_str()?,
                self.drafts.project.settings.kubernetes_version,
            );
            return Some(is_there.map_or_else(|| call.unknown(Reason::Elsewhere), Value::Bool));
        }
        let [directory, file] = [receiver.as_str()?, argument.as_str()?];
        Some(match name {
            "Get" | "GetBytes" => self
                .chart_file(directory, file)
                .unwrap_or_else(|| "".into()),
            "Lines" => {
                let text = self.chart_file(directory, file).unwrap_or_default().text();
                text.as_str()
                    .lines()
                    .map(|line| Value::from(text.part(line)))
                    .collect()
            }
            "Glob" => self.chart_files(directory, file).into(),
            _ => return None,
        })
    }

    /// Helm stops without the value, so whoever installs the chart supplies it.
    fn required(&self, value: &Value, span: Option<Span>) -> Value {
        if !value.is_null() && value.as_str() != Some("") {
            return value.clone();
        }
        let written = span.map_or("", |span| {
            self.drafts.project.tree.source(span.file).slice(span)
        });
        Value::unknown(
            written.rsplit('.').next().unwrap_or_default(),
            NOT_SUPPLIED,
            span,
        )
    }

    fn template_from_value(&mut self, template: &Value, dot: &Value) -> Value {
        let Some(text) = template.scalar() else {
            return template.clone();
        };
        match go_template::parse(text) {
            Ok(parsed) if self.machine.budget.steps(text.len() / BYTES_PER_STEP) => {
                self.render(&parsed.body, dot).into()
            }
            _ => Value::unknown_from([template]),
        }
    }

    fn include(&mut self, call: &Invocation) -> Option<Value> {
        let name = call.arguments.first()?.as_str()?;
        let dot = call.argument(1);
        let Some(body) = self.defined.get(name).cloned() else {
            let parsed = self.parsed(*self.by_name.get(name)?);
            return Some(
                self.render(&parsed.as_ref().as_ref().ok()?.body, &dot)
                    .into(),
            );
        };
        let times_open = self
            .including
            .iter()
            .filter(|open| Arc::ptr_eq(open, &body))
            .count();
        // Recursion would never end on unknown values, or past the condition that ends it.
        if times_open > 1 {
            let mut given = dot
                .entries()
                .into_iter()
                .map(|(_, value)| value)
                .chain([dot.clone()]);
            if let Some(hole) = given.find_map(|value| value.hole()) {
                return Some(Value::Unknown(hole));
            }
        }
        if times_open > MOST_SKIPPED_RECURSION && self.machine.reach == Reach::Skipped {
            return Some(Value::not_modelled());
        }
        self.including.push(body.clone());
        let text = self.render(&body, &dot);
        self.including.pop();
        Some(text.into())
    }

    fn chart_files(&mut self, directory: &str, pattern: &str) -> Map {
        let tree = self.drafts.project.tree;
        let names = tree
            .below(directory)
            .into_iter()
            .filter_map(|file| path::below(directory, tree.path(file)));
        let matching = names.filter(|name| path::matches(pattern, name));
        Map::of(matching.filter_map(|name| Some((name, self.chart_file(directory, name)?))))
    }

    fn chart_file(&mut self, directory: &str, name: &str) -> Option<Value> {
        let place = path::join(directory, name);
        // Helm reads nothing outside the chart.
        path::below(directory, &place)?;
        let file = self.drafts.project.tree.find(&place)?;
        let text = self.drafts.files.traced(file);
        self.drafts.consume(file);
        self.machine.budget.text(text.len()).then(|| text.into())
    }
}

/// Whether a cluster has a custom resource is not known.
fn is_served(api: &str, minor: u32) -> Option<bool> {
    let group = api.split('/').next()?;
    if group.contains('.') && !group.ends_with(".k8s.io") {
        return None;
    }
    Some(if api.contains("beta") {
        minor < FIRST_MINOR_WITHOUT_BETAS
    } else {
        !api.contains("alpha")
    })
}
