//! The accounts, units and files of a host.

use super::detect;
use super::packages::{self, Packages};
use crate::model::{Account, Host, HostFacts, Stat};
use crate::schedule::Zones;
use crate::schedule::civil;
use crate::schedule::daemon::Shell;
use crate::text::record::Kind;
use crate::text::root::Root;
use std::collections::BTreeSet;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

pub const UNIT_TREES: [&str; 5] = [
    "/etc/systemd",
    "/run/systemd",
    "/usr/local/lib/systemd",
    "/usr/lib/systemd",
    "/lib/systemd",
];
const MANAGERS: [&str; 5] = ["system", "system.control", "transient", "generator", "user"];

const DIRECTORY_SERVICES: [&str; 8] = [
    "sss",
    "ldap",
    "nis",
    "nisplus",
    "winbind",
    "extrausers",
    "cache_oslogin",
    "oslogin",
];

pub struct Machine {
    pub root: Arc<Root>,
    pub name: Option<String>,
    facts: HostFacts,
    systemd_version: Option<u32>,
    has_directory_service: OnceLock<bool>,
    accounts: Option<Vec<Account>>,
    shadow: OnceLock<Option<String>>,
    sh: OnceLock<Option<Shell>>,
    enabled: OnceLock<BTreeSet<String>>,
    cron_is_off: OnceLock<Option<String>>,
    packages: OnceLock<Packages>,
}

impl std::ops::Deref for Machine {
    type Target = Root;

    fn deref(&self) -> &Root {
        &self.root
    }
}

impl Machine {
    pub fn packages(&self) -> &Packages {
        self.packages
            .get_or_init(|| Packages::read(&self.text(packages::STATUS).unwrap_or_default()))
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
        let is_new = |directory: &PathBuf| {
            self.resolve(directory)
                .is_ok_and(|(real, _)| seen.insert(real))
        };
        system.chain(personal).filter(is_new).collect()
    }

    pub fn of(root: Arc<Root>, zones: &Zones) -> Machine {
        let groups = root.text("/etc/group").unwrap_or_default();
        let accounts = root.text("/etc/passwd").map(|text| {
            text.lines()
                .filter_map(|line| account(line, &groups))
                .collect()
        });
        let mut machine = Machine {
            name: detect::name(&root),
            root,
            facts: HostFacts::default(),
            systemd_version: None,
            has_directory_service: OnceLock::new(),
            accounts,
            shadow: OnceLock::new(),
            sh: OnceLock::new(),
            enabled: OnceLock::new(),
            cron_is_off: OnceLock::new(),
            packages: OnceLock::new(),
        };
        machine.facts.dialect = detect::daemon(&machine);
        machine.facts.zone = detect::zone(&machine, zones);
        machine.systemd_version = detect::systemd_version(&machine);
        machine
    }

    /// How cron's PAM stack is set up.
    pub fn pam_stack(&self) -> Option<String> {
        self.text("/etc/pam.d/cron")
            .or_else(|| self.text("/etc/pam.d/crond"))
    }

    fn shadow_if_checked(&self) -> Option<String> {
        let stack = self.pam_stack()?;
        let checks_accounts =
            |line: &str| line.starts_with("account") || line.contains("common-account");
        stack
            .lines()
            .any(checks_accounts)
            .then(|| self.text("/etc/shadow"))?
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

pub fn account(line: &str, groups: &str) -> Option<Account> {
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
    fn name(&self) -> Option<&str> {
        self.name.as_deref()
    }

    fn facts(&self) -> &HostFacts {
        &self.facts
    }

    fn systemd_version(&self) -> Option<u32> {
        self.systemd_version
    }

    fn stat(&self, path: &str) -> io::Result<Option<Stat>> {
        let (real, node) = match self.resolve(Path::new(path)) {
            Err(cause)
                if matches!(cause.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) =>
            {
                return Ok(None);
            }
            other => other?,
        };
        let entry = if real.as_os_str() == path {
            None
        } else {
            self.entry(Path::new(path))
        };
        let link = entry.filter(|entry| matches!(entry.kind, Kind::Link(_)));
        Ok(Some(Stat {
            uid: node.uid,
            gid: node.gid,
            mode: node.mode,
            links: node.links,
            is_dir: node.kind == Kind::Directory,
            modified: node.modified,
            link_uid: link.map(|link| link.uid),
        }))
    }

    fn accounts(&self) -> Option<&[Account]> {
        self.accounts.as_deref()
    }

    fn has_directory_service(&self) -> bool {
        *self.has_directory_service.get_or_init(|| {
            let text = self.text("/etc/nsswitch.conf").unwrap_or_default();
            let lists = text.lines().filter_map(|line| line.strip_prefix("passwd:"));
            lists
                .flat_map(str::split_whitespace)
                .any(|source| DIRECTORY_SERVICES.contains(&source))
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
        path.starts_with("/usr/lib/") || path.starts_with("/lib/") || self.packages().own(path)
    }

    fn cron_is_off(&self) -> Option<String> {
        self.cron_is_off
            .get_or_init(|| self.why_cron_is_off())
            .clone()
    }

    fn refuses_account(&self, name: &str, now: i64) -> Option<String> {
        let shadow = self
            .shadow
            .get_or_init(|| self.shadow_if_checked())
            .as_ref()?;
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
            (Some(end), ..) if end <= today => Some(format!(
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
