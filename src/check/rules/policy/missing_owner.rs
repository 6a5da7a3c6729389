use crate::check::rules::prelude::*;

pub fn job(job: &Job, out: &mut Reporter) {
    if !out.is_required() || job.fate.is_absent() || out.context.owner_of(job).is_some() {
        return;
    }
    out.report(Warning, job.span, || {
        say("the policy requires an owner, and nothing says who answers for this job")
            .help("write `# cronlint: owner=TEAM` above it, give it a `team` label, or cover its file in `CODEOWNERS`")
    });
}
