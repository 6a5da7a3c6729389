//! The whole of a run on bytes in memory, for fuzzing and for programs that embed cronlint.

use crate::answer::review::{Repairs, Review, Sources};
use crate::check::Depth;
use crate::check::analysis::{Arenas, Keep, analyze};
use crate::model::Settings;
use crate::read::Project;
use crate::report::{Outcome, markdown, pretty};

/// A fixed present, so that the result depends on the bytes alone.
const NOW: i64 = 1_796_126_400;

/// Lints, reviews and fixes files that are given by path and content, and returns the reports.
pub fn lint_bytes(files: &[(&str, &[u8])]) -> Vec<u8> {
    let settings = Settings::new(NOW);
    let mut project = Project::in_memory(files, &settings);
    let repairs = Repairs::work_out(&mut project, &settings);

    let mut arenas = Arenas::default();
    let analysis = analyze(
        &project,
        &settings,
        &mut arenas,
        Depth::Full,
        Keep::Everything,
    );
    let outcome = Outcome::new(project.context(&settings), &analysis);
    let review = Review::of(outcome.context, &analysis, Sources::files_only(&repairs));
    let mut report = Vec::new();
    // Writing to memory cannot fail.
    let _ = pretty::write(&mut report, &outcome, pretty::Options::default());
    let _ = markdown::write(&mut report, &outcome, &review, markdown::Extent::Whole);
    report
}
