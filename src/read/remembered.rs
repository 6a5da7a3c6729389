//! What was made from the text of each input. The tree keeps every text that is made, so an edit must not repeat it.

use crate::model::{FileId, Input};
use crate::text::parallel;
use foldhash::HashMap;

#[derive(Default)]
pub struct Remembered<T>(HashMap<FileId, T>);

impl<T: Clone + Send> Remembered<T> {
    /// Forgets all other inputs.
    pub fn of_each(
        &mut self,
        inputs: &[&Input],
        changed: &[FileId],
        threads_for: impl Fn(usize) -> usize,
        make: impl Fn(&Input) -> T + Sync,
    ) -> Vec<T> {
        let mut known = std::mem::take(&mut self.0);
        known.retain(|file, _| !changed.contains(file));
        let due = Vec::from_iter(
            inputs
                .iter()
                .filter(|input| !known.contains_key(&input.file)),
        );
        known.extend(parallel::map(threads_for(due.len()), &due, |input| {
            (input.file, make(input))
        }));
        self.0 = inputs
            .iter()
            .filter_map(|input| known.remove_entry(&input.file))
            .collect();
        inputs
            .iter()
            .map(|input| self.0[&input.file].clone())
            .collect()
    }
}
