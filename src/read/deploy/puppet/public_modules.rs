//! The defined types of the public `cron` and `systemd` modules, for projects that do not vendor them.

use super::compiler::Compiler;
use super::resources::ensured;
use crate::lang::{Map, Value};
use crate::model::{PuppetRefusal, Refusal};
use crate::read::deploy::{CronEntry, Declared, unit_text};
use crate::text::Traced;

/// The Hiera keys whose entries the modules' main classes declare, each with the type.
pub const TABLES: [(&str, &str); 9] = [
    ("cron::job", "cron::job"),
    ("cron::job::multiple", "cron::job::multiple"),
    ("cron::hourly", "cron::hourly"),
    ("cron::daily", "cron::daily"),
    ("cron::weekly", "cron::weekly"),
    ("cron::monthly", "cron::monthly"),
    ("systemd::timers", "systemd::timer"),
    ("systemd::unit_files", "systemd::unit_file"),
    ("systemd::manage_units", "systemd::manage_unit"),
];

const TRIGGERS: [(&str, &str); 6] = [
    ("on_calendar", "OnCalendar"),
    ("on_active_sec", "OnActiveSec"),
    ("on_boot_sec", "OnBootSec"),
    ("on_start_up_sec", "OnStartUpSec"),
    ("on_unit_active_sec", "OnUnitActiveSec"),
    ("on_unit_inactive_sec", "OnUnitInactiveSec"),
];

impl Compiler<'_, '_> {
    pub fn public_type(
        &mut self,
        kind: &str,
        title: &Value,
        attributes: &Value,
        declared: Declared,
    ) {
        let name = title.text();
        let declared = self.checked(kind, attributes, ensured(declared, attributes));
        let get = |key: &str| attributes.get(key);
        let mut unit = |name: &Traced, content: Value, source: Value| {
            let attributes = Value::Map(Map::of([("content", content), ("source", source)]));
            self.file(
                &name.between("/etc/systemd/system/", "").into(),
                &attributes,
                &declared,
            );
        };
        let sections =
            |sections: Vec<(&str, Value)>| unit_text(&Value::Map(Map::of(sections))).into();
        match kind {
            "systemd::unit_file" => unit(&name, get("content"), get("source")),
            "systemd::timer" => {
                unit(&name, get("timer_content"), get("timer_source"));
                let service = get("service_unit")
                    .given()
                    .map_or(name.replace(".timer", &Traced::glue(".service")), |name| {
                        name.text()
                    });
                unit(&service, get("service_content"), get("service_source"));
            }
            "systemd::manage_unit" => {
                let parts = [
                    ("Unit", "unit_entry"),
                    ("Service", "service_entry"),
                    ("Timer", "timer_entry"),
                    ("Install", "install_entry"),
                ];
                unit(
                    &name,
                    sections(parts.map(|(section, key)| (section, get(key))).into()),
                    Value::Null,
                );
            }
            "systemd::timer_wrapper" => {
                let timer = Map::of(TRIGGERS.map(|(parameter, key)| (key, get(parameter))));
                timer.extend(&get("timer_overrides"));
                let service = Map::of([
                    ("ExecStart", get("command")),
                    ("User", get("user")),
                    ("Type", "oneshot".into()),
                ]);
                service.extend(&get("service_overrides"));
                let install = Value::Map(Map::of([("WantedBy", "timers.target".into())]));
                unit(
                    &name.between("", ".timer"),
                    sections(vec![("Timer", Value::Map(timer)), ("Install", install)]),
                    Value::Null,
                );
                unit(
                    &name.between("", ".service"),
                    sections(vec![("Service", Value::Map(service))]),
                    Value::Null,
                );
            }
            "cron::job::multiple" => get("jobs").items().iter().for_each(|job| {
                self.cron_file(&name, &attributes.merged_with(job), &[], &declared)
            }),
            "cron::job" => self.cron_file(&name, attributes, &[], &declared),
            "cron::hourly" => self.cron_file(&name, attributes, &["minute"], &declared),
            "cron::daily" => self.cron_file(&name, attributes, &["minute", "hour"], &declared),
            "cron::weekly" => {
                self.cron_file(&name, attributes, &["minute", "hour", "weekday"], &declared)
            }
            "cron::monthly" => {
                self.cron_file(&name, attributes, &["minute", "hour", "date"], &declared)
            }
            _ => {}
        }
    }

    /// What the signatures of the `cron` module's types refuse.
    fn checked(&mut self, kind: &str, attributes: &Value, declared: Declared) -> Declared {
        const COMMON: [&str; 7] = [
            "command",
            "ensure",
            "environment",
            "user",
            "mode",
            "description",
            "cronjob_file",
        ];
        let fields: &[&str] = match kind {
            "cron::job" => &["minute", "hour", "date", "month", "weekday", "special"],
            "cron::hourly" => &["minute"],
            "cron::daily" => &["minute", "hour"],
            "cron::weekly" => &["minute", "hour", "weekday"],
            "cron::monthly" => &["minute", "hour", "date"],
            _ => return declared,
        };
        if declared.fate.is_absent() {
            return declared;
        }
        let declared = self.refuse_unknown(kind, attributes, &[fields, &COMMON].concat(), declared);
        let is_padded =
            |text: &str| text.len() == 2 && text.starts_with('0') && text.parse::<u8>().is_ok();
        let padded = ["minute", "hour"]
            .map(|field| attributes.get(field))
            .into_iter()
            .find(|value| value.as_str().is_some_and(is_padded));
        match padded {
            Some(value) => {
                let refusal = PuppetRefusal::LeadingZero(value.text().as_str().into());
                self.drafts
                    .refuse(declared, value.span(), Refusal::Puppet(refusal))
            }
            None => declared,
        }
    }

    /// The `fixed` fields are at their lowest value unless they are given.
    fn cron_file(
        &mut self,
        name: &Traced,
        attributes: &Value,
        fixed: &[&str],
        declared: &Declared,
    ) {
        let field = |name: &str| match attributes.get(name) {
            Value::Null if fixed.contains(&name) => {
                let lowest = if name == "date" { "1" } else { "0" };
                Traced::of(lowest, crate::text::Origin::Implied(declared.span())).into()
            }
            given => given,
        };
        let entry = CronEntry {
            fields: ["minute", "hour", "date", "month", "weekday"].map(field),
            special: attributes
                .get("special")
                .given()
                .map(|name| name.text().between("@", "")),
            user: attributes.get("user"),
            command: attributes.get("command"),
            environment: super::cron::environment(attributes),
        };
        // The module needs no command only where it removes the job.
        if !entry.command.is_null() {
            self.drafts
                .cron_entry_in(declared, &entry, &name.between("/etc/cron.d/", ""));
        }
    }
}
