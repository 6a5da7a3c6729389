use crate::check::rules::prelude::*;

/// The deployment succeeds, so nothing else tells the author.
pub fn problem(problem: &Problem, out: &mut Reporter) {
    let ProblemKind::Misread(misreading) = &problem.kind else {
        return;
    };
    let severity = match misreading {
        Misreading::LostListing | Misreading::ReplacedTable => Error,
        _ => Warning,
    };
    out.report(severity, problem.span, || match misreading {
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
        Misreading::LostListing => say("this throws away the jobs that `crontab -l` listed, so \
                                        the new crontab loses every other job")
        .help("keep them: filter with `grep -v`, without `-q`, and append with `>>`"),
        Misreading::ReplacedTable => say(
            "`crontab` replaces the whole table, so this drops the jobs that were installed above",
        )
        .help("install all lines at once, or put the output of `crontab -l` in front"),
        Misreading::NoPermission { resource } => say("nothing lets EventBridge call this \
                                                      function, so the rule fires and the \
                                                      function never runs")
        .help(format!(
            "add an `{resource}` for the principal `events.amazonaws.com`"
        )),
        Misreading::UnmatchedPatch { name } => say(format!(
            "no CronJob here is named `{}`, so the patch changes nothing",
            excerpt(name)
        ))
        .help("name the CronJob as its own file does"),
    });
}
