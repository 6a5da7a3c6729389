//! Replaces a file in one step, so that a daemon never reads it half written and a failure loses nothing.

use crate::model::{FileKind, Input, Place, Source};
use std::fs::File;
use std::io::{self, Write};
use std::os::unix::fs::{MetadataExt, OpenOptionsExt, fchown};
use std::path::Path;

/// A live spool belongs to `crontab`, which also tells the daemon of a change. Standard input has no file.
pub fn is_protected(input: &Input) -> bool {
    let is_live_spool = input.live_path.is_some() && input.kind == FileKind::Crontab(Place::Spool);
    let leads_to_spool = |disk: &Path| {
        disk.canonicalize().is_ok_and(|real| {
            ["/var/spool/cron", "/var/cron/tabs", "/etc/crontabs"].iter().any(|spool| real.starts_with(spool))
        })
    };
    is_live_spool || input.disk.as_deref().is_none_or(|disk| !disk.is_file() || leads_to_spool(disk))
}

/// Writes an input's present source, unless the file is no longer what `before` was read from.
pub fn save(input: &Input, before: &Source) -> io::Result<()> {
    let (Some(disk), Some(bytes)) = (&input.disk, input.source.edited(&[])) else { return Ok(()) };
    match crate::discover::read::whole(disk)? {
        present if present == bytes => Ok(()),
        present if Some(&present) == before.edited(&[]).as_ref() => replace_file(disk, &bytes),
        _ => Err(io::Error::other("it changed while it was being checked")),
    }
}

pub fn replace_file(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let (path, old) = (path.canonicalize().unwrap_or_else(|_| path.into()), path.metadata().ok());
    if old.as_ref().is_some_and(|old| !old.is_file()) {
        return Err(io::Error::other("it is not a regular file"));
    }
    // Each cron daemon, run-parts and systemd pass over a name that starts with a dot and ends in `~`.
    let temporary = path.with_file_name(format!(".cronlint-{}~", std::process::id()));
    let mut file = File::options()
        .write(true)
        .create_new(true)
        .mode(if old.is_some() { 0o600 } else { 0o666 })
        .open(&temporary)?;
    let mut finish = || {
        file.write_all(bytes)?;
        if let Some(old) = &old {
            let new = file.metadata()?;
            if (new.uid(), new.gid()) != (old.uid(), old.gid()) {
                fchown(&file, Some(old.uid()), Some(old.gid()))?;
            }
            file.set_permissions(old.permissions())?;
        }
        file.sync_all()?;
        std::fs::rename(&temporary, &path)
    };
    finish().inspect_err(|_| drop(std::fs::remove_file(&temporary)))
}
