//! Every scheduler as a row of data. `docs/schedulers.md` says where each fact comes from.

use super::daemon::{self, Daemon};
use super::grammar::{self, Grammar};

/// What happens to a start whose wall-clock time is skipped in spring.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Gap {
    Skip,
    /// Every skipped match starts separately when the gap ends.
    EachAtEnd,
    /// The skipped matches collapse into one start when the gap ends.
    OnceAtEnd,
    /// The start keeps the instant that the old offset gives.
    OldOffset,
}

/// What happens to a start whose wall-clock time occurs twice in autumn.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Fold {
    First,
    Second,
    Both,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Policy {
    pub gap: Gap,
    pub fold: Fold,
}

impl Policy {
    pub const FOLLOW_CLOCK: Policy = Policy {
        gap: Gap::Skip,
        fold: Fold::Both,
    };
    const ONCE_OR_NEVER: Policy = Policy {
        gap: Gap::Skip,
        fold: Fold::First,
    };
}

/// Which jobs get the dialect's `policy`. The others follow the wall clock.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Protects {
    All,
    /// Jobs whose minute and hour fields do not begin with `*`.
    FixedTimes,
    LessThanHourly,
}

/// The zone in which a scheduler reads an expression.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum DefaultZone {
    OfMachine,
    /// UTC, unless this setting names another.
    UtcUnless(&'static str),
    AlwaysUtc,
}

#[derive(Debug)]
pub struct Dialect {
    pub name: &'static str,
    /// The name in a sentence.
    pub title: &'static str,
    /// Whether the behaviour was recorded from the running program, rather than read.
    pub observed: bool,
    /// `None` for systemd's calendar expressions.
    pub grammar: Option<Grammar>,
    pub policy: Policy,
    pub protects: Protects,
    pub default_zone: DefaultZone,
    /// How it reads crontab files, if it does.
    pub daemon: Option<Daemon>,
}

impl PartialEq for Dialect {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

const VIXIE_FAMILY: Dialect = Dialect {
    name: "vixie",
    title: "cron",
    observed: true,
    grammar: Some(grammar::CRONIE),
    policy: Policy {
        gap: Gap::EachAtEnd,
        fold: Fold::First,
    },
    protects: Protects::FixedTimes,
    default_zone: DefaultZone::OfMachine,
    daemon: Some(daemon::CRONIE),
};

const fn library(
    name: &'static str,
    title: &'static str,
    grammar: Grammar,
    policy: Policy,
) -> Dialect {
    Dialect {
        name,
        title,
        observed: false,
        grammar: Some(grammar),
        policy,
        protects: Protects::All,
        default_zone: DefaultZone::OfMachine,
        daemon: None,
    }
}

pub static VIXIE: Dialect = VIXIE_FAMILY;
pub static CRONIE: Dialect = Dialect {
    name: "cronie",
    title: "cronie",
    ..VIXIE_FAMILY
};
pub static DEBIAN: Dialect = Dialect {
    name: "debian",
    title: "Debian cron",
    grammar: Some(grammar::DEBIAN),
    daemon: Some(daemon::DEBIAN),
    ..VIXIE_FAMILY
};
const fn debian_with(daemon: Daemon) -> Dialect {
    Dialect {
        name: "debian",
        title: "Debian cron",
        observed: false,
        grammar: Some(grammar::DEBIAN),
        daemon: Some(daemon),
        ..VIXIE_FAMILY
    }
}

pub static DEBIAN_13: Dialect = debian_with(daemon::NEWER_DEBIAN);
pub static UBUNTU: Dialect = debian_with(Daemon {
    default_path: daemon::INHERITED_PATH,
    ..daemon::DEBIAN
});
pub static UBUNTU_25: Dialect = debian_with(Daemon {
    default_path: daemon::INHERITED_PATH,
    ..daemon::NEWER_DEBIAN
});
pub static SYSTEMD_CRON: Dialect = Dialect {
    daemon: Some(daemon::SYSTEMD_CRON),
    ..library(
        "systemd-cron",
        "systemd-cron",
        grammar::MACOS,
        Policy::ONCE_OR_NEVER,
    )
};

/// How a build of Debian cron differs from Debian 12's.
#[derive(Debug, Clone, Copy, Default)]
pub struct DebianBuild {
    pub accepts_empty_value: bool,
    pub inherits_path: bool,
}

impl DebianBuild {
    pub fn dialect(self) -> &'static Dialect {
        match (self.accepts_empty_value, self.inherits_path) {
            (false, false) => &DEBIAN,
            (true, false) => &DEBIAN_13,
            (false, true) => &UBUNTU,
            (true, true) => &UBUNTU_25,
        }
    }
}

pub static BUSYBOX: Dialect = Dialect {
    observed: true,
    daemon: Some(daemon::BUSYBOX),
    ..library(
        "busybox",
        "BusyBox crond",
        grammar::BUSYBOX,
        Policy::FOLLOW_CLOCK,
    )
};
pub static SYSTEMD: Dialect = Dialect {
    observed: true,
    grammar: None,
    ..library("systemd", "systemd", grammar::CRONIE, Policy::ONCE_OR_NEVER)
};
pub static KUBERNETES: Dialect = Dialect {
    observed: true,
    default_zone: DefaultZone::UtcUnless("timeZone"),
    ..library(
        "kubernetes",
        "Kubernetes",
        grammar::KUBERNETES,
        Policy::FOLLOW_CLOCK,
    )
};
pub static CRONITER: Dialect = Dialect {
    observed: true,
    protects: Protects::LessThanHourly,
    ..library(
        "croniter",
        "croniter",
        grammar::CRONITER,
        Policy {
            gap: Gap::OnceAtEnd,
            fold: Fold::Both,
        },
    )
};
pub static POSIX: Dialect = Dialect {
    daemon: Some(daemon::POSIX),
    ..library("posix", "POSIX cron", grammar::POSIX, Policy::FOLLOW_CLOCK)
};
pub static FREEBSD: Dialect = Dialect {
    protects: Protects::LessThanHourly,
    daemon: Some(daemon::FREEBSD),
    ..library(
        "freebsd",
        "FreeBSD cron",
        grammar::FREEBSD,
        Policy {
            gap: Gap::OldOffset,
            fold: Fold::First,
        },
    )
};
pub static MACOS: Dialect = Dialect {
    daemon: Some(daemon::MACOS),
    ..library("macos", "macOS cron", grammar::MACOS, Policy::FOLLOW_CLOCK)
};
pub static OPENBSD: Dialect = Dialect {
    name: "openbsd",
    title: "OpenBSD cron",
    observed: false,
    grammar: Some(grammar::OPENBSD),
    daemon: Some(daemon::OPENBSD),
    ..VIXIE_FAMILY
};
pub static EVENTBRIDGE: Dialect = Dialect {
    default_zone: DefaultZone::AlwaysUtc,
    ..library(
        "eventbridge",
        "EventBridge",
        grammar::EVENTBRIDGE,
        Policy::ONCE_OR_NEVER,
    )
};
pub static QUARTZ: Dialect = Dialect {
    observed: true,
    ..library(
        "quartz",
        "Quartz",
        grammar::QUARTZ,
        Policy {
            gap: Gap::Skip,
            fold: Fold::Second,
        },
    )
};
pub static GITHUB_ACTIONS: Dialect = Dialect {
    default_zone: DefaultZone::UtcUnless("timezone"),
    ..library(
        "github-actions",
        "GitHub Actions",
        grammar::GITHUB_ACTIONS,
        Policy {
            gap: Gap::OnceAtEnd,
            fold: Fold::First,
        },
    )
};

pub static ROBFIG_3: Dialect = library(
    "robfig-3",
    "robfig/cron 3",
    grammar::KUBERNETES,
    Policy::FOLLOW_CLOCK,
);
pub static ROBFIG_PLAIN: Dialect = library(
    "robfig-plain",
    "robfig/cron 3 without macros",
    grammar::ROBFIG_PLAIN,
    Policy::FOLLOW_CLOCK,
);
pub static ROBFIG_SECONDS: Dialect = library(
    "robfig-seconds",
    "robfig/cron 3 with seconds",
    grammar::ROBFIG_SECONDS,
    Policy::FOLLOW_CLOCK,
);
pub static ROBFIG_1: Dialect = library(
    "robfig-1",
    "robfig/cron 1",
    grammar::ROBFIG_1,
    Policy::FOLLOW_CLOCK,
);
pub static OFELIA: Dialect = library("ofelia", "Ofelia", grammar::ROBFIG_1, Policy::FOLLOW_CLOCK);
pub static SUPERCRONIC: Dialect = Dialect {
    daemon: Some(daemon::SUPERCRONIC),
    ..library(
        "supercronic",
        "supercronic",
        grammar::SUPERCRONIC,
        Policy::FOLLOW_CLOCK,
    )
};
pub static EVENTBRIDGE_SCHEDULER: Dialect = Dialect {
    default_zone: DefaultZone::UtcUnless("ScheduleExpressionTimezone"),
    ..library(
        "eventbridge-scheduler",
        "EventBridge Scheduler",
        grammar::AMAZON,
        Policy::ONCE_OR_NEVER,
    )
};
pub static SYSTEMS_MANAGER: Dialect = Dialect {
    default_zone: DefaultZone::UtcUnless("ScheduleTimezone"),
    ..library(
        "aws-ssm",
        "AWS Systems Manager",
        grammar::SYSTEMS_MANAGER,
        Policy::ONCE_OR_NEVER,
    )
};
pub static UNIX_SERVICE: Dialect = Dialect {
    default_zone: DefaultZone::UtcUnless("time_zone"),
    ..library(
        "cloud-cron",
        "the cloud service",
        grammar::UNIX_SERVICE,
        Policy::FOLLOW_CLOCK,
    )
};
pub static UNKNOWN: Dialect = library(
    "unknown",
    "a scheduler that is not known",
    grammar::LENIENT,
    Policy::FOLLOW_CLOCK,
);

pub static OFELIA_0_4: Dialect = library(
    "ofelia",
    "Ofelia",
    grammar::ROBFIG_SECONDS,
    Policy::FOLLOW_CLOCK,
);
static CLOUD_SCHEDULER: Dialect = Dialect {
    default_zone: DefaultZone::UtcUnless("time_zone"),
    ..library(
        "cloud-cron",
        "the cloud service",
        grammar::CLOUD_SCHEDULER,
        Policy::FOLLOW_CLOCK,
    )
};
static SECRETS_MANAGER: Dialect = Dialect {
    default_zone: DefaultZone::AlwaysUtc,
    ..library(
        "eventbridge",
        "Secrets Manager",
        grammar::SECRETS_MANAGER,
        Policy::ONCE_OR_NEVER,
    )
};

static NOMAD: Dialect = Dialect {
    default_zone: DefaultZone::UtcUnless("time_zone"),
    ..library("nomad", "Nomad", grammar::SUPERCRONIC, Policy::FOLLOW_CLOCK)
};
static VERCEL: Dialect = Dialect {
    default_zone: DefaultZone::AlwaysUtc,
    ..library("vercel", "Vercel", grammar::VERCEL, Policy::FOLLOW_CLOCK)
};
static CLOUDFLARE: Dialect = Dialect {
    default_zone: DefaultZone::AlwaysUtc,
    ..library(
        "cloudflare",
        "Cloudflare",
        grammar::CLOUDFLARE,
        Policy::FOLLOW_CLOCK,
    )
};

/// Versions and relatives of the dialects in `ALL`, each with the name that selects it. Reports give the family's name.
static VARIANTS: [(&str, &Dialect); 10] = [
    ("nomad", &NOMAD),
    ("vercel", &VERCEL),
    ("cloudflare", &CLOUDFLARE),
    ("debian-13", &DEBIAN_13),
    ("ubuntu", &UBUNTU),
    ("ubuntu-25", &UBUNTU_25),
    ("systemd-cron", &SYSTEMD_CRON),
    ("ofelia-0.4", &OFELIA_0_4),
    ("cloud-scheduler", &CLOUD_SCHEDULER),
    ("aws-secrets", &SECRETS_MANAGER),
];

pub static ALL: [&Dialect; 24] = [
    &VIXIE,
    &DEBIAN,
    &CRONIE,
    &BUSYBOX,
    &SYSTEMD,
    &KUBERNETES,
    &CRONITER,
    &POSIX,
    &FREEBSD,
    &MACOS,
    &OPENBSD,
    &EVENTBRIDGE,
    &EVENTBRIDGE_SCHEDULER,
    &QUARTZ,
    &GITHUB_ACTIONS,
    &ROBFIG_3,
    &ROBFIG_PLAIN,
    &ROBFIG_SECONDS,
    &ROBFIG_1,
    &OFELIA,
    &SUPERCRONIC,
    &SYSTEMS_MANAGER,
    &UNIX_SERVICE,
    &UNKNOWN,
];

impl Dialect {
    pub fn named(name: &str) -> Result<&'static Dialect, String> {
        let name = match name {
            "robfig" => "kubernetes",
            "cron" => "vixie",
            other => other,
        };
        if let Some((_, variant)) = VARIANTS.iter().find(|(own, _)| *own == name) {
            return Ok(variant);
        }
        ALL.into_iter()
            .find(|dialect| dialect.name == name)
            .ok_or_else(|| {
                let names: Vec<_> = ALL.iter().map(|dialect| dialect.name).collect();
                format!(
                    "unknown dialect `{name}`; the dialects are {}",
                    names.join(", ")
                )
            })
    }

    /// A dialect that reads crontab files.
    pub fn daemon_named(name: &str) -> Result<&'static Dialect, String> {
        let dialect = Dialect::named(name)?;
        dialect.daemon.as_ref().map(|_| dialect).ok_or_else(|| {
            let names: Vec<_> = ALL
                .iter()
                .filter(|d| d.daemon.is_some())
                .map(|d| d.name)
                .collect();
            format!(
                "`{name}` reads no crontabs; for files the dialect is one of {}",
                names.join(", ")
            )
        })
    }

    /// The real programs that this dialect may stand for: two for `vixie`, otherwise itself.
    pub fn candidates(&'static self) -> &'static [&'static Dialect] {
        match ALL.iter().position(|dialect| *dialect == self) {
            None if let Some((_, variant)) =
                VARIANTS.iter().find(|(_, variant)| *variant == self) =>
            {
                std::slice::from_ref(variant)
            }
            Some(0) | None => &ALL[1..3],
            Some(index) => &ALL[index..=index],
        }
    }

    /// `debian` names a family, and the machine's own files show which of it is there.
    pub fn narrowed_to(&'static self, found: Option<&'static Dialect>) -> &'static Dialect {
        match found {
            Some(found)
                if self == &DEBIAN && (found.name == self.name || found == &SYSTEMD_CRON) =>
            {
                found
            }
            _ => self,
        }
    }

    /// `Debian cron or cronie`
    pub fn candidate_titles(&'static self) -> String {
        Vec::from_iter(self.candidates().iter().map(|candidate| candidate.title)).join(" or ")
    }

    /// The crontab behaviour of each candidate.
    pub fn daemons(&'static self) -> impl Iterator<Item = &'static Daemon> {
        self.candidates()
            .iter()
            .filter_map(|dialect| dialect.daemon.as_ref())
    }

    /// Whether a `CRON_TZ=` may stand in front of the fields.
    pub fn takes_zone_prefix(&self) -> bool {
        [&ROBFIG_3, &ROBFIG_PLAIN, &ROBFIG_SECONDS, &UNKNOWN].contains(&self)
    }

    pub fn evidence(&self) -> &'static str {
        if self.observed {
            "observed on the real program"
        } else {
            "read in its documentation or source, not observed"
        }
    }
}
