//! What rules may ask about the machine in host mode.

use super::HostFacts;
use crate::schedule::daemon::Shell;

#[derive(Debug, Clone, Copy)]
pub struct Stat {
    pub uid: u32,
    pub gid: u32,
    /// The permission bits.
    pub mode: u32,
    pub links: u64,
    pub is_dir: bool,
    pub modified: i64,
    /// The owner of the symbolic link, if the path is one.
    pub link_uid: Option<u32>,
}

#[derive(Debug, Clone)]
pub struct Account {
    pub name: String,
    pub uid: u32,
    /// Its own group first.
    pub groups: Vec<u32>,
    pub home: String,
}

impl Account {
    /// Whether the mode of a file gives this account a right: 4 to read, 2 to write, 1 to run.
    pub fn may(&self, right: u32, stat: Stat) -> bool {
        let shift = if stat.uid == self.uid {
            6
        } else if self.groups.contains(&stat.gid) {
            3
        } else {
            0
        };
        stat.mode >> shift & right != 0
    }
}

/// Paths are absolute, as the host's own programs see them.
pub trait Host: Send + Sync {
    /// Its `/etc/hostname`, or else its entry in a fleet.
    fn name(&self) -> Option<&str>;
    /// Its daemon and zone.
    fn facts(&self) -> &HostFacts;
    fn systemd_version(&self) -> Option<u32>;

    /// `Ok(None)` means that it does not exist; an error, that this cannot be told.
    fn stat(&self, path: &str) -> std::io::Result<Option<Stat>>;
    /// `None` without a readable `/etc/passwd`.
    fn accounts(&self) -> Option<&[Account]>;
    fn has_directory_service(&self) -> bool;
    fn sh(&self) -> Option<Shell>;
    /// The names under which a unit, or instances of a template, are enabled.
    fn enabled_as(&self, unit: &str) -> Vec<String>;

    /// Whether a package installed the file, as far as its place or dpkg shows.
    fn is_packaged(&self, path: &str) -> bool;
    /// Why the service manager does not start the cron daemon.
    fn cron_is_off(&self) -> Option<String>;
    /// Why cron refuses to start jobs for an account at this instant.
    fn refuses_account(&self, name: &str, now: i64) -> Option<String>;

    fn has_mailer(&self) -> bool {
        [
            "/usr/sbin/sendmail",
            "/usr/lib/sendmail",
            "/usr/bin/sendmail",
        ]
        .iter()
        .any(|path| !self.lacks(path))
    }

    fn account(&self, name: &str) -> Option<&Account> {
        self.accounts()?.iter().find(|account| account.name == name)
    }

    /// Whether it is certain that there is no such user.
    fn lacks_account(&self, name: &str) -> bool {
        self.accounts().is_some()
            && name != "root"
            && self.account(name).is_none()
            && !self.has_directory_service()
    }

    fn lacks(&self, path: &str) -> bool {
        matches!(self.stat(path), Ok(None))
    }

    /// Whether this is a whole system, so that an absent program or unit means something.
    fn is_complete(&self) -> bool {
        !self.lacks("/bin/sh") || !self.lacks("/usr/bin")
    }
}
