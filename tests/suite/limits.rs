//! Input that must neither hang nor crash a run, nor hide the other files.

use crate::support::*;

#[test]
fn an_oversized_file_is_refused_and_the_others_are_judged() {
    let tree = Tree::of([("crontab", FRIDAY_13TH)]);
    std::fs::File::create(tree.path("big.cron"))
        .unwrap()
        .set_len((32 << 20) + 1)
        .unwrap();
    assert_eq!(tree.faults(""), ["unreadable-input", "day-rule-or"]);
}

#[test]
fn a_long_header_does_not_hide_the_jobs_and_endless_lines_are_refused() {
    assert_eq!(
        Tree::of([("crontab", "# note\n".repeat(9_000) + FRIDAY_13TH)]).faults(""),
        ["day-rule-or"]
    );
    assert_eq!(
        Tree::of([("crontab", "\n".repeat(2_000_001))]).faults(""),
        ["unreadable-input"]
    );
}

#[test]
fn a_document_that_is_read_in_part_says_so() {
    let items = "0, ".repeat(100_001);
    let tree = Tree::of([("set.yaml", format!("kind: Set\nof: [CronJob, {items}]"))]);
    assert_eq!(column(&tree.json("")["skipped"], "path"), ["set.yaml"]);
}

#[test]
fn pipes_devices_and_link_loops_do_not_hang() {
    let tree = Tree::of([("crontab", FRIDAY_13TH)]);
    assert!(
        std::process::Command::new("mkfifo")
            .arg(tree.path("cron.d/pipe"))
            .status()
            .unwrap()
            .success()
    );
    tree.link("cron.d/zero", "/dev/zero");
    tree.link("cron.d/loop", "loop");
    tree.link("again", ".");
    assert_eq!(
        tree.faults("")
            .iter()
            .filter(|rule| *rule == "day-rule-or")
            .count(),
        1
    );
}

#[test]
fn deep_nesting_is_refused_rather_than_followed() {
    let manifest = format!(
        "{}  extra: {}",
        cronjob("schedule: 17 4 * * *"),
        "[".repeat(50_000)
    );
    let tree = Tree::of([
        ("job.yaml", manifest),
        (
            "crontab",
            format!("17 4 * * * /bin/a {}\n", "$(".repeat(400)),
        ),
    ]);
    for file in ["crontab", "job.yaml"] {
        assert_eq!(tree.run(file).status, 1, "{file}");
    }
}

#[test]
fn windows_that_are_too_long_are_refused() {
    assert_eq!(ask("next --until 8000-01-01", "* * * * *").status, 2);
    assert_eq!(
        Tree::of([("crontab", FRIDAY_13TH)])
            .run("simulate --until 2090-01-01")
            .status,
        2
    );
}

#[test]
fn inputs_that_fuzzing_found_get_their_answer() {
    let read = |name: &str| std::fs::read(format!("{PROJECT}/tests/corpus/fuzzed/{name}")).unwrap();
    let answers: toml::Table = toml::from_slice(&read("answers.toml")).unwrap();
    assert_eq!(
        answers.len() + 1,
        std::fs::read_dir(format!("{PROJECT}/tests/corpus/fuzzed"))
            .unwrap()
            .count()
    );
    for (name, wanted) in &answers {
        let report = String::from_utf8(cronlint::lint_bytes(&[(name, &read(name))])).unwrap();
        assert!(
            report.contains(wanted.as_str().unwrap()),
            "{name}: {report}"
        );
    }
}

#[test]
fn evaluation_that_would_not_end_is_a_finding_and_the_rest_is_judged() {
    let chart = |template: &str| {
        vec![
            ("Chart.yaml", "name: app".to_owned()),
            (
                "templates/job.yaml",
                format!("{template}\n{}", cronjob("schedule: 17 4 * * *")),
            ),
        ]
    };
    let role = |task: &str| {
        vec![(
            "roles/a/tasks/main.yml",
            format!("- cron: {{name: a, job: \"{task}\"}}"),
        )]
    };
    let manifest = |code: &str| vec![("manifests/site.pp", code.to_owned())];
    let recipe = |code: &str| {
        vec![
            ("metadata.rb", String::new()),
            ("recipes/default.rb", format!("{code}\ncron 'a' do\nend\n")),
        ]
    };
    let doubling_patch = |n: u32| {
        format!(
            "  - target: {{kind: CronJob}}\n    patch: '[{{op: copy, from: /spec, path: /spec/a{n}}}]'\n"
        )
    };
    let projects = [
        chart(
            r#"{{ define "a" }}{{ include "a" . }}{{ include "a" . }}{{ end }}{{ include "a" . }}"#,
        ),
        chart("{{ range until 90000 }}{{ range until 90000 }}a{{ end }}{{ end }}"),
        chart(r#"{{ $a := "ab" }}{{ range until 64 }}{{ $a = printf "%s%s" $a $a }}{{ end }}"#),
        role("{% for a in range(90000) %}{% for b in range(90000) %}{% endfor %}a{% endfor %}"),
        manifest("define cron_a() { cron_a { [\"a${title}\", \"b${title}\"]: } }\ncron_a { 'a': }"),
        recipe("def again\n  again\n  again\nend\nagain"),
        vec![(
            "Dockerfile",
            dockerfile(&format!("ENV X=ab\n{}", "ENV X=$X$X\n".repeat(40))),
        )],
        vec![(
            "install.sh",
            format!("echo x > a\n{}crontab a\n", "cat a a > a\n".repeat(40)),
        )],
        vec![
            (
                "site.yml",
                playbook("", "- template: {src: a.j2, dest: /etc/cron.d/a}"),
            ),
            (
                "a.j2",
                format!("{{% if 0 %}}{}{{% endif %}}", "{% elif 0 %}".repeat(50_000)),
            ),
        ],
        vec![
            ("job.yaml", cronjob("schedule: 17 4 * * *")),
            (
                "kustomization.yaml",
                format!(
                    "resources: [job.yaml]\npatches:\n{}",
                    (0..40).map(doubling_patch).collect::<String>()
                ),
            ),
        ],
        vec![(
            "a.sls",
            "{% include 'a.sls' %}{% include 'a.sls' %}\na: cron.present\n".to_owned(),
        )],
    ];
    for files in projects {
        let tree = Tree::of(
            files
                .iter()
                .cloned()
                .chain([("crontab", FRIDAY_13TH.to_owned())]),
        );
        let faults = tree.faults("");
        assert!(
            ["unreadable-input", "day-rule-or"]
                .iter()
                .all(|rule| faults.contains(&(*rule).to_owned())),
            "{files:?}: {faults:?}"
        );
    }
}
