//! Runs lists of tasks: blocks, includes, loops and conditions.

use super::cron::Tables;
use super::loops::Iteration;
use super::plays::Use;
use super::plays::{AnsibleProject, Play, TASK_LISTS};
use super::variables::{Layer, Lookups, OMIT};
use crate::lang::eval::{self, Machine};
use crate::lang::value::{self, Flavor};
use crate::lang::{Map, Value};
use crate::model::{Condition, FileId};
use crate::read::deploy::{Declared, Drafts, Output};
use crate::text::{Reason, path};
use std::collections::BTreeSet;

const MODULES: [&str; 16] = [
    "k8s",
    "include_role",
    "import_role",
    "cron",
    "cronvar",
    "template",
    "copy",
    "lineinfile",
    "blockinfile",
    "file",
    "set_fact",
    "include_vars",
    "include",
    "include_tasks",
    "import_tasks",
    "block",
];

pub struct PlayRun<'e, 's> {
    pub ansible: &'e AnsibleProject<'s>,
    pub drafts: Drafts<'s>,
    pub machine: Machine,
    /// Weakest first. The first `inherited` come from outside the run.
    pub layers: Vec<Layer>,
    pub inherited: usize,
    /// The role's or the playbook's.
    pub directory: String,
    /// The roles that have called it, whose templates it can use.
    pub callers: Vec<String>,
    pub visited: BTreeSet<FileId>,
    pub resolving: Vec<String>,
    /// The variables that the task in hand has looked up.
    pub consulted: Vec<(String, Option<Value>)>,
    pub tables: Tables,
    pub usage: Use,
    facts: Map,
    lookups: Lookups,
}

/// What a task takes over from the blocks and includes around it.
#[derive(Clone, Default)]
pub struct Setting {
    pub declared: Declared,
    pub user: Value,
    /// Each `module_defaults`, outermost first.
    pub defaults: Vec<Value>,
    /// `no_log` keeps its arguments out of Ansible's output.
    pub is_hidden: bool,
}

impl<'e, 's> PlayRun<'e, 's> {
    pub fn new(
        ansible: &'e AnsibleProject<'s>,
        drafts: Drafts<'s>,
        mut layers: Vec<Layer>,
        usage: &Use,
    ) -> PlayRun<'e, 's> {
        let facts = Map::default();
        let inherited = layers.len();
        let machine = Machine::new(&crate::lang::jinja::ANSIBLE);
        layers.push(Layer::Inline(Value::Map(facts.clone())));

        PlayRun {
            ansible,
            drafts,
            machine,
            layers,
            inherited,
            directory: Default::default(),
            callers: Vec::new(),
            visited: Default::default(),
            resolving: Default::default(),
            consulted: Default::default(),
            tables: Default::default(),
            usage: usage.clone(),
            facts,
            lookups: Default::default(),
        }
    }

    pub fn finish(mut self) -> (Output, Lookups) {
        self.tables.install(&mut self.drafts);
        if let Some(file) = self.visited.first() {
            self.drafts
                .report_spent(&self.machine.budget, crate::model::Span::new(*file, 0..0));
        }
        (self.drafts.finish(), self.lookups)
    }

    pub fn play(&mut self, play: &Play) {
        self.directory = path::parent(self.ansible.project.tree.path(play.file)).into();
        self.visited.insert(play.file);
        self.drafts.files.note(play.file);
        let user = self.resolved(&play.body.get("become_user"));
        let defaults = vec![play.body.get("module_defaults")];
        let is_hidden = self.has_no_log(&play.body);
        let setting = Setting {
            user,
            defaults,
            is_hidden,
            ..Setting::default()
        };
        for list in TASK_LISTS.iter() {
            self.tasks(&play.body.get(list), &setting);
        }
    }

    /// With `is_optional`, nothing here is known to include the file.
    pub fn entry(&mut self, file: FileId, is_optional: bool) {
        let declared = Declared::default().under(if is_optional {
            Condition::Deployment
        } else {
            Condition::None
        });
        let Use {
            when,
            module_defaults,
            become_user,
            ..
        } = self.usage.clone();
        let setting = Setting {
            declared: declared.with_these_values(self.holds(&when)),
            user: self.resolved(&become_user),
            defaults: vec![module_defaults],
            ..Setting::default()
        };
        self.lookups.0.extend(self.consulted.drain(..));
        self.file(file, &setting);
    }

    pub fn file(&mut self, file: FileId, setting: &Setting) {
        let project = self.ansible.project;
        let source = self.drafts.files.source(file);
        let parsed = self.ansible.task_files.get(file, || {
            value::documents(&project.traced(file), Flavor::Python)
        });
        let (documents, error) = &*parsed;
        let holds_jobs = |_: &_| {
            ["cron:", "cron.d", ".timer"]
                .iter()
                .any(|mark| source.text.contains(mark))
        };
        if self.visited.insert(file)
            && let Some((span, message)) = error.clone().filter(holds_jobs)
        {
            self.drafts
                .unparsed(file, &eval::SyntaxError { span, message });
        }
        for tasks in documents.iter() {
            self.tasks(tasks, setting);
        }
    }

    fn tasks(&mut self, tasks: &Value, setting: &Setting) {
        if self.machine.budget.enter() {
            for task in tasks.items().iter() {
                self.task(task, setting);
            }
            self.machine.budget.leave();
        }
    }

    fn task(&mut self, task: &Value, outer: &Setting) {
        if let Some(name) = task.get("register").as_str() {
            self.facts.set(
                name,
                Value::unknown(name, Reason::Other("it is the result of a task"), None),
            )
        }
        let Some((module, arguments)) = module_of(task) else {
            return;
        };
        let first = task.span().unwrap_or_default();
        let mark = (self.consulted.len(), self.drafts.len() + self.tables.len());
        // The facts stay on top.
        let below_facts = self.layers.len() - 1;
        self.layers
            .insert(below_facts, Layer::Inline(task.get("vars")));
        let is_hidden = outer.is_hidden || self.has_no_log(task);
        let variable = task.at("loop_control.loop_var");
        let defaults = Vec::from_iter(
            outer
                .defaults
                .iter()
                .cloned()
                .chain(task.get("module_defaults").given()),
        );
        for (index, Iteration { item, exists }) in self.iterations(task).into_iter().enumerate() {
            let variables = Map::of(item.map(|item| (variable.as_str().unwrap_or("item"), item)));
            if let Some(name) = task.at("loop_control.index_var").as_str() {
                variables.set(name, Value::count(index));
            }
            eval::in_block(self, variables, |run| {
                let declared = outer
                    .declared
                    .clone()
                    .with_these_values(exists)
                    .with_these_values(run.holds(&task.get("when")));
                let user = run
                    .resolved(&task.get("become_user"))
                    .given()
                    .unwrap_or_else(|| outer.user.clone());
                if run.machine.budget.step() {
                    run.module(
                        &module,
                        task,
                        &arguments,
                        Setting {
                            declared: Declared {
                                calls: vec![first],
                                ..declared
                            },
                            user,
                            defaults: defaults.clone(),
                            is_hidden,
                        },
                    );
                }
                Value::Null
            });
        }
        self.layers.remove(below_facts);
        // Only what bears on a job tells one host from another.
        if self.drafts.len() + self.tables.len() > mark.1 || module == "set_fact" {
            self.lookups
                .0
                .extend(self.consulted[mark.0..].iter().cloned());
        }
        self.consulted.truncate(mark.0);
    }

    /// One that depends on something unknown may well be on.
    fn has_no_log(&mut self, task: &Value) -> bool {
        let switch = self.resolved(&task.get("no_log"));
        switch.is_unknown() || super::cron::is_yes(&switch)
    }

    fn module(&mut self, module: &str, task: &Value, written: &Value, setting: Setting) {
        if module == "block" {
            self.tasks(&task.get("block"), &setting);
            let after_failure = Setting {
                declared: setting.declared.clone().under(Condition::Alternative),
                ..setting.clone()
            };
            self.tasks(&task.get("rescue"), &after_failure);
            return self.tasks(&task.get("always"), &setting);
        }
        let mut given = self.resolved(written);
        // All the arguments may come from one variable, which has no key as the `file` of an include has none.
        if module.starts_with("cron")
            && let Some(whole) = given.get("file").given()
            && given.length() == Some(1)
        {
            given = whole;
        }
        let defaults = setting
            .defaults
            .iter()
            .flat_map(Value::entries)
            .rfind(|(name, _)| short_name(name.as_str()) == module);
        let defaults = defaults
            .map(|(_, arguments)| self.resolved(&arguments).entries())
            .unwrap_or_default();
        let arguments: Map = defaults
            .into_iter()
            .chain(given.entries())
            .filter(|(_, value)| value.as_str() != Some(OMIT))
            .collect();
        let arguments = Value::Map(arguments);
        let is_skipped = setting.declared.fate != crate::model::Fate::Active;
        if setting.is_hidden {
            for key in ["job", "value"] {
                eval::mark_hidden(self.drafts.project.tree, &arguments.get(key));
            }
        }
        match module {
            "cron" | "cronvar" if given.as_map().is_none() => {}
            "cron" | "cronvar" => self.cron(module, &arguments, setting),
            "k8s" => self.object(&arguments, &setting),
            "include_role" | "import_role" if task.get("vars").is_map() => {
                self.helper_role(&arguments, &setting)
            }
            "include_role" | "import_role" => {}
            "set_fact" | "include_vars" if is_skipped => {}
            "set_fact" => {
                for (name, value) in arguments.entries() {
                    if setting.is_hidden {
                        eval::mark_hidden(self.drafts.project.tree, &value);
                    }
                    let is_sure = setting.declared.condition == Condition::None;
                    let earlier =
                        (!is_sure).then(|| eval::Host::variable(self, name.as_str(), None));
                    self.facts
                        .insert(name, Value::either([value].into_iter().chain(earlier)));
                }
            }
            "include_vars" => self
                .source(&arguments.get("file"), "vars")
                .into_iter()
                .for_each(|file| {
                    self.facts
                        .extend(&super::plays::parse(self.ansible.project, file))
                }),
            "include" | "include_tasks" | "import_tasks" => {
                let beside = setting.declared.span().file;
                let found = arguments.get("file").known_text().and_then(|name| {
                    self.ansible.find(
                        name,
                        &[path::parent(self.ansible.project.tree.path(beside))],
                    )
                });
                if let Some(file) = found.or_else(|| self.source(&arguments.get("file"), "tasks")) {
                    self.file(file, &setting);
                }
            }
            _ => {
                let first_draft = self.drafts.len();
                self.place_file(module, &arguments, &setting.declared);
                if setting.is_hidden {
                    self.drafts.hide_since(first_draft);
                }
            }
        }
    }

    /// The file that a module's `src` names.
    pub fn source(&self, name: &Value, subdirectory: &str) -> Option<FileId> {
        let beside_playbook = self.usage.playbook.map_or(self.directory.as_str(), |file| {
            path::parent(self.ansible.project.tree.path(file))
        });
        let [own, of_play] = [&self.directory, beside_playbook]
            .map(|directory| format!("{directory}/{subdirectory}"));
        let of_callers = Vec::from_iter(
            self.callers
                .iter()
                .rev()
                .map(|role| format!("{role}/{subdirectory}")),
        );
        let mut directories = vec![own.as_str(), &self.directory];
        directories.extend(
            of_callers
                .iter()
                .map(String::as_str)
                .chain([of_play.as_str(), beside_playbook]),
        );
        self.ansible.find(name.scalar()?, &directories)
    }
}

pub fn short_name(name: &str) -> &str {
    let collections = [
        "ansible.builtin.",
        "ansible.legacy.",
        "community.general.",
        "kubernetes.core.",
        "community.kubernetes.",
    ];
    collections
        .iter()
        .fold(name, |name, prefix| name.trim_start_matches(prefix))
}

/// The module, if it can bear on jobs, with its arguments as a map however they are written.
pub fn module_of(task: &Value) -> Option<(String, Value)> {
    let (name, given) = task.entries().into_iter().find_map(|(key, value)| {
        let (name, value) = match (key.as_str(), value.scalar()) {
            ("action", Some(line)) => line
                .as_str()
                .split_once(' ')
                .map(|(name, rest)| (name.to_owned(), line.part(rest).into()))?,
            (name, _) => (name.to_owned(), value),
        };
        let name = short_name(&name);
        MODULES.contains(&name).then(|| (name.to_owned(), value))
    })?;
    let arguments = given.scalar().map_or_else(
        || given.as_map().map(Map::copy).unwrap_or_default(),
        super::key_values::parse,
    );
    arguments.extend(&task.get("args"));
    Some((name, Value::Map(arguments)))
}
