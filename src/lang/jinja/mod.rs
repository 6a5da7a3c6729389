//! Jinja, as Ansible and Salt use it. minijinja parses it, and the result is lowered to the shared tree.

mod chains;
mod expressions;
mod filters;
mod language;
mod methods;
mod statements;

pub use language::{ANSIBLE, SALT};

use super::eval::{self, Directive, Expr, Host, Node, SyntaxError};
use super::{Map, Value};
use crate::text::Traced;
use minijinja::machinery;

/// What becomes of the line break after a block tag. Ansible drops it, and Salt keeps it.
#[derive(Clone, Copy, PartialEq)]
pub enum BlockLines {
    Trimmed,
    Kept,
}

/// What a backslash means in a string between `{{` and `}}`.
#[derive(Clone, Copy, PartialEq)]
enum Backslashes {
    Escape,
    /// In the value of an Ansible variable or argument, so that YAML's escapes are the only ones.
    Literal,
}

struct Lowering<'s> {
    source: &'s Traced,
    /// What was parsed, with the same offsets.
    text: &'s str,
    backslashes: Backslashes,
    in_printing_tags: Backslashes,
}

pub fn template(source: &Traced, block_lines: BlockLines) -> Result<Expr, SyntaxError> {
    // Jinja writes a line feed for each of a template's line ends.
    let source = source.replace("\r\n", &Traced::glue("\n"));
    parse(&source, block_lines, Backslashes::Escape)
}

/// An Ansible value. One that is a single tag keeps the type of its expression.
pub fn value(source: &Traced) -> Result<Expr, SyntaxError> {
    let whole = parse(source, BlockLines::Trimmed, Backslashes::Literal)?;
    if let Node::Sequence(parts) = &whole.node
        && let [
            Expr {
                node: Node::Write(only),
                span: Some(_),
            },
        ] = &parts[..]
    {
        return Ok((**only).clone());
    }
    Ok(Node::Capture(Box::new(whole)).into())
}

/// An expression without tags, as a boolean.
pub fn condition(source: &Traced) -> Result<Expr, SyntaxError> {
    let whole = template(
        &source.between("{% if ", " %}{% endif %}"),
        BlockLines::Trimmed,
    )?;
    if let Node::Sequence(parts) = &whole.node
        && let [
            Expr {
                node: Node::If(parts),
                ..
            },
        ] = &parts[..]
    {
        return Ok(parts[0].clone().into_boolean());
    }
    Ok(Expr::not_modelled())
}

fn parse(
    source: &Traced,
    block_lines: BlockLines,
    in_printing_tags: Backslashes,
) -> Result<Expr, SyntaxError> {
    let source = source.replace(" with context ", &Traced::glue(" "));
    chains::refuse_long_chains(&source)?;
    let failure = |error: minijinja::Error| {
        let line = source
            .as_str()
            .lines()
            .nth(error.line().unwrap_or(1).saturating_sub(1));
        SyntaxError {
            span: line.and_then(|line| source.part(line).span()),
            message: error.detail().unwrap_or("it is not valid Jinja").into(),
        }
    };
    let syntax = minijinja::syntax::SyntaxConfig::builder()
        .trim_blocks(block_lines == BlockLines::Trimmed)
        .keep_trailing_newline(true)
        .build()
        .map_err(failure)?;
    let text = parsable(source.as_str());
    let tree = machinery::parse(&text, "", syntax).map_err(failure)?;
    let lowering = Lowering {
        source: &source,
        text: &text,
        backslashes: Backslashes::Escape,
        in_printing_tags,
    };
    Ok(lowering.statement(&tree))
}

/// Python keeps a backslash that begins no escape, which minijinja refuses. Strings are taken from the source anyway.
fn parsable(source: &str) -> String {
    let bytes = source.as_bytes();
    let is_stray = |at: usize| {
        !matches!(bytes.get(at + 1), Some(b'\\' | b'\'' | b'"'))
            && (at == 0 || bytes[at - 1] != b'\\')
    };
    source
        .char_indices()
        .map(|(at, c)| if c == '\\' && is_stray(at) { '_' } else { c })
        .collect()
}

/// Carries out `include` or `import` with the template that it names.
pub fn load(host: &mut dyn Host, directive: Directive, parsed: &Expr) -> Value {
    if !host.machine().budget.enter() {
        return Value::not_modelled();
    }
    let variables = Map::default();
    let (text, _) = eval::captured(host, |host| {
        eval::in_block(host, variables.clone(), |host| eval::eval(host, parsed))
    });
    host.machine().budget.leave();
    if directive == Directive::Include {
        text.into()
    } else {
        variables.into()
    }
}
