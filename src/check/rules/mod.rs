//! The rules. Each is one file under its group, one `rules/ID.toml`, and one line in `list.rs`.

mod command;
mod crontab;
mod fleet;
mod host;
mod image;
mod kubernetes;
mod list;
mod meta;
mod policy;
mod reach;
mod schedule;
mod scripts;
mod systemd;
mod time;
mod workflow;

pub use list::ALL;

use super::crowd::Member;
use super::{Reporter, Rule};
use crate::model::{Deployment, Fate, Job, Problem, Span};
use crate::read::native::custom_resource::Resource;
use crate::read::native::{
    Body, Document, crontab::Crontab, manifest::Manifest, timer::Timer, workflow::Workflow,
};

/// What nearly every rule needs.
mod prelude {
    pub use super::reach::{affected, reach};
    pub(super) use super::scripts;
    pub use crate::check::Reporter;
    pub use crate::model::Severity::{Error, Note, Warning};
    pub use crate::model::*;
    pub use crate::read::native::cron_line::Shape;
    pub use crate::read::native::crontab::{Crontab, Fault};
    pub use crate::read::native::manifest::{JOB, Manifest, POD};
    pub use crate::read::native::timer::Timer;
    pub use crate::schedule::civil::{self, DAY, HOUR, MINUTE};
    pub use crate::schedule::pattern::{
        ALL_DATES, ALL_HOURS, ALL_MONTHS, ALL_SIXTY, ALL_WEEKDAYS, members,
    };
    pub use crate::schedule::{Unit, words};
    pub(crate) use crate::text::prose::{self, excerpt};
}

/// What a rule looks at. A rule's file has one function of the same name for each.
#[derive(Clone, Copy)]
struct Hooks {
    /// Jobs that their scheduler accepts.
    job: Option<fn(&Job, &mut Reporter)>,
    any_job: Option<fn(&Job, &mut Reporter)>,
    crontab: Option<fn(&Crontab, &mut Reporter)>,
    script: Option<fn(&Job, &mut Reporter)>,
    timer: Option<fn(&Timer, &Job, &mut Reporter)>,
    manifest: Option<fn(&Manifest, &Job, &mut Reporter)>,
    workflow: Option<fn(&Workflow, &mut Reporter)>,
    resource: Option<fn(&Resource, &[Job], &mut Reporter)>,
    problem: Option<fn(&Problem, &mut Reporter)>,
    unreadable: Option<fn(Span, &str, &mut Reporter)>,
    fleet: Option<fn(&[Member], &mut Reporter)>,
    /// After every other rule.
    last: Option<fn(&mut Reporter)>,
}

impl Hooks {
    const NONE: Hooks = Hooks {
        job: None,
        any_job: None,
        crontab: None,
        script: None,
        timer: None,
        manifest: None,
        workflow: None,
        resource: None,
        problem: None,
        unreadable: None,
        fleet: None,
        last: None,
    };
}

pub fn named(id: &str) -> Option<&'static Rule> {
    ALL.iter().find(|rule| rule.id == id)
}

/// The rules that an id or a group stands for.
pub fn matching(name: &str) -> Result<Vec<&'static Rule>, String> {
    let found = Vec::from_iter(
        ALL.iter()
            .filter(|rule| rule.id == name || rule.group == name),
    );
    if !found.is_empty() {
        return Ok(found);
    }
    Err(
        match crate::text::prose::nearest(name, ALL.iter().flat_map(|rule| [rule.id, rule.group])) {
            Some(nearest) => format!("unknown rule `{name}`; did you mean `{nearest}`?"),
            None => format!("unknown rule `{name}`; `cronlint rule` lists them"),
        },
    )
}

/// Applies each rule that has the hook.
fn each_rule<H>(
    out: &mut Reporter,
    hook: impl Fn(&Hooks) -> Option<H>,
    mut apply: impl FnMut(H, &mut Reporter),
) {
    for (index, hooks) in list::HOOKS.iter().enumerate() {
        let Some(hook) = hook(hooks) else {
            continue;
        };
        if out.start_rule(index) {
            apply(hook, out);
        }
    }
}

/// Applies the rules, and settles the fate of each job.
pub fn check_document<'a>(
    document: &mut Document<'a>,
    is_selected: &dyn Fn(&Job) -> bool,
    file_is_selected: bool,
    out: &mut Reporter<'a>,
) {
    // What a tool removes is not judged, but a template that the values switch off still is.
    let is_removed = document
        .input
        .deployment
        .as_ref()
        .is_some_and(|deployment| matches!(deployment.fate, Fate::Absent(_)));
    out.enter(
        document.input,
        document.jobs_in_file(),
        matches!(&document.body, Body::Batch(_, fate) if *fate != Fate::Active),
    );
    if is_removed {
        return out.excuse_comments();
    }
    out.select(file_is_selected);
    match &document.body {
        Body::Crontab(table) => {
            out.suppose(table.assumes);
            each_rule(out, |hooks| hooks.crontab, |check, out| check(table, out))
        }
        Body::Workflow(workflow) => each_rule(
            out,
            |hooks| hooks.workflow,
            |check, out| check(workflow, out),
        ),
        Body::Resource(resource) => each_rule(
            out,
            |hooks| hooks.resource,
            |check, out| check(resource, &document.jobs, out),
        ),
        Body::Unreadable(span, why) => each_rule(
            out,
            |hooks| hooks.unreadable,
            |check, out| check(*span, why, out),
        ),
        _ => {}
    }
    for job in &mut document.jobs {
        out.select(is_selected(job));
        out.enter_job(job);
        match &document.body {
            Body::Timer(timer) => each_rule(
                out,
                |hooks| hooks.timer,
                |check, out| check(timer, job, out),
            ),
            Body::Manifest(manifest) => each_rule(
                out,
                |hooks| hooks.manifest,
                |check, out| check(manifest, job, out),
            ),
            Body::Script => each_rule(out, |hooks| hooks.script, |check, out| check(job, out)),
            _ => {}
        }
        each_rule(out, |hooks| hooks.any_job, |check, out| check(job, out));
        // A script only borrows the schedule of the line that calls it, and that line is judged.
        if !job.is_rejected() && !job.scheduler.borrows_schedule {
            each_rule(out, |hooks| hooks.job, |check, out| check(job, out));
        }
        if let Body::Batch(_, fate) = &document.body {
            job.fate.meet(fate.clone());
        }
        if let Some(reason) = out.leave_job() {
            job.reject(reason);
        }
    }
}

pub fn check_problem<'a>(problem: &Problem, deployment: &'a Deployment, out: &mut Reporter<'a>) {
    out.enter_deployment(deployment, problem.span);
    each_rule(out, |hooks| hooks.problem, |check, out| check(problem, out));
}

pub fn check_fleet(members: &[Member], out: &mut Reporter) {
    out.enter_project();
    each_rule(out, |hooks| hooks.fleet, |check, out| check(members, out));
    each_rule(out, |hooks| hooks.last, |check, out| check(out));
}
