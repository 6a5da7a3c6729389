//! What is made of the rounds of a loop.

use super::lists;
use crate::lang::eval::{Machine, Round, Visited};
use crate::lang::value::{Member, all_hold, any_holds};
use crate::lang::{Map, Value};

/// The item, or its parts for a block with several parameters.
pub fn taken_apart(item: Value, parameters: usize) -> Vec<Value> {
    match parameters {
        0 | 1 => vec![item],
        _ => (0..parameters).map(|index| item.item(index)).collect(),
    }
}

/// The value, after its key or position for a block with two parameters.
pub fn key_and_value(round: &Round, parameters: usize) -> Vec<Value> {
    match parameters {
        2 => vec![round.key_or_position(), round.value()],
        _ => vec![round.value()],
    }
}

impl Visited {
    fn result_members(&self) -> impl Iterator<Item = Member> {
        self.rounds
            .iter()
            .map(|(round, result)| round.member.with_value(result.clone()))
    }

    pub fn results(&self) -> Value {
        self.result_members().collect()
    }

    /// With the items of each result that is a list.
    pub fn flat_results(&self) -> Value {
        let spread = |outer: Member| {
            outer
                .value
                .spread()
                .into_iter()
                .map(move |inner| inner.within(&outer.presence))
        };
        self.result_members().flat_map(spread).collect()
    }

    /// The subject with the results for its values.
    pub fn with_results(&self) -> Value {
        self.like_subject(|round, result| Some(round.member.with_value(result.clone())))
    }

    /// The subject with the items whose block was true.
    pub fn selected(&self, machine: &Machine) -> Value {
        self.like_subject(|round, result| {
            round.member.clone().kept_if(machine.truth(result), result)
        })
    }

    pub fn rejected(&self, machine: &Machine) -> Value {
        self.like_subject(|round, result| {
            round
                .member
                .clone()
                .kept_if(machine.truth(result).map(|truth| !truth), result)
        })
    }

    fn like_subject(&self, member: impl Fn(&Round, &Value) -> Option<Member>) -> Value {
        let kept = self
            .rounds
            .iter()
            .filter_map(|(round, result)| Some((round, member(round, result)?)));
        if !self.subject.is_map() {
            return kept.map(|(_, member)| member).collect();
        }
        Map::from_iter(kept.map(|(round, member)| (round.key_or_position().text().into(), member)))
            .into()
    }

    pub fn any(&self, machine: &Machine) -> Option<Value> {
        any_holds(
            self.result_members()
                .map(|own| own.is_there_and(machine.truth(&own.value))),
        )
        .map(Value::Bool)
    }

    pub fn all(&self, machine: &Machine) -> Option<Value> {
        let holds =
            |own: Member| Some(!own.is_there_and(machine.truth(&own.value).map(|truth| !truth))?);
        all_hold(self.result_members().map(holds)).map(Value::Bool)
    }

    pub fn sorted_by_results(&self) -> Value {
        let keyed = |(round, key): &(Round, Value)| {
            (key.clone(), round.member.with_value(round.pair_or_value()))
        };
        lists::sorted_by_key(self.rounds.iter().map(keyed).collect(), Value::order)
    }
}
