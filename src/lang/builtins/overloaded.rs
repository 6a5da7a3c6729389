//! Operators whose meaning depends on the types of their operands.

use super::{lists, numbers, printf, text};
use crate::lang::Value;
use crate::lang::eval::{Arguments, Machine};

pub fn add(machine: &mut Machine, given: Arguments) -> Option<Value> {
    if given.all.iter().any(Value::is_text) {
        return text::concatenate(machine, given);
    }
    if given.all.iter().any(Value::is_list) {
        return lists::concatenate(machine, given);
    }
    numbers::add(machine, given)
}

pub fn percent(machine: &mut Machine, given: Arguments) -> Option<Value> {
    if given.subject().is_text() {
        printf::percent(machine, given)
    } else {
        numbers::modulo(machine, given)
    }
}
