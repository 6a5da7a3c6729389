//! Root runs a file that somebody else can change. Whoever owns `/etc` stands for root, since a copy of a host
//! belongs to the one who made it.

use crate::check::rules::prelude::*;

pub fn job(job: &Job, out: &mut Reporter) {
    if out.context.host_of(job.span.file).is_none()
        || job.is_switched_off()
        || job.work.user.is_none_or(|user| user.value != "root")
    {
        return;
    }
    let mut directory = None;
    let calls = job
        .calls()
        .filter(|call| !call.has_wrapper(Role::Switch) && !call.has_wrapper(Role::Container));
    for call in calls.take_while(|call| !matches!(call.name, "su" | "runuser")) {
        let operand = call.arguments().first();
        if call.name == "cd" {
            directory = operand.and_then(Word::literal);
        }
        let sourced = match call.name {
            "." | "source" => operand,
            _ => None,
        };
        for word in call.started().chain(call.script()).chain(sourced) {
            match (word.literal(), &directory) {
                (Some(name), _) if name.starts_with('/') => judge(&name, word.span(), out),
                (Some(name), Some(directory))
                    if name.contains('/') && directory.starts_with('/') =>
                {
                    judge(&crate::text::path::join(directory, &name), word.span(), out)
                }
                _ => {}
            }
        }
    }
}

pub fn script(job: &Job, out: &mut Reporter) {
    if let Some(path) = job.input.host_path()
        && job.is_active()
    {
        judge(path, job.span, out);
    }
}

fn judge(path: &str, span: Span, out: &mut Reporter) {
    let Some(host) = out.context.host_of(span.file) else {
        return;
    };
    let (Ok(Some(stat)), Ok(Some(etc))) = (host.stat(path), host.stat("/etc")) else {
        return;
    };
    let who = match stat {
        Stat { is_dir: true, .. } => return,
        _ if stat.mode & 0o002 != 0 => "every user".into(),
        _ if stat.uid != 0 && stat.uid != etc.uid => format!("user {}", stat.uid),
        _ if stat.mode & 0o020 != 0 && stat.gid != 0 && stat.gid != etc.gid => {
            format!("group {}", stat.gid)
        }
        _ => return,
    };
    let quoted = prose::shell_quoted(path);
    out.report(Warning, span, || {
        say(format!(
            "root runs `{}`, which {who} can change",
            excerpt(path)
        ))
        .help(format!("run `chown root {quoted} && chmod go-w {quoted}`"))
    });
}
