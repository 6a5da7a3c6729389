//! Which jobs `--filter` and `--job` mean, in every command.

use crate::model::{Context, Job};

/// The name that tells a job from its namesakes on other hosts or in other namespaces.
pub fn full_name(context: Context, job: &Job) -> String {
    match host_in_fleet(context, job).or(job.notes.namespace) {
        Some(place) => format!("{place}/{}", job.label()),
        None => job.label().into(),
    }
}

pub fn host_in_fleet<'a>(context: Context<'a>, job: &Job) -> Option<&'a str> {
    if !context.tree.listing.is_fleet {
        return None;
    }
    context.host_of(job.input.file)?.name()
}

/// By its title or name, with or without host, namespace and `.timer`.
pub fn is_named(context: Context, job: &Job, wanted: &str) -> bool {
    let place = host_in_fleet(context, job).or(job.notes.namespace);
    let within = place.and_then(|place| wanted.strip_prefix(place)?.strip_prefix('/'));
    [Some(wanted), within]
        .into_iter()
        .flatten()
        .any(|wanted| job.answers_to(wanted))
}

/// Where a job lands and whose it is: its host, namespace, owner, targets and their hosts.
pub fn surroundings(context: Context, job: &Job) -> Vec<String> {
    let host = context.host_of(job.input.file).and_then(|host| host.name());
    let owner = context.owner_of(job);
    let deployed_to = job
        .deployment()
        .and_then(|deployment| deployment.target.hosts.get());
    let named = [host, job.notes.namespace, owner.as_deref()]
        .into_iter()
        .flatten();
    let all = named.chain(job.targets()).map(String::from);
    all.chain(deployed_to.into_iter().flatten().cloned())
        .collect()
}

/// All that a search looks through, in lower case and without secrets.
fn searched_text(context: Context, job: &Job) -> String {
    let tree = context.tree;
    let paths = [job.place(tree), tree.outer(job.declared())]
        .map(|span| context.source(span.file).path.as_str());
    let written =
        [job.work.user, job.work.written].map(|text| text.map(|text| context.masked(text)));
    let surroundings = surroundings(context, job);
    let parts = [job.label(), job.name]
        .into_iter()
        .chain(paths)
        .chain(written.iter().flatten().map(|text| &**text))
        .chain(surroundings.iter().map(String::as_str));
    Vec::from_iter(parts).join("\n").to_lowercase()
}

pub fn mentions(context: Context, job: &Job, wanted: &str) -> bool {
    searched_text(context, job).contains(&wanted.to_lowercase())
}
