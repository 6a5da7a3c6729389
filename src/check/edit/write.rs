//! Which edited files may be written back, and writing them.

use crate::model::{FileId, Source};
use crate::text::{FileTree, staged};
use std::io;
use std::path::Path;

/// Why a file must not be rewritten, and what to do instead.
pub fn protection(tree: &FileTree, file: FileId) -> Option<&'static str> {
    let entry = tree.entry(file);
    let disk = tree.on_disk(file).filter(|disk| disk.is_file());
    let real = if entry.is_on_host() {
        Some(entry.path.as_str().into())
    } else {
        disk.as_ref().and_then(|disk| disk.canonicalize().ok())
    };
    let on_host = || {
        let root = &tree.listing.roots[entry.host()?];
        Some(root.resolve(Path::new(&entry.path)).ok()?.0)
    };
    let lies_in = |places: &[&str]| {
        real.iter()
            .chain(&on_host())
            .any(|real| places.iter().any(|place| real.starts_with(place)))
    };
    match () {
        _ if disk.is_none() && entry.is_on_host() => {
            Some("lies in a snapshot, so it is left as it is. Apply this on the host:")
        }
        _ if disk.is_none() => Some("is a stream, so it is left as it is. Apply this by hand:"),
        // `crontab` also tells the daemon of a change.
        _ if lies_in(&["/var/spool/cron", "/var/cron/tabs", "/etc/crontabs"]) => {
            Some("is a live spool file, so it is left as it is. Apply this with `crontab -e`:")
        }
        _ if lies_in(&["/usr/lib", "/lib", "/usr/share", "/run"]) => Some(
            "belongs to a package, which would undo a change. Put the new lines in a drop-in with `systemctl edit`:",
        ),
        _ => None,
    }
}

/// Writes a file's present text, unless it is no longer what `before` was read from.
pub fn save(tree: &FileTree, file: FileId, before: &Source) -> io::Result<()> {
    let (Some(disk), Some(bytes)) = (&tree.on_disk(file), tree.source(file).edited(&[])) else {
        return Ok(());
    };
    match crate::text::disk::whole(disk)? {
        present if present == bytes => Ok(()),
        present if Some(&present) == before.edited(&[]).as_ref() => {
            staged::write(disk, &bytes, staged::PRIVATE)
        }
        _ => Err(io::Error::other("it changed while it was being checked")),
    }
}
