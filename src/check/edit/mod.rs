//! The one way to edit a project. Each edit states its intended effect, is tried in memory, and is kept only if
//! exactly that happened.

mod bindings;
mod draft;
pub mod fixes;
pub mod ignore;
mod ownership;
mod plan;
mod state;
mod trial;
mod write;

pub use draft::{Draft, Patch};
pub use write::{protection, save};

use crate::model::{Edit, Finding, Fix, Settings, Span};
use crate::read::Project;
use plan::Plan;
use state::State;

/// Edits that are made together or not at all, and what they are meant to do.
#[derive(Debug, Clone)]
pub struct Proposal {
    /// In one file that somebody wrote.
    pub edits: Vec<Edit>,
    /// The same, in the text that each scheduler reads. That text must come out exactly so.
    pub intended: Vec<Edit>,
    /// Places in the jobs that may change. A place outside every job stands for all jobs of its file.
    pub subjects: Vec<Span>,
    /// The finding that must be gone afterwards.
    pub resolves: Option<Resolved>,
    pub effect: Effect,
}

#[derive(Debug, Clone, Copy)]
pub struct Resolved {
    pub rule: &'static str,
    pub span: Span,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Effect {
    /// A comment, which alters no value.
    Comment,
    /// Even its own jobs keep their fate, starts and commands.
    SameBehaviour,
    NewBehaviour,
}

impl Proposal {
    fn of_fix(finding: &Finding, fix: &Fix, effect: Effect) -> Proposal {
        Proposal {
            edits: fix.edits.clone(),
            intended: fix.intended.clone(),
            subjects: finding.subjects.clone(),
            resolves: Some(Resolved {
                rule: finding.rule,
                span: finding.span,
            }),
            effect,
        }
    }
}

/// The positions of the proposals that each hold by themselves. The project is left as it was.
pub fn verify_each(
    project: &mut Project,
    settings: &Settings,
    proposals: &[Proposal],
) -> Vec<usize> {
    let Some((before, plans)) = planned(project, settings, proposals) else {
        return Vec::new();
    };
    let mut waiting: Vec<&Plan> = plans.iter().collect();
    let mut verified = Vec::new();
    while !waiting.is_empty() {
        let batch = plan::take_independent(&mut waiting);
        verified.extend(
            trial::sift(project, settings, &before, batch)
                .into_iter()
                .flatten()
                .map(|plan| plan.position),
        );
    }
    verified.sort_unstable();
    verified
}

/// What became of the proposals of one round, by their positions. The others clashed with one that was applied.
#[derive(Default)]
pub struct Round {
    pub applied: Vec<usize>,
    pub refused: Vec<usize>,
}

/// Applies the proposals that hold together. Of two that touch one job, the earlier is tried.
pub fn apply(
    project: &mut Project,
    settings: &Settings,
    proposals: &[Proposal],
    draft: &mut Draft,
) -> Round {
    let Some((before, plans)) = planned(project, settings, proposals) else {
        return Round {
            applied: Vec::new(),
            refused: (0..proposals.len()).collect(),
        };
    };
    let mut later: Vec<&Plan> = plans.iter().collect();
    let mut groups = trial::sift(
        project,
        settings,
        &before,
        plan::take_independent(&mut later),
    );
    // Groups that hold apart are not yet known to hold together.
    if groups.len() > 1 {
        groups = trial::sift(project, settings, &before, groups.concat());
    }
    let mut groups = groups.into_iter();
    let applied = groups.next().unwrap_or_default();
    later.extend(groups.flatten());
    draft.apply(project, settings, applied.iter().map(|plan| plan.proposal));
    let is_open =
        foldhash::HashSet::from_iter(applied.iter().chain(&later).map(|plan| plan.position));
    Round {
        applied: applied.iter().map(|plan| plan.position).collect(),
        refused: (0..proposals.len())
            .filter(|position| !is_open.contains(position))
            .collect(),
    }
}

/// The project's present state, and a plan for each proposal that edits only what its jobs own.
fn planned<'p>(
    project: &Project,
    settings: &Settings,
    proposals: &'p [Proposal],
) -> Option<(State, Vec<Plan<'p>>)> {
    if proposals.is_empty() {
        return None;
    }
    let before = State::of(project, settings, &Default::default());
    let plans = plan::all(project.context(settings), &before, proposals);
    Some((before, plans))
}
