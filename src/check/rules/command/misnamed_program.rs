use crate::check::rules::prelude::*;
use crate::read::native::whereabouts::is_packaged;
use crate::text::path;

/// Of the files beside the program.
const NEIGHBOURS_COMPARED: usize = 500;

pub fn job(job: &Job, out: &mut Reporter) {
    let calls = job
        .work
        .commands
        .iter()
        .filter(|command| !command.is_elsewhere)
        .flat_map(|command| &command.calls);
    // A whole command in place of a script is `wrapper-misuse`'s.
    let is_program = |word: &Word| {
        job.calls()
            .filter_map(Call::program)
            .any(|program| program.span() == word.span())
    };
    for word in calls.flat_map(|call| {
        let script = if call.has_wrapper(Role::Container) {
            None
        } else {
            call.script()
        };
        call.started().chain(script)
    }) {
        if word.raw().starts_with("http://") || word.raw().starts_with("https://") {
            out.report(Error, word.span(), || {
                say("an address is no command, so the job fails with \"not found\"")
                    .help("fetch it with `curl -fsS` in front")
            });
        } else if is_whole_command(word) && job.scheduler.has_cron_lines && is_program(word) {
            out.report(Error, word.span(), || {
                say(
                    "the quotes make one word of the whole command, so the shell finds no such \
                     program",
                )
                .help("remove the outer quotes")
            });
        } else if let Some((place, installed)) = job
            .deployment()
            .and_then(|deployment| evidently_meant(&deployment.target, word, out.context))
        {
            out.report(Warning, word.span(), || {
                say(format!(
                    "nothing here installs `{}`, but `{}` is installed",
                    excerpt(word.raw()),
                    excerpt(place)
                ))
                .help(format!("write `{}`", excerpt(place)))
                .related(installed.declared, "installed here")
                .fix(Fix::replace(word.text, place))
            });
        }
    }
}

/// A path may hold blanks, but hardly an option, an operator or a second absolute path after one.
fn is_whole_command(word: &Word) -> bool {
    let is_quoted = word.raw().starts_with(['"', '\''])
        && word.raw().ends_with(['"', '\''])
        && !word.raw().contains(['$', '`']);
    let is_syntax = |part: &str| {
        part.starts_with(['>', '|', '/'])
            || part == "&&"
            || (part.starts_with('-') && part.len() > 1)
    };
    is_quoted && !word.text.has_hole() && word.value().split(' ').skip(1).any(is_syntax)
}

/// A file of the target whose path is a slip away from one that is neither there nor a file of the project.
fn evidently_meant<'t>(
    target: &'t Target,
    word: &Word,
    context: Context,
) -> Option<(&'t String, &'t Installed)> {
    let wanted = word.text.value;
    let name = path::name(wanted);
    let directory = path::parent(wanted);
    if !wanted.starts_with('/')
        || wanted.contains(['$', '"', '\'', '*', '%'])
        || wanted.contains("//")
        || is_packaged(wanted)
        || target.files.contains_key(wanted)
        || name.len() < 5
    {
        return None;
    }
    let neighbours = || {
        target
            .files
            .range(directory.to_owned()..)
            .take_while(|(place, _)| place.starts_with(directory))
            .take(NEIGHBOURS_COMPARED)
    };
    let without_digits = |name: &str| name.replace(|c: char| c.is_ascii_digit(), "");
    let is_slip = |own: &str| {
        path::stem(own) == name
            || own == path::stem(name)
            || (strsim::damerau_levenshtein(own, name) <= 1 + usize::from(name.len() > 15)
                && without_digits(own) != without_digits(name))
    };
    let is_meant = |place: &str| {
        if path::parent(place) == directory {
            is_slip(path::name(place))
                && context
                    .tree
                    .named(name)
                    .iter()
                    .all(|file| target.files[place].content == Some(*file))
        } else {
            path::name(place) == name && path::parent(path::parent(place)) == directory
        }
    };
    if neighbours().any(|(_, installed)| installed.has_open_name) {
        return None;
    }
    neighbours().find(|(place, installed)| {
        installed.content.is_some()
            && installed.mode.is_none_or(|mode| mode & 0o111 != 0)
            && is_meant(place)
    })
}
