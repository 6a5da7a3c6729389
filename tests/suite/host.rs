//! Host mode, on small trees under `--root`.

use crate::support::*;

fn debian(files: &[(&str, &str)]) -> Tree {
    let base = [
        ("etc/os-release", "ID=debian\n"),
        ("etc/timezone", "Europe/Berlin\n"),
        ("etc/passwd", "root:x:0:0::/:/bin/sh\n"),
        ("usr/lib/systemd/libsystemd-shared-252.so", ""),
    ];
    Tree::of(base.iter().chain(files).copied())
}

#[test]
fn the_host_is_detected_and_flags_win() {
    let tree = debian(&[("etc/crontab", "17 4 * * * root true\n")]);
    let said = tree.run("--root .").out;
    assert!(
        ["Debian cron", "Europe/Berlin", "systemd 252"]
            .iter()
            .all(|fact| said.contains(fact)),
        "{said}"
    );
    let job = &tree.json("--root . --dialect cronie --tz UTC")["jobs"][0];
    assert_eq!(
        (text(&job["dialect"]), text(&job["zone"])),
        ("cronie", "UTC")
    );
}

#[test]
fn units_follow_precedence_masks_and_instances() {
    let weekly = TIMER.replace("daily", "weekly");
    let templated = TIMER.replace("daily", "%i");
    let tree = debian(&[
        ("usr/lib/systemd/system/a.timer", TIMER),
        ("etc/systemd/system/a.timer", &weekly),
        ("usr/lib/systemd/system/masked.timer", TIMER),
        ("usr/lib/systemd/system/t@.timer", &templated),
    ]);
    tree.link("etc/systemd/system/masked.timer", "/dev/null");
    tree.link(
        "etc/systemd/system/timers.target.wants/t@hourly.timer",
        "/usr/lib/systemd/system/t@.timer",
    );
    let jobs = tree.json("--root .")["jobs"].take();
    assert_eq!(column(&jobs, "name"), ["a.timer", "t@hourly.timer"]);
    assert_eq!(column(&jobs, "schedule"), ["weekly", "hourly"]);
}

#[test]
fn links_resolve_inside_the_root() {
    let tree = debian(&[("srv/table", "0 0 13 * 5 root true\n")]);
    tree.link("etc/cron.d/absolute", "/srv/table");
    tree.link("etc/cron.d/climbing", "../../../../../../srv/table");
    assert_eq!(
        tree.faults("--root . --select schedule"),
        ["day-rule-or"; 2]
    );
}

#[test]
fn the_list_is_soonest_first_and_scripts_borrow_their_schedule() {
    let table = "25 6 * * * root run-parts /etc/cron.daily\n30 12 * * * root /bin/lunch\n";
    let tree = debian(&[
        ("etc/crontab", table),
        ("etc/cron.daily/rotate", "#!/bin/sh\n"),
    ]);
    tree.chmod("etc/cron.daily/rotate", 0o755);
    let jobs = tree.json("list --root .")["jobs"].take();
    assert_eq!(column(&jobs, "name"), ["lunch", "rotate", "cron.daily"]);
    assert_eq!(
        column(&jobs, "next"),
        [
            "2026-10-01T10:30:00Z",
            "2026-10-02T04:25:00Z",
            "2026-10-02T04:25:00Z"
        ]
    );
}
