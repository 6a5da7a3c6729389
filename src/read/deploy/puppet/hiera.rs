//! Hiera. Which level a machine reads depends on its facts, so the levels for some machines give alternatives.

use crate::lang::value::Flavor;
use crate::lang::{Map, Value};
use crate::model::FileId;
use crate::read::deploy::ProjectFiles;
use crate::read::deploy::cache::{Cache, PerFile};
use crate::text::{Reason, Requests, path};
use foldhash::HashMap;

/// A key with more values than this is taken as a fact of the machine.
const MOST_VALUES: usize = 3;
/// Nor are more files than this read for one key.
const MOST_FILES: usize = 12;

/// An entry of a table that has one of these keys describes a job.
const JOB_KEYS: [&str; 4] = ["minute", "hour", "special", "on_calendar"];

/// The first that has a key wins.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Level {
    SomeMachines,
    Everyone,
    Module,
}

pub struct Hiera<'s> {
    project: ProjectFiles<'s>,
    files: HashMap<&'s str, Vec<(Level, FileId)>>,
    documents: PerFile<Value>,
    answers: Cache<String, Answer>,
}

struct Answer {
    values: Vec<Value>,
    is_for_everyone: bool,
    files: Vec<FileId>,
}

/// The level of a data file below `root`, by the `hiera.yaml` there or else by its name.
fn level(is_module: bool, root: &str, fixed: &[String], file: &str) -> Level {
    let is_common = path::stem(file) == "common" || file[root.len()..].contains("/common/");
    match is_common || fixed.iter().any(|name| file.ends_with(name)) {
        true if is_module => Level::Module,
        true => Level::Everyone,
        false => Level::SomeMachines,
    }
}

pub fn top_level_keys(text: &str) -> impl Iterator<Item = &str> {
    let starts = [0]
        .into_iter()
        .chain(memchr::memchr_iter(b'\n', text.as_bytes()).map(|end| end + 1));
    starts
        .map(|start| &text[start..])
        .filter(|rest| !rest.starts_with([' ', '#', '-', '\n']))
        .filter_map(|rest| {
            let ends_key = |at: &usize| {
                rest.as_bytes()
                    .get(at + 1)
                    .is_none_or(u8::is_ascii_whitespace)
                    || rest[*at..].starts_with('\n')
            };
            let end = memchr::memchr2_iter(b':', b'\n', rest.as_bytes()).find(ends_key)?;
            Some(rest[..end].trim_matches(['"', '\'']))
        })
}

impl<'s> Hiera<'s> {
    pub fn of(project: ProjectFiles<'s>, project_root: &str) -> Hiera<'s> {
        let mut roots = vec![(project_root, Value::Null)];
        let configurations = project
            .files()
            .filter(|(_, name)| name.ends_with("/hiera.yaml") && name.starts_with(project_root));
        roots.extend(
            configurations
                .map(|(file, name)| (path::parent(name), project.document(file, Flavor::Python))),
        );
        let mut files = HashMap::<_, Vec<_>>::default();
        for (root, configuration) in roots {
            let directory = path::join(
                root,
                configuration
                    .at("defaults.datadir")
                    .as_str()
                    .unwrap_or("data"),
            );
            let is_data = |name: &str| {
                if configuration.is_null() {
                    path::below(root, name).is_some_and(|rest| rest.starts_with("hieradata"))
                } else {
                    path::below(&directory, name).is_some()
                }
            };
            let is_module = project
                .first_of(root, &["manifests/init.pp", "metadata.json"])
                .is_some();
            let levels = configuration.get("hierarchy");
            let paths = levels
                .items()
                .iter()
                .flat_map(|level| [level.get("path"), level.get("paths")])
                .flat_map(|paths| paths.flattened());
            let fixed =
                Vec::from_iter(paths.filter_map(|path| Some(format!("/{}", path.as_str()?))));
            let is_wanted = |file: &FileId| {
                Some(project.tree.path(*file))
                    .is_some_and(|name| path::suffix(name) == "yaml" && is_data(name))
            };
            for file in project
                .tree
                .below(if configuration.is_null() {
                    root
                } else {
                    &directory
                })
                .into_iter()
                .filter(is_wanted)
            {
                let level = level(is_module, root, &fixed, project.tree.path(file));
                for key in top_level_keys(project.text(file)) {
                    files.entry(key).or_default().push((level, file));
                }
            }
        }
        Hiera {
            project,
            files,
            documents: PerFile::default(),
            answers: Cache::default(),
        }
    }

    /// The values that a key may have, and whether every machine gets one of them.
    pub fn look_up(&self, key: &str, requests: &Requests) -> (Vec<Value>, bool) {
        let Some(files) = self.files.get(key) else {
            return (Vec::new(), false);
        };
        let answer = self
            .answers
            .get(key.into(), || self.answer(key, files.clone()));
        requests.note_all(&answer.files);
        (
            answer.values.iter().map(Value::deep_copy).collect(),
            answer.is_for_everyone,
        )
    }

    fn value_in(&self, file: FileId, key: &str) -> Value {
        self.documents
            .get(file, || self.project.document(file, Flavor::Python))
            .get(key)
    }

    /// Many machines may each have their own table of jobs under one key. The entries are gathered in a few tables,
    /// since each of them is deployed somewhere.
    fn job_tables(
        &self,
        key: &str,
        files: &[(Level, FileId)],
        is_for_everyone: bool,
    ) -> Option<Answer> {
        let files = Vec::from_iter(files.iter().map(|(_, file)| *file));
        let is_job = |entry: &Value| JOB_KEYS.iter().any(|name| !entry.get(name).is_null());
        let may_hold_one = |file: &&FileId| {
            JOB_KEYS
                .iter()
                .any(|name| self.project.text(**file).contains(&format!(" {name}:")))
        };
        let mut tables = Vec::<Map>::new();
        for file in files.iter().filter(may_hold_one) {
            for (title, entry) in self
                .value_in(*file, key)
                .entries()
                .into_iter()
                .filter(|(_, entry)| is_job(entry))
            {
                let is_free = |table: &Map| {
                    table
                        .get(title.as_str())
                        .is_none_or(|known| known.equals(&entry) == Some(true))
                };
                let at = tables
                    .iter()
                    .position(is_free)
                    .unwrap_or(tables.len())
                    .min(MOST_VALUES - 1);
                tables.resize_with(tables.len().max(at + 1), Map::default);
                tables[at].insert(title, without_interpolation(&entry));
            }
        }
        let values = tables
            .iter()
            .cloned()
            .chain([Map::default()])
            .map(Value::Map)
            .collect();
        (!tables.is_empty()).then_some(Answer {
            values,
            is_for_everyone,
            files,
        })
    }

    fn answer(&self, key: &str, mut files: Vec<(Level, FileId)>) -> Answer {
        files.sort_unstable();
        files.dedup_by_key(|(_, file)| *file);
        let particular = files.partition_point(|(level, _)| *level == Level::SomeMachines);
        let is_for_everyone = particular < files.len();
        let mut values = Vec::<Value>::new();
        if particular >= MOST_VALUES
            && let Some(answer) = self.job_tables(
                key,
                &files[..files.len().min(particular + 1)],
                is_for_everyone,
            )
        {
            return answer;
        }
        let files = Vec::from_iter(
            files
                .iter()
                .take(particular + 1)
                .rev()
                .take(MOST_FILES)
                .map(|(_, file)| *file),
        );
        for file in &files {
            if values.len() > MOST_VALUES || particular >= MOST_FILES {
                break;
            }
            let value = self.value_in(*file, key);
            if values
                .iter()
                .all(|known| known.equals(&value) != Some(true))
            {
                values.push(value);
            }
        }
        if values.len() > MOST_VALUES || particular >= MOST_FILES {
            return Answer {
                values: vec![Value::unknown(key, Reason::Fact, None)],
                is_for_everyone: true,
                files,
            };
        }
        Answer {
            values: values.iter().map(without_interpolation).collect(),
            is_for_everyone,
            files,
        }
    }
}

pub fn without_interpolation(value: &Value) -> Value {
    value.with_holes_for(&|text| {
        text.as_str()
            .contains("%{")
            .then(|| Value::unknown(text.as_str(), Reason::Fact, text.span()))
    })
}
