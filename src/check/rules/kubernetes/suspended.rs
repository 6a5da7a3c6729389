//! A suspension is often meant to be brief, and nothing reminds anybody of it.

use crate::check::rules::prelude::*;

pub fn manifest(manifest: &Manifest, job: &Job, out: &mut Reporter) {
    if let Some(suspend) = manifest
        .literal("spec", "suspend")
        .filter(|node| node.boolean() == Some(true) && !job.is_rejected())
    {
        out.report(Note, suspend.span, || {
            say("this CronJob is suspended and starts no Jobs")
                .help("remove `suspend` when it should run again")
        });
    }
}
