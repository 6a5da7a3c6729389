//! Properties of fixes, on files that are put together from faulty parts.

use super::schedules::expression;
use super::{NOW, seeded};
use crate::check::Depth;
use crate::check::analysis::{Arenas, Keep, analyze};
use crate::check::edit::fixes::{self, Wanted};
use crate::model::{Settings, Severity};
use crate::read::Project;
use crate::schedule::Dialect;
use proptest::prelude::*;
use proptest::sample::{select, subsequence};

const COMMANDS: &[&str] = &[
    "/bin/a",
    "/bin/b +%F-%H",
    "cd /srv && ./c &> /tmp/log",
    "source /etc/profile; /bin/d",
    "curl https://example.org/?a=1&b=2",
    "flock -n /run/e /bin/e 'caf\u{e9}'",
    "docker exec -it app f",
];
const VARIABLES: &[&str] = &[
    "",
    "MAILTO=",
    "export A=1",
    "MAILTO=a@example.org, b@example.org",
    "\u{feff}# note",
];
const FIELDS: &[&str] = &[
    "backoffLimit: 2",
    "timezone: Asia/Tokyo",
    "concurrencyPolicy: Forbid",
    "suspend: true",
];
const KEYS: &[&str] = &[
    "Persistant=true",
    "OnCalendar=*:0/7",
    "OnUnitActiveSec=5M",
    "OnCalendar=*:*:0/10",
    "OnCalendar=weekly",
];

fn crontab() -> impl Strategy<Value = (&'static str, String)> {
    let line = (select(VARIABLES), expression(), select(COMMANDS))
        .prop_map(|(above, when, what)| format!("{above}\n{when} {what}"));
    (
        prop::collection::vec(line, 1..4),
        select(&["\n", "\r\n"][..]),
        select(&["", "\n"][..]),
    )
        .prop_map(|(lines, ending, last)| {
            ("crontab", (lines.join("\n") + last).replace('\n', ending))
        })
}

fn manifest() -> impl Strategy<Value = (&'static str, String)> {
    (select(&["", "CRON_TZ=Asia/Tokyo "][..]), expression(), subsequence(FIELDS, 0..3)).prop_map(
        |(zone, when, fields)| {
            let fields: String = fields.iter().map(|field| format!("  {field}\n")).collect();
            let head = "apiVersion: batch/v1\nkind: CronJob\nmetadata: {name: a}\nspec:\n";
            let pod = "{spec: {restartPolicy: Never, containers: [{name: a, image: a}]}}";
            (
                "job.yaml",
                format!(
                    "{head}  schedule: \"{zone}{when}\"\n{fields}  jobTemplate:\n    spec:\n      template: {pod}\n"
                ),
            )
        },
    )
}

fn timer() -> impl Strategy<Value = (&'static str, String)> {
    subsequence(KEYS, 1..4).prop_map(|keys| {
        (
            "job.timer",
            format!(
                "[Timer]\n{}\n[Install]\nWantedBy=timer.target\n",
                keys.join("\n")
            ),
        )
    })
}

/// The number of errors, and each job's fate, command and first starts.
fn judge(project: &Project, settings: &Settings) -> (usize, Vec<String>) {
    let mut arenas = Arenas::default();
    let analysis = analyze(project, settings, &mut arenas, Depth::Full, Keep::Outline);
    let behaviour = |job: &crate::model::Job| {
        let starts = Vec::from_iter(
            job.timings()
                .flat_map(|timing| timing.starts(NOW).take(20).map(|start| start.at)),
        );
        format!(
            "{} {:?} {starts:?}",
            job.fate.name(),
            job.work.written.map(|command| command.value)
        )
    };
    let starts = analysis.jobs.iter().map(behaviour).collect();
    (
        analysis
            .findings
            .iter()
            .filter(|finding| finding.severity == Severity::Error)
            .count(),
        starts,
    )
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn fixes_converge_add_no_error_and_keep_start_times_when_safe(
        (path, text) in prop_oneof![3 => crontab(), 1 => manifest(), 1 => timer()],
        daemon in select(&["debian", "cronie", "vixie", "busybox"][..]),
        with_unsafe: bool,
    ) {
        let mut settings = Settings::new(NOW);
        settings.flags.dialect = Dialect::named(daemon).ok();
        let mut project = Project::in_memory(&[(path, text.as_bytes())], &settings);
        let (errors, starts) = judge(&project, &settings);
        let wanted = if with_unsafe { Wanted::WithAdvice } else { Wanted::Safe };
        fixes::apply(&mut project, &settings, wanted);
        let (errors_after, starts_after) = judge(&project, &settings);
        prop_assert!(errors_after <= errors, "{}", project.tree.source(0).text);
        prop_assert!(with_unsafe || starts == starts_after);
        prop_assert!(fixes::apply(&mut project, &settings, wanted).files.is_empty());
    }
}
