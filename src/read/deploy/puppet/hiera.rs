//! Hiera. Which level a machine reads depends on its facts, so the levels for some machines give alternatives.

use crate::lang::value::Flavor;
use crate::lang::{Map, Value};
use crate::model::FileId;
use crate::read::deploy::ProjectFiles;
use crate::read::deploy::cache::{Cache, PerFile};
use crate::text::{Reason, Requests, path};
use foldhash::HashMap;
use std::borrow::Cow;
use std::collections::BTreeMap;

/// A key with more values than this is taken as a fact of the machine.
const MOST_VALUES: usize = 3;
const MOST_SCHEDULES: usize = 8;
const SCHEDULE_WORDS: [&str; 7] = [
    "minute", "hour", "weekday", "monthday", "schedule", "calendar", "interval",
];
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
    files: HashMap<Cow<'s, str>, Vec<(Level, FileId)>>,
    documents: PerFile<Value>,
    answers: Cache<String, Answer>,
}

struct Answer {
    values: Vec<Value>,
    is_for_everyone: bool,
    files: Vec<FileId>,
    /// It is a schedule with more values than one run can keep apart.
    is_crowded: bool,
}

/// Whose data a run of a class reads.
#[derive(Default)]
pub struct Machines {
    /// The file of one machine or group, or else `None` for all of them at once.
    pub own: Option<FileId>,
    /// The files that need a run of their own, with the values that they give.
    pub apart: BTreeMap<FileId, String>,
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

/// The keys of a data file. Only a plain block is searched; any other layout goes to the parser.
pub fn top_level_keys<'s>(project: ProjectFiles<'s>, file: FileId) -> Vec<Cow<'s, str>> {
    if let Some(keys) = keys_of_plain_block(project.text(file)) {
        return keys.into_iter().map(Cow::Borrowed).collect();
    }
    let entries = project.document(file, Flavor::Python).entries();
    let keys = entries.iter().map(|(key, _)| key.as_str().to_owned());
    keys.map(Cow::Owned).collect()
}

/// Parsing every data file of a large site takes longer than the whole run may, and few of them are ever asked.
fn keys_of_plain_block(text: &str) -> Option<Vec<&str>> {
    let mut keys = Vec::new();
    for line in text.lines() {
        let content = line.trim_ascii_start();
        let is_inner = line.starts_with([' ', '-']) && !keys.is_empty();
        if is_inner || content.is_empty() || content.starts_with('#') || line.trim_end() == "---" {
            continue;
        }
        if !line.starts_with(|first: char| first.is_ascii_alphanumeric() || "_'\"".contains(first))
        {
            return None;
        }
        let key = match line.split_once(": ") {
            Some((key, _)) => key,
            None => line.trim_end().strip_suffix(':')?,
        };
        keys.push(key.trim_end().trim_matches(['"', '\'']));
    }
    Some(keys)
}

/// The endings of the files that a hierarchy names. Without one, Hiera reads `.yaml`.
fn data_suffixes(paths: &[Value]) -> Vec<&str> {
    let named = paths.iter().filter_map(Value::as_str).map(path::suffix);
    let mut suffixes = Vec::from_iter(named.filter(|suffix| matches!(*suffix, "yml" | "json")));
    suffixes.push("yaml");
    suffixes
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
            let mut paths = Vec::new();
            for level in levels.items() {
                for key in ["path", "paths", "glob", "globs"] {
                    paths.extend(level.get(key).flattened());
                }
            }
            let fixed = Vec::from_iter(
                paths
                    .iter()
                    .filter_map(|path| Some(format!("/{}", path.as_str()?))),
            );
            let suffixes = data_suffixes(&paths);
            let top = if configuration.is_null() {
                root
            } else {
                &directory
            };
            for file in project.tree.below(top) {
                let name = project.tree.path(file);
                if !suffixes.contains(&path::suffix(name)) || !is_data(name) {
                    continue;
                }
                let level = level(is_module, root, &fixed, project.tree.path(file));
                for key in top_level_keys(project, file) {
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
    pub fn look_up(
        &self,
        key: &str,
        requests: &Requests,
        machines: &mut Machines,
    ) -> (Vec<Value>, bool) {
        let Some(files) = self.files.get(key) else {
            return (Vec::new(), false);
        };
        if let Some(own) = machines.own
            && let Some(value) = self.value_in(own, key).given()
        {
            requests.note(own);
            return (vec![without_interpolation(&value)], true);
        }
        let answer = self
            .answers
            .get(key.into(), || self.answer(key, files.clone()));
        requests.note_all(&answer.files);
        if answer.is_crowded && machines.own.is_none() {
            for (_, file) in files {
                requests.note(*file);
                let value = self.value_in(*file, key).text();
                *machines.apart.entry(*file).or_default() += &format!("{key}={}\n", value.as_str());
            }
        }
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
        let mut is_crowded = false;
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
                let at = tables.iter().position(is_free).unwrap_or(tables.len());
                if at == MOST_VALUES {
                    is_crowded = true;
                    continue;
                }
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
            is_crowded,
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
        // Each value of a schedule is a job to judge, as far as a value has room for alternatives.
        let is_schedule = SCHEDULE_WORDS.iter().any(|word| key.contains(word));
        let most = if is_schedule {
            MOST_SCHEDULES
        } else {
            MOST_VALUES
        };
        for file in &files {
            if values.len() > most || particular >= MOST_FILES {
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
        if values.len() > most || particular >= MOST_FILES {
            return Answer {
                values: vec![Value::unknown(key, Reason::Fact, None)],
                is_for_everyone: true,
                files,
                is_crowded: is_schedule,
            };
        }
        Answer {
            values: values.iter().map(without_interpolation).collect(),
            is_for_everyone,
            files,
            is_crowded: false,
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

#[cfg(test)]
mod tests {
    use super::keys_of_plain_block;

    #[test]
    fn the_search_finds_the_keys_of_a_plain_block() {
        let text =
            "---\n# note: no\na::b: 1\n'c::d':\n  inner: 2\nlist:\n- x: 1\ne : |\n  f: text\r\n";
        assert_eq!(
            keys_of_plain_block(text).unwrap(),
            ["a::b", "c::d", "list", "e"]
        );
    }

    #[test]
    fn every_other_layout_is_left_to_the_parser() {
        for text in [
            "  a: 1\n",
            "{a: 1}\n",
            "? a\n: 1\n",
            "<<: {a: 1}\n",
            "--- {a: 1}\n",
            "a: 'one\ntwo'\n",
        ] {
            assert_eq!(keys_of_plain_block(text), None, "{text}");
        }
    }
}
