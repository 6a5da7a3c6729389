//! Merging maps of which not all is known.

use super::walk::{Fuel, too_large};
use super::{Map, Member, Value};
use crate::text::Hole;
use std::sync::Arc;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum MergeDepth {
    TopLevel,
    /// Maps under the same key are merged too.
    Deep,
}

impl Value {
    /// A new value in which `other` wins, with the maps in both merged all the way down.
    pub fn merged_with(&self, other: &Value) -> Value {
        self.merged(other, MergeDepth::Deep)
    }

    /// A new value in which `other` wins.
    pub fn merged(&self, other: &Value, depth: MergeDepth) -> Value {
        Merge {
            depth,
            fuel: Fuel::full(),
        }
        .values(self, other, 0)
    }

    /// What is left of an entry of a map that an unknown map is merged over.
    ///
    /// A text or a number is often a placeholder that is there to be replaced, so it is no evidence any more. A list
    /// or a map is often a job beside which others are added, and stays one alternative.
    pub fn perhaps_replaced(&self, by: &Arc<Hole>) -> Value {
        let replacement = Value::Unknown(by.supplied());
        let kept = self
            .alternatives()
            .iter()
            .filter(|one| one.is_map() || one.is_list());
        Value::either(kept.cloned().chain([replacement]))
    }
}

struct Merge {
    depth: MergeDepth,
    fuel: Fuel,
}

impl Merge {
    fn values(&mut self, under: &Value, over: &Value, level: usize) -> Value {
        if level > 0 && self.depth == MergeDepth::TopLevel {
            return over.clone();
        }
        if !self.fuel.burn(level) {
            return too_large();
        }
        let unknown_map = |hole: &Arc<Hole>| Map::default().with_rest(Some(hole.supplied()));
        match (under, over) {
            (Value::Either(_), _) => under.map_each(|one| self.values(one, over, level)),
            (_, Value::Either(_)) => over.map_each(|one| self.values(under, one, level)),
            (Value::Map(under), Value::Map(over)) => self.maps(under, over, level).into(),
            (Value::Unknown(hole), Value::Map(over)) => {
                self.maps(&unknown_map(hole), over, level).into()
            }
            // Further down, what is not known need not be a map.
            (Value::Map(under), Value::Unknown(hole)) if level == 0 => {
                self.maps(under, &unknown_map(hole), level).into()
            }
            _ => over.clone(),
        }
    }

    fn maps(&mut self, under: &Map, over: &Map, level: usize) -> Map {
        let merged = match over.rest() {
            Some(rest) => self.under_unknown(under, &rest),
            None => under.copy(),
        };
        for (key, Member { value, presence }) in over.members() {
            let value = self.values(&under.look_up(key.as_str()), &value, level + 1);
            merged.overlay(key, Member { value, presence });
        }
        merged
    }

    fn under_unknown(&self, under: &Map, rest: &Arc<Hole>) -> Map {
        let replaced = |key: &Arc<crate::text::Traced>, member: Member| {
            Some(member.with_value(member.value.perhaps_replaced(&rest.part(key.as_str()))))
        };
        under.filtered(replaced).with_rest(Some(rest.clone()))
    }
}
