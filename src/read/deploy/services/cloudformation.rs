//! CloudFormation and SAM templates, with their parameters, mappings, conditions and functions.

use crate::lang::value::Flavor;
use crate::lang::{Map, Value};
use crate::model::{Condition, FileId, Form, Span};
use crate::model::{Misreading, ProblemKind};
use crate::read::deploy::{Declared, Drafts, Output, ProjectFiles};
use crate::read::native::declarations;
use crate::text::budget::Budget;
use crate::text::{Reason, Traced, path};

pub fn is_template(project: ProjectFiles, file: FileId) -> bool {
    let is_data = matches!(
        path::suffix(project.tree.path(file)),
        "yaml" | "yml" | "json" | "template"
    );
    is_data
        && project.peek(file, |text| {
            text.contains("AWS::") && text.contains("Resources")
        })
}

pub fn deploy(project: ProjectFiles, file: FileId) -> Output {
    let mut drafts = Drafts::new(project, Form::CloudFormation, project.tree.path(file));
    drafts.files.note(file);
    let mut stack = Stack {
        template: project.document(file, Flavor::Terraform),
        budget: Budget::default(),
        choices: Choices::Default,
    };
    for (name, resource) in stack.template.get("Resources").entries() {
        let kind = resource.string_at("Type");
        for row in declarations::all(project.settings)
            .filter(|row| row.cloudformation.as_ref() == Some(&kind))
        {
            stack.choices = Choices::Default;
            let declared = Declared::at(name.span().unwrap_or(Span::new(file, 0..0)));
            let declared = match resource.get("Condition").given() {
                // Its defaults may be stand-ins such as `none`, so a resource that they leave out is not judged.
                Some(condition) => declared
                    .provided(
                        stack.condition(&condition),
                        "its condition does not hold with the default parameters",
                    )
                    .under(Condition::Deployment),
                None => {
                    stack.choices = Choices::Allowed;
                    declared
                }
            };
            let properties = stack.resolved(&resource.get("Properties"));
            super::declare(&mut drafts, row, &properties, &declared, name.as_str());
            if let Some(span) = stack.uncallable_function(&resource)
                && !declared.fate.is_absent()
            {
                drafts.problem(
                    span,
                    ProblemKind::Misread(Misreading::NoPermission {
                        resource: "AWS::Lambda::Permission",
                    }),
                );
            }
        }
    }
    drafts.report_spent(&stack.budget, Span::new(file, 0..0));
    drafts.finish()
}

/// Which values a parameter has. Behind a condition only the default is known to get that far.
#[derive(Clone, Copy, PartialEq)]
enum Choices {
    Default,
    Allowed,
}

struct Stack {
    template: Value,
    budget: Budget,
    choices: Choices,
}

impl Stack {
    /// A function of this stack that a scheduled rule targets, where the stack grants nothing at all.
    fn uncallable_function(&self, rule: &Value) -> Option<Span> {
        let resources = self.template.get("Resources");
        let has_permission = resources
            .entries()
            .iter()
            .any(|(_, resource)| resource.string_at("Type") == "AWS::Lambda::Permission");
        let properties = rule.get("Properties");
        if has_permission
            || rule.string_at("Type") != "AWS::Events::Rule"
            || properties.get("ScheduleExpression").is_null()
            || !properties.get("RoleArn").is_null()
        {
            return None;
        }
        let targets = properties.get("Targets");
        let mut without_role = targets
            .items()
            .iter()
            .filter(|target| target.get("RoleArn").is_null());
        without_role.find_map(|target| {
            let (function, argument) = call_in(&target.get("Arn"))?;
            let reference = argument.as_list().first()?.clone();
            let own = resources.get(reference.as_str()?.split('.').next()?);
            let is_function = matches!(
                own.string_at("Type").as_str(),
                "AWS::Lambda::Function" | "AWS::Serverless::Function"
            );
            (function == "GetAtt" && is_function).then(|| reference.span())?
        })
    }

    fn resolved(&mut self, value: &Value) -> Value {
        if !self.budget.enter() {
            return Value::not_modelled();
        }
        let resolved = match (value, call_in(value)) {
            (_, Some((function, argument))) => self
                .call(&function, &argument)
                .unwrap_or_else(|| Value::unknown(&function, Reason::Elsewhere, value.span())),
            (Value::Map(map), _) => map.with_values(|inner| self.resolved(inner)).into(),
            (Value::List(_), _) => value
                .items()
                .iter()
                .map(|item| self.resolved(item))
                .collect(),
            // A dynamic reference is filled in from a store of parameters.
            (Value::Text(text), _) if text.as_str().contains("{{") => {
                Value::unknown("resolve", Reason::Elsewhere, value.span())
            }
            _ => value.clone(),
        };
        self.budget.leave();
        resolved
    }

    fn call(&mut self, function: &str, argument: &Value) -> Option<Value> {
        match (function, argument.items()) {
            ("Ref", _) => self.parameter(argument.as_str()?),
            ("Sub", [text, variables]) => self.substituted(text.scalar()?, variables),
            ("Sub", _) => self.substituted(argument.scalar()?, &Map::default().into()),
            ("If", [condition, then, otherwise]) => {
                let outer = std::mem::replace(&mut self.choices, Choices::Default);
                let chosen = self
                    .condition(condition)
                    .map(|holds| self.resolved(if holds { then } else { otherwise }));
                self.choices = outer;
                chosen
            }
            ("Join", [joiner, parts]) if parts.is_list() => {
                let parts = self.resolved(parts);
                Some(joined(parts.items(), &joiner.text()))
            }
            ("FindInMap", [_, _, _]) => {
                let keys = self.resolved(argument);
                let mappings = self.template.get("Mappings");
                Some(Value::lift(keys.items(), &mut |keys| {
                    let found = keys
                        .iter()
                        .fold(mappings.clone(), |map, key| map.get(key.text().as_str()));
                    found.given().unwrap_or_else(|| Value::unknown_from(keys))
                }))
            }
            _ => None,
        }
    }

    fn parameter(&mut self, name: &str) -> Option<Value> {
        if name == "AWS::NoValue" {
            return Some(Value::Null);
        }
        let parameter = self.template.get("Parameters").get(name);
        // The default of such a parameter is the name of the value.
        if parameter.string_at("Type").starts_with("AWS::SSM") {
            return None;
        }
        let default = parameter.get("Default").given();
        match parameter.get("AllowedValues").items() {
            allowed @ [_, ..] if self.choices == Choices::Allowed => Some(Value::either(
                default.into_iter().chain(allowed.iter().cloned()),
            ))
            .filter(|value| value.alternatives().len() > 1)
            .or(parameter.get("Default").given()),
            _ => default,
        }
    }

    fn substituted(&mut self, text: &Traced, variables: &Value) -> Option<Value> {
        let mut parts = Vec::new();
        let mut rest = text.as_str();
        while let Some((before, tail)) = rest.split_once("${")
            && self.budget.step()
        {
            let (name, after) = tail.split_once('}')?;
            let value = match variables.get(name).given() {
                Some(own) => Some(self.resolved(&own)),
                None => self.parameter(name),
            };
            parts.push(text.part(before).into());
            parts
                .push(value.unwrap_or_else(|| {
                    Value::unknown(name, Reason::Unset, text.part(name).span())
                }));
            rest = after;
        }
        parts.push(text.part(rest).into());
        let result = joined(&parts, &Traced::default());
        self.budget.text(result.text().len()).then_some(result)
    }

    fn condition(&mut self, name: &Value) -> Option<bool> {
        let test = self.template.get("Conditions").get(name.as_str()?);
        self.test(&test)
    }

    fn test(&mut self, test: &Value) -> Option<bool> {
        let (function, argument) = call_in(test)?;
        if !self.budget.enter() {
            return None;
        }
        let holds = match (function.as_str(), argument.items()) {
            ("Condition", _) => self.condition(&argument),
            ("Not", [inner]) => self.test(inner).map(|holds| !holds),
            ("Equals", [one, other]) => {
                let [one, other] = [one, other].map(|side| self.resolved(side).text());
                (!one.has_hole() && !other.has_hole()).then(|| one.as_str() == other.as_str())
            }
            (name @ ("And" | "Or"), operands) => {
                let decisive = name == "Or";
                let truths = Vec::from_iter(operands.iter().map(|operand| self.test(operand)));
                if truths.contains(&Some(decisive)) {
                    Some(decisive)
                } else {
                    (!truths.contains(&None)).then_some(!decisive)
                }
            }
            _ => None,
        };
        self.budget.leave();
        holds
    }
}

/// The function and its argument, if the value is a call in either spelling.
fn call_in(value: &Value) -> Option<(String, Value)> {
    const SHORT: [&str; 16] = [
        "Ref",
        "Sub",
        "If",
        "Join",
        "FindInMap",
        "GetAtt",
        "ImportValue",
        "Select",
        "Split",
        "Base64",
        "Cidr",
        "Condition",
        "Not",
        "Equals",
        "And",
        "Or",
    ];
    let [(key, argument)] = &value.as_map()?.entries()[..] else {
        return None;
    };
    let name = key
        .as_str()
        .strip_prefix("Fn::")
        .or(SHORT.contains(&key.as_str()).then_some(key.as_str()))?;
    Some((name.into(), argument.clone()))
}

fn joined(parts: &[Value], joiner: &Traced) -> Value {
    Value::lift(parts, &mut |parts| {
        Traced::join(&Vec::from_iter(parts.iter().map(Value::text)), joiner).into()
    })
}
