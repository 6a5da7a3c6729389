//! Whole repositories: the CI step, the hook and the editor.

use crate::editor::seconds_per_edit;
use crate::projects::{HELM, PLAIN_FILE, TOOLS};
use crate::timing::{command, compare, median, peak_memory, print_row, seconds};
use crate::write;
use std::path::Path;

const USUAL_SERVICES: usize = 200;
const WHOLE_RUN: &str = "cronlint --no-config .";
const GREP: Option<(&str, &str)> = Some(("`grep -r`", "grep -rIli cron ."));

fn count_jobs(root: &Path) -> usize {
    let report = command(root, "cronlint --no-config --format json .")
        .output()
        .unwrap()
        .stdout;
    serde_json::from_slice::<serde_json::Value>(&report).unwrap()["jobs"]
        .as_array()
        .unwrap()
        .len()
}

pub fn one_chart(root: &Path) {
    HELM.generate(root, 1);
    let peer = ("`helm template`", "helm template charts/service0");
    compare(
        root,
        "One chart",
        31,
        "cronlint --no-config charts/service0",
        Some(peer),
    );
}

pub fn generated(root: &Path) {
    for tool in TOOLS {
        let usual = root.join(tool.name).join("usual");
        let large = root.join(tool.name).join("large");
        for (project, services) in [(&usual, USUAL_SERVICES), (&large, 10 * USUAL_SERVICES)] {
            tool.generate(project, services);
            assert_eq!(
                count_jobs(project),
                services,
                "the {} project is not read in full",
                tool.name
            );
        }
        compare(
            &usual,
            &format!("{}, {USUAL_SERVICES} jobs", tool.name),
            5,
            WHOLE_RUN,
            GREP,
        );
        let peer = ("the usual size", "cronlint --no-config ../usual");
        compare(&large, "  ten times the size", 5, WHOLE_RUN, Some(peer));
        one_file(&large, &tool.service(0).next().unwrap().0, PLAIN_FILE);
    }
}

/// Each host has its own time for one job.
pub fn inventories(root: &Path) {
    let task = "- cron: {name: a, minute: '{{ minute }}', hour: '{{ hour }}', job: /opt/a}\n";
    let class = "class a($minute, $hour) { cron { 'a': command => '/opt/a', minute => $minute, hour => $hour } }\n";
    for count in [200, 2_000] {
        let ansible = root.join(format!("Ansible/{count}"));
        write(&ansible, "site.yml", "- hosts: all\n  roles: [a]\n");
        write(&ansible, "roles/a/tasks/main.yml", task);
        write(
            &ansible,
            "hosts",
            &String::from_iter((0..count).map(|host| format!("h{host}\n"))),
        );
        let puppet = root.join(format!("Puppet/{count}"));
        write(&puppet, "modules/a/manifests/init.pp", class);
        for host in 0..count {
            let time = |prefix: &str| {
                format!(
                    "{prefix}minute: {}\n{prefix}hour: {}\n",
                    host % 60,
                    host / 60 % 24
                )
            };
            write(&ansible, &format!("host_vars/h{host}.yml"), &time(""));
            write(
                &puppet,
                &format!("hieradata/hosts/h{host}.yaml"),
                &time("a::"),
            );
        }
    }
    for tool in ["Ansible", "Puppet"] {
        let peer = ("200 hosts", "cronlint --no-config ../200");
        let large = root.join(tool).join("2000");
        compare(
            &large,
            &format!("{tool}, 2,000 hosts"),
            5,
            WHOLE_RUN,
            Some(peer),
        );
    }
}

/// A checkout of your own, with a file in it that declares a job and one that does not.
pub fn checkout(root: &Path, with_job: &str, without: &str) {
    compare(
        root,
        &format!("The checkout, {} jobs", count_jobs(root)),
        5,
        WHOLE_RUN,
        GREP,
    );
    peak_memory(root, "  peak memory", WHOLE_RUN);
    one_file(root, with_job, without);
}

fn one_file(root: &Path, with_job: &str, without: &str) {
    compare(
        root,
        "  the hook, on a file with a job",
        5,
        &format!("cronlint --no-config {with_job}"),
        GREP,
    );
    compare(
        root,
        "  the hook, on a file without",
        5,
        &format!("cronlint --no-config {without}"),
        GREP,
    );
    let whole_run = median((0..3).filter_map(|_| seconds(root, WHOLE_RUN))).unwrap();
    let edit = seconds_per_edit(root, with_job);
    print_row(
        "  an edit in the editor",
        edit,
        &format!("{:.3} times a whole run", edit / whole_run),
    );
}
