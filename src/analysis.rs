//! Reads the inputs and applies the rules. It does no I/O of its own and reads no clock.

use crate::fleet::Member;
use crate::input::{self, Body, Reader};
use crate::model::{Finding, Job, Run, Settings, Skipped};
use crate::report;
use crate::rules::{self, Reporter};
use bumpalo::Bump;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Depth {
    /// No rule runs.
    JobsOnly,
    /// Notes beyond the first few of each rule are counted but not worded.
    Brief,
    Full,
}

#[derive(Default)]
pub struct Analysis {
    pub findings: Vec<Finding>,
    /// Per rule, the notes that were only counted.
    pub unworded: Vec<(&'static str, usize)>,
    pub members: Vec<Member>,
    pub jobs: usize,
    /// The files that were judged.
    pub judged: Vec<crate::model::FileId>,
    pub skipped: Vec<Skipped>,
}

/// Each job is handed to `keep`, so that only callers who need them hold a large fleet in memory.
pub fn analyze<'a>(run: Run<'a>, arena: &'a Bump, depth: Depth, keep: &mut dyn FnMut(Job<'a>)) -> Analysis {
    let (mut analysis, mut out) = (Analysis::default(), Reporter::new(run, depth == Depth::Brief));
    let mut judged = vec![false; run.inputs.len()];
    input::read(&Reader::new(run, arena), &mut |document| {
        if let Body::Skipped(reason) = document.body {
            analysis.skipped.push(Skipped { path: run.source(document.file).path.clone(), reason: reason.into() });
            return;
        }
        if depth != Depth::JobsOnly {
            rules::check_document(&document, &mut out);
        }
        judged[document.file as usize] = true;
        analysis.jobs += document.jobs.len();
        for job in document.jobs {
            job.other_files.iter().for_each(|file| judged[*file as usize] = true);
            analysis.members.extend(Member::all_of(run, &job));
            keep(job);
        }
    });
    analysis.judged = (0..).zip(judged).filter_map(|(file, judged)| judged.then_some(file)).collect();
    if depth != Depth::JobsOnly {
        rules::check_fleet(&analysis.members, &mut out);
        (analysis.findings, analysis.unworded) = out.finish();
    }
    analysis
}

/// Lints, reviews and fixes named files in memory, with a fixed clock, and returns the reports. For fuzzing.
pub fn lint_bytes(files: &[(&str, &[u8])]) -> Vec<u8> {
    let settings = Settings::new(1_796_126_400);
    let mut inputs: Vec<_> =
        files.iter().flat_map(|(path, bytes)| crate::discover::from_memory(path, bytes.to_vec())).collect();
    let (arena, mut jobs, mut report) = (Bump::new(), Vec::new(), Vec::new());
    let run = Run { inputs: &inputs, settings: &settings, host: None };
    let analysis = analyze(run, &arena, Depth::Full, &mut |job| jobs.push(job));
    let (outcome, review) =
        (report::Outcome::new(run, &analysis), crate::review::Review::of(run, &jobs, &analysis.findings));
    report::pretty::write(&mut report, &outcome, Default::default())
        .and_then(|()| report::markdown::write(&mut report, &outcome, &review))
        .expect("writing to memory cannot fail");
    crate::fix::apply(&mut inputs, &settings, None, true);
    report
}
