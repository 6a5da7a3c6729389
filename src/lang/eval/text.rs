//! Functions on text. They keep origins and holes wherever the result is made of the subject's own pieces.

use super::library::Arguments;
use super::{Invocation, Language, Machine};
use crate::lang::Value;
use crate::lang::value::{self, Flavor};
use crate::text::{Traced, path, prose};

pub fn call(machine: &mut Machine, call: &Invocation, given: Arguments) -> Option<Value> {
    let subject = given.at(0);
    let text = || machine.text(subject);
    let cut = |part: &dyn Fn(&str) -> &str| {
        let text = text();
        text.part(part(text.as_str()))
    };
    let flavor = if machine.language == Language::GoTemplate { Flavor::Go } else { Flavor::Python };
    let result = match call.name {
        "string" | "to_s" | "tostring" | "String" => text(),
        "+" if matches!((subject, given.at(1)), (Value::Text(_), _) | (_, Value::Text(_)))
            && matches!(machine.language, Language::Jinja | Language::Ruby) =>
        {
            Traced::join([&text(), &machine.text(given.at(1))], &Traced::default())
        }
        "upper" | "upcase" => text().map_known(str::to_uppercase),
        "lower" | "downcase" => text().map_known(str::to_lowercase),
        "title" | "capitalize" => text().map_known(prose::capitalized),
        "kebabcase" => text().map_known(|text| words_joined(text, '-')),
        "snakecase" => text().map_known(|text| words_joined(text, '_')),
        "nospace" => text().map_known(|text| text.replace(char::is_whitespace, "")),
        "trim" | "strip" | "trimspace" => match given.str(1) {
            Some(set) => cut(&|text| text.trim_matches(|c| set.contains(c))),
            None => text().trim(),
        },
        "chomp" => cut(&|text| text.trim_end_matches(['\r', '\n'])),
        "rstrip" => {
            cut(&|text| text.trim_end_matches(|c: char| given.str(1).map_or(c.is_whitespace(), |set| set.contains(c))))
        }
        "trimprefix" | "delete_prefix" => {
            given.str(1).map(|start| cut(&|text| text.strip_prefix(start).unwrap_or(text)))?
        }
        "trimsuffix" | "delete_suffix" => {
            given.str(1).map(|end| cut(&|text| text.strip_suffix(end).unwrap_or(text)))?
        }
        "basename" => cut(&path::name),
        "dirname" => cut(&path::parent),
        "trunc" if subject.hole().is_some() => text(),
        "trunc" => given.number(1).map(|length| {
            if length < 0.0 { characters(&text(), length, f64::MAX) } else { characters(&text(), 0.0, length) }
        })?,
        "slice" if subject.as_str().is_some() => {
            characters(&text(), given.number(1).unwrap_or(0.0), given.number(2).unwrap_or(f64::MAX))
        }
        "substr" => characters(
            subject.as_str().and(subject.scalar())?,
            given.number(1)?,
            given
                .number(2)
                .filter(|length| *length >= 0.0)
                .map_or(f64::MAX, |length| length + given.number(1).unwrap_or(0.0)),
        ),
        "startswith" | "start_with?" => return Some(Value::Bool(given.str(0)?.starts_with(given.str(1)?))),
        "endswith" | "end_with?" => return Some(Value::Bool(given.str(0)?.ends_with(given.str(1)?))),
        "replace" | "tr" => {
            let (text, old, new) = (text(), given.str(1)?, given.at(2).text());
            machine
                .budget
                .text(text.as_str().matches(old).count().saturating_mul(new.len()))
                .then(|| text.replace(old, &new))?
        }
        "regex_replace" | "regsubst" | "gsub" | "sub" => {
            let is_once = call.name == "sub"
                || (call.name == "regsubst" && !given.str(3).is_some_and(|flags| flags.contains('G')));
            replaced(machine, subject, given.str(1)?, given.str(2).unwrap_or_default(), is_once)?
        }
        "=~" | "search" | "match?" => return Some(Value::Bool(machine.regex(given.str(1)?)?.is_match(given.str(0)?))),
        "match" => {
            return Some(Value::Bool(
                machine
                    .regex(given.str(1)?)?
                    .find(given.str(0)?)
                    .is_some_and(|found| found.start() == 0 || machine.language != Language::Jinja),
            ));
        }
        "regex_find" | "regex_search" => text().slice(
            Machine::new(machine.language)
                .regex(given.str(1)?)?
                .find(given.str(0)?)
                .map_or(0..0, |found| found.range()),
        ),
        "split" => {
            let (text, separator) = (
                given.known(0)?.text(),
                given.str(1).filter(|separator| *separator != " " || machine.language != Language::Ruby),
            );
            let parts = separator.map_or_else(
                || Vec::from_iter(text.as_str().split_whitespace()),
                |separator| text.as_str().split(separator).take(100_001).collect(),
            );
            return (!text.has_hole()).then(|| parts.into_iter().map(|part| text.part(part).into()).collect());
        }
        "lines" | "splitlines" => {
            return Some(
                given
                    .str(0)?
                    .lines()
                    .take(100_001)
                    .filter_map(|line| Some(subject.scalar()?.part(line).into()))
                    .collect(),
            );
        }
        "join" => {
            let items = Vec::from_iter(given.known(0)?.flattened().into_iter().filter(|item| !item.is_null()));
            let separator = given.at(1).text();
            let length = items.iter().map(|item| item.scalar().map_or(8, Traced::len) + separator.len()).sum();
            machine
                .budget
                .text(length)
                .then(|| Traced::join(&Vec::from_iter(items.iter().map(|item| machine.text(item))), &separator))?
        }
        "repeat" | "*"
            if matches!(subject, Value::Text(_)) && (call.name == "repeat" || subject.as_number().is_none()) =>
        {
            let (text, count) = (text(), given.number(1)? as usize);
            machine
                .budget
                .text(text.len().max(1).saturating_mul(count))
                .then(|| Traced::computed(&text.as_str().repeat(count), [&text]))?
        }
        "format" if call.is_method => given
            .rest()
            .iter()
            .enumerate()
            .fold(text(), |text, (index, value)| fill_braces(&text, index, &machine.text(value))),
        "format" | "sprintf" => formatted(machine, subject.scalar()?, given.rest()),
        "%" if matches!(subject, Value::Text(_)) && subject.as_number().is_none() => {
            formatted(machine, subject.scalar()?, given.at(1).as_list())
        }
        "quote" | "squote" if subject.is_null() => Traced::default(),
        "quote" if machine.language == Language::GoTemplate => value::to_json(&text().into()),
        "squote" => text().between("'", "'"),
        "quote" | "shell_quote" | "shell_escape" | "shellquote" | "shellescape" => {
            let word = |value: &Value| {
                Some(value.text()).map(|text| {
                    if text.has_hole() || prose::shell_quoted(text.as_str()) == text.as_str() {
                        text
                    } else {
                        text.replace("'", &Traced::glue(r"'\''")).between("'", "'")
                    }
                })
            };
            Traced::join(&Vec::from_iter(given.0.iter().flat_map(Value::as_list).filter_map(word)), &Traced::glue(" "))
        }
        "indent" | "nindent" => {
            let (text, width) = (text(), given.number(1).unwrap_or(4.0).min(1_000.0) as usize);
            let (blanks, is_go) = (" ".repeat(width), machine.language == Language::GoTemplate);
            machine.budget.text(text.as_str().lines().count() * width).then_some(())?;
            let lead =
                format!("{}{}", if call.name == "nindent" { "\n" } else { "" }, if is_go { &blanks } else { "" });
            text.replace("\n", &Traced::glue(&format!("\n{blanks}"))).between(&lead, "")
        }
        "comment" => text().replace("\n", &Traced::glue("\n# ")).between("# ", ""),
        "to_json" | "tojson" | "jsonencode" | "json" | "to_nice_json" | "yaml" | "yaml_encode" | "yaml_dquote" => {
            value::to_json(subject)
        }
        "to_yaml" | "to_nice_yaml" | "yamlencode" => value::to_yaml(subject),
        "from_yaml" | "from_json" | "yamldecode" | "jsondecode" | "load_yaml" | "load_json" | "parseyaml"
        | "parsejson" => {
            return Some(value::parse(&given.known(0)?.text().with_lone_holes_as_lines(), flavor));
        }
        "b64enc" | "b64encode" | "base64encode" => {
            use base64::Engine;
            return Some(Value::computed(&base64::engine::general_purpose::STANDARD.encode(given.str(0)?), given.0));
        }
        _ => return None,
    };
    Some(result.into())
}

fn words_joined(text: &str, separator: char) -> String {
    let mut joined = String::new();
    for (previous, c) in std::iter::once(' ').chain(text.chars()).zip(text.chars()) {
        joined.extend((c.is_uppercase() && previous.is_lowercase()).then_some(separator));
        joined.push(if matches!(c, ' ' | '_' | '-') { separator } else { c.to_ascii_lowercase() });
    }
    joined
}

/// A negative position counts from the end.
fn characters(text: &Traced, from: f64, to: f64) -> Traced {
    let count = text.as_str().chars().count() as f64;
    let offset = |at: f64| {
        text.as_str()
            .char_indices()
            .nth(if at < 0.0 { at + count } else { at } as usize)
            .map_or(text.len(), |(at, _)| at)
    };
    text.slice(offset(from)..offset(to))
}

fn replaced(machine: &mut Machine, subject: &Value, pattern: &str, new: &str, is_once: bool) -> Option<Traced> {
    let (text, regex) = (subject.scalar()?, machine.regex(pattern)?);
    let new = (0..10).fold(new.to_owned(), |new, group| new.replace(&format!("\\{group}"), &format!("${{{group}}}")));
    let (mut result, mut from) = (Traced::default(), 0);
    for groups in regex.captures_iter(text.as_str()).take(if is_once { 1 } else { usize::MAX }) {
        let (range, filled) = (groups.get_match()?.range(), groups.interpolate_string(text.as_str(), &new));
        (machine.budget.step() && machine.budget.text(filled.len())).then_some(())?;
        if text.map().holes_in(range.clone()).next().is_none() {
            result.push(&text.slice(from..range.start));
            result.push(&Traced::computed(&filled, [&text.slice(range.clone())]));
            from = range.end;
        }
    }
    result.push(&text.slice(from..text.len()));
    Some(result)
}

/// Python's `{}` and `{0}`.
fn fill_braces(text: &Traced, index: usize, value: &Traced) -> Traced {
    match text.as_str().find("{}") {
        Some(at) => Traced::join([&text.slice(0..at), &text.slice(at + 2..text.len())], value),
        None => text.replace(&format!("{{{index}}}"), value),
    }
}

/// `printf`
fn formatted(machine: &Machine, format: &Traced, values: &[Value]) -> Traced {
    let (mut result, mut rest, mut values) = (Traced::default(), format.as_str(), values.iter());
    while let Some((before, after)) = rest.split_once('%').filter(|_| machine.budget.has_room(result.len())) {
        let flags =
            &after[..after.len() - after.trim_start_matches(|c: char| c.is_ascii_digit() || "-+.# ".contains(c)).len()];
        let Some(verb) = after[flags.len()..].chars().next() else { break };
        result.push(&format.part(before));
        rest = &after[flags.len() + verb.len_utf8()..];
        let text = match verb {
            '%' => Traced::glue("%"),
            'q' => value::to_json(&values.next().map(Value::text).unwrap_or_default().into()),
            's' | 'v' | 'd' | 'i' | 't' if !flags.contains(['.', '-', '#']) => {
                values.next().map(|value| machine.text(value)).unwrap_or_default()
            }
            'f' if flags == ".0" => values.next().map(|value| machine.text(value)).unwrap_or_default(),
            _ => Value::unknown_from(values.next()).text(),
        };
        let is_signed = flags.starts_with('+') && !text.as_str().starts_with('-');
        let text = if is_signed { text.between("+", "") } else { text };
        let padding = flags.parse::<u8>().map_or(0, |width| usize::from(width).saturating_sub(text.len()));
        result.push(&text.between(&if flags.starts_with('0') { "0" } else { " " }.repeat(padding), ""));
    }
    result.push(&format.part(rest));
    result
}
