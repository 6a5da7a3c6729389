//! The fixes that rules propose: applying them until none is left, and telling which of them hold.

use super::{Draft, Effect, Proposal};
use crate::check::analysis::findings_of;
use crate::model::{Edit, Finding, Fix, Settings};
use crate::read::Project;
use foldhash::{HashMap, HashSet};
use std::cmp::Reverse;

/// Each round gives a job one fix, which may uncover the next. This only ends fixes that would undo each other.
const MOST_ROUNDS: usize = 100;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Wanted {
    /// Those that change neither when a job fires nor what it runs.
    Safe,
    /// The others too, but no advice that nobody asked for.
    Unsafe,
    /// For a person who chooses among them.
    WithAdvice,
}

impl Wanted {
    fn includes(self, fix: &Fix) -> bool {
        match self {
            Wanted::Safe => fix.safe && !fix.is_unasked_advice,
            Wanted::Unsafe => !fix.is_unasked_advice,
            Wanted::WithAdvice => true,
        }
    }

    /// What a fix may be seen to do, the least first. A safe one may turn out to wake a job.
    fn effects(self, fix: &Fix) -> &'static [Effect] {
        match self {
            Wanted::Safe => &[Effect::SameBehaviour],
            _ if fix.safe => &[Effect::SameBehaviour, Effect::NewBehaviour],
            _ => &[Effect::NewBehaviour],
        }
    }

    fn proposals(self, finding: &Finding) -> Vec<Proposal> {
        let Some(fix) = &finding.detail.fix else {
            return Vec::new();
        };
        self.effects(fix)
            .iter()
            .map(|effect| Proposal::of_fix(finding, fix, *effect))
            .collect()
    }
}

/// The findings with a wanted fix, worst first.
fn fixable(project: &Project, settings: &Settings, wanted: Wanted) -> Vec<Finding> {
    let mut findings = findings_of(project, settings);
    findings.retain(|finding| {
        finding
            .detail
            .fix
            .as_ref()
            .is_some_and(|fix| wanted.includes(fix))
    });
    findings.sort_by_key(|finding| Reverse(finding.severity));
    findings
}

/// Edits the project in memory.
pub fn apply(project: &mut Project, settings: &Settings, wanted: Wanted) -> Draft {
    let mut draft = Draft::default();
    // What one fix mends may let another hold, so a refusal stands only until the next success.
    let mut refused = HashSet::default();
    for _ in 0..MOST_ROUNDS {
        let findings = fixable(project, settings, wanted);
        let mut proposals = Vec::from_iter(
            findings
                .iter()
                .flat_map(|finding| wanted.proposals(finding)),
        );
        proposals.retain(|proposal| !refused.contains(&(proposal.edits.clone(), proposal.effect)));
        if proposals.is_empty() {
            break;
        }
        let round = super::apply(project, settings, &proposals, &mut draft);
        if round.applied.is_empty() {
            refused.extend(
                round
                    .refused
                    .iter()
                    .map(|at| (proposals[*at].edits.clone(), proposals[*at].effect)),
            );
        } else {
            refused.clear();
        }
    }
    draft
}

/// The fixes that hold by themselves, each with what it was seen to do.
#[derive(Default)]
pub struct Verified(HashMap<(&'static str, Vec<Edit>), Effect>);

impl Verified {
    pub fn all(project: &mut Project, settings: &Settings, wanted: Wanted) -> Verified {
        let findings = fixable(project, settings, wanted);
        Verified::among(project, settings, &findings)
    }

    /// The findings must be those of the project as it is.
    pub fn among(project: &mut Project, settings: &Settings, findings: &[Finding]) -> Verified {
        let proposals = Vec::from_iter(
            findings
                .iter()
                .flat_map(|finding| Wanted::WithAdvice.proposals(finding)),
        );
        // In reverse, so that of two effects that hold the lesser is kept.
        let held = super::verify_each(project, settings, &proposals)
            .into_iter()
            .rev()
            .map(|at| &proposals[at]);
        let entry = |proposal: &Proposal| {
            Some((
                (proposal.resolves?.rule, proposal.edits.clone()),
                proposal.effect,
            ))
        };
        Verified(held.filter_map(entry).collect())
    }

    /// Drops every other fix.
    pub fn keep_in(&self, findings: &mut [Finding]) {
        for finding in findings {
            finding.detail.fix = finding.detail.fix.take().and_then(|fix| {
                let effect = self.0.get(&(finding.rule, fix.edits.clone()))?;
                Some(fix.safe_if(*effect == Effect::SameBehaviour))
            });
        }
    }
}
