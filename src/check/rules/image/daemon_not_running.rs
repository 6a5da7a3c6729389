//! Nothing that can run the job's crontab is started, or stays.

use crate::check::rules::prelude::*;

pub fn job(job: &Job, out: &mut Reporter) {
    if !job.scheduler.has_cron_lines {
        return;
    }
    if let Some(why) = out
        .context
        .host_of(job.span.file)
        .and_then(|host| host.cron_is_off())
    {
        return out.refuse(job.span, || {
            say(format!("{why}, so no cron job runs on this host"))
                .help("unmask it if need be, and start it with `systemctl enable --now`")
        });
    }
    in_image(job, out);
}

/// A script in `cron.daily` needs the daemon as much as a line does.
pub fn script(job: &Job, out: &mut Reporter) {
    in_image(job, out);
}

fn in_image(job: &Job, out: &mut Reporter) {
    let title = job.dialect.title;
    let Some(image) = job.image() else {
        return;
    };
    let needs_root =
        job.dialect.daemons().all(|daemon| daemon.needs_root) && !image.daemon_is_raised;
    match (
        image.daemon_start,
        &image.user,
        image.foreign_start,
        image.starts_only,
    ) {
        (Some(start), Some((user, named_at)), ..) if needs_root => out.refuse(start, || {
            say(format!(
                "{title} is started as `{}`, and it runs jobs only as root",
                excerpt(user)
            ))
            .help("start this container as root, or use supercronic, which needs no rights")
            .related(*named_at, "the user")
            .related(job.span, "one of its jobs")
        }),
        (Some(_), ..) if let Some(start) = image.ends_after => out.refuse(start, || {
            say(
                "the daemon goes to the background and nothing follows, so the container ends at \
                 once",
            )
            .help(format!(
                "run `{} -f` as the last command",
                if job.dialect.name == "debian" {
                    "cron"
                } else {
                    "crond"
                }
            ))
            .related(job.span, "one of its jobs")
        }),
        (None, _, Some(start), _) => out.refuse(start, || {
            say("this image has no such command for cron, so no job in it ever runs")
                .help("start BusyBox's daemon with `crond -b`, or `crond -f` in the foreground")
                .related(job.span, "one of its jobs")
        }),
        (None, _, None, Some(start)) => out.report(Warning, start, || {
            let detail =
                say("the container starts no cron daemon, so the jobs in its image never run")
                    .help(format!(
                        "start `{} -f` here, or in a container of its own",
                        if job.dialect.name == "debian" {
                            "cron"
                        } else {
                            "crond"
                        }
                    ))
                    .related(job.span, "one of its jobs");
            image.build_start.into_iter().fold(detail, |detail, span| {
                detail.related(span, "what the build starts ends with this step")
            })
        }),
        _ => {}
    }
}
