//! The name under which a literal is defined, if it does not simply stand in a job's declaration.

use crate::lang::yaml::{self, Node};
use crate::model::{Deployment, Form, Source, Span, Text};
use crate::text::{FileTree, path};

#[derive(Debug, PartialEq)]
pub enum Binding {
    /// It is part of the declaration or of a template's own text.
    Direct,
    /// The keys that lead to it, outermost first.
    Named(Vec<String>),
    /// A part of the items of a loop, which only its own file can name.
    LoopItem(Vec<String>),
    /// Anything may use it, or cronlint cannot tell what does.
    Open,
}

pub fn of(tree: &FileTree, literal: Span, deployment: &Deployment) -> Binding {
    let source = tree.source(literal.file);
    let path = tree.path(literal.file);
    if let Some(name) =
        template_variable(source, literal).or_else(|| template_definition(source, literal))
    {
        return Binding::Named(vec![name.into()]);
    }
    let is_declaring_file = deployment
        .calls
        .last()
        .is_some_and(|call| call.file == literal.file);
    let is_content = ["/templates/", "/files/"]
        .iter()
        .any(|directory| path.contains(directory));
    match (deployment.form, path::suffix(path)) {
        (Form::Kustomize, _) => Binding::Direct,
        (Form::Docker | Form::Script, _) | (_, "sh" | "bash") => in_shell(source, literal),
        (_, "pp" | "rb" | "tf" | "tofu" | "tfvars") => in_code(source, literal, deployment),
        _ if is_content => Binding::Direct,
        (Form::Salt, "sls") if is_declaring_file => Binding::Direct,
        (Form::Ansible, "yml" | "yaml") if is_declaring_file => in_tasks(source, literal),
        (_, "yml" | "yaml" | "json" | "sls") => in_data(source, literal),
        // An inventory in the INI format.
        (Form::Ansible, "" | "ini") => {
            let before = source.slice(Span {
                end: literal.start,
                ..source.lines_around(literal)
            });
            named(keys_in(before).last().into_iter().copied())
        }
        _ => Binding::Direct,
    }
}

fn named<'k>(keys: impl IntoIterator<Item = &'k str>) -> Binding {
    let keys = Vec::from_iter(keys.into_iter().map(String::from));
    if keys.is_empty() {
        Binding::Open
    } else {
        Binding::Named(keys)
    }
}

fn is_name(c: char) -> bool {
    c.is_alphanumeric() || matches!(c, '_' | '-')
}

fn first_name(text: &str) -> Option<&str> {
    text.split(|c| !is_name(c)).find(|word| !word.is_empty())
}

/// `{% set name = ... %}`, `{{ $name := ... }}` or `<% name = ... %>`.
fn template_variable(source: &Source, literal: Span) -> Option<&str> {
    let before = source.text.get(..literal.range().start)?;
    let (opener, closer) = [("{%", "%}"), ("{{", "}}"), ("<%", "%>")]
        .into_iter()
        .max_by_key(|(opener, _)| before.rfind(opener))?;
    let code = before[before.rfind(opener)? + 2..].trim_start_matches(['-', '+', ' ']);
    let target = code
        .strip_prefix("set ")
        .unwrap_or(code)
        .split_once('=')?
        .0
        .trim_end_matches([' ', ':']);
    let is_assignment =
        !code.contains(closer) && target.trim_start_matches('$').chars().all(is_name);
    if is_assignment {
        first_name(target)
    } else {
        None
    }
}

/// The named template of a chart, or the Jinja macro, whose text it is part of.
fn template_definition(source: &Source, literal: Span) -> Option<&str> {
    let before = source.text.get(..literal.range().start)?;
    if path::name(&source.path).starts_with('_')
        && let Some((_, rest)) = before.rsplit_once("define \"")
    {
        return rest.split('"').next();
    }
    let (_, rest) = before.rsplit_once(" macro ")?;
    if rest.contains("endmacro") {
        None
    } else {
        first_name(rest)
    }
}

/// The line of a span, and then each line above it that is indented less than the one before.
pub fn enclosing_lines(source: &Source, span: Span) -> Vec<Span> {
    let indent = |line: &str| line.len() - line.trim_start().len();
    let own = source.lines_around(span.before());
    let mut lines = vec![own];
    let mut depth = indent(source.slice(own));
    let whole = Text::whole(span.file, &source.text);
    for line in source.text[..own.range().start].lines().rev() {
        if depth == 0 {
            break;
        }
        if indent(line) < depth && !line.trim().is_empty() && !line.trim_start().starts_with('#') {
            depth = indent(line);
            lines.push(whole.part(line).span);
        }
    }
    lines
}

fn in_shell(source: &Source, literal: Span) -> Binding {
    let statement = source.slice(Span {
        end: literal.start,
        ..source.statement_around(literal)
    });
    // Every program that starts later gets these.
    if ["ENV ", "ARG ", "export "]
        .iter()
        .any(|word| statement.trim_start().starts_with(word))
    {
        return Binding::Open;
    }
    let command = statement
        .rsplit(['&', ';'])
        .next()
        .unwrap_or_default()
        .trim_start();
    let command = ["RUN ", "local ", "readonly "]
        .iter()
        .fold(command, |rest, word| rest.trim_start_matches(word));
    match command.split_once('=') {
        Some((name, _)) if !name.is_empty() && name.chars().all(is_name) => named([name]),
        _ => Binding::Direct,
    }
}

/// The names that code assigns to or uses as keys, in their order.
fn keys_in(code: &str) -> Vec<&str> {
    let mut keys = Vec::new();
    for (at, mark) in code.match_indices(['=', ':', ']']) {
        let is_key_mark = match mark {
            ":" => code[at + 1..].starts_with(' ') && !code[..at].ends_with([':', ' ']),
            "=" => {
                !code[at + 1..].starts_with(['=', '~'])
                    && !code[..at].ends_with(['=', '!', '<', '>', ']'])
            }
            _ => code[at + 1..].starts_with('[') || code[at + 1..].trim_start().starts_with("= "),
        };
        let name = code[..at]
            .trim_end_matches([' ', '"', '\''])
            .rsplit(|c| !is_name(c))
            .next();
        keys.extend(name.filter(|name| is_key_mark && !name.is_empty()));
    }
    keys
}

/// Puppet, Ruby and Terraform.
fn in_code(source: &Source, literal: Span, deployment: &Deployment) -> Binding {
    let mut keys = Vec::new();
    for line in enclosing_lines(source, literal) {
        let is_call_site = |call: &Span| line.holds(*call) && call.start <= literal.start;
        if deployment.calls.last().is_some_and(is_call_site) {
            return Binding::Direct;
        }
        let code = source
            .slice(Span {
                end: line.end.min(literal.start),
                ..line
            })
            .trim_start();
        if let Some(label) = code.strip_prefix("variable ") {
            // The first key is the block's own `default`.
            keys.pop();
            keys.extend(first_name(label));
            break;
        }
        let own_keys = keys_in(if line.holds(literal) {
            without_open_string(code)
        } else {
            code
        });
        // Of the attributes or parameters on one line, the literal belongs to the last.
        let siblings = if code.contains(", ") || code.contains("=> ") {
            own_keys.len().saturating_sub(1)
        } else {
            0
        };
        keys.extend(own_keys[siblings..].iter().rev());
        if code.starts_with('$') || deployment.calls.iter().any(is_call_site) {
            break;
        }
    }
    named(keys.into_iter().rev())
}

/// What a string says in front of the literal is no code.
fn without_open_string(code: &str) -> &str {
    let mut open: Option<(usize, char)> = None;
    for (at, c) in code.char_indices() {
        match open {
            Some((_, quote)) if quote == c => open = None,
            None if matches!(c, '"' | '\'') => open = Some((at, c)),
            _ => {}
        }
    }
    open.map_or(code, |(at, _)| &code[..at])
}

/// The keys from the top of a YAML document down to a span. `None` if it lies in no value.
pub fn yaml_keys(source: &Source, span: Span) -> Option<Vec<String>> {
    let arena = bumpalo::Bump::new();
    let document =
        yaml::split(Text::whole(span.file, &source.text)).find(|text| text.span.holds(span))?;
    let mut node: Node = yaml::document(document, &arena)
        .root
        .filter(|root| root.span.holds(span))?;
    let mut keys = Vec::new();
    while node.text().is_none() {
        let mut own_pairs = node.pairs().iter().filter(|pair| pair.merged_by.is_none());
        if let Some(pair) = own_pairs.find(|pair| pair.node.span.holds(span)) {
            keys.push(pair.key.value.to_owned());
            node = pair.node;
        } else if let Some(item) = node.items().iter().find(|item| item.span.holds(span)) {
            node = *item;
        } else {
            break;
        }
    }
    Some(keys)
}

fn in_data(source: &Source, literal: Span) -> Binding {
    let Some(keys) = yaml_keys(source, literal) else {
        return Binding::Open;
    };
    // A release of a chart, a play and an inventory each hold their values under a key.
    let is_holder = |key: &String| {
        matches!(
            key.as_str(),
            "values" | "valuesObject" | "vars" | "roles" | "hosts"
        )
    };
    let start = keys
        .iter()
        .rposition(is_holder)
        .map_or(0, |holder| holder + 1);
    // A class knows `profile::backup::hour` as `$hour`.
    named(
        keys[start..]
            .iter()
            .filter_map(|key| key.rsplit("::").next()),
    )
}

fn in_tasks(source: &Source, literal: Span) -> Binding {
    let Some(keys) = yaml_keys(source, literal) else {
        return Binding::Open;
    };
    for (position, key) in keys.iter().enumerate() {
        let inner = &keys[position + 1..];
        if key == "loop" || key.starts_with("with_") {
            return Binding::LoopItem(if inner.is_empty() {
                vec!["item".into()]
            } else {
                inner.to_vec()
            });
        }
        if key == "vars" || key.ends_with("set_fact") {
            return named(inner.iter().map(String::as_str));
        }
    }
    Binding::Direct
}

#[cfg(test)]
mod tests {
    use super::{keys_in, without_open_string};

    #[test]
    fn keys_are_found_in_each_language() {
        assert_eq!(keys_in("default['backup']['hour'] = "), ["backup", "hour"]);
        assert_eq!(
            keys_in("$jobs = { 'a' => { minute => "),
            ["jobs", "a", "minute"]
        );
        assert_eq!(keys_in("when = a == b ? c : "), ["when"]);
        assert_eq!(
            keys_in(without_open_string("$command = 'A=1 run ")),
            ["command"]
        );
    }
}
