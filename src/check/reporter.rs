//! Collects findings, applying the selection, the profile, configured severities and suppressions.

use super::placement;
use super::rule::Rule;
use super::suppressions::{Ignore, Suppressions};
use crate::model::Assumption;
use crate::model::{
    Context, Deployment, Detail, Finding, Fix, Input, Job, Profile, Severity, Span, TeamPolicy,
};
use std::cmp::Reverse;

/// How many notes of one rule the terminal report spells out.
pub const NOTES_SHOWN: usize = 3;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Depth {
    /// Only the rules that decide a job's fate run.
    JobsOnly,
    /// The same, and a job that several targets get stays one job in each.
    PerTarget,
    /// Notes beyond the first few of each rule are counted but not worded.
    Brief,
    Full,
    /// Every rule on every job in each target, whatever was selected. An edit must harm none of them.
    Audit,
}

impl Depth {
    pub fn has_findings(self) -> bool {
        !matches!(self, Depth::JobsOnly | Depth::PerTarget)
    }
}

/// What one unit of work found.
#[derive(Default)]
pub struct Collected<'a> {
    findings: Vec<Finding>,
    /// Per rule.
    unworded: Vec<usize>,
    suppressions: Suppressions<'a>,
}

/// What the rules are looking at.
#[derive(Default)]
struct Subject<'a> {
    span: Span,
    command: Option<Span>,
    deployment: Option<&'a Deployment>,
    is_selected: bool,
    is_fixture: bool,
    /// Its file is dropped, so advice would be beside the point.
    is_dropped: bool,
    has_guessed_dialect: bool,
    /// A package installed it, so the operator is not the one to take advice on it.
    is_packaged: bool,
    assumes: Option<Assumption>,
    of_calls: Vec<Ignore<'a>>,
    of_job: Option<Vec<Ignore<'a>>>,
    policies: Vec<&'a TeamPolicy>,
    /// Why a rule found that the job cannot start.
    refusal: Option<String>,
}

pub struct Reporter<'a> {
    pub context: Context<'a>,
    /// How many jobs the document in hand declares.
    pub jobs_in_file: usize,
    rules: &'static [Rule],
    depth: Depth,
    rule: usize,
    /// Per rule: `Some(None)` is off.
    levels: Vec<Option<Option<Severity>>>,
    worded_notes: Vec<usize>,
    subject: Subject<'a>,
    file: Span,
    collected: Collected<'a>,
}

impl<'a> Reporter<'a> {
    pub fn new(context: Context<'a>, rules: &'static [Rule], depth: Depth) -> Reporter<'a> {
        let level = |rule: &Rule| match context.settings.levels.get(rule.id) {
            Some(None) if depth == Depth::Audit => None,
            level => level.copied(),
        };
        let levels = rules.iter().map(level).collect();
        let collected = Collected {
            unworded: vec![0; rules.len()],
            ..Collected::default()
        };

        Reporter {
            context,
            jobs_in_file: 0,
            rules,
            depth,
            rule: 0,
            levels,
            worded_notes: vec![0; rules.len()],
            subject: Default::default(),
            file: Default::default(),
            collected,
        }
    }

    pub(super) fn suppressions(&mut self) -> &mut Suppressions<'a> {
        &mut self.collected.suppressions
    }

    pub(super) fn enter(&mut self, input: &'a Input, jobs_in_file: usize, is_dropped: bool) {
        let context = self.context;
        let deployment = input.deployment.as_deref();
        let span = Span::whole_file(input.file);
        let of_calls = deployment
            .map(|deployment| self.suppressions().of_calls(context, &deployment.calls))
            .unwrap_or_default();
        self.subject = Subject {
            span,
            deployment,
            is_fixture: input.is_fixture,
            is_dropped,
            is_packaged: self.depth == Depth::Brief && context.is_packaged(input),
            of_calls,
            ..Subject::default()
        };
        self.jobs_in_file = jobs_in_file;
        if std::mem::replace(&mut self.file, span) != span
            && context.tree.is_selected(input.written)
            && !input.is_fixture
        {
            self.collected.suppressions.judge(context, input.file);
            self.collected
                .suppressions
                .judged
                .extend(&self.subject.of_calls);
        }
    }

    pub(super) fn suppose(&mut self, assumption: Option<Assumption>) {
        self.subject.assumes = assumption;
    }

    /// For findings that rest on more than the job as a whole does.
    pub fn assuming(&mut self, assumption: Option<Assumption>, work: impl FnOnce(&mut Self)) {
        let outer = self.subject.assumes;
        self.subject.assumes = assumption.or(outer);
        work(self);
        self.subject.assumes = outer;
    }

    /// What a finding of the present rule would rest on.
    fn assumption(&self) -> Option<Assumption> {
        let rule = self.rules[self.rule].id;
        self.subject
            .assumes
            .filter(|assumption| assumption.bears_on(rule))
    }

    /// The comments of the input in hand count as needed, since nothing is said about it.
    pub(super) fn excuse_comments(&mut self) {
        self.collected
            .suppressions
            .used
            .extend(self.subject.of_calls.iter().map(|ignore| ignore.written));
    }

    pub(super) fn enter_job(&mut self, job: &Job) {
        let context = self.context;
        let subject = &mut self.subject;
        subject.span = job.span;
        subject.assumes = job.assumes;
        subject.policies = context.policies_of(job);
        subject.has_guessed_dialect = job.scheduler.is_guessed;
        subject.command = job.work.written.map(|command| command.span);
        subject.of_job = Some(
            self.collected
                .suppressions
                .of_job(context, job, &subject.of_calls),
        );
        if subject.is_selected {
            for file in job.other_files.iter() {
                self.collected.suppressions.judge(context, *file);
            }
        }
    }

    /// Why the job cannot start, if a rule found that.
    pub(super) fn leave_job(&mut self) -> Option<String> {
        self.subject.refusal.take()
    }

    pub(super) fn enter_deployment(&mut self, deployment: &'a Deployment, span: Span) {
        let is_fixture = crate::read::discover::classify::is_fixture(
            self.context.tree.entry(span.file).in_project(),
        );
        self.subject = Subject {
            span,
            deployment: Some(deployment),
            is_fixture,
            is_selected: self.subject.is_selected,
            ..Subject::default()
        };
    }

    pub(super) fn enter_project(&mut self) {
        self.subject = Subject {
            is_selected: true,
            ..Subject::default()
        };
    }

    pub(super) fn select(&mut self, is_selected: bool) {
        self.subject.is_selected = is_selected || self.depth == Depth::Audit;
    }

    fn is_wanted(&self) -> bool {
        self.subject.is_selected
            && self.depth.has_findings()
            && self.levels[self.rule] != Some(None)
    }

    /// Whether the rule is to run on what is in hand.
    pub(super) fn start_rule(&mut self, index: usize) -> bool {
        let traits = &self.rules[index].traits;
        self.rule = index;
        (self.is_wanted() || traits.decides_fate)
            && (traits.any_dialect || !self.subject.has_guessed_dialect)
            && !(traits.routine && self.subject.is_dropped)
            && !(traits.routine && self.subject.is_packaged && !self.is_opted_in())
    }

    /// Whether advice is wanted for every job, rather than where it matters most.
    pub fn is_strict(&self) -> bool {
        self.context.settings.profile == Profile::Strict
    }

    /// The team's policies for the job in hand.
    pub fn policies(&self) -> Vec<&'a TeamPolicy> {
        self.subject.policies.clone()
    }

    /// Whether a policy requires what this rule looks for.
    pub fn is_required(&self) -> bool {
        let mut required = self
            .subject
            .policies
            .iter()
            .flat_map(|policy| &policy.required);
        required.any(|requirement| requirement.rule() == self.rules[self.rule].id)
    }

    /// Whether the user asked for this rule, by profile, policy, level or name.
    pub fn is_opted_in(&self) -> bool {
        self.is_strict()
            || self.is_required()
            || self.levels[self.rule].is_some()
            || self
                .context
                .settings
                .selected
                .contains(&self.rules[self.rule].id)
    }

    /// The call site that puts the file in hand on its target.
    pub fn placed_at(&self) -> Option<Span> {
        let call = *self.subject.deployment?.calls.last()?;
        Some(Span {
            end: call.end.min(
                self.context
                    .source(call.file)
                    .lines_around(call.before())
                    .end,
            ),
            ..call
        })
    }

    pub fn is_suppressed(&mut self, span: Span) -> bool {
        let context = self.context;
        let place = self.context.tree.written(span);
        let in_force = self
            .subject
            .of_job
            .as_ref()
            .unwrap_or(&self.subject.of_calls);
        self.collected.suppressions.covers(
            context,
            &self.rules[self.rule],
            &[span, place.span, place.via.unwrap_or(span)],
            in_force,
        )
    }

    /// An error that keeps the job in hand from ever starting, which becomes its fate.
    pub fn refuse(&mut self, span: Span, detail: impl FnOnce() -> Detail) {
        let mut detail = detail();
        self.mask_secrets(span, &mut detail);
        if self.assumption().is_none() {
            self.subject
                .refusal
                .get_or_insert_with(|| detail.message.clone());
        }
        self.report(Severity::Error, span, || detail);
    }

    /// `detail` is called only if the finding will be shown.
    pub fn report(&mut self, severity: Severity, span: Span, detail: impl FnOnce() -> Detail) {
        if let Some(severity) = self.admit(severity, span) {
            self.record(severity, span, detail());
        }
    }

    /// Like `report`, but no comment can silence it.
    pub fn insist(&mut self, severity: Severity, span: Span, detail: impl FnOnce() -> Detail) {
        let severity = self.levels[self.rule].flatten().unwrap_or(severity);
        if self.is_wanted() && severity >= self.context.settings.min_severity {
            self.record(severity, span, detail());
        }
    }

    /// The severity that a finding is shown with, if it is shown.
    fn admit(&mut self, severity: Severity, span: Span) -> Option<Severity> {
        let is_raised =
            (self.is_strict() && self.rules[self.rule].traits.raised) || self.is_required();
        let raised = if is_raised {
            severity.max(Severity::Warning)
        } else {
            severity
        };
        let severity = if self.subject.is_fixture || self.assumption().is_some() {
            Severity::Note
        } else {
            self.levels[self.rule].flatten().unwrap_or(raised)
        };
        let is_too_slight =
            severity < self.context.settings.min_severity && self.depth != Depth::Audit;
        if !self.is_wanted() || self.is_suppressed(span) || is_too_slight {
            return None;
        }
        // Findings on deployed jobs may turn out to be one, so they cannot be counted here.
        let may_be_merged = self.subject.deployment.is_some() || self.context.tree.listing.is_fleet;
        if severity == Severity::Note && self.depth == Depth::Brief && !may_be_merged {
            self.worded_notes[self.rule] += 1;
            if self.worded_notes[self.rule] > NOTES_SHOWN {
                self.collected.unworded[self.rule] += 1;
                return None;
            }
        }
        Some(severity)
    }

    fn record(&mut self, severity: Severity, span: Span, mut detail: Detail) {
        let rule = &self.rules[self.rule];
        let tree = self.context.tree;
        let deployment = self.subject.deployment;
        let place = placement::primary(tree, span, rule.traits.routine);
        let subjects = match rule.group {
            "fleet" if self.subject.of_job.is_none() => detail
                .related
                .iter()
                .map(|(span, _)| *span)
                .chain([span])
                .collect(),
            _ if self.subject.of_job.is_some() => vec![self.subject.span],
            // A file's fault may be mended where it is deployed, and is still about the file.
            _ if self.placed_at() == Some(span) && self.jobs_in_file > 0 => vec![self.subject.span],
            _ => vec![span],
        };
        self.mask_secrets(span, &mut detail);
        if let Some(fix) = &mut detail.fix {
            fix.is_unasked_advice =
                (rule.traits.routine || rule.group == "policy") && !self.is_opted_in();
        }
        placement::relocate(tree, span, place, deployment, &mut detail);
        let assumes = self.assumption();
        if let Some(assumption) = assumes {
            let help = detail.help.into_iter().chain([assumption.sentence()]);
            detail.help = Some(Vec::from_iter(help).join("; "));
            detail.fix = None;
        }
        let targets =
            Vec::from_iter(deployment.map(|deployment| deployment.target.name.as_str().into()));
        self.collected.findings.push(Finding {
            rule: rule.id,
            severity,
            span: place.span,
            detail,
            via: place.via,
            subjects,
            targets,
            assumes: Vec::from_iter(assumes),
        });
    }

    fn mask_secrets(&self, span: Span, detail: &mut Detail) {
        placement::mask_secrets(
            self.context,
            self.subject.command.into_iter().chain([span]),
            detail,
        );
    }

    pub(super) fn into_collected(self) -> Collected<'a> {
        self.collected
    }

    pub(super) fn absorb(&mut self, mut other: Collected<'a>) {
        self.collected.findings.append(&mut other.findings);
        for (all, more) in self.collected.unworded.iter_mut().zip(other.unworded) {
            *all += more;
        }
        self.collected.suppressions.absorb(other.suppressions);
    }

    /// The findings in the order of their paths, and per rule the number of notes that were only counted.
    pub fn finish(self) -> (Vec<Finding>, Vec<(&'static str, usize)>) {
        let tree = self.context.tree;
        let Collected {
            mut findings,
            unworded,
            ..
        } = self.collected;
        findings.sort_by(|a, b| {
            let by_path = if a.span.file == b.span.file {
                std::cmp::Ordering::Equal
            } else {
                tree.path(a.span.file).cmp(tree.path(b.span.file))
            };
            by_path.then_with(|| {
                (a.span, Reverse(a.severity), a.rule).cmp(&(b.span, Reverse(b.severity), b.rule))
            })
        });
        // One line that feeds many jobs or targets is one fault.
        findings.dedup_by(|later, first| {
            let is_same = (later.span, later.rule) == (first.span, first.rule)
                && (!later.targets.is_empty() || later.detail.message == first.detail.message);
            if is_same {
                first.subjects.append(&mut later.subjects);
                first.detail.fix = common_fix(first.detail.fix.take(), later.detail.fix.take());
                let is_new = later.targets.first() != first.targets.last();
                if is_new {
                    first.targets.append(&mut later.targets);
                }
            }
            is_same
        });
        if tree.listing.is_fleet && self.depth != Depth::Audit {
            findings = super::shared::merge_across_hosts(self.context, findings);
        }
        (
            findings,
            self.rules
                .iter()
                .map(|rule| rule.id)
                .zip(unworded)
                .filter(|(_, notes)| *notes > 0)
                .collect(),
        )
    }
}

/// Jobs that share a line get a fix only if it is the same for each. One lock for the jobs of a loop would be wrong.
fn common_fix(first: Option<Fix>, later: Option<Fix>) -> Option<Fix> {
    let (mut first, mut later) = first
        .zip(later)
        .filter(|(first, later)| first.edits == later.edits)?;
    first.intended.append(&mut later.intended);
    Some(first)
}
