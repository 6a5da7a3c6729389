//! A map that keeps its order. Copies of one share their content, since templates change maps in place.

use super::{Member, Presence, Value};
use crate::text::{Hole, Traced};
use std::borrow::Borrow;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

#[derive(Debug, Clone)]
struct Key(Arc<Traced>);

impl Borrow<str> for Key {
    fn borrow(&self) -> &str {
        self.0.as_str()
    }
}

impl PartialEq for Key {
    fn eq(&self, other: &Key) -> bool {
        self.0.as_str() == other.0.as_str()
    }
}

impl Eq for Key {}

impl std::hash::Hash for Key {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        self.0.as_str().hash(state);
    }
}

/// Tells the maps that a branch has made from those that were there before it.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub struct Epoch(u64);

static PRESENT_EPOCH: AtomicU64 = AtomicU64::new(0);

impl Epoch {
    /// It is later than that of every map that exists.
    pub fn begin() -> Epoch {
        Epoch(PRESENT_EPOCH.fetch_add(1, Ordering::Relaxed) + 1)
    }
}

#[derive(Clone, Default)]
struct Content {
    entries: indexmap::IndexMap<Key, Member, foldhash::fast::RandomState>,
    /// It may have further entries, which are not known for this reason.
    rest: Option<Arc<Hole>>,
    /// One of the keys holds this hole, and so may be any key that is asked for.
    in_a_key: Option<Arc<Hole>>,
}

impl Content {
    fn insert(&mut self, key: Arc<Traced>, member: Member) {
        if let Some(hole) = key.first_hole() {
            self.in_a_key = Some(hole.supplied());
        }
        self.entries.insert(Key(key), member);
    }
}

struct Shared {
    content: Mutex<Content>,
    born: Epoch,
}

/// Evaluation changes one only through its `Machine`, which can undo that.
#[derive(Clone)]
pub struct Map(Arc<Shared>);

impl Default for Map {
    fn default() -> Map {
        Map::holding(Content::default())
    }
}

/// A map may hold itself.
impl std::fmt::Debug for Map {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter
            .debug_set()
            .entries(self.keys().iter().map(|key| key.as_str()))
            .finish()
    }
}

impl<M: Into<Member>> FromIterator<(Arc<Traced>, M)> for Map {
    fn from_iter<I: IntoIterator<Item = (Arc<Traced>, M)>>(entries: I) -> Map {
        let entries = entries.into_iter();
        let mut content = Content::default();
        content.entries.reserve(entries.size_hint().0);
        for (key, member) in entries {
            content.insert(key, member.into());
        }
        Map::holding(content)
    }
}

impl Map {
    fn holding(content: Content) -> Map {
        let born = Epoch(PRESENT_EPOCH.load(Ordering::Relaxed));
        Map(Arc::new(Shared {
            content: Mutex::new(content),
            born,
        }))
    }

    pub fn of<'k>(entries: impl IntoIterator<Item = (&'k str, Value)>) -> Map {
        entries
            .into_iter()
            .map(|(key, value)| (Arc::new(Traced::glue(key)), value))
            .collect()
    }

    fn locked(&self) -> MutexGuard<'_, Content> {
        self.0
            .content
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
    }

    /// Equal for two maps if one `is` the other.
    pub fn address(&self) -> usize {
        Arc::as_ptr(&self.0) as usize
    }

    /// Whether both are the very same map.
    pub fn is(&self, other: &Map) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }

    pub fn is_older_than(&self, epoch: Epoch) -> bool {
        self.0.born < epoch
    }

    /// How many entries are known.
    pub fn len(&self) -> usize {
        self.locked().entries.len()
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Why it may have entries beyond the known ones.
    pub fn rest(&self) -> Option<Arc<Hole>> {
        self.locked().rest.clone()
    }

    pub fn set_rest(&self, rest: Option<Arc<Hole>>) {
        self.locked().rest = rest;
    }

    pub fn with_rest(self, rest: Option<Arc<Hole>>) -> Map {
        self.set_rest(rest);
        self
    }

    /// Why a key that it does not show may still be there.
    pub fn hidden_keys(&self) -> Option<Arc<Hole>> {
        let content = self.locked();
        content.rest.clone().or_else(|| content.in_a_key.clone())
    }

    /// Why it is not known how many entries it has.
    pub fn doubt(&self) -> Option<Arc<Hole>> {
        let content = self.locked();
        let of_entry = || {
            content
                .entries
                .values()
                .find_map(|member| member.presence.doubt())
                .cloned()
        };
        content.rest.clone().or_else(of_entry)
    }

    pub fn member(&self, key: &str) -> Option<Member> {
        self.locked().entries.get(key).cloned()
    }

    /// The value that it has under a key, if it has that key at all.
    pub fn get(&self, key: &str) -> Option<Value> {
        self.locked()
            .entries
            .get(key)
            .map(|member| member.value.clone())
    }

    pub fn insert(&self, key: Arc<Traced>, member: impl Into<Member>) {
        self.locked().insert(key, member.into());
    }

    pub fn set(&self, key: &str, value: Value) {
        self.insert(Arc::new(Traced::glue(key)), value);
    }

    /// Adds the known entries of another map.
    pub fn extend(&self, other: &Value) {
        for (key, member) in other.as_map().map(Map::members).unwrap_or_default() {
            self.insert(key, member);
        }
    }

    pub fn remove(&self, key: &str) -> Option<Value> {
        self.locked()
            .entries
            .shift_remove(key)
            .map(|member| member.value)
    }

    /// An entry with its place in the order.
    pub fn placed(&self, key: &str) -> Option<(usize, Arc<Traced>, Member)> {
        let content = self.locked();
        let (index, key, member) = content.entries.get_full(key)?;
        Some((index, key.0.clone(), member.clone()))
    }

    /// Puts back what `placed` gave.
    pub fn restore(&self, index: usize, key: Arc<Traced>, member: Member) {
        self.locked().entries.shift_insert(index, Key(key), member);
    }

    pub fn members(&self) -> Vec<(Arc<Traced>, Member)> {
        self.locked()
            .entries
            .iter()
            .map(|(key, member)| (key.0.clone(), member.clone()))
            .collect()
    }

    /// Like `members`, with an entry of holes that stands for the rest.
    pub fn all_members(&self) -> Vec<(Arc<Traced>, Member)> {
        let mut members = self.members();
        if let Some(rest) = self.rest() {
            members.push((
                Traced::hole(rest.supplied()).into(),
                Member::any_number(&rest),
            ));
        }
        members
    }

    /// Every known entry that it may have.
    pub fn entries(&self) -> Vec<(Arc<Traced>, Value)> {
        self.locked()
            .entries
            .iter()
            .map(|(key, member)| (key.0.clone(), member.value.clone()))
            .collect()
    }

    pub fn keys(&self) -> Vec<Arc<Traced>> {
        self.locked()
            .entries
            .keys()
            .map(|key| key.0.clone())
            .collect()
    }

    pub fn first_key(&self) -> Option<Arc<Traced>> {
        self.locked().entries.first().map(|(key, _)| key.0.clone())
    }

    pub fn values(&self) -> Vec<Value> {
        self.locked()
            .entries
            .values()
            .map(|member| member.value.clone())
            .collect()
    }

    /// A map of its own with the same entries.
    pub fn copy(&self) -> Map {
        Map::holding(self.locked().clone())
    }

    /// A copy in the order of its keys.
    pub fn sorted(&self) -> Map {
        let mut content = self.locked().clone();
        content
            .entries
            .sort_by(|one, _, other, _| one.0.as_str().cmp(other.0.as_str()));
        Map::holding(content)
    }

    /// A copy with other values.
    pub fn with_values(&self, mut change: impl FnMut(&Value) -> Value) -> Map {
        let mut content = self.locked().clone();
        for member in content.entries.values_mut() {
            member.value = change(&member.value);
        }
        Map::holding(content)
    }

    /// A copy with what a filter leaves of each entry.
    pub fn filtered(&self, mut filter: impl FnMut(&Arc<Traced>, Member) -> Option<Member>) -> Map {
        let kept = self
            .members()
            .into_iter()
            .filter_map(|(key, member)| Some((key.clone(), filter(&key, member)?)));
        Map::from_iter(kept).with_rest(self.rest())
    }

    /// Sets a key as a later entry does, which leaves the earlier value if it is not there.
    pub fn overlay(&self, key: Arc<Traced>, later: Member) {
        let member = match self.member(key.as_str()) {
            Some(earlier) if !later.presence.is_sure() => {
                earlier.with_value(Value::either([earlier.value.clone(), later.value]))
            }
            _ => later,
        };
        let is_one_key = !key.has_hole() && matches!(member.presence, Presence::Repeated(_));
        let presence = match member.presence.doubt() {
            Some(hole) if is_one_key => Presence::Maybe(hole.clone()),
            _ => member.presence,
        };
        self.insert(
            key,
            Member {
                value: member.value,
                presence,
            },
        );
    }

    /// The map under a key, which is made if there is none.
    pub fn child(&self, key: &str) -> Map {
        if let Some(Value::Map(child)) = self.get(key) {
            return child;
        }
        let child = Map::default();
        self.set(key, Value::Map(child.clone()));
        child
    }
}
