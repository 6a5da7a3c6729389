//! An operator's questions about jobs, answered as data. Reports give the answers their form.

pub mod explain;
pub mod fleet;
pub mod review;
pub mod simulate;

pub mod diff;
pub mod drift;
pub mod filter;
pub mod history;
pub mod migrate;
pub mod runs;
pub mod status;
pub mod trial;
pub mod window;
