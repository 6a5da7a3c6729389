use crate::check::rules::prelude::*;

pub fn crontab(table: &Crontab, out: &mut Reporter) {
    for line in &table.lines {
        let (Some(Fault::StrayUser(user)), Shape::Job(columns)) = (line.fault, line.shape) else {
            continue;
        };
        let command = columns.rest.column().1;
        out.report(Error, user.span, || {
            // Dropping the column is right only if the job then runs as the same user.
            let fix = (table.owner == Some(user.value) && user.verbatim)
                .then(|| Fix::edit(Span { end: command.span.start, ..user.span }, ""));
            say(format!(
                "a user's crontab has no user column: the shell looks for a program named `{}`, and the job never runs",
                user.value
            ))
            .help(format!("remove `{}`", user.value))
            .fix(fix)
        });
    }
}
