//! What a tool hands over for one target: files, crontab entries, manifests, schedules and faults of its own.

use super::ProjectFiles;
pub use super::declared::{CronEntry, Declared, FileSpec, as_alternative};
use crate::lang::eval::SyntaxError;
use crate::lang::template;
use crate::model::*;
use crate::read::discover::classify::{self, Guess};
use crate::text::budget::Budget;
use crate::text::{Hole, Reason, Requests, Traced, path};
use std::sync::Arc;

/// One target deploys no more than this many things.
const MOST_DRAFTS: usize = 50_000;

/// Everything that one target gets.
#[derive(Default)]
pub struct Output {
    pub inputs: Vec<Input>,
    pub problems: Vec<(Problem, Arc<Deployment>)>,
    /// Files of the project that are not to be read by themselves.
    pub consumed: Vec<FileId>,
    /// Where the schedules that it uses were written. They are no jobs by themselves, in any target.
    pub used: Vec<Span>,
    /// Ascending.
    pub asked: Arc<[FileId]>,
}

impl Output {
    pub fn goes_to(&self, hosts: Vec<String>) {
        let deployment = self
            .inputs
            .first()
            .and_then(|input| input.deployment.as_ref());
        if let Some(deployment) = deployment {
            deployment.target.hosts.get_or_init(|| hosts);
        }
    }
}

struct Draft {
    declared: Declared,
    kind: FileKind,
    path: String,
    text: Traced,
    stat: Option<Stat>,
    source: Option<FileId>,
}

pub struct Drafts<'s> {
    pub project: ProjectFiles<'s>,
    pub files: Arc<Requests<'s>>,
    pub target: Target,
    pub is_partial: bool,
    /// The tool deploys it only when it is told to.
    pub is_optional: bool,
    pub used: Vec<Span>,
    form: Form,
    drafts: Vec<Draft>,
    problems: Vec<Problem>,
    consumed: Vec<FileId>,
}

impl<'s> Drafts<'s> {
    /// `place` is the absolute path that names the target.
    pub fn new(project: ProjectFiles<'s>, form: Form, place: &str) -> Drafts<'s> {
        let target = Target {
            name: project.tree.show(None, place),
            ..Target::default()
        };

        Drafts {
            project,
            files: Arc::new(Requests::new(project.tree)),
            target,
            is_partial: false,
            is_optional: false,
            used: Default::default(),
            form,
            drafts: Default::default(),
            problems: Default::default(),
            consumed: Default::default(),
        }
    }

    pub fn consume(&mut self, file: FileId) {
        self.consumed.push(file);
    }

    pub fn len(&self) -> usize {
        self.drafts.len()
    }

    /// Makes absent what was added since there were `count` drafts.
    pub fn switch_off_since(&mut self, count: usize) {
        for draft in self.drafts[count..].iter_mut() {
            draft.declared.fate.meet(Fate::SwitchedOff);
        }
    }

    /// Marks as secret the values in the files that were added since there were `count` drafts.
    pub fn hide_since(&self, count: usize) {
        for value in self.drafts[count..]
            .iter()
            .flat_map(|draft| draft.text.filled_in())
        {
            self.project.tree.mark_secret(&value);
        }
    }

    pub fn problem_count(&self) -> usize {
        self.problems.len()
    }

    /// Kubernetes objects that stand for a file of the project.
    pub fn manifest(&mut self, declared: &Declared, source: FileId, path: &str, text: Traced) {
        self.add(declared, FileKind::Yaml, path, text);
        if let Some(draft) = self.drafts.last_mut() {
            draft.source = Some(source);
        }
    }

    pub fn problem(&mut self, span: Span, kind: ProblemKind) {
        self.problems.push(Problem { span, kind });
    }

    pub fn unreadable(&mut self, span: Span, cause: Unreadable) {
        self.target.is_complete = false;
        self.problem(span, ProblemKind::Unreadable(cause));
    }

    pub fn unparsed(&mut self, file: FileId, error: &SyntaxError) {
        let span = error.span.unwrap_or(Span::new(file, 0..0));
        self.unreadable(span, Unreadable::Syntax(error.message.clone()));
    }

    /// Reports that the tool stops at a declaration, which is then rejected.
    pub fn refuse(&mut self, declared: Declared, span: Option<Span>, refusal: Refusal) -> Declared {
        let fate = Fate::Rejected(refusal.to_string().into());
        self.problem(
            span.unwrap_or(declared.span()),
            ProblemKind::Refused(refusal, Some(declared.span())),
        );
        declared.with_fate(fate)
    }

    pub fn report_spent(&mut self, budget: &Budget, span: Span) {
        if let Some(limit) = budget.spent() {
            self.unreadable(span, Unreadable::OverBudget(limit));
        }
    }

    pub fn add(&mut self, declared: &Declared, kind: FileKind, path: &str, text: Traced) {
        if self.drafts.len() + 1 == MOST_DRAFTS {
            self.unreadable(declared.span(), Unreadable::TooManyFiles(MOST_DRAFTS));
        }
        if self.drafts.len() < MOST_DRAFTS {
            let text = if matches!(kind, FileKind::Schedule(_)) {
                text
            } else {
                with_each_schedule(&kind, text).with_lone_holes_as_lines()
            };
            self.drafts.push(Draft {
                declared: declared.clone(),
                kind,
                path: path.into(),
                text,
                stat: None,
                source: None,
            });
        }
    }

    pub fn cron_entry(&mut self, declared: &Declared, entry: &CronEntry) {
        let lines = entry.lines(declared.span());
        for (index, text) in lines.iter().enumerate() {
            self.add(
                &as_alternative(declared, index, lines.len()),
                FileKind::Crontab(Place::Entry),
                "crontab",
                text.clone(),
            );
        }
    }

    /// An entry in a file that it may share with others.
    pub fn cron_entry_in(&mut self, declared: &Declared, entry: &CronEntry, path: &Traced) {
        let lines = entry.lines(declared.span());
        let kind = self
            .kind_at(path)
            .unwrap_or(FileKind::Crontab(Place::Entry));
        for (index, text) in lines.iter().enumerate() {
            self.add(
                &as_alternative(declared, index, lines.len()),
                kind.clone(),
                &plain_path(path),
                text.clone(),
            );
        }
    }

    /// A file whose content stands in the declaration.
    pub fn written_file(&mut self, declared: &Declared, spec: FileSpec, content: Traced) {
        let path = path::join("", spec.path.as_str());
        let script = content.as_str().starts_with("#!").then(|| {
            self.project
                .tree
                .derive(declared.span().file, content.clone())
        });
        self.file(declared, spec, |_| Some(content));
        if let Some(installed) = self.target.files.get_mut(&path) {
            installed.content = script;
        }
    }

    /// Copies every file below a directory of the project, under its path from `base`.
    pub fn copy_tree(&mut self, declared: &Declared, spec: &FileSpec, directory: &str, base: &str) {
        let tree = self.project.tree;
        for file in tree.below(directory).into_iter().take(MOST_DRAFTS) {
            if let Some(name) = path::below(base, tree.path(file)) {
                self.copy(declared, spec.within(name, file));
            }
        }
    }

    /// Gives the files that are already there, at or below a path that may hold `*`, another mode or owner.
    pub fn change_access(&mut self, spec: FileSpec) {
        let pattern = path::join("", spec.path.as_str());
        let is_meant = |path: &str| {
            path == pattern || (pattern.contains('*') && path::matches(&pattern, path))
        };
        for (_, installed) in self
            .target
            .files
            .iter_mut()
            .filter(|(path, _)| is_meant(path))
        {
            (installed.mode, installed.owner) = (
                spec.mode.or(installed.mode),
                spec.owner.clone().or(installed.owner.take()),
            );
        }
        for stat in self
            .drafts
            .iter_mut()
            .filter(|draft| is_meant(&draft.path))
            .filter_map(|draft| draft.stat.as_mut())
        {
            (stat.mode, stat.uid) = (
                spec.mode.unwrap_or(stat.mode),
                spec.owner.as_deref().map_or(stat.uid, uid_of),
            );
        }
    }

    /// What kind of job file a path on the target is.
    pub fn kind_at(&self, path: &Traced) -> Option<FileKind> {
        match classify::by_path(&plain_path(path), true) {
            Guess::Is(FileKind::Unit(_)) => {
                match classify::by_path(&path::join("", path.as_str()), true) {
                    Guess::Is(FileKind::Unit(place)) => {
                        let manager = if place.scope.ends_with("user") {
                            "user"
                        } else {
                            "system"
                        };
                        Some(FileKind::Unit(UnitPlace {
                            scope: format!("{:?} {} {manager}", self.form, self.target.name),
                            ..place
                        }))
                    }
                    _ => None,
                }
            }
            Guess::Is(FileKind::Crontab(Place::CronD))
                if !path.has_hole() && !plain_path(path).contains("etc/cron.d/") =>
            {
                None
            }
            Guess::Is(
                kind @ (FileKind::Crontab(_) | FileKind::Anacrontab | FileKind::Script(_)),
            ) => Some(kind),
            _ => None,
        }
    }

    /// `content` is asked only for a file that a scheduler reads. `None` from it is content that is not known.
    pub fn file(
        &mut self,
        declared: &Declared,
        spec: FileSpec,
        content: impl FnOnce(&mut Self) -> Option<Traced>,
    ) {
        let kind = self.kind_at(&spec.path);
        if let Some((kind, text)) = kind.and_then(|kind| Some((kind, content(self)?))) {
            let path = if matches!(kind, FileKind::Unit(_)) {
                spec.path.as_str().into()
            } else {
                plain_path(&spec.path)
            };
            let default_mode = if matches!(kind, FileKind::Script(_)) {
                0o755
            } else if kind.is_in(Place::Spool) {
                0o600
            } else {
                0o644
            };
            let uid = spec.owner.as_deref().map_or(0, uid_of);
            let stat = Stat {
                uid,
                gid: 0,
                mode: spec.mode.unwrap_or(default_mode),
                links: 1,
                is_dir: false,
                modified: 0,
                link_uid: None,
            };
            let text = if spec.is_fragment {
                as_fragment(&kind, text)
            } else {
                text
            };
            self.add(declared, kind, &path, text);
            if let Some(draft) = self.drafts.last_mut() {
                draft.stat = Some(stat);
                draft.source = spec.source;
            }
            self.consumed.extend(spec.source);
        }
        if !declared.fate.is_absent() && !spec.is_fragment {
            let FileSpec {
                source,
                is_template,
                mode,
                owner,
                ..
            } = spec;
            let installed = Installed {
                content: source,
                is_template,
                mode,
                owner,
                declared: declared.span(),
                has_open_name: spec.path.has_hole() && !spec.path.known_end().contains('/'),
            };
            self.target
                .files
                .insert(path::join("", spec.path.as_str()), installed);
        }
    }

    /// The content of a file that is copied as it is.
    pub fn copy(&mut self, declared: &Declared, spec: FileSpec) {
        let source = spec.source;
        self.file(declared, spec, |drafts| Some(drafts.files.traced(source?)));
    }

    pub fn finish(mut self) -> Output {
        let tree = self.project.tree;
        let asked: Arc<[FileId]> = self.files.asked().into();
        // A service that no timer could start is none of our business.
        let is_timer = |draft: &Draft| matches!(&draft.kind, FileKind::Unit(place) if place.unit.ends_with(".timer"));
        if !self.drafts.iter().any(is_timer) {
            let services = Vec::from_iter(
                self.drafts
                    .extract_if(.., |draft| matches!(draft.kind, FileKind::Unit(_))),
            );
            self.consumed
                .retain(|file| services.iter().all(|service| service.source != Some(*file)));
        }
        let name: Arc<str> = self.target.name.as_str().into();
        let target = Arc::new(self.target);
        let deployment = |declared: Declared| {
            let Declared {
                calls,
                name,
                condition,
                fate,
                form,
            } = declared.with_these_values(Some(!self.is_optional));
            let form = form.unwrap_or(self.form);
            let target = target.clone();
            let asked = asked.clone();
            Arc::new(Deployment {
                form,
                target,
                calls,
                name,
                condition,
                fate,
                is_partial: self.is_partial,
                asked,
            })
        };
        let inputs = self.drafts.into_iter().filter_map(|draft| {
            let declaring = draft.declared.calls.first().map(|span| span.file);
            let written = draft
                .source
                .or(declaring)
                .or_else(|| draft.text.map().files().next())?;
            Some(Input {
                file: tree.derive(written, draft.text),
                written,
                kind: draft.kind,
                path: draft.path,
                is_on_host: false,
                is_masked: false,
                is_fixture: classify::is_fixture(
                    tree.entry(declaring.unwrap_or(written)).in_project(),
                ),
                stat: draft.stat,
                target: name.clone(),
                deployment: Some(deployment(draft.declared)),
            })
        });
        let inputs = inputs.collect();
        let problems = self
            .problems
            .into_iter()
            .map(|problem| (problem, deployment(Declared::default())))
            .collect();
        Output {
            inputs,
            problems,
            consumed: self.consumed,
            used: self.used,
            asked,
        }
    }
}

/// With a harmless word for each hole, since a daemon judges the real name.
fn plain_path(path: &Traced) -> String {
    path::join("", &path.with_holes_as("unknown"))
}

/// Only whether it is root matters.
fn uid_of(owner: &str) -> u32 {
    u32::from(!matches!(owner, "root" | "0"))
}

/// Each line of a crontab stands by itself, while a unit's lines need the rest of their file.
fn as_fragment(kind: &FileKind, text: Traced) -> Traced {
    if !matches!(kind, FileKind::Unit(_)) {
        return text.between("", "\n");
    }
    let rest = Traced::hole(Hole::new("", Reason::Elsewhere, text.span()));
    let lines = match text.as_str().trim_start() {
        lines if lines.starts_with('[') => text,
        lines if lines.starts_with("OnCalendar") => text.between("[Timer]\n", ""),
        _ => Traced::default(),
    };
    Traced::join([&rest, &lines, &rest], &Traced::glue("\n")).between("", "\n")
}

/// A line of a crontab once for each schedule that it may have.
fn with_each_schedule(kind: &FileKind, text: Traced) -> Traced {
    const FIELDS: usize = 5;
    if !matches!(kind, FileKind::Crontab(_)) {
        return text;
    }
    template::with_variants_as_lines(text, |line| {
        let fields = Vec::from_iter(line.split_ascii_whitespace().take(FIELDS));
        match (fields.first(), fields.last()) {
            (Some(first), Some(last)) if !first.contains(['=', '#']) => {
                0..crate::text::range_in(line, last).end
            }
            _ => 0..0,
        }
    })
}
