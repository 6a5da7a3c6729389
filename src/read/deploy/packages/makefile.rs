//! A Makefile's recipes, read as one installer. Which targets are made is not known, so all of them count.

use crate::model::{FileId, Form};
use crate::read::deploy::{Drafts, Output, ProjectFiles, install_script};
use crate::text::{Traced, path};

pub fn is_makefile(name: &str) -> bool {
    matches!(path::name(name), "Makefile" | "GNUmakefile" | "makefile")
}

pub fn deploy(project: ProjectFiles, file: FileId) -> Output {
    let mut drafts = Drafts::new(project, Form::Script, project.tree.path(file));
    let source = drafts.files.traced(file);
    let mut script = Traced::default();
    for line in source.as_str().lines() {
        let Some(command) = shell_line(&source, line) else {
            continue;
        };
        script.push(&command.between("", "\n"));
    }
    install_script::read_alone(&mut drafts, &script);
    drafts.finish()
}

/// A line of a recipe, or an assignment of one plain word.
fn shell_line(source: &Traced, line: &str) -> Option<Traced> {
    if line.starts_with('\t') {
        return Some(with_shell_variables(
            &source.part(line.trim_start().trim_start_matches(['@', '+'])),
        ));
    }
    let (name, value) = line.split_once('=')?;
    let name = name.trim_end_matches(['?', ':']).trim();
    let is_plain = crate::lang::shell::is_assignment(&format!("{name}="))
        && !value.trim().contains([' ', '"', '\'', '\\']);
    is_plain
        .then(|| with_shell_variables(&source.part(value.trim())).between(&format!("{name}="), ""))
}

fn with_shell_variables(text: &Traced) -> Traced {
    let mut out = Traced::default();
    let mut rest = text.as_str();
    while let Some((before, tail)) = rest.split_once('$') {
        out.push(&text.part(before));
        let reference = tail
            .strip_prefix('(')
            .and_then(|inner| inner.split_once(')'));
        let (written, after) = match reference {
            Some(("INSTALL", after)) => ("install".into(), after),
            Some(("INSTALL_DATA", after)) => ("install -m 644".into(), after),
            Some((name, after)) if !name.contains([' ', '(']) => (format!("${{{name}}}"), after),
            _ => ("$".into(), tail.strip_prefix('$').unwrap_or(tail)),
        };
        out.push(&Traced::glue(&written));
        rest = after;
    }
    out.push(&text.part(rest));
    out
}
