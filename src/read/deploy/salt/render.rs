//! Salt's Jinja: imports, the pillar and the execution modules that templates call.

use crate::lang::eval::{
    self, ELSEWHERE, Expr, FACT, Invocation, Language, Machine, SyntaxError, UNDEFINED, World,
};
use crate::lang::value::{self, Flavor};
use crate::lang::{Map, Value, jinja};
use crate::model::{FileId, Span};
use crate::read::deploy::{Drafts, speaks_of_jobs};
use crate::text::{FileTree, Traced, path};

pub struct Run<'s> {
    pub drafts: Drafts<'s>,
    pub machine: Machine,
    pub reads_pillar: bool,
    pillar: Map,
    state_file: &'s str,
}

/// `{% import_yaml FILE as NAME %}` and `{% load_yaml as NAME %}` in the words that plain Jinja has.
fn in_plain_jinja(source: &Traced) -> Traced {
    let (text, mut plain, mut done) = (source.as_str(), Traced::default(), 0);
    for (at, _) in text.match_indices("{%") {
        let Some((inner, _)) = text[at + 2..].split_once("%}").filter(|_| at >= done) else {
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

impl<'s> Run<'s> {
    pub fn new(drafts: Drafts<'s>, file: FileId, pillar: Map) -> Run<'s> {
        let state_file = drafts.scene.tree.path(file);
        Run {
            drafts,
            machine: Machine::new(Language::Jinja),
            reads_pillar: false,
            pillar,
            state_file,
        }
    }

    /// A file by its path from the root of the states, which is one of the directories above the state file.
    pub fn find(&self, reference: &Value) -> Option<FileId> {
        let name = reference
            .as_str()?
            .trim_start_matches("salt://")
            .trim_start_matches('/');
        path::ancestors(self.state_file).find_map(|root| self.drafts.scene.first_of(root, &[name]))
    }

    fn parse(&mut self, file: FileId) -> Result<Expr, SyntaxError> {
        let source = self.drafts.files.traced(file);
        // A key that the pillar lacks here comes from elsewhere, or the template would fail.
        for rest in source
            .as_str()
            .split("pillar")
            .skip(1)
            .filter(|rest| rest.starts_with(['[', '.']))
        {
            let key = rest
                .trim_start_matches(['[', '.', '"', '\''])
                .split(|c: char| !c.is_ascii_alphanumeric() && c != '_' && c != '-')
                .next()
                .unwrap_or_default();
            if !matches!(key, "get" | "items") && self.pillar.get(key).is_none() {
                self.pillar.set(key, Value::unknown(key, UNDEFINED, None));
            }
        }
        jinja::template(&in_plain_jinja(&source), false)
    }

    pub fn render(&mut self, file: FileId, variables: Map) -> Option<Traced> {
        let parsed = self
            .parse(file)
            .inspect_err(|error| self.drafts.unparsed(file, error))
            .ok()?;
        Some(
            eval::captured(self, |run| {
                eval::in_frame(run, variables, true, |run| eval::eval(run, &parsed))
            })
            .0,
        )
    }

    /// What a state or pillar file says, with the text that it was read from.
    pub fn data(&mut self, file: FileId) -> (Value, Traced) {
        let text = self
            .render(file, Map::default())
            .unwrap_or_default()
            .with_lone_holes_as_lines();
        let (documents, error) = value::documents(&text, Flavor::Salt);
        let is_python = text.as_str().starts_with("#!py");
        match error.filter(|_| !is_python) {
            Some(_) if text.has_hole() || !text.map().is_certain(0..text.len()) => {
                return (entry_by_entry(&text), text);
            }
            Some((span, message)) => self.drafts.unparsed(file, &SyntaxError { span, message }),
            None => {}
        }
        (documents.into_iter().next().unwrap_or_default(), text)
    }

    fn pillar_value(&mut self, key: &Value) -> Value {
        self.reads_pillar = true;
        let walk = |key: &str| {
            key.split(':')
                .fold(Value::Map(self.pillar.clone()), |value, part| {
                    value.get(part)
                })
        };
        key.as_str()
            .map_or_else(|| Value::unknown_from([key]), walk)
    }

    /// `grains.filter_by`: any entry of the map, on top of its base and below the overrides.
    fn filter_by(call: &Invocation) -> Value {
        let (choices, overrides) = (
            call.argument(0),
            call.named.get("merge").unwrap_or_default(),
        );
        let base = call
            .named
            .get("base")
            .map(|name| choices.index(&name))
            .unwrap_or_default();
        let merged = |choice: Value| {
            [choice, overrides.clone()]
                .iter()
                .filter(|part| part.as_map().is_some())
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
            call.unknown(FACT)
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
    let (entries, mut from) = (Map::default(), 0);
    for end in starts.chain([text.len()]) {
        entries.extend(&value::parse(
            &text.slice(std::mem::replace(&mut from, end)..end),
            Flavor::Salt,
        ));
    }
    Value::Map(entries)
}

impl World for Run<'_> {
    fn machine(&mut self) -> &mut Machine {
        &mut self.machine
    }

    fn tree(&self) -> &FileTree {
        self.drafts.scene.tree
    }

    fn variable(&mut self, name: &str, span: Option<Span>) -> Value {
        match name {
            "pillar" => {
                self.reads_pillar = true;
                Value::Map(self.pillar.clone())
            }
            "tpldir" | "slspath" => {
                let root = path::ancestors(self.state_file)
                    .find(|root| self.drafts.scene.first_of(root, &["top.sls"]).is_some());
                let directory = path::parent(self.state_file);
                root.and_then(|root| path::below(root, directory))
                    .unwrap_or(path::name(directory))
                    .into()
            }
            _ => Value::unknown(name, if name == "grains" { FACT } else { UNDEFINED }, span),
        }
    }

    fn call(&mut self, call: &Invocation) -> Option<Value> {
        Some(match call.name {
            "include" | "import" => match self
                .find(&call.argument(0))
                .and_then(|file| self.parse(file).ok())
            {
                Some(parsed) => jinja::load(self, call, &parsed),
                None => call.unknown(ELSEWHERE),
            },
            "salt.pillar.get" | "salt.config.get" => {
                let (found, default) = (
                    self.pillar_value(&call.argument(0)),
                    call.option("default", 1),
                );
                match found {
                    Value::Null => default.given().unwrap_or(Value::unknown(
                        call.argument(0).text().as_str(),
                        UNDEFINED,
                        call.span,
                    )),
                    Value::Map(_) if call.option("merge", 2).is_filled() == Some(true) => {
                        default.merged_with(&found)
                    }
                    _ => found,
                }
            }
            "salt.grains.filter_by" => Run::filter_by(call),
            "salt.defaults.merge" | "salt.slsutil.merge" => {
                call.argument(0).merged_with(&call.argument(1))
            }
            name => name.starts_with("salt.").then(|| call.unknown(FACT))?,
        })
    }

    fn explores(&mut self, branch: &Expr) -> bool {
        self.machine.takes_explored
            && branch.any_text(&|text| speaks_of_jobs(&text.replace("cron.absent", "")))
    }
}
