//! Prints or writes the changes of `--fix` and `--spread`.

use super::output;
use crate::error::{Error, Result};
use crate::fix::{self, Change};
use crate::model::Input;
use crate::report;
use std::io::{self, Write};
use std::path::Path;

pub fn diffs(out: &mut dyn Write, inputs: &[Input], changes: &[Change], exact: bool) -> io::Result<()> {
    changes
        .iter()
        .try_for_each(|change| report::diff::write(out, &change.before, &inputs[change.file as usize].source, exact))
}

/// Writes the changes, and returns the numbers of files and fixes. One to a protected file is printed and taken back.
pub fn save(inputs: &mut [Input], changes: Vec<Change>) -> Result<(usize, usize)> {
    let (mut saved, mut fixes) = (0, 0);
    for change in changes {
        let input = &mut inputs[change.file as usize];
        if fix::is_protected(input) {
            output::say(&format!(
                "{} is a live spool file or a stream, so it is left as it is. Apply this by hand, as with `crontab \
                 -e`:",
                input.source.path
            ));
            let _ = report::diff::write(&mut io::stderr(), &change.before, &input.source, false);
            input.source = change.before;
        } else {
            fix::save(input, &change.before)
                .map_err(|cause| Error::file("write", Path::new(&input.source.path), cause))?;
            (saved, fixes) = (saved + 1, fixes + change.fixes);
        }
    }
    Ok((saved, fixes))
}
