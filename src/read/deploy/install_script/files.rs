//! The files that scripts and image builds write, until it is settled what each of them holds.

use super::{Setup, Step, declared_if};
use crate::model::{FileId, FileKind, Place, Redirect};
use crate::read::deploy::{Declared, FileSpec};
use crate::text::{Branch, Traced, path};

#[derive(Clone)]
pub enum Content {
    Copy(FileId),
    Text(Traced),
    Unknown,
}

#[derive(Clone)]
pub struct File {
    pub spec: FileSpec,
    pub content: Content,
    pub declared: Declared,
    /// It was made anew since the container started.
    pub is_fresh: bool,
}

impl File {
    pub(super) fn text(&self) -> Option<&Traced> {
        if let Content::Text(text) = &self.content {
            Some(text)
        } else {
            None
        }
    }
}

impl Setup<'_, '_> {
    pub fn absolute(&self, name: &Traced) -> String {
        path::join(&self.directory, name.as_str())
    }

    pub fn put(&mut self, mut file: File) {
        if !file.spec.path.as_str().starts_with('/') {
            file.spec.path = file.spec.path.between(&format!("{}/", self.directory), "");
        }
        let is_conditional = file.declared.condition != Default::default();
        // Where a condition decides between two contents, both are judged.
        if let Some(earlier) = self
            .files
            .insert(path::join("", file.spec.path.as_str()), file)
            && is_conditional
        {
            self.deploy(earlier);
        }
    }

    pub fn content(&mut self, name: &Traced) -> Option<Traced> {
        let text = match &self.files.get(&self.absolute(name))?.content {
            Content::Copy(file) => self.drafts.files.traced(*file),
            Content::Text(text) => text.clone(),
            Content::Unknown => return None,
        };
        self.budget.copy(&text).then_some(text)
    }

    /// A file in `cron.d` with a dot in its name, from which a script makes the real table, is meant to be passed over.
    pub(super) fn is_template(&self, name: &str, file: &File) -> bool {
        let kind = self.drafts.kind_at(&file.spec.path);
        self.sources.contains(name)
            && path::name(name).contains('.')
            && kind.is_some_and(|kind| kind.is_in(Place::CronD))
    }

    /// Says whether the redirections take the output.
    pub(super) fn redirect(
        &mut self,
        step: &Step,
        redirects: &[Redirect],
        printed: &Option<Traced>,
    ) -> bool {
        let Some(redirect) = redirects
            .iter()
            .rfind(|redirect| matches!(redirect.operator.value, ">" | ">>" | "1>" | "1>>" | ">|"))
        else {
            return false;
        };
        let name = self.expand(&step.script.part(redirect.target.raw()), false);
        self.write(
            step,
            name,
            redirect.operator.value.ends_with(">>"),
            printed.clone(),
        );
        true
    }

    pub(super) fn write(&mut self, step: &Step, name: Traced, appends: bool, text: Option<Traced>) {
        self.image.saves_environment |= name.as_str() == "/etc/environment";
        let known = self.files.get(&self.absolute(&name)).cloned();
        let is_fresh =
            self.is_starting && (!appends || known.as_ref().is_some_and(|file| file.is_fresh));
        if self.is_starting
            && !is_fresh
            && !step.is_conditional
            && text.is_some()
            && self.drafts.kind_at(&name).is_some()
        {
            self.drafts
                .problem(step.span(), crate::model::ProblemKind::AppendedOnEachStart);
        }
        let spec = known.as_ref().map_or(
            FileSpec {
                is_fragment: appends,
                owner: self.user.clone(),
                ..FileSpec::default()
            },
            |file| file.spec.clone(),
        );
        let old = known.as_ref().and_then(File::text);
        let text = if appends {
            text
        } else {
            text.map(|text| self.tables.overwrite(step, old, text))
        };
        let (content, declared) = match (text, known.filter(|_| appends)) {
            (Some(text), Some(file)) => {
                let mut whole = self.content(&name).unwrap_or_default();
                whole.push_part(
                    &text,
                    0..text.len(),
                    None,
                    if step.is_conditional {
                        Branch::First
                    } else {
                        Branch::Always
                    },
                );
                (Content::Text(whole), file.declared)
            }
            (None, Some(file)) => (file.content, file.declared),
            (text, None) => (
                text.map_or(Content::Unknown, Content::Text),
                declared_if(step.is_conditional),
            ),
        };
        self.put(File {
            spec: FileSpec { path: name, ..spec },
            content,
            declared,
            is_fresh,
        });
    }

    /// The files at or below a path, which may hold `*`.
    pub(super) fn matching(
        &mut self,
        name: &Traced,
        is_recursive: bool,
    ) -> impl Iterator<Item = (&String, &mut File)> {
        let pattern = self.absolute(name);
        self.budget.steps(self.files.len() / 50);
        let is_meant = move |own: &str| {
            own == pattern || (pattern.contains(['*', '?']) && path::matches(&pattern, own))
        };
        self.files.iter_mut().filter(move |(own, _)| {
            is_meant(own) || (is_recursive && path::ancestors(own).any(&is_meant))
        })
    }

    /// Installs a table for a user, or for the program that reads `place`.
    pub(super) fn install(
        &mut self,
        table: Traced,
        from: Option<&Traced>,
        user: Option<String>,
        place: Place,
        declared: Declared,
    ) {
        let file = from.and_then(|name| self.files.remove(&self.absolute(name)));
        if let Some(source) = file.as_ref().and_then(|file| file.spec.source) {
            self.drafts.consume(source);
        }
        // A table that also lies in `cron.d` works through whichever of the two suits its columns.
        let lies_in_cron_d = file
            .as_ref()
            .and_then(|file| self.drafts.kind_at(&file.spec.path))
            .is_some_and(|kind| kind.is_in(Place::CronD));
        let (place, name) = match user {
            _ if lies_in_cron_d && place == Place::Installed => {
                (Place::Elsewhere, "crontab".into())
            }
            Some(user) if place == Place::Installed => {
                (Place::Spool, format!("/var/spool/cron/crontabs/{user}"))
            }
            _ => (place, "crontab".into()),
        };
        let declared = file.as_ref().map_or(declared, |file| file.declared.clone());
        if !table.as_str().trim().is_empty() {
            self.drafts
                .add(&declared, FileKind::Crontab(place), &name, table);
        }
    }

    /// For an image whose only scheduler is supercronic, which reads a table the same wherever it lies.
    pub fn leave_tables_to_supercronic(&mut self) {
        let is_table = |file: &&File| {
            matches!(
                self.drafts.kind_at(&file.spec.path),
                Some(FileKind::Crontab(_))
            )
        };
        for name in Vec::from_iter(
            self.files
                .values()
                .filter(is_table)
                .map(|file| file.spec.path.clone()),
        ) {
            if let Some(table) = self.content(&name) {
                self.install(
                    table,
                    Some(&name),
                    None,
                    Place::Supercronic,
                    Declared::default(),
                );
            }
        }
        self.drafts.target.daemon = Some(&crate::schedule::dialect::SUPERCRONIC);
    }

    pub(super) fn deploy(
        &mut self,
        File {
            spec,
            content,
            declared,
            ..
        }: File,
    ) {
        match content {
            Content::Copy(source) => self.drafts.copy(
                &declared,
                FileSpec {
                    source: Some(source),
                    ..spec
                },
            ),
            Content::Text(text) => {
                self.drafts
                    .written_file(&declared, spec, super::tables::without_marks(text))
            }
            Content::Unknown => {
                if self.drafts.kind_at(&spec.path).is_some()
                    && let Some(source) = spec.source
                {
                    self.drafts.consume(source);
                }
                self.drafts.file(
                    &declared,
                    FileSpec {
                        source: None,
                        ..spec
                    },
                    |_| None,
                );
            }
        }
    }
}

impl Setup<'_, '_> {
    /// An installer runs in a checkout, so what it copies to a scheduler may be a file of the project.
    pub(super) fn offer_own_file(&mut self, step: &Step, arguments: &[Traced]) {
        let [.., from, to] = arguments else { return };
        let is_for_cron = to.as_str().contains("etc/cron");
        if self.user.is_some() || !is_for_cron || self.files.contains_key(&self.absolute(from)) {
            return;
        }
        let tree = self.drafts.project.tree;
        let script = step.span().file;
        // What is unknown in front of it is the checkout's own place.
        let name = if from.has_hole() {
            from.known_end().trim_start_matches('/')
        } else {
            from.as_str()
        };
        let mut directories = [
            path::parent(tree.path(script)),
            tree.entry(script).project(),
        ]
        .into_iter();
        let Some(file) = directories.find_map(|directory| tree.find(&path::join(directory, name)))
        else {
            return;
        };
        let declared = Declared {
            calls: vec![step.span()],
            ..declared_if(step.is_conditional)
        };
        let spec = FileSpec {
            path: from.clone(),
            source: Some(file),
            ..FileSpec::default()
        };
        self.files.insert(
            self.absolute(from),
            File {
                spec,
                content: Content::Copy(file),
                declared,
                is_fresh: false,
            },
        );
    }
}
