//! Scripts in `cron.daily` and its siblings. Each is a job with the schedule of the line that runs its directory.

use super::{Body, Document, Reader};
use crate::model::{FileId, Format, Job, Overlap, Setting, Text, Trigger, When};

/// The directory that a job hands to run-parts.
pub fn directory_run_by<'a>(job: &Job<'a>) -> Option<&'a str> {
    let call = job.calls().find(|call| call.name == "run-parts")?;
    call.arguments()
        .iter()
        .find_map(|word| word.raw().trim_end_matches('/').rsplit('/').next().filter(|_| word.raw().contains('/')))
}

pub fn read<'a>(reader: &Reader<'a>, file: FileId, directory: &'static str, callers: &[Job<'a>]) -> Document<'a> {
    let (opened, input) = (reader.open(file), reader.run.input(file));
    let first_line = opened.text.part(opened.text.value.lines().next().unwrap_or(opened.text.value));
    let mut job = Job::new(Format::Script, opened.dialect(), first_line.span);
    let runs_it = |caller: &&Job| {
        directory_run_by(caller) == Some(directory) && reader.run.input(caller.span.file).machine() == input.machine()
    };
    // Where anacron is installed, the crontab line stands aside for it.
    let caller = callers.iter().filter(runs_it).min_by_key(|caller| caller.format != Format::Anacron);
    let period = Text::derived(directory, first_line.span);
    job.triggers = match caller {
        Some(caller) => caller
            .triggers
            .iter()
            .map(|trigger| Trigger { text: Text::derived(trigger.text.value, first_line.span), ..trigger.clone() })
            .collect(),
        None => vec![Trigger { text: period, key: "", when: When::Unknown }],
    };
    (job.name, job.extent, job.user) = (input.name(), opened.text.span, Some(Text::derived("root", first_line.span)));
    job.written = Some(Text::derived(input.live_path.as_deref().unwrap_or(&input.source.path), first_line.span));
    job.overlap = if caller.is_some_and(|caller| caller.format == Format::Anacron) {
        Setting::Default(Overlap::Skip)
    } else {
        Setting::Unknown
    };
    (job.timeout, job.jitter, job.alert) = (Setting::Unknown, Setting::Unknown, Setting::Unknown);
    job.delay = caller.map_or(0, |caller| caller.delay);
    job.catch_up = caller.map_or(Setting::Unknown, |caller| caller.catch_up);
    job.dormant = !job.dialect.daemons().any(|daemon| daemon.run_parts.accept(job.name))
        || input.stat.is_some_and(|stat| stat.mode & 0o111 == 0);
    opened.steer(&mut job);
    Document { file, jobs: vec![job], body: Body::Script }
}
