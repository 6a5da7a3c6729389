//! Values that are one of a few.

use super::{Map, Member, Presence, Value};
use crate::text::{Hole, Origin, Reason, Traced};
use std::sync::Arc;

/// More alternatives than this are one hole.
const MOST_ALTERNATIVES: usize = 8;
const MOST_COMBINATIONS: usize = 2 * MOST_ALTERNATIVES;
const TOO_MANY: Reason = Reason::Other("it has too many alternatives");

impl Value {
    pub fn either(alternatives: impl IntoIterator<Item = Value>) -> Value {
        let mut distinct = Vec::<Value>::new();
        for value in alternatives {
            for one in value.alternatives() {
                match distinct.iter_mut().find(|known| known.is_same_as(one)) {
                    // A default would fill the one hole, and not the other.
                    Some(known) if known.is_unset() => *known = one.clone(),
                    Some(_) => {}
                    None => distinct.push(one.clone()),
                }
            }
            if distinct.len() > MOST_ALTERNATIVES {
                return Value::unknown("", TOO_MANY, distinct[0].span());
            }
        }
        if distinct.len() > 1 {
            return Value::Either(Arc::new(distinct));
        }
        distinct.pop().unwrap_or_default()
    }

    /// Equal text from two places is kept twice, since a fix must know both.
    pub fn is_same_as(&self, other: &Value) -> bool {
        match (self, other) {
            (Value::Unknown(_), Value::Unknown(_))
            | (Value::Null, Value::Null)
            | (Value::Missing, Value::Missing) => true,
            (Value::Bool(one), Value::Bool(other)) => one == other,
            (Value::Number(one, _, kind), Value::Number(other, _, other_kind)) => {
                one == other && kind == other_kind
            }
            (Value::Text(one), Value::Text(other)) => {
                one.as_str() == other.as_str() && one.span() == other.span()
            }
            (Value::Map(one), Value::Map(other)) => one.is(other),
            (Value::List(one), Value::List(other)) => {
                Arc::ptr_eq(one, other) || (one.is_empty() && other.is_empty())
            }
            _ => false,
        }
    }

    pub fn alternatives(&self) -> &[Value] {
        match self {
            Value::Either(alternatives) => alternatives,
            only => std::slice::from_ref(only),
        }
    }

    pub fn map_each(&self, mut change: impl FnMut(&Value) -> Value) -> Value {
        match self {
            Value::Either(alternatives) => Value::either(alternatives.iter().map(change)),
            only => change(only),
        }
    }

    /// Applies a function to each combination of the arguments' alternatives.
    pub fn lift(arguments: &[Value], apply: &mut dyn FnMut(&[Value]) -> Value) -> Value {
        let Some(index) = arguments
            .iter()
            .position(|value| matches!(value, Value::Either(_)))
        else {
            return apply(arguments);
        };
        if Value::has_too_many_combinations(arguments) {
            return Value::unknown("", TOO_MANY, None);
        }
        arguments[index].map_each(|one| {
            let mut chosen = arguments.to_vec();
            chosen[index] = one.clone();
            Value::lift(&chosen, apply)
        })
    }

    pub fn has_too_many_combinations(arguments: &[Value]) -> bool {
        let counts = arguments.iter().map(|value| value.alternatives().len());
        counts.fold(1, usize::saturating_mul) > MOST_COMBINATIONS
    }

    /// One value that covers all alternatives, and no longer says which of their parts go together.
    pub fn in_one_piece(&self) -> Value {
        let Value::Either(alternatives) = self else {
            return self.clone();
        };
        if alternatives.iter().all(Value::is_list) {
            return self.spread().into_iter().collect();
        }
        if !alternatives.iter().all(Value::is_map) {
            return Value::Unknown(self.why_unknown());
        }
        let maps = Vec::from_iter(alternatives.iter().filter_map(Value::as_map));
        let one = Map::default().with_rest(maps.iter().find_map(|map| map.rest()));
        for key in maps.iter().flat_map(|map| map.keys()) {
            let members = Vec::from_iter(maps.iter().filter_map(|map| map.member(key.as_str())));
            let is_sure =
                members.len() == maps.len() && members.iter().all(|own| own.presence.is_sure());
            let presence = if is_sure {
                Presence::Sure
            } else {
                Presence::Maybe(self.why_unknown())
            };
            let value = Value::either(members.into_iter().map(|member| member.value));
            one.insert(key, Member { value, presence });
        }
        one.into()
    }

    /// The text that all alternatives have, or else a hole that remembers each.
    pub fn text_of(&self, text_of_one: impl Fn(&Value) -> Traced) -> Traced {
        let Value::Either(alternatives) = self else {
            return text_of_one(self);
        };
        let texts = alternatives.iter().map(text_of_one).collect();
        one_of(texts, &Hole::new("", Reason::Condition, self.span()))
    }
}

/// One of some texts, as `condition` decides. What they begin and end with alike stays known.
pub fn one_of(texts: Vec<Traced>, condition: &Hole) -> Traced {
    let mut distinct = Vec::<Traced>::new();
    for text in texts {
        for variant in text.variants(0..text.len()).unwrap_or_else(|| vec![text]) {
            if distinct
                .iter()
                .all(|known| known.as_str() != variant.as_str())
            {
                distinct.push(variant);
            }
        }
    }
    if distinct.len() <= 1 {
        return distinct.pop().unwrap_or_default();
    }
    let first = &distinct[0];
    let start = shared_length(&distinct, |text| pieces(text).collect());
    let rests = Vec::from_iter(distinct.iter().map(|text| text.slice(start..text.len())));
    let end = shared_length(&rests, |text| {
        pieces(text).collect::<Vec<_>>().into_iter().rev().collect()
    });
    let mut middles = Vec::from_iter(rests.iter().map(|text| text.slice(0..text.len() - end)));
    if middles.len() > MOST_ALTERNATIVES || middles.iter().any(|text| text.as_str().contains('\n'))
    {
        middles.clear();
    }
    let reason = if condition.reason.is_unset() {
        Reason::Condition
    } else {
        condition.reason
    };
    let hole = Traced::hole(Hole::one_of(
        middles,
        &condition.name,
        reason,
        condition.span,
    ));
    Traced::join(
        [
            &first.slice(0..start),
            &hole,
            &first.slice(first.len() - end..first.len()),
        ],
        &Traced::default(),
    )
}

type Piece<'t> = (&'t str, Origin);

fn pieces(text: &Traced) -> impl Iterator<Item = Piece<'_>> {
    text.map()
        .origins(0..text.len())
        .map(|(range, origin)| (&text.as_str()[range], origin))
}

/// How many bytes at one end of all texts come from the very same places.
fn shared_length(texts: &[Traced], from_that_end: fn(&Traced) -> Vec<Piece<'_>>) -> usize {
    let first = from_that_end(&texts[0]);
    let shared_with = |other: &Traced| -> usize {
        first
            .iter()
            .zip(from_that_end(other))
            .take_while(|(own, other)| *own == other)
            .map(|(own, _)| own.0.len())
            .sum()
    };
    texts[1..].iter().map(shared_with).min().unwrap_or(0)
}
