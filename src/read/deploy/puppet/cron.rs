//! The `cron` type, with the checks that it makes on its fields.

use super::compiler::Compiler;
use crate::lang::Value;
use crate::model::{PuppetRefusal, Refusal, Span};
use crate::read::deploy::{CronEntry, Declared};
use crate::text::{Reason, Traced};
use std::ops::RangeInclusive;

struct Field {
    name: &'static str,
    bounds: RangeInclusive<usize>,
    /// They count from the lower bound.
    words: &'static str,
}

const FIELDS: [Field; 5] = [
    Field {
        name: "minute",
        bounds: 0..=59,
        words: "",
    },
    Field {
        name: "hour",
        bounds: 0..=23,
        words: "",
    },
    Field {
        name: "monthday",
        bounds: 1..=31,
        words: "",
    },
    Field {
        name: "month",
        bounds: 1..=12,
        words: "january february march april may june july august september october november december",
    },
    Field {
        name: "weekday",
        bounds: 0..=7,
        words: "sunday monday tuesday wednesday thursday friday saturday",
    },
];
const PARAMETERS: [&str; 12] = [
    "command",
    "ensure",
    "environment",
    "hour",
    "minute",
    "month",
    "monthday",
    "provider",
    "special",
    "target",
    "user",
    "weekday",
];
const SPECIALS: [&str; 8] = [
    "reboot", "yearly", "annually", "monthly", "weekly", "daily", "midnight", "hourly",
];

impl Field {
    /// One item as Puppet writes it. `None` if it refuses it.
    fn item(&self, item: &Value) -> Option<Traced> {
        let Some(text) = item.as_str() else {
            return Some(item.text());
        };
        let is_number =
            |text: &str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
        let (range, step) = text.split_once('/').unwrap_or((text, "1"));
        let is_range = range == "*"
            || range
                .split_once('-')
                .is_some_and(|(low, high)| is_number(low) && is_number(high));
        if (is_range && is_number(step))
            || (is_number(text)
                && text
                    .parse()
                    .is_ok_and(|number| self.bounds.contains(&number)))
        {
            return Some(item.text());
        }
        let lower = text.to_lowercase();
        let position = self
            .words
            .split_whitespace()
            .position(|word| word == lower || (lower.len() == 3 && word.starts_with(&lower)));
        let written = if text == "absent" {
            "*".into()
        } else {
            (self.bounds.start() + position?).to_string()
        };
        Some(Traced::computed(&written, item.scalar()))
    }

    /// A list is joined with commas. The first item that Puppet refuses is noted, and is a hole.
    fn written(&self, value: &Value, refused: &mut Option<Refused>) -> Value {
        if value.is_list() && value.exact_items().is_none() {
            return Value::unknown_from([value]);
        }
        let mut items = Vec::new();
        for item in value.flattened().iter().filter(|item| !item.is_null()) {
            items.push(self.item(item).unwrap_or_else(|| {
                let text = item.text().as_str().into();
                let refusal = PuppetRefusal::InvalidField {
                    field: self.name,
                    text,
                    bounds: self.bounds.clone(),
                };
                refused.get_or_insert((item.span(), refusal));
                Value::unknown(self.name, Reason::Other("Puppet refuses it"), item.span()).text()
            }));
        }
        if items.is_empty() {
            Value::Null
        } else {
            Traced::join(&items, &Traced::glue(",")).into()
        }
    }
}

type Refused = (Option<Span>, PuppetRefusal);

fn refusal_of_special(special: &Value, fields: &[Value]) -> Option<Refused> {
    if special
        .as_str()
        .is_some_and(|name| !SPECIALS.contains(&name))
    {
        return Some((
            special.span(),
            PuppetRefusal::UnknownSpecial { known: &SPECIALS },
        ));
    }
    // What is not known may be `undef`.
    special.as_str()?;
    let timed = fields
        .iter()
        .find(|field| field.as_str().is_some_and(|text| text != "*"))?;
    Some((timed.span(), PuppetRefusal::SpecialWithFields))
}

impl Compiler<'_, '_> {
    pub fn cron(&mut self, attributes: &Value, declared: Declared) {
        let mut declared = self.refuse_unknown("cron", attributes, &PARAMETERS, declared);
        let mut refused = None;
        let fields = FIELDS.each_ref().map(|field| {
            attributes
                .get(field.name)
                .map_each(|value| field.written(value, &mut refused))
        });
        let special = attributes
            .get("special")
            .given()
            .filter(|special| special.as_str() != Some("absent"));
        let refused = special
            .as_ref()
            .and_then(|special| refusal_of_special(special, &fields))
            .or(refused);
        if let Some((span, refusal)) = refused
            && !declared.fate.is_absent()
        {
            declared = self.drafts.refuse(declared, span, Refusal::Puppet(refusal));
        }
        let entry = CronEntry {
            fields,
            special: special.map(|name| name.text().between("@", "")),
            user: attributes.get("user"),
            // Without one, Puppet keeps the command that the entry has.
            command: attributes.get("command").given().unwrap_or(Value::unknown(
                "command",
                Reason::Unset,
                Some(declared.span()),
            )),
            environment: environment(attributes),
        };
        self.drafts.cron_entry(&declared, &entry);
    }
}

pub fn environment(attributes: &Value) -> Vec<Traced> {
    attributes
        .get("environment")
        .flattened()
        .iter()
        .filter(|line| !line.is_null() && line.as_str() != Some("absent"))
        .map(Value::text)
        .collect()
}
