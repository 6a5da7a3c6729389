//! Functions on lists. Those that treat each item by itself also take a list whose items are in doubt.

use crate::lang::Value;
use crate::lang::eval::{Arguments, Machine};
use crate::lang::value::{Member, Presence, any_holds, to_json};
use std::cmp::Ordering;
use std::ops::Range;

/// Null for an empty list.
pub fn first(_: &mut Machine, given: Arguments) -> Option<Value> {
    Some(first_of(given.members(0)?))
}

pub fn last(_: &mut Machine, given: Arguments) -> Option<Value> {
    Some(first_of(given.members(0)?.into_iter().rev()))
}

/// Any item up to the first that is sure to be there.
pub fn first_of(members: impl IntoIterator<Item = Member>) -> Value {
    let mut possible = Vec::new();
    let mut otherwise = Value::Null;
    for member in members {
        possible.push(member.value);
        let Some(doubt) = member.presence.doubt() else {
            return Value::either(possible);
        };
        otherwise = Value::Unknown(doubt.clone());
    }
    Value::either(possible.into_iter().chain([otherwise]))
}

pub fn reverse(_: &mut Machine, given: Arguments) -> Option<Value> {
    Some(given.members(0)?.into_iter().rev().collect())
}

/// The items or characters between two positions. A negative position counts from the end.
pub fn between(subject: &Value, range: Range<f64>) -> Option<Value> {
    if !subject.is_list() {
        let text = subject.known_text()?;
        return Some(text.characters(range.start, range.end).into());
    }
    let items = subject.exact_items()?;
    let position = |at: f64| if at < 0.0 { at + items.len() as f64 } else { at } as usize;
    Some(
        items
            .iter()
            .take(position(range.end))
            .skip(position(range.start))
            .cloned()
            .collect(),
    )
}

/// Takes a subject, a position and a count. A negative count names the last position instead.
pub fn counted(_: &mut Machine, given: Arguments) -> Option<Value> {
    let length = given.subject().length()? as f64;
    let position = given
        .number(1)
        .filter(|position| position.abs() <= length)?;
    let from = if position < 0.0 {
        position + length
    } else {
        position
    };
    let count = given.number(2)?;
    let to = if count < 0.0 {
        length + count + 1.0
    } else {
        from + count
    };
    between(given.subject(), from..to.max(from))
}

pub fn every_nth(items: impl Iterator<Item = Value>, step: f64) -> Option<Value> {
    (step >= 1.0).then(|| items.step_by(step as usize).collect())
}

/// Takes a list and a step.
pub fn stepped(_: &mut Machine, given: Arguments) -> Option<Value> {
    every_nth(given.list(0)?.iter().cloned(), given.number(1)?)
}

/// Takes a list and the size of its parts.
pub fn chunks(_: &mut Machine, given: Arguments) -> Option<Value> {
    let size = given.number(1).filter(|size| *size >= 1.0)? as usize;
    Some(
        given
            .list(0)?
            .chunks(size)
            .map(|chunk| Value::from_iter(chunk.to_vec()))
            .collect(),
    )
}

/// An argument that is no list counts as a list of itself.
pub fn concatenate(machine: &mut Machine, given: Arguments) -> Option<Value> {
    let length = given
        .all
        .iter()
        .flat_map(Value::alternatives)
        .map(|list| list.items().len())
        .sum();
    machine
        .budget
        .list(length)
        .then(|| given.all.iter().flat_map(Value::spread).collect())
}

pub fn append(_: &mut Machine, given: Arguments) -> Option<Value> {
    let added = given.rest().iter().cloned().map(Member::from);
    Some(given.subject().spread().into_iter().chain(added).collect())
}

pub fn prepend(_: &mut Machine, given: Arguments) -> Option<Value> {
    let added = given.rest().iter().cloned().map(Member::from);
    Some(added.chain(given.subject().spread()).collect())
}

/// All the way down, and of all arguments.
pub fn flatten(_: &mut Machine, given: Arguments) -> Option<Value> {
    given.known(0)?;
    Some(given.all.iter().flat_map(Value::flat_members).collect())
}

/// A list as it is, nothing for null, and otherwise a list of the value.
pub fn wrap(_: &mut Machine, given: Arguments) -> Option<Value> {
    match given.known(0)? {
        Value::Map(_) => None,
        subject => Some(subject.spread().into_iter().collect()),
    }
}

pub fn filtered(members: Vec<Member>, mut test: impl FnMut(&Value) -> Option<bool>) -> Value {
    let kept = |member: Member| {
        let item = member.value.clone();
        member.kept_if(test(&item), &item)
    };
    members.into_iter().filter_map(kept).collect()
}

pub fn is_not_null(item: &Value) -> Option<bool> {
    let mut answers = item
        .alternatives()
        .iter()
        .map(|one| (!one.is_unknown()).then(|| !one.is_null()));
    let first = answers.next()??;
    answers.all(|answer| answer == Some(first)).then_some(first)
}

/// An item that stays keeps only the alternatives that let it stay.
pub fn compacted(members: Vec<Member>, stays: fn(&Value) -> Option<bool>) -> Value {
    let kept = |member: Member| {
        let staying = member
            .value
            .alternatives()
            .iter()
            .filter(|one| stays(one) != Some(false));
        let narrowed = member.with_value(Value::either(staying.cloned()));
        narrowed.kept_if(stays(&member.value), &member.value)
    };
    members.into_iter().filter_map(kept).collect()
}

pub fn without_nulls(_: &mut Machine, given: Arguments) -> Option<Value> {
    Some(compacted(given.members(0)?, is_not_null))
}

fn is_among(item: &Value, others: &[Member]) -> Option<bool> {
    any_holds(
        others
            .iter()
            .map(|other| other.is_there_and(item.equals(&other.value))),
    )
}

/// The items of the further arguments. Comparing each with each item of the subject is paid for here.
fn others(machine: &mut Machine, given: Arguments) -> Option<Vec<Member>> {
    let spread = |other: &Value| {
        if other.is_null() {
            vec![other.clone().into()]
        } else {
            other.spread()
        }
    };
    let others = Vec::from_iter(given.rest().iter().flat_map(spread));
    machine
        .budget
        .steps(given.subject().items().len().saturating_mul(others.len()))
        .then_some(others)
}

pub fn difference(machine: &mut Machine, given: Arguments) -> Option<Value> {
    let others = others(machine, given)?;
    Some(filtered(given.members(0)?, |item| {
        Some(!is_among(item, &others)?)
    }))
}

/// Each item once.
pub fn intersection(machine: &mut Machine, given: Arguments) -> Option<Value> {
    let others = others(machine, given)?;
    let common = filtered(given.members(0)?, |item| is_among(item, &others));
    distinct(machine, common.spread())
}

pub fn unique(machine: &mut Machine, given: Arguments) -> Option<Value> {
    distinct(machine, given.members(0)?)
}

pub fn union(machine: &mut Machine, given: Arguments) -> Option<Value> {
    distinct(machine, given.all.iter().flat_map(Value::spread).collect())
}

pub fn distinct(machine: &mut Machine, members: Vec<Member>) -> Option<Value> {
    let mut sure = foldhash::HashSet::default();
    let mut in_doubt = Vec::<Member>::new();
    let mut kept = Vec::<Member>::new();
    for member in members {
        let json = to_json(&member.value);
        let is_plain = !json.has_hole();
        let compared = if is_plain { &in_doubt } else { &kept };
        if !machine.budget.copy(&json) || !machine.budget.steps(compared.len()) {
            return None;
        }
        if is_plain && sure.contains(json.as_str()) {
            continue;
        }
        let is_new = is_among(&member.value, compared).map(|is_known| !is_known);
        if is_plain && member.presence.is_sure() {
            sure.insert(json.as_str().to_owned());
        } else {
            in_doubt.push(member.clone());
        }
        let witness = in_doubt
            .last()
            .map(|doubtful| doubtful.value.clone())
            .unwrap_or_default();
        kept.extend(member.kept_if(is_new, &witness));
    }
    Some(kept.into_iter().collect())
}

pub fn sort(_: &mut Machine, given: Arguments) -> Option<Value> {
    let keyed = given
        .members(0)?
        .into_iter()
        .map(|member| (member.value.clone(), member));
    Some(sorted_by_key(keyed.collect(), Value::order))
}

/// Where a key is not known, neither is the place of any item, though each is still there somewhere.
pub fn sorted_by_key(
    mut keyed: Vec<(Value, Member)>,
    order: fn(&Value, &Value) -> Ordering,
) -> Value {
    if keyed.len() > 1
        && let Some((key, _)) = keyed.iter().find(|(key, _)| key.as_str().is_none())
    {
        let anywhere = Presence::Repeated(key.why_unknown());
        return keyed
            .into_iter()
            .map(|(_, member)| member.within(&anywhere))
            .collect();
    }
    keyed.sort_by(|(one, _), (other, _)| order(one, other));
    keyed.into_iter().map(|(_, member)| member).collect()
}

/// Each way to take one item from each list.
pub fn product(machine: &mut Machine, given: Arguments) -> Option<Value> {
    let lists = (0..given.all.len())
        .map(|index| given.members(index))
        .collect::<Option<Vec<_>>>()?;
    Some(product_of(machine, &lists)?.into_iter().collect())
}

pub fn product_of(machine: &mut Machine, lists: &[Vec<Member>]) -> Option<Vec<Member>> {
    let mut rows = vec![Member::from(Value::empty_list())];
    for members in lists {
        if !machine.budget.list(
            rows.len()
                .saturating_mul(members.len())
                .saturating_mul(lists.len()),
        ) {
            return None;
        }
        let extended = |row: &Member, next: &Member| {
            let items = row
                .value
                .items()
                .iter()
                .chain([&next.value])
                .cloned()
                .collect();
            row.with_value(items).within(&next.presence)
        };
        rows = rows
            .iter()
            .flat_map(|row| members.iter().map(|next| extended(row, next)))
            .collect();
    }
    Some(rows)
}

/// The languages differ on lists of unequal length.
pub fn zip(_: &mut Machine, given: Arguments) -> Option<Value> {
    let [one, other] = [given.list(0)?, given.list(1)?];
    let pairs = one.iter().cloned().zip(other.iter().cloned());
    (one.len() == other.len()).then(|| pairs.map(|(one, other)| Value::pair(one, other)).collect())
}

/// Takes a list and an item that it has.
pub fn position(_: &mut Machine, given: Arguments) -> Option<Value> {
    for (index, item) in given.list(0)?.iter().enumerate() {
        if item.equals(given.at(1))? {
            return Some(Value::count(index));
        }
    }
    None
}

/// Takes a list and an item.
pub fn count(_: &mut Machine, given: Arguments) -> Option<Value> {
    let hits = given
        .list(0)?
        .iter()
        .map(|item| item.equals(given.at(1)).map(usize::from));
    hits.sum::<Option<usize>>().map(Value::count)
}
