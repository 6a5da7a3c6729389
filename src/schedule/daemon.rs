//! How each cron daemon reads a crontab file and starts its commands.

/// Which file names in a directory are used.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Names {
    /// The directory is never read.
    None,
    /// ASCII letters, digits, `_` and `-`.
    Plain,
    /// `Plain`, and dots after the first character.
    PlainOrDotted,
    /// All but hidden files and the leftovers of editors and rpm.
    AllButLeftovers,
}

impl Names {
    pub fn accept(self, name: &str) -> bool {
        let plain = |c: char| c.is_ascii_alphanumeric() || c == '_' || c == '-';
        match self {
            Names::None => false,
            Names::Plain => name.chars().all(plain),
            Names::PlainOrDotted => {
                !name.starts_with('.') && name.chars().all(|c| plain(c) || c == '.')
            }
            Names::AllButLeftovers => {
                !name.starts_with(['.', '#'])
                    && !["~", ".rpmsave", ".rpmorig", ".rpmnew"]
                        .iter()
                        .any(|suffix| name.ends_with(suffix))
            }
        }
    }
}

/// A name that says the file is not meant to run.
pub fn is_switched_off(name: &str) -> bool {
    let suffix = name.rsplit_once('.').map_or("", |(_, suffix)| suffix);
    // `job.20260506`, `job.bak-2026-05-06`
    let is_dated = suffix.bytes().filter(u8::is_ascii_digit).count() >= 6;
    let suffix = suffix.trim_end_matches(|c: char| c.is_ascii_digit() || c == '-' || c == '_');
    name.starts_with(['.', '#'])
        || name.ends_with('~')
        || name.ends_with(",v")
        || matches!(
            suffix,
            "bak"
                | "bkp"
                | "tmp"
                | "disabled"
                | "off"
                | "old"
                | "orig"
                | "save"
                | "swp"
                | "example"
                | "sample"
                | "dist"
        )
        || ["rpm", "dpkg-", "ucf-"]
            .iter()
            .any(|start| suffix.starts_with(start))
        || is_dated
}

/// What `/bin/sh` is.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Shell {
    Dash,
    Ash,
    Bash,
    Unknown,
}

impl Shell {
    pub fn named(program: &str) -> Shell {
        match program.rsplit('/').next() {
            Some("dash") => Shell::Dash,
            Some("ash" | "busybox") => Shell::Ash,
            Some("bash") => Shell::Bash,
            _ => Shell::Unknown,
        }
    }
}

/// Which owners, modes and links a daemon insists on.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Trust {
    Debian,
    Cronie,
    RootOwnsAll,
    Unrecorded,
}

#[derive(Debug, Clone, Copy)]
pub struct Daemon {
    pub bad_line_drops_file: bool,
    pub needs_final_newline: bool,
    pub percent_ends_command: bool,
    pub halves_backslashes: bool,
    pub hash_cuts_line: bool,
    pub joins_continuations: bool,
    /// In bytes; also the length at which a variable line is cut.
    pub longest_command: Option<usize>,
    /// For users other than root.
    pub most_jobs: Option<usize>,
    /// Otherwise only `SHELL=` and `MAILTO=` count, with their quotes kept.
    pub sets_variables: bool,
    /// A variable holds for the lines above it too, and the last value wins.
    pub variables_cover_file: bool,
    pub accepts_empty_value: bool,
    pub keeps_quoted_blanks: bool,
    pub fixed_variables: &'static [&'static str],
    pub honours_cron_tz: bool,
    pub honours_random_delay: bool,
    /// Letters accepted as `-n` before the command.
    pub options: &'static str,
    /// A `-` before the minute keeps the start out of the log.
    pub silent_dash: bool,
    pub skips_while_running: bool,
    pub needs_home: bool,
    /// `SHELL` may be a bare name.
    pub finds_shell_on_path: bool,
    /// Jobs get the environment that the daemon was started with.
    pub passes_environment: bool,
    /// It can start jobs only as root.
    pub needs_root: bool,
    pub default_path: Option<&'static str>,
    pub sh: Shell,
    pub reads_etc_crontab: bool,
    pub cron_d: Names,
    pub run_parts: Names,
    pub run_parts_needs_shebang: bool,
    /// The anacron that ships beside it knows `@daily`, `START_HOURS_RANGE` and backslashes.
    pub modern_anacron: bool,
    pub trust: Trust,
    /// Its systems come with `flock` and `timeout`.
    pub has_linux_tools: bool,
}

impl Daemon {
    /// Whether it opens a table: `/etc/crontab`, one with this name in `cron.d`, or else a user's.
    pub fn reads(&self, is_etc_crontab: bool, in_cron_d: Option<&str>) -> bool {
        (!is_etc_crontab || self.reads_etc_crontab)
            && in_cron_d.is_none_or(|name| self.cron_d.accept(name))
    }
}

pub const CRONIE: Daemon = Daemon {
    bad_line_drops_file: false,
    needs_final_newline: true,
    percent_ends_command: true,
    halves_backslashes: false,
    hash_cuts_line: false,
    joins_continuations: false,
    longest_command: None,
    most_jobs: None,
    sets_variables: true,
    variables_cover_file: false,
    accepts_empty_value: true,
    keeps_quoted_blanks: true,
    fixed_variables: &["LOGNAME", "USER"],
    honours_cron_tz: true,
    honours_random_delay: true,
    options: "n",
    silent_dash: true,
    skips_while_running: false,
    needs_home: true,
    finds_shell_on_path: false,
    passes_environment: false,
    needs_root: true,
    default_path: Some("/usr/bin:/bin:/usr/sbin:/sbin"),
    sh: Shell::Bash,
    reads_etc_crontab: true,
    cron_d: Names::AllButLeftovers,
    run_parts: Names::AllButLeftovers,
    run_parts_needs_shebang: false,
    modern_anacron: true,
    trust: Trust::Cronie,
    has_linux_tools: true,
};

pub const POSIX: Daemon = Daemon {
    honours_cron_tz: false,
    honours_random_delay: false,
    options: "",
    silent_dash: false,
    needs_home: false,
    fixed_variables: &["LOGNAME"],
    default_path: None,
    sh: Shell::Unknown,
    trust: Trust::Unrecorded,
    has_linux_tools: false,
    ..CRONIE
};

pub const DEBIAN: Daemon = Daemon {
    bad_line_drops_file: true,
    halves_backslashes: true,
    longest_command: Some(998),
    accepts_empty_value: false,
    keeps_quoted_blanks: false,
    default_path: Some("/usr/bin:/bin"),
    sh: Shell::Dash,
    cron_d: Names::Plain,
    run_parts: Names::Plain,
    run_parts_needs_shebang: true,
    modern_anacron: false,
    trust: Trust::Debian,
    has_linux_tools: true,
    ..POSIX
};

/// From 3.0pl1-187.
pub const NEWER_DEBIAN: Daemon = Daemon {
    accepts_empty_value: true,
    ..DEBIAN
};

/// With `-P`, as Ubuntu starts it, cron leaves jobs the `PATH` of its service.
pub const INHERITED_PATH: Option<&str> =
    Some("/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin:/snap/bin");

/// It turns each line into a timer.
pub const SYSTEMD_CRON: Daemon = Daemon {
    needs_final_newline: false,
    honours_cron_tz: true,
    honours_random_delay: true,
    skips_while_running: true,
    default_path: INHERITED_PATH,
    run_parts_needs_shebang: true,
    has_linux_tools: true,
    ..POSIX
};

pub const BUSYBOX: Daemon = Daemon {
    needs_final_newline: false,
    percent_ends_command: false,
    hash_cuts_line: true,
    joins_continuations: true,
    most_jobs: Some(255),
    sets_variables: false,
    passes_environment: true,
    skips_while_running: true,
    sh: Shell::Ash,
    reads_etc_crontab: false,
    cron_d: Names::None,
    run_parts: Names::PlainOrDotted,
    trust: Trust::RootOwnsAll,
    has_linux_tools: true,
    ..POSIX
};

pub const FREEBSD: Daemon = Daemon {
    options: "nq",
    ..POSIX
};

pub const MACOS: Daemon = Daemon {
    halves_backslashes: true,
    longest_command: Some(999),
    accepts_empty_value: false,
    default_path: Some("/usr/bin:/bin"),
    sh: Shell::Bash,
    cron_d: Names::None,
    ..POSIX
};

pub const OPENBSD: Daemon = Daemon {
    options: "nqs",
    fixed_variables: &["LOGNAME", "USER"],
    cron_d: Names::None,
    ..POSIX
};

pub const SUPERCRONIC: Daemon = Daemon {
    bad_line_drops_file: true,
    needs_final_newline: false,
    percent_ends_command: false,
    variables_cover_file: true,
    accepts_empty_value: false,
    finds_shell_on_path: true,
    fixed_variables: &[],
    honours_cron_tz: true,
    skips_while_running: true,
    passes_environment: true,
    needs_root: false,
    reads_etc_crontab: false,
    cron_d: Names::None,
    has_linux_tools: true,
    ..POSIX
};
