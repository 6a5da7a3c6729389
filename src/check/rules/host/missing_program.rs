use crate::check::rules::prelude::*;
use crate::text::path;

const SYSTEM_PATH: &str = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin";

/// The calls that run whatever the host holds: those in front of the first test.
pub fn unguarded<'j, 'a>(job: &'j Job<'a>) -> impl Iterator<Item = &'j Call<'a>> {
    let is_judged = |command: &&Command| {
        !command.nested
            && !command.may_fail
            && !job.is_switched_off()
            && !job.work.has_own_root
            && job.condition != Condition::EachRun
    };
    let calls = |command: &'j Command<'a>| {
        command
            .calls
            .iter()
            .take_while(|call| !call.is_test())
            .take(if command.launch == Launch::Direct {
                1
            } else {
                32
            })
    };
    job.work.commands.iter().filter(is_judged).flat_map(calls)
}

/// The job's account, unless it is root or the call runs as somebody else.
pub fn ordinary_account<'h>(job: &Job, call: &Call, host: &'h dyn Host) -> Option<&'h Account> {
    host.account(job.work.user?.value).filter(|account| {
        account.uid != 0 && job.scheduler.has_cron_lines && !call.has_wrapper(Role::Switch)
    })
}

/// A fault in the job's only work is its fate. A part of a system may lack what the whole has.
pub fn report_failure(
    job: &Job,
    call: &Call,
    host: &dyn Host,
    span: Span,
    detail: Detail,
    out: &mut Reporter,
) {
    let is_all = job
        .calls()
        .filter(|other| other.is_work())
        .all(|other| std::ptr::eq(other, call))
        && (call.is_work() || call.operator() == "&&");
    if is_all && host.is_complete() {
        out.refuse(span, || detail)
    } else {
        out.report(Warning, span, || detail)
    }
}

pub fn job(job: &Job, out: &mut Reporter) {
    let Some(host) = out.context.host_of(job.span.file) else {
        return;
    };
    let mut directory = job
        .work
        .directory
        .map(|directory| directory.value.to_owned())
        .filter(|directory| directory.starts_with('/'));
    for call in unguarded(job) {
        if call.name == "cd" {
            directory = call
                .arguments()
                .first()
                .and_then(Word::literal)
                .filter(|name| name.starts_with('/') && !host.lacks(name))
                .map(Into::into);
        }
        let script = call
            .script()
            .filter(|word| !call.has_wrapper(Role::Container) && word.raw().contains('/'));
        for (word, is_started) in call
            .started()
            .map(|word| (word, true))
            .chain(script.map(|word| (word, false)))
        {
            let Some(name) = word
                .literal()
                .filter(|name| !programs::is(name, Trait::Builtin) && name != "-c")
            else {
                continue;
            };
            let found = match (name.contains('/'), &directory) {
                (false, _) => search(job, call, host, &name),
                _ if name.starts_with('/') => {
                    inspect(&name, is_started, ordinary_account(job, call, host), host)
                }
                (_, Some(directory)) => inspect(
                    &path::join(directory, &name),
                    is_started,
                    ordinary_account(job, call, host),
                    host,
                ),
                _ => None,
            };
            if let Some((problem, help)) = found {
                report_failure(
                    job,
                    call,
                    host,
                    word.span(),
                    say(format!(
                        "`{}` {problem}, so the job fails each time",
                        excerpt(&name)
                    ))
                    .help(help),
                    out,
                );
            }
        }
    }
}

fn search(job: &Job, call: &Call, host: &dyn Host, name: &str) -> Option<(String, String)> {
    let default = job
        .dialect
        .daemons()
        .filter_map(|daemon| daemon.default_path)
        .last();
    // systemd looks for the program before it sets the unit's `PATH`, which only a wrapper then uses.
    let is_first_word =
        !job.scheduler.has_cron_lines && call.words.first().is_some_and(|word| word.raw() == name);
    let given = if is_first_word {
        job.work.search_path
    } else {
        job.work.variable("PATH").or(job.work.search_path)
    };
    let default = if job.scheduler.has_cron_lines {
        default
    } else {
        None
    };
    let own = given
        .map(|path| path.value)
        .or(default)
        .unwrap_or(SYSTEM_PATH);
    let find = |path: &str| {
        path.split(':')
            .map(|directory| format!("{directory}/{name}"))
            .find(|file| !host.lacks(file))
    };
    let can_search = host.is_complete()
        && !job.may_change_path()
        && !own.contains(['$', '~'])
        && !call.has_wrapper(Role::Switch);
    (can_search && find(own).is_none()).then(|| match find(SYSTEM_PATH) {
        Some(file) => (
            format!("is not on this job's `PATH`, which is {own}"),
            format!("write `{file}`"),
        ),
        None => (
            "is not installed".into(),
            "install it, or remove the job".into(),
        ),
    })
}

fn inspect(
    file: &str,
    is_started: bool,
    account: Option<&Account>,
    host: &dyn Host,
) -> Option<(String, String)> {
    let quoted = prose::shell_quoted(file);
    Some(match (host.stat(file).ok()?, account) {
        (None, _) => (
            "does not exist".into(),
            "correct the path, or guard the job with `test -x`".into(),
        ),
        (Some(stat), _) if is_started && (stat.is_dir || stat.mode & 0o111 == 0) => (
            "is not executable".into(),
            format!("run `chmod +x {quoted}`"),
        ),
        (Some(stat), Some(account)) if !account.may(if is_started { 0o1 } else { 0o4 }, stat) => (
            format!(
                "is closed to `{}` by its mode {:04o}",
                account.name, stat.mode
            ),
            format!("run `chmod a+rx {quoted}`, or give the job to its owner"),
        ),
        _ => return None,
    })
}
