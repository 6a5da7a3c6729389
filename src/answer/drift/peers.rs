//! Each host beside what most hosts of its role have.

use super::roles::{self, Repertoire};
use super::{Drift, HostDrift, HostJobs, by_host};
use crate::answer::diff::behaviour::{Behaviour, Behaviours, SIGNS, digest};
use crate::answer::diff::pairing::Pairing;
use crate::answer::diff::{Change, compare};
use crate::model::{Context, Job};
use crate::text::parallel;
use foldhash::HashMap;
use std::collections::BTreeMap;

/// A job reduced to digests, since a fleet has many.
struct Print<'a> {
    job: &'a Job<'a>,
    is_packaged: bool,
    signs: [Option<u64>; SIGNS],
    /// Each thing that may differ by itself, under the name that a difference has. The minutes come first.
    facets: Vec<(&'static str, u64)>,
}

/// One job as each host of a group has it, by the host's position in the fleet.
type Copies<'p, 'a> = BTreeMap<usize, &'p Print<'a>>;

impl<'a> Print<'a> {
    fn of(context: Context, behaviour: &Behaviour<'a>) -> Print<'a> {
        let starts = behaviour.starts;
        let schedule = [starts.minutes, starts.hours, starts.days, starts.frequency]
            .map(|part| ("schedule", part));
        let mut facets = Vec::from(schedule);
        // A host's zone is its own, and only one that the job names can drift.
        let names_zone = behaviour
            .job
            .timings()
            .any(|timing| timing.zone.name != timing.clock.host.name)
            || !behaviour.job.zone.is_default();
        facets.extend(behaviour.settings.iter().map(|aspect| match aspect.what {
            "zone" if !names_zone => (aspect.what, 0),
            _ => (aspect.what, digest(&aspect.value)),
        }));
        Print {
            job: behaviour.job,
            is_packaged: context.is_packaged(behaviour.job.input),
            signs: behaviour.signs(),
            facets,
        }
    }
}

pub fn among_peers<'a>(context: Context<'a>, jobs: &'a [Job<'a>]) -> Drift<'a> {
    let hosts = by_host(context, jobs);
    let prints = prints(context, &hosts);
    let repertoires = hosts
        .iter()
        .zip(&prints)
        .map(|(host, prints)| (host.name, repertoire(prints)));
    let groups = roles::groups(&Vec::from_iter(repertoires));
    let unchanged = |(host, group): (&HostJobs<'a>, &usize)| HostDrift {
        name: host.name,
        group: Some(*group),
        changes: Vec::new(),
    };
    let mut drifts = Vec::from_iter(hosts.iter().zip(&groups).map(unchanged));
    let mut members = BTreeMap::<_, Vec<_>>::new();
    for (host, group) in groups.iter().enumerate() {
        members.entry(group).or_default().push(host);
    }
    let mut behaviours = Behaviours::new(context, "");
    for members in members.values() {
        for copies in align(members, &prints) {
            for (host, change) in presence(&copies, members)
                .into_iter()
                .chain(deviations(&copies, &mut behaviours))
            {
                drifts[host].changes.push(change);
            }
        }
    }
    Drift {
        hosts: drifts,
        remarks: Vec::new(),
    }
}

fn prints<'a>(context: Context<'a>, hosts: &[HostJobs<'a>]) -> Vec<Vec<Print<'a>>> {
    let mut all = Vec::new();
    parallel::fold_with(
        vec![(); context.settings.threads_for(hosts.len())],
        hosts,
        |()| Behaviours::new(context, ""),
        |behaviours, host| {
            Vec::from_iter(
                host.jobs
                    .iter()
                    .map(|job| Print::of(context, &behaviours.of(job))),
            )
        },
        |prints| all.push(prints),
    );
    all
}

fn repertoire(prints: &[Print]) -> Repertoire {
    let own = prints.iter().filter(|print| !print.is_packaged);
    own.map(|print| digest((print.job.name, &print.job.input.path)))
        .collect()
}

fn align<'p, 'a>(members: &[usize], prints: &'p [Vec<Print<'a>>]) -> Vec<Copies<'p, 'a>> {
    let mut pairing = Pairing::of([]);
    let mut all = Vec::<Copies>::new();
    for &host in members {
        let signs = Vec::from_iter(prints[host].iter().map(|print| print.signs));
        for (print, counterpart) in prints[host].iter().zip(pairing.counterparts(&signs)) {
            let position = counterpart.unwrap_or_else(|| pairing.add(print.signs));
            all.resize_with(all.len().max(position + 1), Copies::new);
            all[position].insert(host, print);
        }
    }
    all
}

/// A job that half the group has is missing from the rest. Which packages a host has is not the fleet's business.
fn presence<'a>(copies: &Copies<'_, 'a>, members: &[usize]) -> Vec<(usize, Change<'a>)> {
    let Some(sample) = copies.values().next().filter(|print| !print.is_packaged) else {
        return Vec::new();
    };
    if 2 * copies.len() < members.len() {
        return copies
            .iter()
            .map(|(host, print)| (*host, Change::added(print.job)))
            .collect();
    }
    let lacking = members.iter().filter(|host| !copies.contains_key(host));
    lacking
        .map(|host| (*host, Change::removed(sample.job)))
        .collect()
}

fn deviations<'a>(
    copies: &Copies<'_, 'a>,
    behaviours: &mut Behaviours<'a>,
) -> Vec<(usize, Change<'a>)> {
    let facets = copies.values().next().map_or(0, |print| print.facets.len());
    let usual = Vec::from_iter((0..facets).map(|facet| usual_value(copies, facet)));
    let odd_facets = |print: &Print| {
        let pairs = print.facets.iter().zip(&usual);
        let odd = pairs.filter(|((_, own), usual)| usual.is_some_and(|usual| usual != *own));
        Vec::from_iter(odd.map(|((what, _), _)| *what))
    };
    let Some(model) = copies.values().min_by_key(|print| odd_facets(print).len()) else {
        return Vec::new();
    };
    let expected = behaviours.of(model.job);
    let change = |(host, print): (&usize, &&Print<'a>)| {
        let odd = Some(odd_facets(print)).filter(|odd| !odd.is_empty())?;
        let change = compare(&expected, &behaviours.of(print.job))?;
        Some((*host, change.only_in(|what| odd.contains(&what))?))
    };
    copies.iter().filter_map(change).collect()
}

/// What most hosts have. `None` where each host has its own, as with jitter or a shard's number.
fn usual_value(copies: &Copies, facet: usize) -> Option<u64> {
    let values = || copies.values().map(|print| print.facets[facet].1);
    let mut counts = HashMap::<_, usize>::default();
    values().for_each(|value| *counts.entry(value).or_default() += 1);
    let most = counts.values().copied().max()?;
    // Two values in equal parts are a change that has reached half the hosts, unless they are minutes.
    let is_halfway = counts.len() == 2 && facet > 0;
    (2 * most > copies.len() || is_halfway).then(|| values().find(|value| counts[value] == most))?
}
