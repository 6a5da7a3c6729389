//! What a class learns from the rest of the project: its arguments, and the variables of other classes.
//!
//! Each answer is worked out once, by a run of its own that lies one step further from the target. The distance is
//! part of the question, so classes that refer to each other come to an end, and no answer depends on who asked first.

use super::compiler::{Compiler, Purpose};
use super::environment::Environment;
use crate::lang::eval::{self, Reach};
use crate::lang::puppet::Kind;
use crate::lang::{Map, Value};
use crate::model::{FileId, Form};
use crate::read::deploy::Drafts;
use crate::read::deploy::cache::Cache;
use crate::text::budget::Budget;
use crate::text::{Hole, Reason};

/// A class is run for no more sets of arguments than this. More are reported.
pub const MOST_USES: usize = 2_000;
/// How many steps from the target arguments and variables are followed.
const FARTHEST_USE: usize = 3;
const FARTHEST_VARIABLE: usize = 5;

pub type Uses = Vec<(Map, Reach)>;

/// By class and distance, each with the files that it was read from.
type Answers<T> = Cache<(String, usize), (T, Vec<FileId>)>;

#[derive(Default)]
pub struct Known {
    uses: Answers<Uses>,
    variables: Answers<Map>,
}

/// Templates can change a map in place, so no run gets the shared one.
pub fn own_copy(map: &Map) -> Map {
    map.with_values(Value::deep_copy)
}

impl<'e, 's> Compiler<'e, 's> {
    fn ask<T: Clone>(
        &self,
        all: &Answers<T>,
        class: &str,
        distance: usize,
        work: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let environment = self.environment;
        let answer = all.get((class.into(), distance), || {
            let mut run = Compiler::new(
                environment,
                Drafts::new(environment.project, Form::Puppet, environment.project_root),
            );
            run.distance = distance;
            run.purpose = Purpose::Variables;
            run.machine.budget = Budget::nested();
            (work(&mut run), run.drafts.files.asked())
        });
        self.drafts.files.note_all(&answer.1);
        answer.0.clone()
    }

    /// The distinct sets of arguments that the project gives a class. `include` gives an empty one.
    pub fn arguments_of(&mut self, class: &str) -> Uses {
        if self.distance >= FARTHEST_USE || !self.environment.is_used(class) {
            return vec![Default::default()];
        }
        let uses = self.ask(
            &self.environment.known.uses,
            class,
            self.distance + 1,
            |run| run.find_uses(class),
        );
        uses.iter()
            .map(|(arguments, reach)| (own_copy(arguments), *reach))
            .collect()
    }

    fn find_uses(&mut self, class: &str) -> Uses {
        let environment = self.environment;
        self.purpose = Purpose::Arguments(class.into());
        for &file in environment.users_of(class).iter() {
            let parsed = environment.parsed(file);
            let Ok(manifest) = &*parsed else { continue };
            self.drafts.files.note(file);
            eval::in_call(self, Map::default(), |run| eval::eval(run, &manifest.top));
            for user in manifest
                .definitions
                .iter()
                .filter(|user| Environment::declares_class(&user.code.body, class))
            {
                let uses = if user.kind == Kind::Class {
                    self.arguments_of(&user.name)
                } else {
                    vec![Default::default()]
                };
                for (arguments, _) in uses.iter() {
                    self.instantiate(user, None, arguments);
                }
            }
        }
        let mut all = std::mem::take(&mut self.found_arguments);
        let mut seen = foldhash::HashSet::default();
        if all.len() > 1 {
            let text = |arguments: &Map| Value::Map(arguments.clone()).text().into_parts().0;
            all.retain(|(arguments, _)| seen.len() <= MOST_USES && seen.insert(text(arguments)));
        }
        if all.is_empty() {
            vec![Default::default()]
        } else {
            all
        }
    }

    /// The variables of a class, or under the empty name those of the top scope. Copy what is taken from them.
    pub fn scope(&mut self, class: &str) -> Map {
        if let Some(variables) = self.scopes.get(class) {
            return variables.clone();
        }
        let known = &self.environment.known.variables;
        let variables = match class {
            "" => self.ask(known, class, FARTHEST_VARIABLE, Compiler::run_top_scope),
            _ if self.distance >= FARTHEST_VARIABLE => Map::default(),
            _ => self.ask(known, class, self.distance + 1, |run| run.run_class(class)),
        };
        self.scopes.insert(class.into(), variables.clone());
        variables
    }

    fn run_top_scope(&mut self) -> Map {
        let variables = Map::default();
        let environment = self.environment;
        self.scopes.insert(String::new(), variables.clone());
        for &file in &environment.site_files {
            if let Ok(manifest) = &*environment.parsed(file) {
                eval::in_call(self, variables.clone(), |run| {
                    eval::eval(run, &manifest.top)
                });
            }
        }
        variables
    }

    fn run_class(&mut self, class: &str) -> Map {
        let arguments = match &self.arguments_of(class)[..] {
            [(only, _)] => only.clone(),
            _ => Map::default().with_rest(Some(Hole::new(
                "",
                Reason::Other("its class is declared in several ways"),
                None,
            ))),
        };
        self.with_definition(Kind::Class, class, |run, definition| {
            run.instantiate(definition, None, &arguments)
        });
        self.scopes.remove(class).unwrap_or_default()
    }
}
