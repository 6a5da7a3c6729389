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
    assert!(std::fs::read_to_string(file).unwrap() == content, "{path} is stale: run `UPDATE_GENERATED=1 cargo test`");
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
        assert_current(&format!("outputs/{file}"), &printed(&format!("{command} examples --now {NOW}")));
    }
}

#[test]
fn the_readme_shows_real_output() {
    let said = answer(program(PROJECT.as_ref()).args(["--format", "short", "examples", "--now", NOW]), "");
    let readme = std::fs::read_to_string(format!("{PROJECT}/README.md")).unwrap();
    assert!(readme.contains(&(said.out + &said.err)));
}

#[test]
fn the_manual_page_is_current() {
    let (mut command, mut page) = (cronlint::cli::command().disable_help_subcommand(true), Vec::new());
    command.build();
    let manual = clap_mangen::Man::new(command.clone());
    // The commands follow on this page, so the list that points to pages of their own is left out.
    manual.render_title(&mut page).and_then(|()| manual.render_name_section(&mut page)).unwrap();
    manual.render_synopsis_section(&mut page).and_then(|()| manual.render_options_section(&mut page)).unwrap();
    manual.render_extra_section(&mut page).unwrap();
    for command in command.get_subcommands().filter(|command| command.get_name() != "check") {
        let (manual, mut part) = (clap_mangen::Man::new(command.clone()), Vec::new());
        manual.render_description_section(&mut part).unwrap();
        manual.render_synopsis_section(&mut part).and_then(|()| manual.render_options_section(&mut part)).unwrap();
        let part = String::from_utf8(part).unwrap().replace(".SH ", ".SS ");
        page.extend(format!(".SH \"CRONLINT {}\"\n{part}", command.get_name().to_uppercase()).bytes());
    }
    assert_current("docs/cronlint.1", &String::from_utf8(page).unwrap());
}
