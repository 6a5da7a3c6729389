//! What an edit is measured against: every job and finding of the project, selected or not.

use crate::check::Depth;
use crate::check::analysis::{Arenas, Keep, analyze};
use crate::check::placement::declaration_key;
use crate::check::rules;
use crate::model::{Call, Context, Deployment, Fate, FileId, Input, Job, Settings, Severity, Span};
use crate::read::Project;
use foldhash::{HashMap, HashSet};
use std::hash::{BuildHasher, Hash};
use std::sync::Arc;

/// Stands for the deployed files of one name and origin in one target, before and after an edit.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct InputKey(u64);

impl InputKey {
    pub fn of(input: &Input) -> InputKey {
        InputKey(digest((&input.target, &input.path, input.written)))
    }
}

pub fn digest(value: impl Hash) -> u64 {
    foldhash::quality::FixedState::default().hash_one(value)
}

pub struct JobState {
    pub input: InputKey,
    pub declaration: u64,
    pub deployment: Option<Arc<Deployment>>,
    /// Its own span, and those of its triggers.
    pub anchors: Vec<Span>,
    /// Its whole text, in every file that it is made of.
    pub texts: Vec<Span>,
    pub fate: Fate,
    /// Of when it starts, as whom, and what it then does.
    pub behaviour: u64,
    /// Of its behaviour, and of what a safe fix may change besides.
    pub everything: u64,
}

pub struct State {
    pub jobs: Vec<JobState>,
    /// Each finding's rule and start.
    pub findings: HashSet<(&'static str, Span)>,
    /// How many errors and faults of syntax each rule finds in each written file.
    pub faults: HashMap<(&'static str, FileId), usize>,
    pub skipped: usize,
    /// The lines of the watched inputs, and of the texts that their jobs run.
    lines: HashSet<(InputKey, u64)>,
}

impl State {
    pub fn of(project: &Project, settings: &Settings, watched: &HashSet<InputKey>) -> State {
        let context = project.context(settings);
        let mut arenas = Arenas::default();
        let analysis = analyze(
            project,
            settings,
            &mut arenas,
            Depth::Audit,
            Keep::Everything,
        );
        let mut faults = HashMap::default();
        for finding in &analysis.findings {
            let is_syntax = rules::named(finding.rule).is_some_and(|rule| rule.traits.syntax);
            if is_syntax || finding.severity == Severity::Error {
                *faults.entry((finding.rule, finding.span.file)).or_default() += 1;
            }
        }
        let jobs = Vec::from_iter(analysis.jobs.iter().map(|job| JobState::of(context, job)));
        State {
            lines: watched_lines(context, &jobs, watched),
            jobs,
            findings: analysis
                .findings
                .iter()
                .map(|finding| (finding.rule, finding.span.before()))
                .collect(),
            faults,
            skipped: analysis.skipped.len(),
        }
    }

    pub fn has_line(&self, input: InputKey, line: &str) -> bool {
        self.lines.contains(&(input, digest(line.trim())))
    }
}

fn watched_lines(
    context: Context,
    jobs: &[JobState],
    watched: &HashSet<InputKey>,
) -> HashSet<(InputKey, u64)> {
    let of_inputs = context
        .inputs
        .all
        .iter()
        .map(|input| (InputKey::of(input), input.file));
    let of_jobs = jobs
        .iter()
        .flat_map(|job| job.texts.iter().map(|text| (job.input, text.file)));
    let files = HashSet::from_iter(
        of_inputs
            .chain(of_jobs)
            .filter(|(input, _)| watched.contains(input)),
    );
    let mut lines = HashSet::default();
    for (input, file) in files {
        lines.extend(
            context
                .source(file)
                .text
                .lines()
                .map(|line| (input, digest(line.trim()))),
        );
    }
    lines
}

impl JobState {
    fn of(context: Context, job: &Job) -> JobState {
        let whole = |file: FileId| Span::new(file, 0..context.source(file).text.len());
        let mut texts = vec![job.extent];
        texts.extend(job.other_files.iter().map(|file| whole(*file)));
        texts.extend(job.work.all_commands().map(|command| command.text.span));
        let behaviour = behaviour(job);
        let mail = job.work.variable("MAILTO").map(|address| address.value);
        JobState {
            input: InputKey::of(job.input),
            declaration: declaration_key(context, job),
            deployment: job.input.deployment.clone(),
            anchors: job
                .triggers
                .iter()
                .map(|trigger| trigger.text.span)
                .chain([job.span])
                .collect(),
            texts,
            fate: job.fate.clone(),
            behaviour,
            everything: digest((behaviour, job.schedule(), job.name, mail)),
        }
    }
}

fn behaviour(job: &Job) -> u64 {
    let starts = Vec::from_iter(
        job.working_timings()
            .map(|timing| (&timing.schedule.kind, &timing.zone.name, timing.policy)),
    );
    let policy = &job.policy;
    let limits = (
        policy.overlap.value(),
        policy.timeout.value(),
        policy.deadline.value(),
    );
    let delays = (
        policy.jitter.value(),
        policy.accuracy.value(),
        policy.catch_up.value(),
    );
    let variables = job
        .work
        .environment()
        .filter(|variable| variable.name != "MAILTO");
    let variables = Vec::from_iter(variables.map(|variable| (variable.name, variable.value.value)));
    let texts = [job.work.user, job.work.written].map(|text| text.map(|text| text.value));
    // A comment in a script changes nothing, unless it cuts a command.
    let calls = Vec::from_iter(
        job.work
            .all_commands()
            .flat_map(|command| command.all_calls())
            .map(words_of),
    );
    digest((
        format!("{starts:?} {limits:?} {delays:?}"),
        variables,
        texts,
        calls,
    ))
}

fn words_of(call: &Call) -> u64 {
    let redirects = call
        .redirects
        .iter()
        .flat_map(|redirect| [Some(redirect.target.text), redirect.document])
        .flatten();
    digest(Vec::from_iter(
        call.words
            .iter()
            .map(|word| word.text)
            .chain(redirects)
            .map(|text| text.value),
    ))
}
