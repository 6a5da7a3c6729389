//! The `cron` module: entries in a user's crontab or in a file of `cron.d`.

use super::tasks::{PlayRun, Setting};
use crate::lang::Value;
use crate::model::{AnsibleRefusal, Condition, Fate, Misreading, ProblemKind, Refusal, Span};
use crate::read::deploy::{CronEntry, Declared, Drafts};
use crate::text::Traced;

const FIELDS: [&[&str]; 5] = [
    &["minute"],
    &["hour"],
    &["day", "dom"],
    &["month"],
    &["weekday", "dow"],
];
const PARAMETERS: &[&str] = &[
    "name",
    "job",
    "minute",
    "hour",
    "day",
    "month",
    "weekday",
    "special_time",
    "user",
    "state",
    "cron_file",
    "disabled",
    "env",
    "backup",
    "insertafter",
    "insertbefore",
    "dom",
    "dow",
    "value",
];
const SPECIAL_TIMES: [&str; 7] = [
    "annually", "daily", "hourly", "monthly", "reboot", "weekly", "yearly",
];

/// The crontab that an entry goes into.
#[derive(Clone)]
enum Table {
    /// By its path, or its name in `cron.d`.
    File(Traced),
    OfUser(Traced),
}

impl Table {
    fn of(arguments: &Value, user: &Value) -> Table {
        match arguments.get("cron_file").text() {
            file if !file.is_empty() => Table::File(file),
            _ if user.text().is_empty() => Table::OfUser(Traced::glue("root")),
            _ => Table::OfUser(user.text()),
        }
    }

    fn name(&self) -> &Traced {
        match self {
            Table::File(name) | Table::OfUser(name) => name,
        }
    }

    fn identity(&self) -> (std::mem::Discriminant<Table>, String) {
        (std::mem::discriminant(self), self.name().as_str().into())
    }
}

struct Entry {
    table: Table,
    name: Traced,
    declared: Declared,
    line: CronEntry,
}

/// The module puts variables at the top of a table, so entries wait until all of them are known.
#[derive(Default)]
pub struct Tables {
    entries: Vec<Entry>,
    variables: Vec<(Table, Traced)>,
}

pub fn is_yes(value: &Value) -> bool {
    matches!(
        value.text().as_str().to_lowercase().as_str(),
        "true" | "yes" | "on" | "1"
    )
}

fn first_given(arguments: &Value, names: &[&str]) -> Value {
    names
        .iter()
        .find_map(|name| arguments.get(name).given())
        .unwrap_or_default()
}

impl PlayRun<'_, '_> {
    /// `cron` or `cronvar`.
    pub fn cron(&mut self, module: &str, arguments: &Value, setting: Setting) {
        let name = arguments.get("name").text();
        let command = first_given(arguments, &["job", "value"]);
        // The module takes an empty `user` as none.
        let named = arguments.get("user").given();
        let named = named.filter(|user| user.as_str() != Some(""));
        let user = named.unwrap_or(setting.user);
        let table = Table::of(arguments, &user);
        let is_present = arguments
            .get("state")
            .equals(&"absent".into())
            .map(|is_absent| !is_absent);
        let mut declared = setting
            .declared
            .provided(is_present, "its task has `state: absent`");
        if module == "cronvar" || is_yes(&arguments.get("env")) {
            if declared.fate == Fate::Active {
                let line = Traced::join(
                    [&name, &command.text().between("\"", "\"")],
                    &Traced::glue("="),
                );
                self.tables.variables.push((table, line));
            }
            return;
        }
        if is_yes(&arguments.get("disabled")) {
            declared = declared.with_fate(Fate::Inactive(
                "Ansible comments it out, because of `disabled`".into(),
            ));
        }
        let at_reboot = || is_yes(&arguments.get("reboot")).then(|| "reboot".into());
        let special = arguments.get("special_time").given().or_else(at_reboot);
        let line = CronEntry {
            fields: FIELDS.map(|names| first_given(arguments, names)),
            special: special.as_ref().map(|name| name.text().between("@", "")),
            user,
            command,
            environment: Vec::new(),
        };
        if !declared.fate.is_absent() {
            for field in line.fields.iter() {
                self.notice_octal(field);
            }
            let refused = refusal_of_arguments(arguments)
                .or_else(|| refusal(arguments, &line, special.as_ref()));
            if let Some((span, refusal)) = refused {
                declared = self
                    .drafts
                    .refuse(declared, span, Refusal::Ansible(refusal));
            }
        }
        declared.name = (!name.is_empty()).then(|| name.as_str().into());
        self.tables.entries.push(Entry {
            table,
            name,
            declared,
            line,
        });
    }

    fn notice_octal(&mut self, field: &Value) {
        let (&Value::Number(read, ..), Some(span)) = (field, field.span()) else {
            return;
        };
        let written = self.ansible.project.tree.source(span.file).slice(span);
        if let Ok(meant) = written.parse::<f64>()
            && meant != read
            && written.starts_with('0')
        {
            self.drafts.problem(
                span,
                ProblemKind::Misread(Misreading::Octal { read, meant }),
            );
        }
    }
}

/// What the module's own table of parameters turns away.
fn refusal_of_arguments(arguments: &Value) -> Option<(Option<Span>, AnsibleRefusal)> {
    let entries = arguments.entries();
    if entries.iter().any(|(key, _)| key.has_hole()) {
        return None;
    }
    // Words without `=` are kept under `file`, which says nothing about the parameters.
    let is_unknown = |key: &str| !PARAMETERS.contains(&key) && key != "file";
    if let Some((key, _)) = entries.iter().find(|(key, _)| is_unknown(key.as_str())) {
        return Some((
            key.span(),
            AnsibleRefusal::UnknownParameter {
                name: key.as_str().into(),
                known: PARAMETERS,
            },
        ));
    }
    let state = arguments.get("state");
    if let Some(word) = state.as_str()
        && !matches!(word, "present" | "absent")
    {
        return Some((state.span(), AnsibleRefusal::UnknownState(word.into())));
    }
    let file = arguments.get("cron_file");
    if file.as_str() == Some("/etc/crontab") {
        return Some((file.span(), AnsibleRefusal::SystemCrontab));
    }
    let has_name = entries
        .iter()
        .any(|(key, _)| matches!(key.as_str(), "name" | "file"));
    (!has_name).then_some((None, AnsibleRefusal::NoName))
}

fn refusal(
    arguments: &Value,
    entry: &CronEntry,
    special: Option<&Value>,
) -> Option<(Option<Span>, AnsibleRefusal)> {
    // A `special_time` that is not known may be `omit`.
    if let Some(special) = special
        && let Some(name) = special.as_str()
    {
        if !SPECIAL_TIMES.contains(&name) {
            return Some((
                special.span(),
                AnsibleRefusal::UnknownSpecialTime(name.into()),
            ));
        }
        if let Some(timed) = entry
            .fields
            .iter()
            .find(|field| field.as_str().is_some_and(|text| text != "*"))
        {
            return Some((timed.span(), AnsibleRefusal::SpecialTimeWithFields));
        }
    }
    if let Some(list) = entry.fields.iter().find(|field| field.is_list()) {
        return Some((list.span(), AnsibleRefusal::ListAsField));
    }
    if entry.command.is_null() {
        return Some((None, AnsibleRefusal::NoJob));
    }
    let file = arguments.get("cron_file");
    (!file.is_null() && arguments.get("user").is_null())
        .then(|| (file.span(), AnsibleRefusal::FileWithoutUser))
}

impl Entry {
    /// Whether it is sure to be written, under a known name and to a known table.
    fn is_certain(&self) -> bool {
        let is_deployed =
            self.declared.condition == Condition::None && self.declared.fate == Fate::Active;
        is_deployed
            && !self.name.is_empty()
            && !self.name.has_hole()
            && !self.table.name().has_hole()
    }
}

impl Tables {
    pub fn len(&self) -> usize {
        self.entries.len() + self.variables.len()
    }

    pub fn install(self, drafts: &mut Drafts) {
        self.notice_collisions(drafts);
        for Entry {
            table,
            declared,
            mut line,
            ..
        } in self.entries
        {
            let variables = self
                .variables
                .iter()
                .filter(|(own, _)| own.identity() == table.identity());
            line.environment = variables.map(|(_, line)| line.clone()).collect();
            match table {
                Table::OfUser(_) => drafts.cron_entry(&declared, &line),
                Table::File(path) if path.as_str().starts_with('/') => {
                    drafts.cron_entry_in(&declared, &line, &path)
                }
                Table::File(name) => {
                    drafts.cron_entry_in(&declared, &line, &name.between("/etc/cron.d/", ""))
                }
            }
        }
    }

    fn notice_collisions(&self, drafts: &mut Drafts) {
        let mut places = foldhash::HashMap::default();
        for entry in self.entries.iter().filter(|entry| entry.is_certain()) {
            let span = entry.declared.span();
            if let Some(earlier) =
                places.insert((entry.table.identity(), entry.name.as_str()), span)
            {
                drafts.problem(
                    span,
                    ProblemKind::NameCollision {
                        name: entry.name.as_str().into(),
                        earlier,
                    },
                );
            }
        }
    }
}
