//! What every command on files does first: settle the settings, find the files, and analyse them.

use super::options::{Files, Selection};
use super::output::Output;
use super::progress::Progress;
use crate::analysis::{self, Analysis, Depth};
use crate::baseline::Baseline;
use crate::discover::filter::{Filter, Patterns, absolute};
use crate::discover::{self, Machine, Search, detect};
use crate::error::{Error, Result};
use crate::model::{Host, Input, Job, Run, Settings, Severity, Site, Skipped};
use crate::prose::{self, counted};
use crate::report::Outcome;
use crate::{config, rules};
use bumpalo::Bump;
use std::path::{Path, PathBuf};
use std::rc::Rc;

pub struct Workspace {
    pub settings: Settings,
    pub inputs: Vec<Input>,
    pub machine: Option<Rc<Machine>>,
    /// What was detected or assumed, as sentences.
    pub remarks: Vec<String>,
    filter: Filter,
    skipped: Vec<Skipped>,
    progress: Progress,
}

impl Workspace {
    pub fn open(files: &Files, selection: &Selection, output: &Output) -> Result<Workspace> {
        let mut workspace = Workspace::configure(files, selection, output)?;
        workspace.find(files)?;
        Ok(workspace)
    }

    pub fn configure(files: &Files, selection: &Selection, output: &Output) -> Result<Workspace> {
        let directory = std::env::current_dir().map_err(|cause| Error::file("read", Path::new("."), cause))?;
        let is_own = || files.paths.iter().any(|path| discover::is_own_scheduler_path(&absolute(&directory, path)));
        let root = files.root.as_deref().or_else(|| (files.host || is_own()).then_some(Path::new("/")));
        let machine = root
            .map(|root| Machine::open(root).map(Rc::new).map_err(|cause| Error::file("read", root, cause)))
            .transpose()?;
        let (mut settings, mut remarks) = (Settings::new(0), Vec::new());
        if let Some(zones) = machine.as_ref().and_then(detect::zones) {
            settings.zones = zones;
        }
        let mut excluded =
            vec![Patterns::new(&directory, files.exclude.iter().map(String::as_str)).map_err(Error::usage)?];
        if let Some(file) = config_file(files, &directory) {
            excluded.push(config::load(&file, &directory, &mut settings)?);
        }
        let zone = files.tz.as_ref().map(|name| settings.zones.require(name).map_err(Error::usage)).transpose()?;
        (settings.flags, settings.kind) = (Site { dialect: files.dialect, zone, hosts: files.hosts }, files.kind);
        if let Some(machine) = &machine {
            remarks.push(learn_host(machine, files.is_rooted(), &mut settings));
        }
        settings.now = super::time::now(&files.now, &settings.zone())?;
        select(selection, &mut settings)?;
        if let Some(journal) = &files.journal {
            let damaged;
            (settings.runtimes, damaged) = crate::run::journal::longest_runs(journal)?;
            remarks.extend(
                (damaged > 0)
                    .then(|| format!("Passed over {} of {}.", counted(damaged, "damaged line"), journal.display())),
            );
        }
        let progress = Progress::new(output.shows_progress());
        Ok(Workspace {
            settings,
            inputs: Vec::new(),
            machine,
            remarks,
            filter: Filter { directory, excluded },
            skipped: Vec::new(),
            progress,
        })
    }

    pub fn find(&mut self, files: &Files) -> Result<()> {
        let search = Search {
            machine: self.machine.as_deref(),
            rooted: files.is_rooted(),
            filter: &self.filter,
            expects_crontabs: files.kind.is_some(),
            on_file: &|count| self.progress.step("Read", count, "file"),
        };
        let found =
            search.find(&files.paths, files.stdin_filename.as_deref()).map_err(|error| {
                match misplaced_command(&files.paths) {
                    Some(name) => error.with_help(format!("a command comes before its options: `cronlint {name} ...`")),
                    None => error,
                }
            })?;
        (self.inputs, self.skipped) = (found.inputs, found.skipped);
        Ok(())
    }

    pub fn run(&self) -> Run<'_> {
        Run {
            inputs: &self.inputs,
            settings: &self.settings,
            host: self.machine.as_deref().map(|machine| machine as &dyn Host),
        }
    }

    pub fn baseline<'a>(&'a self, file: &'a Path) -> Baseline<'a> {
        Baseline { file, directory: &self.filter.directory }
    }

    pub fn analyze<'a>(&'a self, arena: &'a Bump, depth: Depth, keep: &mut dyn FnMut(Job<'a>)) -> Analysis {
        let mut count = 0;
        let mut analysis = analysis::analyze(self.run(), arena, depth, &mut |job| {
            count += 1;
            self.progress.step("Checked", count, "job");
            keep(job);
        });
        self.progress.clear();
        analysis.skipped.splice(0..0, self.skipped.iter().cloned());
        analysis
    }

    /// Drops the findings that are not wanted, and returns what to say about that.
    pub fn narrow(&self, analysis: &mut Analysis, selection: &Selection) -> Result<Option<String>> {
        if let Some(lowest) = selection.min_severity.filter(|lowest| *lowest > Severity::Note) {
            analysis.findings.retain(|finding| finding.severity >= lowest);
            analysis.unworded.clear();
        }
        let accepted = selection
            .baseline
            .as_ref()
            .map(|file| self.baseline(file).apply(self.run(), &mut analysis.findings))
            .transpose()?;
        Ok(accepted.map(|count| format!("The baseline accepts {}.", counted(count, "finding"))))
    }

    pub fn outcome<'a>(&'a self, analysis: &'a Analysis) -> Outcome<'a> {
        Outcome { remarks: self.remarks.clone(), ..Outcome::new(self.run(), analysis) }
    }
}

/// The nearest one above what the paths have in common, or else above the working directory.
fn config_file(files: &Files, directory: &Path) -> Option<PathBuf> {
    if files.no_config || files.config.is_some() {
        return files.config.clone();
    }
    let named = |path: &PathBuf| {
        if path.as_os_str() == "-" { files.stdin_filename.as_deref().unwrap_or(".").into() } else { path.clone() }
    };
    let paths = files.paths.iter().map(|path| absolute(directory, &named(path)));
    let common = paths
        .reduce(|a, b| a.components().zip(b.components()).take_while(|(a, b)| a == b).map(|(part, _)| part).collect());
    common.and_then(|common| config::nearest(&common)).or_else(|| config::nearest(directory))
}

/// Takes what the host's files show, and says what that was.
fn learn_host(machine: &Machine, is_rooted: bool, settings: &mut Settings) -> String {
    settings.detected =
        Site { dialect: detect::daemon(machine), zone: detect::zone(machine, &settings.zones), hosts: None };
    if is_rooted {
        settings.defaults = settings.detected.clone().or(&settings.defaults);
    }
    let version = detect::systemd_version(machine);
    settings.systemd_version = version.unwrap_or(settings.systemd_version);
    let (site, shell) = (settings.flags.clone().or(&settings.detected), machine.final_name("/bin/sh"));
    let facts =
        [
            Some(site.dialect.map_or("no known cron daemon", |dialect| dialect.title).to_owned()),
            Some(site.zone.map_or("no known zone".into(), |zone| {
                format!("zone {} with data {}", zone.name, settings.zones.version)
            })),
            version.map(|version| format!("systemd {version}")),
            shell.filter(|name| name != "sh").map(|name| format!("{name} as /bin/sh")),
        ];
    format!("Host {}: {}.", machine.shown.display(), prose::and_list(facts.into_iter().flatten()))
}

fn select(selection: &Selection, settings: &mut Settings) -> Result<()> {
    let ids = |names: &[String]| -> Result<Vec<_>> {
        let groups: Vec<_> =
            names.iter().map(|name| rules::matching(name.trim()).map_err(Error::usage)).collect::<Result<_>>()?;
        Ok(groups.concat().iter().map(|rule| rule.id).collect())
    };
    settings.profile = selection.profile.unwrap_or(settings.profile);
    settings.selected = ids(&selection.select)?;
    if !settings.selected.is_empty() {
        settings.levels.retain(|_, level| level.is_some());
        // A file that could not be read must not pass for want of a rule that says so.
        let others =
            rules::ALL.iter().filter(|rule| !settings.selected.contains(&rule.id) && rule.id != "unreadable-input");
        settings.levels.extend(others.map(|rule| (rule.id, None)));
    }
    settings.levels.extend(ids(&selection.ignore)?.into_iter().map(|id| (id, None)));
    Ok(())
}

fn misplaced_command(paths: &[PathBuf]) -> Option<&str> {
    paths
        .first()
        .filter(|path| !path.exists())?
        .to_str()
        .filter(|name| super::command().find_subcommand(name).is_some())
}
