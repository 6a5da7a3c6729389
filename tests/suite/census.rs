//! A pass means that every schedule was judged or named.

use crate::support::*;

const TASK: &str = "- cron: {name: a, minute: '7', hour: '{{ at }}', job: /bin/a}\n";

#[test]
fn a_data_file_that_feeds_a_job_and_does_not_parse_is_an_error() {
    let template = cronjob("schedule: {{ .Values.at | quote }}");
    let chart = Tree::of([
        ("Chart.yaml", "name: a\n"),
        ("values.yaml", "at: */5 * * * *\n"),
        ("templates/a.yaml", &template),
    ]);
    assert_eq!(chart.faults(""), ["unreadable-input"]);
    let role = Tree::of([
        ("roles/a/tasks/main.yml", TASK),
        ("roles/a/defaults/main.yml", "at: \"4\n"),
    ]);
    assert_eq!(role.faults(""), ["unreadable-input"]);
}

#[test]
fn a_broken_file_that_no_job_needs_draws_nothing() {
    let tree = Tree::of([
        ("roles/a/tasks/main.yml", TASK),
        ("other.yml", "- hosts: [\n"),
    ]);
    assert!(tree.faults("").is_empty());
}

#[test]
fn each_ansible_host_is_judged() {
    let tree = Tree::of([
        ("site.yml", "- hosts: all\n  roles: [a]\n"),
        ("roles/a/tasks/main.yml", TASK),
        ("hosts", "h[100:199]\n"),
    ]);
    for host in 100..200 {
        tree.write(
            format!("host_vars/h{host}.yml"),
            format!("at: {}\n", if host == 199 { 25 } else { 5 }),
        );
    }
    assert_eq!(tree.faults(""), ["invalid-schedule"]);
}

#[test]
fn code_with_a_schedule_is_named_unless_it_is_a_test_or_excluded() {
    let code = "add_job(work, cron='17 5 * * *')\n";
    let tree = Tree::of([
        ("app/jobs.py", code),
        ("tests/jobs.py", code),
        ("app/other.py", "print('* * * * *')\n"),
    ]);
    assert_eq!(column(&tree.json("")["skipped"], "path"), ["app/jobs.py"]);
    assert!(items(&tree.json("--exclude jobs.py")["skipped"]).is_empty());
}

#[test]
fn platforms_read_their_own_dialects() {
    let faults = |name: &str, content: &str| Tree::of([(name, content)]).faults("");
    assert_eq!(
        faults("wrangler.toml", "[triggers]\ncrons = [\"17 5 * * 0\"]\n"),
        ["invalid-schedule"]
    );
    assert!(faults("wrangler.toml", "[triggers]\ncrons = [\"17 5 LW * *\"]\n").is_empty());
    assert_eq!(
        faults(
            "vercel.json",
            r#"{"crons": [{"path": "/a", "schedule": "17 5 * * MON"}]}"#
        ),
        ["invalid-schedule"]
    );
}

#[test]
fn a_stack_is_judged_for_each_allowed_value_and_for_its_permission() {
    let stack = |allowed: &str, permission: &str| {
        format!(
            "Parameters: {{At: {{Default: '5', AllowedValues: [{allowed}]}}}}\nResources:\n  Work: {{Type: AWS::Lambda::Function}}\n  Rule:\n    Type: AWS::Events::Rule\n    Properties:\n      ScheduleExpression: !Sub cron(17 ${{At}} * * ? *)\n      Targets: [{{Arn: !GetAtt Work.Arn}}]\n{permission}"
        )
    };
    let faults = |text: String| Tree::of([("stack.yaml", text)]).faults("");
    let granted = "  May: {Type: AWS::Lambda::Permission}\n";
    assert!(faults(stack("'5', '6'", granted)).is_empty());
    assert_eq!(faults(stack("'5', '25'", granted)), ["invalid-schedule"]);
    assert_eq!(faults(stack("'5'", "")), ["misread-declaration"]);
}

#[test]
fn each_machine_in_hiera_is_judged() {
    let class =
        "class a($hour = 1) { cron { 'a': command => '/bin/a', minute => 7, hour => $hour } }\n";
    let tree = Tree::of([("modules/a/manifests/init.pp", class)]);
    for host in 10..50 {
        let hour = if host == 20 { 25 } else { host % 24 };
        tree.write(
            format!("hieradata/hosts/h{host}.yaml"),
            format!("a::hour: {hour}\n"),
        );
    }
    let findings = tree.findings("--min-severity warning");
    assert_eq!(findings.len(), 1);
    assert_eq!(findings[0]["path"], "hieradata/hosts/h20.yaml");
}

#[test]
fn a_schedule_in_deploy_code_is_named_if_no_job_comes_of_it() {
    let tree = Tree::of([
        (
            "aws.sh",
            "aws events put-rule --schedule-expression \"rate(5 minutes)\"\n",
        ),
        (
            "install.sh",
            "echo '17 5 * * * root /opt/a' > /etc/cron.d/a\n",
        ),
        (
            "roles/a/tasks/main.yml",
            "- include_role: {name: far}\n  vars:\n    timer_OnCalendar: daily\n",
        ),
    ]);
    let skipped = column(&tree.json("")["skipped"], "path");
    assert_eq!(skipped, ["aws.sh", "roles/a/tasks/main.yml"]);
}

#[test]
fn a_role_sees_the_facts_that_its_play_has_set() {
    let play = "- hosts: all\n  pre_tasks:\n    - set_fact: {at: 4}\n  roles: [a]\n";
    let found = jobs(&[
        ("site.yml", play),
        ("roles/a/tasks/main.yml", TASK),
        ("roles/a/defaults/main.yml", "at: 25\n"),
    ]);
    assert_eq!(found, ["roles/a/tasks/main.yml:1 active 7 4 * * * /bin/a"]);
}

#[test]
fn serverless_variables_and_json_with_comments_are_read() {
    let service = "custom: {at: 'cron(7 4 * * ? *)'}\nfunctions:\n  a:\n    events:\n      - schedule: ${self:custom.at}\n      \
                   - schedule: \"${opt:at, 'rate(2 hours)'}\"\n      - schedule: ${env:AT}\n";
    let worker =
        "{\n  // nightly\n  \"triggers\": {\"crons\": [\"0 18 * * friL\", \"59 23 LW * *\",]}\n}\n";
    let tree = Tree::of([("serverless.yml", service), ("wrangler.jsonc", worker)]);
    let schedules = column(&tree.json("")["jobs"], "schedule");
    assert_eq!(schedules[..2], ["cron(7 4 * * ? *)", "rate(2 hours)"]);
    assert_eq!(schedules[3..], ["0 18 * * friL", "59 23 LW * *"]);
    assert!(tree.faults("").is_empty());
}

#[test]
fn an_image_may_reset_its_entrypoint_and_show_busybox_by_its_options() {
    let image = "FROM example/backup\nCOPY crontab /crontab\nENTRYPOINT []\n\
                 CMD [\"sh\", \"-c\", \"crontab /crontab && crond -d 0 -f\"]\n";
    let tree = Tree::of([
        ("Dockerfile", image),
        ("crontab", "7 4 * * * /bin/a $(date +%F)\n"),
    ]);
    assert_eq!(column(&tree.json("")["jobs"], "dialect"), ["busybox"]);
    assert!(tree.faults("").is_empty());
}

#[test]
fn a_template_in_cron_d_is_no_dead_table() {
    let image = "FROM debian:12\nCOPY a.template /etc/cron.d/a.template\n\
                 CMD envsubst < /etc/cron.d/a.template > /etc/cron.d/a && cron -f\n";
    let tree = Tree::of([
        ("Dockerfile", image),
        ("a.template", "7 4 * * * root /bin/a\n"),
    ]);
    assert_eq!(column(&tree.json("")["jobs"], "state"), ["active"]);
}

#[test]
fn a_defined_type_whose_uses_are_not_known_is_named() {
    let tree = Tree::of([
        (
            "manifests/site.pp",
            "define app::site() {\n  cron { $title: command => '/opt/a', minute => 7 }\n}\n",
        ),
        (
            "manifests/init.pp",
            "class app {\n  ensure_resources(app::site, lookup('app::sites'))\n}\n",
        ),
    ]);
    assert_eq!(
        column(&tree.json("")["skipped"], "path"),
        ["manifests/site.pp"]
    );
}

#[test]
fn a_puppet_file_may_give_its_path_as_name() {
    let manifest = "class app { file { 'table': name => '/etc/cron.d/a', content => \"7 4 * * * root /opt/a\\n\" } }";
    assert_eq!(
        jobs(&[("manifests/init.pp", manifest)]),
        ["manifests/init.pp:1 active 7 4 * * * /opt/a"]
    );
}

#[test]
fn an_installer_may_keep_its_lines_in_a_variable() {
    let script = "#!/bin/sh\nLINES=$(cat << EOF\n# 1) first\n7 4 * * * /opt/a\nEOF\n)\n(crontab -l; echo \"$LINES\") | crontab -\n";
    assert_eq!(
        jobs(&[("setup.sh", script)]),
        ["setup.sh:4 active 7 4 * * * /opt/a"]
    );
}
