//! Recognises locks, timeouts, jitter and monitors in a command.

use super::Reader;
use crate::model::{Call, Job, Lock, Overlap, Role, Setting, Span, Text, Word};
use crate::syntax::timespan;

/// Jitter whose width the file does not show is taken as one minute.
const UNKNOWN_WIDTH: i64 = 60;

pub fn recognise<'a>(reader: &Reader<'a>, job: &mut Job<'a>) {
    let commands = std::mem::take(&mut job.commands);
    let calls = || commands.iter().flat_map(|command| &command.calls);
    for call in calls() {
        call.wrapped_by().for_each(|(role, words)| wrapper(job, role, words));
        program(job, call);
    }
    if job.name.is_empty() {
        let work = calls().find(|call| call.is_work() && !matches!(call.name, "sh" | "bash" | "-c")).or(calls().next());
        job.name = work.map_or("", name_of);
    }
    job.runtime = reader.run.settings.runtimes.get(job.name).copied().or(job.runtime);
    job.lock = job.lock.or_else(|| home_made_lock(calls()));
    if let Some(lock) = &mut job.lock {
        let is_file = |word: &&Word| lock.file.is_some_and(|file| file.value == word.raw());
        lock.deleted = calls()
            .filter(|call| matches!(call.name, "rm" | "unlink"))
            .find_map(|call| call.arguments().iter().find(is_file))
            .map(Word::span);
        if job.overlap.is_default() && job.overlap.value() == Some(Overlap::Allow) {
            job.overlap = Setting::Explicit(Overlap::Skip, lock.span);
        }
    }
    if commands.iter().any(|command| {
        command.text.has_hole()
            && command.calls.iter().any(|call| call.program().is_some_and(|word| word.text.has_hole()))
    }) {
        // The template may supply a wrapper.
        if job.overlap.is_default() && job.format.is_cron_line() {
            (job.overlap, job.timeout) = (Setting::Unknown, Setting::Unknown);
        }
    }
    let has_systemd = || {
        reader
            .run
            .host
            .is_none_or(|host| !host.lacks("/lib/systemd/systemd") || !host.lacks("/usr/lib/systemd/systemd"))
    };
    job.dormant |= calls().any(stands_aside_for_systemd) && has_systemd();
    job.commands = commands;
}

fn name_of<'a>(call: &Call<'a>) -> &'a str {
    let is_interpreter =
        matches!(call.name, "php" | "perl" | "ruby" | "node" | "sh" | "bash") || call.name.starts_with("python");
    call.arguments()
        .iter()
        .find(|word| !word.raw().starts_with('-'))
        .filter(|_| is_interpreter)
        .map_or(call.name, Word::name)
}

fn option<'a>(words: &[Word<'a>], name: &str) -> Option<Text<'a>> {
    words.iter().enumerate().find_map(|(index, word)| match word.raw().strip_prefix(name)? {
        "" => Some(words.get(index + 1)?.text),
        rest => Some(word.text.part(rest.strip_prefix('=')?)),
    })
}

fn wrapper<'a>(job: &mut Job<'a>, role: Role, words: &[Word<'a>]) {
    let (name, last) = (words[0].name(), words[words.len() - 1]);
    let span = words[0].span().to(last.span());
    match role {
        Role::Lock => {
            let file = words[1..].iter().rfind(|word| !word.raw().starts_with('-')).map(|word| word.text);
            let gives_up = |word: &Word| match word.raw().strip_prefix('-') {
                Some(long) if long.starts_with('-') => {
                    ["-n", "-w", "-t"].iter().any(|start| long.starts_with(start)) && !matches!(long, "-no-fork")
                }
                Some(short) => short.contains(['n', 'w', 't']),
                None => false,
            };
            let waits = matches!(name, "flock" | "lockf" | "setlock") && !words.iter().any(gives_up);
            take_lock(job, name, span, file, if waits { Overlap::Queue } else { Overlap::Skip });
            let wait = ["-w", "--wait", "--timeout", "-t"].iter().find_map(|name| option(words, name));
            job.lock = job.lock.map(|lock| Lock { is_patient: wait.is_some_and(|wait| wait.value != "0"), ..lock });
        }
        Role::Timeout => job.timeout = Setting::Explicit(timespan::seconds(last.raw()), span),
        Role::Jitter => job.jitter = Setting::Explicit(UNKNOWN_WIDTH, span),
        Role::Monitor => job.alert = Setting::Explicit(Some(name), span),
        Role::Runner => {
            if let Some(file) = option(words, "--lock").or(option(words, "--pidfile")) {
                take_lock(job, "cronlint run", span, Some(file), Overlap::Skip);
            }
            if let Some(limit) = option(words, "--timeout") {
                job.timeout = Setting::Explicit(timespan::seconds(limit.value), limit.span);
            }
            if let Some(width) = option(words, "--jitter") {
                job.jitter = Setting::Explicit(timespan::seconds(width.value).unwrap_or(UNKNOWN_WIDTH), width.span);
                job.jitter_is_stable = true;
            }
            job.name = option(words, "--name").map_or(job.name, |name| name.value.trim_matches(['"', '\'']));
        }
        Role::Other => {}
    }
}

fn take_lock<'a>(job: &mut Job<'a>, mechanism: &'a str, span: Span, file: Option<Text<'a>>, overlap: Overlap) {
    job.lock = Some(Lock { mechanism, span, file, is_patient: false, deleted: None });
    if job.overlap.is_default() && job.overlap.value() == Some(Overlap::Allow) {
        job.overlap = Setting::Explicit(overlap, span);
    }
}

fn program<'a>(job: &mut Job<'a>, call: &Call<'a>) {
    let (Some(program), arguments) = (call.program(), call.arguments()) else { return };
    let span = arguments.last().map_or(program.span(), |last| program.span().to(last.span()));
    let mentions = |marks: &[&str]| arguments.iter().any(|word| marks.iter().any(|mark| word.raw().contains(mark)));
    match call.name {
        "sleep" | "perl" | "python" | "python3" | "awk"
            if mentions(&["RANDOM", "rand", "shuf", "cksum", "hostid"])
                && (call.name == "sleep" || mentions(&["sleep"])) =>
        {
            let unit = if arguments.last().is_some_and(|word| word.raw().ends_with('m')) { 60 } else { 1 };
            job.jitter = Setting::Explicit(random_width(arguments).saturating_mul(unit), span);
        }
        "sleep" if arguments.iter().any(|word| word.text.has_hole()) => {
            job.jitter = Setting::Explicit(UNKNOWN_WIDTH, span)
        }
        "sleep" => {
            // A fixed pause is the least that a run takes.
            let pause = arguments.first().and_then(|word| timespan::seconds(word.raw()));
            job.runtime = job.runtime.or(pause.filter(|_| !job.format.is_cron_line()));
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
            job.alert = Setting::Explicit(Some("a ping to a monitor"), span);
        }
        "curl" if job.timeout.is_default() && job.format.is_cron_line() => {
            if let Some(limit) = option(arguments, "--max-time").or(option(arguments, "-m")) {
                job.timeout = Setting::Explicit(timespan::seconds(limit.value), limit.span);
            }
        }
        "mail" | "mailx" | "sendmail" => job.alert = Setting::Explicit(Some("mail from the command"), span),
        _ => {}
    }
}

/// The 1800 of `$((RANDOM % 1800))`, `rand(1800)` or `shuf -i 0-1800`.
fn random_width(arguments: &[Word]) -> i64 {
    let text = arguments.iter().map(Word::raw).collect::<Vec<_>>().join(" ");
    let numbers = |text: &str| {
        text.split(|c: char| !c.is_ascii_digit()).filter_map(|digits| digits.parse::<i64>().ok()).collect::<Vec<_>>()
    };
    match (text.split_once('%'), text.split_once("RANDOM")) {
        (Some((_, modulus)), _) => numbers(modulus).first().copied(),
        (None, Some((_, rest))) if rest.trim_start().starts_with('/') => {
            numbers(rest).first().map(|divisor| 32_768 / divisor.max(&1))
        }
        (None, Some((_, rest))) if rest.starts_with(":0:") => {
            numbers(rest).get(1).map(|digits| 10_i64.pow((*digits).min(5) as u32))
        }
        (None, Some((_, rest))) => Some(numbers(rest).first().copied().unwrap_or(32_768)),
        _ => numbers(&text).into_iter().max(),
    }
    .unwrap_or(UNKNOWN_WIDTH)
}

/// A file that is tested and then created, or a look at the process list.
fn home_made_lock<'c, 'a: 'c>(calls: impl Iterator<Item = &'c Call<'a>> + Clone) -> Option<Lock<'a>> {
    let first = calls.clone().find(|call| call.is_test() || matches!(call.name, "pgrep" | "pidof" | "ps" | "kill"))?;
    let span = first.program()?.span();
    if !first.is_test() {
        let is_probe = first.name != "kill" || first.arguments().first().is_some_and(|word| word.raw() == "-0");
        let negated = first.words.iter().any(|word| matches!(word.raw(), "!" | "if"));
        let guards = negated || calls.clone().any(|call| call.operator() == "||" || call.name == "exit");
        return (is_probe && guards).then_some(Lock {
            mechanism: "process list",
            span,
            file: None,
            is_patient: false,
            deleted: None,
        });
    }
    let file = first.arguments().iter().skip_while(|word| !matches!(word.raw(), "-e" | "-f")).nth(1)?.text;
    let creates = |call: &Call| {
        (call.name == "touch" && call.arguments().iter().any(|word| word.raw() == file.value))
            || (matches!(call.name, "echo" | ":" | "")
                && call.redirects.iter().filter_map(|redirect| redirect.target).any(|word| word.raw() == file.value))
    };
    { calls }.any(creates).then_some(Lock {
        mechanism: "marker file",
        span,
        file: Some(file),
        is_patient: false,
        deleted: None,
    })
}

fn stands_aside_for_systemd(call: &Call) -> bool {
    call.is_test()
        && call
            .arguments()
            .iter()
            .any(|word| word.raw().contains("/run/systemd/system") || word.raw().ends_with("/systemctl"))
}
