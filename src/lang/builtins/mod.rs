//! What the languages' functions are made of. Nothing here has a name in any language or knows which one calls it: each
//! language's table picks the helper whose meaning is its own, and wraps it where there is a difference.

pub mod encoding;
pub mod lists;
pub mod logic;
pub mod loops;
pub mod maps;
pub mod numbers;
pub mod overloaded;
pub mod patterns;
pub mod printf;
pub mod text;
