//! Which manifest defines and uses what. It is read off the text, so that only manifests on the way to a job are parsed.

use super::hiera::{Hiera, top_level_keys};
use super::other_classes::Known;
use super::outline::{self, Outline};
use crate::lang::cursor::Parsed;
use crate::lang::eval::{Call, Callee, Directive, Expr};
use crate::lang::puppet::{self, Manifest};
use crate::lang::ruby::Program;
use crate::model::FileId;
use crate::read::deploy::cache::PerFile;
use crate::read::deploy::{ProjectFiles, speaks_of_jobs};
use crate::read::native::declarations;
use crate::text::{parallel, path};
use foldhash::{HashMap, HashSet};
use std::collections::BTreeSet;
use std::sync::{Arc, OnceLock};

pub struct Environment<'s> {
    pub project: ProjectFiles<'s>,
    pub project_root: &'s str,
    /// The manifests that may declare a job, directly or through a defined type.
    pub job_files: BTreeSet<FileId>,
    /// Those that set the variables of the top scope.
    pub site_files: Vec<FileId>,
    pub templates: PerFile<Program>,
    pub known: Known,
    job_types: HashSet<&'s str>,
    definitions: HashMap<String, FileId>,
    /// Per resource type or class that is declared with arguments, the manifests that do so.
    users: HashMap<&'s str, Vec<FileId>>,
    modules: HashMap<String, &'s str>,
    manifests: PerFile<Parsed<Manifest>>,
    all_files: Vec<FileId>,
    /// Per word, the manifests that hold it.
    words: OnceLock<HashMap<&'s str, Vec<FileId>>>,
    hiera: OnceLock<Hiera<'s>>,
}

fn code_speaks_of_jobs(text: &str) -> bool {
    let is_code = |line: &&str| !line.trim_ascii_start().starts_with('#');
    text.lines().filter(is_code).any(speaks_of_jobs)
}

impl<'s> Environment<'s> {
    pub fn of(
        project: ProjectFiles<'s>,
        project_root: &'s str,
        files: &[FileId],
    ) -> Environment<'s> {
        let outline_of = |file: &FileId| {
            let text = project.text(*file);
            Outline {
                speaks_of_jobs: project.mentions(*file).host_job() && code_speaks_of_jobs(text),
                ..Outline::of(text)
            }
        };
        let outlines = parallel::map(
            project.settings.threads_for(files.len() / 200),
            files,
            outline_of,
        );
        let manifests = Default::default();
        let mut all = Environment {
            project,
            project_root,
            job_files: Default::default(),
            site_files: Default::default(),
            templates: Default::default(),
            known: Known::default(),
            job_types: Default::default(),
            definitions: Default::default(),
            users: Default::default(),
            modules: Default::default(),
            manifests,
            hiera: Default::default(),
            all_files: files.to_vec(),
            words: OnceLock::new(),
        };
        for (&file, outline) in files.iter().zip(&outlines) {
            let module = path::ancestors(project.tree.path(file))
                .find(|directory| path::name(directory) == "manifests")
                .map(path::parent);
            for (_, name) in &outline.defined {
                all.definitions.entry(name.to_lowercase()).or_insert(file);
                if let Some(module) = module {
                    _ = all
                        .modules
                        .entry(name.split(':').next().unwrap_or(name).into())
                        .or_insert(module)
                }
            }
            for name in outline.used.iter() {
                all.users.entry(name).or_default().push(file);
            }
            let is_site = |root: &str| {
                root == project_root || project.first_of(root, &["manifests/site.pp"]).is_some()
            };
            let defines_nothing = outline.defined.iter().all(|(_, name)| name.is_empty());
            if defines_nothing && module.is_some_and(is_site) {
                all.site_files.push(file);
            }
        }
        let outline_of = |file: FileId| files.binary_search(&file).map(|at| &outlines[at]);
        let mut waiting = Vec::from_iter(
            files
                .iter()
                .zip(&outlines)
                .filter(|(_, outline)| outline.speaks_of_jobs)
                .map(|(file, _)| *file),
        );
        for name in declarations::all(project.settings).filter_map(|row| row.puppet.as_deref()) {
            all.job_types.insert(name);
            waiting.extend(all.users.get(name).into_iter().flatten());
        }
        while let Some(file) = waiting.pop() {
            if !all.job_files.insert(file) {
                continue;
            }
            let defined = outline_of(file)
                .into_iter()
                .flat_map(|outline| &outline.defined);
            for (_, name) in defined.filter(|(keyword, _)| *keyword == "define") {
                all.job_types.insert(name);
                waiting.extend(all.users.get(name).into_iter().flatten());
            }
        }
        all
    }

    pub fn parsed(&self, file: FileId) -> Arc<Parsed<Manifest>> {
        self.manifests
            .get(file, || puppet::manifest(&self.project.traced(file)))
    }

    pub fn file_of(&self, name: &str) -> Option<FileId> {
        self.definitions.get(name).copied()
    }

    pub fn users_of(&self, name: &str) -> &[FileId] {
        self.users.get(name).map_or(&[], Vec::as_slice)
    }

    /// The manifests that may include or declare a class.
    pub fn files_naming(&self, class: &str) -> &[FileId] {
        let words = self.words.get_or_init(|| {
            let mut words = HashMap::<&str, Vec<FileId>>::default();
            for &file in &self.all_files {
                for word in outline::names(self.project.text(file)) {
                    let files = words.entry(word).or_default();
                    if files.last() != Some(&file) {
                        files.push(file);
                    }
                }
            }
            words
        });
        words.get(class).map_or(&[], Vec::as_slice)
    }

    pub fn is_used(&self, name: &str) -> bool {
        !self.users_of(name).is_empty()
    }

    pub fn is_job_type(&self, name: &str) -> bool {
        self.job_types.contains(name) || speaks_of_jobs(name)
    }

    /// Whether code may declare a job.
    pub fn declares_jobs(&self, code: &Expr) -> bool {
        code.any_text(&|text| self.is_job_type(text.trim_start_matches(':')))
    }

    /// Whether code gives a class arguments.
    pub fn declares_class(code: &Expr, class: &str) -> bool {
        let is_class = |text: &str| text.trim_start_matches(':') == class;
        let declares = |call: &Call| {
            matches!(call.callee, Callee::Directive(Directive::Resource))
                && call.arguments[1].any_text(&is_class)
        };
        code.any(&mut |part| part.as_call().is_some_and(declares))
    }

    /// Where `module/rest` lies in one of the module's directories, such as `files`.
    pub fn in_module(&self, directory: &str, reference: &str) -> Option<String> {
        let (module, rest) = reference.split_once('/').unwrap_or((reference, ""));
        let root = self.modules.get(module).map_or_else(
            || format!("{}/modules/{module}", self.project_root),
            |root| (*root).into(),
        );
        (!module.is_empty()).then(|| path::join(&root, &format!("{directory}/{rest}")))
    }

    /// The keys and types of `public_modules::TABLES` whose module is not in the project.
    pub fn public_tables(&self) -> impl Iterator<Item = (&'static str, &'static str)> {
        super::public_modules::TABLES
            .into_iter()
            .filter(|(_, kind)| self.file_of(kind).is_none())
    }

    pub fn has_public_tables(&self, file: FileId) -> bool {
        let wanted = Vec::from_iter(self.public_tables().map(|(key, _)| key));
        let keys = top_level_keys(self.project, file);
        keys.iter().any(|key| wanted.contains(&&**key))
    }

    pub fn hiera(&self) -> &Hiera<'s> {
        self.hiera
            .get_or_init(|| Hiera::of(self.project, self.project_root))
    }
}
