//! What to call a job that its author gave no name.

use super::{Call, Context, Job, Place, Trait, Word};
use crate::text::{path, prose};

const LONGEST_PART: usize = 32;
const TEMPLATE_SUFFIXES: [&str; 6] = [".j2", ".erb", ".tpl", ".template", ".cron", ".crontab"];

/// `None` if its name says all there is to say. `is_alone` is whether its file holds no other job.
pub fn of(context: Context, job: &Job, is_alone: bool) -> Option<String> {
    let command = job.work.written.map(|command| command.value);
    // Salt names a job by its command unless it has an identifier.
    let is_derived = job.name == job.notes.program || Some(job.name) == command;
    if !is_derived || (!job.scheduler.has_cron_lines && !job.name.is_empty()) {
        return None;
    }
    let program = job.notes.program;
    let call = job
        .calls()
        .find(|call| call.script().map_or(call.name, Word::name) == program);
    let is_generic = call.is_some_and(|call| call.name == program && call.is(Trait::Generic));
    let is_named_by_file = is_generic && is_alone && job.input.kind.is_in(Place::CronD);
    if is_named_by_file || program.is_empty() {
        return Some(file_name(job).into());
    }
    // A piece of a secret would no longer be recognised and masked.
    let has_secret = |call: &&Call| {
        call.arguments()
            .iter()
            .any(|word| context.masked(word.text) != word.raw())
    };
    let part = match call.filter(|call| !has_secret(call)) {
        Some(call) if is_generic => subcommand(call).or_else(|| object(call)),
        Some(call) => subcommand(call),
        None => None,
    };
    match part {
        Some(part) if program == "run-parts" => Some(path::name(&part).into()),
        Some(part) => Some(format!("{program} {part}")),
        None => (job.name != program).then(|| program.into()),
    }
}

fn file_name<'a>(job: &Job<'a>) -> &'a str {
    let bare = |name: &'a str, suffix: &&str| name.strip_suffix(suffix).unwrap_or(name);
    TEMPLATE_SUFFIXES.iter().fold(job.input.name(), bare)
}

/// As in `artisan queue:prune`. A word with digits or capitals could be a password.
fn subcommand(call: &Call) -> Option<String> {
    let mut words = call.arguments().iter();
    if let Some(script) = call.script() {
        words.find(|word| word.text.span == script.text.span)?;
    }
    let word = words.next()?.raw();
    let is_plain = |c: char| c.is_ascii_lowercase() || "-_:".contains(c);
    let is_name = word.starts_with(|c: char| c.is_ascii_lowercase()) && word.chars().all(is_plain);
    (is_name && word.len() <= LONGEST_PART).then(|| word.into())
}

/// What a program like `rsync` works on. Of an address it is the host alone, since the rest may be a token.
fn object(call: &Call) -> Option<String> {
    let is_place = |word: &&Word| {
        let raw = word.raw();
        !raw.starts_with('-') && !raw.contains(['@', '=', '?', '$', '`', ' ']) && raw.contains('/')
    };
    let place = call.arguments().iter().find(is_place)?.value();
    let shown = match place.split_once("://") {
        Some((_, address)) => address.split('/').next()?,
        None => &place,
    };
    Some(prose::tail(shown, LONGEST_PART).into())
}
