//! The `cron` module: entries in a user's crontab or in a file of `cron.d`.

use super::tasks::{Run, Setting};
use crate::lang::Value;
use crate::model::{Condition, Fate, Fix, ProblemKind, Severity, Span, say};
use crate::read::deploy::{CronEntry, Declared, Drafts};
use crate::text::Traced;
use crate::text::prose::excerpt;

const FIELDS: [&[&str]; 5] = [
    &["minute"],
    &["hour"],
    &["day", "dom"],
    &["month"],
    &["weekday", "dow"],
];
const SPECIAL_TIMES: [&str; 7] = [
    "annually", "daily", "hourly", "monthly", "reboot", "weekly", "yearly",
];

/// A file of `cron.d`, or else a user.
type Table = (String, String);

/// The module puts variables at the top of a table, so entries wait until all of them are known.
#[derive(Default)]
pub struct Tables {
    entries: Vec<(Table, Declared, CronEntry, Value)>,
    variables: Vec<(Table, Traced)>,
}

pub fn is_yes(value: &Value) -> bool {
    matches!(
        value.text().as_str().to_lowercase().as_str(),
        "true" | "yes" | "on" | "1"
    )
}

impl Run<'_, '_> {
    pub fn cron(
        &mut self,
        arguments: &Value,
        is_variable: bool,
        Setting {
            mut declared, user, ..
        }: Setting,
    ) {
        let get = |names: &[&str]| {
            names
                .iter()
                .find_map(|name| arguments.get(name).given())
                .unwrap_or_default()
        };
        let (name, command, file) = (
            get(&["name"]).text(),
            get(&["job", "value"]),
            get(&["cron_file"]),
        );
        let user = get(&["user"]).given().unwrap_or(user);
        let table = match file.is_null() {
            true => (
                String::new(),
                Some(user.text().as_str().to_owned())
                    .filter(|name| !name.is_empty())
                    .unwrap_or("root".into()),
            ),
            false => (file.text().as_str().into(), String::new()),
        };
        declared = declared.provided(
            get(&["state"])
                .equals(&"absent".into())
                .map(|is_absent| !is_absent),
            "its task has `state: absent`",
        );
        if is_variable || is_yes(&get(&["env"])) {
            let line = Traced::join(
                [&name, &command.text().between("\"", "\"")],
                &Traced::glue("="),
            );
            return self
                .tables
                .variables
                .extend((declared.fate == Fate::Active).then_some((table, line)));
        }
        if is_yes(&get(&["disabled"])) {
            declared = declared.meeting(Fate::Inactive(
                "Ansible comments it out, because of `disabled`".into(),
            ));
        }
        let special = get(&["special_time"])
            .given()
            .or(is_yes(&get(&["reboot"])).then(|| "reboot".into()));
        let entry = CronEntry {
            fields: FIELDS.map(get),
            special: special.as_ref().map(|name| name.text().between("@", "")),
            user,
            command,
            environment: Vec::new(),
        };
        if !matches!(declared.fate, Fate::Absent(_)) {
            entry
                .fields
                .iter()
                .for_each(|field| self.misread_number(field));
            if let Some((span, problem, help)) = refusal(arguments, &entry, special.as_ref()) {
                declared = self.drafts.refuse(
                    declared,
                    span,
                    format!("{problem}, so the task fails and the job is not installed"),
                    help,
                );
            }
        }
        declared.name = Some(name.as_str().to_owned()).filter(|name| !name.is_empty());
        self.tables.entries.push((table, declared, entry, file));
    }

    fn misread_number(&mut self, field: &Value) {
        let (Value::Number(read, ..), Some(span)) = (field, field.span()) else {
            return;
        };
        let written = self.estate.scene.tree.source(span.file).slice(span);
        if let Some(meant) = written
            .parse::<f64>()
            .ok()
            .filter(|meant| meant != read && written.starts_with('0'))
        {
            let detail = say(format!(
                "YAML reads a number with a leading zero as octal, so Ansible writes {read}"
            ))
            .help(format!("write `{meant}`"));
            self.drafts.problem(
                ProblemKind::Misread,
                Severity::Warning,
                span,
                detail.fix(Fix::edit(span, meant.to_string())),
            );
        }
    }
}

fn refusal(
    arguments: &Value,
    entry: &CronEntry,
    special: Option<&Value>,
) -> Option<(Option<Span>, String, &'static str)> {
    let timed = entry
        .fields
        .iter()
        .find(|field| field.as_str().is_some_and(|text| text != "*"));
    let list = entry
        .fields
        .iter()
        .find(|field| matches!(field, Value::List(_)));
    Some(match (special, timed, list) {
        (Some(special), ..)
            if special
                .as_str()
                .is_some_and(|name| !SPECIAL_TIMES.contains(&name)) =>
        {
            (
                special.span(),
                format!(
                    "`{}` is no `special_time`",
                    excerpt(special.text().as_str())
                ),
                "write reboot, hourly, daily, weekly, monthly or yearly, without `@`",
            )
        }
        (Some(_), Some(field), _) => (
            field.span(),
            "`special_time` excludes the time fields".into(),
            "keep one or the other",
        ),
        (.., Some(list)) => (
            list.span(),
            "a time field takes text, not a list".into(),
            "join the values with commas, as in `\"0,30\"`",
        ),
        _ if entry.command.is_null() => {
            (None, "there is no `job`".into(), "add the command as `job`")
        }
        _ if !arguments.get("cron_file").is_null() && arguments.get("user").is_null() => (
            arguments.get("cron_file").span(),
            "`cron_file` needs a `user`".into(),
            "add `user: root`",
        ),
        _ => return None,
    })
}

impl Tables {
    pub fn len(&self) -> usize {
        self.entries.len() + self.variables.len()
    }

    pub fn install(self, drafts: &mut Drafts) {
        let mut names = foldhash::HashMap::<_, Span>::default();
        for (table, declared, mut entry, file) in self.entries {
            let is_sure = declared.condition == Condition::None
                && declared.fate == Fate::Active
                && !table.1.contains('‹');
            let name = declared
                .name
                .clone()
                .filter(|name| is_sure && !name.contains('‹'));
            if let Some((earlier, name)) = name.and_then(|name| {
                Some((
                    names.insert((table.clone(), name.clone()), declared.span())?,
                    name,
                ))
            }) {
                let detail = say(format!(
                    "Ansible finds its line by the name `{}`, so this job overwrites an earlier one",
                    excerpt(&name)
                ));
                drafts.problem(
                    ProblemKind::NameCollision,
                    Severity::Warning,
                    declared.span(),
                    detail
                        .help("give each job a name of its own")
                        .related(earlier, "overwritten"),
                );
            }
            entry.environment = self
                .variables
                .iter()
                .filter(|(own, _)| *own == table)
                .map(|(_, line)| line.clone())
                .collect();
            match file.text() {
                name if name.is_empty() => drafts.cron_entry(&declared, &entry),
                name if name.as_str().starts_with('/') => {
                    drafts.cron_entry_in(&declared, &entry, &name)
                }
                name => drafts.cron_entry_in(&declared, &entry, &name.between("/etc/cron.d/", "")),
            }
        }
    }
}
