//! What is worked out once and shared by the tasks of one tool.

use crate::model::FileId;
use foldhash::HashMap;
use std::hash::Hash;
use std::sync::{Arc, Mutex, OnceLock};

pub struct Cache<K, T>(Mutex<HashMap<K, Arc<OnceLock<Arc<T>>>>>);

pub type PerFile<T> = Cache<FileId, T>;

impl<K, T> Default for Cache<K, T> {
    fn default() -> Cache<K, T> {
        Cache(Mutex::default())
    }
}

impl<K: Hash + Eq, T> Cache<K, T> {
    /// `make` must depend on the key alone, and must not ask for the same key.
    pub fn get(&self, key: K, make: impl FnOnce() -> T) -> Arc<T> {
        let slot = self
            .0
            .lock()
            .unwrap_or_else(|poison| poison.into_inner())
            .entry(key)
            .or_default()
            .clone();
        slot.get_or_init(|| Arc::new(make())).clone()
    }
}
