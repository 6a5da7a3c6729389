//! Whether anything besides a job may use a literal. Most such uses are never evaluated, so they are found by name,
//! and a doubt counts as a use: the cost of that is a fix that is not offered.

use super::bindings::{self, Binding, enclosing_lines};
use crate::model::{Context, Deployment, Edit, FileId, Form, Source, Span};
use crate::read::discover::classify;
use crate::text::path;
use foldhash::HashMap;
use std::collections::BTreeSet;
use std::rc::Rc;

/// A value that passes through more names than this is left alone.
const MOST_ALIASES: usize = 4;

/// How far back the start of a template's tag is looked for.
const LONGEST_TAG: usize = 4_096;

pub struct Ownership<'c> {
    context: Context<'c>,
    /// Where each name is used, in the whole project.
    uses: HashMap<String, Rc<Vec<Use<'c>>>>,
    /// Both ends of each link to a file.
    linked: BTreeSet<&'c str>,
}

/// One mention of a name that does not define it.
#[derive(Clone, Copy)]
struct Use<'c> {
    span: Span,
    /// The rest of its line on each side.
    before: &'c str,
    after: &'c str,
}

impl<'c> Ownership<'c> {
    pub fn new(context: Context<'c>) -> Ownership<'c> {
        let entries = context.tree.listed().map(|file| context.tree.entry(file));
        let linked = entries
            .filter_map(|entry| Some([entry.path.as_str(), entry.link.as_deref()?]))
            .flatten()
            .collect();
        Ownership {
            context,
            uses: HashMap::default(),
            linked,
        }
    }

    /// `deployment` is that of the jobs that the edit is for.
    pub fn is_exclusive(&mut self, edit: &Edit, deployment: Option<&Deployment>) -> bool {
        let source = self.context.source(edit.span.file);
        if is_under_used_anchor(source, edit.span) || may_repeat_key(source, edit) {
            return false;
        }
        let Some(deployment) = deployment else {
            return true;
        };
        // A link is a second use of the whole file, and an edit in memory would not show through it.
        if self.linked.contains(self.context.tree.path(edit.span.file)) {
            return false;
        }
        if deployment.form == Form::Kustomize {
            return !self.is_copied_by_kustomize(edit.span, deployment);
        }
        self.leads_only_to_job(edit.span, deployment)
    }

    fn leads_only_to_job(&mut self, literal: Span, deployment: &Deployment) -> bool {
        let mut place = literal;
        for _ in 0..MOST_ALIASES {
            let uses = match bindings::of(self.context.tree, place, deployment) {
                Binding::Direct => return true,
                Binding::Open => return false,
                Binding::Named(keys) => self.uses_of(&keys, place.file, deployment),
                Binding::LoopItem(keys) => self.uses_in_task(&keys, place),
            };
            match uses[..] {
                // The tool hands it over without naming it, as for a table of jobs.
                [] => return true,
                [only] => place = only.span,
                _ => return false,
            }
        }
        false
    }

    fn uses_in_task(&mut self, keys: &[String], item: Span) -> Vec<Use<'c>> {
        let source = self.context.source(item.file);
        let task = task_around(source, item);
        let name = keys.last().map_or("", String::as_str);
        self.all_uses(name)
            .iter()
            .filter(|it| task.holds(it.span) && !it.is_in_label())
            .copied()
            .collect()
    }

    /// The uses of the innermost key, and those of a whole map around it.
    fn uses_of(
        &mut self,
        keys: &[String],
        defined_in: FileId,
        deployment: &Deployment,
    ) -> Vec<Use<'c>> {
        let scope = Scope::of(self.context, defined_in, deployment);
        let mut uses = Vec::new();
        let mut files_with_outer_key = BTreeSet::new();
        for (depth, key) in keys.iter().enumerate() {
            let parent = depth.checked_sub(1).map(|above| keys[above].as_str());
            let all = self.all_uses(key);
            let candidates = all.iter().filter(|it| scope.holds(self.context, it));
            let own = Vec::from_iter(
                candidates
                    .filter(|it| it.may_be_under(parent, &files_with_outer_key))
                    .copied(),
            );
            files_with_outer_key.extend(own.iter().map(|it| it.span.file));
            let is_innermost = depth + 1 == keys.len();
            uses.extend(own.into_iter().filter(|it| {
                if is_innermost {
                    !it.only_tests_presence()
                } else {
                    it.takes_whole()
                }
            }));
        }
        uses
    }

    fn all_uses(&mut self, name: &str) -> Rc<Vec<Use<'c>>> {
        let tree = self.context.tree;
        let find = || {
            let files = tree
                .listed()
                .filter(|file| !classify::is_inert(tree.path(*file)));
            Rc::new(
                files
                    .filter_map(|file| Some(uses_in(tree.script(file)?, file, name)))
                    .flatten()
                    .collect(),
            )
        };
        self.uses.entry(name.into()).or_insert_with(find).clone()
    }

    /// `replacements` and `vars` copy a field into other objects.
    fn is_copied_by_kustomize(&self, literal: Span, deployment: &Deployment) -> bool {
        let keys =
            bindings::yaml_keys(self.context.source(literal.file), literal).unwrap_or_default();
        let Some(key) = keys.last() else { return false };
        let mut lines = deployment
            .asked
            .iter()
            .flat_map(|file| self.context.source(*file).text.lines());
        lines.any(|line| {
            line.to_ascii_lowercase().contains("fieldpath:") && line.contains(key.as_str())
        })
    }
}

/// The files in which a name means the same thing.
enum Scope {
    Project,
    Directories(BTreeSet<String>),
    /// A Puppet variable is seen from its class and that one's templates, and from anywhere by its full name.
    Class {
        manifests: BTreeSet<FileId>,
        templates: BTreeSet<String>,
    },
}

impl Scope {
    fn of(context: Context, defined_in: FileId, deployment: &Deployment) -> Scope {
        let files = || deployment.asked.iter().copied().chain([defined_in]);
        let paths = || files().map(|file| context.tree.path(file));
        match deployment.form {
            Form::Ansible | Form::Salt | Form::Chef => Scope::Project,
            Form::Puppet => {
                let modules = paths().filter_map(|path| Some(path.split_once("/manifests/")?.0));
                let templates = modules
                    .map(|module| format!("{module}/templates"))
                    .collect();
                Scope::Class {
                    manifests: files().collect(),
                    templates,
                }
            }
            _ => Scope::Directories(paths().map(|path| path::parent(path).into()).collect()),
        }
    }

    fn holds(&self, context: Context, mention: &Use) -> bool {
        let path = context.tree.path(mention.span.file);
        match self {
            Scope::Project => true,
            Scope::Directories(directories) => directories.contains(path::parent(path)),
            Scope::Class {
                manifests,
                templates,
            } => {
                let is_near = manifests.contains(&mention.span.file)
                    || templates
                        .iter()
                        .any(|directory| path::below(directory, path).is_some());
                let is_variable = mention.before.ends_with(['$', '{', '@', '\'', '"']);
                mention.before.ends_with("::") || (is_near && is_variable)
            }
        }
    }
}

fn is_name(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

fn uses_in<'c>(source: &'c Source, file: FileId, name: &str) -> Vec<Use<'c>> {
    let mention_at = |at: usize| {
        let span = Span::new(file, at..at + name.len());
        let line = source.lines_around(span);
        Use {
            span,
            before: source.slice(Span {
                end: span.start,
                ..line
            }),
            after: source.slice(Span {
                start: span.end,
                ..line
            }),
        }
    };
    let text = source.text.as_str();
    let whole_words = memchr::memmem::find_iter(text.as_bytes(), name).filter(|at| {
        !text[..*at].ends_with(|c| is_name(c) || c == '/')
            && !text[at + name.len()..].starts_with(is_name)
    });
    whole_words
        .map(mention_at)
        .filter(|it| it.is_evaluated(source) && !it.defines(source))
        .collect()
}

impl Use<'_> {
    /// Whether it stands in code, rather than in a comment or in the text of a template or of YAML.
    fn is_evaluated(&self, source: &Source) -> bool {
        const TAGS: [(&str, &str); 5] = [
            ("{{", "}}"),
            ("{%", "%}"),
            ("<%", "%>"),
            ("${", "}"),
            ("%{", "}"),
        ];
        // Ansible evaluates the values of these keys without any tag.
        const BARE: [&str; 5] = ["when:", "until:", "that:", "var:", "with_"];
        let above = &source.text[..self.span.range().start];
        let near = &above[above.floor_char_boundary(above.len().saturating_sub(LONGEST_TAG))..];
        if TAGS
            .iter()
            .any(|(opener, closer)| near.rfind(opener) > near.rfind(closer))
        {
            return true;
        }
        if ["#", "//"]
            .iter()
            .any(|opener| self.before.trim_start().starts_with(opener))
        {
            return false;
        }
        match path::suffix(&source.path) {
            "yml" | "yaml" => {
                let lines = enclosing_lines(source, self.span);
                lines
                    .iter()
                    .take(2)
                    .any(|line| BARE.iter().any(|key| source.slice(*line).contains(key)))
            }
            "pp" | "rb" | "tf" | "tofu" | "py" => true,
            _ => self.before.ends_with('$'),
        }
    }

    /// What a task is called, or how a loop shows it.
    fn is_in_label(&self) -> bool {
        self.before.trim_start().starts_with("label:")
    }

    fn defines(&self, source: &Source) -> bool {
        if self.before.ends_with(['.', '{']) && !self.after.starts_with(": ") {
            return false;
        }
        let rest = self.after.trim_start_matches(['"', '\'', ']']);
        let is_key = !self.before.ends_with(['$', '@'])
            && rest
                .strip_prefix(':')
                .is_some_and(|value| value.is_empty() || value.starts_with(char::is_whitespace));
        let assigned = rest.trim_start().trim_start_matches(':').strip_prefix('=');
        let is_block = ["variable \"", "define \"", "macro "]
            .iter()
            .any(|word| self.before.ends_with(word));
        is_key
            || is_block
            || assigned.is_some_and(|value| !value.starts_with(['=', '~']))
            || self.is_parameter(source)
    }

    /// A parameter of a Puppet class or defined type that has no default.
    fn is_parameter(&self, source: &Source) -> bool {
        if !self.before.ends_with('$') {
            return false;
        }
        let lines = enclosing_lines(source, self.span);
        let mut heads = [self.before]
            .into_iter()
            .chain(lines.get(1).map(|line| source.slice(*line)));
        heads.any(|head| {
            (head.starts_with("class ") || head.starts_with("define "))
                && head.contains('(')
                && !head.contains('{')
        })
    }

    /// The name in front of it in `a.b`, `a['b']`, `['a']['b']` or `a:b`, with the text before that name.
    fn qualifier(&self) -> Option<(&str, &str)> {
        let rest = self.before.strip_suffix(['.', ':', '\'', '"'])?;
        let rest = rest.trim_end_matches(['[', ']', '\'', '"', ':']);
        let start = rest.trim_end_matches(is_name).len();
        Some((&rest[start..], &rest[..start]))
    }

    fn may_be_under(&self, parent: Option<&str>, files_with_outer_key: &BTreeSet<FileId>) -> bool {
        let qualifier = self.qualifier();
        let is_fixed = |(name, lead): &(&str, &str)| {
            !name.is_empty()
                && lead.ends_with(['.', '\'', '"'])
                && !matches!(*name, "value" | "Values" | "default")
        };
        match (parent, qualifier) {
            (None, _) => !qualifier.as_ref().is_some_and(is_fixed),
            (Some(parent), Some((name, _))) if name == parent => true,
            // `item.minute` or `.minute` may be anything that its file has taken hold of.
            (Some(_), Some(other)) => {
                !is_fixed(&other) && files_with_outer_key.contains(&self.span.file)
            }
            (Some(_), None) => false,
        }
    }

    fn only_tests_presence(&self) -> bool {
        let is_whole_condition = self
            .before
            .trim_start_matches([' ', '{', '-'])
            .starts_with("if .")
            && self.after.trim_start_matches([' ', '-']).starts_with("}}");
        is_whole_condition
            || self
                .after
                .trim_start_matches(['\'', '"', ']'])
                .starts_with(" is defined")
    }

    /// Whether a map is passed on or printed, rather than looked into.
    fn takes_whole(&self) -> bool {
        const OPENERS: [&str; 10] = [
            "if ", "with ", "range ", "for ", ":= ", "when:", "loop:", "with_", "for_each", "set ",
        ];
        let rest = self.after.trim_start_matches(['\'', '"', ']']);
        let is_plain_string = self
            .before
            .strip_suffix(['\'', '"'])
            .is_some_and(|lead| !lead.ends_with(['[', '(']));
        !is_plain_string
            && !rest.starts_with(['.', '[', ':', '-'])
            && !OPENERS.iter().any(|opener| self.before.contains(opener))
    }
}

/// The item of a list of tasks that holds a span.
fn task_around(source: &Source, span: Span) -> Span {
    let indent = |line: &str| line.len() - line.trim_start().len();
    let lines = enclosing_lines(source, span);
    let is_item = |line: &&Span| source.slice(**line).trim_start().starts_with("- ");
    // The nearest item is the loop's own.
    let Some(first) = lines.iter().filter(is_item).nth(1).or(lines.last()) else {
        return span;
    };
    let depth = indent(source.slice(*first));
    let rest = source.text[first.range().end..].split_inclusive('\n');
    let length: usize = rest
        .take_while(|line| line.trim().is_empty() || indent(line) > depth)
        .map(str::len)
        .sum();
    Span {
        end: first.end + length as u32,
        ..*first
    }
}

/// A YAML alias repeats everything under its anchor.
fn is_under_used_anchor(source: &Source, span: Span) -> bool {
    if !matches!(path::suffix(&source.path), "yaml" | "yml" | "sls") {
        return false;
    }
    let lines = enclosing_lines(source, span).into_iter().map(|line| {
        source.slice(Span {
            end: line.end.min(span.start),
            ..line
        })
    });
    let anchors = lines
        .flat_map(str::split_whitespace)
        .filter_map(|word| word.strip_prefix('&'));
    anchors
        .filter(|name| name.starts_with(is_name))
        .any(|name| source.text.contains(&format!("*{name}")))
}

/// Whether the edit adds a key that its template may also write, under a condition or from a value.
fn may_repeat_key(source: &Source, edit: &Edit) -> bool {
    let adds_line = edit.span.range().is_empty() && edit.text.contains('\n');
    if !adds_line {
        return false;
    }
    let Some((key, _)) = edit.text.trim().split_once([':', '=']) else {
        return false;
    };
    let (above, below) = source.text.split_at(edit.span.range().start);
    let document = [above.rsplit("\n---").next(), below.split("\n---").next()]
        .map(Option::unwrap_or_default)
        .concat();
    if !crate::lang::template::has_markup(&document) {
        return false;
    }
    let column = above.len() - above.rfind('\n').map_or(0, |at| at + 1);
    let fills_this_level = |line: &str| {
        let mut indents = line
            .split("indent ")
            .skip(1)
            .filter_map(|rest| rest.split([' ', '}', '-']).next()?.parse().ok());
        indents.any(|width: usize| width == column)
    };
    let mut lines = document
        .lines()
        .filter(|line| !line.trim_start().starts_with('#'));
    lines.any(|line| line.contains(key) || fills_this_level(line))
}
