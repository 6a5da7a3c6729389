use super::ignored_file_name::is_switched_off;
use crate::rules::prelude::*;

pub fn crontab(table: &Crontab, out: &mut Reporter) {
    if let Some(line) = table.job_lines().next().filter(|_| table.place == Place::CronD) {
        let name = out.run.input(line.text.span.file).name();
        report(name, hurt(table.dialect, |daemon| daemon.cron_d.accept(name)), line.text.span, out);
    }
}

pub fn script(job: &Job, out: &mut Reporter) {
    report(job.name, hurt(job.dialect, |daemon| daemon.run_parts.accept(job.name) && !job.dormant), job.span, out);
}

fn report(name: &str, runs: Option<crate::rules::reach::Hurt>, span: Span, out: &mut Reporter) {
    if let Some(hurt) = runs.filter(|_| is_switched_off(name)) {
        out.report(hurt.severity(Warning), span, || {
            say(format!("`{}` looks switched off, but {} runs it", excerpt(name), hurt.who.title))
                .help("move it out of the directory, or end its name with `~`")
        });
    }
}
