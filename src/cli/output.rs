//! Where a report goes, and in what colours.

use super::spared::Replaced;
use crate::text::boundary;
use crate::text::error::{Error, Result};
use crate::text::staged::{self, Staged};
use anstream::AutoStream;
use anstream::adapter::StripBytes;
use clap::{Args, ColorChoice};
use std::io::{self, BufWriter, IsTerminal, Write};
use std::path::{Path, PathBuf};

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
        Output {
            quiet: true,
            ..Output::default()
        }
    }

    pub fn is_colored(&self) -> bool {
        match self.color {
            ColorChoice::Auto => {
                self.output.is_none()
                    && AutoStream::choice(&io::stdout()) != anstream::ColorChoice::Never
            }
            choice => choice == ColorChoice::Always,
        }
    }

    /// Whether a person may be reading, now or in a log.
    pub fn is_standard_output(&self) -> bool {
        self.output.is_none()
    }

    fn screen_width(&self) -> Option<usize> {
        if self.output.is_some() {
            return None;
        }
        let stated = std::env::var("COLUMNS")
            .ok()
            .and_then(|columns| columns.parse::<u16>().ok());
        let measured = || Some(rustix::termios::tcgetwinsize(io::stdout()).ok()?.ws_col);
        stated
            .or_else(measured)
            .filter(|columns| *columns > 0)
            .map(usize::from)
    }

    pub fn file(&self) -> Option<&Path> {
        self.output.as_deref()
    }

    pub fn shows_progress(&self) -> bool {
        !self.quiet && io::stderr().is_terminal()
    }

    /// A report with styles, which are dropped unless colour is wanted.
    pub fn styled(&self, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
        if let Some(width) = self.screen_width() {
            crate::report::terminal::SCREEN_WIDTH.get_or_init(|| width);
        }
        if self.is_colored() {
            return self.raw(write);
        }
        self.raw(|out| {
            buffered(
                Unstyled {
                    out,
                    styles: StripBytes::new(),
                },
                write,
            )
        })
    }

    pub fn raw(&self, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
        let Some(path) = &self.output else {
            return match buffered(io::stdout().lock(), write) {
                Err(cause) if cause.kind() != io::ErrorKind::BrokenPipe => Err(cause.into()),
                _ => Ok(()),
            };
        };
        refuse_outward_link(path)?;
        match to_file(path, write) {
            Err(cause) if cause.kind() != io::ErrorKind::BrokenPipe => {
                Err(Error::file("write", path, cause))
            }
            _ => Ok(()),
        }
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

    /// The file that the report would take the place of.
    pub fn replaced(&self) -> Option<Replaced<'_>> {
        Replaced::at(self.output.as_ref()?)
    }

    /// To be called before a file that an option or the configuration names is read.
    pub fn admit_input(&self, path: &Path) -> Result<()> {
        refuse_outward_link(path)?;
        self.replaced()
            .map_or(Ok(()), |replaced| replaced.must_not_be(path))
    }
}

/// A branch can put a link where the workflow expects a values file, a baseline or its report.
pub fn refuse_outward_link(path: &Path) -> Result<()> {
    if std::path::absolute(path).is_ok_and(|place| boundary::leaves_its_repository(&place)) {
        let help = "name the file that it leads to, if that is meant".to_owned();
        return Err(
            Error::file("use", path, "it is a link that leads out of the project").with_help(help),
        );
    }
    Ok(())
}

fn to_file(path: &Path, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    let is_descriptor = ["/dev/stdout", "/dev/stderr", "/dev/fd", "/proc"]
        .iter()
        .any(|start| path.starts_with(start));
    if is_descriptor || path.metadata().is_ok_and(|file| !file.is_file()) {
        return buffered(std::fs::File::create(path)?, write);
    }
    let mut staged = Staged::replacing(path, staged::ORDINARY)?;
    buffered(staged.file(), write)?;
    staged.publish()
}

fn buffered(
    sink: impl Write,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<()> {
    let mut out = BufWriter::with_capacity(1 << 16, sink);
    write(&mut out)?;
    out.flush()
}

/// anstream's own `StripStream` cannot borrow what it writes to.
struct Unstyled<'o> {
    out: &'o mut dyn Write,
    styles: StripBytes,
}

impl Write for Unstyled<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        for plain in self.styles.strip_next(bytes) {
            self.out.write_all(plain)?;
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }
}

pub fn say(line: &str) {
    // With standard error gone there is nobody left to tell.
    let _ = writeln!(io::stderr(), "{}", crate::report::terminal::clean(line));
}

pub fn fail(error: &Error) {
    let arguments: Vec<_> = std::env::args_os().collect();
    let is_refused = arguments.iter().any(|argument| argument == "--color=never")
        || arguments
            .windows(2)
            .any(|pair| pair == ["--color", "never"]);
    let mut out = if is_refused {
        AutoStream::never(io::stderr())
    } else {
        AutoStream::auto(io::stderr())
    };
    let _ = crate::report::failure::write(&mut out, error, true);
}
