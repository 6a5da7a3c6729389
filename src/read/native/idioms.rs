//! Recognises locks, timeouts, jitter and monitors in a command.

use super::Reader;
use super::whereabouts::Located;
use crate::model::LockKind;
use crate::model::*;
use crate::schedule::syntax::timespan;

/// A script takes its lock before it works.
const OPENING_COMMANDS: usize = 200;

/// Jitter whose width the file does not show is taken as one minute.
const UNKNOWN_WIDTH: i64 = 60;

pub fn recognise<'a>(reader: &Reader<'a>, job: &mut Job<'a>, mounted: &[(String, Located)]) {
    super::date_guard::apply(job);
    super::called_scripts::follow(reader, job, mounted);
    let work = std::mem::take(&mut job.work);
    let calls = || work.commands.iter().flat_map(|command| &command.calls);
    // A crontab's job goes by the name under which `cronlint run` keeps its journal.
    let is_plain_line = job.scheduler.has_cron_lines && job.deployment().is_none();
    let is_named = !job.name.is_empty() && !is_plain_line;
    for call in calls() {
        call.wrapped_by()
            .for_each(|wrapper| wrapped(job, wrapper, is_named));
        program(job, call);
    }
    let is_main = |call: &&Call| {
        call.is_work()
            && call.inline_script().is_none()
            && (call.name != "grep" || call.operator().is_empty())
    };
    job.notes.program = calls().find(is_main).or(calls().next()).map_or("", name_of);
    if job.name.is_empty() {
        job.name = job.notes.program;
    }
    let measured = reader.context.settings.runtimes.get(job.name);
    job.notes.runtime = measured.copied().or(job.notes.runtime);
    job.policy.lock = job.policy.lock.or_else(|| home_made_lock(calls()));
    if let Some(lock) = &mut job.policy.lock {
        let is_file = |word: &&Word| lock.file.is_some_and(|file| file.value == word.raw());
        let mut removals = calls().filter(|call| matches!(call.name, "rm" | "unlink"));
        lock.deleted = removals
            .find_map(|call| call.arguments().iter().find(is_file))
            .map(Word::span);
        if matches!(job.policy.overlap, Setting::Default(Overlap::Allow)) {
            job.policy.overlap = Setting::Explicit(Overlap::Skip, lock.span);
        }
    }
    for script in work.scripts.iter() {
        in_script(job, script);
    }
    // A template may supply a wrapper.
    if job.scheduler.has_cron_lines
        && job.policy.overlap.is_default()
        && calls().any(|call| call.program().is_some_and(|word| word.text.has_hole()))
    {
        job.policy.overlap = Setting::Unknown;
        job.policy.timeout = Setting::Unknown;
    }
    let has_systemd = || {
        reader.context.host_of(job.span.file).is_none_or(|host| {
            !host.lacks("/lib/systemd/systemd") || !host.lacks("/usr/lib/systemd/systemd")
        })
    };
    if calls().any(stands_aside_for_systemd) && has_systemd() {
        job.switch_off("it stands aside for a timer where systemd runs");
    }
    job.work = work;
}

/// A lock or a limit inside a script counts as the job's own.
fn in_script<'a>(job: &mut Job<'a>, script: &CalledScript<'a>) {
    let (Some(command), Some(span)) = (&script.command, script.chain.first().copied()) else {
        return;
    };
    let has = |call: &Call, role: Role| {
        call.has_wrapper(role)
            || programs::wrapper(call.name, call.arguments(), &Wrappers::default())
                .is_some_and(|usage| usage.role == role)
    };
    let is_lock = |call: &Call| {
        has(call, Role::Lock)
            || matches!(
                call.name,
                "lockfile" | "lockfile-create" | "dotlockfile" | "shlock"
            )
            || (call.name == "mkdir"
                && call
                    .arguments()
                    .iter()
                    .any(|word| word.raw().to_lowercase().contains("lock"))
                && !call.has_argument(&["-p"]))
    };
    if job.policy.overlap.is_default()
        && job.policy.overlap.value() == Some(Overlap::Allow)
        && (command.calls.iter().any(is_lock)
            || home_made_lock(command.calls.iter().take(OPENING_COMMANDS)).is_some())
    {
        take_lock(job, "a lock in the script", span, None, Overlap::Skip);
    }
    if job.policy.timeout.is_default() && script.calls().any(|call| has(call, Role::Timeout)) {
        job.policy.timeout = Setting::Explicit(Limit::OfUnknownLength, span);
    }
}

fn name_of<'a>(call: &Call<'a>) -> &'a str {
    let module = call
        .arguments()
        .windows(2)
        .find(|pair| pair[0].raw() == "-m" && call.is(Trait::Interpreter))
        .map(|pair| &pair[1]);
    let name = call.script().or(module).map_or(call.name, Word::name);
    Some(name)
        .filter(|name| name.contains(char::is_alphanumeric))
        .unwrap_or_default()
}

fn option<'a>(words: &[Word<'a>], name: &str) -> Option<Text<'a>> {
    words
        .iter()
        .enumerate()
        .find_map(|(index, word)| match word.raw().strip_prefix(name)? {
            "" => Some(words.get(index + 1)?.text),
            rest => Some(word.text.part(rest.strip_prefix('=')?)),
        })
}

fn seconds(text: Text) -> Option<i64> {
    programs::duration(text.unquoted().value).map(|seconds| seconds.ceil() as i64)
}

pub fn wrapped<'a>(job: &mut Job<'a>, wrapper: Wrapper<'_, 'a>, is_named: bool) {
    let name = wrapper.name();
    let span = wrapper.span();
    match wrapper.usage.role {
        Role::Lock
            if name == "flock" && wrapper.option(&["s", "shared", "u", "unlock"]).is_some() => {}
        Role::Lock => {
            let file = wrapper
                .operands()
                .first()
                .map(|word| word.text)
                .or_else(|| wrapper.value(&["L", "lockfile"]));
            let wait = wrapper.value(&["w", "wait", "timeout", "t"]);
            let gives_up = wait.is_some()
                || wrapper
                    .option(&["n", "nb", "nonblock", "nonblocking"])
                    .is_some();
            let waits = matches!(name, "flock" | "lockf" | "setlock") && !gives_up;
            take_lock(
                job,
                name,
                span,
                file,
                if waits { Overlap::Queue } else { Overlap::Skip },
            );
            let patience = wait
                .map(|wait| seconds(wait).unwrap_or(UNKNOWN_WIDTH))
                .filter(|seconds| *seconds > 0);
            job.policy.lock = job.policy.lock.map(|lock| Lock { patience, ..lock });
        }
        Role::Timeout => {
            let limit = wrapper
                .operands()
                .first()
                .map(|word| word.text)
                .or_else(|| wrapper.value(&["t"]))
                .and_then(seconds);
            job.policy.timeout = Setting::Explicit(
                if limit == Some(0) {
                    Limit::None
                } else {
                    Limit::of(limit)
                },
                span,
            );
        }
        Role::Jitter => job.policy.jitter = Setting::Explicit(UNKNOWN_WIDTH, span),
        Role::Monitor => job.policy.alert = Setting::Explicit(Some(name), span),
        Role::Runner => {
            if let Some(file) = wrapper.value(&["lock", "pidfile"]) {
                take_lock(job, "cronlint run", span, Some(file), Overlap::Skip);
            }
            if let Some(limit) = wrapper.value(&["timeout"]) {
                job.policy.timeout =
                    Setting::Explicit(Limit::of(timespan::seconds(limit.value)), limit.span);
            }
            if let Some(width) = wrapper.value(&["jitter"]) {
                job.policy.jitter = Setting::Explicit(
                    timespan::seconds(width.value).unwrap_or(UNKNOWN_WIDTH),
                    width.span,
                );
                job.policy.jitter_is_stable = true;
            }
            if let Some(name) = wrapper.value(&["name"])
                && !is_named
            {
                job.name = name.unquoted().value;
            }
        }
        // A transient unit of a fixed name cannot be started twice.
        Role::Switch if name == "systemd-run" && wrapper.option(&["u", "unit"]).is_some() => {
            take_lock(job, name, span, None, Overlap::Skip)
        }
        Role::Switch | Role::Container | Role::Other => {}
    }
}

fn take_lock<'a>(
    job: &mut Job<'a>,
    mechanism: &'a str,
    span: Span,
    file: Option<Text<'a>>,
    overlap: Overlap,
) {
    job.policy.lock = Some(Lock {
        kind: LockKind::Held,
        mechanism,
        span,
        file,
        patience: None,
        deleted: None,
    });
    if job.policy.overlap.is_default() && job.policy.overlap.value() == Some(Overlap::Allow) {
        job.policy.overlap = Setting::Explicit(overlap, span);
    }
}

fn program<'a>(job: &mut Job<'a>, call: &Call<'a>) {
    let (Some(program), arguments) = (call.program(), call.arguments()) else {
        return;
    };
    let span = arguments
        .last()
        .map_or(program.span(), |last| program.span().to(last.span()));
    let mentions = |marks: &[&str]| {
        arguments
            .iter()
            .any(|word| marks.iter().any(|mark| word.raw().contains(mark)))
    };
    match call.name {
        "sleep" | "perl" | "python" | "python3" | "awk"
            if mentions(&["RANDOM", "rand", "shuf", "cksum", "hostid"])
                && (call.name == "sleep" || mentions(&["sleep"])) =>
        {
            let unit = if arguments
                .last()
                .is_some_and(|word| word.raw().ends_with('m'))
            {
                60
            } else {
                1
            };
            job.policy.jitter =
                Setting::Explicit(random_width(arguments).saturating_mul(unit), span);
        }
        "sleep" if arguments.iter().any(|word| word.text.has_hole()) => {
            job.policy.jitter = Setting::Explicit(UNKNOWN_WIDTH, span)
        }
        "sleep" => {
            // A fixed pause is the least that a run takes.
            let pause = arguments
                .first()
                .and_then(|word| timespan::seconds(word.raw()));
            if !job.scheduler.has_cron_lines {
                job.notes.runtime = job.notes.runtime.or(pause);
                job.notes.pause = job.notes.pause.or(pause);
            }
        }
        "curl" | "wget"
            if mentions(&[
                "hc-ping.com",
                "healthchecks",
                "cronitor",
                "nosnch.in",
                "heartbeat",
                "/api/push/",
                "/ping/",
            ]) =>
        {
            job.policy.alert = Setting::Explicit(Some("a ping to a monitor"), span);
        }
        "curl" if job.policy.timeout.is_default() && job.scheduler.has_cron_lines => {
            if let Some(limit) = option(arguments, "--max-time").or(option(arguments, "-m")) {
                job.policy.timeout = Setting::Explicit(Limit::of(seconds(limit)), limit.span);
            }
        }
        _ if call.is(Trait::Mailer) => {
            job.policy.alert = Setting::Explicit(Some("mail from the command"), span)
        }
        _ => {}
    }
}

/// The 1800 of `$((RANDOM % 1800))`, `rand(1800)` or `shuf -i 0-1800`.
fn random_width(arguments: &[Word]) -> i64 {
    let text = arguments
        .iter()
        .map(Word::raw)
        .collect::<Vec<_>>()
        .join(" ");
    let numbers = |text: &str| {
        text.split(|c: char| !c.is_ascii_digit())
            .filter_map(|digits| digits.parse::<i64>().ok())
            .collect::<Vec<_>>()
    };
    match (text.split_once('%'), text.split_once("RANDOM")) {
        (Some((_, modulus)), _) => numbers(modulus).first().copied(),
        (None, Some((_, rest))) if rest.trim_start().starts_with('/') => numbers(rest)
            .first()
            .map(|divisor| 32_768 / divisor.max(&1)),
        (None, Some((_, rest))) if rest.starts_with(":0:") => numbers(rest)
            .get(1)
            .map(|digits| 10_i64.pow((*digits).min(5) as u32)),
        (None, Some((_, rest))) => Some(numbers(rest).first().copied().unwrap_or(32_768)),
        _ => numbers(&text).into_iter().max(),
    }
    .unwrap_or(UNKNOWN_WIDTH)
}

/// A file that is tested and then created, or a look at the process list.
pub fn home_made_lock<'c, 'a: 'c>(
    calls: impl Iterator<Item = &'c Call<'a>> + Clone,
) -> Option<Lock<'a>> {
    let first = calls
        .clone()
        .find(|call| call.is_test() || matches!(call.name, "pgrep" | "pidof" | "ps" | "kill"))?;
    let span = first.program()?.span();
    if !first.is_test() {
        let is_probe = first.name != "kill"
            || first
                .arguments()
                .first()
                .is_some_and(|word| word.raw() == "-0");
        let negated = first.negated || first.within.is_some();
        let guards = negated
            || calls
                .clone()
                .any(|call| call.operator() == "||" || call.name == "exit");
        return (is_probe && guards).then_some(Lock {
            kind: LockKind::ProcessList,
            mechanism: "process list",
            span,
            file: None,
            patience: None,
            deleted: None,
        });
    }
    let file = first
        .arguments()
        .iter()
        .skip_while(|word| !matches!(word.raw(), "-e" | "-f"))
        .nth(1)?
        .text;
    let creates = |call: &Call| {
        (call.name == "touch" && call.arguments().iter().any(|word| word.raw() == file.value))
            || (matches!(call.name, "echo" | ":" | "")
                && call
                    .redirects
                    .iter()
                    .map(|redirect| redirect.target)
                    .any(|word| word.raw() == file.value))
    };
    // A run that clears a leftover away, and goes on, gives way to nobody.
    let mut after_test = calls
        .clone()
        .skip_while(|call| !std::ptr::eq(*call, first))
        .skip(1);
    let clears =
        |call: &Call| matches!(call.name, "rm" | "unlink") && call.has_argument(&[file.value]);
    if after_test.next().is_some_and(clears) {
        return None;
    }
    { calls }.any(creates).then_some(Lock {
        kind: LockKind::Marker,
        mechanism: "marker file",
        span,
        file: Some(file),
        patience: None,
        deleted: None,
    })
}

fn stands_aside_for_systemd(call: &Call) -> bool {
    call.is_test()
        && call.arguments().iter().any(|word| {
            word.raw().contains("/run/systemd/system") || word.raw().ends_with("/systemctl")
        })
}
