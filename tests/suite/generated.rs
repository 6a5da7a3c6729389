//! Committed files that the program makes. `UPDATE_GENERATED=1 cargo test` rewrites them.

use crate::support::*;

fn printed(line: &str) -> String {
    answer(program(PROJECT.as_ref()).args(line.split_whitespace()), "").out
}

fn assert_current(path: &str, content: &str) {
    let file = format!("{PROJECT}/{path}");
    if std::env::var_os("UPDATE_GENERATED").is_some() {
        std::fs::write(&file, content).unwrap();
    }
    assert!(
        std::fs::read_to_string(file).unwrap() == content,
        "{path} is stale: run `UPDATE_GENERATED=1 cargo test`"
    );
}

#[test]
fn the_rule_reference_is_current() {
    assert_current("docs/rules.md", &printed("rule --format markdown"));
}

#[test]
fn the_sample_reports_are_current() {
    for (file, command) in [
        ("check.txt", "check"),
        ("fleet.txt", "fleet"),
        ("review.md", "review"),
        ("review.json", "review --format json"),
        ("review.html", "review --format html"),
    ] {
        assert_current(
            &format!("outputs/{file}"),
            &printed(&format!("{command} examples --now {NOW}")),
        );
    }
}

#[test]
fn the_sample_diff_is_current() {
    let tree = Tree::of([("new/.keep", "")]);
    for file in ["Chart.yaml", "values.yaml", "templates/backup.yaml"] {
        let text = std::fs::read_to_string(format!("{PROJECT}/examples/chart/{file}")).unwrap();
        tree.write(format!("old/chart/{file}"), &text);
        tree.write(
            format!("new/chart/{file}"),
            text.replace("12 5 * * *", "12 5 1 * *")
                .replace("Forbid", "Allow"),
        );
    }
    tree.write(
        "new/cron.d/billing",
        "15 4 * * * billing /opt/billing/export /srv/ledger-$(date +%F).csv\n",
    );
    assert_current(
        "outputs/diff.txt",
        &tree.run("diff old new --dialect debian").out,
    );
}

#[test]
fn the_sample_history_is_current() {
    let table = "15 4 * * * root /opt/bin/backup\n30 6 * * 1-5 web /srv/web/refresh-prices\n";
    let mut log = String::new();
    for day in 14..=30 {
        let weekday = (day - 14) % 7;
        let backups = [(22, 0), (27, 2)]
            .into_iter()
            .find(|(odd, _)| *odd == day)
            .map_or(1, |(_, count)| count);
        log += &format!("Sep {day} 00:00:02 db1 sshd[7]: ready\n");
        log += &format!("Sep {day} 04:15:01 db1 CRON[{day}]: (root) CMD (/opt/bin/backup)\n")
            .repeat(backups);
        log += &format!("Sep {day} 06:30:01 db1 CRON[9]: (web) CMD (/srv/web/refresh-prices)\n")
            .repeat(usize::from(weekday < 5));
    }
    log += "Sep 30 23:00:01 db1 CRON[99]: (root) CMD (/root/old-cleanup.sh)\n";
    let tree = Tree::of([("cron.d/jobs", table), ("syslog", &log)]);
    assert_current(
        "outputs/history.txt",
        &tree.run("history cron.d --tz UTC --log syslog").out,
    );
}

#[test]
fn the_readme_shows_real_output() {
    let said = answer(
        program(PROJECT.as_ref()).args(["--format", "short", "examples", "--now", NOW]),
        "",
    );
    let readme = std::fs::read_to_string(format!("{PROJECT}/README.md")).unwrap();
    assert!(readme.contains(&(said.out + &said.err)));
    let samples = ["diff", "history"]
        .map(|name| std::fs::read_to_string(format!("{PROJECT}/outputs/{name}.txt")).unwrap());
    let samples = [samples.to_vec(), vec![crate::status::sample()]].concat();
    for excerpt in readme
        .split("```text\n")
        .skip(1)
        .filter_map(|rest| rest.split("```").next())
    {
        assert!(
            samples.iter().any(|sample| sample.contains(excerpt)),
            "{excerpt}"
        );
    }
}

#[test]
fn the_manual_page_is_current() {
    let mut command = cronlint::cli::command().disable_help_subcommand(true);
    let mut page = Vec::new();
    command.build();
    let manual = clap_mangen::Man::new(command.clone());
    // The commands follow on this page, so the list that points to pages of their own is left out.
    manual
        .render_title(&mut page)
        .and_then(|()| manual.render_name_section(&mut page))
        .unwrap();
    manual
        .render_synopsis_section(&mut page)
        .and_then(|()| manual.render_options_section(&mut page))
        .unwrap();
    manual.render_extra_section(&mut page).unwrap();
    for command in command
        .get_subcommands()
        .filter(|command| command.get_name() != "check")
    {
        let manual = clap_mangen::Man::new(command.clone());
        let mut part = Vec::new();
        manual.render_description_section(&mut part).unwrap();
        manual
            .render_synopsis_section(&mut part)
            .and_then(|()| manual.render_options_section(&mut part))
            .unwrap();
        let part = String::from_utf8(part).unwrap().replace(".SH ", ".SS ");
        page.extend(
            format!(
                ".SH \"CRONLINT {}\"\n{part}",
                command.get_name().to_uppercase()
            )
            .bytes(),
        );
    }
    assert_current("docs/cronlint.1", &String::from_utf8(page).unwrap());
}
