//! Recognises job files that their names do not give away.

use crate::lang::template::{self, without_suffix};
use crate::model::{Source, Span};
use crate::read::mentions::is_utf16;
use crate::read::native::cron_line::{self, Columns, Shape, looks_like_field};
use crate::read::native::table_kind::is_known_account;
use crate::text::{Quoting, Traced};
use memchr::memmem;

pub enum Looks {
    Crontab,
    Supercronic,
    Timer,
    Manifest,
    Other,
}

/// The share of a file that decides what it is.
const SNIFFED: usize = 32 << 10;

pub fn is_named_as_crontab(path: &str) -> bool {
    let name = without_suffix(path.rsplit('/').next().unwrap_or(path)).to_ascii_lowercase();
    name == "crontab" || name.ends_with(".crontab") || name.ends_with(".cron")
}

/// In the file's own name or its directory's.
pub fn has_cron_in_name(path: &str) -> bool {
    let words = path
        .rsplit('/')
        .take(2)
        .flat_map(|name| name.split(|c: char| !c.is_ascii_alphabetic()));
    { words }.any(|word| {
        [
            "cron", "crons", "crontab", "crontabs", "cronjob", "cronjobs",
        ]
        .iter()
        .any(|known| word.eq_ignore_ascii_case(known))
    })
}

/// Whether a line is a job beyond reasonable doubt, rather than a table of numbers or a row of stars.
pub fn is_job_line(columns: &Columns) -> bool {
    let schedule = columns.schedule.value;
    let fields = schedule
        .split_ascii_whitespace()
        .filter(|word| looks_like_field(word))
        .count();
    let is_macro = matches!(
        schedule,
        "@reboot"
            | "@yearly"
            | "@annually"
            | "@monthly"
            | "@weekly"
            | "@daily"
            | "@midnight"
            | "@hourly"
    );
    let is_timed = fields >= if columns.schedule.has_hole() { 2 } else { 4 }
        && (schedule.contains('*')
            || columns.rest.value.contains(" /")
            || columns.rest.value.starts_with('/'));
    let is_bullet = schedule.starts_with("* ") && fields < 4;
    (is_macro || (is_timed && !is_bullet))
        && (columns
            .rest
            .value
            .contains(|c: char| c.is_ascii_alphabetic())
            || columns.rest.has_hole())
}

pub fn may_hold_jobs(path: &str, head: &[u8], mentions: crate::read::mentions::Mentions) -> bool {
    let starts_like_a_job = |at: usize| {
        head.get(at..)
            .and_then(|rest| rest.trim_ascii_start().first())
            .is_some_and(|byte| b"0123456789*@{<$-".contains(byte))
    };
    let has_job_line =
        || starts_like_a_job(0) || memchr::memchr_iter(b'\n', head).any(starts_like_a_job);
    let has_fields =
        || memchr::memchr2(b'*', b'@', head).is_some() || memmem::find(head, b" /").is_some();
    let is_possible = mentions.cron
        || mentions.timer
        || has_cron_in_name(path)
        || (has_fields() && has_job_line());
    is_possible && !matches!(sniff(path, head, false), Looks::Other)
}

pub fn sniff(path: &str, bytes: &[u8], named: bool) -> Looks {
    let head = &bytes[..bytes.len().min(SNIFFED)];
    if head.starts_with(b"#!") {
        return Looks::Other;
    }
    if head.contains(&0) && !is_utf16(head) {
        // A damaged table must be reported, but the program `crontab` is none.
        return if is_named_as_crontab(path) && head[0] < 0x7f {
            Looks::Crontab
        } else {
            Looks::Other
        };
    }
    let (text, ..) = encoding_rs::UTF_8.decode(head);
    let has_line =
        |wanted: &str| text.contains(wanted) && text.lines().any(|line| line.trim_end() == wanted);
    if has_line("[Timer]")
        && text
            .lines()
            .find(|line| !line.trim().is_empty() && !line.starts_with(['#', ';', '{', '<']))
            .is_some_and(|line| line.starts_with('['))
    {
        return Looks::Timer;
    }
    let is_piped_manifest = named
        && (text.contains("apiVersion") || text.contains("cron:"))
        && text.lines().any(|line| {
            line.starts_with(['{', '-']) || line.starts_with("kind:") || line.starts_with("on:")
        });
    if has_line("kind: CronJob")
        || (is_piped_manifest
            && !text
                .lines()
                .any(|line| line.starts_with(|c: char| c == '*' || c.is_ascii_digit())))
    {
        return Looks::Manifest;
    }
    let has_markup = template::has_markup(&text);
    let masked = has_markup.then(|| {
        Source::made_from(
            String::new(),
            template::mask(&Traced::written(&text, Span::default(), Quoting::None)),
        )
    });
    let whole = masked
        .as_ref()
        .map_or(crate::model::Text::whole(0, &text), |masked| {
            masked.whole(0)
        });
    let by_name = is_named_as_crontab(path);
    let hinted = has_cron_in_name(path);
    let mut jobs = 0;
    let mut doubtful = 0;
    let mut junk = 0;
    let mut with_seconds = 0;
    let names_supercronic = [path, &text].iter().any(|it| it.contains("supercronic"));
    for line in whole
        .value
        .split(['\n', '\r'])
        .take(800)
        .filter(|line| line.len() < 8_192)
    {
        match cron_line::shape(whole.part(line), true) {
            Shape::Job(columns) if is_job_line(&columns) => {
                jobs += 1;
                with_seconds += usize::from(
                    columns
                        .rest
                        .value
                        .split_ascii_whitespace()
                        .take(2)
                        .all(looks_like_field),
                );
                if by_name && with_seconds < jobs && !names_supercronic {
                    return Looks::Crontab;
                }
            }
            Shape::Job(columns)
                if !columns.uncertain
                    || is_known_account(columns.rest.column().0.value)
                    || columns.rest.value.starts_with('/')
                    || columns.rest.column().0.has_hole() =>
            {
                doubtful += 1
            }
            Shape::Job(_) | Shape::Junk => junk += 1,
            _ => {}
        }
    }
    let is_crontab = match jobs {
        // Nothing but comments and variables was seen, so the jobs may lie further down.
        0 if by_name && junk == 0 && (bytes.len() >= SNIFFED || text.lines().count() > 400) => true,
        0 => {
            doubtful > 0 && (by_name || (hinted && junk == 0 && (text.contains('*') || has_markup)))
                || (named && doubtful > 0 && junk == 0 && text.contains('*'))
        }
        _ => by_name || jobs >= junk + doubtful || ((hinted || named) && jobs * 4 >= junk),
    };
    let is_supercronic = with_seconds > 0 && (with_seconds == jobs || names_supercronic);
    match is_crontab {
        true if is_supercronic => Looks::Supercronic,
        true => Looks::Crontab,
        false => Looks::Other,
    }
}

/// The language of code that declares jobs and that no deploy tool here reads.
pub fn unread_language(path: &str, bytes: &[u8]) -> Option<&'static str> {
    let (language, marks): (_, &[&str]) = match crate::text::path::suffix(path) {
        "nix" => (
            "Nix",
            &[
                "systemd.timers",
                "startAt",
                "systemCronJobs",
                "OnCalendar",
                ".dates = \"",
                " dates = \"",
            ],
        ),
        "jsonnet" | "libsonnet" => ("Jsonnet", &["CronJob", "cronJob"]),
        "sls" if bytes.starts_with(b"#!py") => ("Python", &["cron.", ".timer"]),
        "hcl" | "nomad" if !path.ends_with(".tftest.hcl") => (
            "Terragrunt, Nomad or other HCL",
            &["\"cron(", "\"rate(", " * *", "periodic {"],
        ),
        _ => return None,
    };
    marks
        .iter()
        .any(|mark| memmem::find(bytes, mark.as_bytes()).is_some())
        .then_some(language)
}
