//! Expressions of each language beside the values that the real tool gave, and faults that follow from those values.

use crate::support::*;

/// Each gives the real value, or a text whose holes cover it. The snapshots list those with a hole.
#[test]
fn expressions_give_the_recorded_values() {
    let mut wrong = String::new();
    for language in ["ansible", "helm", "puppet", "ruby", "terraform"] {
        let all = cases(&format!("expressions/{language}"));
        let (frame, cases) = all.split_first().unwrap();
        let mut unknown = Vec::new();
        for (case, got) in cases.iter().zip(evaluated(frame, cases)) {
            let expression = text(&case["expression"]);
            match case["value"].as_str() {
                Some(value) if value == got => {}
                Some(value) if covers(&got, value) => unknown.push(expression),
                // What the real tool refuses, such as a function of another language, has no value.
                None if got.contains('‹') => {}
                value => wrong += &format!("{language}: {expression} is {value:?}, not {got:?}\n"),
            }
        }
        let counts = format!("{} expressions, {} unknown", cases.len(), unknown.len());
        insta::assert_snapshot!(language, format!("{counts}\n\n{}", unknown.join("\n")));
    }
    assert!(wrong.is_empty(), "{wrong}");
}

fn evaluated(frame: &serde_json::Value, cases: &[serde_json::Value]) -> Vec<String> {
    let tree = Tree::of(pairs(&frame["files"]));
    for (number, case) in cases.iter().enumerate() {
        let filled = |key: &str| text(&frame[key]).replace("NUMBER", &number.to_string());
        tree.write(
            filled("path"),
            filled("text").replace("EXPRESSION", text(&case["expression"])),
        );
    }
    let report = tree.json("");
    let texts = Vec::from_iter(
        items(&report["jobs"])
            .iter()
            .flat_map(|job| [&job["schedule"], &job["command"]]),
    );
    let result = |number: usize| {
        let start = format!("r{number}<<");
        let found = texts
            .iter()
            .find_map(|text| text.as_str()?.strip_prefix(&start)?.strip_suffix(">>"));
        found.unwrap_or("no job").to_owned()
    };
    (0..cases.len()).map(result).collect()
}

#[test]
fn a_division_in_jinja_leaves_a_point_in_the_schedule() {
    let faults = |step: &str| {
        let task =
            format!("- cron:\n    name: a\n    job: /bin/a\n    minute: \"*/{{{{ {step} }}}}\"\n");
        Tree::of([("roles/a/tasks/main.yml", task)]).faults("")
    };
    assert_eq!(faults("60 / 4"), ["invalid-schedule"]);
    assert!(faults("60 // 4").is_empty());
    assert!(faults("(60 / 4) | int").is_empty());
}

#[test]
fn a_number_from_helm_values_is_no_integer_to_printf() {
    let faults = |minute: &str| {
        let template = cronjob(&format!(
            "schedule: {{{{ printf \"%d 4 * * *\" {minute} | quote }}}}"
        ));
        let files = [
            ("Chart.yaml", "name: a\n"),
            ("values.yaml", "minute: 7\n"),
            ("templates/job.yaml", &template),
        ];
        Tree::of(files).faults("")
    };
    assert_eq!(faults(".Values.minute"), ["invalid-schedule"]);
    assert!(faults("(int .Values.minute)").is_empty());
}

#[test]
fn a_schedule_that_a_chart_leaves_to_its_installer_draws_nothing() {
    for value in [".Values.at", ".Values.at | toString", "get .Values \"at\""] {
        let template = cronjob(&format!("schedule: {{{{ {value} | quote }}}}"));
        let tree = Tree::of([
            ("Chart.yaml", "name: a\n"),
            ("templates/job.yaml", &template),
        ]);
        assert_eq!(
            (tree.faults(""), items(&tree.json("")["jobs"]).len()),
            (vec![], 1),
            "{value}"
        );
    }
}

#[test]
fn a_value_that_a_condition_rules_out_does_not_reach_the_job() {
    for hour in ["false", "$facts['a'] ? { 'b' => 4, default => false }"] {
        let manifest = |test: &str| {
            format!(
                "class a {{\n  $hour = {hour}\n  if {test} {{\n    cron {{ 'a': command => '/bin/a', minute => 7, hour => $hour }}\n  }}\n}}\n"
            )
        };
        let faults =
            |test: &str| Tree::of([("modules/a/manifests/init.pp", manifest(test))]).faults("");
        assert!(faults("$hour and $facts['b']").is_empty(), "{hour}");
        assert!(faults("$hour != false").is_empty(), "{hour}");
        assert!(!faults("$facts['b']").is_empty(), "{hour}");
    }
}

#[test]
fn ruby_that_is_not_read_inside_brackets_hides_no_later_resource() {
    for line in ["a = (1 <> 2)", "[1].each { |b| b <> 2 }"] {
        let recipe = format!("{line}\ncron 'a' do\n  minute 7\n  command '/bin/a'\nend\n");
        let files = [
            ("app/metadata.rb", "name 'app'\n"),
            ("app/recipes/default.rb", &recipe),
        ];
        assert_eq!(
            jobs(&files),
            ["app/recipes/default.rb:2 active 7 * * * * /bin/a"],
            "{line}"
        );
    }
}

#[test]
fn a_helm_function_without_its_arguments_is_no_crash() {
    for function in [
        "merge",
        "mergeOverwrite",
        "field",
        "dig",
        "pluck",
        "substr",
        "add",
    ] {
        let template = format!(
            "{{{{ $_ := {function} }}}}\n{}",
            cronjob("schedule: 7 4 * * *")
        );
        assert_eq!(
            jobs(&[
                ("Chart.yaml", "name: a\n"),
                ("templates/job.yaml", &template)
            ])
            .len(),
            1,
            "{function}"
        );
    }
}

/// The items are those that ansible-core 2.14 gave.
#[test]
fn each_kind_of_ansible_loop_gives_its_items() {
    let owners = "[{n: a, at: [1, 2]}, {n: b, at: [3]}]";
    for (head, job, expected) in [
        (
            "with_nested: [[a, b], [1, 2]]".into(),
            "{{ item.0 }}{{ item.1 }}",
            "a1 a2 b1 b2",
        ),
        (
            "with_together: [[a, b], [1]]".into(),
            "{{ item.0 }}{{ item.1 }}",
            "a1 b",
        ),
        (
            "with_indexed_items: [a, b]".into(),
            "{{ item.1 }}{{ item.0 }}",
            "a0 b1",
        ),
        (
            "with_dict: [{a: 1}, {b: 2}]".into(),
            "{{ item.key }}{{ item.value }}",
            "a1 b2",
        ),
        (
            format!("with_subelements: [{owners}, at]"),
            "{{ item.0.n }}{{ item.1 }}",
            "a1 a2 b3",
        ),
        (
            format!("loop: \"{{{{ all | subelements('at') }}}}\"\n  vars: {{all: {owners}}}"),
            "{{ item.0.n }}{{ item.1 }}",
            "a1 a2 b3",
        ),
    ] {
        let task = format!("- cron: {{name: '{job}', minute: '7', job: '/bin/{job}'}}\n  {head}\n");
        let report = Tree::of([("roles/a/tasks/main.yml", task)]).json("");
        assert_eq!(
            column(&report["jobs"], "name").join(" "),
            expected,
            "{head}"
        );
    }
}

#[test]
fn the_innermost_module_defaults_fill_in_arguments() {
    let play = "- hosts: all\n  module_defaults:\n    ansible.builtin.cron: {user: app, minute: '7'}\n  tasks:\n  \
                - cron: {name: a, job: /bin/a, cron_file: a}\n  - module_defaults:\n      cron: {minute: '9'}\n    block:\n    \
                - cron: {name: b, job: /bin/b, hour: '4'}\n";
    assert_eq!(
        jobs(&[("site.yml", play)]),
        [
            "site.yml:5 active 7 * * * * /bin/a",
            "site.yml:9 active 9 4 * * * /bin/b"
        ]
    );
}
