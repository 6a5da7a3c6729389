//! Ruby's methods that take a block.

use crate::lang::Value;
use crate::lang::builtins::{lists, loops};
use crate::lang::eval::{self, Block, BlockFunction, Host, Round, Visited};
use crate::lang::value::Member;

pub fn method(name: &str) -> Option<BlockFunction> {
    Some(match name {
        "each" | "each_pair" => each,
        "each_key" => |host, block| {
            Some(eval::visit(host, block, |round, _| vec![round.key_or_position()])?.subject)
        },
        "each_value" => {
            |host, block| Some(eval::visit(host, block, |round, _| vec![round.value()])?.subject)
        }
        "each_with_index" => |host, block| Some(eval::visit(host, block, with_index)?.subject),
        "times" => |host, block| counting(host, block, Some(0.0), block.subject.as_number()),
        "upto" => |host, block| {
            let last = block.arguments.first().and_then(Value::as_number);
            counting(
                host,
                block,
                block.subject.as_number(),
                last.map(|last| last + 1.0),
            )
        },
        "map" | "collect" => |host, block| Some(visit(host, block)?.results()),
        "flat_map" => |host, block| Some(visit(host, block)?.flat_results()),
        "transform_values" => |host, block| {
            Some(eval::visit(host, block, |round, _| vec![round.value()])?.with_results())
        },
        "select" | "filter" => |host, block| Some(visit(host, block)?.selected(host.machine())),
        "reject" => |host, block| Some(visit(host, block)?.rejected(host.machine())),
        "find" | "detect" => find,
        "count" => |host, block| {
            visit(host, block)?
                .selected(host.machine())
                .length()
                .map(Value::count)
        },
        "any?" => |host, block| visit(host, block)?.any(host.machine()),
        "all?" => |host, block| visit(host, block)?.all(host.machine()),
        "sort_by" => |host, block| Some(visit(host, block)?.sorted_by_results()),
        "sort" => |_, block| in_unknown_order(&block.subject),
        "reduce" | "inject" => |host, block| {
            eval::fold(
                host,
                block,
                block.arguments.first().cloned(),
                |so_far, item| [so_far, item],
            )
        },
        "each_with_object" => each_with_object,
        "then" | "yield_self" => {
            |host, block| Some(block.call(host, std::slice::from_ref(&block.subject)))
        }
        "tap" => |host, block| {
            block.call(host, std::slice::from_ref(&block.subject));
            block.subject.is_map().then(|| block.subject.clone())
        },
        _ => return None,
    })
}

fn item(round: &Round, parameters: usize) -> Vec<Value> {
    match round.pair_or_value() {
        only if !only.is_list() && !only.is_unknown() => vec![only],
        whole => loops::taken_apart(whole, parameters),
    }
}

/// The parser does not keep the parentheses of `|(key, value), index|`.
fn with_index(round: &Round, parameters: usize) -> Vec<Value> {
    let mut arguments = item(round, parameters.saturating_sub(1));
    arguments.push(round.position());
    arguments
}

fn visit(host: &mut dyn Host, block: &Block) -> Option<Visited> {
    eval::visit(host, block, item)
}

pub fn each(host: &mut dyn Host, block: &Block) -> Option<Value> {
    Some(visit(host, block)?.subject)
}

fn counting(
    host: &mut dyn Host,
    block: &Block,
    first: Option<f64>,
    end: Option<f64>,
) -> Option<Value> {
    let numbers = match first.zip(end) {
        Some((first, end))
            if first >= 0.0 && host.machine().budget.list((end - first) as usize) =>
        {
            (first as usize..end as usize).map(Value::count).collect()
        }
        _ => Value::unknown_from([&block.subject].into_iter().chain(block.arguments)),
    };
    visit(host, &block.over(numbers))?;
    Some(block.subject.clone())
}

fn as_list(subject: &Value) -> Value {
    subject.as_map().map_or_else(
        || subject.clone(),
        |map| crate::lang::builtins::maps::listed(map, Value::pair),
    )
}

fn find(host: &mut dyn Host, block: &Block) -> Option<Value> {
    let selected = visit(host, block)?.selected(host.machine());
    Some(lists::first_of(as_list(&selected).spread()))
}

fn in_unknown_order(subject: &Value) -> Option<Value> {
    let items = as_list(subject);
    let keyed = |member: Member| (Value::not_modelled(), member);
    items.is_list().then(|| {
        lists::sorted_by_key(
            items.spread().into_iter().map(keyed).collect(),
            Value::order,
        )
    })
}

/// Only a hash shows outside the block what was done to it there.
fn each_with_object(host: &mut dyn Host, block: &Block) -> Option<Value> {
    let object = block.arguments.first()?.clone();
    let with_object = |round: &Round, parameters: usize| {
        let mut arguments = item(round, parameters.saturating_sub(1));
        arguments.push(object.clone());
        arguments
    };
    eval::visit(host, block, with_object);
    object.is_map().then_some(object)
}
