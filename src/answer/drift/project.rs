//! Each host beside what a project deploys there.

use super::{Drift, HostDrift, by_host};
use crate::answer::diff::behaviour::{Behaviour, Behaviours, digest};
use crate::answer::diff::pairing::Pairing;
use crate::answer::diff::{Change, Difference, compare};
use crate::model::{Condition, Context, Job, Text};
use crate::text::{path, prose};
use foldhash::{HashMap, HashSet};

const SIGNS: usize = 5;

/// A job of the project.
struct Planned<'a> {
    behaviour: Behaviour<'a>,
    signs: [Option<u64>; SIGNS],
}

/// Whether the project says that a host gets a job.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Belonging {
    Known,
    Open,
}

/// `planned` has each job once for every target that gets it.
pub fn from_project<'a>(
    fleet: Context<'a>,
    jobs: &'a [Job<'a>],
    project: Context<'a>,
    planned: &'a [Job<'a>],
) -> Drift<'a> {
    let hosts = by_host(fleet, jobs);
    let mut behaviours = Behaviours::new(project, "");
    let for_hosts = planned
        .iter()
        .filter(|job| job.scheduler.runs_on_host && job.image().is_none() && !job.input.is_fixture);
    let planned =
        Vec::from_iter(
            for_hosts
                .map(|job| behaviours.of(job))
                .map(|behaviour| Planned {
                    signs: signs(&behaviour),
                    behaviour,
                }),
        );
    let mut placed = HashMap::<_, Vec<_>>::default();
    let mut unplaced = Vec::new();
    for job in &planned {
        match job
            .behaviour
            .job
            .deployment()
            .and_then(|deployment| deployment.target.hosts.get())
        {
            Some(names) => names.iter().for_each(|name| {
                placed
                    .entry(short_name(name))
                    .or_default()
                    .push((name, job))
            }),
            None => unplaced.push(job),
        }
    }
    let knows_hosts = hosts
        .iter()
        .any(|host| placed.contains_key(short_name(host.name)));
    if !knows_hosts {
        unplaced = planned.iter().collect();
    }
    let mut behaviours = Behaviours::new(fleet, "");
    let drifts = hosts.iter().map(|host| {
        let named = placed.get(short_name(host.name)).into_iter().flatten();
        let known = named
            .filter(|(name, _)| is_same_host(name, host.name))
            .map(|(_, job)| (*job, Belonging::Known));
        let mut expected =
            Vec::from_iter(known.chain(unplaced.iter().map(|job| (*job, Belonging::Open))));
        // Two plays may give a host the same job.
        let mut seen = HashSet::default();
        expected.retain(|(job, _)| seen.insert((job.signs, job.behaviour.job.fate.name())));
        expected.sort_by_key(|(job, _)| job.behaviour.job.fate.is_absent());
        let present = Vec::from_iter(host.jobs.iter().map(|job| behaviours.of(job)));
        HostDrift {
            name: host.name,
            group: None,
            changes: changes([project, fleet], &expected, &present),
        }
    });
    let drifts = drifts.collect();
    let open = HashSet::from_iter(unplaced.iter().map(|job| job.behaviour.job.label()));
    let mut open = Vec::from_iter(open);
    open.sort_unstable();
    let remark = format!(
        "The project does not say which of these hosts get {}. Such a job is compared where it is \
         found, and is missing nowhere.",
        prose::briefly(&open)
    );
    Drift {
        hosts: drifts,
        remarks: Vec::from_iter((!open.is_empty()).then_some(remark)),
    }
}

fn short_name(host: &str) -> &str {
    host.split('.').next().unwrap_or(host)
}

/// One side may lack the domain.
fn is_same_host(one: &str, other: &str) -> bool {
    one == other || one == short_name(other) || short_name(one) == other
}

/// A project does not know a file's place or a host's zone as the host does, so these are fewer than those of `diff`.
fn signs(behaviour: &Behaviour) -> [Option<u64>; SIGNS] {
    let Behaviour {
        job,
        starts,
        command,
        ..
    } = behaviour;
    let file = path::name(&job.input.path);
    let has_command = !command.is_empty();
    [
        Some(digest((job.name, command, starts))),
        has_command.then(|| digest((command, starts))),
        has_command.then(|| digest(command)),
        Some(digest((job.name, file))),
        (job.name != job.notes.program).then(|| digest(job.name)),
    ]
}

fn changes<'a>(
    contexts: [Context; 2],
    expected: &[(&Planned<'a>, Belonging)],
    present: &[Behaviour<'a>],
) -> Vec<Change<'a>> {
    let pairing = Pairing::of(expected.iter().map(|(job, _)| job.signs));
    let counterparts = pairing.counterparts(&Vec::from_iter(present.iter().map(signs)));
    let mut changes = Vec::new();
    for (found, counterpart) in present.iter().zip(&counterparts) {
        match counterpart.map(|at| expected[at]) {
            Some((planned, Belonging::Known)) if planned.behaviour.job.fate.is_absent() => {
                changes.push(Change::added(found.job))
            }
            Some((planned, _)) => changes.extend(edits(contexts, &planned.behaviour, found)),
            None if contexts[1].is_packaged(found.job.input) => {}
            None => changes.push(Change::added(found.job)),
        }
    }
    let matched = HashSet::from_iter(counterparts.into_iter().flatten());
    for (at, (planned, belonging)) in expected.iter().enumerate() {
        let job = planned.behaviour.job;
        let is_due = *belonging == Belonging::Known
            && job.is_active()
            && job.condition < Condition::Deployment;
        if is_due && !matched.contains(&at) {
            changes.push(Change::removed(job));
        }
    }
    changes
}

/// Only what the project knows in full can differ.
fn edits<'a>(
    contexts: [Context; 2],
    planned: &Behaviour<'a>,
    found: &Behaviour<'a>,
) -> Option<Change<'a>> {
    let job = planned.job;
    let is_known = |text: Option<Text>| text.is_some_and(|text| !text.has_hole());
    let counts = |what: &str| match what {
        "schedule" => {
            job.triggers.iter().all(|trigger| !trigger.text.has_hole())
                && !job.scheduler.borrows_schedule
        }
        "command" => is_known(job.work.written) && !job.scheduler.borrows_schedule,
        "user" => is_known(job.work.user) && found.job.work.user.is_some(),
        "state" => !job.fate.is_absent(),
        _ => false,
    };
    let mut change = compare(planned, found).unwrap_or(Change {
        before: Some(job),
        ..Change::added(found.job)
    });
    change
        .differences
        .retain(|difference| counts(difference.what));
    change
        .differences
        .extend(edited_variables(contexts, job, found.job));
    change
        .differences
        .extend(edited_scripts(contexts, job, found.job));
    change.only_in(|_| true)
}

/// A shared crontab may hold further variables, from elsewhere.
fn edited_variables([project, fleet]: [Context; 2], planned: &Job, found: &Job) -> Vec<Difference> {
    let in_force = planned.work.environment().filter(|it| {
        planned
            .work
            .variable(it.name)
            .is_some_and(|value| value.span == it.value.span)
    });
    let edited = in_force
        .filter(|it| !it.value.has_hole())
        .filter_map(|variable| {
            let own = found.work.variable(variable.name);
            (own.map(|own| own.value) != Some(variable.value.value)).then(|| Difference {
                what: "environment",
                before: format!("{}={}", variable.name, project.masked(variable.value)),
                after: own.map_or("none".into(), |own| {
                    format!("{}={}", variable.name, fleet.masked(own))
                }),
            })
        });
    edited.collect()
}

fn edited_scripts([project, fleet]: [Context; 2], planned: &Job, found: &Job) -> Vec<Difference> {
    let copied = planned
        .work
        .scripts
        .iter()
        .filter(|script| !script.is_template && script.command.is_some());
    let edited = copied.filter_map(|script| {
        let own = found
            .work
            .scripts
            .iter()
            .find(|own| own.path == script.path && own.is_executed)?;
        let text = project.text(script.file);
        (!text.has_hole() && text.value != fleet.source(own.file).text).then(|| Difference {
            what: "called script",
            before: project.tree.shown(script.written),
            after: format!("another {}", own.path),
        })
    });
    edited.collect()
}
