//! An edit changes its own jobs and nothing else, through every deploy tool.

use crate::support::*;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use std::collections::BTreeMap;

type Files = Vec<(&'static str, String)>;

const FIX: &str = "--fix --unsafe-fixes";

#[derive(Debug, Clone, Copy, PartialEq)]
enum Tool {
    Helm,
    Kustomize,
    Ansible,
    Puppet,
    Chef,
    Salt,
    Terraform,
    Docker,
}

const TOOLS: [Tool; 8] = [
    Tool::Helm,
    Tool::Kustomize,
    Tool::Ansible,
    Tool::Puppet,
    Tool::Chef,
    Tool::Salt,
    Tool::Terraform,
    Tool::Docker,
];

/// Where the `*` of the faulty job `first` is written, and what else reads it there.
#[derive(Debug, Clone, Copy, PartialEq)]
enum Star {
    Inline,
    OwnVariable,
    /// The healthy job `second` runs in every hour because of it.
    SharedWithJob,
    /// Code that is no job uses it, in a branch that never runs.
    SharedWithCode,
}

/// The job `first` runs in every minute of one hour, and `second` at minute 7 of every hour.
fn project(tool: Tool, star: Star, hour: u32) -> Files {
    let choose = |inline: &str, variable: &str| {
        let minute = if star == Star::Inline {
            inline
        } else {
            variable
        };
        let every_hour = if star == Star::SharedWithJob {
            variable
        } else {
            inline
        };
        (minute.to_owned(), every_hour.to_owned())
    };
    let other_code = |code: &str| {
        if star == Star::SharedWithCode {
            code.to_owned()
        } else {
            String::new()
        }
    };
    let cronjobs = |(minute, every_hour): (String, String)| {
        let first = cronjob_named("first", &format!("schedule: \"{minute} {hour} * * *\""), "");
        format!(
            "{first}---\n{}",
            cronjob_named("second", &format!("schedule: \"7 {every_hour} * * *\""), "")
        )
    };
    match tool {
        Tool::Helm => {
            let other = other_code("{{- if false }}\nhosts: {{ .Values.every }}\n{{- end }}\n");
            chart(
                "every: \"*\"\n",
                &(cronjobs(choose("*", "{{ .Values.every }}")) + &other),
            )
        }
        Tool::Kustomize => {
            let copy = "replacements:\n  - source: {kind: CronJob, name: first, fieldPath: spec.schedule}\n    \
                        targets: [{select: {kind: ConfigMap}, fieldPaths: [data.when]}]\n";
            let copy = if matches!(star, Star::SharedWithJob | Star::SharedWithCode) {
                copy
            } else {
                ""
            };
            let kustomization = format!("resources: [jobs.yaml]\nnamespace: app\n{copy}");
            vec![
                ("jobs.yaml", cronjobs(choose("*", "*"))),
                ("kustomization.yaml", kustomization),
            ]
        }
        Tool::Ansible => {
            let (minute, every_hour) = choose("*", "{{ every }}");
            let tasks = format!(
                "- cron: {{name: first, minute: '{minute}', hour: '{hour}', job: /bin/first}}\n\
                 - cron: {{name: second, minute: '7', hour: '{every_hour}', job: /bin/second}}\n"
            );
            let template = other_code("allow {{ every }}\n");
            vec![
                ("site.yml", playbook("every: '*'", &tasks)),
                ("templates/allow.j2", template),
            ]
        }
        Tool::Puppet => {
            let (minute, every_hour) = choose("'*'", "$every");
            let code = format!(
                "$every = '*'\ncron {{ first: minute => {minute}, hour => {hour}, command => '/bin/first' }}\n\
                 cron {{ second: minute => 7, hour => {every_hour}, command => '/bin/second' }}\n"
            );
            vec![(
                "manifests/site.pp",
                code + &other_code("if false { notify { $every: } }\n"),
            )]
        }
        Tool::Chef => {
            let (minute, every_hour) = choose("'*'", "node['app']['every']");
            let code = format!(
                "cron 'first' do\n  minute {minute}\n  hour '{hour}'\n  command '/bin/first'\nend\n\
                 cron 'second' do\n  minute '7'\n  hour {every_hour}\n  command '/bin/second'\nend\n"
            );
            vec![
                ("app/metadata.rb", "name 'app'\n".into()),
                (
                    "app/attributes/default.rb",
                    "default['app']['every'] = '*'\n".into(),
                ),
                ("app/recipes/default.rb", code),
                (
                    "app/templates/allow.erb",
                    other_code("allow <%= node['app']['every'] %>\n"),
                ),
            ]
        }
        Tool::Salt => {
            let (minute, every_hour) = choose("*", "{{ every }}");
            let states = format!(
                "{{% set every = '*' %}}\n/bin/first:\n  cron.present:\n    - minute: '{minute}'\n    - hour: {hour}\n\
                 /bin/second:\n  cron.present:\n    - minute: 7\n    - hour: '{every_hour}'\n"
            );
            vec![(
                "salt/jobs.sls",
                states + &other_code("{% if false %}# {{ every }}{% endif %}\n"),
            )]
        }
        Tool::Terraform => {
            let (minute, every_hour) = choose("*", "${local.every}");
            let job = |name: &str, schedule: String| {
                format!(
                    "resource \"google_cloud_scheduler_job\" \"{name}\" {{\n  name = \"{name}\"\n  schedule = \"{schedule}\"\n}}\n"
                )
            };
            let jobs = job("first", format!("{minute} {hour} * * *"))
                + &job("second", format!("7 {every_hour} * * *"));
            let other = other_code("output \"allowed\" {\n  value = local.every\n}\n");
            vec![
                ("main.tf", format!("locals {{\n  every = \"*\"\n}}\n{jobs}")),
                ("outputs.tf", other),
            ]
        }
        Tool::Docker => {
            let (minute, every_hour) = choose("*", "$EVERY");
            let lines = format!(
                "ENV EVERY=*\nRUN echo \"{minute} {hour} * * * root /bin/first\" > /etc/cron.d/first\n\
                 RUN echo \"7 {every_hour} * * * root /bin/second\" > /etc/cron.d/second"
            );
            vec![("Dockerfile", dockerfile(&lines))]
        }
    }
}

/// By the job's name.
fn schedules(tree: &Tree) -> BTreeMap<String, String> {
    let report = tree.json("");
    let name = |job: &serde_json::Value| {
        if job.to_string().contains("\"second\"") || job.to_string().contains("/second") {
            "second"
        } else {
            "first"
        }
    };
    items(&report["jobs"])
        .iter()
        .map(|job| (name(job).into(), text(&job["schedule"]).into()))
        .collect()
}

fn texts(tree: &Tree, files: &Files) -> Vec<String> {
    files.iter().map(|(path, _)| tree.read(path)).collect()
}

#[test]
fn a_literal_is_edited_if_and_only_if_its_job_owns_it() {
    for tool in TOOLS {
        for star in [
            Star::Inline,
            Star::OwnVariable,
            Star::SharedWithJob,
            Star::SharedWithCode,
        ] {
            let files = project(tool, star, 5);
            let tree = Tree::of(files.clone());
            assert!(
                tree.faults("").contains(&"wildcard-minute".into()),
                "{tool:?} {star:?}"
            );
            let is_offered = tree
                .findings("--select wildcard-minute")
                .iter()
                .any(|finding| !finding["fix"].is_null());
            tree.run(FIX);
            // Every program in an image gets its `ENV`.
            let is_owned =
                star == Star::Inline || (star == Star::OwnVariable && tool != Tool::Docker);
            let expected = [
                ("first", if is_owned { "0 5 * * *" } else { "* 5 * * *" }),
                ("second", "7 * * * *"),
            ];
            assert_eq!(
                schedules(&tree),
                expected
                    .map(|(name, when)| (name.into(), when.into()))
                    .into(),
                "{tool:?} {star:?}"
            );
            assert_eq!(is_offered, is_owned, "{tool:?} {star:?}");
        }
    }
}

proptest! {
    #![proptest_config(Config { cases: 60, rng_seed: RngSeed::Fixed(19), failure_persistence: None, ..Config::default() })]

    #[test]
    fn any_accepted_edit_changes_only_its_jobs(
        tool in prop::sample::select(&TOOLS[..]),
        star in prop::sample::select(&[Star::Inline, Star::OwnVariable, Star::SharedWithJob, Star::SharedWithCode][..]),
        hour in 0..24u32,
        has_crlf: bool,
        command in prop::sample::select(&[FIX, "--fix", "--fix --unsafe-fixes --profile strict", "fleet --spread --write"][..]),
    ) {
        let mut files = project(tool, star, hour);
        if has_crlf && tool != Tool::Docker {
            files.iter_mut().for_each(|(_, text)| *text = text.replace('\n', "\r\n"));
        }
        let tree = Tree::of(files.clone());
        let errors = tree.findings("--min-severity error").len();
        prop_assert!(tree.run(command).status < 2);
        let after = schedules(&tree);
        prop_assert!(after["second"].ends_with(" * * * *"));
        prop_assert_eq!(after["first"].split_once(' ').unwrap().1, format!("{hour} * * *"));
        prop_assert!(tree.findings("--min-severity error").len() <= errors);
        if matches!(star, Star::SharedWithJob | Star::SharedWithCode) {
            prop_assert!(after["first"].starts_with("* "));
        }
        let once = texts(&tree, &files);
        tree.run(command);
        prop_assert_eq!(texts(&tree, &files), once);
    }
}

/// The first file after `--fix --unsafe-fixes` with more options.
fn fixed(files: Files, options: &str) -> String {
    let tree = Tree::of(files.clone());
    assert!(tree.run(&format!("{FIX} {options}")).status < 2);
    tree.read(files[0].0)
}

#[test]
fn a_fix_that_its_language_would_read_otherwise_is_not_made() {
    let cases = [
        (
            "site.yml",
            playbook("", "- cron: name=a minute=*/5 job=/usr/bin/dump"),
        ),
        (
            "site.yml",
            playbook(
                "",
                "- cron:\n    name: a\n    minute: '1'\n    job: \"{{ 'curl http://x/a?b=1&c=2' }}\"",
            ),
        ),
        (
            "site.yml",
            playbook(
                "",
                "- cron: {name: '{{ item }}', minute: '*/5', job: '/bin/a {{ item }}'}\n  loop: [a, b]",
            ),
        ),
        (
            "Dockerfile",
            dockerfile("ENV C=/bin/a\nRUN echo \"*/5 * * * * root $C\" > /etc/cron.d/a"),
        ),
        (
            "Dockerfile",
            dockerfile("RUN printf '1 5 * * * root /bin/a > /x/$(date +%%F)\\n' > /etc/cron.d/a"),
        ),
        (
            "Dockerfile",
            dockerfile(
                r#"RUN ["sh", "-c", "echo '1 5 * * * root date +%F > /x/a' > /etc/cron.d/a"]"#,
            ),
        ),
    ];
    for (path, text) in cases {
        let options = "--select missing-lock,unescaped-percent,unquoted-metacharacter";
        assert_eq!(fixed(vec![(path, text.clone())], options), text);
    }
}

#[test]
fn a_fix_is_spelt_for_the_language_that_it_lies_in() {
    let recipe =
        "cron 'a' do\n  minute '1'\n  command <<~TEXT.strip\n    date +%F > /x/a\n  TEXT\nend\n";
    let cookbook = vec![
        ("app/recipes/default.rb", recipe.into()),
        ("app/metadata.rb", "name 'app'\n".into()),
    ];
    assert!(fixed(cookbook, "").contains(r"date +\\%F"));
    let tasks = playbook(
        "directory: /srv/app",
        "- cron: {name: a, minute: '*/5', job: '{{ directory }}/bin/poll'}",
    );
    let after = fixed(vec![("site.yml", tasks)], "--select missing-timeout");
    assert!(
        after.contains("directory: /srv/app\n")
            && after.contains("'timeout 1h {{ directory }}/bin/poll'"),
        "{after}"
    );
}

#[test]
fn no_key_is_added_that_the_template_may_write_itself() {
    let optional = "{{- with .Values.zone }}\ntimeZone: {{ . }}\n{{- end }}\nschedule: '0 3 * * *'";
    let mut files = chart("zone: ''\n", &cronjob_named("a", optional, ""));
    files.rotate_right(1);
    assert!(!fixed(files, "--select missing-time-zone").contains("Etc/UTC"));
}

#[test]
fn advice_is_applied_only_on_request_and_never_stops_a_working_job() {
    let cases = [
        (
            "",
            "*/5 * * * * root /opt/poll\n",
            "*/5 * * * * root /opt/poll\n",
        ),
        (
            "--select missing-timeout",
            "*/5 * * * * root /opt/poll\n",
            "*/5 * * * * root timeout 1h /opt/poll\n",
        ),
        (
            "--select missing-timeout",
            "*/5 * * * * mon sudo /opt/poll\n",
            "*/5 * * * * mon sudo /opt/poll\n",
        ),
        (
            "--select missing-timeout",
            "PATH=/opt/bin\n*/5 * * * * root poll\n",
            "PATH=/opt/bin\n*/5 * * * * root /usr/bin/timeout 1h poll\n",
        ),
        (
            "--profile strict --dialect macos",
            "*/5 * * * * root /opt/poll\n",
            "*/5 * * * * root /opt/poll\n",
        ),
        (
            "--profile strict",
            "* * * * * web /opt/dispatch\n",
            "* * * * * web /opt/dispatch\n",
        ),
        (
            "--profile strict",
            "*/5 * * * * web php artisan schedule:run\n",
            "*/5 * * * * web php artisan schedule:run\n",
        ),
    ];
    for (options, before, after) in cases {
        assert_eq!(
            fixed(vec![("cron.d/a", before.into())], options),
            after,
            "{options}"
        );
    }
    let locked = fixed(
        vec![("cron.d/a", "*/5 * * * * root /opt/poll\n".into())],
        "--select missing-lock",
    );
    assert!(locked.contains(" flock -n -o /run/lock/poll-"), "{locked}");
}

#[test]
fn spreading_moves_only_what_each_job_owns() {
    let job = |name: &str, minute: &str, hour: &str| {
        format!("cron {{ {name}: minute => {minute}, hour => {hour}, command => '/bin/{name}' }}\n")
    };
    let code = [
        "$m = 0\n".into(),
        job("a", "0", "3"),
        job("b", "0", "3"),
        job("c", "$m", "3"),
        job("d", "30", "$m"),
    ];
    let tree = Tree::of([("manifests/site.pp", code.concat())]);
    assert_eq!(tree.json("fleet --spread --write")["peak_after"], 1);
    assert!(tree.read("manifests/site.pp").starts_with("$m = 0\n"));
}
