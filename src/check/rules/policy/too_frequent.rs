use crate::check::rules::prelude::*;

pub fn job(job: &Job, out: &mut Reporter) {
    let Some(least) = out
        .policies()
        .iter()
        .filter_map(|policy| policy.min_interval)
        .max()
    else {
        return;
    };
    if job.is_switched_off() {
        return;
    }
    for trigger in &job.triggers {
        let gap = trigger.working().and_then(|timing| timing.period());
        if let Some(gap) = gap.filter(|gap| *gap < least) {
            out.report(Warning, trigger.text.span, || {
                let least = prose::duration(least);
                say(format!(
                    "two starts lie {} apart, and the policy asks for {least}",
                    prose::duration(gap)
                ))
                .help(format!("leave at least {least} between starts"))
            });
        }
    }
}
