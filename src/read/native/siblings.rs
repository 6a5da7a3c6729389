//! The Kubernetes objects that are applied together with a manifest.

use crate::lang::Value;
use crate::lang::value::{self, Flavor};
use crate::model::{Context, Input, Span};
use crate::text::path;

/// More text than this beside a plain manifest is not searched for each of its jobs.
const MOST_BYTES: usize = 256 << 10;

/// Those of its target, or else those in its directory whose file holds `mark`.
pub fn objects(context: Context, input: &Input, mark: &str) -> Vec<Value> {
    if let Some(deployment) = &input.deployment {
        return deployment.target.objects.clone();
    }
    let (tree, mut left) = (context.tree, MOST_BYTES);
    let files = tree
        .within(path::parent(tree.path(input.written)))
        .into_iter()
        .filter(|file| matches!(path::suffix(tree.path(*file)), "yaml" | "yml"));
    let marked = files
        .take(200)
        .map(|file| (file, tree.source(file)))
        .take_while(|(_, source)| left.checked_sub(source.text.len()).map(|rest| left = rest).is_some());
    let texts = marked
        .filter(|(_, source)| source.text.contains(mark))
        .map(|(file, source)| source.traced(Span::new(file, 0..source.text.len())));
    texts.flat_map(|text| value::documents(&text, Flavor::Go).0).collect()
}
