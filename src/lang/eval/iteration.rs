//! Running a block for each item, which is how every language's loops are run.

use super::branches::{Trial, for_each_alternative, perhaps, trial};
use super::switches::{self, Switch};
use super::{Callee, Flow, Host, Invocation, Lambda, Node, Reach, Scoping, apply};
use crate::lang::value::{Member, Presence};
use crate::lang::{Map, Value};
use crate::text::{Hole, Reason, Span};
use std::sync::Arc;

/// A call that has a block.
#[derive(Clone)]
pub struct Block<'b> {
    pub subject: Value,
    /// Those after the subject.
    pub arguments: &'b [Value],
    pub lambda: &'b Lambda,
    pub span: Option<Span>,
}

impl<'b> Block<'b> {
    pub fn over(&self, subject: Value) -> Block<'b> {
        Block {
            subject,
            ..self.clone()
        }
    }

    /// For a language that goes through a map in the order of its keys.
    pub fn by_key(&self) -> Block<'b> {
        self.subject
            .as_map()
            .map_or_else(|| self.clone(), |map| self.over(map.sorted().into()))
    }

    pub fn call(&self, host: &mut dyn Host, arguments: &[Value]) -> Value {
        apply(host, self.lambda, arguments, &Map::default())
    }
}

/// One item of a list, or one entry of a map.
pub struct Round {
    /// `None` in a list.
    pub key: Option<Value>,
    pub member: Member,
    /// A hole after an item that may be missing.
    pub index: Result<usize, Arc<Hole>>,
    /// How many there are.
    pub count: Option<usize>,
}

impl Round {
    pub fn value(&self) -> Value {
        self.member.value.clone()
    }

    pub fn position(&self) -> Value {
        self.index.clone().map_or_else(Value::Unknown, Value::count)
    }

    pub fn key_or_position(&self) -> Value {
        self.key.clone().unwrap_or_else(|| self.position())
    }

    /// An entry of a map as a pair, or else the item.
    pub fn pair_or_value(&self) -> Value {
        self.key
            .clone()
            .map_or_else(|| self.value(), |key| Value::pair(key, self.value()))
    }
}

/// Each round with what its block gave.
pub struct Visited {
    pub subject: Value,
    pub rounds: Vec<(Round, Value)>,
}

pub(super) fn call(host: &mut dyn Host, call: &Invocation, lambda: &Lambda) -> Value {
    let function = match call.callee {
        Callee::BlockSyntax(function) => Some(*function),
        named => (host.machine().language.block_function)(named),
    };
    for_each_alternative(host, &call.argument(0), |host, subject| {
        let arguments = call.arguments.get(1..).unwrap_or_default();
        let block = Block {
            subject: subject.clone(),
            arguments,
            lambda,
            span: call.span,
        };
        let result = match function {
            Some(function) => function(host, &block),
            // The block may still declare jobs.
            None => {
                visit_unknown(host, &block);
                None
            }
        };
        result.unwrap_or_else(|| call.unknown_from(std::slice::from_ref(subject)))
    })
}

/// `binding` gives the arguments for a block with so many parameters. The result is `None` if the subject is no list
/// and no map. The block has then run once, with holes.
pub fn visit(
    host: &mut dyn Host,
    block: &Block,
    binding: impl Fn(&Round, usize) -> Vec<Value>,
) -> Option<Visited> {
    let Some(rounds) = rounds_of(&block.subject) else {
        visit_unknown(host, block);
        return None;
    };
    if rounds.is_empty() {
        visit_empty(host, block);
    }
    if !host.machine().budget.list(rounds.len()) {
        return None;
    }
    let mark = host.machine().exits.mark();
    let mut done = Vec::new();
    for mut round in rounds {
        let machine = host.machine();
        if machine.exits.is_certain || !machine.budget.step() {
            break;
        }
        if let Some(doubt) = machine.exits.doubt_since(mark) {
            round.member = round.member.within(&Presence::Maybe(doubt));
        }
        let arguments = binding(&round, block.lambda.parameters.len());
        let result = run_round(host, block, &arguments, &round.member.presence);
        let exits = &host.machine().exits;
        if exits.is_certain {
            break;
        }
        // A round that may have been broken off may give nothing.
        if let Some(doubt) = exits.doubt_since(mark) {
            round.member = round.member.within(&Presence::Maybe(doubt));
        }
        done.push((round, result));
    }
    host.machine().exits.catch(Flow::Break, mark, Value::Null);
    Some(Visited {
        subject: block.subject.clone(),
        rounds: done,
    })
}

/// Hands the result of each round to the next. Without `start`, the first item is the first result.
pub fn fold(
    host: &mut dyn Host,
    block: &Block,
    start: Option<Value>,
    arguments: fn(Value, Value) -> [Value; 2],
) -> Option<Value> {
    let rounds = rounds_of(&block.subject)
        .filter(|rounds| rounds.iter().all(|round| round.member.presence.is_sure()));
    let may_jump = block
        .lambda
        .body
        .any(&mut |part| matches!(part.node, Node::Jump(Flow::Break | Flow::Return, _)));
    let (Some(rounds), false) = (rounds, may_jump) else {
        visit_unknown(host, block);
        return None;
    };
    let mut items = rounds.iter().map(Round::pair_or_value);
    let start = start.or_else(|| items.next()).unwrap_or_default();
    Some(items.fold(start, |so_far, item| {
        block.call(host, &arguments(so_far, item))
    }))
}

fn rounds_of(subject: &Value) -> Option<Vec<Round>> {
    let members: Vec<_> = match subject {
        Value::Map(map) => map
            .all_members()
            .into_iter()
            .map(|(key, member)| (Some(Value::Text(key)), member))
            .collect(),
        Value::List(_) | Value::Null | Value::Missing => subject
            .spread()
            .into_iter()
            .map(|member| (None, member))
            .collect(),
        _ => return None,
    };
    let count = subject.length();
    let mut doubt = None::<Arc<Hole>>;
    let mut rounds = Vec::with_capacity(members.len());
    for (index, (key, member)) in members.into_iter().enumerate() {
        if let Presence::Repeated(hole) = &member.presence {
            doubt = Some(hole.supplied());
        }
        let index = doubt.clone().map_or(Ok(index), Err);
        doubt = doubt.or_else(|| member.presence.doubt().map(Hole::supplied));
        rounds.push(Round {
            key,
            member,
            index,
            count,
        });
    }
    Some(rounds)
}

fn run_round(
    host: &mut dyn Host,
    block: &Block,
    arguments: &[Value],
    presence: &Presence,
) -> Value {
    match presence {
        Presence::Sure => block.call(host, arguments),
        Presence::Maybe(hole) => perhaps(host, hole, |host| block.call(host, arguments)),
        Presence::Repeated(hole) => run_any_number_of_times(host, block, arguments, hole),
    }
}

fn run_any_number_of_times(
    host: &mut dyn Host,
    block: &Block,
    arguments: &[Value],
    count: &Arc<Hole>,
) -> Value {
    let mut round = trial(host, Reach::Maybe, |host| {
        forget_what_rounds_change(host, block.lambda, count);
        block.call(host, arguments)
    });
    round.repeat(count);
    let value = round.value.clone();
    host.machine().merge(vec![round, Trial::default()], count);
    value
}

/// A counter or a flag has another value in each round.
fn forget_what_rounds_change(host: &mut dyn Host, lambda: &Lambda, count: &Arc<Hole>) {
    let machine = host.machine();
    lambda.body.for_each(&mut |part| {
        let Node::Assign {
            names,
            scoping: Scoping::Existing,
            ..
        } = &part.node
        else {
            return;
        };
        for name in names {
            let is_gathering = |value: &Value| {
                value
                    .alternatives()
                    .iter()
                    .all(|one| one.is_list() || one.is_map())
            };
            if machine.get(name).is_some_and(|value| !is_gathering(&value)) {
                machine.assign(name, Value::Unknown(count.supplied()), Scoping::Existing);
            }
        }
    });
}

fn holes_for(block: &Block, reason: Reason) -> Vec<Value> {
    block
        .lambda
        .parameters
        .iter()
        .map(|(name, _)| Value::unknown(name, reason, block.span))
        .collect()
}

/// One round with holes stands for any number of them.
fn visit_unknown(host: &mut dyn Host, block: &Block) {
    let count = block.subject.why_unknown();
    let mark = host.machine().exits.mark();
    run_any_number_of_times(host, block, &holes_for(block, count.reason), &count);
    host.machine().exits.catch(Flow::Break, mark, Value::Null);
}

/// Other values would fill the list, so a job in the block is one that is switched off.
fn visit_empty(host: &mut dyn Host, block: &Block) {
    let switch = Switch::new(block.span, true);
    let round = |host: &mut dyn Host| {
        let mark = host.machine().exits.mark();
        let value = block.call(host, &holes_for(block, Reason::Unset));
        host.machine().exits.catch(Flow::Break, mark, value)
    };
    if host.machine().switches.is_flipped(switch) {
        round(host);
    } else if host.explores(&block.lambda.body) {
        switches::explore(host, switch, round, |_| Value::Null);
    }
}
