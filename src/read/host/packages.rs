//! What dpkg's list of installed packages says about schedulers.

use std::collections::BTreeSet;

pub const STATUS: &str = "/var/lib/dpkg/status";
const SCHEDULERS: [&str; 2] = ["cron", "systemd"];

/// The list is long, and a fleet has one for each host, so little of it is kept.
#[derive(Default)]
pub struct Packages {
    versions: Vec<(&'static str, String)>,
    job_files: BTreeSet<String>,
}

impl Packages {
    pub fn read(status: &str) -> Packages {
        let mut packages = Packages::default();
        let mut scheduler = None;
        for line in status.lines() {
            if let Some(name) = line.strip_prefix("Package: ") {
                scheduler = SCHEDULERS.into_iter().find(|known| *known == name);
            } else if let Some(version) = line.strip_prefix("Version: ") {
                packages
                    .versions
                    .extend(scheduler.map(|name| (name, version.into())));
            } else if line.starts_with(" /etc/")
                && (line.contains("cron") || line.contains("/systemd/"))
            {
                packages
                    .job_files
                    .extend(line.split_whitespace().next().map(String::from));
            }
        }
        packages
    }

    pub fn version(&self, scheduler: &str) -> Option<&str> {
        let (_, version) = self.versions.iter().find(|(name, _)| *name == scheduler)?;
        Some(version)
    }

    pub fn own(&self, path: &str) -> bool {
        self.job_files.contains(path)
    }

    /// A list that reads back as the same.
    pub fn as_status(&self) -> String {
        let versions = self
            .versions
            .iter()
            .map(|(name, version)| format!("Package: {name}\nVersion: {version}\n\n"));
        let files = self.job_files.iter().map(|path| format!(" {path}\n"));
        versions
            .chain(["Conffiles:\n".into()])
            .chain(files)
            .collect()
    }
}
