//! The one table of programs: what each is, what it needs, and how it takes its arguments.

use super::{Text, Word, Wrappers};

#[derive(Debug, Clone, Copy)]
pub enum Trait {
    /// Its name after a schedule shows that there is no user column.
    Common,
    Shell,
    /// Its first operand is the script that does the work.
    Interpreter,
    /// Part of the shell, so it needs no file.
    Builtin,
    /// It only decides whether the rest of the command runs.
    Test,
    /// It prepares for the work or reports on it.
    Chore,
    /// It usually lives in `/usr/sbin`.
    InSbin,
    /// It usually lives in `/usr/local/bin`.
    InLocal,
    ReadsInput,
    /// Its output is a backup.
    Dump,
    /// It expands patterns itself.
    TakesPatterns,
    /// It hands its arguments to a shell.
    HandsOver,
    Mailer,
    Downloader,
    /// Its name alone does not tell one job from another.
    Generic,
    /// It ends in moments, so it does not overlap itself or hang.
    Quick,
    NeedsTerminal,
    NeedsTerminalType,
    NeedsDesktop,
}

#[derive(Debug, Clone, Copy, Default)]
pub struct Traits(u32);

impl Traits {
    pub fn has(self, wanted: Trait) -> bool {
        self.0 & 1 << wanted as u32 != 0
    }
}

macro_rules! table {
    ($name:expr; $($($program:literal)+ => $($trait:ident)+;)+) => {
        Traits(match $name { $($($program)|+ => 0 $(| 1 << Trait::$trait as u32)+,)+ _ => 0 })
    };
}

pub fn traits(name: &str) -> Traits {
    // `python3.11` and `php8.2` are their plain names.
    let family = ["python", "php", "ruby"].into_iter().find(|family| {
        name.strip_prefix(family).is_some_and(|version| {
            version
                .bytes()
                .all(|byte| byte.is_ascii_digit() || byte == b'.')
        })
    });
    table! { family.unwrap_or(name);
        "sh" "bash" "dash" "ash" "zsh" "ksh" "mksh" => Common Shell Interpreter HandsOver;
        "python" "php" "ruby" "perl" "node" "Rscript" "pwsh" => Common Interpreter;
        "test" "[" "[[" "command" "type" "hash" => Common Builtin Test Quick;
        "which" => Test Quick;
        "cd" "export" "source" "." "umask" "echo" "printf" "true" => Common Builtin Chore Quick;
        "pushd" "popd" "set" "unset" "ulimit" ":" "exit" "return" "false" "local" "readonly" "declare" "shift" "trap"
            "wait" "read" "disown" "break" "continue" "getopts" "shopt" "let" "alias" "pwd" "typeset" => Builtin Chore Quick;
        "eval" "exec" "time" "if" "for" "while" => Common Builtin;
        "kill" => Common Builtin Quick;
        "sleep" => Common Chore;
        "date" "mkdir" "logger" => Common Chore Quick;
        "touch" "chmod" "chown" "rm" "mv" "pkill" "killall" "pgrep" "ps" "ls" "df" "sync" => Common Generic Quick;
        "cp" "grep" "sed" "awk" "du" "gzip" "make" "npm" "yarn" "bundle" "rake" => Common Generic;
        "java" "docker" "podman" "run-parts" => Common Generic;
        "find" "rsync" "scp" "restic" "borg" "rclone" "systemctl" => Common Generic TakesPatterns;
        "tar" => Common Generic TakesPatterns Dump;
        "curl" "wget" => Common Generic Downloader;
        "ssh" "su" => Common Generic HandsOver;
        "runuser" => Common HandsOver InSbin;
        "cat" "psql" => Common Generic ReadsInput;
        "mail" "mailx" "mutt" "s-nail" "msmtp" => ReadsInput Mailer;
        "sendmail" => ReadsInput Mailer InSbin;
        "tee" "wall" "write" "mysql" "sqlite3" "ftp" "sftp" "nc" "at" "bc" => ReadsInput;
        "pg_dump" "mysqldump" => Common Dump;
        "pg_dumpall" "pg_basebackup" "mariadb-dump" "mongodump" "xtrabackup" "mariabackup" "slapcat" "dump" => Dump;
        "service" "reboot" "shutdown" "logrotate" => Common InSbin;
        "poweroff" "iptables" "ip6tables" "iptables-save" "ipset" "nft" "sysctl" "fstrim" "ifconfig" "ifup" "ifdown"
            "nginx" "apachectl" "apache2ctl" "ntpdate" "hwclock" "smartctl" "hdparm" "mdadm" "zfs" "zpool" "lvcreate"
            "swapoff" "chroot" "postfix" "postqueue" "postsuper" "ufw" "rndc" "tmpreaper" "tmpwatch" "useradd" "usermod"
            "invoke-rc.d" "update-rc.d" "ldconfig" "lvs" "vgs" "dmidecode" "ethtool" "exim" "exim4" => InSbin;
        "aws" "composer" "docker-compose" "wp" "drush" "kubectl" "pm2" "poetry" "pipenv" "cronlint" => Common InLocal;
        "helm" => InLocal;
        "env" "flock" "timeout" "nice" "ionice" "nohup" "sudo" "chronic" "cronic" "run-one" "certbot" "apt-get" "apt"
            "dnf" "yum" "run-with-lockfile" "s6-setuidgid" "podman-compose" "conda" "lxc" "incus" => Common;
        "stty" "dialog" "whiptail" "vi" "vim" "nano" "htop" "visudo" => NeedsTerminal;
        "tput" "clear" => NeedsTerminalType Chore Quick;
        "notify-send" "gsettings" "dconf" "zenity" "kdialog" "xmessage" "xdotool" "xrandr" "xset" "feh" "nitrogen" "scrot"
            "xdg-open" "gnome-terminal" "xterm" "qdbus" "xfconf-query" "pactl" "wmctrl" => NeedsDesktop;
    }
}

pub fn is(name: &str, wanted: Trait) -> bool {
    traits(name).has(wanted)
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Lock,
    Timeout,
    Jitter,
    Monitor,
    /// `cronlint run`, whose options say what it does.
    Runner,
    /// It starts the command as another user, or with another environment.
    Switch,
    /// What follows runs in a container, among other files.
    Container,
    Other,
}

/// How a program that starts another one takes its own arguments. Options end at the first operand.
#[derive(Debug, Clone, Copy)]
pub struct Usage {
    pub role: Role,
    /// Words that come before the options, as in `docker run`.
    pub subcommands: usize,
    /// The letters and long names of the options that take a value.
    pub valued: (&'static str, &'static [&'static str]),
    /// The letters of the other options, where the list is complete.
    pub flags: Option<&'static str>,
    /// How many operands precede the wrapped command.
    pub operands: usize,
}

const fn usage(
    role: Role,
    letters: &'static str,
    long: &'static [&'static str],
    operands: usize,
) -> Usage {
    Usage {
        role,
        subcommands: 0,
        valued: (letters, long),
        flags: None,
        operands,
    }
}

const CONTAINER_OPTIONS: &[&str] = &[
    "env",
    "env-file",
    "user",
    "workdir",
    "volume",
    "volumes-from",
    "mount",
    "name",
    "network",
    "net",
    "publish",
    "label",
    "entrypoint",
    "hostname",
    "add-host",
    "cap-add",
    "cap-drop",
    "device",
    "dns",
    "memory",
    "cpus",
    "link",
    "log-driver",
    "log-opt",
    "pid",
    "ipc",
    "platform",
    "pull",
    "restart",
    "security-opt",
    "shm-size",
    "tmpfs",
    "ulimit",
    "userns",
    "gpus",
    "group-add",
    "index",
    "attach",
    "cidfile",
    "annotation",
    "blkio-weight",
    "blkio-weight-device",
    "cgroup-parent",
    "cgroupns",
    "cpu-period",
    "cpu-quota",
    "cpu-rt-period",
    "cpu-rt-runtime",
    "cpu-shares",
    "cpuset-cpus",
    "cpuset-mems",
    "detach-keys",
    "device-cgroup-rule",
    "device-read-bps",
    "device-read-iops",
    "device-write-bps",
    "device-write-iops",
    "dns-option",
    "dns-search",
    "domainname",
    "expose",
    "health-cmd",
    "health-interval",
    "health-retries",
    "health-start-period",
    "health-timeout",
    "ip",
    "ip6",
    "isolation",
    "kernel-memory",
    "label-file",
    "link-local-ip",
    "mac-address",
    "memory-reservation",
    "memory-swap",
    "memory-swappiness",
    "network-alias",
    "oom-score-adj",
    "pids-limit",
    "pod",
    "runtime",
    "secret",
    "stop-signal",
    "stop-timeout",
    "storage-opt",
    "sysctl",
    "uts",
    "volume-driver",
];

/// `rest` holds the words after the name.
pub fn wrapper(name: &str, rest: &[Word], custom: &Wrappers) -> Option<Usage> {
    use Role::*;
    let next = rest.first().map_or("", Word::raw);
    // A site's own wrapper may or may not take a lock file or a duration first.
    let is_lock_file = || {
        [".lock", ".pid"].iter().any(|end| next.ends_with(end))
            || next.contains("/lock/")
            || next.contains("/run/")
    };
    let is_duration = || next.starts_with(|c: char| c.is_ascii_digit());
    let listed = |names: &[String]| {
        names
            .iter()
            .any(|known| crate::text::path::name(known) == name)
    };
    Some(match name {
        "flock" => Usage {
            flags: Some("sexnoFuhV"),
            ..usage(
                Lock,
                "wE",
                &["wait", "timeout", "conflict-exit-code", "start", "length"],
                1,
            )
        },
        "lockf" => usage(Lock, "t", &[], 1),
        "setlock" | "withlock" | "run-with-lockfile" | "with-lock-ex" | "lckdo" => {
            usage(Lock, "", &[], 1)
        }
        "run-one" | "run-this-one" | "lockrun" | "solo" | "cronlock" => {
            usage(Lock, "L", &["lockfile"], 0)
        }
        "timeout" if next == "-t" => usage(Timeout, "ts", &[], 0),
        "timeout" | "gtimeout" => Usage {
            flags: Some("vfp"),
            ..usage(Timeout, "ks", &["kill-after", "signal"], 1)
        },
        "timelimit" => usage(Timeout, "tTsS", &[], 0),
        "chronic" => Usage {
            flags: Some("ev"),
            ..usage(Monitor, "", &[], 0)
        },
        "cronic" | "sentry-cli" => usage(Monitor, "", &[], 0),
        "runitor" => usage(Monitor, "", &["uuid", "slug", "api-url", "ping-key"], 0),
        "cronitor" if next == "exec" => Usage {
            subcommands: 1,
            ..usage(Monitor, "", &[], 1)
        },

        "cronlint" if next == "run" => Usage {
            subcommands: 1,
            ..usage(
                Runner,
                "",
                &[
                    "name",
                    "lock",
                    "pidfile",
                    "stale-after",
                    "timeout",
                    "kill-after",
                    "jitter",
                    "journal",
                ],
                0,
            )
        },
        "nice" => usage(Other, "n", &["adjustment"], 0),
        "ionice" => Usage {
            flags: Some("thV"),
            ..usage(
                Other,
                "cnpPu",
                &["class", "classdata", "pid", "pgid", "uid"],
                0,
            )
        },
        "chrt" => usage(
            Other,
            "TPD",
            &["sched-runtime", "sched-period", "sched-deadline"],
            1,
        ),
        "taskset" => usage(Other, "", &[], 1),
        "setsid" => Usage {
            flags: Some("cfwhV"),
            ..usage(Other, "", &[], 0)
        },
        "nohup" => Usage {
            flags: Some(""),
            ..usage(Other, "", &[], 0)
        },
        "nocache" | "eatmydata" | "unbuffer" => usage(Other, "", &[], 0),
        "exec" if !rest.is_empty() => usage(Other, "a", &[], 0),
        "time" => usage(Other, "fo", &["format", "output"], 0),
        "stdbuf" => usage(Other, "ioe", &["input", "output", "error"], 0),
        "systemd-cat" => usage(
            Other,
            "tp",
            &["identifier", "priority", "stderr-priority", "namespace"],
            0,
        ),
        "systemd-inhibit" => usage(Other, "", &["what", "who", "why", "mode"], 0),
        "env" if !rest.is_empty() => usage(Switch, "uCS", &["unset", "chdir", "split-string"], 0),
        "sudo" => usage(
            Switch,
            "ugChpDRTUrt",
            &[
                "user",
                "group",
                "chdir",
                "host",
                "prompt",
                "chroot",
                "close-from",
                "role",
                "type",
            ],
            0,
        ),
        "doas" => usage(Switch, "uC", &[], 0),
        "runuser"
            if rest
                .iter()
                .take(4)
                .any(|word| word.raw().starts_with("-u") || word.raw().starts_with("--user")) =>
        {
            usage(
                Switch,
                "ugGw",
                &["user", "group", "supp-group", "whitelist-environment"],
                0,
            )
        }
        "gosu" | "su-exec" | "setuidgid" | "s6-setuidgid" => usage(Switch, "", &[], 1),
        "xvfb-run" | "dbus-launch" | "dbus-run-session" => {
            usage(Switch, "nsef", &["server-args", "server-num"], 0)
        }
        "systemd-run" => usage(
            Switch,
            "upEMH",
            &[
                "unit",
                "property",
                "setenv",
                "machine",
                "host",
                "description",
                "slice",
                "uid",
                "gid",
                "nice",
                "working-directory",
                "service-type",
            ],
            0,
        ),
        "docker" | "podman" | "docker-compose" | "podman-compose" => {
            let subcommand = rest
                .iter()
                .take(12)
                .position(|word| matches!(word.raw(), "run" | "exec"))?;
            Usage {
                subcommands: subcommand + 1,
                ..usage(Container, "euwvplhmac", CONTAINER_OPTIONS, 1)
            }
        }
        _ if listed(&custom.lock) => usage(Lock, "", &[], is_lock_file().into()),
        _ if listed(&custom.timeout) => usage(Timeout, "", &[], is_duration().into()),
        _ if listed(&custom.jitter) => usage(Jitter, "", &[], is_duration().into()),
        _ if listed(&custom.monitor) => usage(Monitor, "", &[], 0),
        _ => return None,
    })
}

/// One option as `getopt` reads it.
#[derive(Debug, Clone, Copy)]
pub struct Flag<'a> {
    /// A letter or a long name, without dashes.
    pub name: &'a str,
    pub is_long: bool,
    pub word: Word<'a>,
    pub value: Option<Text<'a>>,
}

impl Usage {
    /// Hands over each option in `words`, which follow the name, and says where the operands begin.
    pub fn read_options<'a>(&self, words: &[Word<'a>], mut each: impl FnMut(Flag<'a>)) -> usize {
        let mut at = self.subcommands;
        while let Some(word) = words
            .get(at)
            .filter(|word| word.raw().starts_with('-') && word.raw().is_ascii())
        {
            at += 1;
            let mut next_word = || words.get(at).map(|word| word.text).inspect(|_| at += 1);
            let (letters, long) = self.valued;
            let bare = &word.raw()[1..];
            // Programs written in Go take long names after one dash.
            match bare
                .strip_prefix('-')
                .or(long.contains(&bare).then_some(bare))
            {
                Some("") => break,
                Some(option) => {
                    let (name, attached) = option
                        .split_once('=')
                        .map_or((option, None), |(name, value)| {
                            (name, Some(word.text.part(value)))
                        });
                    let value = attached.or_else(|| long.contains(&name).then(&mut next_word)?);
                    each(Flag {
                        name,
                        is_long: true,
                        word: *word,
                        value,
                    });
                }
                None => {
                    for (index, letter) in bare.char_indices() {
                        let attached = Some(&bare[index + 1..])
                            .filter(|rest| !rest.is_empty())
                            .map(|rest| word.text.part(rest));
                        let value = letters
                            .contains(letter)
                            .then(|| attached.or_else(&mut next_word));
                        each(Flag {
                            name: &bare[index..=index],
                            is_long: false,
                            word: *word,
                            value: value.flatten(),
                        });
                        if value.is_some() {
                            break;
                        }
                    }
                }
            }
        }
        at.min(words.len())
    }
}

/// The seconds of a duration as `timeout` and `sleep` take it. Infinity is 0, as no limit is for `timeout`.
pub fn duration(text: &str) -> Option<f64> {
    let units = [('s', 1.0), ('m', 60.0), ('h', 3_600.0), ('d', 86_400.0)];
    let (number, unit) = units
        .iter()
        .find_map(|(letter, unit)| Some((text.strip_suffix(*letter)?, *unit)))
        .unwrap_or((text, 1.0));
    let number: f64 = number.parse().ok().filter(|number| *number >= 0.0)?;
    Some(if number.is_finite() {
        number * unit
    } else {
        0.0
    })
}

/// An option that takes a password although its name does not say so. Names such as `--token` count for any program.
#[derive(Debug, Clone, Copy)]
pub struct PasswordOption {
    pub name: &'static str,
    /// Otherwise the value must be attached, as in mysql's `-pVALUE`.
    pub takes_next_word: bool,
    /// The password follows this in the value, as in `user:password`.
    pub after: Option<char>,
}

const fn password(name: &'static str) -> PasswordOption {
    PasswordOption {
        name,
        takes_next_word: true,
        after: None,
    }
}

const fn account(name: &'static str, separator: char) -> PasswordOption {
    PasswordOption {
        after: Some(separator),
        ..password(name)
    }
}

pub fn password_options(program: &str) -> &'static [PasswordOption] {
    match program {
        _ if program.starts_with("mysql") || program.starts_with("mariadb") => {
            const {
                &[PasswordOption {
                    takes_next_word: false,
                    ..password("-p")
                }]
            }
        }
        "7z" | "7za" | "rar" | "unrar" | "mariabackup" | "xtrabackup" => {
            const {
                &[PasswordOption {
                    takes_next_word: false,
                    ..password("-p")
                }]
            }
        }
        "sshpass" | "mongo" | "mongosh" | "mongodump" | "mongorestore" | "mongoexport"
        | "mongoimport" | "cqlsh" | "mydumper" | "rabbitmqadmin" | "ncftpput" | "ncftpget"
        | "login" => const { &[password("-p")] },
        "ldapsearch" | "ldapmodify" | "ldapadd" | "ldapdelete" | "ldappasswd" | "ldapwhoami" => {
            const { &[password("-w")] }
        }
        "redis-cli" | "valkey-cli" => const { &[password("-a")] },
        "ipmitool" | "sqlcmd" | "bcp" | "zip" | "unzip" | "mosquitto_pub" => {
            const { &[password("-P")] }
        }
        "snmpget" | "snmpwalk" | "snmpset" => {
            const { &[password("-c"), password("-A"), password("-X")] }
        }
        "curl" => {
            const {
                &[
                    account("-u", ':'),
                    account("--user", ':'),
                    account("--proxy-user", ':'),
                ]
            }
        }
        "lftp" => const { &[account("-u", ',')] },
        "smbclient" | "rpcclient" => const { &[account("-U", '%'), account("--user", '%')] },
        _ => &[],
    }
}

/// Whether a script or subcommand of this name starts the tasks that are due in an application's own scheduler.
pub fn dispatches(name: &str) -> bool {
    // Laravel, Magento, django-cron, WordPress and WP-CLI.
    matches!(
        name,
        "schedule:run" | "cron:run" | "runcrons" | "wp-cron.php" | "--due-now"
    )
}
