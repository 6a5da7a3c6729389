//! What an edit does to the jobs.

use crate::support::*;

fn git(tree: &Tree, line: &str) {
    let identity = [
        "-c",
        "user.name=test",
        "-c",
        "user.email=test@example.org",
        "-c",
        "commit.gpgsign=false",
    ];
    assert!(
        std::process::Command::new("git")
            .args(identity)
            .args(line.split(' '))
            .current_dir(tree.root())
            .output()
            .unwrap()
            .status
            .success()
    );
}

#[test]
fn moves_and_respellings_are_no_change_and_the_rest_is_told() {
    let tree = Tree::of([
        (
            "old/cron.d/a",
            "0 0 * * 0 root /bin/one\n0 3 * * * root /bin/backup\n5 5 * * * root /bin/report\n7 7 * * * root /bin/gone\n",
        ),
        (
            "new/cron.d/b",
            "5 5 * * * web /bin/report --all\n@weekly root  /bin/one\n0 3 1 * * root /bin/backup\n9 9 * * * root /bin/fresh\n",
        ),
    ]);
    insta::assert_snapshot!(
        tree.run("diff old new").out + &tree.run("diff old new --format markdown").out
    );
}

#[test]
fn a_revision_is_compared_through_its_values_and_only_new_findings_fail() {
    let template = cronjob("schedule: {{ .Values.at }}");
    let tree = Tree::of([
        ("c/Chart.yaml", "name: c\n"),
        ("c/values.yaml", "at: 0 3 * * 1\n"),
        ("c/templates/job.yaml", &template),
        ("crontab", FRIDAY_13TH),
    ]);
    for line in ["init -q", "add .", "commit -qm first"].iter() {
        git(&tree, line);
    }
    let index = std::fs::read(tree.path(".git/index")).unwrap();
    tree.write("c/values.yaml", "at: 0 3 1 1 *\n");
    let answer = tree.run("diff --base HEAD --format json");
    let change = &answer.json()["changes"][0];
    assert_eq!(
        (
            answer.status,
            &change["before"]["starts_per_year"],
            &change["after"]["starts_per_year"]
        ),
        (0, &52.into(), &1.into())
    );
    tree.write("crontab", format!("* 5 * * * /bin/b\n{FRIDAY_13TH}"));
    assert_eq!(
        [
            tree.run("diff --base HEAD").status,
            tree.run("diff --base HEAD c").status
        ],
        [1, 0]
    );
    assert!(
        tree.run("diff --base absent")
            .err
            .contains("does not know the revision")
    );
    assert_eq!(std::fs::read(tree.path(".git/index")).unwrap(), index);
}

fn repository(files: &[(&str, &str)]) -> Tree {
    let tree = Tree::of(files.iter().copied());
    for line in ["init", "add --force .", "commit -m first"] {
        git(&tree, line);
    }
    tree
}

#[test]
fn another_image_or_script_is_a_change() {
    let with_image = |image: &str| {
        cronjob("schedule: 17 4 * * *").replace("image: ", &format!("image: {image}"))
    };
    let tree = Tree::of([
        ("old/a.yaml", with_image("a")),
        ("new/a.yaml", with_image("b")),
    ]);
    assert_eq!(
        column(
            &tree.json("diff old new")["changes"][0]["differences"],
            "what"
        ),
        ["image"]
    );
    let tree = repository(&[
        ("etc/cron.d/a", "17 4 * * * root sh /srv/bin/report.sh\n"),
        ("srv/bin/report.sh", "report\n"),
    ]);
    tree.write("srv/bin/report.sh", "purge\n");
    assert_eq!(
        column(
            &tree.json("diff --base HEAD")["changes"][0]["differences"],
            "what"
        ),
        ["called scripts"]
    );
}

#[test]
fn a_tracked_file_out_of_sight_is_not_removed_and_its_change_is_not_missed() {
    for is_sparse in [false, true] {
        let tree = repository(&[("cron.d/a", "17 4 * * * root /bin/a\n")]);
        tree.write("cron.d/a", "18 4 * * * root /bin/a\n");
        git(&tree, "commit -am second");
        if is_sparse {
            git(&tree, "sparse-checkout set other");
        } else {
            tree.write(".gitignore", "cron.d\n");
        }
        assert!(items(&tree.json("diff --base HEAD")["changes"]).is_empty());
        let answer = tree.run("diff --base HEAD~1");
        assert!(
            answer.status == 2 && answer.err.contains("cron.d/a has changed"),
            "{answer:?}"
        );
    }
}

#[test]
fn a_submodule_is_compared_with_its_own_revision() {
    let inner = repository(&[("cron.d/a", "17 4 * * * root /bin/a\n")]);
    let tree = repository(&[("README", "")]);
    git(
        &tree,
        &format!(
            "-c protocol.file.allow=always submodule add {} inner",
            inner.root().display()
        ),
    );
    git(&tree, "commit -m second");
    assert!(items(&tree.json("diff --base HEAD")["changes"]).is_empty());
    tree.write("inner/cron.d/a", "18 4 * * * root /bin/a\n");
    assert_eq!(
        column(&tree.json("diff --base HEAD")["changes"], "kind"),
        ["changed"]
    );
}

#[test]
fn an_edit_of_an_ignored_file_fails_clearly_and_a_changed_zone_is_a_change() {
    let tree = Tree::of([
        ("cron.d/a", "7 4 * * * root /opt/a\n"),
        ("cronlint.toml", "timezone = \"UTC\"\n"),
    ]);
    for step in ["init -q", "add .", "commit -qm first"] {
        git(&tree, step);
    }
    let kinds = || column(&tree.json("diff --base HEAD")["changes"], "kind");
    tree.write(".gitignore", "cron.d/\n");
    assert_eq!(kinds(), [""; 0]);
    tree.write("cron.d/a", "7 5 * * * root /opt/a\n");
    assert!(
        tree.run("diff --base HEAD")
            .err
            .contains("has changed, but it is ignored")
    );
    git(&tree, "commit -qam second");
    std::fs::remove_file(tree.path(".gitignore")).unwrap();
    tree.write("cronlint.toml", "timezone = \"Asia/Tokyo\"\n");
    assert_eq!(kinds(), ["changed"]);
}
