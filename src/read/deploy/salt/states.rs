//! The states that make jobs: `cron.present`, `cron.env_present`, `cron.file` and `file.managed`.

use super::render::SaltRenderer;
use crate::lang::eval;
use crate::lang::{Map, Value};
use crate::model::{Condition, Fate, FileId, FileKind, Place};
use crate::model::{Misreading, ProblemKind, Refusal};
use crate::read::deploy::declared::variable_line;
use crate::read::deploy::{CronEntry, Declared, FileSpec};
use crate::text::{Reason, Traced};

const FIELDS: [&str; 5] = ["minute", "hour", "daymonth", "month", "dayweek"];

const ARGUMENTS: &[&str] = &[
    "name",
    "user",
    "minute",
    "hour",
    "daymonth",
    "month",
    "dayweek",
    "comment",
    "commented",
    "identifier",
    "special",
];
/// What every state takes. Each requisite also has forms that end in `_in`, `_any` or `_all`.
const COMMON_ARGUMENTS: [&str; 29] = [
    "require",
    "watch",
    "prereq",
    "onchanges",
    "onfail",
    "use",
    "listen",
    "names",
    "order",
    "onlyif",
    "unless",
    "creates",
    "check_cmd",
    "retry",
    "parallel",
    "failhard",
    "fire_event",
    "reload_modules",
    "reload_grains",
    "reload_pillar",
    "runas",
    "runas_password",
    "umask",
    "saltenv",
    "aggregate",
    "state_verbose",
    "state_output",
    "test",
    "no_log",
];

fn is_argument(name: &str) -> bool {
    let plain = ["_in", "_any", "_all", "_stop"]
        .iter()
        .find_map(|end| name.strip_suffix(end));
    ARGUMENTS.contains(&name) || COMMON_ARGUMENTS.contains(&plain.unwrap_or(name))
}

/// `random`, or a range such as `10:40` to draw from.
fn is_random(text: &str) -> bool {
    let is_range = text
        .split_once(':')
        .is_some_and(|(low, high)| low.parse::<u8>().is_ok() && high.parse::<u8>().is_ok());
    is_range || text.starts_with("random")
}

struct State {
    function: String,
    arguments: Value,
    declared: Declared,
}

/// `cron.present: [...]`, `cron: [present, ...]` and the bare `cron.present`.
fn states_in(data: &Value, text: &Traced) -> Vec<State> {
    let conditions = Vec::from_iter(text.map().conditional_places());
    let mut states = Vec::new();
    for (id, body) in data.entries() {
        let calls = body.scalar().map_or_else(
            || body.entries(),
            |function| vec![(function.clone().into(), Value::Null)],
        );
        for (module, items) in calls {
            let function = items
                .items()
                .iter()
                .find_map(Value::as_str)
                .map_or(module.as_str().into(), |name| {
                    format!("{}.{name}", module.as_str())
                });
            let arguments = arguments_in(&items);
            if arguments.get("name").is_none() {
                arguments.insert(Traced::glue("name").into(), Value::Text(id.clone()));
            }
            let Some(span) = module.span() else { continue };
            let last = arguments
                .values()
                .iter()
                .filter_map(Value::span)
                .filter(|part| part.file == span.file && part.start > span.start)
                .max();
            let start = id
                .span()
                .filter(|own| own.file == span.file && own.start < span.start)
                .unwrap_or(span);
            let branch = conditions
                .iter()
                .find(|(place, _)| place.holds(span))
                .map_or(Condition::None, |(_, branch)| (*branch).into());
            let declared = Declared {
                name: Some(id.as_str().into()),
                ..Declared::at(start.to(last.unwrap_or(span)))
            }
            .under(branch);
            states.push(State {
                function,
                arguments: Value::Map(arguments),
                declared,
            });
        }
    }
    states
}

/// Salt refuses an argument that comes twice, so such values are from different branches of a condition.
fn arguments_in(items: &Value) -> Map {
    let arguments = Map::default();
    for (name, value) in items.items().iter().flat_map(Value::entries) {
        let earlier = arguments.get(name.as_str());
        arguments.insert(name, Value::either(earlier.into_iter().chain([value])));
    }
    arguments
}

impl SaltRenderer<'_> {
    pub fn states(&mut self, file: FileId) {
        let states = self.all_states(file);
        self.notice_shared_commands(&states);
        for State {
            function,
            arguments,
            declared,
        } in &states
        {
            match function.as_str() {
                "cron.present" => self.cron(arguments, declared.clone(), &states),
                "cron.file" => {
                    let text = self.content(arguments, &arguments.get("name"));
                    if let Some(text) = text {
                        self.drafts.add(
                            &Declared {
                                name: None,
                                ..declared.clone()
                            },
                            FileKind::Crontab(Place::Installed),
                            "crontab",
                            text,
                        )
                    }
                }
                "file.managed" | "file.append" => self.file(
                    arguments,
                    &Declared {
                        name: None,
                        ..declared.clone()
                    },
                    function == "file.append",
                ),
                _ => {}
            }
        }
    }

    fn notice_shared_commands(&mut self, states: &[State]) {
        let mut seen = foldhash::HashMap::default();
        for State {
            function,
            arguments,
            declared,
        } in states
        {
            let is_sure = declared.condition == Condition::None && declared.fate == Fate::Active;
            let command = arguments.get("name").text();
            let user = arguments
                .get("user")
                .given()
                .unwrap_or("root".into())
                .text();
            let is_known =
                !command.has_hole() && !user.has_hole() && arguments.get("identifier").is_null();
            if function != "cron.present" || !is_sure || !is_known {
                continue;
            }
            if let Some(earlier) = seen.insert(
                (user.as_str().to_owned(), command.as_str().to_owned()),
                declared.span(),
            ) {
                self.drafts.problem(
                    declared.span(),
                    ProblemKind::Misread(Misreading::SharedCommand { earlier }),
                );
            }
        }
    }

    /// With those that other values would give.
    fn all_states(&mut self, file: FileId) -> Vec<State> {
        self.looks_for_switches = true;
        let mut text = self.text_of(file);
        self.looks_for_switches = false;
        // A branch that does not run must not cost the file its answer.
        if self.machine.budget.spent().is_some() {
            self.machine = eval::Machine::new(self.machine.language);
            text = self.text_of(file);
        }
        let mut states = states_in(&self.data(file, &text), &text);
        let Some(flipped) = eval::with_switches_flipped(self, |run| run.text_of(file)) else {
            return states;
        };
        let identity = |state: &State| (state.declared.span().start, state.function.clone());
        let known = Vec::from_iter(states.iter().map(identity));
        let others = states_in(&self.data(file, &flipped), &flipped);
        for state in others
            .into_iter()
            .filter(|state| !known.contains(&identity(state)))
        {
            states.push(State {
                declared: state.declared.with_fate(Fate::SwitchedOff),
                ..state
            });
        }
        states
    }

    fn cron(&mut self, arguments: &Value, mut declared: Declared, all: &[State]) {
        let field = |name: &str| match arguments.as_map().and_then(|map| map.get(name)) {
            Some(value) if value.as_str().is_some_and(is_random) => {
                Value::unknown(name, Reason::Random, value.span())
            }
            // Jinja prints this for a value that is not there.
            Some(value) if value.is_null() || value.as_str() == Some("None") => {
                Value::unknown(name, Reason::Unset, Some(declared.span()))
            }
            value => value.unwrap_or_default(),
        };
        let user = |arguments: &Value| arguments.get("user").given().unwrap_or("root".into());
        let variables = all.iter().filter(|state| {
            state.function == "cron.env_present"
                && user(&state.arguments).equals(&user(arguments)) != Some(false)
        });
        let line = |state: &State| {
            variable_line(
                &state.arguments.get("name").text(),
                &state.arguments.get("value"),
            )
        };
        let entry = CronEntry {
            fields: FIELDS.map(field),
            special: arguments
                .get("special")
                .given()
                .map(|special| special.text()),
            user: arguments.get("user"),
            command: arguments.get("name"),
            environment: variables.map(line).collect(),
        };
        if arguments.get("commented").is_filled() == Some(true) {
            declared = declared.with_fate(Fate::Inactive(
                "Salt comments it out, because of `commented`".into(),
            ));
        }
        let unknown = arguments
            .entries()
            .into_iter()
            .find(|(key, _)| !key.has_hole() && !is_argument(key.as_str()));
        if let Some((key, _)) = unknown
            && !declared.fate.is_absent()
        {
            declared = self.drafts.refuse(
                declared,
                key.span(),
                Refusal::SaltArgument {
                    name: key.as_str().into(),
                    known: ARGUMENTS,
                },
            );
        }
        self.drafts.cron_entry(&declared, &entry);
    }

    fn content(&mut self, arguments: &Value, source: &Value) -> Option<Traced> {
        let file = source
            .as_list()
            .iter()
            .find_map(|source| self.find(source))?;
        let text = self.drafts.take(file);
        let variables = Map::default();
        for key in ["defaults", "context"].iter() {
            variables.extend(&arguments.get(key));
        }
        if arguments.get("template").is_null() {
            Some(text)
        } else {
            self.render(file, variables)
        }
    }

    fn file(&mut self, arguments: &Value, declared: &Declared, is_fragment: bool) {
        // Salt reads the digits of a mode as octal, whether or not they are quoted.
        let mode = arguments.get("mode").text().into();
        let spec = FileSpec {
            is_fragment,
            ..FileSpec::at(&arguments.get("name")).with_access(&mode, &arguments.get("user"))
        };
        if let Some(lines) = arguments
            .get("contents")
            .given()
            .or(arguments.get("text").given())
        {
            let text = Traced::join(
                &Vec::from_iter(lines.as_list().iter().map(Value::text)),
                &Traced::glue("\n"),
            );
            return self.drafts.written_file(
                declared,
                spec,
                if text.as_str().ends_with('\n') {
                    text
                } else {
                    text.between("", "\n")
                },
            );
        }
        let source = arguments
            .get("source")
            .as_list()
            .iter()
            .find_map(|source| self.find(source));
        let content = self
            .drafts
            .kind_at(&spec.path)
            .and_then(|_| self.content(arguments, &arguments.get("source")));
        self.drafts.file(
            declared,
            FileSpec {
                source,
                is_template: !arguments.get("template").is_null(),
                ..spec
            },
            |_| content,
        );
    }
}
