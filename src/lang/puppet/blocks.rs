//! Puppet's functions that take a lambda.

use super::types;
use crate::lang::Value;
use crate::lang::builtins::{lists, loops};
use crate::lang::eval::{self, Block, BlockFunction, Host, Round, Visited};

pub fn function(name: &str) -> Option<BlockFunction> {
    Some(match name {
        "each" => |host, block| Some(visit(host, block)?.subject),
        "map" => |host, block| Some(visit(host, block)?.results()),
        "filter" => |host, block| Some(visit(host, block)?.selected(host.machine())),
        "any" => |host, block| visit(host, block)?.any(host.machine()),
        "all" => |host, block| visit(host, block)?.all(host.machine()),
        "reverse_each" => reverse_each,
        "step" => step,
        "reduce" => reduce,
        "with" => |host, block| {
            Some(block.call(
                host,
                &[std::slice::from_ref(&block.subject), block.arguments].concat(),
            ))
        },
        "then" => then,
        "lest" => lest,
        _ => return None,
    })
}

fn arguments(round: &Round, parameters: usize) -> Vec<Value> {
    if parameters == 2 {
        loops::key_and_value(round, parameters)
    } else {
        vec![round.pair_or_value()]
    }
}

/// A number stands for those below it, and a type such as `Integer[1, 5]` for those in it.
fn iterable<'b>(host: &mut dyn Host, block: &Block<'b>) -> Block<'b> {
    let machine = host.machine();
    let items = match block.subject {
        Value::Number(count, ..) => machine
            .budget
            .list(count as usize)
            .then(|| (0..count as usize).map(Value::count).collect()),
        _ => types::enumerated(machine, &block.subject),
    };
    block.over(items.unwrap_or_else(Value::not_modelled))
}

fn visit(host: &mut dyn Host, block: &Block) -> Option<Visited> {
    let block = iterable(host, block);
    eval::visit(host, &block, arguments)
}

fn reverse_each(host: &mut dyn Host, block: &Block) -> Option<Value> {
    let forward = iterable(host, block).subject;
    let backward = if forward.is_list() {
        forward.spread().into_iter().rev().collect()
    } else {
        Value::unknown_from([&forward])
    };
    eval::visit(host, &block.over(backward), arguments).map(|_| Value::Null)
}

fn step(host: &mut dyn Host, block: &Block) -> Option<Value> {
    let all = iterable(host, block).subject;
    let chosen = || {
        lists::every_nth(
            all.exact_items()?.iter().cloned(),
            block.arguments.first()?.as_number()?,
        )
    };
    eval::visit(
        host,
        &block.over(chosen().unwrap_or_else(|| Value::unknown_from([&all]))),
        arguments,
    )
    .map(|_| Value::Null)
}

fn reduce(host: &mut dyn Host, block: &Block) -> Option<Value> {
    let block = iterable(host, block);
    eval::fold(
        host,
        &block,
        block.arguments.first().cloned(),
        |so_far, item| [so_far, item],
    )
}

fn then(host: &mut dyn Host, block: &Block) -> Option<Value> {
    match &block.subject {
        Value::Null | Value::Missing => Some(Value::Null),
        Value::Unknown(_) => visit(host, block).and(None),
        subject => Some(block.call(host, std::slice::from_ref(subject))),
    }
}

fn lest(host: &mut dyn Host, block: &Block) -> Option<Value> {
    Some(if block.subject.is_null() {
        block.call(host, &[])
    } else {
        block.subject.clone()
    })
}
