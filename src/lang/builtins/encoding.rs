//! YAML, JSON and Base64.

use crate::lang::Value;
use crate::lang::eval::{Arguments, Machine};
use crate::lang::value::{self, Flavor};
use base64::Engine;
use base64::engine::general_purpose::STANDARD;

pub fn to_json(_: &mut Machine, given: Arguments) -> Option<Value> {
    Some(value::to_json(given.subject()).into())
}

pub fn to_yaml(_: &mut Machine, given: Arguments) -> Option<Value> {
    Some(value::to_yaml(given.subject()).into())
}

/// YAML or JSON. Lines that are not known may add entries.
pub fn parsed(given: Arguments, flavor: Flavor) -> Option<Value> {
    let text = given.known(0)?.text();
    let hole = text.first_hole();
    let text = text.with_lone_holes_as_lines();
    let has_unknown_lines = text.map().may_add(0..text.len(), None);
    Some(match value::parse(&text, flavor) {
        Value::Map(map) if has_unknown_lines => {
            map.with_rest(hole.map(|hole| hole.supplied())).into()
        }
        Value::Null if has_unknown_lines => return None,
        whole => whole,
    })
}

pub fn to_base64(_: &mut Machine, given: Arguments) -> Option<Value> {
    Some(Value::computed(&STANDARD.encode(given.str(0)?), given.all))
}

pub fn from_base64(_: &mut Machine, given: Arguments) -> Option<Value> {
    let bytes = STANDARD.decode(given.str(0)?).ok()?;
    Some(Value::computed(str::from_utf8(&bytes).ok()?, given.all))
}
