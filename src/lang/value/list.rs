//! Lists, whose items need not all be sure to be there.

use super::Value;
use crate::text::Hole;
use std::sync::Arc;

/// Whether an item of a list, or an entry of a map, is there. A hole says why that is not known.
#[derive(Debug, Clone, Default)]
pub enum Presence {
    #[default]
    Sure,
    Maybe(Arc<Hole>),
    /// It stands for any number of its kind, or none.
    Repeated(Arc<Hole>),
}

impl Presence {
    pub fn is_sure(&self) -> bool {
        matches!(self, Presence::Sure)
    }

    pub fn doubt(&self) -> Option<&Arc<Hole>> {
        match self {
            Presence::Sure => None,
            Presence::Maybe(hole) | Presence::Repeated(hole) => Some(hole),
        }
    }

    /// The less certain of the two.
    pub fn and(&self, other: &Presence) -> Presence {
        match (self, other) {
            (Presence::Sure, _) | (_, Presence::Repeated(_)) => other.clone(),
            _ => self.clone(),
        }
    }
}

#[derive(Debug, Clone, Default)]
pub struct Member {
    pub value: Value,
    pub presence: Presence,
}

impl From<Value> for Member {
    fn from(value: Value) -> Member {
        Member {
            value,
            presence: Presence::Sure,
        }
    }
}

impl Member {
    /// All items of a list that is not known.
    pub fn any_number(hole: &Arc<Hole>) -> Member {
        let hole = hole.supplied();
        Member {
            value: Value::Unknown(hole.clone()),
            presence: Presence::Repeated(hole),
        }
    }

    pub fn is_same_as(&self, other: &Member) -> bool {
        let are_both_holes = self.value.is_unknown() && other.value.is_unknown();
        self.presence.is_sure() == other.presence.is_sure()
            && !are_both_holes
            && self.value.is_same_as(&other.value)
    }

    pub fn with_value(&self, value: Value) -> Member {
        Member {
            value,
            presence: self.presence.clone(),
        }
    }

    /// As a part of something with this presence.
    pub fn within(self, outer: &Presence) -> Member {
        Member {
            presence: self.presence.and(outer),
            value: self.value,
        }
    }

    /// What a filter leaves of it. Where the answer is not known, `witness` says why.
    pub fn kept_if(self, answer: Option<bool>, witness: &Value) -> Option<Member> {
        match answer {
            Some(is_kept) => is_kept.then_some(self),
            None => Some(self.within(&Presence::Maybe(witness.why_unknown()))),
        }
    }
}

/// As a slice it has every item that may be there.
#[derive(Debug, Default)]
pub struct List {
    items: Vec<Value>,
    /// By index. Those past its end are sure.
    presences: Vec<Presence>,
    /// Terraform's set, in which each item is its own key.
    is_set: bool,
}

impl std::ops::Deref for List {
    type Target = [Value];

    fn deref(&self) -> &[Value] {
        &self.items
    }
}

impl List {
    pub fn into_set(self) -> List {
        List {
            is_set: true,
            ..self
        }
    }

    pub fn is_set(&self) -> bool {
        self.is_set
    }

    pub fn doubt(&self) -> Option<Arc<Hole>> {
        self.presences.iter().find_map(Presence::doubt).cloned()
    }

    /// Its items, if each is sure to be there.
    pub fn exact(&self) -> Option<&[Value]> {
        self.presences.is_empty().then_some(&self.items)
    }

    pub fn members(&self) -> impl DoubleEndedIterator<Item = Member> {
        self.items.iter().enumerate().map(|(index, value)| Member {
            value: value.clone(),
            presence: self.presences.get(index).cloned().unwrap_or_default(),
        })
    }
}

impl FromIterator<Value> for Value {
    fn from_iter<I: IntoIterator<Item = Value>>(items: I) -> Value {
        Value::List(Arc::new(List {
            items: items.into_iter().collect(),
            ..List::default()
        }))
    }
}

impl From<List> for Value {
    fn from(list: List) -> Value {
        Value::List(Arc::new(list))
    }
}

impl FromIterator<Member> for Value {
    fn from_iter<I: IntoIterator<Item = Member>>(members: I) -> Value {
        List::from_iter(members).into()
    }
}

impl FromIterator<Member> for List {
    fn from_iter<I: IntoIterator<Item = Member>>(members: I) -> List {
        let mut list = List::default();
        for Member { value, presence } in members {
            if !presence.is_sure() {
                list.presences.resize(list.items.len(), Presence::Sure);
                list.presences.push(presence);
            }
            list.items.push(value);
        }
        list
    }
}

impl Value {
    pub fn why_unknown(&self) -> Arc<Hole> {
        self.hole()
            .unwrap_or_else(|| Hole::new("", crate::text::Reason::NotModelled, None))
    }

    /// Every item that a list may have.
    pub fn items(&self) -> &[Value] {
        match self {
            Value::List(list) => list,
            _ => &[],
        }
    }

    /// The items of a list that is known to have just these.
    pub fn exact_items(&self) -> Option<&[Value]> {
        match self {
            Value::List(list) => list.exact(),
            _ => None,
        }
    }

    /// A list's items, nothing for null, and otherwise the value alone.
    pub fn as_list(&self) -> &[Value] {
        match self {
            Value::List(list) => list,
            Value::Null | Value::Missing => &[],
            _ => std::slice::from_ref(self),
        }
    }

    /// What it adds to a list that it is spread into.
    pub fn spread(&self) -> Vec<Member> {
        match self {
            Value::List(list) => list.members().collect(),
            Value::Null | Value::Missing => Vec::new(),
            Value::Unknown(hole) => vec![Member::any_number(hole)],
            Value::Either(all)
                if all
                    .iter()
                    .any(|one| one.is_list() || one.is_null() || one.is_unknown()) =>
            {
                let maybe = Presence::Maybe(self.why_unknown());
                all.iter()
                    .flat_map(Value::spread)
                    .map(|member| member.within(&maybe))
                    .collect()
            }
            _ => vec![self.clone().into()],
        }
    }
}
