//! `on.schedule` of a GitHub Actions workflow.

use super::reader::Opened;
use super::{Body, Document, Reader};
use crate::lang::yaml::Node;
use crate::model::{Job, Overlap, Setting, scheduler};
use crate::schedule::dialect::GITHUB_ACTIONS;
use crate::text::Text;

pub struct Workflow<'a> {
    pub root: Node<'a>,
}

impl<'a> Workflow<'a> {
    /// The key under `on` that holds `cron` entries, however it is spelt.
    pub fn schedule_key(&self) -> Option<Text<'a>> {
        let has_entries = |node: Node| node.items().iter().any(|entry| entry.get("cron").is_some());
        let mut events = self.root.get("on")?.pairs().iter();
        events
            .find(|event| {
                event.key.value == "schedule" && !event.node.is_null() || has_entries(event.node)
            })
            .map(|event| event.key)
    }

    pub fn entries(&self) -> &'a [Node<'a>] {
        self.root.at("on.schedule").map_or(&[], Node::items)
    }
}

pub fn read<'a>(reader: &Reader<'a>, opened: &Opened<'a>, root: Node<'a>) -> Document<'a> {
    let input = opened.input;
    let workflow = Workflow { root };
    let zones = &reader.context.settings.zones;
    let mut above = opened.text.span.before();
    let jobs = workflow.entries().iter().filter_map(|entry| {
        let cron = entry.get("cron")?.text()?;
        let mut job = Job::new(input, &scheduler::GITHUB, &GITHUB_ACTIONS, cron.span);
        let lines = reader.context.source(input.file).lines_around(entry.span);
        job.extent = std::mem::replace(&mut above, lines.after()).to(lines);
        job.name = root.str_at("name").unwrap_or(input.name());
        let named = entry.get("timezone").and_then(Node::text);
        job.zone = named.map_or(job.zone, |name| Setting::Explicit(name, name.span));
        let zone = named.map_or(Some(zones.utc()), |name| zones.get(name.value));
        job.triggers = vec![reader.trigger(cron, &GITHUB_ACTIONS, zone.as_ref(), None)];
        job.policy.overlap = root.get("concurrency").map_or(Setting::Unknown, |group| {
            Setting::Explicit(Overlap::Postpone, group.span)
        });
        job.policy.timeout = Setting::Unknown;
        job.policy.alert = Setting::Default(Some("GitHub's notification of a failed run"));
        job.notes.comment = reader.comment_beside(cron.span);
        opened.settle(&mut job);
        // A condition that names the schedule would no longer hold if the schedule moved.
        job.notes.pinned |= crate::lang::code_holds(opened.text.value, &["event.schedule"]);
        Some(job)
    });
    Document {
        input,
        jobs: jobs.collect(),
        body: Body::Workflow(workflow),
    }
}
