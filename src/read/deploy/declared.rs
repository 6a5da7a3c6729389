//! What a tool declares: where and under which conditions, and the files and crontab entries that it asks for.

use crate::lang::Value;
use crate::lang::eval::Reach;
use crate::model::*;
use crate::text::{Origin, Traced};

/// Where and under which circumstances something is declared.
#[derive(Debug, Clone, Default)]
pub struct Declared {
    /// Outermost first.
    pub calls: Vec<Span>,
    pub name: Option<String>,
    pub condition: Condition,
    pub fate: Fate,
    /// It overrides the form of the tool.
    pub form: Option<Form>,
}

impl Declared {
    pub fn at(span: Span) -> Declared {
        Declared {
            calls: vec![span],
            ..Declared::default()
        }
    }

    pub fn then(&self, span: Span) -> Declared {
        Declared {
            calls: self.calls.iter().copied().chain([span]).collect(),
            ..self.clone()
        }
    }

    pub fn with_fate(mut self, fate: Fate) -> Declared {
        self.fate.meet(fate);
        self
    }

    pub fn absent(self, reason: &'static str) -> Declared {
        self.with_fate(Fate::Absent(reason.into()))
    }

    pub fn under(self, condition: Condition) -> Declared {
        Declared {
            condition: self.condition.max(condition),
            ..self
        }
    }

    /// What a condition that is true, false or not known makes of it.
    pub fn provided(self, holds: Option<bool>, otherwise: &'static str) -> Declared {
        match holds {
            Some(true) => self,
            Some(false) => self.absent(otherwise),
            None => self.under(Condition::Deployment),
        }
    }

    /// Like `provided`, for a condition that other values may change.
    pub fn with_these_values(self, holds: Option<bool>) -> Declared {
        if holds == Some(false) {
            self.with_fate(Fate::SwitchedOff)
        } else {
            self.provided(holds, "")
        }
    }

    pub fn reached(self, reach: Reach) -> Declared {
        match reach {
            Reach::Sure => self,
            Reach::Maybe => self.under(Condition::Deployment),
            Reach::Instead => self.under(Condition::Alternative),
            Reach::Skipped => self.with_fate(Fate::SwitchedOff),
        }
    }

    /// The innermost call site.
    pub fn span(&self) -> Span {
        self.calls.last().copied().unwrap_or_default()
    }
}

/// A file that a tool puts on its target.
#[derive(Default, Clone)]
pub struct FileSpec {
    pub path: Traced,
    /// The file of the project that it is copied or rendered from.
    pub source: Option<FileId>,
    pub is_template: bool,
    pub mode: Option<u32>,
    pub owner: Option<String>,
    /// It is added to a file that others write too.
    pub is_fragment: bool,
}

impl FileSpec {
    pub fn at(path: &Value) -> FileSpec {
        FileSpec {
            path: path.text(),
            ..FileSpec::default()
        }
    }

    /// A file in this directory.
    pub fn within(&self, name: &str, source: FileId) -> FileSpec {
        let slash = if self.path.as_str().ends_with('/') {
            ""
        } else {
            "/"
        };
        FileSpec {
            path: self.path.between("", &format!("{slash}{name}")),
            source: Some(source),
            ..self.clone()
        }
    }

    /// From a mode and an owner as tools write them. A number has already been read as octal.
    pub fn with_access(self, mode: &Value, owner: &Value) -> FileSpec {
        let mode = match mode {
            Value::Number(number, ..) => Some(*number as u32),
            _ => mode
                .as_str()
                .and_then(|digits| u32::from_str_radix(digits, 8).ok()),
        };
        FileSpec {
            mode,
            owner: owner.as_str().map(Into::into),
            ..self
        }
    }
}

/// One line that a tool adds to a crontab. A field that is null is `*`.
#[derive(Default)]
pub struct CronEntry {
    pub fields: [Value; 5],
    /// With its `@`. It takes the place of the fields.
    pub special: Option<Traced>,
    pub user: Value,
    pub command: Value,
    /// Whole lines above it.
    pub environment: Vec<Traced>,
}

/// `NAME=value`, as the tools write it that put an empty value in quotes.
pub fn variable_line(name: &Traced, value: &Value) -> Traced {
    let text = value.text();
    let text = if text.is_empty() {
        text.between("\"", "\"")
    } else {
        text
    };
    Traced::join([name, &text], &Traced::glue("="))
}

impl CronEntry {
    /// One text per alternative of its schedule.
    pub fn lines(&self, declared: Span) -> Vec<Traced> {
        let or_implied = |value: &Value, default| {
            if value.is_null() {
                Traced::of(default, Origin::Implied(declared))
            } else {
                value.text()
            }
        };
        let blank = Traced::glue(" ");
        let schedules = Value::lift(&self.fields, &mut |fields| {
            Traced::join(
                &Vec::from_iter(fields.iter().map(|field| or_implied(field, "*").trim())),
                &blank,
            )
            .into()
        });
        let schedules = self.special.clone().map_or(schedules, Value::from);
        let line = |schedule: &Value| {
            let job = Traced::join(
                [
                    &schedule.text(),
                    &or_implied(&self.user, "root"),
                    &self.command.text().trim(),
                ],
                &blank,
            );
            Traced::join(self.environment.iter().chain([&job]), &Traced::glue("\n"))
                .between("", "\n")
        };
        schedules.alternatives().iter().map(line).collect()
    }
}

pub fn as_alternative(declared: &Declared, index: usize, all: usize) -> Declared {
    match (all, index) {
        (1, _) => declared.clone(),
        (_, 0) => declared.clone().under(Condition::Deployment),
        _ => declared.clone().under(Condition::Alternative),
    }
}

/// Whether a destination is a directory, by its name alone.
pub fn is_surely_directory(destination: &str) -> bool {
    let name = destination.rsplit('/').next().unwrap_or(destination);
    let is_of_cron = name
        .strip_prefix("cron.")
        .is_some_and(|kind| kind == "d" || kind.ends_with("ly"));
    is_of_cron || matches!(name, "" | "." | "bin" | "sbin" | "crontabs" | "system")
}
