//! The rules' documentation, for a terminal and as the reference under `docs/`.

use super::terminal::{self, BOLD, heading};
use crate::check::{Documentation, Rule};
use std::io::{self, Write};

fn level(page: &Documentation) -> &'static str {
    if page.strict {
        "strict"
    } else {
        page.severity.name()
    }
}

/// An example's lines, with what cannot be seen spelled out.
fn example(text: &str) -> impl Iterator<Item = String> {
    text.split_terminator('\n')
        .map(|line| terminal::clean(&crate::text::prose::shortened(line, 120)).into_owned())
}

pub fn index(out: &mut dyn Write, rules: &[&Rule]) -> io::Result<()> {
    let row = |rule: &&Rule| {
        let page = rule.documentation();
        vec![
            rule.id.into(),
            rule.group.into(),
            level(&page).into(),
            page.summary,
        ]
    };
    terminal::table(
        out,
        "",
        &["RULE", "GROUP", "LEVEL", "FINDS"],
        &Vec::from_iter(rules.iter().map(row)),
    )
}

pub fn page(out: &mut dyn Write, rule: &Rule) -> io::Result<()> {
    let page = rule.documentation();
    writeln!(
        out,
        "{BOLD}{}{BOLD:#} ({}, {})\n{}\n\n{}",
        rule.id,
        rule.group,
        level(&page),
        page.summary,
        page.why.trim_end()
    )?;
    let accepted = page.renamed.as_ref().unwrap_or(&page.file);
    for (title, file, text) in [
        ("Reported", &page.file, &page.bad),
        ("Accepted", accepted, &page.good),
    ] {
        heading(out, &format!("{title}, in {file}"))?;
        terminal::lines(out, "    ", example(text))?;
    }
    for (file, text) in &page.beside {
        heading(out, &format!("Beside both, in {file}"))?;
        terminal::lines(out, "    ", example(text))?;
    }
    if let Some(fix) = &page.fix {
        writeln!(out, "\n{fix}")?;
    }
    if !page.sources.is_empty() {
        heading(out, "Sources")?;
        terminal::lines(out, "    ", page.sources.iter().cloned())?;
    }
    Ok(())
}

pub fn reference(out: &mut dyn Write, rules: &[&Rule]) -> io::Result<()> {
    writeln!(
        out,
        "# Rules\n\nGenerated from `rules/` by `cronlint rule --format markdown`. The level is the highest that a \
         rule reports by"
    )?;
    writeln!(
        out,
        "default; [usage.md](usage.md#severities-and-profiles) explains the levels.\n\n| Rule | Group | Level | Finds \
         |\n|---|---|---|---|"
    )?;
    let pages: Vec<_> = rules
        .iter()
        .map(|rule| (rule, rule.documentation()))
        .collect();
    for (rule, page) in &pages {
        writeln!(
            out,
            "| [`{0}`](#{0}) | {1} | {2} | {3} |",
            rule.id,
            rule.group,
            level(page),
            page.summary.replace('|', r"\|")
        )?;
    }
    for (rule, page) in &pages {
        writeln!(
            out,
            "\n## {}\n\n{}\n\n{}\n\nIn `{}`:\n\n```diff",
            rule.id,
            page.summary,
            page.why.trim_end(),
            page.file
        )?;
        let [bad, good] =
            [&page.bad, &page.good].map(|text| Vec::from_iter(example(text)).join("\n"));
        for (mark, line) in super::diff::marked_lines(&bad, &good) {
            writeln!(out, "{}", format!("{mark}{line}").trim_end())?;
        }
        writeln!(out, "```")?;
        for (file, text) in &page.beside {
            writeln!(
                out,
                "\nBeside it, in `{file}`:\n\n```\n{}\n```",
                Vec::from_iter(example(text)).join("\n")
            )?;
        }
        if let Some(name) = &page.renamed {
            writeln!(out, "\nRename it to `{name}`.")?;
        }
        if let Some(fix) = &page.fix {
            writeln!(out, "\n{fix}")?;
        }
        if !page.sources.is_empty() {
            writeln!(out, "\nSources: {}.", page.sources.join("; "))?;
        }
    }
    Ok(())
}
