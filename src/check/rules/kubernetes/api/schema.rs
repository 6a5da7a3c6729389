//! The name and type of each field of a CronJob. `schema.txt` was recorded from Kubernetes 1.34.3 by
//! `examples/record_kubernetes_schema.rs`.

use foldhash::HashMap;
use std::sync::LazyLock;

/// What later releases add. It passes unchecked, since the cluster may be newer than the recording.
const LATER_FIELDS: [&str; 4] = [
    "workloadRef",
    "schedulingGroup",
    "evictionResponders",
    "userAnnotations",
];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Shape {
    Any,
    Text,
    Boolean,
    /// With its highest value.
    Integer(i64),
    Quantity,
    /// A number or a name.
    Port,
    /// The words are joined by `|`.
    OneOf(&'static str),
    /// With the spelling of its items' shape.
    List(&'static str),
    Map(&'static str),
    Object(&'static str),
}

impl Shape {
    pub fn spelled(spelling: &'static str) -> Shape {
        match spelling {
            "any" => Shape::Any,
            "string" => Shape::Text,
            "boolean" => Shape::Boolean,
            "int32" => Shape::Integer(i32::MAX.into()),
            "int64" => Shape::Integer(i64::MAX),
            "quantity" => Shape::Quantity,
            "port" => Shape::Port,
            _ if let Some(words) = spelling.strip_prefix('=') => Shape::OneOf(words),
            _ if let Some(item) = spelling.strip_prefix("[]") => Shape::List(item),
            _ if let Some(value) = spelling.strip_prefix("{}") => Shape::Map(value),
            name => Shape::Object(name),
        }
    }
}

type Fields = Vec<(&'static str, Shape)>;

pub fn fields(kind: &str) -> &'static [(&'static str, Shape)] {
    static KINDS: LazyLock<HashMap<&str, Fields>> = LazyLock::new(|| {
        let kind = |line: &'static str| {
            let (name, fields) = line.split_once(' ')?;
            let fields = fields.split(' ').filter_map(|field| field.split_once(':'));
            Some((
                name,
                fields
                    .map(|(field, shape)| (field, Shape::spelled(shape)))
                    .collect(),
            ))
        };
        include_str!("schema.txt")
            .lines()
            .filter_map(kind)
            .collect()
    });
    KINDS.get(kind).map_or(&[], Vec::as_slice)
}

pub fn field(kind: &str, name: &str) -> Option<Shape> {
    let known = fields(kind).iter().find(|(own, _)| *own == name);
    match known {
        Some((_, shape)) => Some(*shape),
        None => LATER_FIELDS.contains(&name).then_some(Shape::Any),
    }
}

pub fn names(kind: &str) -> impl Iterator<Item = &'static str> + use<> {
    fields(kind).iter().map(|(name, _)| *name)
}
