//! The `cron` and `cron_d` resources.

use super::run::{ChefRun, Resource};
use crate::lang::Value;
use crate::model::{Misreading, ProblemKind, Refusal};
use crate::read::deploy::declared::variable_line;
use crate::read::deploy::{CronEntry, Declared};
use crate::text::{Traced, prose};

const FIELDS: [&str; 5] = ["minute", "hour", "day", "month", "weekday"];
const VARIABLES: [&str; 4] = ["mailto", "path", "shell", "home"];
const OTHER_PROPERTIES: [&str; 11] = [
    "command",
    "user",
    "environment",
    "time",
    "time_out",
    "predefined_value",
    "cron_name",
    "comment",
    "mode",
    "random_delay",
    "cookbook",
];
const COMMON_PROPERTIES: [&str; 10] = [
    "action",
    "only_if",
    "not_if",
    "notifies",
    "subscribes",
    "retries",
    "retry_delay",
    "ignore_failure",
    "sensitive",
    "compile_time",
];

fn environment(properties: &Value) -> Vec<Traced> {
    let built_in = VARIABLES.iter().filter_map(|name| {
        Some((
            Traced::glue(&name.to_uppercase()),
            properties.get(name).given()?,
        ))
    });
    let own = properties
        .get("environment")
        .entries()
        .into_iter()
        .map(|(name, value)| ((*name).clone(), value));
    built_in
        .chain(own)
        .map(|(name, value)| variable_line(&name, &value))
        .collect()
}

/// Chef holds every number against the field's bounds, a step too. A word alone is left to the daemon.
fn is_valid(text: &str, bounds: &std::ops::RangeInclusive<u32>) -> bool {
    let is_part =
        |part: &str| part == "*" || part.parse().is_ok_and(|number| bounds.contains(&number));
    text.chars().all(char::is_alphabetic) || text.split(['/', '-', ',']).all(is_part)
}

impl ChefRun<'_, '_> {
    pub fn cron(&mut self, kind: &str, resource: &Resource, mut declared: Declared) {
        let properties = &Value::Map(resource.properties.clone());
        let get = |name: &str| properties.get(name);
        if !declared.fate.is_absent() {
            declared = self.check_properties(resource, declared);
        }
        let special = get("time")
            .given()
            .map(|name| name.text().between("@", ""))
            .or(get("predefined_value").given().map(|name| name.text()));
        let weekday_name = |value: &Value| match value.as_str() {
            Some(name) if name.ends_with("day") => value.text().slice(0..3).into(),
            _ => value.clone(),
        };
        let fields = FIELDS.map(|name| get(name).map_each(weekday_name));
        let entry = CronEntry {
            fields,
            special,
            user: get("user"),
            command: get("command"),
            environment: environment(properties),
        };
        if kind == "cron" {
            return self.drafts.cron_entry(&declared, &entry);
        }
        let name = get("cron_name")
            .given()
            .unwrap_or(get("name"))
            .text()
            .replace(".", &Traced::glue("-"));
        self.drafts
            .cron_entry_in(&declared, &entry, &name.between("/etc/cron.d/", ""));
    }

    fn check_properties(&mut self, resource: &Resource, declared: Declared) -> Declared {
        if let Some((_, Some(span))) = resource.calls.iter().find(|(name, _)| name == "time_out") {
            self.drafts
                .problem(*span, ProblemKind::Misread(Misreading::IneffectiveTimeOut));
        }
        let known = [&FIELDS[..], &VARIABLES, &OTHER_PROPERTIES].concat();
        let declared = self.refuse_slip(resource, &known, declared);
        for (field, bounds) in FIELDS
            .into_iter()
            .zip([0..=59, 0..=23, 1..=31, 1..=12, 0..=7])
        {
            let value = resource.properties.get(field).unwrap_or_default();
            if let Some(text) = value.as_str()
                && !is_valid(text, &bounds)
            {
                return self.drafts.refuse(
                    declared,
                    value.span(),
                    Refusal::ChefField {
                        field,
                        text: text.into(),
                    },
                );
            }
        }
        declared
    }

    /// Any other call in a resource's block may be a helper from a library, so only a near miss is evident.
    pub fn refuse_slip(
        &mut self,
        resource: &Resource,
        known: &[&str],
        declared: Declared,
    ) -> Declared {
        for (name, span) in &resource.calls {
            let Some(meant) = prose::nearest(name, known.iter().copied().chain(COMMON_PROPERTIES))
            else {
                continue;
            };
            if strsim::damerau_levenshtein(meant, name) == 1 {
                let refusal = Refusal::ChefProperty {
                    name: name.clone(),
                    meant: meant.into(),
                };
                return self.drafts.refuse(declared, *span, refusal);
            }
        }
        declared
    }
}
