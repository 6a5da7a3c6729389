//! A map that keeps its order. Copies of one share their content, since templates change maps in place.

use super::Value;
use crate::text::Traced;
use std::borrow::Borrow;
use std::sync::{Arc, Mutex, MutexGuard};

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

type Entries = indexmap::IndexMap<Key, Value, foldhash::fast::RandomState>;

#[derive(Clone, Default)]
pub struct Map(Arc<Mutex<Entries>>);

/// A map may hold itself.
impl std::fmt::Debug for Map {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter
            .debug_set()
            .entries(self.keys().iter().map(|key| key.as_str()))
            .finish()
    }
}

impl FromIterator<(Arc<Traced>, Value)> for Map {
    fn from_iter<I: IntoIterator<Item = (Arc<Traced>, Value)>>(entries: I) -> Map {
        Map(Arc::new(Mutex::new(
            entries
                .into_iter()
                .map(|(key, value)| (Key(key), value))
                .collect(),
        )))
    }
}

impl Map {
    pub fn of<'k>(entries: impl IntoIterator<Item = (&'k str, Value)>) -> Map {
        entries
            .into_iter()
            .map(|(key, value)| (Arc::new(Traced::glue(key)), value))
            .collect()
    }

    pub fn with_capacity(capacity: usize) -> Map {
        Map(Arc::new(Mutex::new(Entries::with_capacity_and_hasher(
            capacity,
            Default::default(),
        ))))
    }

    fn locked(&self) -> MutexGuard<'_, Entries> {
        self.0.lock().unwrap_or_else(|poison| poison.into_inner())
    }

    /// Equal for two maps if one `is` the other.
    pub fn address(&self) -> usize {
        Arc::as_ptr(&self.0) as usize
    }

    /// Whether both are the very same map.
    pub fn is(&self, other: &Map) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }

    pub fn len(&self) -> usize {
        self.locked().len()
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    pub fn get(&self, key: &str) -> Option<Value> {
        self.locked().get(key).cloned()
    }

    pub fn insert(&self, key: Arc<Traced>, value: Value) {
        self.locked().insert(Key(key), value);
    }

    pub fn set(&self, key: &str, value: Value) {
        self.insert(Arc::new(Traced::glue(key)), value);
    }

    pub fn extend(&self, other: &Value) {
        other
            .entries()
            .into_iter()
            .for_each(|(key, value)| self.insert(key, value));
    }

    pub fn remove(&self, key: &str) -> Option<Value> {
        self.locked().shift_remove(key)
    }

    pub fn entries(&self) -> Vec<(Arc<Traced>, Value)> {
        self.locked()
            .iter()
            .map(|(key, value)| (key.0.clone(), value.clone()))
            .collect()
    }

    pub fn sorted_entries(&self) -> Vec<(Arc<Traced>, Value)> {
        let mut entries = self.entries();
        entries.sort_by(|(one, _), (other, _)| one.as_str().cmp(other.as_str()));
        entries
    }

    pub fn keys(&self) -> Vec<Arc<Traced>> {
        self.locked().keys().map(|key| key.0.clone()).collect()
    }

    pub fn values(&self) -> Vec<Value> {
        self.locked().values().cloned().collect()
    }

    /// A map of its own with the same entries.
    pub fn copy(&self) -> Map {
        Map(Arc::new(Mutex::new(self.locked().clone())))
    }

    /// The map under a key, which is made if there is none.
    pub fn child(&self, key: &str) -> Map {
        self.get(key)
            .and_then(|value| value.as_map().cloned())
            .unwrap_or_else(|| {
                let child = Map::default();
                self.set(key, Value::Map(child.clone()));
                child
            })
    }
}
