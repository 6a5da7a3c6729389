use crate::check::rules::prelude::*;

pub fn timer(_: &Timer, job: &Job, out: &mut Reporter) {
    let direct = job
        .work
        .commands
        .iter()
        .filter(|command| command.launch == Launch::Direct);
    for pair in direct
        .flat_map(|command| &command.calls)
        .flat_map(|call| call.arguments().windows(2))
    {
        let option = pair[0].raw();
        let variable = pair[1];
        let Some(name) = variable
            .raw()
            .strip_prefix('$')
            .filter(|name| is_single_value(name))
        else {
            continue;
        };
        let is_one_word = |value: Text| !value.value.is_empty() && !value.value.contains(' ');
        if job.work.variable(name).is_some_and(is_one_word) {
            continue;
        }
        if option.len() > 2 && option.starts_with("--") && !option.contains('=') {
            out.report(Note, variable.span(), || {
                say(format!(
                    "systemd splits `${name}` at blanks and drops it if it is empty, \
                     which leaves `{}` without its value",
                    excerpt(option)
                ))
                .help(format!(
                    "if it is the option's value, write `${{{name}}}`, which is always one argument"
                ))
            });
        }
    }
}

const SEVERAL: [&str; 16] = [
    "OPT",
    "OPTS",
    "OPTIONS",
    "ARG",
    "ARGS",
    "ARGUMENTS",
    "FLAGS",
    "PARAMS",
    "EXTRA",
    "LIST",
    "FILES",
    "PATHS",
    "DIRS",
    "HOSTS",
    "EXCLUDES",
    "MAINPID",
];

/// A variable such as `OPTIONS` is meant to be split.
fn is_single_value(name: &str) -> bool {
    let is_name = !name.is_empty()
        && name
            .bytes()
            .all(|byte| byte.is_ascii_uppercase() || byte.is_ascii_digit() || byte == b'_');
    is_name && !name.split('_').any(|word| SEVERAL.contains(&word))
}
