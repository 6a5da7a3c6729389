//! Nothing outside a project is read or written, and no input is written over.

use crate::support::*;

const JOB: &str = "17 4 * * * root /bin/report\n";

/// A repository in `project`, and beside it files that hold a canary.
fn beside_secrets(files: &[(&str, String)]) -> Tree {
    let tree = Tree::of([
        ("outside/key", "CANARY\n"),
        (
            "outside/values.yaml",
            "when: CANARY\njob::command: CANARY\n",
        ),
        (
            "outside/cron.d/job",
            "MAILTO=a@example.org, b@example.org\n17 4 * * * root /bin/CANARY\n",
        ),
        ("project/.git/config", "token = CANARY\n"),
    ]);
    for (path, text) in files.iter() {
        tree.write(format!("project/{path}"), text);
    }
    tree
}

fn link(tree: &Tree, path: &str, target: &str) {
    tree.link(
        &format!("project/{path}"),
        tree.path(target).to_str().unwrap(),
    );
}

#[test]
fn a_link_that_leads_out_is_skipped_by_every_reader() {
    let hiera =
        "version: 5\ndefaults: {datadir: data}\nhierarchy: [{name: all, path: common.yaml}]\n";
    let cases = [
        (vec![], "cron.d/job", "outside/key"),
        (vec![], "cron.d/job", "project/.git/config"),
        (vec![], "cron.d", "outside/cron.d"),
        (vec![], "job.timer", "outside/key"),
        (
            chart("", &cronjob("schedule: {{ .Values.when | quote }}")),
            "values-live.yaml",
            "outside/values.yaml",
        ),
        (
            chart("", &cronjob("schedule: {{ .Files.Get \"when\" | quote }}")),
            "when",
            "outside/key",
        ),
        (
            vec![("Dockerfile", dockerfile("COPY jobs/ /etc/cron.d/"))],
            "jobs/job",
            "outside/key",
        ),
        (
            vec![(
                "site.yml",
                playbook("", "- cron: {name: a, minute: '1', job: '{{ when }}'}"),
            )],
            "group_vars/all.yml",
            "outside/values.yaml",
        ),
        (
            vec![
                (
                    "manifests/site.pp",
                    "cron { a: minute => 1, command => lookup('job::command') }".into(),
                ),
                ("hiera.yaml", hiera.into()),
            ],
            "data/common.yaml",
            "outside/values.yaml",
        ),
        (
            vec![("kustomization.yaml", "resources: [cron.yaml]\n".into())],
            "cron.yaml",
            "outside/values.yaml",
        ),
    ];
    for (files, path, target) in cases {
        let tree = beside_secrets(&files);
        link(&tree, path, target);
        for line in [
            "check project -v",
            "list project -v",
            &format!("check project/{path}"),
        ] {
            let answer = tree.run(line);
            assert!(
                !answer.out.contains("CANARY") && !answer.err.contains("CANARY"),
                "{path}: {answer:?}"
            );
        }
        assert_eq!(
            column(&tree.json("project")["skipped"], "path"),
            [format!("project/{path}")]
        );
    }
}

#[test]
fn no_fix_or_report_is_written_through_a_link_that_leads_out() {
    let tree = beside_secrets(&[]);
    let before = tree.read("outside/cron.d/job");
    link(&tree, "cron.d/job", "outside/cron.d/job");
    link(&tree, "report.txt", "outside/key");
    tree.run("project project/cron.d/job --fix --unsafe-fixes");
    assert_eq!(tree.run("project -o project/report.txt").status, 2);
    assert_eq!(
        (
            tree.read("outside/cron.d/job"),
            tree.read("outside/key").as_str()
        ),
        (before, "CANARY\n")
    );
}

#[test]
fn a_configuration_or_values_file_that_leads_out_is_refused() {
    for (path, option) in [
        ("cronlint.toml", ""),
        ("live.yaml", "--values project/live.yaml"),
    ] {
        let tree = beside_secrets(&[("cron.d/job", JOB.into())]);
        link(&tree, path, "outside/key");
        let answer = tree.run(&format!("project {option}"));
        assert!(
            answer.status == 2
                && answer.err.contains("leads out")
                && !answer.err.contains("CANARY"),
            "{answer:?}"
        );
    }
}

#[test]
fn links_within_a_project_and_a_project_behind_a_link_are_read() {
    let tree = beside_secrets(&[("shared/job.txt", JOB.into())]);
    link(&tree, "cron.d/job", "project/shared/job.txt");
    tree.link("alias", "project");
    assert!(column(&tree.json("alias")["jobs"], "path").contains(&"alias/cron.d/job".into()));
}

#[test]
fn a_report_is_not_written_over_anything_that_the_run_reads() {
    let tree = Tree::of([
        ("cron.d/job", "17 4 * * * root /srv/bin/report.sh\n"),
        ("srv/bin/report.sh", "#!/bin/sh\nreport\n"),
        ("cronlint.toml", "baseline = \"baseline.json\"\n"),
        ("baseline.json", "{\"version\": 1, \"findings\": []}"),
        (
            "syslog",
            "Sep 30 04:17:01 web CRON[1]: (root) CMD (/srv/bin/report.sh)\n",
        ),
        (
            "jobs.toml",
            "[[jobs]]\nname = \"a\"\ncron = \"* * * * *\"\n",
        ),
        (
            "main.tf",
            "variable \"when\" {}\nresource \"google_cloud_scheduler_job\" \"a\" { schedule = var.when }\n",
        ),
        ("terraform.tfvars.json", "{\"when\": \"17 4 * * *\"}"),
    ]);
    let runs = [
        ("check", "cron.d/job"),
        ("check", "srv/bin/report.sh"),
        ("check", "cronlint.toml"),
        ("check", "baseline.json"),
        ("check", "terraform.tfvars.json"),
        ("history --log syslog", "syslog"),
        ("simulate --jobs jobs.toml", "jobs.toml"),
    ];
    for (command, input) in runs {
        let before = tree.read(input);
        let answer = tree.run(&format!("{command} -o {input}"));
        assert!(
            answer.status == 2 && answer.err.contains("is an input"),
            "{input}: {answer:?}"
        );
        assert_eq!(tree.read(input), before);
    }
}

#[test]
fn a_report_takes_the_place_of_an_earlier_one() {
    let tree = Tree::of([("cron.d/job", JOB)]);
    for format in ["json", "sarif", "gitlab", "pretty"] {
        for _ in 0..2 {
            assert_eq!(
                tree.run(&format!("--format {format} -o {format}.json"))
                    .status,
                0,
                "{format}"
            );
        }
    }
}

#[test]
fn a_write_that_is_cut_short_leaves_no_file() {
    for arguments in [
        "-o report.txt",
        "--write-baseline accepted.json",
        "init",
        "migrate cron.d --to systemd --out-dir new",
    ] {
        let tree = Tree::of([("cron.d/job", JOB)]);
        let mut shell = std::process::Command::new("sh");
        shell.current_dir(tree.root()).args([
            "-c",
            &format!("ulimit -c 0; ulimit -f 0; \"$0\" {arguments}"),
        ]);
        assert_ne!(
            answer(shell.arg(env!("CARGO_BIN_EXE_cronlint")), "").status,
            0
        );
        assert_eq!(
            std::fs::read_dir(tree.root()).unwrap().count(),
            1,
            "{arguments}"
        );
    }
}
