//! Which cron expressions each scheduler accepts, and how it reads them.

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Layout {
    Five,
    /// Five fields, then optional seconds and year.
    TrailingSeconds,
    /// Seconds, five fields and an optional year.
    LeadingSeconds,
    /// Five fields and a year, inside `cron(...)`.
    Wrapped,
    /// Like `Wrapped`, with optional seconds first.
    WrappedWithSeconds,
    /// Five fields, or six with seconds first.
    OptionalSeconds,
    /// Always seconds first, with the weekday optional.
    AlwaysSeconds,
    /// Five fields, six with a year last, or seven with seconds first too.
    YearThenSeconds,
}

impl Layout {
    pub fn is_wrapped(self) -> bool {
        matches!(self, Layout::Wrapped | Layout::WrappedWithSeconds)
    }
}

/// What a range such as `22-2` means.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Backwards {
    Rejected,
    Empty,
    Wraps,
}

/// When a day field counts as unrestricted, so that the other one decides alone.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Star {
    FirstCharacter,
    /// Any list item is `*` or `?`, with no step or a step of 1.
    AnyItem,
    /// Any list item is a plain `*`, or the field is `?`.
    PlainItem,
    /// The field covers every value, however it is spelled.
    EveryValue,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Question {
    Rejected,
    Anywhere,
    DayFields,
    /// Exactly one of the day fields must be `?`.
    Required,
}

/// The spelling of `L`, `W` and `#`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Specials {
    None,
    Croniter,
    Quartz,
    /// Like Quartz, but they may stand in lists, and there is no `L-2`.
    Supercronic,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Random {
    Rejected,
    Value,
    /// Also `0~59/10`.
    ValueOrOffset,
}

#[derive(Debug, Clone, Copy)]
pub struct Grammar {
    pub layout: Layout,
    pub macros: &'static [&'static str],
    pub macros_ignore_case: bool,
    /// The numbers of the first Sunday and of the last weekday.
    pub weekdays: (u32, u32),
    pub names: bool,
    /// `monday` as well as `mon`.
    pub full_names: bool,
    /// `/6` means `*/6`.
    pub bare_steps: bool,
    /// A step is at most the highest value, so `*/60` is no minute.
    pub steps_are_values: bool,
    /// It also takes phrases such as `every 10 minutes`, which are not read.
    pub takes_phrases: bool,
    pub steps: bool,
    /// `5/20` means 5, 25, 45.
    pub open_steps: bool,
    /// A step may exceed the number of values in the field.
    pub oversized_steps: bool,
    /// `rate(1 hours)` and `rate(5 minute)` are refused.
    pub strict_plurals: bool,
    /// `5-64/30` passes, because only the values it reaches are checked.
    pub checks_reached_values_only: bool,
    pub backwards: Backwards,
    /// `5-5` means every value.
    pub equal_bounds_mean_all: bool,
    /// The field ends at the first punctuation mark that has no meaning there.
    pub skips_junk: bool,
    /// Quartz's leniency: empty list items, `/5`, a step of 0, and items that are read only in part.
    pub quartz_syntax: bool,
    /// Go's leniency: `+5`, empty list items, `*-5`, and any Unicode blank between fields.
    pub go_syntax: bool,
    /// A field is used as far as it was read, even after an error.
    pub keeps_bad_fields: bool,
    pub star: Star,
    pub question: Question,
    pub specials: Specials,
    pub random: Random,
}

const MACROS: [&str; 11] = [
    "@every",
    "@yearly",
    "@annually",
    "@monthly",
    "@weekly",
    "@daily",
    "@midnight",
    "@hourly",
    "@reboot",
    "@every_minute",
    "@every_second",
];

const fn macros(from: usize, to: usize) -> &'static [&'static str] {
    MACROS.split_at(to).0.split_at(from).1
}

const BASE: Grammar = Grammar {
    layout: Layout::Five,
    macros: macros(1, 9),
    macros_ignore_case: false,
    weekdays: (0, 7),
    names: true,
    full_names: false,
    bare_steps: false,
    steps_are_values: false,
    takes_phrases: false,
    steps: true,
    open_steps: false,
    oversized_steps: true,
    strict_plurals: false,
    checks_reached_values_only: false,
    backwards: Backwards::Empty,
    equal_bounds_mean_all: false,
    skips_junk: false,
    quartz_syntax: false,
    go_syntax: false,
    keeps_bad_fields: false,
    star: Star::FirstCharacter,
    question: Question::Rejected,
    specials: Specials::None,
    random: Random::Rejected,
};

pub const DEBIAN: Grammar = Grammar {
    skips_junk: true,
    ..BASE
};
pub const CRONIE: Grammar = Grammar {
    checks_reached_values_only: true,
    random: Random::Value,
    ..BASE
};
pub const BUSYBOX: Grammar = Grammar {
    weekdays: (0, 6),
    backwards: Backwards::Wraps,
    keeps_bad_fields: true,
    star: Star::EveryValue,
    ..BASE
};
pub const MACOS: Grammar = Grammar {
    open_steps: true,
    checks_reached_values_only: true,
    ..DEBIAN
};
pub const FREEBSD: Grammar = Grammar {
    macros: macros(1, 11),
    ..MACOS
};
pub const OPENBSD: Grammar = Grammar {
    oversized_steps: false,
    backwards: Backwards::Rejected,
    random: Random::ValueOrOffset,
    ..BASE
};
pub const GITHUB_ACTIONS: Grammar = Grammar {
    macros: &[],
    weekdays: (0, 6),
    open_steps: true,
    backwards: Backwards::Rejected,
    star: Star::PlainItem,
    ..BASE
};
pub const POSIX: Grammar = Grammar {
    names: false,
    steps: false,
    open_steps: false,
    ..GITHUB_ACTIONS
};
pub const KUBERNETES: Grammar = Grammar {
    macros: macros(0, 8),
    go_syntax: true,
    star: Star::AnyItem,
    question: Question::Anywhere,
    ..GITHUB_ACTIONS
};
pub const CRONITER: Grammar = Grammar {
    layout: Layout::TrailingSeconds,
    macros: macros(1, 8),
    macros_ignore_case: true,
    open_steps: true,
    backwards: Backwards::Wraps,
    equal_bounds_mean_all: true,
    star: Star::PlainItem,
    question: Question::DayFields,
    specials: Specials::Croniter,
    ..BASE
};
pub const EVENTBRIDGE: Grammar = Grammar {
    strict_plurals: true,
    ..AMAZON
};
pub const AMAZON: Grammar = Grammar {
    layout: Layout::Wrapped,
    weekdays: (1, 7),
    oversized_steps: false,
    backwards: Backwards::Wraps,
    question: Question::Required,
    specials: Specials::Quartz,
    ..GITHUB_ACTIONS
};
pub const QUARTZ: Grammar = Grammar {
    layout: Layout::LeadingSeconds,
    quartz_syntax: true,
    oversized_steps: true,
    ..AMAZON
};

pub const SYSTEMS_MANAGER: Grammar = Grammar {
    layout: Layout::WrappedWithSeconds,
    question: Question::DayFields,
    ..AMAZON
};
pub const ROBFIG_PLAIN: Grammar = Grammar {
    macros: &[],
    ..KUBERNETES
};
pub const ROBFIG_SECONDS: Grammar = Grammar {
    layout: Layout::OptionalSeconds,
    ..KUBERNETES
};
pub const ROBFIG_1: Grammar = Grammar {
    layout: Layout::AlwaysSeconds,
    ..KUBERNETES
};
pub const UNIX_SERVICE: Grammar = Grammar {
    weekdays: (0, 7),
    ..GITHUB_ACTIONS
};
pub const CLOUD_SCHEDULER: Grammar = Grammar {
    takes_phrases: true,
    ..UNIX_SERVICE
};
pub const SECRETS_MANAGER: Grammar = Grammar {
    bare_steps: true,
    ..EVENTBRIDGE
};

pub const VERCEL: Grammar = Grammar {
    names: false,
    ..UNIX_SERVICE
};
pub const CLOUDFLARE: Grammar = Grammar {
    weekdays: (1, 7),
    specials: Specials::Quartz,
    ..GITHUB_ACTIONS
};
pub const SUPERCRONIC: Grammar = Grammar {
    layout: Layout::YearThenSeconds,
    macros: &[
        "@yearly",
        "@annually",
        "@monthly",
        "@weekly",
        "@daily",
        "@hourly",
    ],
    weekdays: (0, 7),
    question: Question::DayFields,
    specials: Specials::Supercronic,
    full_names: true,
    steps_are_values: true,
    ..GITHUB_ACTIONS
};
/// Whatever some dialect accepts in five fields.
pub const LENIENT: Grammar = Grammar {
    macros: macros(0, 9),
    open_steps: true,
    backwards: Backwards::Wraps,
    question: Question::Anywhere,
    star: Star::PlainItem,
    ..BASE
};
