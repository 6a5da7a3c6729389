//! What every command on files does first: settle the settings, find the files, and analyse them.

use super::config;
use super::hosts::{self, Hosts};
use super::options::{FailOn, Files, Selection};
use super::output::Output;
use super::progress::Progress;
use crate::answer::review::Repairs;
use crate::check::Depth;
use crate::check::analysis::{self, Analysis, Arenas, Keep};
use crate::check::baseline::Baseline;
use crate::check::edit::fixes::{Verified, Wanted};
use crate::check::rules;
use crate::model::{Context, HostFacts, Settings, Severity};
use crate::read::Project;
use crate::read::discover::scope::{Scope, Search, key};
use crate::report::Outcome;
use crate::text::error::{Error, Result};
use crate::text::filter::{Filter, Patterns, absolute};
use crate::text::prose::{self, counted};
use std::path::{Path, PathBuf};

/// How many stale entries of a baseline are named without `-v`.
const STALE_SHOWN: usize = 5;

pub struct Workspace {
    pub settings: Settings,
    pub project: Project,
    pub fail_on: FailOn,
    pub baseline: Option<PathBuf>,
    pub hosts: Hosts,
    /// What was detected or assumed, as sentences.
    pub remarks: Vec<String>,
    pub filter: Filter,
    /// What every fix together would do, once `work_out_repairs` has tried it.
    pub repairs: Repairs,
    verified: Option<Verified>,
    shows_progress: bool,
}

impl Workspace {
    pub fn open(files: &Files, selection: &Selection, output: &Output) -> Result<Workspace> {
        let mut workspace = Workspace::configure(files, selection, output)?;
        workspace.settings.is_short_lived = true;
        workspace.load(workspace.scope(files)?)?;
        workspace.spare_inputs(output)?;
        Ok(workspace)
    }

    /// Refuses a report that would replace a file of the project that the run uses.
    pub fn spare_inputs(&self, output: &Output) -> Result<()> {
        let Some(replaced) = output.replaced() else {
            return Ok(());
        };
        self.analyze(&mut Arenas::default(), Depth::JobsOnly, Keep::Nothing);
        replaced.must_not_be_used_from(&self.project.tree)
    }

    pub fn configure(files: &Files, selection: &Selection, output: &Output) -> Result<Workspace> {
        let file = config_file(files, &working_directory()?);
        file.iter().try_for_each(|file| output.admit_input(file))?;
        let config = file.map(config::Source::read).transpose()?;
        Workspace::configure_from(config, files, selection, output)
    }

    pub fn configure_from(
        config: Option<config::Source>,
        files: &Files,
        selection: &Selection,
        output: &Output,
    ) -> Result<Workspace> {
        let directory = working_directory()?;
        let mut settings = Settings::new(0);
        settings.threads = files.threads.map(Into::into);
        let entries = files.fleet.as_ref().and_then(|fleet| fleet.read_dir().ok());
        let progress = Progress::after_a_while(
            output.shows_progress(),
            "Opening",
            entries.map_or(0, Iterator::count),
            "host",
        );
        let hosts = Hosts::open(files, &directory, &mut settings)?;
        drop(progress);
        let mut remarks = Vec::new();
        let mut excluded = vec![
            Patterns::new(&directory, files.exclude.iter().map(String::as_str))
                .map_err(Error::usage)?,
        ];
        let mut fail_on = FailOn::default();
        let mut baseline = selection.baseline.clone();
        if let Some(config) = &config {
            let loaded = config::load(config, &directory, &mut settings)?;
            excluded.push(loaded.excluded);
            fail_on = loaded.fail_on;
            baseline = baseline.or(loaded.baseline);
        }
        for file in files.values.iter().chain(&baseline).chain(&files.journal) {
            output.admit_input(file)?;
        }
        for file in &files.values {
            crate::text::disk::whole(file).map_err(|cause| Error::file("read", file, cause))?;
            settings.values.push(key(&absolute(&directory, file)));
        }
        let zone = files
            .tz
            .as_ref()
            .map(|name| settings.zones.require(name).map_err(Error::usage))
            .transpose()?;
        settings.flags = HostFacts {
            dialect: files.dialect,
            zone,
            hosts: files.hosts,
        };
        settings.kind = files.kind;
        remarks.extend(hosts.settle(files, &mut settings));
        settings.now = super::time::now(&files.now, &settings.zone())?;
        select(selection, &mut settings)?;
        if let Some(journal) = &files.journal {
            let damaged;
            (settings.runtimes, damaged) = crate::run::journal::longest_runs(journal)?;
            if damaged > 0 {
                remarks.push({
                    format!(
                        "Passed over {} of {}.",
                        counted(damaged, "damaged line"),
                        journal.display()
                    )
                });
            }
        }
        let project = Project::in_memory(&[], &settings);
        let filter = Filter {
            directory,
            excluded,
        };
        Ok(Workspace {
            settings,
            project,
            fail_on,
            baseline,
            hosts,
            remarks,
            filter,
            repairs: Repairs::default(),
            verified: None,
            shows_progress: output.shows_progress(),
        })
    }

    pub fn scope(&self, files: &Files) -> Result<Scope> {
        let _progress = Progress::after_a_while(
            self.shows_progress,
            "Searching",
            self.hosts.machines.len(),
            "host",
        );
        let search = Search {
            machines: &self.hosts.machines,
            is_fleet: files.fleet.is_some(),
            rooted: files.is_rooted(),
            filter: &self.filter,
            expects_crontabs: files.kind.is_some(),
            stdin_name: files.stdin_filename.as_deref(),
            threads: self.settings.threads,
        };
        let mut scope =
            search
                .scope(&files.paths)
                .map_err(|error| match misplaced_command(&files.paths) {
                    Some(name) => error.with_help(format!(
                        "a command comes before its options: `cronlint {name} ...`"
                    )),
                    None => error,
                })?;
        self.hosts.add_unopened(&mut scope);
        Ok(scope)
    }

    pub fn load(&mut self, scope: Scope) -> Result<()> {
        let _progress = Progress::after_a_while(
            self.shows_progress,
            "Reading",
            scope.listing.entries.len(),
            "file",
        );
        self.project = Project::load(
            scope.listing,
            &scope.forced,
            &self.hosts.machines,
            &self.settings,
        );
        self.project.left_out = scope.skipped;
        self.remarks.extend(hosts::copies_remark(&self.project));
        self.project
            .named_but_unreadable()
            .map_or(Ok(()), |(path, cause)| {
                Err(Error::file("read", Path::new(&path), cause))
            })
    }

    pub fn context(&self) -> Context<'_> {
        self.project.context(&self.settings)
    }

    pub fn baseline_in<'a>(&'a self, file: &'a Path) -> Baseline<'a> {
        Baseline {
            file,
            context: self.context(),
        }
    }

    pub fn analyze<'a>(&'a self, arenas: &'a mut Arenas, depth: Depth, keep: Keep) -> Analysis<'a> {
        let _progress = Progress::after_a_while(
            self.shows_progress,
            "Checking",
            self.project.inputs.all.len(),
            "file",
        );
        let mut analysis = analysis::analyze(&self.project, &self.settings, arenas, depth, keep);
        if let Some(verified) = &self.verified {
            verified.keep_in(&mut analysis.findings);
        }
        analysis
    }

    /// For a report from which a program may apply a fix: findings then carry only those that were tried and held.
    pub fn verify_fixes(&mut self) {
        // The hosts of a fleet are copies, and a fix belongs in what deploys them.
        if self.project.tree.listing.is_fleet {
            self.verified = Some(Verified::default());
            return;
        }
        self.verified = Some(Verified::all(
            &mut self.project,
            &self.settings,
            Wanted::Unsafe,
        ));
    }

    /// Applies every fix in memory to see what the jobs become, and takes them back.
    pub fn work_out_repairs(&mut self) {
        if !self.project.tree.listing.is_fleet {
            self.repairs = Repairs::work_out(&mut self.project, &self.settings);
        }
    }

    /// Drops the findings that the baseline accepts, and returns what to say about that.
    pub fn apply_baseline(&self, analysis: &mut Analysis, verbose: bool) -> Result<Vec<String>> {
        let Some(file) = &self.baseline else {
            return Ok(Vec::new());
        };
        let applied = self.baseline_in(file).apply(&mut analysis.findings)?;
        let mut remarks = vec![format!(
            "The baseline accepts {}.",
            counted(applied.accepted, "finding")
        )];
        if !applied.stale.is_empty() && self.settings.min_severity == Severity::Note {
            let named = applied
                .stale
                .iter()
                .take(if verbose { usize::MAX } else { STALE_SHOWN });
            remarks.push(format!(
                "It is stale for {} that no longer show, such as {}. `--write-baseline` drops them.",
                counted(applied.stale.len(), "finding"),
                prose::and_list(named.map(|(path, rule)| format!("{rule} in {path}")))
            ));
        }
        Ok(remarks)
    }

    pub fn outcome<'a>(&'a self, analysis: &'a Analysis<'a>) -> Outcome<'a> {
        Outcome {
            remarks: self.remarks.clone(),
            ..Outcome::new(self.context(), analysis)
        }
    }
}

fn working_directory() -> Result<PathBuf> {
    std::env::current_dir().map_err(|cause| Error::file("read", Path::new("."), cause))
}

/// The nearest one above what the paths have in common, or else above the working directory.
pub fn config_file(files: &Files, directory: &Path) -> Option<PathBuf> {
    if files.no_config || files.config.is_some() {
        return files.config.clone();
    }
    let named = |path: &PathBuf| {
        if path.as_os_str() == "-" {
            files.stdin_filename.as_deref().unwrap_or(".").into()
        } else {
            path.clone()
        }
    };
    let paths = files
        .paths
        .iter()
        .map(|path| absolute(directory, &named(path)));
    let common = paths.reduce(|a, b| {
        a.components()
            .zip(b.components())
            .take_while(|(a, b)| a == b)
            .map(|(part, _)| part)
            .collect()
    });
    common
        .and_then(|common| config::nearest(&common))
        .or_else(|| config::nearest(directory))
}

fn select(selection: &Selection, settings: &mut Settings) -> Result<()> {
    let ids = |names: &[String]| -> Result<Vec<_>> {
        let groups: Vec<_> = names
            .iter()
            .map(|name| rules::matching(name.trim()).map_err(Error::usage))
            .collect::<Result<_>>()?;
        Ok(groups.concat().iter().map(|rule| rule.id).collect())
    };
    settings.profile = selection.profile.unwrap_or(settings.profile);
    settings.min_severity = selection.min_severity.unwrap_or(Severity::Note);
    settings.selected = ids(&selection.select)?;
    if !settings.selected.is_empty() {
        settings.levels.retain(|_, level| level.is_some());
        // A file that could not be read must not pass for want of a rule that says so.
        let others = rules::ALL
            .iter()
            .filter(|rule| !settings.selected.contains(&rule.id) && rule.id != "unreadable-input");
        settings.levels.extend(others.map(|rule| (rule.id, None)));
    }
    settings
        .levels
        .extend(ids(&selection.ignore)?.into_iter().map(|id| (id, None)));
    Ok(())
}

fn misplaced_command(paths: &[PathBuf]) -> Option<&str> {
    paths
        .first()
        .filter(|path| !path.exists())?
        .to_str()
        .filter(|name| super::command().find_subcommand(name).is_some())
}
