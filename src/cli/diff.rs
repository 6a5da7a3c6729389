//! `cronlint diff`

use super::config;
use super::options::{FailOn, Files, Selection};
use super::output::Output;
use super::workspace::{Workspace, config_file};
use crate::answer::diff::{self, Side};
use crate::check::Depth;
use crate::check::analysis::{Analysis, Arenas, Keep};
use crate::read::discover::classify;
use crate::read::discover::scope::{Scope, key};
use crate::report::changes::Comparison;
use crate::text::boundary::repository_of;
use crate::text::error::{Error, Result};
use crate::text::filter::absolute;
use crate::text::{Listing, git};
use std::path::Path;

#[derive(clap::Args)]
#[command(
    override_usage = "cronlint diff [OPTIONS] OLD NEW\n       cronlint diff [OPTIONS] --base REV [PATH]..."
)]
pub struct Diff {
    /// Compare the work tree with this git revision
    #[arg(long, value_name = "REV", conflicts_with_all = ["root", "host", "fleet"])]
    base: Option<String>,
    /// The form of the report
    #[arg(long, default_value = "pretty")]
    format: Format,
    /// Exit 1 on a new finding of this severity or above [default: warning]
    #[arg(long, value_name = "SEVERITY")]
    fail_on: Option<FailOn>,
    #[command(flatten)]
    files: Files,
    #[command(flatten)]
    selection: Selection,
    #[command(flatten)]
    output: Output,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Pretty,
    Markdown,
    Json,
}

fn side<'a>(workspace: &'a Workspace, analysis: &'a Analysis<'a>, root: &'a str) -> Side<'a> {
    Side {
        context: workspace.context(),
        jobs: &analysis.jobs,
        findings: &analysis.findings,
        root,
    }
}

impl Diff {
    pub fn execute(&self) -> Result<u8> {
        let open = |path: &Path| {
            Workspace::open(
                &Files {
                    paths: vec![path.into()],
                    ..self.files.clone()
                },
                &self.selection,
                &self.output,
            )
        };
        let (mut old, mut new, roots) = match (&self.base, &self.files.paths[..]) {
            (Some(revision), _) => {
                let new = Workspace::open(&self.files, &self.selection, &self.output)?;
                (
                    self.at_revision(revision, &new.project.tree.listing)?,
                    new,
                    Default::default(),
                )
            }
            (None, [old, new]) => (open(old)?, open(new)?, [key(old), key(new)]),
            _ => {
                return Err(Error::usage("`diff` takes two paths, or `--base REV`")
                    .with_help("try `cronlint diff --base HEAD`".to_owned()));
            }
        };
        if matches!(self.format, Format::Json) {
            new.verify_fixes();
        }
        old.settings.now = new.settings.now;
        let mut old_arenas = Arenas::default();
        let mut new_arenas = Arenas::default();
        let before = old.analyze(&mut old_arenas, Depth::Full, Keep::Everything);
        let mut after = new.analyze(&mut new_arenas, Depth::Full, Keep::Everything);
        new.apply_baseline(&mut after, false)?;
        let sides = (
            side(&old, &before, &roots[0]),
            side(&new, &after, &roots[1]),
        );
        let changes = diff::changes(sides.0, sides.1);
        let findings = diff::new_findings(sides.0, sides.1);
        let comparison = Comparison {
            old: &old.outcome(&before),
            new: &new.outcome(&after),
            changes: &changes,
            findings: &findings,
        };
        match self.format {
            Format::Pretty => self
                .output
                .styled(|out| comparison.pretty(out, self.output.verbose)),
            Format::Markdown => self.output.raw(|out| comparison.markdown(out)),
            Format::Json => self.output.json(&comparison.json()),
        }?;
        Ok(self
            .fail_on
            .unwrap_or(new.fail_on)
            .status(&Vec::from_iter(findings.into_iter().cloned())))
    }

    /// One that was removed since is looked for at the top.
    fn former_configuration(
        &self,
        top: &str,
        revision: &str,
        directory: &Path,
    ) -> Result<Option<config::Source>> {
        if self.files.no_config {
            return Ok(None);
        }
        let candidates = match config_file(&self.files, directory) {
            Some(file) => vec![absolute(directory, &file)],
            None => config::NAMES.map(|name| Path::new(top).join(name)).into(),
        };
        for file in candidates {
            let Ok(name) = file.strip_prefix(top) else {
                continue;
            };
            if let Some(text) = git::former_text(top, revision, &name.to_string_lossy())? {
                return Ok(Some(config::Source { file, text }));
            }
        }
        Ok(None)
    }

    /// The same selection of files, as the revision has them.
    fn at_revision(&self, revision: &str, present: &Listing) -> Result<Workspace> {
        let mut workspace = Workspace::configure(&self.files, &self.selection, &self.output)?;
        let first = absolute(
            &workspace.filter.directory,
            self.files.paths.first().map_or(Path::new("."), |path| path),
        );
        let top = repository_of(&first)
            .map(key)
            .ok_or_else(|| Error::new("git", "`--base` needs a git repository"))?;
        if let Some(former) =
            self.former_configuration(&top, revision, &workspace.filter.directory)?
            && let Ok(then) =
                Workspace::configure_from(Some(former), &self.files, &self.selection, &self.output)
        {
            // What is excluded now has not been removed, so only the settings are the revision's.
            workspace.settings = then.settings;
        }
        let named = present.named.clone();
        let working_directory = present.working_directory.clone();
        let mut listing = Listing {
            named,
            working_directory,
            repositories: vec![top.clone()],
            ..Listing::default()
        };
        git::list(
            &top,
            revision,
            &|path| {
                (!classify::is_inert(path) || path.ends_with("/CODEOWNERS"))
                    && !workspace.filter.excludes(Path::new(path), false)
            },
            present,
            &mut listing,
        )?;
        workspace.load(Scope {
            listing,
            ..Scope::default()
        })?;
        Ok(workspace)
    }
}
