//! Schedules that are handed to a service as they are, with no file around them.

use super::drafts::as_alternative;
use super::{Declared, Drafts};
use crate::lang::Value;
use crate::model::{
    Declaration, DeclaredSchedule, Fate, FileKind, Form, Place, Scheduler, scheduler,
};
use crate::read::native::declarations::{self, Found};
use crate::schedule::Dialect;
use crate::text::Traced;
use std::sync::Arc;

impl Drafts<'_> {
    pub fn schedule(
        &mut self,
        declared: &Declared,
        scheduler: &'static Scheduler,
        dialect: &'static Dialect,
        found: &Found,
    ) {
        let alternatives = Vec::from_iter(
            found
                .schedule
                .alternatives()
                .iter()
                .filter(|one| !one.is_null() && one.as_str() != Some("")),
        );
        for (index, schedule) in alternatives.iter().enumerate() {
            let mut text = Traced::default();
            let mut add = |part: Traced| {
                text.push(&part.between("", "\n"));
                text.len() - part.len() - 1..text.len() - 1
            };
            let schedule = add(schedule.text());
            let [zone, command] = [&found.zone, &found.command]
                .map(|part| (!part.is_null()).then(|| add(part.text())));
            let kind = DeclaredSchedule {
                scheduler,
                dialect,
                schedule,
                zone,
                command,
                fate: found.fate.clone(),
                refusal: found.refusal.clone(),
                terms: found.terms,
            };
            self.add(
                &as_alternative(declared, index, alternatives.len()),
                FileKind::Schedule(Arc::new(kind)),
                "",
                text,
            );
        }
    }

    /// The schedules that a row of the table of declarations finds in a resource.
    pub fn declared_schedules(&mut self, declared: &Declared, row: &Declaration, resource: &Value) {
        let Ok(dialect) = Dialect::named(&row.dialect) else {
            return;
        };
        for found in declarations::find(row, resource).iter() {
            self.schedule(declared, &scheduler::SERVICE, dialect, found);
        }
    }

    /// A schedule of which nothing is known but its text and the keys beside it.
    pub fn guessed_schedule(&mut self, declared: &Declared, owner: &Value, schedule: &Value) {
        let (zone, fate) = declarations::beside(owner);
        let dialect = declarations::guessed_dialect(schedule.text().as_str());
        let is_off = matches!(owner.get("enabled"), Value::Bool(false));
        let found = Found {
            schedule: schedule.clone(),
            zone,
            command: Value::Null,
            name: Value::Null,
            fate: if is_off { Fate::SwitchedOff } else { fate },
            refusal: None,
            terms: Default::default(),
            label: String::new(),
        };
        self.schedule(declared, &scheduler::UNKNOWN, dialect, &found);
    }

    /// The jobs among values whose consumer is not in the project: schedules, and a whole table under `crontab`.
    pub fn loose_values(&mut self, release: &str, values: &Value) {
        self.loose_schedules(release, values);
        let table = values.get("crontab").text();
        if let Some(span) = table.span()
            && super::config_map::is_crontab(table.as_str())
        {
            let declared = Declared {
                form: Some(Form::Value),
                ..Declared::at(span)
            };
            self.add(
                &declared,
                FileKind::Crontab(Place::Elsewhere),
                "crontab",
                table.between("", "\n"),
            );
        }
    }

    pub fn loose_schedules(&mut self, release: &str, values: &Value) {
        for (owner, schedule, keys) in declarations::guess(values) {
            let telling = keys.iter().rfind(|key| {
                !["cron", "schedule"]
                    .iter()
                    .any(|word| key.to_lowercase().contains(word))
            });
            let name = Some(
                [release, telling.map_or("", String::as_str)]
                    .join(" ")
                    .trim()
                    .to_owned(),
            )
            .filter(|name| !name.is_empty());
            if let Some(span) = schedule.span() {
                self.guessed_schedule(
                    &Declared {
                        name,
                        form: Some(Form::Value),
                        ..Declared::at(span)
                    },
                    &owner,
                    &schedule,
                );
            }
        }
    }
}
