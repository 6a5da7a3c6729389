use crate::rules::prelude::*;

fn usual_directory(name: &str) -> Option<&'static str> {
    match name {
        "service" | "reboot" | "shutdown" | "poweroff" | "logrotate" | "iptables" | "ip6tables" | "iptables-save"
        | "ipset" | "nft" | "sysctl" | "fstrim" | "ifconfig" | "ifup" | "ifdown" | "nginx" | "apachectl"
        | "apache2ctl" | "ntpdate" | "hwclock" | "smartctl" | "hdparm" | "mdadm" | "zfs" | "zpool" | "lvcreate"
        | "swapoff" | "runuser" | "chroot" | "sendmail" | "postfix" | "ufw" | "rndc" | "tmpreaper" => Some("/usr/sbin"),
        "aws" | "composer" | "docker-compose" | "wp" | "drush" | "kubectl" | "helm" | "pm2" | "poetry" | "pipenv"
        | "cronlint" => Some("/usr/local/bin"),
        _ => None,
    }
}

pub fn job(job: &Job, out: &mut Reporter) {
    // On a whole system `missing-program` looks for the program itself.
    let Some(command) = job
        .commands
        .first()
        .filter(|_| job.format.is_cron_line() && out.run.host_of(job.span.file).is_none_or(|host| !host.is_complete()))
    else {
        return;
    };
    for call in command.calls.iter().filter(|call| call.wrapped_by().all(|(_, words)| words[0].name() != "sudo")) {
        let Some((word, directory)) = call.started().find_map(|word| Some((word, usual_directory(word.raw())?))) else {
            continue;
        };
        let lacks = |path: &str| {
            !path.split(':').any(|entry| entry == directory || Some(entry) == directory.strip_prefix("/usr"))
        };
        let affected =
            hurt(job.dialect, |daemon| job.path.map(|path| path.value).or(daemon.default_path).is_some_and(lacks));
        let Some(hurt) = affected.filter(|_| !job.may_change_path() && !job.path.is_some_and(Text::is_placeholder))
        else {
            continue;
        };
        out.report(if directory == "/usr/sbin" { hurt.severity(Warning) } else { Note }, word.span(), || {
            say(format!(
                "`{}` usually lives in {directory}, which is not on this job's `PATH` with {}",
                word.raw(),
                hurt.who.title
            ))
            .help(format!("write `{directory}/{}`, or set `PATH=` above the job", word.raw()))
        });
    }
}
