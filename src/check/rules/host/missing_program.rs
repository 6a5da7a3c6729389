use crate::check::rules::prelude::*;

const SYSTEM_PATH: &str = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin";

/// The calls that run whatever the host holds: those in front of the first test.
pub fn unguarded<'j, 'a>(job: &'j Job<'a>) -> impl Iterator<Item = &'j Call<'a>> {
    let commands = job
        .work
        .commands
        .iter()
        .filter(|command| !command.nested && !job.is_switched_off() && job.condition != Condition::EachRun);
    commands.flat_map(|command| {
        command.calls.iter().take_while(|call| !call.is_test()).take(if command.launch == Launch::Direct {
            1
        } else {
            32
        })
    })
}

pub fn job(job: &Job, out: &mut Reporter) {
    let Some(host) = out.context.host_of(job.span.file) else { return };
    let default = if job.scheduler.has_cron_lines {
        job.dialect.daemons().filter_map(|daemon| daemon.default_path).last()
    } else {
        None
    };
    let path = job.work.variable("PATH").map(|path| path.value).or(default).unwrap_or(SYSTEM_PATH);
    let can_search = host.is_complete() && !job.may_change_path() && !path.contains(['$', '~']);
    let find = |path: &str, name: &str| {
        path.split(':').map(|directory| format!("{directory}/{name}")).find(|file| !host.lacks(file))
    };
    for call in unguarded(job) {
        let changes_path = call.has_wrapper(Role::Switch);
        for (word, name) in call
            .started()
            .filter_map(|word| Some((word, word.literal()?)))
            .filter(|(_, name)| !programs::is(name, Trait::Builtin) && name != "-c")
        {
            let (problem, help) = match host.stat(&name) {
                _ if !name.contains('/') && can_search && !changes_path && find(path, &name).is_none() => {
                    match find(SYSTEM_PATH, &name) {
                        Some(file) => {
                            (format!("is not on this job's `PATH`, which is {path}"), format!("write `{file}`"))
                        }
                        None => ("is not installed".into(), "install it, or remove the job".into()),
                    }
                }
                _ if !name.starts_with('/') => continue,
                Ok(None) => ("does not exist".into(), "correct the path, or guard the job with `test -x`".into()),
                Ok(Some(stat)) if stat.is_dir || stat.mode & 0o111 == 0 => {
                    ("is not executable".into(), format!("run `chmod +x {}`", prose::shell_quoted(&name)))
                }
                _ => continue,
            };
            out.report(Warning, word.span(), || {
                say(format!("`{}` {problem}, so the job fails each time", excerpt(&name))).help(help)
            });
        }
    }
}
