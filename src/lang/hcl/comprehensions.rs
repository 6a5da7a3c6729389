//! What `for` expressions and splats do.

use crate::lang::builtins::loops;
use crate::lang::eval::{self, Arguments, Block, Host, Machine};
use crate::lang::value::{Member, Presence};
use crate::lang::{Map, Value};
use crate::text::Traced;

/// A `for` expression or directive. Each round gives a list of what it adds.
pub fn for_each(host: &mut dyn Host, block: &Block) -> Option<Value> {
    if matches!(&block.subject, Value::List(list) if list.is_set()) {
        return Some(eval::visit(host, block, |round, _| vec![round.value(); 2])?.flat_results());
    }
    Some(eval::visit(host, &block.by_key(), loops::key_and_value)?.flat_results())
}

/// `subject[*]...`
pub fn splat(host: &mut dyn Host, block: &Block) -> Option<Value> {
    let items = if block.subject.is_unknown() {
        block.clone()
    } else {
        block.over(block.subject.spread().into_iter().collect())
    };
    Some(eval::visit(host, &items, loops::key_and_value)?.results())
}

/// Runs the block for each alternative of the subject.
pub fn with(host: &mut dyn Host, block: &Block) -> Option<Value> {
    Some(block.call(host, std::slice::from_ref(&block.subject)))
}

/// The object of a `for` expression's pairs. Terraform refuses a key that comes twice, so such values are alternatives.
pub fn object(_: &mut Machine, given: Arguments) -> Option<Value> {
    let object = Map::default();
    for (key, values) in grouped(given)? {
        let value = Value::either(values.iter().map(|member| member.value.clone()));
        object.insert(
            key.into(),
            Member {
                value,
                presence: presence_of_any(&values),
            },
        );
    }
    Some(object.into())
}

/// Like `object`, with `...`.
pub fn groups(_: &mut Machine, given: Arguments) -> Option<Value> {
    let object = Map::default();
    for (key, values) in grouped(given)? {
        let presence = presence_of_any(&values);
        object.insert(
            key.into(),
            Member {
                value: values.into_iter().collect(),
                presence,
            },
        );
    }
    Some(object.into())
}

fn grouped(given: Arguments) -> Option<impl Iterator<Item = (Traced, Vec<Member>)>> {
    let mut groups = indexmap::IndexMap::<String, _, foldhash::fast::FixedState>::default();
    for pair in given.members(0)? {
        let key = pair.value.item(0).text();
        let (_, values) = groups
            .entry(key.as_str().into())
            .or_insert_with(|| (key, Vec::new()));
        values.push(pair.with_value(pair.value.item(1)));
    }
    Some(groups.into_values())
}

fn presence_of_any(members: &[Member]) -> Presence {
    let surest = members
        .iter()
        .find(|member| member.presence.is_sure())
        .or(members.first());
    surest
        .map(|member| member.presence.clone())
        .unwrap_or_default()
}
