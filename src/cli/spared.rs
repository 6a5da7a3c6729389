//! Keeps a report from being written over a file that the run reads.

use crate::read::census::is_earlier_report;
use crate::text::FileTree;
use crate::text::error::{Error, Result};
use std::os::unix::fs::MetadataExt;
use std::path::Path;

/// A regular file that the report would replace.
pub struct Replaced<'p> {
    path: &'p Path,
    identity: Identity,
}

/// The same for every name of one file.
#[derive(PartialEq, Eq, Clone, Copy)]
struct Identity {
    device: u64,
    inode: u64,
}

fn identity(path: &Path) -> Option<Identity> {
    let file = path.metadata().ok().filter(|file| file.is_file())?;
    Some(Identity {
        device: file.dev(),
        inode: file.ino(),
    })
}

impl<'p> Replaced<'p> {
    pub fn at(path: &'p Path) -> Option<Replaced<'p>> {
        Some(Replaced {
            path,
            identity: identity(path)?,
        })
    }

    fn is(&self, path: &Path) -> bool {
        identity(path) == Some(self.identity)
    }

    fn refusal(&self) -> Error {
        Error::usage(format!(
            "{} is an input, so the report is not written over it",
            self.path.display()
        ))
    }

    pub fn must_not_be(&self, input: &Path) -> Result<()> {
        if self.is(input) {
            Err(self.refusal())
        } else {
            Ok(())
        }
    }

    /// The jobs must have been read, since only that shows which scripts they call.
    pub fn must_not_be_used_from(&self, tree: &FileTree) -> Result<()> {
        for root in &tree.listing.roots {
            self.must_not_be(&root.shown)?;
            let files = root.record().files_read();
            for file in files
                .iter()
                .filter_map(|file| root.on_disk(Path::new(file)))
            {
                self.must_not_be(&file)?;
            }
        }
        for file in tree
            .all()
            .filter(|file| tree.is_used(*file) || tree.is_named(*file))
        {
            let is_replaced = tree.on_disk(file).is_some_and(|path| self.is(&path));
            if is_replaced && (tree.is_named(file) || !is_earlier_report(&tree.source(file).text)) {
                return Err(self.refusal());
            }
        }
        Ok(())
    }
}
