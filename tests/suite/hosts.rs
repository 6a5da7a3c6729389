//! Many hosts: `--fleet`, `snapshot` and `drift`.

use crate::support::*;
use serde_json::{Value, json};
use std::io::Read;
use std::os::unix::fs::PermissionsExt;

const BACKUP: &str = "0 2 * * * root /opt/backup db.internal\n";
const HASH: &str = "$6$salt$0123456789abcdef";

fn add_host(tree: &Tree, name: &str, zone: &str, table: &str) {
    let files = [
        ("etc/os-release", "ID=debian\n"),
        ("etc/hostname", name),
        ("etc/timezone", zone),
        ("etc/passwd", "root:x:0:0::/:/bin/sh\n"),
        ("etc/cron.d/jobs", table),
    ];
    for (path, content) in files {
        tree.write(format!("hosts/{name}/{path}"), content);
    }
}

fn fleet(tables: &[(&str, &str)]) -> Tree {
    let tree = Tree::of([("notes", "")]);
    for (name, table) in tables {
        add_host(&tree, name, "UTC", table);
    }
    tree
}

/// Each host that differs, with the kinds of its changes.
fn drift(tree: &Tree, project: &str) -> Vec<String> {
    let report = tree.json(&format!("drift --fleet hosts {project}"));
    let differing = items(&report["hosts"])
        .iter()
        .filter(|host| !items(&host["changes"]).is_empty());
    differing
        .map(|host| {
            format!(
                "{} {}",
                text(&host["host"]),
                column(&host["changes"], "kind").join(" ")
            )
        })
        .collect()
}

#[test]
fn each_host_is_read_in_its_own_zone() {
    let tree = fleet(&[("london", BACKUP)]);
    add_host(
        &tree,
        "berlin",
        "Europe/Berlin",
        &BACKUP.replace("0 2", "0 4"),
    );
    add_host(
        &tree,
        "tokyo",
        "Asia/Tokyo",
        &format!(
            "{}0 11 * * * root /opt/other\n",
            BACKUP.replace("0 2", "0 11")
        ),
    );
    let listed = tree.json("list --fleet hosts --filter db.internal --from 2026-10-02T02:00Z");
    assert_eq!(
        column(&listed["jobs"], "host"),
        ["berlin", "london", "tokyo"]
    );
    let peak = &tree.json("fleet --fleet hosts --filter db.internal")["peak"];
    assert_eq!(*peak, json!({ "starts": 3, "at": "2026-10-02T02:00:00Z" }));
    assert!(tree.run("hosts").out.contains("--fleet hosts"));
}

#[test]
fn a_fault_that_hosts_share_is_one_finding_and_shows_under_each_job() {
    let faulty = "7 4 * * * root /opt/a $(date +%F)\n";
    let tree = fleet(&[
        ("a", faulty),
        ("b", BACKUP),
        ("c", &faulty.replace("7 4", "31 4")),
    ]);
    let findings = tree.findings("--fleet hosts --min-severity error");
    assert_eq!(findings.len(), 1);
    assert!(text(&findings[0]["message"]).ends_with("(on a and c)"));
    let review = tree.json("review --fleet hosts");
    let is_faulty = items(&review["jobs"])
        .iter()
        .map(|job| job.to_string().contains("unescaped-percent"));
    assert_eq!(column(&review["jobs"], "host"), ["a", "c", "b"]);
    assert_eq!(Vec::from_iter(is_faulty), [true, true, false]);
}

#[test]
fn hosts_are_compared_within_their_role_and_jitter_is_no_drift() {
    let web = |minute: u8| format!("{minute} * * * * root /opt/cache\n5 1 * * * root /opt/logs\n");
    let tree = fleet(&[
        ("db1", BACKUP),
        ("db2", BACKUP),
        ("db3", &BACKUP.replace("0 2", "0 14")),
        ("web1", &web(3)),
        ("web2", &web(19)),
        ("web3", &web(44)),
        ("web4", &(web(51) + "9 9 * * * root /opt/stray\n")),
    ]);
    assert_eq!(drift(&tree, ""), ["db3 changed", "web4 added"]);
    assert_eq!(tree.run("drift --fleet hosts").status, 1);
    assert_eq!(
        fleet(&[("a", BACKUP), ("b", BACKUP)])
            .run("drift --fleet hosts")
            .status,
        0
    );
}

#[test]
fn an_inventory_says_which_hosts_should_have_a_job() {
    let tree = fleet(&[("db1", BACKUP), ("db2", ""), ("web1", ""), ("web2", BACKUP)]);
    tree.write("project/inventory", "[db]\ndb1\ndb2\n[web]\nweb1\nweb2\n");
    let task = "- cron: {name: backup, cron_file: jobs, user: root, minute: 0, hour: 2, job: /opt/backup db.internal}";
    tree.write("project/site.yml", playbook("", task).replace("all", "db"));
    assert_eq!(drift(&tree, "project"), ["db2 removed", "web2 added"]);
}

#[test]
fn node_definitions_say_which_hosts_should_have_a_job() {
    let tree = fleet(&[("db1", BACKUP), ("db2", ""), ("web1", "")]);
    tree.write(
        "project/manifests/site.pp",
        "node 'db1', 'db2' { include role::db }\nnode 'web1' { }\n",
    );
    tree.write(
        "project/modules/role/manifests/db.pp",
        "class role::db { include backup }\n",
    );
    let file = format!(
        "file {{ '/etc/cron.d/jobs': content => \"{}\\n\" }}",
        BACKUP.trim()
    );
    tree.write(
        "project/modules/backup/manifests/init.pp",
        format!("class backup {{ {file} }}\n"),
    );
    assert_eq!(drift(&tree, "project"), ["db2 removed"]);
}

/// With a script, secrets and a log.
fn host_in_use() -> Tree {
    let tree = fleet(&[(
        "db",
        "0 * * * * root . /etc/app.env; /opt/dump\n5 4 * * * ghost /opt/none\n",
    )]);
    let files = [
        (
            "opt/dump",
            "#!/bin/sh\npg_dump shop | gzip > /srv/shop.gz\n".into(),
        ),
        ("etc/app.env", "DB_PASSWORD=hunter2xyz\n".into()),
        ("etc/pam.d/cron", "@include common-account\n".into()),
        ("etc/shadow", format!("root:{HASH}:20000:0:99999:7:::\n")),
        (
            "var/log/syslog",
            String::from(
                "Oct  1 07:00:01 db CRON[7]: (root) CMD (. /etc/app.env; /opt/dump)\nOct  1 09:59:00 db other[1]: on\n",
            ),
        ),
    ];
    for (path, content) in files {
        tree.write(format!("hosts/db/{path}"), content);
    }
    tree.chmod("hosts/db/opt/dump", 0o755);
    tree
}

fn unpacked(archive: &[u8]) -> Vec<u8> {
    let mut bytes = Vec::new();
    flate2::read::GzDecoder::new(archive)
        .read_to_end(&mut bytes)
        .unwrap();
    bytes
}

fn packed(members: &[(&str, &[u8])]) -> Vec<u8> {
    let mut archive = tar::Builder::new(flate2::write::GzEncoder::new(
        Vec::new(),
        flate2::Compression::fast(),
    ));
    for (name, bytes) in members {
        let mut header = tar::Header::new_old();
        // The library refuses to write a path that leads out.
        header.as_old_mut().name[..name.len()].copy_from_slice(name.as_bytes());
        header.set_size(bytes.len() as u64);
        header.set_cksum();
        archive.append(&header, *bytes).unwrap();
    }
    archive.into_inner().unwrap().finish().unwrap()
}

#[test]
fn a_snapshot_gives_the_answers_of_its_host_and_holds_no_secret() {
    let tree = host_in_use();
    assert_eq!(tree.run("snapshot --root hosts/db -o db.tgz").status, 0);
    for command in [
        "check",
        "check --profile strict",
        "list",
        "fleet",
        "status",
        "history",
        "review",
    ] {
        let [direct, stored] = ["hosts/db", "db.tgz"].map(|root| {
            tree.json(&format!("{command} --root {root}"))
                .to_string()
                .replace(root, "ROOT")
        });
        assert_eq!(direct, stored, "{command}");
    }
    let file = tree.path("db.tgz");
    assert_eq!(file.metadata().unwrap().permissions().mode() & 0o777, 0o600);
    let content = String::from_utf8_lossy(&unpacked(&std::fs::read(file).unwrap())).into_owned();
    assert!(
        content.contains("pg_dump") && !content.contains(HASH) && !content.contains("hunter2xyz")
    );
}

#[test]
fn a_snapshot_of_format_1_opens_whole() {
    let tree = Tree::of([("db.tgz", include_bytes!("../corpus/stored/snapshot-1.tgz"))]);
    let report: Value = tree.json("status --root db.tgz");
    assert_eq!(
        column(&report["jobs"], "health"),
        ["not-starting", "not-starting"]
    );
    assert_eq!(report["jobs"][0]["last_start"], "2026-10-01T07:00:01Z");
    assert_eq!(
        tree.faults("--root db.tgz"),
        ["unknown-user", "missing-program"]
    );
}

#[test]
fn a_bad_snapshot_is_an_error_for_its_host_alone() {
    let sample: &[u8] = include_bytes!("../corpus/stored/snapshot-1.tgz");
    let bad = [
        (sample[..sample.len() - 9].to_vec(), "no whole snapshot"),
        (packed(&[("index.json", br#"{"version": 2}"#)]), "format 2"),
        (
            packed(&[("../../escaped", b"x")]),
            "no plain file inside it",
        ),
    ];
    for (archive, cause) in bad {
        let tree = fleet(&[("good", BACKUP)]);
        tree.write("hosts/bad.tgz", archive);
        let said = tree.run("--fleet hosts --format json");
        let report = said.json();
        assert_eq!(
            (said.status, column(&report["jobs"], "host")),
            (1, vec!["good".into()])
        );
        assert!(report["findings"].to_string().contains(cause), "{said:?}");
        assert_eq!(tree.run("--root hosts/bad.tgz").status, 2);
    }
}
