//! YAML, JSON, TOML and HCL as one kind of value. In HCL, whatever is not a literal is unknown.

use crate::lang::eval::{Expr, Node, SyntaxError};
use crate::lang::value::Flavor;
use crate::lang::{Map, Value, hcl};
use crate::model::FileId;
use crate::read::deploy::ProjectFiles;
use crate::text::{Quoting, Reason, Traced, path};
use jsonc_parser::ast::Value as Json;
use jsonc_parser::common::Ranged;
use toml::de::{DeTable, DeValue};

pub fn read(project: ProjectFiles, file: FileId) -> Result<Value, SyntaxError> {
    let source = project.traced(file);
    match path::suffix(project.tree.path(file)) {
        "hcl" | "nomad" => Ok(of_block(&hcl::file(&source)?)),
        "toml" => match DeTable::parse(source.as_str()) {
            Ok(table) => Ok(of_table(table.get_ref(), &source)),
            Err(error) => Err(SyntaxError {
                span: error.span().and_then(|range| source.span_of(range)),
                message: error.message().into(),
            }),
        },
        "jsonc" => match jsonc_parser::parse_to_ast(
            source.as_str(),
            &Default::default(),
            &Default::default(),
        ) {
            Ok(parsed) => Ok(parsed
                .value
                .map(|value| of_json(&value, &source))
                .unwrap_or_default()),
            Err(error) => Err(SyntaxError {
                span: source.span_of(error.range().start..error.range().end),
                message: error.kind().to_string(),
            }),
        },
        _ => Ok(project.document(file, Flavor::Go)),
    }
}

fn of_json(value: &Json, source: &Traced) -> Value {
    let written = source.slice(value.start()..value.end());
    match value {
        Json::Object(object) => {
            let pairs = object.properties.iter();
            Map::of(pairs.map(|pair| (pair.name.as_str(), of_json(&pair.value, source)))).into()
        }
        Json::Array(list) => list
            .elements
            .iter()
            .map(|item| of_json(item, source))
            .collect(),
        Json::BooleanLit(truth) => Value::Bool(truth.value),
        Json::StringLit(text) => unquoted(&written, &text.value),
        Json::NullKeyword(_) => Value::Null,
        Json::NumberLit(_) => written.into(),
    }
}

fn unquoted(written: &Traced, text: &str) -> Value {
    let quoting = if written.as_str().starts_with('"') {
        Quoting::Double
    } else {
        Quoting::Single
    };
    let inner = written.slice(1..written.len() - 1);
    inner.quoted_as(quoting).decoded_as(text).into()
}

/// A block's labels are further keys.
fn of_block(block: &hcl::Block) -> Value {
    let map = Map::of(
        block
            .attributes
            .iter()
            .map(|(name, _, value)| (name.as_str(), of_literal(value))),
    );
    for inner in &block.blocks {
        let under_label = |value, label: &String| Value::Map(Map::of([(label.as_str(), value)]));
        let value = inner.labels.iter().rev().fold(of_block(inner), under_label);
        map.set(
            &inner.kind,
            map.get(&inner.kind).unwrap_or_default().merged_with(&value),
        );
    }
    Value::Map(map)
}

fn of_literal(expression: &Expr) -> Value {
    match &expression.node {
        Node::Constant(value) => value.clone(),
        Node::List(items) => items.iter().map(of_literal).collect(),
        _ => Value::unknown("", Reason::Elsewhere, expression.span),
    }
}

fn of_table(table: &DeTable, source: &Traced) -> Value {
    Value::Map(Map::of(
        table
            .iter()
            .map(|(key, value)| (&**key.get_ref(), of_toml(value, source))),
    ))
}

fn of_toml(value: &toml::Spanned<DeValue>, source: &Traced) -> Value {
    let written = source.slice(value.span());
    match value.get_ref() {
        DeValue::Table(table) => of_table(table, source),
        DeValue::Array(items) => items.iter().map(|item| of_toml(item, source)).collect(),
        DeValue::Boolean(truth) => Value::Bool(*truth),
        DeValue::String(text) => unquoted(&written, text),
        _ => written.into(),
    }
}
