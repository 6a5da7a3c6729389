//! Many hosts, and a large cluster.

use crate::hosts::table;
use crate::timing::{compare, peak_memory, seconds};
use crate::write;
use serde::Serialize;
use serde_json::Value;
use std::io::{BufWriter, Write};
use std::path::Path;

const RECORDING: &str = include_str!("../../tests/corpus/recorded/live/clusters.jsonl");
const ZONES: [&str; 3] = ["UTC", "Europe/Berlin", "America/New_York"];

/// Five roles of 40 jobs each, in three zones. One host in fifty has lost a job.
fn add_host(root: &Path, host: u64) {
    let first = host % 5 * 40 + u64::from(host.is_multiple_of(50));
    let files = [
        ("os-release", "ID=debian\n".into()),
        ("hostname", format!("host{host}\n")),
        ("timezone", ZONES[host as usize % ZONES.len()].into()),
        ("passwd", "root:x:0:0::/root:/bin/sh\n".into()),
        ("cron.d/jobs", table(first..host % 5 * 40 + 40, "root ")),
    ];
    for (name, text) in files {
        write(root, &format!("etc/{name}"), &text);
    }
}

pub fn hosts(root: &Path) {
    for size in [200, 2_000] {
        std::fs::create_dir_all(root.join(format!("snapshots{size}"))).unwrap();
        for host in 0..size {
            let place = format!("roots{size}/host{host}");
            add_host(&root.join(&place), host);
            seconds(
                root,
                &format!("cronlint snapshot --root {place} -o snapshots{size}/host{host}.tgz"),
            );
        }
    }
    for form in ["roots", "snapshots"] {
        for command in ["check", "drift"] {
            let [small, large] = [200, 2_000]
                .map(|size| format!("cronlint {command} --no-config --fleet {form}{size}"));
            let work = format!("`{command}` on 2,000 {form}");
            compare(root, &work, 5, &large, Some(("200", &small)));
            compare(
                root,
                &work,
                5,
                &large,
                Some(("`grep -r` on the roots", "grep -rc cron roots2000")),
            );
            peak_memory(root, "Peak memory for it", &large);
        }
    }
}

/// The recorded objects of one CronJob that keeps its full history, as kubectl indents them.
fn family(name: &str) -> Vec<String> {
    let case: Value = serde_json::from_str(RECORDING.lines().next().unwrap()).unwrap();
    let is_own = |item: &&Value| item["metadata"]["name"].as_str().unwrap().starts_with(name);
    let indented = |item: &Value| {
        let mut bytes = Vec::new();
        let formatter = serde_json::ser::PrettyFormatter::with_indent(b"    ");
        item.serialize(&mut serde_json::Serializer::with_formatter(
            &mut bytes, formatter,
        ))
        .unwrap();
        String::from_utf8(bytes)
            .unwrap()
            .replace('\n', "\n        ")
    };
    case["dump"]["items"]
        .as_array()
        .unwrap()
        .iter()
        .filter(is_own)
        .map(indented)
        .collect()
}

fn write_dump(path: &Path, cronjobs: usize) {
    let name = "cache-warm";
    let objects = family(name).join(",\n");
    let mut out = BufWriter::new(std::fs::File::create(path).unwrap());
    write!(out, "{{\"apiVersion\": \"v1\", \"items\": [").unwrap();
    for copy in 0..cronjobs {
        let own = objects
            .replace(name, &format!("job{copy}"))
            .replace("\"uid\": \"", &format!("\"uid\": \"{copy}"));
        write!(out, "{}{own}", if copy == 0 { "" } else { "," }).unwrap();
    }
    write!(out, "], \"kind\": \"List\"}}").unwrap();
}

pub fn cluster(root: &Path) {
    write_dump(&root.join("small.json"), 500);
    write_dump(&root.join("large.json"), 5_000);
    let status =
        |dump: &str| format!("cronlint status --no-config --now 2026-12-31T08:49:00Z {dump}");
    let megabytes = root.join("large.json").metadata().unwrap().len() / 1_000_000;
    let work = format!("`status` of 5,000 CronJobs, {megabytes} MB");
    compare(
        root,
        &work,
        3,
        &status("large.json"),
        Some(("`jq length`", "jq length large.json")),
    );
    compare(
        root,
        &work,
        3,
        &status("large.json"),
        Some(("500 CronJobs", &status("small.json"))),
    );
    peak_memory(root, "Peak memory for it", &status("large.json"));
}
