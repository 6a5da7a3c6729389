//! Collects findings, applying the profile, configured severities and suppressions.

use super::suppressions::Suppressions;
use super::{ALL, Hooks};
use crate::input::Document;
use crate::model::{Detail, Finding, HOLE, Profile, Run, Severity, Span};

/// How many notes of one rule the terminal report spells out.
pub const NOTES_SHOWN: usize = 3;

pub struct Reporter<'a> {
    pub run: Run<'a>,
    /// How many jobs the document in hand declares.
    pub jobs_in_file: usize,
    pub(super) suppressions: Suppressions<'a>,
    rule: usize,
    /// Per rule: `Some(None)` is off.
    levels: Vec<Option<Option<Severity>>>,
    notes: Vec<usize>,
    /// Notes beyond the first few are counted but not worded.
    brief: bool,
    findings: Vec<Finding>,
}

impl<'a> Reporter<'a> {
    pub fn new(run: Run<'a>, brief: bool) -> Reporter<'a> {
        let levels = ALL.iter().map(|rule| run.settings.levels.get(rule.id).copied()).collect();
        Reporter {
            run,
            jobs_in_file: 0,
            suppressions: Suppressions::scan(run),
            rule: 0,
            levels,
            notes: vec![0; ALL.len()],
            brief,
            findings: Vec::new(),
        }
    }

    pub(super) fn enter(&mut self, document: &Document) {
        self.jobs_in_file = document.jobs_in_file();
        document.jobs.iter().for_each(|job| self.suppressions.extend_to(job));
    }

    pub(super) fn start_rule(&mut self, index: usize) -> Option<&'static Hooks> {
        self.rule = index;
        (self.levels[index] != Some(None)).then_some(&ALL[index].hooks)
    }

    /// Whether advice is wanted for every job, rather than where it matters most.
    pub fn is_strict(&self) -> bool {
        self.run.settings.profile == Profile::Strict
    }

    /// Whether a rule that is off by default should speak.
    pub fn is_opted_in(&self) -> bool {
        self.is_strict() || self.levels[self.rule].is_some() || self.run.settings.selected.contains(&ALL[self.rule].id)
    }

    pub fn is_suppressed(&mut self, span: Span) -> bool {
        self.suppressions.covers(&ALL[self.rule], span)
    }

    /// `detail` is called only if the finding will be shown.
    pub fn report(&mut self, severity: Severity, span: Span, detail: impl FnOnce() -> Detail) {
        let rule = &ALL[self.rule];
        let raised = self.is_strict() && (matches!(rule.group, "policy" | "fleet") || rule.id == "dst-window");
        let severity =
            self.levels[self.rule].flatten().unwrap_or(if raised { severity.max(Severity::Warning) } else { severity });
        if self.is_suppressed(span) {
            return;
        }
        if severity == Severity::Note {
            self.notes[self.rule] += 1;
            if self.brief && self.notes[self.rule] > NOTES_SHOWN {
                return;
            }
        }
        let mut detail = detail();
        [Some(&mut detail.message), detail.help.as_mut()].into_iter().flatten().for_each(show_holes);
        self.findings.push(Finding { rule: rule.id, severity, span, detail });
    }

    /// The findings in file order, and per rule the number of notes that were only counted.
    pub fn finish(mut self) -> (Vec<Finding>, Vec<(&'static str, usize)>) {
        self.findings.sort_by_key(|finding| (finding.span, std::cmp::Reverse(finding.severity), finding.rule));
        // Timers that share a service or a template would repeat what is said of it.
        self.findings.dedup_by(|a, b| (a.span, a.rule) == (b.span, b.rule) && a.detail.message == b.detail.message);
        let counted = ALL.iter().zip(self.notes).filter(|(_, notes)| self.brief && *notes > NOTES_SHOWN);
        (self.findings, counted.map(|(rule, notes)| (rule.id, notes - NOTES_SHOWN)).collect())
    }
}

fn show_holes(text: &mut String) {
    if text.contains(HOLE) {
        *text = crate::model::with_holes_shown(text).into_owned();
    }
}
