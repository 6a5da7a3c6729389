use crate::rules::prelude::*;

pub fn crontab(table: &Crontab, out: &mut Reporter) {
    let Some(last) = table.lines.last().filter(|line| !line.terminated && !table.anacron && !table.embedded) else {
        return;
    };
    let Some(hurt) = hurt(table.dialect, |daemon| daemon.needs_final_newline) else { return };
    if matches!(last.shape, Shape::Job(_) | Shape::Assignment(_)) {
        let others = out.jobs_in_file - usize::from(matches!(last.shape, Shape::Job(_)));
        let end = Span::new(last.text.span.file, 0..out.run.source(last.text.span.file).text.len()).after();
        // Markup at the very end may render as a newline.
        if !table.templated || !out.run.slice(last.text.span).ends_with(['}', '>']) {
            out.report(hurt.severity(Error), last.text.span, || {
                say(format!("the last line does not end in a newline: {}", reach(hurt.who, others)))
                    .help("end the file with a newline")
                    .fix(Fix::edit(end, "\n").safe_if(true))
            });
        }
    }
}
