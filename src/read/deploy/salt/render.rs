//! Salt's Jinja: imports, the pillar and the execution modules that templates call.

use crate::lang::eval::{self, Callee, Directive, Expr, Host, Invocation, Machine, SyntaxError};
use crate::lang::jinja::BlockLines;
use crate::lang::value::{self, Flavor};
use crate::lang::{Map, Value, jinja};
use crate::model::{FileId, Span};
use crate::read::deploy::{Drafts, speaks_of_jobs};
use crate::text::{FileTree, Hole, Reason, Traced, path};

pub struct SaltRenderer<'s> {
    pub drafts: Drafts<'s>,
    pub machine: Machine,
    pub reads_pillar: bool,
    /// Branches that do not run are tried, to find states that are switched off.
    pub looks_for_switches: bool,
    pillar: Map,
    state_file: &'s str,
}

/// `{% import_yaml FILE as NAME %}` and `{% load_yaml as NAME %}` in the words that plain Jinja has.
fn in_plain_jinja(source: &Traced) -> Traced {
    let text = source.as_str();
    let mut plain = Traced::default();
    let mut done = 0;
    for (at, _) in text.match_indices("{%") {
        if at < done {
            continue;
        }
        let Some((inner, _)) = text[at + 2..].split_once("%}") else {
            continue;
        };
        let tag = inner.trim_matches(['-', '+']).trim();
        let (word, rest) = tag.split_once(' ').unwrap_or((tag, ""));
        let replacement = match (word, rest.rsplit_once("as ")) {
            ("import_yaml" | "import_json", Some((file, name))) => source
                .part(file)
                .between(&format!("set {name} = include("), ") | load_yaml"),
            ("import_text", Some((file, name))) => source
                .part(file)
                .between(&format!("set {name} = include("), ")"),
            ("load_yaml" | "load_json", Some((_, name))) => {
                Traced::glue(&format!("set {name} | load_yaml"))
            }
            ("endload", _) => Traced::glue("endset"),
            _ => continue,
        };
        let range = crate::text::range_in(text, tag);
        plain.push(&source.slice(done..range.start));
        plain.push(&replacement);
        done = range.end;
    }
    plain.push(&source.slice(done..text.len()));
    plain
}

impl<'s> SaltRenderer<'s> {
    pub fn new(drafts: Drafts<'s>, file: FileId, pillar: Map) -> SaltRenderer<'s> {
        let state_file = drafts.project.tree.path(file);
        SaltRenderer {
            drafts,
            machine: Machine::new(&jinja::SALT),
            reads_pillar: false,
            looks_for_switches: false,
            // A key that the project's pillar lacks may come from another source.
            pillar: pillar.with_rest(Some(Hole::new("", Reason::Unset, None))),
            state_file,
        }
    }

    /// A file by its path from the root of the states, which is one of the directories above the state file.
    pub fn find(&self, reference: &Value) -> Option<FileId> {
        let name = reference
            .as_str()?
            .trim_start_matches("salt://")
            .trim_start_matches('/');
        path::ancestors(self.state_file)
            .find_map(|root| self.drafts.project.first_of(root, &[name]))
    }

    fn parse(&mut self, file: FileId) -> Result<Expr, SyntaxError> {
        jinja::template(
            &in_plain_jinja(&self.drafts.files.traced(file)),
            BlockLines::Kept,
        )
    }

    pub fn render(&mut self, file: FileId, variables: Map) -> Option<Traced> {
        let parsed = self
            .parse(file)
            .inspect_err(|error| self.drafts.unparsed(file, error))
            .ok()?;
        Some(
            eval::captured(self, |run| {
                eval::in_call(run, variables, |run| eval::eval(run, &parsed))
            })
            .0,
        )
    }

    pub fn text_of(&mut self, file: FileId) -> Traced {
        self.render(file, Map::default())
            .unwrap_or_default()
            .with_lone_holes_as_lines()
    }

    /// What the rendered text of a state or pillar file says.
    pub fn data(&mut self, file: FileId, text: &Traced) -> Value {
        let (documents, error) = value::documents(text, Flavor::Salt);
        let is_python = text.as_str().starts_with("#!py");
        if let Some((span, message)) = error
            && !is_python
        {
            if text.has_hole() || !text.map().is_certain(0..text.len()) {
                return entry_by_entry(text);
            }
            self.drafts.unparsed(file, &SyntaxError { span, message });
        }
        documents.into_iter().next().unwrap_or_default()
    }

    /// `pillar.get`, with colons between the keys.
    fn pillar_value(&mut self, call: &Invocation) -> Value {
        self.reads_pillar = true;
        let name = call.argument(0);
        let Some(keys) = name.as_str() else {
            return Value::unknown_from([&name]);
        };
        let found = keys
            .split(':')
            .fold(Value::Map(self.pillar.clone()), |value, key| {
                value.look_up(key)
            });
        let Some(default) = call.option("default", 1) else {
            return found.or_if_missing(&Value::unknown(keys, Reason::Unset, call.span));
        };
        let merges = call
            .option("merge", 2)
            .is_some_and(|merge| merge.is_filled() == Some(true));
        found.map_each(|one| {
            if merges && one.is_map() {
                default.merged_with(one)
            } else {
                one.or_if_missing(&default)
            }
        })
    }

    fn merge_in_place(&mut self, call: &Invocation) -> Value {
        let merged = call.argument(0).merged_with(&call.argument(1));
        let is_in_place = call
            .named
            .get("in_place")
            .is_none_or(|given| given.is_filled() != Some(false));
        if let (Value::Map(map), Value::Map(content), true) =
            (call.argument(0), &merged, is_in_place)
        {
            self.machine.overwrite(&map, content);
        }
        merged
    }

    /// `grains.filter_by`: any entry of the map, on top of its base and below the overrides.
    fn filter_by(call: &Invocation) -> Value {
        let choices = call.argument(0);
        let overrides = call.named.get("merge").unwrap_or_default();
        let base = call
            .named
            .get("base")
            .map(|name| choices.index(&name))
            .unwrap_or_default();
        let merged = |choice: Value| {
            [choice, overrides.clone()]
                .iter()
                .filter(|part| part.is_map() || matches!(part, Value::Either(_)))
                .fold(base.clone(), |all, part| all.merged_with(part))
        };
        let all = Vec::from_iter(choices.entries().into_iter().map(|(_, choice)| {
            if choice.as_map().is_some() {
                merged(choice)
            } else {
                choice
            }
        }));
        if all.is_empty() {
            call.unknown(Reason::Fact)
        } else {
            Value::either(all)
        }
    }
}

/// What is unknown may break the YAML of one top-level entry, and must not hide the others.
fn entry_by_entry(text: &Traced) -> Value {
    let is_start =
        |at: &usize| !text.as_str()[*at..].starts_with([' ', '\t', '\r', '\n', '-', '#']);
    let starts = text
        .as_str()
        .match_indices('\n')
        .map(|(at, _)| at + 1)
        .filter(is_start);
    let entries = Map::default();
    let mut from = 0;
    for end in starts.chain([text.len()]) {
        entries.extend(&value::parse(
            &text.slice(std::mem::replace(&mut from, end)..end),
            Flavor::Salt,
        ));
    }
    Value::Map(entries)
}

impl Host for SaltRenderer<'_> {
    fn machine(&mut self) -> &mut Machine {
        &mut self.machine
    }

    fn tree(&self) -> &FileTree {
        self.drafts.project.tree
    }

    fn variable(&mut self, name: &str, span: Option<Span>) -> Value {
        match name {
            "pillar" => {
                self.reads_pillar = true;
                Value::Map(self.pillar.clone())
            }
            "tpldir" | "slspath" => {
                let root = path::ancestors(self.state_file)
                    .find(|root| self.drafts.project.first_of(root, &["top.sls"]).is_some());
                let directory = path::parent(self.state_file);
                root.and_then(|root| path::below(root, directory))
                    .unwrap_or(path::name(directory))
                    .into()
            }
            _ => Value::unknown(
                name,
                if name == "grains" {
                    Reason::Fact
                } else {
                    Reason::Unset
                },
                span,
            ),
        }
    }

    fn call(&mut self, call: &Invocation) -> Option<Value> {
        let directive = match call.callee {
            Callee::Directive(directive) => Some(*directive),
            // `in_plain_jinja` writes this.
            _ => (call.function() == Some("include")).then_some(Directive::Include),
        };
        if let Some(directive) = directive {
            let parsed = self
                .find(&call.argument(0))
                .and_then(|file| self.parse(file).ok());
            return Some(parsed.map_or_else(
                || call.unknown(Reason::Elsewhere),
                |parsed| jinja::load(self, directive, &parsed),
            ));
        }
        Some(match call.function()?.strip_prefix("salt.")? {
            "pillar.get" | "config.get" => self.pillar_value(call),
            "grains.filter_by" => SaltRenderer::filter_by(call),
            "slsutil.merge" => call.argument(0).merged_with(&call.argument(1)),
            "defaults.merge" => self.merge_in_place(call),
            _ => call.unknown(Reason::Fact),
        })
    }

    fn explores(&mut self, branch: &Expr) -> bool {
        self.looks_for_switches && branch.writes()
    }

    fn declares_job(&self, written: &str) -> bool {
        speaks_of_jobs(&written.replace("cron.absent", ""))
    }
}
