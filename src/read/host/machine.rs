//! The accounts, units and files of a host.

use crate::model::{Account, Host, Stat};
use crate::schedule::civil;
use crate::schedule::daemon::Shell;
use crate::text::root::Root;
use std::collections::BTreeSet;
use std::io::{self, ErrorKind};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

pub const UNIT_TREES: [&str; 5] = [
    "/etc/systemd",
    "/run/systemd",
    "/usr/local/lib/systemd",
    "/usr/lib/systemd",
    "/lib/systemd",
];
const MANAGERS: [&str; 5] = ["system", "system.control", "transient", "generator", "user"];

pub struct Machine {
    pub root: Root,
    accounts: Option<Vec<Account>>,
    sh: OnceLock<Option<Shell>>,
    enabled: OnceLock<BTreeSet<String>>,
    cron_is_off: OnceLock<Option<String>>,
    packages: OnceLock<String>,
}

impl std::ops::Deref for Machine {
    type Target = Root;

    fn deref(&self) -> &Root {
        &self.root
    }
}

impl Machine {
    /// dpkg's list of what is installed.
    fn packages(&self) -> &str {
        self.packages
            .get_or_init(|| self.text("/var/lib/dpkg/status").unwrap_or_default())
    }

    pub fn package_version(&self, name: &str) -> Option<&str> {
        let head = format!("Package: {name}\n");
        let package = self
            .packages()
            .split("\n\n")
            .find(|package| package.starts_with(&head))?;
        package
            .lines()
            .find_map(|line| line.strip_prefix("Version: "))
    }

    /// Each directory of units once, whatever links lead to it.
    pub fn unit_directories(&self) -> Vec<PathBuf> {
        let system = UNIT_TREES
            .iter()
            .flat_map(|tree| MANAGERS.map(|manager| Path::new(tree).join(manager)));
        let accounts = self.accounts().unwrap_or_default();
        let homes = accounts.iter().map(|account| PathBuf::from(&account.home));
        let homes = homes.chain(self.list("/home").unwrap_or_default());
        let personal = homes.flat_map(|home| {
            [".config", ".local/share"].map(|tree| home.join(tree).join("systemd/user"))
        });
        let mut seen = foldhash::HashSet::default();
        let is_new =
            |directory: &PathBuf| self.resolve(directory).is_ok_and(|disk| seen.insert(disk));
        system.chain(personal).filter(is_new).collect()
    }

    pub fn open(directory: &Path) -> io::Result<Machine> {
        let root = Root::open(directory)?;
        let groups = root.text("/etc/group").unwrap_or_default();
        let accounts = root.text("/etc/passwd").map(|text| {
            text.lines()
                .filter_map(|line| account(line, &groups))
                .collect()
        });
        Ok(Machine {
            root,
            accounts,
            sh: OnceLock::new(),
            enabled: OnceLock::new(),
            cron_is_off: OnceLock::new(),
            packages: OnceLock::new(),
        })
    }

    fn why_cron_is_off(&self) -> Option<String> {
        let is_shipped = |unit: &&str| {
            ["/usr/lib", "/lib"]
                .iter()
                .any(|tree| !self.lacks(&format!("{tree}/systemd/system/{unit}")))
        };
        let has_systemd = ["/usr/lib/systemd/systemd", "/lib/systemd/systemd"]
            .iter()
            .any(|path| !self.lacks(path));
        if !has_systemd {
            return None;
        }
        let unit = ["cron.service", "crond.service", "cronie.service"]
            .into_iter()
            .find(is_shipped)?;
        let local = format!("/etc/systemd/system/{unit}");
        if self
            .link_target(Path::new(&local))
            .is_some_and(|target| target.ends_with("dev/null"))
            || self.bytes(&local).is_some_and(|bytes| bytes.is_empty())
        {
            return Some(format!("{unit} is masked"));
        }
        let is_running = ["/run/crond.pid", "/var/run/crond.pid"]
            .iter()
            .any(|path| !self.lacks(path));
        (self.enabled_as(unit).is_empty() && !is_running).then(|| format!("{unit} is not enabled"))
    }

    fn enabled_units(&self) -> BTreeSet<String> {
        let entries = self
            .unit_directories()
            .into_iter()
            .flat_map(|directory| self.list(directory).unwrap_or_default());
        let wants = entries.filter(|entry| {
            entry
                .extension()
                .is_some_and(|kind| kind == "wants" || kind == "requires")
        });
        let links = wants.flat_map(|directory| self.list(directory).unwrap_or_default());
        links
            .filter_map(|link| link.file_name()?.to_str().map(String::from))
            .collect()
    }
}

fn account(line: &str, groups: &str) -> Option<Account> {
    let columns: Vec<_> = line.split(':').collect();
    let joined = groups
        .lines()
        .map(|line| Vec::from_iter(line.split(':')))
        .filter_map(|group| {
            group
                .get(3)?
                .split(',')
                .any(|member| member == columns[0])
                .then(|| group[2].parse::<u32>().ok())?
        });
    let groups = columns
        .get(3)?
        .parse()
        .ok()
        .into_iter()
        .chain(joined)
        .collect();
    Some(Account {
        name: columns[0].into(),
        uid: columns.get(2)?.parse().ok()?,
        groups,
        home: (*columns.get(5)?).into(),
    })
}

impl Host for Machine {
    fn stat(&self, path: &str) -> io::Result<Option<Stat>> {
        let metadata = match self
            .resolve(Path::new(path))
            .and_then(|disk| disk.metadata())
        {
            Err(cause)
                if matches!(cause.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) =>
            {
                return Ok(None);
            }
            other => other?,
        };
        let link = self
            .entry(Path::new(path))
            .and_then(|entry| entry.symlink_metadata().ok())
            .filter(|entry| entry.is_symlink());
        let uid = metadata.uid();
        let gid = metadata.gid();
        let mode = metadata.mode() & 0o7777;
        let links = metadata.nlink();
        Ok(Some(Stat {
            uid,
            gid,
            mode,
            links,
            is_dir: metadata.is_dir(),
            link_uid: link.map(|link| link.uid()),
        }))
    }

    fn accounts(&self) -> Option<&[Account]> {
        self.accounts.as_deref()
    }

    fn has_directory_service(&self) -> bool {
        let text = self.text("/etc/nsswitch.conf").unwrap_or_default();
        let sources = text
            .lines()
            .filter_map(|line| line.strip_prefix("passwd:"))
            .flat_map(str::split_whitespace);
        { sources }.any(|source| {
            matches!(
                source,
                "sss"
                    | "ldap"
                    | "nis"
                    | "nisplus"
                    | "winbind"
                    | "extrausers"
                    | "cache_oslogin"
                    | "oslogin"
            )
        })
    }

    fn sh(&self) -> Option<Shell> {
        *self.sh.get_or_init(|| {
            // A trimmed image may keep the link and lack its target.
            let name = self
                .final_name("/bin/sh")
                .or_else(|| Some(self.link_target(Path::new("/bin/sh"))?.to_str()?.into()))?;
            Some(Shell::named(&name)).filter(|shell| *shell != Shell::Unknown)
        })
    }

    fn is_packaged(&self, path: &str) -> bool {
        let is_configuration_file = || {
            memchr::memmem::find(self.packages().as_bytes(), format!("\n {path} ").as_bytes())
                .is_some()
        };
        path.starts_with("/usr/lib/") || path.starts_with("/lib/") || is_configuration_file()
    }

    fn cron_is_off(&self) -> Option<String> {
        self.cron_is_off
            .get_or_init(|| self.why_cron_is_off())
            .clone()
    }

    fn refuses_account(&self, name: &str, now: i64) -> Option<String> {
        let stack = self
            .text("/etc/pam.d/cron")
            .or_else(|| self.text("/etc/pam.d/crond"))?;
        stack
            .lines()
            .find(|line| line.starts_with("account") || line.contains("common-account"))?;
        let shadow = self.text("/etc/shadow")?;
        let columns = shadow
            .lines()
            .map(|line| Vec::from_iter(line.split(':')))
            .find(|columns| columns[0] == name)?;
        let days = |index: usize| {
            columns
                .get(index)?
                .parse::<i64>()
                .ok()
                .filter(|days| *days >= 0)
        };
        let today = now / civil::DAY;
        let password_ends = days(2).zip(days(4)).map(|(changed, age)| changed + age);
        match (days(7), days(2), password_ends) {
            (Some(end @ 1..), ..) if end <= today => Some(format!(
                "the account expired on {}",
                civil::day(end * civil::DAY)
            )),
            (_, Some(0), _) => Some("the account must change its password".into()),
            (.., Some(end)) if end < today => Some(format!(
                "the account's password expired on {}",
                civil::day(end * civil::DAY)
            )),
            _ => None,
        }
    }

    fn enabled_as(&self, unit: &str) -> Vec<String> {
        let is_it = |name: &&String| {
            *name == unit
                || crate::lang::unit::template_of(name).is_some_and(|template| template == unit)
        };
        self.enabled
            .get_or_init(|| self.enabled_units())
            .iter()
            .filter(is_it)
            .cloned()
            .collect()
    }
}
