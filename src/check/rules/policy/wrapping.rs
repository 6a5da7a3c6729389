//! When a lock or a time limit can be added to a working job without stopping it.

use crate::check::rules::prelude::*;

/// It starts whatever is due in an application, so a skipped or killed run loses that work.
pub fn is_dispatcher(job: &Job) -> bool {
    job.calls().any(|call| {
        call.words
            .iter()
            .any(|word| programs::dispatches(word.name()))
    })
}

/// A dispatcher of the user's own cannot be told from other jobs, but it runs every minute.
pub fn may_be_dispatcher(job: &Job) -> bool {
    is_dispatcher(job) || job.period().is_some_and(|period| period <= MINUTE)
}

/// The name by which the job's shell finds a program of `/usr/bin`. `None` if the target may not have it.
pub fn program_name(job: &Job, context: Context, program: &str) -> Option<String> {
    let path = format!("/usr/bin/{program}");
    let is_missing = context
        .host_of(job.span.file)
        .is_some_and(|host| host.is_complete() && host.lacks(&path));
    if is_missing || !job.dialect.daemons().all(|daemon| daemon.has_linux_tools) {
        return None;
    }
    let is_on_path = job
        .work
        .variable("PATH")
        .is_none_or(|list| list.value.split(':').any(|own| own == "/usr/bin"));
    Some(if is_on_path && !job.may_change_path() {
        program.into()
    } else {
        path
    })
}

/// sudoers allows an exact command, and a container has its own programs. Outside either, a limit kills only the client.
pub fn leaves_its_process(call: &Call) -> bool {
    matches!(call.name, "su" | "ssh")
        || call.has_wrapper(Role::Container)
        || call
            .wrapped_by()
            .any(|wrapper| matches!(wrapper.name(), "sudo" | "doas"))
}
