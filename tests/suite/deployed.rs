//! Small projects beside what the real deploy tools made of them, and failures whose cause lies beyond the job's line.

use crate::support::*;
use serde_json::Value;
use std::collections::BTreeSet;

fn schedules(jobs: impl Iterator<Item = Value>) -> Vec<String> {
    let mut all = Vec::from_iter(
        jobs.map(|job| Vec::from_iter(text(&job["schedule"]).split_whitespace()).join(" ")),
    );
    all.sort();
    all
}

#[test]
fn each_tool_gives_the_recorded_jobs() {
    for case in cases("deployed") {
        let values = case["values"]
            .as_str()
            .map_or(String::new(), |file| format!("--values {file}"));
        let tree = Tree::of(pairs(&case["files"]).chain([(&".git/HEAD".to_owned(), "")]));
        let report = tree.json(&format!(
            "--dialect cronie {values} {}",
            text(&case["path"])
        ));
        let is_deployed = |job: &Value| {
            job["form"] == case["form"]
                && job["state"] != "absent"
                && (job["form"] != "ansible" || job["state"] != "inactive")
        };
        assert_eq!(
            schedules(
                items(&report["jobs"])
                    .iter()
                    .filter(|job| is_deployed(job))
                    .cloned()
            ),
            schedules(items(&case["jobs"]).iter().cloned()),
            "{}",
            case["id"]
        );
        for recorded in items(&case["jobs"]) {
            let is_found = items(&report["jobs"])
                .iter()
                .any(|job| is_as_recorded(job, recorded));
            assert!(
                is_found,
                "{}: {recorded} is not among {}",
                case["id"], report["jobs"]
            );
        }
    }
}

#[test]
fn reports_are_caught_and_their_repairs_pass() {
    let lines = cases("reports").into_iter().map(|case| {
        let lint = |side: &str, modes: &str, flags: &str| {
            let tree = Tree::of(pairs(&case[side]));
            pairs(&case[modes]).for_each(|(path, mode)| tree.chmod(path, octal(mode)));
            let dialect = Some(text(&case["scheduler"]))
                .filter(|name| ["cronie", "busybox"].contains(name))
                .unwrap_or("debian");
            BTreeSet::from_iter(column(
                &tree.json(&format!(
                    "--dialect {dialect} --tz {} {flags}",
                    case["zone"].as_str().unwrap_or("UTC")
                ))["findings"],
                "rule",
            ))
        };
        assert_eq!(
            lint("fixed", "fixed_modes", "--min-severity warning"),
            BTreeSet::new(),
            "{}",
            case["id"]
        );
        format!(
            "{}: {:?}\n",
            text(&case["id"]),
            &lint("broken", "modes", "") - &lint("fixed", "fixed_modes", "")
        )
    });
    insta::assert_snapshot!(String::from_iter(lines));
}

#[test]
fn chef_follows_attributes_loops_and_custom_resources_past_ruby_that_it_does_not_read() {
    let resource = "property :at, String\naction :create do\n  template \"/etc/cron.d/#{new_resource.name}\" do\n    source 'job.erb'\n    variables new_resource.to_hash\n  end\nend\n";
    let recipe = "a, *b = weird!(<>)\n%w[mail wiki].each do |site|\n  app_nightly site do\n    at node[:app][:at]\n  end\nend\ncron 'old' do\n  command '/bin/old'\n  action :delete\nend\n";
    let files = [
        ("metadata.rb", "name 'app'\n"),
        ("attributes/default.rb", "default[:app][:at] = '17 4'\n"),
        ("resources/nightly.rb", resource),
        (
            "templates/job.erb",
            "<%= @at %> * * * root /bin/save <%= @name %>\n",
        ),
        ("recipes/default.rb", recipe),
    ];
    let wanted = [
        "recipes/default.rb:3 active 17 4 * * * /bin/save mail",
        "recipes/default.rb:3 active 17 4 * * * /bin/save wiki",
        "recipes/default.rb:7 absent * * * * * /bin/old",
    ];
    assert_eq!(jobs(&files), wanted);
}

#[test]
fn images_scripts_and_labels_give_their_jobs() {
    let dockerfile = "FROM alpine:3 AS base\nARG HOUR=4\nFROM base\nRUN printf '%s\\n' \"17 $HOUR * * * /bin/a +%F\" \\\n  | crontab -\nCOPY <<EOF /etc/crontabs/web\n@daily /bin/b\nEOF\n";
    assert_eq!(
        jobs(&[("Dockerfile", dockerfile)]),
        [
            "Dockerfile:4 active 17 4 * * * /bin/a +%F",
            "Dockerfile:6 active @daily /bin/b"
        ]
    );
    let script = "table=$(mktemp)\ncat > $table <<EOF\n*/5 * * * * \\$HOME/poll $SITE\nEOF\ncrontab -u web $table\n";
    assert_eq!(
        jobs(&[("install.sh", script)]),
        ["install.sh:3 active */5 * * * * $HOME/poll ‹SITE›"]
    );
    let compose = "services:\n  db:\n    labels:\n      ofelia.job-exec.save.schedule: 0 17 4 * * *\n      ofelia.job-exec.save.command: save $$DB\n";
    assert_eq!(
        jobs(&[("compose.yaml", compose)]),
        ["compose.yaml:4 inactive 0 17 4 * * * save $DB"]
    );
}

#[test]
fn a_fix_and_a_comment_work_in_the_tools_own_syntax() {
    let manifest = "cron { 'dump':\n  command => \"/bin/dump $(date +%F)\",\n  minute => 17,\n}\n";
    let tree = Tree::of([("manifests/site.pp", manifest)]);
    assert_eq!(tree.run("--fix --unsafe-fixes").status, 0);
    assert!(tree.read("manifests/site.pp").contains(r"+\\%F"));
    tree.write(
        "manifests/site.pp",
        format!("# cronlint: ignore[unescaped-percent]\n{manifest}"),
    );
    assert!(tree.faults("").is_empty());
}

#[test]
fn a_chart_of_applications_feeds_the_charts_that_it_names() {
    let application = "kind: Application\nmetadata: {name: shop}\nspec:\n  source:\n    path: app\n    helm:\n      values: |\n        {{- toYaml .Values.shop | nindent 8 }}\n";
    let template = format!(
        "{{{{ if .Values.schedule }}}}\n{}{{{{ end }}}}\n",
        cronjob("schedule: {{ .Values.schedule }}")
    );
    let outer = [
        ("all/Chart.yaml", "name: all\n"),
        ("all/values.yaml", "shop:\n  schedule: 0 8 * * 6,7\n"),
        ("all/templates/a.yaml", application),
    ];
    let tree = Tree::of(outer.into_iter().chain([
        ("app/Chart.yaml", "name: app\n"),
        ("app/templates/job.yaml", &template),
    ]));
    assert_eq!(
        column(&tree.json("--select invalid-schedule")["findings"], "path"),
        ["all/values.yaml"]
    );
}

#[test]
fn a_charts_containers_may_schedule_their_own_jobs() {
    let scripts = "apiVersion: v1\nkind: ConfigMap\ndata:\n  start: |\n    #!/bin/bash\n    \
                   cat <(crontab -l) <(echo \"{{ .Values.sweep }} /bin/sweep\") | crontab -\n  \
                   app.yaml: |\n    sync: {schedule: '7 * * * *', greeting: '1 2 * * *'}\n";
    let server = "{{ if .Values.server }}\napiVersion: apps/v1\nkind: Deployment\nspec:\n  template:\n    spec:\n      \
                  containers:\n        - args: ['--backup-schedule=5 4 * * *']\n          \
                  env: [{name: PRUNE_CRON, value: '9 5 * * *'}]\n{{ end }}\n";
    let files = [
        (
            "Chart.yaml",
            "name: app\ndependencies: [{name: db, repository: 'oci://example.org'}]\n",
        ),
        (
            "values.yaml",
            "sweep: 3 3 * * *\nserver: true\ndb:\n  crontab: |\n    8 2 * * * /bin/vacuum\n",
        ),
        ("templates/scripts.yaml", scripts),
        ("templates/server.yaml", server),
    ];
    insta::assert_snapshot!(jobs(&files).join("\n"));
}

#[test]
fn an_operators_schedule_that_the_values_switch_off_is_absent_and_still_judged() {
    let cluster = "apiVersion: pxc.percona.com/v1\nkind: PerconaXtraDBCluster\nspec:\n  size: 3\n  \
                   {{- if .Values.backup }}\n  backup:\n    schedule: [{schedule: '{{ .Values.at }}'}]\n  {{- end }}\n";
    let files = [
        ("Chart.yaml", "name: db\n"),
        ("values.yaml", "at: 0 0 13 * 5\n"),
        ("templates/db.yaml", cluster),
    ];
    assert_eq!(
        column(&Tree::of(files).json("")["jobs"], "state"),
        ["absent"]
    );
    assert_eq!(
        column(
            &Tree::of(files).json("--select day-rule-or")["findings"],
            "path"
        ),
        ["values.yaml"]
    );
}

#[test]
fn puppet_makes_a_hash_of_a_flat_list() {
    let manifest =
        "$at = Hash(['minute', 7, 'hour', 4])\ncron { 'a': command => '/bin/a', * => $at }\n";
    assert_eq!(
        jobs(&[("manifests/site.pp", manifest)]),
        ["manifests/site.pp:2 active 7 4 * * * /bin/a"]
    );
}

#[test]
fn a_timer_needs_no_first_trigger_where_another_unit_starts_its_service() {
    let tree = Tree::of([
        (
            "index.timer",
            "[Timer]\nOnUnitInactiveSec=15min\n[Install]\nWantedBy=timers.target\n",
        ),
        (
            "index.service",
            "[Service]\nType=oneshot\nExecStart=/bin/index\n",
        ),
    ]);
    assert_eq!(tree.faults(""), ["no-first-trigger"]);
    tree.write(
        "fetch.service",
        "[Unit]\nWants=index.service\n[Service]\nExecStart=/bin/fetch\n",
    );
    assert!(tree.faults("").is_empty());
}

#[test]
fn puppet_takes_long_signatures_old_names_and_a_comma_after_a_title() {
    let parameters =
        String::from_iter((0..300).map(|n| format!("Optional[Array[String, 1]] $p{n} = undef, ")));
    let manifest = format!(
        "class old-name ({parameters}) {{\n  cron {{ 'a':, command => '/bin/a', minute => 7 }}\n}}\n"
    );
    assert_eq!(
        jobs(&[("manifests/site.pp", &manifest)]),
        ["manifests/site.pp:2 active 7 * * * * /bin/a"]
    );
}

#[test]
fn a_ruby_variable_does_not_hide_the_property_of_its_name() {
    let recipe = "minute = 7\ncommand = '/bin/a'\ncron 'a' do\n  minute minute\n  command \"#{command} -q\" if minute\nend\n";
    let files = [
        ("metadata.rb", "name 'a'\n"),
        ("recipes/default.rb", recipe),
    ];
    assert_eq!(
        jobs(&files),
        ["recipes/default.rb:3 active 7 * * * * /bin/a -q"]
    );
}

#[test]
fn a_job_whose_minute_and_hour_are_both_unknown_is_still_judged() {
    let manifest = "cron { 'a': command => '/bin/date +%F', minute => fqdn_rand(60), hour => fqdn_rand(24) }\n";
    let task = "- cron: {name: a, job: /bin/date +%F, minute: '{{ 59 | random }}', hour: '{{ 23 | random }}'}\n";
    for file in [
        ("manifests/site.pp", manifest),
        ("roles/a/tasks/main.yml", task),
    ] {
        assert_eq!(
            Tree::of([file]).faults(""),
            ["unescaped-percent"],
            "{}",
            file.0
        );
    }
}

#[test]
fn a_declaration_that_says_nothing_of_a_job_draws_nothing() {
    let task = "- cron: '{{ item }}'\n  loop: '{{ extra_jobs }}'\n";
    for file in [
        (
            "manifests/site.pp",
            "cron::job { 'a': ensure => $::wanted }\n",
        ),
        ("roles/a/tasks/main.yml", task),
    ] {
        assert!(Tree::of([file]).faults("").is_empty(), "{}", file.0);
    }
}

#[test]
fn hiera_gives_the_jobs_of_every_machine() {
    let class = "class tasks ($all = {}) {\n  create_resources(cron, $all)\n}\n";
    let tree = Tree::of([("modules/tasks/manifests/init.pp", class)]);
    for host in 0..20 {
        let table =
            format!("tasks::all:\n  job{host}:\n    command: /bin/job{host}\n    minute: {host}\n");
        tree.write(format!("hieradata/nodes/host{host}.yaml"), table);
    }
    assert_eq!(items(&tree.json("")["jobs"]).len(), 20);
}

#[test]
fn a_chart_is_not_blamed_for_what_cronlint_assumes_or_does_not_know() {
    let name = "name: {{ .Release.Name }}-removes-the-old-exports\n";
    let helper = "{{ define \"walk\" }}{{ range .items }}{{ include \"walk\" (dict \"items\" .) }}{{ end }}{{ end }}\n";
    let spec = "schedule: 7 4 * * *\ntimeZone: Etc/{{ printf \"GMT%+d\" 12 }}\n# {{ include \"walk\" (dict \"items\" (lookup 1)) }}";
    let template = cronjob(spec).replacen("name: ", &format!("{name}  generateName: "), 1);
    let chart = "name: a-chart-with-a-rather-long-name-of-its-own\n";
    let tree = Tree::of([
        ("Chart.yaml", chart),
        ("templates/_walk.tpl", helper),
        ("templates/job.yaml", &template),
    ]);
    assert_eq!(
        (
            tree.faults("--ignore invalid-time-zone"),
            column(&tree.json("")["jobs"], "zone")
        ),
        (vec![], vec!["Etc/GMT+12".into()])
    );
}

#[test]
fn one_variable_may_give_an_ansible_task_all_its_arguments() {
    let task = "- cron: '{{ item }}'\n  loop: [{name: a, job: /bin/a, minute: 7}]\n";
    assert_eq!(
        jobs(&[("roles/a/tasks/main.yml", task)]),
        ["roles/a/tasks/main.yml:1 active 7 * * * * /bin/a"]
    );
}

#[test]
fn a_salt_state_that_holes_break_does_not_hide_the_next() {
    let states = "a:\n  cmd.run:\n    - name: [{{ grains.start }}\n/bin/b:\n  cron.present:\n    - minute: 7\n";
    assert_eq!(
        jobs(&[("salt/a.sls", states)]),
        ["salt/a.sls:4 active 7 * * * * /bin/b"]
    );
}

#[test]
fn hiera_gives_jobs_to_a_public_module() {
    let data = "cron::daily:\n  sweep:\n    command: /bin/sweep\n    hour: 4\n";
    let files = [
        ("manifests/site.pp", "include cron\n"),
        ("data/role/web.yaml", data),
    ];
    assert_eq!(
        jobs(&files),
        ["data/role/web.yaml:2 active 0 4 * * * /bin/sweep"]
    );
    let files = [
        files[0],
        (
            "data/role/web.yaml",
            "'cron::daily': {sweep: {command: /bin/sweep, hour: 4}}\n",
        ),
    ];
    assert_eq!(
        jobs(&files),
        ["data/role/web.yaml:1 active 0 4 * * * /bin/sweep"]
    );
}

#[test]
fn ansible_keeps_a_final_newline_that_follows_a_tag() {
    let task = "- copy:\n    dest: /etc/cron.d/a\n    content: |\n      7 4 * * * root /bin/a{% if true %} -q{% endif %}\n";
    assert_eq!(
        jobs(&[("roles/a/tasks/main.yml", task)]),
        ["roles/a/tasks/main.yml:1 active 7 4 * * * /bin/a -q"]
    );
}

#[test]
fn supercronic_reads_etc_crontab_without_a_user_column() {
    let image = "FROM debian:12\nADD https://example.org/supercronic /usr/bin/\n\
                 RUN echo '7 4 * * * /bin/a' > /etc/crontab\nCMD [\"supervisord\"]\n";
    assert_eq!(
        jobs(&[("Dockerfile", image)]),
        ["Dockerfile:3 active 7 4 * * * /bin/a"]
    );
}

#[test]
fn ruby_reads_escapes_and_interpolation_in_a_list_of_words() {
    let recipe = "day = 'F'\ncron 'a' do\n  minute 7\n  command %W(\n    /bin/date\n    +\\\\%#{day}\n  ).join(' ')\nend\n";
    let files = [
        ("metadata.rb", "name 'a'\n"),
        ("recipes/default.rb", recipe),
    ];
    assert_eq!(
        jobs(&files),
        [r"recipes/default.rb:2 active 7 * * * * /bin/date +\%F"]
    );
}

#[test]
fn a_script_in_another_programs_cron_d_is_no_crontab() {
    let hook = ("conf/hooks/cron.d/10-init.sh", "chmod 644 /etc/cron.d/*\n");
    let image =
        |to: &str| format!("FROM debian:12\nCOPY conf/hooks {to}\nCMD [\"cron\", \"-f\"]\n");
    assert!(
        Tree::of([hook, ("Dockerfile", &image("/opt/hooks"))])
            .faults("")
            .is_empty()
    );
    assert!(
        !Tree::of([hook, ("Dockerfile", &image("/etc"))])
            .faults("")
            .is_empty()
    );
}

#[test]
fn a_script_that_starts_busybox_is_judged_for_it() {
    let script =
        "echo '7 4 * * * /bin/date +%F' > /var/spool/cron/crontabs/app\nexec busybox crond -f\n";
    assert_eq!(
        column(
            &Tree::of([("start.sh", script)]).json("")["jobs"],
            "dialect"
        ),
        ["busybox"]
    );
}

#[test]
fn a_salt_state_that_the_pillar_turns_into_a_removal_is_absent() {
    let state = "/bin/a:\n{% if true %}\n  cron.absent:\n{% else %}\n  cron.present:\n{% endif %}\n    - minute: 7\n";
    assert_eq!(
        jobs(&[("salt/a.sls", state)]),
        ["salt/a.sls:1 absent 7 * * * * /bin/a"]
    );
}

#[test]
fn a_switch_that_a_helper_asks_again_does_not_empty_the_pod() {
    let helper = "{{ define \"pod\" }}{{ if .Values.on }}\n  restartPolicy: Never\n  containers: [{name: a, image: b}]\n{{ end }}{{ end }}";
    let template = "{{ if .Values.on }}\napiVersion: batch/v1\nkind: CronJob\nmetadata: {name: a}\nspec:\n  schedule: 7 4 * * *\n  \
                    jobTemplate:\n    spec:\n      template:\n        spec:\n          automountServiceAccountToken: false\n          \
                    {{- include \"pod\" . | indent 8 }}\n{{ end }}\n";
    let tree = Tree::of([
        ("Chart.yaml", "name: a\n"),
        ("templates/_pod.tpl", helper),
        ("templates/job.yaml", template),
    ]);
    assert_eq!(
        (tree.faults(""), column(&tree.json("")["jobs"], "state")),
        (vec![], vec!["absent".into()])
    );
}

#[test]
fn an_encrypted_pillar_value_is_not_taken_for_its_text() {
    let pillar = "#!yaml|gpg\ntoken: |\n  -----BEGIN PGP MESSAGE-----\n\n  abc\n  -----END PGP MESSAGE-----\n";
    let state =
        "/etc/cron.d/a:\n  file.managed:\n    - source: salt://a.j2\n    - template: jinja\n";
    let table = "TOKEN={{ pillar['token'] }}\n7 4 * * * root /bin/a\n";
    let tree = Tree::of([
        ("pillar/a.sls", pillar),
        ("salt/a.sls", state),
        ("salt/a.j2", table),
    ]);
    assert_eq!(
        (tree.faults(""), column(&tree.json("")["jobs"], "state")),
        (vec![], vec!["active".into()])
    );
}

#[test]
fn a_role_with_an_owner_in_its_name_gets_its_parameters_and_may_keep_its_units_anywhere() {
    let tasks = "- copy:\n    dest: /opt/app/a.timer\n    content: \"[Timer]\\nOnCalendar={{ at }}\\n[Install]\\nWantedBy=timers.target\\n\"\n\
                 - copy:\n    dest: /opt/app/a.service\n    content: \"[Service]\\nExecStart=/bin/a\\n\"\n";
    for (directory, name) in [
        ("acme.timer", "acme.timer"),
        ("timer", "acme.timer"),
        ("timer", "acme.base.timer"),
    ] {
        let play = format!("- hosts: all\n  roles:\n    - {{role: {name}, at: daily}}\n");
        let path = format!("roles/{directory}/tasks/main.yml");
        assert_eq!(
            jobs(&[("site.yml", &play), (&path, tasks)]),
            [format!("{path}:1 active daily /bin/a")],
            "{name}"
        );
    }
}

#[test]
fn a_timer_of_unknown_content_is_a_job_and_not_masked() {
    let task = "- copy: {dest: /etc/systemd/system/a.timer, content: '{{ given_elsewhere }}'}\n";
    let report = Tree::of([("roles/a/tasks/main.yml", task)]).json("--min-severity warning");
    assert_eq!(
        ["jobs", "findings", "skipped"].map(|key| items(&report[key]).len()),
        [1, 0, 0],
        "{report}"
    );
}

#[test]
fn a_salt_state_in_python_is_named_as_skipped() {
    let state = "#!py\ndef run():\n    return {'a': {'cron.present': [{'name': '/bin/a'}]}}\n";
    assert_eq!(
        column(
            &Tree::of([("salt/a.sls", state)]).json("")["skipped"],
            "path"
        ),
        ["salt/a.sls"]
    );
}

/// The snapshot lists the overlays that come out differently.
#[test]
fn overlays_give_the_jobs_that_kustomize_built() {
    let all = cases("overlays");
    let differences = all[1..].iter().filter_map(|case| {
        let tree = Tree::of(pairs(&all[0]["files"]).chain(pairs(&case["files"])));
        let report = tree.json("--min-severity warning");
        assert!(items(&report["findings"]).is_empty(), "{report}");
        let deployed = items(&report["jobs"])
            .iter()
            .filter(|job| job["state"] != "absent");
        let mut got = Vec::from_iter(
            deployed.map(|job| format!("{} {}", text(&job["name"]), text(&job["schedule"]))),
        );
        got.sort();
        (case["jobs"] != Value::from(got.clone()))
            .then(|| format!("{} gives {}, not {got:?}\n", case["files"], case["jobs"]))
    });
    insta::assert_snapshot!(String::from_iter(differences));
}

/// Whether a job has the recorded name, as far as that is known, and one of the recorded lines of its schedule.
fn is_as_recorded(job: &Value, recorded: &Value) -> bool {
    let has_name = recorded["name"]
        .as_str()
        .is_none_or(|name| covers(job["name"].as_str().unwrap_or_default(), name));
    let lines = recorded["written"]
        .as_array()
        .map_or(&[][..], Vec::as_slice);
    let is_job_line = |line: &Value| {
        items(&job["written"]).iter().any(|own| {
            text(&own["path"]).ends_with(text(&line["path"])) && own["line"] == line["line"]
        })
    };
    has_name && (lines.is_empty() || lines.iter().any(is_job_line))
}
