//! Whether the verified fixes mend a job. The project is linted again with all of them in place.

use super::attribution;
use super::changes::{self, Change};
use crate::check::Depth;
use crate::check::analysis::{Arenas, Keep, analyze};
use crate::check::edit::Draft;
use crate::check::edit::fixes::{self, Wanted};
use crate::model::{Context, FileId, Finding, Job, Settings};
use crate::read::Project;
use foldhash::HashMap;

/// What the review offers for a job.
pub enum Repair<'a> {
    /// With these changes it runs, and has no error or warning of its own. For a job without faults they are advice.
    Whole(Vec<Change>),
    /// A person must settle these findings first. Until then, the changes would leave the job broken.
    Undecided {
        findings: Vec<&'a Finding>,
        partial: Vec<Change>,
    },
}

impl Repair<'_> {
    pub fn changes(&self) -> &[Change] {
        match self {
            Repair::Whole(changes)
            | Repair::Undecided {
                partial: changes, ..
            } => changes,
        }
    }
}

/// The jobs of one file in one target, whose order no fix changes.
type Group = (FileId, String, String);

fn group(job: &Job) -> Group {
    (
        job.input.written,
        job.input.path.clone(),
        job.input.target.to_string(),
    )
}

/// What is wrong with a job once every fix is made.
struct Remainder {
    is_dead: bool,
    rules: Vec<&'static str>,
}

#[derive(Default)]
pub struct Repairs {
    pub draft: Draft,
    remainders: HashMap<Group, Vec<Remainder>>,
}

impl Repairs {
    /// The project is left as it was.
    pub fn work_out(project: &mut Project, settings: &Settings) -> Repairs {
        let draft = fixes::apply(project, settings, Wanted::WithAdvice);
        if draft.files.is_empty() {
            return Repairs::default();
        }
        let remainders = remainders(project, settings);
        draft.take_back(project, settings, draft.files.keys().copied());
        Repairs { draft, remainders }
    }

    /// `findings` has those of each job.
    pub(super) fn of<'a>(
        &self,
        context: Context,
        jobs: &[Job],
        findings: &[Vec<&'a Finding>],
    ) -> Vec<Repair<'a>> {
        let groups = Vec::from_iter(jobs.iter().map(group));
        let mut sizes = HashMap::<_, usize>::default();
        let places = Vec::from_iter(groups.iter().map(|group| {
            let size = sizes.entry(group).or_default();
            *size += 1;
            *size - 1
        }));
        let repair = |position: usize| {
            let group = &groups[position];
            let after = self
                .remainders
                .get(group)
                .filter(|after| after.len() == sizes[group]);
            let changes = changes::of(context, &findings[position], &self.draft);
            judged(
                &jobs[position],
                &findings[position],
                changes,
                after.map(|after| &after[places[position]]),
            )
        };
        (0..jobs.len()).map(repair).collect()
    }
}

fn remainders(project: &Project, settings: &Settings) -> HashMap<Group, Vec<Remainder>> {
    let mut arenas = Arenas::default();
    let analysis = analyze(project, settings, &mut arenas, Depth::Full, Keep::Outline);
    let shares = attribution::share_out(&analysis.jobs, &analysis.findings);
    let mut remainders = HashMap::<_, Vec<_>>::default();
    for (job, findings) in analysis.jobs.iter().zip(shares.by_job) {
        let faults = findings
            .into_iter()
            .filter(|finding| attribution::is_fault(finding));
        remainders.entry(group(job)).or_default().push(Remainder {
            is_dead: job.is_rejected(),
            rules: faults.map(|finding| finding.rule).collect(),
        });
    }
    remainders
}

/// `after` is `None` if it is not known what became of the job.
fn judged<'a>(
    job: &Job,
    findings: &[&'a Finding],
    changes: Vec<Change>,
    after: Option<&Remainder>,
) -> Repair<'a> {
    let faults = Vec::from_iter(
        findings
            .iter()
            .copied()
            .filter(|finding| attribution::is_fault(finding)),
    );
    if faults.is_empty() && !job.is_rejected() {
        return Repair::Whole(changes);
    }
    let is_mended = |finding: &Finding| {
        let is_gone = after.is_some_and(|after| !after.rules.contains(&finding.rule));
        is_gone && !changes.is_empty()
    };
    let open = Vec::from_iter(faults.iter().copied().filter(|finding| !is_mended(finding)));
    let is_well = after.is_some_and(|after| !after.is_dead && after.rules.is_empty());
    if is_well && open.is_empty() && !faults.is_empty() {
        return Repair::Whole(changes);
    }
    Repair::Undecided {
        findings: if open.is_empty() { faults } else { open },
        partial: changes,
    }
}
