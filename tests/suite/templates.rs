//! Jobs in templates, charts, playbooks, ConfigMaps and workflows.

use crate::support::*;

#[test]
fn what_is_literal_is_judged_and_the_rest_is_not() {
    for (name, hole) in [
        ("a.crontab.j2", "{{ minute }}"),
        ("a.crontab.erb", "<%= @minute %>"),
        ("a.crontab.template", "${MINUTE}"),
    ] {
        let tree = Tree::of([(
            name,
            format!("{hole} 4 * * * /bin/a\n17 4 * * * /bin/b {hole} +%F\n"),
        )]);
        assert_eq!(tree.faults(""), ["unescaped-percent"], "{name}");
        assert_eq!(items(&tree.json("")["jobs"]).len(), 2, "{name}");
    }
}

#[test]
fn a_line_of_placeholders_alone_is_a_job_only_in_a_cron_template() {
    let line = "{{ when }} {{ user }} {{ command }}\n";
    let report = Tree::of([("cron.jinja", line), ("hosts.jinja", line)]).json("");
    assert_eq!(
        (
            column(&report["jobs"], "path"),
            items(&report["findings"]).len()
        ),
        (vec!["cron.jinja".into()], 0)
    );
}

#[test]
fn a_charts_schedule_is_judged_in_its_values() {
    let template = cronjob("schedule: {{ .Values.report.schedule | quote }}");
    let values = "report:\n  schedule: \"0 0 13 * 5\"\n";
    let tree = Tree::of([
        ("Chart.yaml", "name: app\n"),
        ("values.yaml", values),
        ("templates/job.yaml", &template),
    ]);
    let finding = &tree.findings("--min-severity warning")[0];
    assert_eq!(
        (text(&finding["rule"]), text(&finding["path"])),
        ("day-rule-or", "values.yaml")
    );
}

#[test]
fn a_setting_that_an_include_may_supply_is_unknown() {
    let tree = Tree::of([(
        "job.yaml",
        cronjob("schedule: \"*/5 * * * *\"\n{{- include \"policy\" . | nindent 2 }}"),
    )]);
    assert!(tree.findings("--select missing-lock").is_empty());
}

#[test]
fn crontabs_in_config_maps_and_workflow_schedules_are_read() {
    let map = format!("apiVersion: v1\nkind: ConfigMap\ndata:\n  crontab: |\n    {FRIDAY_13TH}");
    let workflow = "on:\n  schedule:\n    - cron: '7 25 * * *'\n";
    let tree = Tree::of([
        ("map.yaml", map.as_str()),
        (".github/workflows/nightly.yml", workflow),
    ]);
    assert_eq!(
        tree.faults("map.yaml .github"),
        ["invalid-schedule", "day-rule-or"]
    );
}

#[test]
fn a_cronjob_inside_another_resource_is_read_and_a_reference_to_one_is_not() {
    let inner = cronjob("schedule: 0 0 13 * 5").replace('\n', "\n      ");
    let owner = "metadata:\n  ownerReferences: [{apiVersion: batch/v1, kind: CronJob, name: a}]";
    let tree = Tree::of([(
        "policy.yaml",
        format!("kind: SyncSet\n{owner}\nspec:\n  resources:\n    - {inner}"),
    )]);
    assert_eq!(tree.faults(""), ["day-rule-or"]);
}

#[test]
fn the_path_suggests_the_daemon() {
    let tree = Tree::of([("rootfs/etc/crontabs/root", "17 4 * * * /bin/date +%F\n")]);
    assert_eq!(tree.json("")["jobs"][0]["dialect"], "busybox");
    assert!(tree.faults("").is_empty());
}
