//! Crontabs as timers and CronJobs.

use crate::support::*;

const TABLE: &str = "MAILTO=ops\nSTAGE=\"live 100%\"\n30 4 1,15 * 5 root flock -n /run/a timeout 5m /bin/a \"$STAGE\" $(date +\\%F)\n*/20 * * * * web /bin/cat >> /tmp/b%one%two\n";

#[test]
fn the_new_files_start_as_often_pass_the_linter_and_overwrite_nothing() {
    for (name, flags) in [("systemd", "--to systemd"), ("kubernetes", "--to kubernetes --image example/app")] {
        let tree = Tree::of([("cron.d/jobs", TABLE)]);
        let line = format!("migrate cron.d/jobs --tz UTC --out-dir new {flags}");
        assert!(tree.run(&line).out.contains("`MAILTO` does not carry over"));
        let starts = |path: &str| {
            column(&tree.json(&format!("list {path} --tz UTC --from 2027-01-01 --until 2028-01-01"))["jobs"], "starts")
        };
        assert_eq!(starts("new"), starts("cron.d"));
        assert_eq!(tree.faults("new --tz UTC --ignore day-rule-or"), [""; 0]);
        assert_eq!(tree.run(&line).status, 2);
        let files = std::collections::BTreeSet::from_iter(
            std::fs::read_dir(tree.path("new")).unwrap().map(|entry| entry.unwrap().path()),
        );
        insta::assert_snapshot!(
            name,
            String::from_iter(files.iter().map(|file| std::fs::read_to_string(file).unwrap() + "\n"))
        );
    }
}
