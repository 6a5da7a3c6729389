//! Functions on text. They keep origins and holes wherever the result is made of the subject's own pieces.

use super::library::Arguments;
use super::{Invocation, Language, Machine};
use crate::lang::Value;
use crate::lang::value::{self, Flavor, Numeric};
use crate::text::budget::LONGEST_LIST;
use crate::text::{Traced, path, prose};

pub fn call(machine: &mut Machine, call: &Invocation, given: Arguments) -> Option<Value> {
    let subject = given.at(0);
    let text = || machine.text(subject);
    let cut = |part: &dyn Fn(&str) -> &str| {
        let text = text();
        text.part(part(text.as_str()))
    };
    let is_stripped = |c: char| {
        given
            .str(1)
            .map_or(c.is_whitespace(), |set| set.contains(c))
    };
    let flavor = if machine.language == Language::GoTemplate {
        Flavor::Go
    } else {
        Flavor::Python
    };
    let result = match call.name {
        "string" | "to_s" | "tostring" | "String" => text(),
        "+" if matches!(
            (subject, given.at(1)),
            (Value::Text(_), _) | (_, Value::Text(_))
        ) && matches!(machine.language, Language::Jinja | Language::Ruby) =>
        {
            Traced::join([&text(), &machine.text(given.at(1))], &Traced::default())
        }
        "upper" | "upcase" => text().map_known(str::to_uppercase),
        "lower" | "downcase" => text().map_known(str::to_lowercase),
        "title" => text().map_known(|text| {
            text.split_inclusive([' ', '-'])
                .map(prose::capitalized)
                .collect()
        }),
        "capitalize" => text().map_known(|text| prose::capitalized(&text.to_lowercase())),
        "kebabcase" => text().map_known(|text| words_joined(text, '-')),
        "snakecase" => text().map_known(|text| words_joined(text, '_')),
        "nospace" => text().map_known(|text| text.replace(char::is_whitespace, "")),
        "trim" | "strip" | "trimspace" => cut(&|text| text.trim_matches(is_stripped)),
        "lstrip" => cut(&|text| text.trim_start_matches(is_stripped)),
        "rstrip" => cut(&|text| text.trim_end_matches(is_stripped)),
        "chomp" if given.0.len() == 1 => cut(&|text| text.trim_end_matches(['\r', '\n'])),
        "trimprefix" | "delete_prefix" => given
            .str(1)
            .map(|start| cut(&|text| text.strip_prefix(start).unwrap_or(text)))?,
        "trimsuffix" | "delete_suffix" => given
            .str(1)
            .map(|end| cut(&|text| text.strip_suffix(end).unwrap_or(text)))?,
        "basename" => {
            let end = if given.at(1).is_null() {
                ""
            } else {
                given.str(1).filter(|end| *end != ".*")?
            };
            cut(&|text| {
                path::name(text)
                    .strip_suffix(end)
                    .unwrap_or(path::name(text))
            })
        }
        "dirname" => cut(&path::parent),
        "trunc" if subject.hole().is_some() => text(),
        "trunc" => given.number(1).map(|length| {
            if length < 0.0 {
                text().characters(length, f64::MAX)
            } else {
                text().characters(0.0, length)
            }
        })?,
        "slice" if subject.as_str().is_some() => text().characters(
            given.number(1).unwrap_or(0.0),
            given.number(2).unwrap_or(f64::MAX),
        ),
        "substr" => subject.as_str().and(subject.scalar())?.characters(
            given.number(1)?,
            given
                .number(2)
                .filter(|length| *length >= 0.0)
                .map_or(f64::MAX, |length| length + given.number(1).unwrap_or(0.0)),
        ),
        "startswith" | "start_with?" => {
            return has_any(given, |text, start| text.starts_with(start));
        }
        "endswith" | "end_with?" => return has_any(given, |text, end| text.ends_with(end)),
        "replace" if given.0.len() == 3 => {
            let text = text();
            with_all_replaced(machine, &text, given.str(1)?, &given.at(2).text())?
        }
        "regex_replace" if call.named.is_empty() => replaced(
            machine,
            subject,
            given.str(1)?,
            &given.at(2).text(),
            usize::MAX,
        )?,
        "=~" | "search" | "match?" if call.named.is_empty() => {
            return Some(Value::Bool(
                machine.regex(given.str(1)?)?.is_match(given.str(0)?),
            ));
        }
        "regex_find" | "regex_search" if given.0.len() == 2 && call.named.is_empty() => text()
            .slice(
                Machine::new(machine.language)
                    .regex(given.str(1)?)?
                    .find(given.str(0)?)
                    .map_or(0..0, |found| found.range()),
            ),
        "split" => return split(subject, given.str(1), usize::MAX),
        "lines" | "splitlines" => {
            return Some(
                given
                    .str(0)?
                    .lines()
                    .take(LONGEST_LIST + 1)
                    .filter_map(|line| Some(subject.scalar()?.part(line).into()))
                    .collect(),
            );
        }
        "join" => {
            let keeps_null =
                matches!(machine.language, Language::Puppet | Language::Ruby) && !subject.is_null();
            let items = Vec::from_iter(
                given
                    .known(0)?
                    .flattened()
                    .into_iter()
                    .filter(|item| keeps_null || !item.is_null()),
            );
            let separator = given.at(1).text();
            let length = items
                .iter()
                .map(|item| item.scalar().map_or(8, Traced::len) + separator.len())
                .sum();
            machine.budget.text(length).then(|| {
                Traced::join(
                    &Vec::from_iter(items.iter().map(|item| machine.text(item))),
                    &separator,
                )
            })?
        }
        "repeat" | "*"
            if matches!(subject, Value::Text(_))
                && (call.name == "repeat"
                    || matches!(machine.language, Language::Jinja | Language::Ruby)) =>
        {
            let (text, count) = (text(), given.number(1)? as usize);
            machine
                .budget
                .text(text.len().max(1).saturating_mul(count))
                .then(|| Traced::computed(&text.as_str().repeat(count), [&text]))?
        }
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
            Traced::join(
                &Vec::from_iter(given.0.iter().flat_map(Value::as_list).filter_map(word)),
                &Traced::glue(" "),
            )
        }
        "indent" | "nindent" => {
            let (text, width) = (text(), given.number(1).unwrap_or(4.0).min(1_000.0) as usize);
            let (blanks, is_go) = (" ".repeat(width), machine.language == Language::GoTemplate);
            machine
                .budget
                .text(text.as_str().lines().count() * width)
                .then_some(())?;
            let lead = format!(
                "{}{}",
                if call.name == "nindent" { "\n" } else { "" },
                if is_go { &blanks } else { "" }
            );
            text.replace("\n", &Traced::glue(&format!("\n{blanks}")))
                .between(&lead, "")
        }
        "comment" => text()
            .replace("\n", &Traced::glue("\n# "))
            .between("# ", ""),
        "to_json" | "tojson" | "jsonencode" | "json" | "to_nice_json" | "yaml" | "yaml_encode"
        | "yaml_dquote" => value::to_json(subject),
        "to_yaml" | "to_nice_yaml" | "yamlencode" => value::to_yaml(subject),
        "from_yaml" | "from_json" | "yamldecode" | "jsondecode" | "load_yaml" | "load_json"
        | "parseyaml" | "parsejson" => {
            return Some(value::parse(
                &given.known(0)?.text().with_lone_holes_as_lines(),
                flavor,
            ));
        }
        "b64enc" | "b64encode" | "base64encode" => {
            use base64::Engine;
            return Some(Value::computed(
                &base64::engine::general_purpose::STANDARD.encode(given.str(0)?),
                given.0,
            ));
        }
        _ => return None,
    };
    Some(result.into())
}

fn words_joined(text: &str, separator: char) -> String {
    let mut joined = String::new();
    for (previous, c) in std::iter::once(' ').chain(text.chars()).zip(text.chars()) {
        joined.extend((c.is_uppercase() && previous.is_lowercase()).then_some(separator));
        joined.push(if matches!(c, ' ' | '_' | '-') {
            separator
        } else {
            c.to_ascii_lowercase()
        });
    }
    joined
}

fn has_any(given: Arguments, has: fn(&str, &str) -> bool) -> Option<Value> {
    let (text, mut parts) = (given.str(0)?, given.rest().iter().flat_map(Value::as_list));
    parts
        .try_fold(false, |any, part| Some(any || has(text, part.as_str()?)))
        .map(Value::Bool)
}

/// Into at most `most` parts. Without a separator, at each run of blanks.
pub fn split(subject: &Value, separator: Option<&str>, most: usize) -> Option<Value> {
    let text = Some(subject.text()).filter(|text| !text.has_hole())?;
    let parts: Box<dyn Iterator<Item = &str>> = match separator {
        Some("") => Box::new(text.as_str().split("").filter(|part| !part.is_empty())),
        Some(separator) => Box::new(text.as_str().splitn(most, separator)),
        None => Box::new((most == usize::MAX).then(|| text.as_str().split_whitespace())?),
    };
    Some(
        parts
            .take(LONGEST_LIST + 1)
            .map(|part| text.part(part).into())
            .collect(),
    )
}

pub fn with_all_replaced(
    machine: &mut Machine,
    text: &Traced,
    old: &str,
    new: &Traced,
) -> Option<Traced> {
    let added = text.as_str().matches(old).count().saturating_mul(new.len());
    machine
        .budget
        .text(text.len().saturating_add(added))
        .then(|| text.replace(old, new))
}

/// With the first `most` matches replaced. Go and Terraform write a group as `$1`, and the others as `\1`.
pub fn replaced(
    machine: &mut Machine,
    subject: &Value,
    pattern: &str,
    new: &Traced,
    most: usize,
) -> Option<Traced> {
    let (text, regex, new) = (
        subject.scalar()?,
        machine.regex(pattern)?,
        (!new.has_hole()).then_some(new.as_str())?,
    );
    let new = match machine.language {
        Language::GoTemplate | Language::Hcl => new.to_owned(),
        _ if new.contains("\\g<") || new.contains("\\k<") => return None,
        _ => (0..10).fold(new.replace('$', "$$"), |new, group| {
            new.replace(&format!("\\{group}"), &format!("${{{group}}}"))
        }),
    };
    machine.budget.text(text.len()).then_some(())?;
    let (mut result, mut from) = (Traced::default(), 0);
    for groups in regex.captures_iter(text.as_str()).take(most) {
        let (range, filled) = (
            groups.get_match()?.range(),
            groups.interpolate_string(text.as_str(), &new),
        );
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

/// `printf`
pub fn formatted(machine: &Machine, format: &Traced, values: &[Value]) -> Traced {
    let (mut result, mut rest, mut values) = (Traced::default(), format.as_str(), values.iter());
    while let Some((before, after)) = rest
        .split_once('%')
        .filter(|_| machine.budget.has_room(result.len()))
    {
        let flags = &after[..after.len()
            - after
                .trim_start_matches(|c: char| c.is_ascii_digit() || "-+.# ".contains(c))
                .len()];
        let Some(verb) = after[flags.len()..].chars().next() else {
            break;
        };
        result.push(&format.part(before));
        rest = &after[flags.len() + verb.len_utf8()..];
        let text = match verb {
            '%' => Traced::glue("%"),
            'q' => value::to_json(&values.next().map(Value::text).unwrap_or_default().into()),
            's' | 'v' | 'd' | 'i' | 't' if !flags.contains(['.', '-', '#']) => values
                .next()
                .map(|value| printed(machine, verb, value))
                .unwrap_or_default(),
            'f' if flags == ".0" => values
                .next()
                .map(|value| machine.text(value))
                .unwrap_or_default(),
            _ => Value::unknown_from(values.next()).text(),
        };
        let is_signed = flags.starts_with('+') && !text.as_str().starts_with('-');
        let text = if is_signed {
            text.between("+", "")
        } else {
            text
        };
        let padding = flags
            .parse::<u8>()
            .map_or(0, |width| usize::from(width).saturating_sub(text.len()));
        result.push(&text.between(
            &if flags.starts_with('0') { "0" } else { " " }.repeat(padding),
            "",
        ));
    }
    result.push(&format.part(rest));
    result
}

fn printed(machine: &Machine, verb: char, value: &Value) -> Traced {
    let misfit = |kind: &str| value.text().between(&format!("%!{verb}({kind}="), ")");
    match (machine.language, verb, value) {
        (Language::GoTemplate, 's' | 'd', Value::Number(.., Numeric::Float64)) => misfit("float64"),
        (Language::GoTemplate, 'd', Value::Text(text)) if !text.has_hole() => misfit("string"),
        (_, 'd' | 'i', Value::Number(number, _, Numeric::Float)) => {
            Value::number(number.trunc(), Numeric::Integer, [value]).text()
        }
        _ => machine.text(value),
    }
}
