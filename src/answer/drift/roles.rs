//! Which hosts are peers. Their jobs say most, and their names settle what the jobs leave open.

use std::collections::{BTreeMap, BTreeSet};

/// The digests of the jobs that a host has, by name and file.
pub type Repertoire = BTreeSet<u64>;

struct Group<'r> {
    /// That of its most common kind of host.
    jobs: &'r Repertoire,
    stems: BTreeSet<String>,
}

/// `web` for `web07.example.org`
fn stem(name: &str) -> String {
    let label = name.split('.').next().unwrap_or(name);
    label.replace(|c: char| c.is_ascii_digit(), "")
}

/// The number of each host's group.
pub fn groups(hosts: &[(&str, Repertoire)]) -> Vec<usize> {
    let mut kinds = BTreeMap::<_, Vec<usize>>::new();
    for (index, (name, jobs)) in hosts.iter().enumerate() {
        kinds.entry((stem(name), jobs)).or_default().push(index);
    }
    let stems = BTreeSet::from_iter(kinds.keys().map(|(stem, _)| stem));
    let names_tell = stems.len() > 1 && 2 * stems.len() <= hosts.len();
    let mut kinds = Vec::from_iter(kinds);
    kinds.sort_by_key(|((_, jobs), members)| {
        (std::cmp::Reverse((members.len(), jobs.len())), members[0])
    });
    let mut groups = Vec::<Group>::new();
    let mut numbers = vec![0; hosts.len()];
    for ((stem, jobs), members) in kinds {
        let takes = |group: &Group| {
            let is_namesake = group.stems.contains(&stem);
            group.jobs == jobs
                || ((is_namesake || !names_tell)
                    && may_have_drifted(jobs, group.jobs, members.len(), is_namesake))
        };
        let candidates = (0..groups.len()).filter(|number| takes(&groups[*number]));
        let nearest =
            candidates.min_by_key(|number| groups[*number].jobs.symmetric_difference(jobs).count());
        let number = nearest.unwrap_or(groups.len());
        if number == groups.len() {
            groups.push(Group {
                jobs,
                stems: BTreeSet::new(),
            });
        }
        groups[number].stems.insert(stem);
        members.into_iter().for_each(|host| numbers[host] = number);
    }
    numbers
}

/// Several hosts that have jobs of their own and lack the group's are another role.
fn may_have_drifted(own: &Repertoire, usual: &Repertoire, hosts: usize, is_namesake: bool) -> bool {
    let shared = own.intersection(usual).count();
    let is_nested = shared == own.len().min(usual.len());
    let is_similar = 2 * shared >= own.len() + usual.len() - shared;
    match (is_nested, hosts) {
        (true, _) => is_namesake || is_similar || hosts == 1,
        (false, 1) => is_similar || (is_namesake && shared > 0),
        (false, _) => false,
    }
}

#[cfg(test)]
mod tests {
    fn groups(hosts: &[(&str, &[u64])]) -> Vec<usize> {
        super::groups(&Vec::from_iter(
            hosts
                .iter()
                .map(|(name, jobs)| (*name, jobs.iter().copied().collect())),
        ))
    }

    #[test]
    fn a_host_that_has_lost_every_job_stays_with_its_namesakes() {
        assert_eq!(
            groups(&[
                ("web1", &[1]),
                ("web2", &[1]),
                ("web3", &[]),
                ("db1", &[1, 2])
            ]),
            [0, 0, 0, 1]
        );
    }

    #[test]
    fn jobs_tell_roles_apart_where_names_do_not() {
        let hosts: [(_, &[_]); 5] = [
            ("n1", &[1, 2]),
            ("n2", &[1, 2]),
            ("n3", &[1, 3]),
            ("n4", &[1, 3]),
            ("n5", &[1, 3, 4]),
        ];
        assert_eq!(groups(&hosts), [0, 0, 1, 1, 1]);
    }
}
