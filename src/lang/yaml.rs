//! YAML and JSON documents as trees with spans. Aliases share nodes, so they cost nothing to hold.

use crate::text::{Span, Text};
use bumpalo::Bump;
use foldhash::{HashMap, HashSet};
use granit_parser::{Event, Parser, ScalarStyle};
use std::borrow::Cow;

/// Keys beyond this many are not merged into one mapping.
const MOST_MERGED: usize = 256;

#[derive(Debug, Clone, Copy)]
pub struct Node<'a> {
    pub span: Span,
    pub content: Content<'a>,
}

#[derive(Debug, Clone, Copy)]
pub enum Content<'a> {
    Plain(Text<'a>),
    Quoted(Text<'a>),
    List(&'a [Node<'a>]),
    Map(&'a [Pair<'a>]),
}

#[derive(Debug, Clone, Copy)]
pub struct Pair<'a> {
    pub key: Text<'a>,
    pub node: Node<'a>,
    /// The `<<` that brought it here.
    pub merged_by: Option<Span>,
}

#[derive(Debug, Clone)]
pub struct Document<'a> {
    pub text: Text<'a>,
    /// As much as was read before an error.
    pub root: Option<Node<'a>>,
    pub error: Option<(Span, String)>,
}

impl<'a> Node<'a> {
    pub fn pairs(self) -> &'a [Pair<'a>] {
        if let Content::Map(pairs) = self.content {
            pairs
        } else {
            &[]
        }
    }

    pub fn items(self) -> &'a [Node<'a>] {
        if let Content::List(items) = self.content {
            items
        } else {
            &[]
        }
    }

    /// An alias counts as all that it stands for.
    pub fn has_more_values_than(self, most: usize) -> bool {
        let mut waiting = vec![self];
        let mut count = 0;
        while let Some(node) = waiting.pop() {
            count += node.items().len() + node.pairs().len();
            if count > most {
                return true;
            }
            waiting.extend(node.items());
            waiting.extend(node.pairs().iter().map(|pair| pair.node));
        }
        false
    }

    /// The last pair with this key, as kubectl and Ansible take it.
    pub fn pair(self, key: &str) -> Option<&'a Pair<'a>> {
        self.pairs().iter().rfind(|pair| pair.key.value == key)
    }

    /// A null counts as absent.
    pub fn get(self, key: &str) -> Option<Node<'a>> {
        self.pair(key)
            .map(|pair| pair.node)
            .filter(|node| !node.is_null())
    }

    /// Follows keys joined by dots.
    pub fn at(self, path: &str) -> Option<Node<'a>> {
        path.split('.')
            .filter(|key| !key.is_empty())
            .try_fold(self, Node::get)
    }

    pub fn text(self) -> Option<Text<'a>> {
        match self.content {
            Content::Plain(text) | Content::Quoted(text) => Some(text),
            _ => None,
        }
    }

    pub fn str_at(self, path: &str) -> Option<&'a str> {
        Some(self.at(path)?.text()?.value)
    }

    pub fn plain(self) -> Option<&'a str> {
        if let Content::Plain(text) = self.content {
            Some(text.value)
        } else {
            None
        }
    }

    pub fn is_null(self) -> bool {
        matches!(self.plain(), Some("" | "~" | "null" | "Null" | "NULL"))
    }

    pub fn is_placeholder(self) -> bool {
        self.text().is_some_and(Text::is_placeholder)
    }

    /// By the rules of YAML 1.1, which kubectl and Ansible follow.
    pub fn boolean(self) -> Option<bool> {
        match self.plain()?.to_ascii_lowercase().as_str() {
            "true" | "yes" | "on" | "y" => Some(true),
            "false" | "no" | "off" | "n" => Some(false),
            _ => None,
        }
    }

    fn as_quoted(self) -> Node<'a> {
        Node {
            content: self.text().map_or(self.content, Content::Quoted),
            ..self
        }
    }

    /// One that overflows stays a string for kubectl.
    pub fn is_number(self) -> bool {
        let Some(text) = self.plain() else {
            return false;
        };
        let is_float = text.parse::<f64>().is_ok_and(f64::is_finite);
        is_float || (text.starts_with(|c: char| c.is_ascii_digit()) && self.integer().is_some())
    }

    pub fn integer(self) -> Option<i64> {
        let digits = self.plain()?.replace('_', "");
        let radix = |prefix, radix| i64::from_str_radix(digits.strip_prefix(prefix)?, radix).ok();
        let whole = || {
            digits
                .parse::<f64>()
                .ok()
                .filter(|number| number.fract() == 0.0)
                .map(|number| number as i64)
        };
        radix("0x", 16)
            .or(radix("0o", 8))
            .or(radix("0", 8))
            .or_else(whole)
    }
}

/// Each document is parsed alone, so an error in one leaves the others whole.
pub fn documents<'a>(text: Text<'a>, arena: &'a Bump) -> Vec<Document<'a>> {
    split(text).map(|text| document(text, arena)).collect()
}

/// The text of each document.
pub fn split(text: Text) -> impl Iterator<Item = Text> {
    let is_marker = |at: &usize| {
        text.value[at + 3..]
            .chars()
            .next()
            .is_none_or(|c| c.is_ascii_whitespace())
    };
    let marked = |marker| {
        memchr::memmem::find_iter(text.value.as_bytes(), marker)
            .map(|at| at + 1)
            .filter(is_marker)
    };
    // `...` ends a document, and the next may follow it without `---`.
    let mut bounds: Vec<usize> = [0, text.value.len()]
        .into_iter()
        .chain(marked("\n---"))
        .collect();
    bounds.extend(marked("\n...").map(|at| at + 3));
    bounds.sort_unstable();
    (1..bounds.len()).map(move |index| text.range(bounds[index - 1]..bounds[index]))
}

struct Open<'a> {
    span: Span,
    anchor: usize,
    is_map: bool,
    function: Option<Text<'a>>,
    children: Vec<Node<'a>>,
}

pub fn document<'a>(text: Text<'a>, arena: &'a Bump) -> Document<'a> {
    /// Each takes a new parse.
    const MOST_MENDED: usize = 50;
    let mut source = Cow::from(text.value);
    let mut document = parsed(text, &source, arena);
    for _ in 0..MOST_MENDED {
        let fault = document
            .error
            .as_ref()
            .map(|(span, _)| span.start.saturating_sub(text.span.start) as usize);
        let Some(mended) = fault.and_then(|at| as_libyaml_reads(&source, at)) else {
            break;
        };
        source = mended.into();
        document = parsed(text, &source, arena);
    }
    document
}

/// The tools' libyaml takes two things that YAML 1.2 does not: a comment right after a quote or a comma, and an alias as
/// a key. The result has the same length, and in it the alias is a plain key.
fn as_libyaml_reads(source: &str, fault: usize) -> Option<String> {
    let (before, rest) = source.split_at_checked(fault)?;
    let line = rest.lines().next()?;
    let is_alias_key = |word: &str| {
        word.len() > 2 && word.starts_with('*') && word.ends_with(':') && !word.contains('/')
    };
    let replacement = if line.starts_with('#') && before.ends_with(['"', '\'', ',', ']', '}']) {
        " ".repeat(line.len())
    } else if is_alias_key(line.split(' ').next()?) {
        "_".into()
    } else {
        return None;
    };
    Some(format!(
        "{before}{replacement}{}",
        &rest[replacement.len()..]
    ))
}

/// `source` is `text`, or stands for it byte by byte.
fn parsed<'a>(text: Text<'a>, source: &str, arena: &'a Bump) -> Document<'a> {
    let mut document = Document {
        text,
        root: None,
        error: None,
    };
    let mut parser = Parser::new_from_str(source);
    let mut stack = Vec::<Open>::new();
    let mut anchors = HashMap::default();
    while let Some(event) = parser.next_event() {
        let (event, place) = match event {
            Ok(event) => event,
            Err(error) => {
                let at = error
                    .marker()
                    .byte_offset()
                    .unwrap_or(0)
                    .min(text.value.len());
                document.error = Some((text.range(at..at).span.before(), error.info().to_string()));
                break;
            }
        };
        let written = text.range(place.byte_range().unwrap_or_default());
        let open = |anchor, is_map| Open {
            span: written.span,
            anchor,
            is_map,
            function: None,
            children: Vec::new(),
        };
        let (node, anchor) = match event {
            Event::Scalar {
                value,
                style,
                anchor_id,
                tag,
                ..
            } => {
                let function = function_of(tag.as_deref(), written, arena);
                let is_text = tag.is_some_and(|tag| tag.is_yaml_core_schema_tag("str"));
                let node = called(function, scalar(written, &value, style, arena), arena);
                (if is_text { node.as_quoted() } else { node }, anchor_id)
            }
            Event::Alias { anchor_id, .. } => (
                anchors.get(&anchor_id).copied().unwrap_or(Node {
                    span: written.span,
                    content: Content::List(&[]),
                }),
                0,
            ),
            Event::SequenceStart { anchor_id, tag, .. } => {
                stack.push(Open {
                    function: function_of(tag.as_deref(), written, arena),
                    ..open(anchor_id, false)
                });
                continue;
            }
            Event::MappingStart { anchor_id, .. } => {
                stack.push(open(anchor_id, true));
                continue;
            }
            Event::SequenceEnd { .. } | Event::MappingEnd { .. } => match stack.pop() {
                Some(open) => (
                    called(open.function, close(&open, arena), arena),
                    open.anchor,
                ),
                None => continue,
            },
            _ => continue,
        };
        if anchor != 0 {
            anchors.insert(anchor, node);
        }
        match stack.last_mut() {
            Some(parent) => parent.children.push(node),
            None => document.root = document.root.or(Some(node)),
        }
    }
    let unfinished = stack.into_iter().rev().fold(None, |child, mut open| {
        open.children.extend(child);
        Some(close(&open, arena))
    });
    document.root = document.root.or(unfinished);
    document
}

/// CloudFormation's `!Ref` and its like, which begin with a capital.
fn function_of<'a>(
    tag: Option<&granit_parser::Tag>,
    written: Text<'a>,
    arena: &'a Bump,
) -> Option<Text<'a>> {
    let name = tag?.suffix();
    name.starts_with(char::is_uppercase)
        .then(|| Text::derived(arena.alloc_str(name), written.span.before()))
}

/// `!Ref x` is short for `{Ref: x}`.
fn called<'a>(function: Option<Text<'a>>, node: Node<'a>, arena: &'a Bump) -> Node<'a> {
    let Some(key) = function else { return node };
    Node {
        span: node.span,
        content: Content::Map(arena.alloc_slice_copy(&[Pair {
            key,
            node,
            merged_by: None,
        }])),
    }
}

fn scalar<'a>(written: Text<'a>, value: &str, style: ScalarStyle, arena: &'a Bump) -> Node<'a> {
    let text = written
        .find(value)
        .unwrap_or_else(|| written.decoded_as(arena.alloc_str(value)));
    Node {
        span: written.span,
        content: if matches!(style, ScalarStyle::Plain { .. }) {
            Content::Plain(text)
        } else {
            Content::Quoted(text)
        },
    }
}

fn close<'a>(open: &Open<'a>, arena: &'a Bump) -> Node<'a> {
    let span = open
        .children
        .iter()
        .fold(open.span, |span, child| span.to(child.span));
    if !open.is_map {
        return Node {
            span,
            content: Content::List(arena.alloc_slice_copy(&open.children)),
        };
    }
    let mut pairs = Vec::new();
    for (key, node) in open
        .children
        .chunks_exact(2)
        .filter_map(|pair| Some((pair[0].text()?, pair[1])))
    {
        if key.value != "<<" {
            pairs.push(Pair {
                key,
                node,
                merged_by: None,
            });
            continue;
        }
        let mut seen = HashSet::default();
        let merged = node
            .items()
            .iter()
            .chain([&node])
            .flat_map(|map| map.pairs().iter().rev())
            .take(MOST_MERGED);
        let room = MOST_MERGED.saturating_sub(pairs.len());
        pairs.extend(
            merged
                .filter(|pair| seen.insert(pair.key.value))
                .take(room)
                .map(|pair| Pair {
                    merged_by: Some(key.span),
                    ..*pair
                }),
        );
    }
    Node {
        span,
        content: Content::Map(arena.alloc_slice_copy(&pairs)),
    }
}
