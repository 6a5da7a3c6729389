//! The input and the comments that steer cronlint.

pub mod ansible_name_collision;
pub mod invalid_declaration;
pub mod misread_declaration;
pub mod unreadable_input;
pub mod unused_suppression;
