use crate::rules::prelude::*;
use crate::schedule::daemon::Trust;

pub fn crontab(table: &Crontab, out: &mut Reporter) {
    let Some(span) = table.job_lines().next().map(|line| line.text.span).filter(|_| table.place != Place::Elsewhere)
    else {
        return;
    };
    let input = out.run.input(span.file);
    let (Some(host), Some(stat), Some(path)) = (out.run.host_of(span.file), input.stat, &input.live_path) else {
        return;
    };
    let root = host.stat("/etc").ok().flatten().map_or(0, |etc| etc.uid);
    let user = table.owner.map(|name| host.account(name).map_or(stat.uid, |account| account.uid));
    let Some(hurt) = hurt(table.dialect, |daemon| fault(daemon.trust, stat, root, user).is_some()) else { return };
    let Some((problem, repair)) = hurt.who.daemons().find_map(|daemon| fault(daemon.trust, stat, root, user)) else {
        return;
    };
    let jobs = prose::counted(out.jobs_in_file, "job");
    out.report(hurt.severity(Error), span, || {
        let help = if repair.is_empty() {
            "replace it with a plain copy".into()
        } else {
            format!("run `{repair} {}`", prose::shell_quoted(path))
        };
        say(format!("{problem}, so {} ignores this whole file with its {jobs}", hurt.who.title)).help(help)
    });
}

/// `root` is the owner of `/etc`, who stands for root in an image that an ordinary user unpacked.
fn fault(trust: Trust, stat: Stat, root: u32, user: Option<u32>) -> Option<(String, &'static str)> {
    let is_root = |uid| uid == 0 || uid == root;
    let mode = format!("its mode is {:04o}", stat.mode);
    match (trust, user) {
        (Trust::Unrecorded, _) => None,
        _ if !is_root(stat.uid) && (trust == Trust::RootOwnsAll || user != Some(stat.uid)) => {
            Some((format!("it belongs to user {}", stat.uid), "chown root"))
        }
        (Trust::RootOwnsAll, _) => None,
        (Trust::Debian, Some(_)) if stat.mode != 0o600 => Some((mode, "chmod 600")),
        (Trust::Debian, None) if stat.mode & 0o022 != 0 => Some((mode, "chmod 644")),
        (Trust::Cronie, _) if stat.mode & 0o533 != 0o400 => {
            Some((mode, if user.is_some() { "chmod 600" } else { "chmod 644" }))
        }
        (Trust::Debian, Some(_)) if stat.link_uid.is_some() => Some(("it is a symbolic link".into(), "")),
        (Trust::Debian, None) if stat.link_uid.is_some_and(|uid| !is_root(uid)) => {
            Some(("the link does not belong to root".into(), "chown -h root"))
        }
        _ if stat.links > 1 && (trust == Trust::Debian || user.is_some()) => {
            Some(("it has a second hard link".into(), ""))
        }
        _ => None,
    }
}

pub fn script(job: &Job, out: &mut Reporter) {
    let input = out.run.input(job.span.file);
    if let Some(path) = input
        .live_path
        .as_ref()
        .filter(|_| input.stat.is_some_and(|stat| stat.mode & 0o111 == 0) && input.source.text.starts_with("#!"))
    {
        out.report(Error, job.span, || {
            say("the script is not executable, so run-parts silently skips it")
                .help(format!("run `chmod +x {}`", prose::shell_quoted(path)))
        });
    }
}
