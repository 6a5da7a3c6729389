//! A fleet's figures, and how to flatten it.

pub mod overview;
pub mod place;
pub mod spread;
