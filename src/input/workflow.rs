//! `on.schedule` of a GitHub Actions workflow.

use super::reader::Opened;
use super::{Body, Document, Reader};
use crate::model::{Format, Job, Overlap, Setting, When};
use crate::schedule::dialect::GITHUB_ACTIONS;
use crate::syntax::yaml::Node;

pub fn read<'a>(reader: &Reader<'a>, opened: &Opened<'a>, root: Node<'a>) -> Document<'a> {
    let (file, zones) = (opened.text.span.file, &reader.run.settings.zones);
    let mut above = opened.text.span.before();
    let jobs = root.at("on.schedule").map_or(&[][..], Node::items).iter().filter_map(|entry| {
        let cron = entry.get("cron")?.text()?;
        let mut job = Job::new(Format::Workflow, &GITHUB_ACTIONS, cron.span);
        let lines = reader.run.source(file).lines_around(entry.span);
        job.extent = std::mem::replace(&mut above, lines.after()).to(lines);
        job.name = root.str_at("name").unwrap_or(reader.run.input(file).name());
        let named = entry.get("timezone").and_then(Node::text);
        job.zone = named.map_or(job.zone, |name| Setting::Explicit(name, name.span));
        job.triggers = vec![reader.trigger(
            cron,
            &GITHUB_ACTIONS,
            named.map_or(Some(zones.utc()), |name| zones.get(name.value)).as_ref(),
            None,
        )];
        job.rejected = matches!(job.triggers[0].when, When::Rejected(..));
        job.overlap =
            root.get("concurrency").map_or(Setting::Unknown, |group| Setting::Explicit(Overlap::Postpone, group.span));
        (job.timeout, job.alert) = (Setting::Unknown, Setting::Default(Some("GitHub's notification of a failed run")));
        opened.steer(&mut job);
        Some(job)
    });
    Document { file, jobs: jobs.collect(), body: Body::Plain }
}
