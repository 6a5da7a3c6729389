//! What is worked out once per file and shared by the tasks of one tool.

use crate::model::FileId;
use foldhash::HashMap;
use std::sync::{Arc, Mutex, OnceLock};

pub struct PerFile<T>(Mutex<HashMap<FileId, Arc<OnceLock<Arc<T>>>>>);

impl<T> Default for PerFile<T> {
    fn default() -> PerFile<T> {
        PerFile(Mutex::default())
    }
}

impl<T> PerFile<T> {
    pub fn get(&self, file: FileId, make: impl FnOnce() -> T) -> Arc<T> {
        let slot = self.0.lock().unwrap_or_else(|poison| poison.into_inner()).entry(file).or_default().clone();
        slot.get_or_init(|| Arc::new(make())).clone()
    }
}
