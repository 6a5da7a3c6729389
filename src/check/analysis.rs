//! Reads a project's inputs and applies the rules, on as many threads as pay. It reads no clock.

use super::Depth;
use super::crowd::Member;
use super::placement::declaration_key;
use super::reporter::{Collected, Reporter};
use super::rules;
use super::work::{self, Unit};
use crate::model::{
    Context, Deployment, Fate, FileId, Finding, Input, Job, Settings, Skipped, Span, title,
};
use crate::read::Project;
use crate::read::native::crontab::Prepared;
use crate::read::native::{self, Body, Document, Neighbours, Reader};
use crate::text::parallel;
use bumpalo::Bump;
use foldhash::{HashMap, HashSet};
use std::borrow::Cow;

/// How much of each job the caller needs, since a large fleet is not to be held in memory without cause.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Keep {
    Nothing,
    /// All but its parsed commands.
    Outline,
    Everything,
}

/// Holds the text that reading makes, for as long as the jobs are needed.
#[derive(Default)]
pub struct Arenas(Vec<Bump>);

#[derive(Default)]
pub struct Analysis<'a> {
    pub findings: Vec<Finding>,
    /// Per rule, the notes that were only counted.
    pub unworded: Vec<(&'static str, usize)>,
    /// Of the whole project.
    pub members: Vec<Member>,
    /// The selected jobs, as far as they were to be kept.
    pub jobs: Vec<Job<'a>>,
    pub job_count: usize,
    /// How many of them are rejected.
    pub dead: usize,
    /// The files that were judged.
    pub judged: Vec<FileId>,
    pub skipped: Vec<Skipped>,
}

/// The findings by the place of each job or file that they are about.
pub struct FindingsByJob<'f>(HashMap<Span, Vec<&'f Finding>>);

impl<'f> FindingsByJob<'f> {
    pub fn new(findings: &'f [Finding]) -> FindingsByJob<'f> {
        let mut by_subject = HashMap::<_, Vec<_>>::default();
        for finding in findings {
            for subject in &finding.subjects {
                by_subject.entry(*subject).or_default().push(finding);
            }
        }
        FindingsByJob(by_subject)
    }

    pub fn of(&self, job: &Job) -> Vec<&'f Finding> {
        self.0.get(&job.span).cloned().unwrap_or_default()
    }
}

impl<'a> Analysis<'a> {
    /// The members that are triggers of one of these jobs.
    pub fn members_of<'j>(&self, jobs: impl IntoIterator<Item = &'j Job<'j>>) -> Vec<Member> {
        let triggers = jobs.into_iter().flat_map(|job| &job.triggers);
        let spans = HashSet::from_iter(triggers.map(|trigger| trigger.text.span));
        let is_own = |member: &&Member| member.is_selected && spans.contains(&member.span);
        self.members.iter().filter(is_own).cloned().collect()
    }

    fn absorb(&mut self, mut part: Analysis<'a>) {
        self.members.append(&mut part.members);
        self.jobs.append(&mut part.jobs);
        self.judged.append(&mut part.judged);
        self.skipped.append(&mut part.skipped);
        self.job_count += part.job_count;
        self.dead += part.dead;
    }
}

struct Worker<'a, 'n> {
    reader: Reader<'a>,
    neighbours: &'n Neighbours<'a>,
    depth: Depth,
    keep: Keep,
    /// Whether a selected file is among those that a deployment asked for, by their address.
    selected: HashMap<usize, bool>,
}

/// For callers that need no job.
pub fn findings_of(project: &Project, settings: &Settings) -> Vec<Finding> {
    let mut arenas = Arenas::default();
    analyze(project, settings, &mut arenas, Depth::Full, Keep::Nothing).findings
}

pub fn analyze<'a>(
    project: &'a Project,
    settings: &'a Settings,
    arenas: &'a mut Arenas,
    depth: Depth,
    keep: Keep,
) -> Analysis<'a> {
    let context = project.context(settings);
    let units = work::units(context);
    let neighbours = Neighbours::of(context);
    arenas
        .0
        .resize_with(settings.threads_for(units.len()), Bump::new);
    let start = |arena: &'a mut Bump| Worker {
        reader: Reader::new(context, arena),
        neighbours: &neighbours,
        depth,
        keep,
        selected: HashMap::default(),
    };
    let mut analysis = Analysis {
        skipped: [&project.left_out[..], &project.skipped].concat(),
        ..Analysis::default()
    };
    let mut out = Reporter::new(context, rules::ALL, depth);
    let gather = |(part, collected)| {
        out.absorb(collected);
        analysis.absorb(part);
    };
    parallel::fold_with(
        arenas.0.iter_mut().collect(),
        &units,
        start,
        Worker::work,
        gather,
    );
    if settings.is_short_lived {
        std::mem::forget(units);
    }
    if !matches!(depth, Depth::Audit | Depth::PerTarget) {
        merge_deployed(context, &mut analysis);
    }
    for (problem, deployment) in &project.problems {
        let is_selected =
            context.tree.is_selected(problem.span.file) || asked_for_selected(context, deployment);
        out.select(is_selected);
        rules::check_problem(problem, deployment, &mut out);
        if is_selected {
            analysis.judged.push(problem.span.file);
        }
    }
    analysis.judged.sort_by_key(|file| context.tree.path(*file));
    analysis.judged.dedup();
    if depth.has_findings() {
        rules::check_fleet(&analysis.members, &mut out);
        (analysis.findings, analysis.unworded) = out.finish();
    }
    analysis
}

fn asked_for_selected(context: Context, deployment: &Deployment) -> bool {
    deployment
        .asked
        .iter()
        .any(|file| context.tree.is_selected(*file))
}

impl<'a> Worker<'a, '_> {
    fn work(&mut self, unit: &Unit<'a>) -> (Analysis<'a>, Collected<'a>) {
        let mut out = Reporter::new(self.reader.context, rules::ALL, self.depth);
        let mut part = Analysis::default();
        match unit {
            Unit::Inputs(inputs) => {
                for input in *inputs {
                    let is_selected = self.is_selected(input);
                    native::read(&self.reader, self.neighbours, input, &mut |document| {
                        self.judge(document, is_selected, &mut out, &mut part)
                    });
                }
            }
            Unit::Lines {
                input,
                place,
                share,
                crontab,
            } => {
                let is_selected = self.is_selected(input);
                let reader = &self.reader;
                crontab
                    .get_or_init(|| Prepared::new(reader, input, *place))
                    .read(reader, *share, &mut |document| {
                        self.judge(document, is_selected, &mut out, &mut part)
                    });
            }
        }
        (part, out.into_collected())
    }

    fn is_selected(&mut self, input: &Input) -> bool {
        let context = self.reader.context;
        let by_deployment = |deployment: &Deployment| {
            let known = self.selected.entry(deployment.asked.as_ptr() as usize);
            *known.or_insert_with(|| asked_for_selected(context, deployment))
        };
        self.depth == Depth::Audit
            || context.tree.is_selected(input.written)
            || input.deployment.as_deref().is_some_and(by_deployment)
    }

    /// A job's name and the reason for its fate are made from its text, and every report shows them.
    fn mask_secrets(&self, job: &mut Job<'a>) {
        let redaction = self.reader.context.redaction_of([&*job]);
        for name in [&mut job.name].into_iter().chain(&mut job.title) {
            if let Cow::Owned(masked) = redaction.in_message(name) {
                *name = self.reader.keep(&masked);
            }
        }
        if let Fate::Inactive(reason) | Fate::Rejected(reason) | Fate::Absent(reason) =
            &mut job.fate
            && let Cow::Owned(masked) = redaction.in_message(reason)
        {
            *reason = masked.into();
        }
    }

    fn judge(
        &self,
        mut document: Document<'a>,
        is_selected: bool,
        out: &mut Reporter<'a>,
        part: &mut Analysis<'a>,
    ) {
        let context = self.reader.context;
        let input = document.input;
        if let Body::Skipped(reason) = &document.body {
            if is_selected {
                part.skipped.push(Skipped {
                    path: context.tree.shown(input.written),
                    reason: reason.clone(),
                });
            }
            return;
        }
        let others = |job: &Job| {
            Vec::from_iter(
                job.other_files
                    .iter()
                    .map(|file| context.input(*file).written),
            )
        };
        let draws_on_selected = |job: &Job| {
            let scripts = job.work.scripts.iter().map(|script| script.written);
            is_selected
                || others(job)
                    .into_iter()
                    .chain(scripts)
                    .any(|file| context.tree.is_selected(file))
        };
        rules::check_document(&mut document, &draws_on_selected, is_selected, out);
        if is_selected
            && (!document.jobs.is_empty() || !matches!(document.body, Body::Plain))
            && part.judged.last() != Some(&input.written)
        {
            part.judged.push(input.written);
        }
        let is_alone = document.jobs.len() == 1;
        for mut job in document.jobs {
            let is_selected = draws_on_selected(&job);
            part.members
                .extend(Member::all_of(context, &job).map(|member| Member {
                    is_selected,
                    ..member
                }));
            if !is_selected {
                continue;
            }
            part.judged.extend(
                others(&job)
                    .into_iter()
                    .chain((!job.other_files.is_empty()).then_some(input.written)),
            );
            if job.deployment().is_none() {
                (part.job_count, part.dead) = (
                    part.job_count + 1,
                    part.dead + usize::from(job.is_rejected()),
                );
            }
            if self.keep != Keep::Nothing || job.deployment().is_some() {
                if self.keep != Keep::Nothing {
                    job.title =
                        title::of(context, &job, is_alone).map(|title| self.reader.keep(&title));
                }
                if self.keep != Keep::Everything {
                    job.work.commands = Vec::new();
                    job.work.scripts = Vec::new();
                }
                if self.keep != Keep::Nothing && self.depth != Depth::Audit {
                    self.mask_secrets(&mut job);
                }
                part.jobs.push(job);
            }
        }
    }
}

/// Makes one job of those that are the same in several targets, and counts them.
fn merge_deployed(context: Context, analysis: &mut Analysis) {
    let is_absent = |job: &Job| job.fate.is_absent();
    let deployed = analysis
        .jobs
        .iter()
        .filter(|job| job.deployment().is_some() && !is_absent(job));
    let present: HashSet<_> = deployed.map(|job| declaration_key(context, job)).collect();
    let mut merged = Vec::<Job>::with_capacity(analysis.jobs.len());
    let mut seen = HashMap::default();
    for job in std::mem::take(&mut analysis.jobs) {
        if job.deployment().is_some() {
            let key = declaration_key(context, &job);
            if is_absent(&job) && present.contains(&key) {
                continue;
            }
            let [user, command] =
                [job.work.user, job.work.written].map(|text| text.map(|text| text.value));
            let index = *seen
                .entry((
                    key,
                    job.schedule(),
                    job.zone_name().map(String::from),
                    user,
                    command,
                    job.fate.name(),
                ))
                .or_insert(merged.len());
            if let Some(first) = merged.get_mut(index) {
                let target = &*job.input.target;
                if first.targets().last() != Some(target) {
                    first.also_in.push(target);
                }
                continue;
            }
            (analysis.job_count, analysis.dead) = (
                analysis.job_count + 1,
                analysis.dead + usize::from(job.is_rejected()),
            );
        }
        merged.push(job);
    }
    analysis.jobs = merged;
    let mut seen = HashSet::default();
    analysis
        .members
        .retain(|member| member.declaration.is_none_or(|key| seen.insert(key)));
}
