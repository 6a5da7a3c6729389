use crate::check::rules::prelude::*;

pub fn timer(timer: &Timer, job: &Job, out: &mut Reporter) {
    // A timer that counts from the last run needs something to cause the first.
    if job.is_rejected()
        || job
            .triggers
            .iter()
            .all(|trigger| trigger.key.starts_with("OnUnit"))
    {
        return;
    }
    for key in ["Requires", "Wants", "BindsTo"] {
        if let Some(name) = timer
            .unit
            .names("Unit", key)
            .into_iter()
            .find(|name| name.value == timer.target)
        {
            out.report(Note, name.span, || {
                say(format!(
                    "`{key}=` runs the job whenever the timer starts, so at every boot too"
                ))
                .help("remove it; a timer starts its service without it")
            });
        }
    }
    let is_off = out
        .context
        .host_of(job.span.file)
        .is_some_and(|host| host.enabled_as(timer.target).is_empty());
    if let Some(target) = timer
        .service
        .iter()
        .flat_map(|service| service.names("Install", "WantedBy"))
        .next()
        && !is_off
    {
        out.report(Note, target.span, || {
            say("if this service is enabled, it also runs at every boot, apart from its timer")
                .help("remove the service's `[Install]` section and enable only the timer")
        });
    }
}
