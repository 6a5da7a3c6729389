//! What the API server checks in a CronJob: the schema, the form of single values, and how fields go together.

pub mod formats;
mod relations;
pub mod schema;
mod values;

use crate::check::rules::prelude::*;
use crate::lang::yaml::{Content, Node, Pair};
use schema::Shape;

/// Aliases can repeat a part without end. The server takes no object that has nearly as many values.
const MOST_VALUES: usize = 200_000;

pub struct Refusal {
    pub span: Span,
    pub problem: String,
    pub help: String,
    pub fix: Option<Fix>,
}

impl Refusal {
    pub fn at(span: Span, problem: impl Into<String>, help: impl Into<String>) -> Refusal {
        Refusal {
            span,
            problem: problem.into(),
            help: help.into(),
            fix: None,
        }
    }

    pub fn with_fix(self, fix: Option<Fix>) -> Refusal {
        Refusal { fix, ..self }
    }
}

/// A mapping with its type in the schema.
#[derive(Clone, Copy)]
pub struct Object<'a> {
    pub kind: &'static str,
    pub node: Node<'a>,
    /// The type of the object that holds it.
    pub owner: &'static str,
}

impl<'a> Object<'a> {
    /// The pairs whose keys its type does not have. Those that begin with `$` are the directives of a patch.
    pub fn strays(self) -> impl Iterator<Item = &'a Pair<'a>> {
        self.node.pairs().iter().filter(move |pair| {
            schema::field(self.kind, pair.key.value).is_none()
                && !pair.key.is_placeholder()
                && !pair.key.value.starts_with('$')
        })
    }
}

/// Every mapping that the schema has a type for, outermost first.
pub fn objects<'a>(manifest: &Manifest<'a>) -> Vec<Object<'a>> {
    let mut all = vec![Object {
        kind: "CronJob",
        node: manifest.root,
        owner: "",
    }];
    let mut values = 0;
    let mut next = 0;
    while let Some(&object) = all.get(next)
        && values < MOST_VALUES
    {
        next += 1;
        for pair in object.node.pairs() {
            values += 1 + pair.node.items().len() + pair.node.pairs().len();
            let (kind, nodes) = match schema::field(object.kind, pair.key.value) {
                Some(Shape::Object(kind)) => (kind, std::slice::from_ref(&pair.node)),
                Some(Shape::List(item)) if let Shape::Object(kind) = Shape::spelled(item) => {
                    (kind, pair.node.items())
                }
                _ => continue,
            };
            let maps = nodes
                .iter()
                .filter(|node| matches!(node.content, Content::Map(_)));
            all.extend(maps.map(|node| Object {
                kind,
                node: *node,
                owner: object.kind,
            }));
        }
    }
    all
}

/// How much of a manifest is known.
struct Knowledge<'m> {
    context: Context<'m>,
    /// What is not written is absent.
    is_complete: bool,
    /// What is written is all applied together.
    is_certain: bool,
    /// The stand-in for the name of a release, whose real length is not known.
    assumed_release: Option<&'m str>,
}

/// All but unknown fields, which are `misplaced-field`'s.
pub fn refusals(manifest: &Manifest, job: &Job, context: Context) -> Vec<Refusal> {
    let objects = objects(manifest);
    // A field that seems to be missing may be the one that is misspelt or misplaced.
    let has_strays = objects
        .iter()
        .any(|object| object.strays().next().is_some());
    let known = Knowledge {
        context,
        // Whoever switches a job on also gives the values that it may depend on.
        is_complete: !has_strays
            && job.fate != Fate::SwitchedOff
            && manifest.is_whole(manifest.root),
        is_certain: manifest.is_certain,
        assumed_release: job
            .deployment()
            .and_then(|deployment| deployment.target.assumed_release.as_deref()),
    };
    let mut found = Vec::new();
    for object in objects {
        values::check(object, &known, &mut found);
        relations::check(object, &known, &mut found);
    }
    found
}
