//! Spans, the file tree, source maps and budgets. Nothing here knows about jobs or languages.

pub mod budget;
pub mod digest;
pub mod disk;
pub mod error;
pub mod filter;
pub mod git;
pub mod parallel;
pub mod path;
pub mod prose;
pub mod root;
pub mod secrets;
mod source;
mod source_map;
mod span;
mod traced;
mod tree;
pub mod walk;

pub use source::Source;
pub use source_map::{Branch, Hole, Origin, Quoting, SourceMap, WrittenPlace};
pub use span::{FileId, Span, Text, range_in};
pub use traced::Traced;
pub use tree::{Entry, FileTree, Listing, Requests, Store};
