//! Spans, the file tree, source maps and budgets. Nothing here knows about jobs or languages.

pub mod archive;
pub mod boundary;
pub mod budget;
pub mod digest;
pub mod disk;
pub mod error;
pub mod filter;
pub mod git;
mod hole;
mod listing;
pub mod parallel;
pub mod path;
pub mod prose;
pub mod record;
pub mod root;
pub mod secrets;
mod source;
mod source_map;
mod span;
pub mod staged;
mod traced;
mod tree;
pub mod walk;

pub use hole::{Hole, Reason};
pub use listing::{DirectoryLink, Entry, HostId, Listing, Store};
pub use source::Source;
pub use source_map::{Branch, Origin, Quoting, SourceMap, WrittenPlace};
pub use span::{FileId, Span, Text, range_in};
pub use traced::Traced;
pub use tree::{FileTree, Requests};
