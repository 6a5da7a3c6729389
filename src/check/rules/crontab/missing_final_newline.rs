use crate::check::rules::prelude::*;

pub fn crontab(table: &Crontab, out: &mut Reporter) {
    let Some(last) = table
        .lines
        .last()
        .filter(|line| !line.terminated && !table.anacron)
    else {
        return;
    };
    let Some(daemons) = affected(table.dialect, |daemon| daemon.needs_final_newline) else {
        return;
    };
    if matches!(last.shape, Shape::Job(_) | Shape::Assignment(_)) {
        let others = out.jobs_in_file - usize::from(matches!(last.shape, Shape::Job(_)));
        let end = Span::new(
            last.text.span.file,
            0..out.context.source(last.text.span.file).text.len(),
        )
        .after();
        // Markup at the very end may render as a newline.
        if !table.input.is_masked
            || !out
                .context
                .source(table.input.written)
                .text
                .ends_with(['}', '>'])
        {
            out.report(daemons.severity(Error), last.text.span, || {
                say(format!(
                    "the last line does not end in a newline: {}",
                    reach(daemons.who, others)
                ))
                .help("end the file with a newline")
                .fix(Fix::edit(end, "\n"))
            });
        }
    }
}
