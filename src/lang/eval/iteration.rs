//! Functions that take a block, which is how every language's loops are run.

use super::run::{apply, merge, trial};
use super::{Flow, Invocation, Lambda, Language, Reach, World};
use crate::lang::{Map, Value};

/// The keys or indices with the values, in the language's order.
fn pairs(language: Language, subject: &Value) -> Vec<(Value, Value)> {
    let is_sorted = matches!(language, Language::GoTemplate | Language::Hcl);
    match subject {
        Value::Map(map) => {
            let entries = if is_sorted {
                map.sorted_entries()
            } else {
                map.entries()
            };
            entries
                .into_iter()
                .map(|(key, value)| (Value::Text(key), value))
                .collect()
        }
        Value::Number(count, ..) => (0..count.min(100_001.0) as usize)
            .map(|index| (Value::count(index), Value::count(index)))
            .collect(),
        _ => subject
            .items()
            .iter()
            .enumerate()
            .map(|(index, item)| (Value::count(index), item.clone()))
            .collect(),
    }
}

fn arguments(
    language: Language,
    call: &Invocation,
    is_map: bool,
    key: Value,
    value: Value,
) -> Vec<Value> {
    let wanted = call.block.map_or(1, |block| block.parameters.len());
    let item = match (language, call.name) {
        (_, "each_key") | (Language::Jinja, _) if is_map => key,
        (_, "each_value" | "transform_values") => value,
        (_, "each_with_index") => return vec![value, key],
        (Language::GoTemplate | Language::Hcl | Language::Puppet, _) if wanted == 2 => {
            return vec![key, value];
        }
        (Language::Puppet | Language::Ruby, _) if is_map => Value::from_iter([key, value]),
        _ => value,
    };
    if wanted > 1 {
        (0..wanted)
            .map(|index| item.index(&Value::count(index)))
            .collect()
    } else {
        vec![item]
    }
}

/// Runs the block for each item, and gives each with its result.
fn visit(
    world: &mut dyn World,
    call: &Invocation,
    block: &Lambda,
    subject: &Value,
) -> Vec<(Value, Value, Value)> {
    let (language, mut results) = (world.machine().language, Vec::new());
    let pairs = pairs(language, subject);
    let count = pairs.len();
    world.machine().budget.list(count);
    for (index, (key, value)) in pairs
        .into_iter()
        .enumerate()
        .take_while(|_| count <= crate::text::budget::LONGEST_LIST)
    {
        let position = Map::default();
        if language == Language::Jinja {
            let ends = [
                ("first", Value::Bool(index == 0)),
                ("last", Value::Bool(index + 1 == count)),
            ];
            let counts = [
                ("index0", index),
                ("index", index + 1),
                ("revindex", count - index),
                ("length", count),
            ]
            .map(|(name, count)| (name, Value::count(count)));
            position.set("loop", Value::Map(Map::of(ends.into_iter().chain(counts))));
        }
        let arguments = arguments(
            language,
            call,
            subject.as_map().is_some(),
            key.clone(),
            value.clone(),
        );
        let result = super::in_frame(world, position, false, |world| {
            apply(world, block, &arguments, &Map::default())
        });
        let machine = world.machine();
        match machine.jump.take_if(|(flow, _)| *flow != Flow::Return) {
            Some((Flow::Continue, result)) => results.push((key, value, result)),
            None if machine.jump.is_none() && machine.budget.step() => {
                results.push((key, value, result))
            }
            _ => break,
        }
    }
    results
}

/// One round with holes stands for any number of them.
fn visit_unknown(
    world: &mut dyn World,
    block: &Lambda,
    source: &Value,
    span: Option<crate::text::Span>,
) -> Value {
    let reason = source.hole().map_or(super::UNDEFINED, |hole| hole.reason);
    let holes = Vec::from_iter(
        block
            .parameters
            .iter()
            .map(|(name, _)| Value::unknown(name, reason, span)),
    );
    let value = apply(world, block, &holes, &Map::default());
    world.machine().jump = None;
    value
}

pub fn call(world: &mut dyn World, call: &Invocation, block: &Lambda) -> Value {
    let subject = call.argument(0);
    match &subject {
        Value::Either(alternatives) => {
            let mut trials = alternatives
                .iter()
                .map(|one| trial(world, Reach::Maybe, |world| over(world, call, block, one)))
                .collect::<Vec<_>>();
            let values = Value::either(trials.iter().map(|trial| trial.value.clone()));
            let (first, other) = (trials.remove(0), trials.pop());
            merge(world, first, other, &subject);
            values
        }
        _ => over(world, call, block, &subject),
    }
}

fn over(world: &mut dyn World, call: &Invocation, block: &Lambda, subject: &Value) -> Value {
    let single = |world: &mut dyn World| {
        let arguments = Vec::from_iter(
            [subject]
                .into_iter()
                .chain(call.arguments.iter().skip(1))
                .cloned(),
        );
        apply(world, block, &arguments, &Map::default())
    };
    match call.name {
        "with" | "tap" => return single(world),
        "then" => {
            return if subject.is_null() {
                Value::Null
            } else {
                single(world)
            };
        }
        "lest" => {
            return if subject.is_null() {
                single(world)
            } else {
                subject.clone()
            };
        }
        _ if subject.is_unknown()
            || matches!(subject, Value::Text(_))
            || call.arguments.is_empty() =>
        {
            let round = trial(world, Reach::Maybe, |world| {
                visit_unknown(world, block, subject, call.span)
            });
            merge(world, round, None, subject);
            return Value::unknown_from([subject]);
        }
        _ if subject.length() == Some(0) && world.explores(&block.body) => {
            let round = |world: &mut dyn World| visit_unknown(world, block, subject, call.span);
            if world.machine().takes_explored {
                round(world)
            } else {
                trial(world, Reach::Skipped, round).value
            };
        }
        _ => {}
    }
    if matches!(call.name, "reduce" | "inject" | "each_with_object") {
        return fold(world, call, block, subject);
    }
    let (results, machine) = (visit(world, call, block, subject), &*world.machine());
    let truths = || results.iter().map(|(.., result)| machine.truth(result));
    let kept = |unwanted: bool| {
        results
            .iter()
            .filter(move |(.., result)| machine.truth(result) != Some(unwanted))
    };
    let like_subject = |unwanted: bool| match subject {
        Value::Map(_) => Value::Map(
            kept(unwanted)
                .map(|(key, value, _)| (key.text().into(), value.clone()))
                .collect(),
        ),
        _ => kept(unwanted).map(|(_, value, _)| value.clone()).collect(),
    };
    let quantified = |decisive: bool| match truths().any(|truth| truth == Some(decisive)) {
        true => Value::Bool(decisive),
        false => Value::answer(
            truths().all(|truth| truth.is_some()).then_some(!decisive),
            [],
        ),
    };
    match call.name {
        "map" | "collect" => results.iter().map(|(.., result)| result.clone()).collect(),
        "flat_map" => results
            .iter()
            .flat_map(|(.., result)| result.alternatives().iter().flat_map(Value::as_list))
            .cloned()
            .collect(),
        "transform_values" => Value::Map(
            results
                .iter()
                .map(|(key, _, result)| (key.text().into(), result.clone()))
                .collect(),
        ),
        "filter" | "select" => like_subject(false),
        "reject" => like_subject(true),
        "find" | "detect" => kept(false)
            .next()
            .map(|(_, value, _)| value.clone())
            .unwrap_or_default(),
        "any" | "any?" => quantified(true),
        "all" | "all?" => quantified(false),
        name if name.starts_with("each")
            || matches!(name, "times" | "reverse_each" | "sort_by" | "sort") =>
        {
            subject.clone()
        }
        _ => Value::unknown_from([]),
    }
}

fn fold(world: &mut dyn World, call: &Invocation, block: &Lambda, subject: &Value) -> Value {
    let item = |(key, value): (Value, Value)| {
        if subject.as_map().is_some() {
            Value::from_iter([key, value])
        } else {
            value
        }
    };
    let mut items = pairs(world.machine().language, subject)
        .into_iter()
        .map(item);
    let start = call
        .arguments
        .get(1)
        .cloned()
        .or_else(|| items.next())
        .unwrap_or_default();
    items.fold(start, |sum, item| match call.name {
        "each_with_object" => {
            apply(world, block, &[item, sum.clone()], &Map::default());
            sum
        }
        _ => apply(world, block, &[sum, item], &Map::default()),
    })
}
