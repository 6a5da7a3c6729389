//! The words that a file holds. Deploy tools start from these, rather than evaluate a whole repository.

use memchr::memmem::Finder;
use std::sync::LazyLock;

#[derive(Debug, Clone, Copy, Default)]
pub struct Mentions {
    pub cron: bool,
    pub schedule: bool,
    pub timer: bool,
    /// Something like the fields of a crontab line.
    pub fields: bool,
    /// A key that only a playbook would have.
    pub hosts: bool,
    /// A key that only an inclusion of a role would have.
    pub role: bool,
    /// The kind of an object that installs a chart.
    pub release: bool,
}

type Words = LazyLock<Vec<Finder<'static>>>;

fn words(all: &[&'static str]) -> Vec<Finder<'static>> {
    all.iter().copied().map(Finder::new).collect()
}

static CRON: Words = LazyLock::new(|| words(&["cron", "Cron", "CRON"]));
static SCHEDULE: Words =
    LazyLock::new(|| words(&["chedule", "jobTemplate", "recurrence", "rate("]));
static TIMER: Words = LazyLock::new(|| words(&["timer", "Timer"]));
static FIELDS: Words = LazyLock::new(|| words(&[" * ", "@daily", "@hourly"]));
static HOSTS: Words = LazyLock::new(|| words(&["hosts:"]));
static ROLE: Words = LazyLock::new(|| words(&["_role:"]));
static RELEASE: Words = LazyLock::new(|| words(&["kind: HelmRelease", "kind: Application"]));

impl Mentions {
    pub fn in_bytes(bytes: &[u8]) -> Mentions {
        let has = |words: &Words| words.iter().any(|word| word.find(bytes).is_some());
        Mentions {
            cron: has(&CRON) || is_utf16(bytes),
            schedule: has(&SCHEDULE),
            timer: has(&TIMER),
            fields: has(&FIELDS),
            hosts: has(&HOSTS) && starts_as_list(bytes),
            role: has(&ROLE),
            release: has(&RELEASE),
        }
    }

    /// It may declare a job of a host.
    pub fn host_job(self) -> bool {
        self.cron || self.timer
    }

    /// It may declare a job of a cluster or a cloud.
    pub fn service_job(self) -> bool {
        self.cron || self.schedule
    }
}

pub fn is_utf16(bytes: &[u8]) -> bool {
    bytes.starts_with(b"\xff\xfe") || bytes.starts_with(b"\xfe\xff")
}

fn starts_as_list(bytes: &[u8]) -> bool {
    let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
    let mut lines = bytes.split(|byte| *byte == b'\n').map(<[u8]>::trim_ascii);
    lines
        .find(|line| !line.is_empty() && !line.starts_with(b"#") && !line.starts_with(b"---"))
        .is_some_and(|line| line.starts_with(b"-"))
}
