//! Where a report goes, and in what colours.

use crate::text::error::{Error, Result};
use anstream::{AutoStream, StripStream};
use clap::{Args, ColorChoice};
use std::io::{self, BufWriter, IsTerminal, Write};
use std::path::PathBuf;

#[derive(Args, Default)]
#[command(next_help_heading = "Output")]
pub struct Output {
    /// Write the report to this file
    #[arg(short, long = "output", value_name = "FILE")]
    output: Option<PathBuf>,
    /// When to use colour; `auto` respects NO_COLOR
    #[arg(long, value_name = "WHEN", default_value = "auto")]
    color: ColorChoice,
    /// Show everything that is otherwise summed up
    #[arg(short, long)]
    pub verbose: bool,
    /// Print no summary and no progress
    #[arg(short, long, conflicts_with = "verbose")]
    pub quiet: bool,
}

impl Output {
    pub fn silent() -> Output {
        Output { quiet: true, ..Output::default() }
    }

    pub fn is_colored(&self) -> bool {
        match self.color {
            ColorChoice::Auto => {
                self.output.is_none() && AutoStream::choice(&io::stdout()) != anstream::ColorChoice::Never
            }
            choice => choice == ColorChoice::Always,
        }
    }

    /// Whether a person may be reading, now or in a log.
    pub fn is_standard_output(&self) -> bool {
        self.output.is_none()
    }

    pub fn shows_progress(&self) -> bool {
        !self.quiet && io::stderr().is_terminal()
    }

    /// A report with styles, which are dropped unless colour is wanted.
    pub fn styled(&self, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
        let sink = self.open()?;
        if self.is_colored() {
            return finish(sink, write);
        }
        // Stripping writes each stretch between two styles by itself.
        let buffered: Box<dyn Write> = Box::new(BufWriter::new(sink));
        finish(Box::new(StripStream::new(buffered)), write)
    }

    pub fn raw(&self, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
        finish(self.open()?, write)
    }

    pub fn json(&self, value: &impl serde::Serialize) -> Result<()> {
        self.raw(|out| crate::report::json::document(out, value))
    }

    /// A line for the operator that is no part of the report.
    pub fn remark(&self, line: &str) {
        if !self.quiet {
            say(line);
        }
    }

    /// Refuses to write the report over one of the files that it is about.
    pub fn spare(&self, project: &crate::read::Project) -> Result<()> {
        use std::os::unix::fs::MetadataExt;
        let identity =
            |path: &PathBuf| path.metadata().ok().filter(|file| file.is_file()).map(|file| (file.dev(), file.ino()));
        let Some((path, own)) = self.output.as_ref().and_then(|path| Some((path, identity(path)?))) else {
            return Ok(());
        };
        let (tree, is_own) =
            (&project.tree, |file| project.tree.on_disk(file).and_then(|disk| identity(&disk)) == Some(own));
        // An earlier JSON report mentions schedules, so it is read, but it declares nothing.
        let is_report = |file| {
            tree.source(file).text.trim_start_matches(['{', '[']).trim_start().starts_with("\"")
                && !tree.source(file).text.contains("\"apiVersion\"")
        };
        let mut inputs = project.job_files().into_iter().filter(|file| is_own(*file) && !is_report(*file));
        match inputs.next().is_some() || tree.listed().any(|file| tree.is_named(file) && is_own(file)) {
            true => Err(Error::usage(format!("{} is an input, so the report is not written over it", path.display()))),
            false => Ok(()),
        }
    }

    fn open(&self) -> Result<Box<dyn Write>> {
        Ok(match &self.output {
            Some(path) => Box::new(std::fs::File::create(path).map_err(|cause| Error::file("write", path, cause))?),
            None => Box::new(io::stdout().lock()),
        })
    }
}

fn finish(sink: Box<dyn Write>, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    let mut out = BufWriter::with_capacity(1 << 16, sink);
    match write(&mut out).and_then(|()| out.flush()) {
        Err(cause) if cause.kind() != io::ErrorKind::BrokenPipe => Err(cause.into()),
        _ => Ok(()),
    }
}

pub fn say(line: &str) {
    // With standard error gone there is nobody left to tell.
    let _ = writeln!(io::stderr(), "{}", crate::report::terminal::clean(line));
}

pub fn fail(error: &Error) {
    let arguments: Vec<_> = std::env::args_os().collect();
    let is_refused = arguments.iter().any(|argument| argument == "--color=never")
        || arguments.windows(2).any(|pair| pair == ["--color", "never"]);
    let mut out = if is_refused { AutoStream::never(io::stderr()) } else { AutoStream::auto(io::stderr()) };
    let _ = crate::report::failure::write(&mut out, error, true);
}
