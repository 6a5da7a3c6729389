//! The way from a value through Terraform's modules to a job.

use crate::support::*;

fn rule(name: &str, attributes: &str) -> String {
    format!("resource \"aws_cloudwatch_event_rule\" \"{name}\" {{\n{attributes}\n}}\n")
}

#[test]
fn only_an_eventbridge_rule_insists_on_the_right_plural() {
    let faults = |resource: &str| {
        let code = format!(
            "resource \"{resource}\" \"a\" {{\n  schedule_expression = \"rate(1 hours)\"\n}}\n"
        );
        Tree::of([("main.tf", code)]).faults("")
    };
    assert_eq!(faults("aws_cloudwatch_event_rule"), ["invalid-schedule"]);
    assert!(faults("aws_scheduler_schedule").is_empty());
}

#[test]
fn a_terraform_schedule_that_is_put_together_is_one_job() {
    let code = "locals {\n  at = \"7 4\"\n}\nresource \"aws_cloudwatch_event_rule\" \"a\" {\n  \
                schedule_expression = \"cron(${local.at} * * ? *)\"\n}\n";
    assert_eq!(
        jobs(&[("main.tf", code)]),
        ["main.tf:5 active cron(7 4 * * ? *) -"]
    );
}

#[test]
fn a_schedule_reaches_its_resource_through_the_output_of_another_module() {
    let presets = "variable \"on\" {}\noutput \"plans\" {\n  value = var.on ? { nightly = \"cron(7 4 * * ? *)\" } : {}\n}\n";
    let rules = format!(
        "variable \"plans\" {{}}\n{}",
        rule(
            "each",
            "for_each = var.plans\nschedule_expression = each.value"
        )
    );
    let root = |on: bool| {
        format!(
            "module \"presets\" {{\n  source = \"../presets\"\n  on = {on}\n}}\n\
             module \"rules\" {{\n  source = \"../rules\"\n  plans = merge(module.presets.plans, {{}})\n}}\n"
        )
    };
    let tree = Tree::of([
        ("presets/main.tf", presets.into()),
        ("rules/main.tf", rules),
        ("east/main.tf", root(true)),
        ("west/main.tf", root(true)),
        ("north/main.tf", root(false)),
    ]);
    let report = tree.json("");
    let active = Vec::from_iter(
        items(&report["jobs"])
            .iter()
            .filter(|job| job["state"] == "active"),
    );
    assert_eq!(active.len(), 1, "{report}");
    assert_eq!(active[0]["schedule"], "cron(7 4 * * ? *)");
    assert_eq!(active[0]["targets"], serde_json::json!(["east", "west"]));
    assert_eq!(active[0]["written"][0]["line"], 3);
}

#[test]
fn a_literal_that_one_root_uses_is_no_further_job_in_another() {
    let module = format!(
        "variable \"on\" {{}}\nlocals {{\n  at = \"cron(7 4 * * ? *)\"\n}}\n{}",
        rule("a", "schedule_expression = var.on ? local.at : null")
    );
    let root = |on: bool| format!("module \"m\" {{\n  source = \"../m\"\n  on = {on}\n}}\n");
    let files = [
        ("m/main.tf", &*module),
        ("east/main.tf", &root(true)),
        ("west/main.tf", &root(false)),
    ];
    assert_eq!(jobs(&files), ["east/main.tf:1 active cron(7 4 * * ? *) -"]);
}

#[test]
fn what_a_remote_module_gives_is_unknown_and_not_empty() {
    let code = "module \"far\" {\n  source = \"example/far/aws\"\n}\n".to_owned()
        + &rule(
            "a",
            "for_each = merge(module.far.plans, {})\nschedule_expression = each.value",
        );
    assert_eq!(
        column(&Tree::of([("main.tf", code)]).json("")["jobs"], "state"),
        ["active"]
    );
}

#[test]
fn the_fields_of_one_workspace_are_not_mixed_with_those_of_another() {
    let locals = "locals {\n  all = { test = { day = \"?\", weekday = \"MON\" }, live = { day = \"1\", weekday = \"?\" } }\n  \
                  own = local.all[terraform.workspace]\n}\n";
    for attributes in [
        "schedule_expression = \"cron(7 4 ${local.own.day} * ${local.own.weekday} *)\"",
        "for_each = { a = local.own }\nschedule_expression = \"cron(7 4 ${each.value.day} * ${each.value.weekday} *)\"",
    ] {
        let tree = Tree::of([("main.tf", locals.to_owned() + &rule("a", attributes))]);
        assert_eq!(
            (tree.faults(""), items(&tree.json("")["jobs"]).len()),
            (vec![], 2),
            "{attributes}"
        );
    }
}

#[test]
fn outputs_that_depend_on_each_other_end() {
    let module = "variable \"v\" {}\nmodule \"again\" {\n  source = \"./\"\n  v = var.v\n}\n\
                  output \"o\" {\n  value = \"${var.v}${module.again.o}\"\n}\n";
    let root = "module \"m\" {\n  source = \"./m\"\n  v = module.m.o\n}\n".to_owned()
        + &rule("a", "schedule_expression = module.m.o");
    let tree = Tree::of([("main.tf", &*root), ("m/main.tf", module)]);
    assert_eq!(
        (tree.faults(""), items(&tree.json("")["jobs"]).len()),
        (vec![], 1)
    );
}

#[test]
fn terragrunt_inputs_with_a_schedule_are_named_as_skipped() {
    let files = [
        (
            "a/terragrunt.hcl",
            "inputs = {\n  at = \"cron(7 4 * * ? *)\"\n}\n",
        ),
        ("b/terragrunt.hcl", "inputs = {}\n"),
    ];
    assert_eq!(
        column(&Tree::of(files).json("")["skipped"], "path"),
        ["a/terragrunt.hcl"]
    );
}
