use crate::check::rules::prelude::*;
use crate::lang::shell;

pub fn job(job: &Job, out: &mut Reporter) {
    for (_, command) in scripts::all_shell(job) {
        for call in &command.calls {
            if let (Some(url), Some(operator)) = (
                call.words.last(),
                call.then.filter(|operator| operator.value == "&"),
            ) && url.raw().contains("://")
                && let rest = &command.text.value
                    [crate::text::range_in(command.text.value, url.raw()).start..]
                && let Some(whole) = rest.split_whitespace().next().filter(|whole| {
                    whole.len() > url.raw().len() + 1 && !whole[url.raw().len()..].starts_with("&>")
                })
            {
                out.report(Warning, operator.span, || {
                    let fix = Fix::replace(command.text.part(whole), format!("'{whole}'"));
                    let is_plain = !command.nested
                        && !whole.contains(['\'', '"', '$', '`', '>', ';', '|', '\\']);
                    say(format!(
                        "the shell ends the command at this `&`, so the request goes to `{}`",
                        excerpt(url.raw())
                    ))
                    .help("put the URL in single quotes")
                    .fix_if(is_plain, fix)
                });
                break;
            }
            if let Some(action) = unended_action(call) {
                out.report(Warning, action.span, || {
                    say("the shell takes this `;`, so `find` misses the end of `-exec` and does nothing")
                        .help("write `\\;`")
                });
            }
            let patterns = call.arguments().windows(2).filter(|pair| {
                call.name == "find"
                    && matches!(pair[0].raw(), "-name" | "-iname" | "-path" | "-regex")
            });
            for pattern in patterns
                .map(|pair| pair[1])
                .filter(|word| shell::exposed(word.raw(), false).contains('*'))
            {
                out.report(Warning, pattern.span(), || {
                    let fix = Fix::replace(pattern.text, format!("'{}'", pattern.raw()));
let is_plain =  !command.nested && !pattern.raw().contains(['\'', '"', '$', '\\']);
                    say("the shell expands this pattern before `find` sees it, as soon as a file in the working \
                         directory matches")
                    .help("put it in single quotes").fix_if(is_plain, fix)
                });
            }
        }
    }
}

/// The `;` that was meant for `find`.
fn unended_action<'a>(call: &Call<'a>) -> Option<Text<'a>> {
    let is_open = call.name == "find"
        && call.has_argument(&["-exec", "-execdir"])
        && call.arguments().last()?.value() == "{}";
    call.then
        .filter(|operator| is_open && operator.value == ";")
}
