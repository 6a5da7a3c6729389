//! The hook, CI and any number of threads give one answer.

use crate::support::*;

#[test]
fn naming_every_file_in_any_order_equals_naming_the_directory() {
    let projects = cases("deployed")
        .into_iter()
        .map(|case| case["files"].clone())
        .chain(
            cases("reports")
                .into_iter()
                .map(|case| case["broken"].clone()),
        );
    for files in projects {
        let tree = Tree::of(pairs(&files).chain([
            (&".git/HEAD".to_owned(), ""),
            (&"CODEOWNERS".to_owned(), "* @ops\n"),
        ]));
        let mut names = Vec::from_iter(
            pairs(&files)
                .map(|(name, _)| name.as_str())
                .chain(["CODEOWNERS"]),
        );
        let said = |line: &str| tree.run(&format!("--format short {line}")).out;
        let whole = said("--threads 1");
        let by_name = said(&format!("--threads 3 {}", names.join(" ")));
        names.reverse();
        assert_eq!(
            [&by_name, &said(&names.join(" "))],
            [&whole; 2],
            "{names:?}"
        );
    }
}

#[test]
fn the_output_does_not_depend_on_the_threads() {
    let table = |host: usize| {
        String::from_iter(
            (0..12).map(|job| format!("{} 4 * * * root ./job{job} +%F\n", (host + job) % 61)),
        )
    };
    let tree = Tree::of((0..300).map(|host| (format!("host{host}/etc/cron.d/jobs"), table(host))));
    for command in ["--format json", "", "list"] {
        let [one, many] =
            [1, 7].map(|threads| tree.run(&format!("{command} --threads {threads}")).out);
        assert!(one == many && !one.is_empty(), "{command}");
    }
}

#[test]
fn a_long_crontab_is_read_alike_on_any_number_of_threads() {
    let line = |job: usize| match job % 500 {
        0 => format!(
            "CRON_TZ={}\n",
            ["Europe/Berlin", "Asia/Tokyo"][job / 500 % 2]
        ),
        1 => "7 4 * * /bin/short\n".into(),
        _ => format!("{} 2 * * * /bin/job{job}\n", job % 61),
    };
    let tree = Tree::of([("crontab", String::from_iter((0..6_500).map(line)))]);
    let [one, many] =
        [1, 3].map(|threads| tree.json(&format!("--dialect cronie --threads {threads}")));
    assert!(one == many && items(&one["jobs"]).len() == 6_487);
}

#[test]
fn a_file_selects_the_jobs_that_it_feeds() {
    let template = cronjob("schedule: {{ .Values.at }}");
    let chart = [
        ("c/Chart.yaml", "name: c\n"),
        ("c/values.yaml", "at: 61 4 * * *\n"),
        ("c/templates/job.yaml", &template),
    ];
    let tree = Tree::of(chart.into_iter().chain([
        (".git/HEAD", ""),
        ("crontab", FRIDAY_13TH),
        ("limits.conf", "* soft nofile 1024\n"),
    ]));
    assert_eq!(
        [
            tree.faults("c/values.yaml"),
            tree.faults("c/templates/job.yaml")
        ],
        [["invalid-schedule"]; 2]
    );
    assert!(tree.run("limits.conf").out.contains("`--kind user`"));
}

#[test]
fn a_job_that_does_not_run_has_no_start_in_any_command() {
    let tree = Tree::of([
        ("etc/cron.d/a.conf", "0 * * * * root /bin/a\n"),
        ("job.yaml", &cronjob("schedule: 0 * * * *\nsuspend: true")),
    ]);
    let jobs = tree.json("list --dialect debian")["jobs"].take();
    assert_eq!(
        (column(&jobs, "state"), column(&jobs, "next")),
        (
            vec!["inactive".into(), "rejected".into()],
            vec!["null".into(); 2]
        )
    );
    assert_eq!(tree.json("fleet --dialect debian")["starts_per_day"], 0.0);
    assert!(items(&tree.json("simulate --dialect debian")["events"]).is_empty());
}
