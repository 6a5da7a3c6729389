use crate::check::rules::prelude::*;

/// The deployment succeeds, so nothing else tells the author.
pub fn problem(problem: &Problem, out: &mut Reporter) {
    let ProblemKind::Misread(misreading) = &problem.kind else {
        return;
    };
    out.report(Warning, problem.span, || match misreading {
        Misreading::Octal { read, meant } => say(format!(
            "YAML reads a number with a leading zero as octal, so Ansible writes {read}"
        ))
        .help(format!("write `{meant}`"))
        .fix(Fix::edit(problem.span, meant.to_string())),
        Misreading::IneffectiveTimeOut => {
            say("`time_out` limits nothing: Chef does not put `timeout` in front of the command")
                .help("begin the command with `timeout` itself")
        }
        Misreading::SharedCommand { earlier } => {
            say("Salt finds its line by the command, so this state overwrites an earlier one")
                .help("give each state an `identifier` of its own")
                .related(*earlier, "overwritten")
        }
        Misreading::QuietFilter => {
            say("with `-q` grep prints nothing, so the new crontab loses every other job")
                .help("remove the `q`")
        }
        Misreading::NoPermission { resource } => say("nothing lets EventBridge call this function, so the rule fires and the function never runs").help(format!("add an `{resource}` for the principal `events.amazonaws.com`")),
Misreading::UnmatchedPatch { name } => say(format!(
            "no CronJob here is named `{}`, so the patch changes nothing",
            excerpt(name)
        ))
        .help("name the CronJob as its own file does"),
    });
}
