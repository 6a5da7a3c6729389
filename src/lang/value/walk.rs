//! Walks through a whole value. Aliases and self-references can make one endless, so each walk is bounded.

use super::{Member, Presence, Value};
use crate::text::{Reason, Traced};

const MOST_NODES: usize = 200_000;
const DEEPEST: usize = 60;

/// Bounds one walk.
pub(super) struct Fuel(usize);

impl Fuel {
    pub fn full() -> Fuel {
        Fuel(MOST_NODES)
    }

    pub fn burn(&mut self, depth: usize) -> bool {
        self.0 = self.0.saturating_sub(1);
        self.0 > 0 && depth < DEEPEST
    }
}

pub(super) fn too_large() -> Value {
    Value::unknown("", Reason::Limit, None)
}

impl Value {
    /// A copy that shares no map with it.
    pub fn deep_copy(&self) -> Value {
        self.with_holes_for(&|_| None)
    }

    /// A deep copy in which some texts are replaced.
    pub fn with_holes_for(&self, hole: &dyn Fn(&Traced) -> Option<Value>) -> Value {
        self.copy_within(hole, &mut Fuel::full(), 0)
    }

    fn copy_within(
        &self,
        hole: &dyn Fn(&Traced) -> Option<Value>,
        fuel: &mut Fuel,
        depth: usize,
    ) -> Value {
        if !fuel.burn(depth) {
            return too_large();
        }
        let mut copy = |inner: &Value| inner.copy_within(hole, fuel, depth + 1);
        match self {
            Value::List(list) => list
                .members()
                .map(|member| member.with_value(copy(&member.value)))
                .collect(),
            Value::Map(map) => map.with_values(copy).into(),
            Value::Either(_) => self.map_each(copy),
            Value::Text(text) => hole(text).unwrap_or_else(|| self.clone()),
            _ => self.clone(),
        }
    }

    /// How many values it holds, as far as a walk goes.
    pub fn weight(&self) -> usize {
        let mut waiting = vec![self.clone()];
        let mut count = 0;
        while count + waiting.len() < MOST_NODES
            && let Some(value) = waiting.pop()
        {
            count += 1;
            match value {
                Value::List(items) => waiting.extend(items.iter().cloned()),
                Value::Map(map) => waiting.extend(map.values()),
                _ => {}
            }
        }
        count + waiting.len()
    }

    /// Visits each text and number in it, as far as a walk goes.
    pub fn for_each_scalar(&self, visit: &mut dyn FnMut(&Traced)) {
        let mut waiting = vec![self.clone()];
        let mut fuel = Fuel::full();
        while let Some(value) = waiting.pop()
            && fuel.burn(0)
        {
            match value {
                Value::Number(_, text, _) | Value::Text(text) => visit(&text),
                Value::List(items) => waiting.extend(items.iter().cloned()),
                Value::Either(alternatives) => waiting.extend(alternatives.iter().cloned()),
                Value::Map(map) => waiting.extend(map.values()),
                _ => {}
            }
        }
    }

    /// Every item that nested lists may have.
    pub fn flattened(&self) -> Vec<Value> {
        self.flat_members()
            .into_iter()
            .map(|member| member.value)
            .collect()
    }

    /// The items of nested lists. One that is not known may be a list itself.
    pub fn flat_members(&self) -> Vec<Member> {
        let mut flat = Vec::new();
        let mut waiting = vec![Member::from(self.clone())];
        let mut fuel = Fuel::full();
        while let Some(Member { value, presence }) = waiting.pop() {
            if !fuel.burn(0) {
                flat.push(Member::any_number(&too_large().why_unknown()));
                break;
            }
            if value.alternatives().iter().any(Value::is_list) {
                waiting.extend(
                    value
                        .spread()
                        .into_iter()
                        .rev()
                        .map(|inner| inner.within(&presence)),
                );
            } else if let Value::Unknown(hole) = &value {
                flat.push(Member {
                    presence: Presence::Repeated(hole.clone()),
                    value,
                });
            } else {
                flat.push(Member { value, presence });
            }
        }
        flat
    }
}
