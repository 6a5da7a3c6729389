//! The table of resources that hold a schedule, and the search for schedules in such a resource.

use crate::lang::Value;
use crate::model::{Declaration, Fate, Settings};
use crate::schedule::{Dialect, dialect};
use crate::text::Traced;
use std::sync::LazyLock;

/// Aliases can repeat a part of a resource without end.
const MOST_PLACES: usize = 10_000;

/// A schedule that a resource holds, with what goes with it.
#[derive(Clone)]
pub struct Found {
    pub schedule: Value,
    pub zone: Value,
    pub command: Value,
    pub name: Value,
    pub fate: Fate,
    pub refusal: Option<String>,
    pub terms: crate::model::Terms,
    /// The keys on its way that a `*` stood for, or else its last key.
    pub label: String,
}

/// The user's rows come first.
pub fn all(settings: &Settings) -> impl Iterator<Item = &Declaration> {
    #[derive(serde::Deserialize)]
    struct Table {
        declarations: Vec<Declaration>,
    }
    static BUILT_IN: LazyLock<Table> = LazyLock::new(|| {
        toml::from_str(include_str!("declarations.toml")).expect("a test parses the built-in table")
    });
    settings.declarations.iter().chain(&BUILT_IN.declarations)
}

pub fn find(declaration: &Declaration, resource: &Value) -> Vec<Found> {
    let mut places = vec![(Value::Null, resource.clone(), String::new())];
    for key in declaration.schedule.split('.') {
        let owners = places.iter().flat_map(|(_, value, label)| {
            value
                .flattened()
                .into_iter()
                .map(move |owner| (owner, label))
        });
        let children = owners
            .take(MOST_PLACES)
            .flat_map(|(owner, label)| match key {
                "*" => Vec::from_iter(
                    owner
                        .entries()
                        .into_iter()
                        .map(|(key, value)| (owner.clone(), value, key.as_str().into())),
                ),
                _ => Vec::from_iter(
                    (!owner.is_unknown() || key == declaration.schedule)
                        .then(|| (owner.clone(), owner.get(key), label.clone())),
                ),
            });
        places = children.collect();
    }
    places.retain(|(_, value, _)| !value.is_null());
    if let Some(default) = declaration.default.as_deref()
        && places.is_empty()
    {
        places.push((
            Value::Null,
            Value::computed(default, [&resource.get("kind")]),
            String::new(),
        ));
    }
    let schedules = places.iter().flat_map(|(owner, value, label)| {
        value.as_list().iter().map(move |one| (owner, one, label))
    });
    schedules
        .filter(|(_, schedule, _)| schedule.as_map().is_none() && schedule.as_str() != Some(""))
        .map(|(owner, schedule, label)| {
            let at = |path: &String| {
                path.strip_prefix('.')
                    .map_or_else(|| follow(resource, path), |path| follow(owner, path))
            };
            Found {
                schedule: schedule.clone(),
                zone: declaration.zone.as_ref().map(at).unwrap_or_default(),
                command: declaration.command.as_ref().map(at).unwrap_or_default(),
                name: declaration.name.as_ref().map(at).unwrap_or_default(),
                fate: fate(declaration, &at),
                refusal: refusal(declaration, schedule, &at),
                terms: crate::model::Terms {
                    shortest: declaration.shortest.unwrap_or(0),
                    offset_days: declaration
                        .offset_days
                        .as_ref()
                        .and_then(|path| at(path).text().as_str().parse().ok())
                        .unwrap_or(0),
                },
                label: declaration.label.clone().unwrap_or_else(|| label.clone()),
            }
        })
        .collect()
}

fn refusal(
    declaration: &Declaration,
    schedule: &Value,
    at: &dyn Fn(&String) -> Value,
) -> Option<String> {
    if let Some(path) = declaration.needs.iter().find(|path| at(path).is_null()) {
        return Some(format!(
            "this resource needs `{}`",
            path.trim_start_matches('.')
        ));
    }
    let text = schedule.as_str()?.trim();
    if let Some(start) = declaration
        .refuses
        .iter()
        .find(|start| text.starts_with(*start))
    {
        return Some(format!("this resource does not take `{start}`"));
    }
    // A placeholder may stand for anything.
    if crate::text::Text::whole(0, text).is_placeholder() {
        return None;
    }
    let grammar = Dialect::named(&declaration.dialect).ok()?.grammar;
    if grammar.is_some_and(|grammar| grammar.layout.is_wrapped()) && !text.contains('(') {
        return Some("the fields must stand inside `cron(...)`".into());
    }
    let form = declaration.form.as_ref()?;
    let pattern = regex_automata::meta::Regex::new(&form.pattern).ok()?;
    (!pattern.is_match(text)).then(|| format!("this resource takes only {}", form.words))
}

/// The rest of a path may be one key with dots in it, as an annotation is.
fn follow(value: &Value, path: &str) -> Value {
    let inner = || {
        path.split_once('.').map(|(key, rest)| {
            follow(
                value.get(key).as_list().first().unwrap_or(&Value::Null),
                rest,
            )
        })
    };
    value.get(path).given().or_else(inner).unwrap_or_default()
}

fn fate(declaration: &Declaration, at: &dyn Fn(&String) -> Value) -> Fate {
    let is = |path: &String, words: &[&str]| words.contains(&at(path).text().as_str());
    let name = |path: &String| {
        path.trim_start_matches('.')
            .trim_start_matches("spec.")
            .to_owned()
    };
    let on = declaration
        .off_if
        .iter()
        .find(|path| is(path, &["true", "DISABLED"]))
        .map(|path| format!("`{}` switches it off", name(path)));
    let off = declaration
        .off_if_false
        .iter()
        .find(|path| is(path, &["false"]));
    let not_on = declaration
        .off_unless
        .iter()
        .find(|path| is(path, &["false", ""]));
    let set = declaration
        .off_if_set
        .iter()
        .find(|path| !at(path).is_null() && !at(path).is_unknown());
    let on = on.or(set.map(|path| format!("`{}` switches it off", name(path))));
    let reason = on.or_else(|| {
        off.or(not_on)
            .map(|path| format!("`{}` is not true", name(path)))
    });
    reason.map_or(Fate::Active, |reason| Fate::Inactive(reason.into()))
}

/// Whether a text can hardly be anything but a schedule.
pub fn is_cron_shaped(text: &Traced) -> bool {
    let text = text.with_holes_as("0");
    let text = text.trim();
    let text = text
        .strip_prefix("CRON_TZ=")
        .or(text.strip_prefix("TZ="))
        .and_then(|rest| Some(rest.split_once(' ')?.1))
        .unwrap_or(text);
    let is_field = |word: &&str| {
        super::cron_line::looks_like_field(word)
            || (word.len() < 12 && word.starts_with(['H', 'L', '?']))
            || word.contains('#')
    };
    let fields = Vec::from_iter(text.split_whitespace().take(8));
    let is_macro = [
        "@every ",
        "@hourly",
        "@daily",
        "@midnight",
        "@weekly",
        "@monthly",
        "@yearly",
        "@annually",
    ]
    .iter()
    .any(|name| text.starts_with(name));
    (is_macro && fields.len() < 3)
        || (["cron(", "rate("]
            .iter()
            .any(|start| text.starts_with(start))
            && text.ends_with(')')
            && text.contains(' ')
            && !text.contains(['{', '[']))
        || ((5..=7).contains(&fields.len())
            && fields.iter().all(is_field)
            && text.contains(['*', '?']))
}

/// The schedules under keys named for them, anywhere in a value of unknown meaning. Each comes with the map that holds
/// it and the keys that lead to it.
pub fn guess(root: &Value) -> Vec<(Value, Value, Vec<String>)> {
    let mut found = Vec::new();
    let mut waiting = vec![(root.clone(), Vec::<String>::new())];
    let mut visited = 0;
    while let Some((value, keys)) = waiting.pop()
        && visited < super::yaml_file::MOST_ITEMS
    {
        visited += 1 + value.length().unwrap_or(0);
        waiting.extend(
            value
                .items()
                .iter()
                .rev()
                .map(|item| (item.clone(), keys.clone())),
        );
        if keys.len() < 30 {
            for (key, child) in value.entries().into_iter().rev() {
                let lower = key.as_str().to_lowercase();
                let keys = || [&keys[..], &[key.as_str().into()]].concat();
                let is_named = [
                    "schedule",
                    "schedules",
                    "cron",
                    "cronexpression",
                    "cron_expression",
                    "crontab",
                ]
                .iter()
                .any(|end| lower.ends_with(end));
                let shaped = child
                    .as_list()
                    .iter()
                    .filter(|one| is_named && one.scalar().is_some_and(is_cron_shaped));
                found.extend(shaped.map(|one| (value.clone(), one.clone(), keys())));
                if matches!(child, Value::Map(_) | Value::List(_)) {
                    waiting.push((child.clone(), keys()));
                }
            }
        }
    }
    found.sort_by_key(|(_, schedule, _)| schedule.span().map(|span| span.start));
    found
}

/// For a schedule whose reader is not known. Of Amazon's dialects, this one accepts the most.
pub fn guessed_dialect(schedule: &str) -> &'static Dialect {
    if schedule.ends_with(')') {
        &dialect::SYSTEMS_MANAGER
    } else {
        &dialect::UNKNOWN
    }
}

/// The zone and the fate that the keys beside a guessed schedule suggest.
pub fn beside(owner: &Value) -> (Value, Fate) {
    let zone = ["timeZone", "timezone", "time_zone"]
        .iter()
        .find_map(|key| owner.get(key).given());
    let is = |key: &str, truth| matches!(owner.get(key), Value::Bool(found) if found == truth);
    let off = ["suspend", "paused", "disabled"]
        .into_iter()
        .find(|key| is(key, true))
        .or(is("enabled", false).then_some("enabled"));
    (
        zone.unwrap_or_default(),
        off.map_or(Fate::Active, |key| {
            Fate::Inactive(format!("`{key}` switches it off").into())
        }),
    )
}

#[cfg(test)]
mod tests {
    #[test]
    fn every_built_in_row_can_be_used() {
        for row in super::all(&crate::model::Settings::new(0)) {
            assert_eq!(row.fault(), None, "{row:?}");
        }
    }
}
