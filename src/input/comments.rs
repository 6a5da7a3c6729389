//! `# cronlint: ...` comments.

use crate::model::{Site, Span, TableKind, Text};
use crate::schedule::{Dialect, Zones};
use crate::syntax::{timespan, unit::boolean};

/// Comments beyond this many in one file are reported instead of applied.
const MOST: usize = 2_000;

#[derive(Debug, Clone, Default)]
pub struct Comment<'a> {
    pub span: Span,
    pub ignores: Vec<Text<'a>>,
    pub whole_file: bool,
    pub site: Site,
    pub kind: Option<TableKind>,
    pub runtime: Option<i64>,
    pub idempotent: Option<bool>,
    pub pinned: bool,
    /// Why it cannot be followed.
    pub error: Option<String>,
}

pub fn scan<'a>(text: Text<'a>, zones: &Zones) -> Vec<Comment<'a>> {
    let mut comments = Vec::new();
    for at in memchr::memmem::find_iter(text.value.as_bytes(), "cronlint:") {
        if !text.value[..at].trim_end_matches([' ', '\t']).ends_with(['#', ';']) {
            continue;
        }
        let line = text.part(text.value[at..].split(['\n', '\r']).next().unwrap_or_default());
        let mut comment = Comment { span: line.span, ..Comment::default() };
        if comments.len() == MOST {
            comments.push(Comment { error: Some(format!("a file may hold {MOST} such comments")), ..comment });
            break;
        }
        comment.error = read(line.from("cronlint:".len()).trim(), &mut comment, zones).err();
        comments.push(comment);
    }
    comments
}

fn read<'a>(body: Text<'a>, comment: &mut Comment<'a>, zones: &Zones) -> Result<(), String> {
    if body.value.starts_with("ignore") {
        let usage = "write `ignore[RULE]` or `ignore-file[RULE]`";
        let (verb, rest) =
            body.value.split_once('[').filter(|(verb, _)| matches!(*verb, "ignore" | "ignore-file")).ok_or(usage)?;
        comment.whole_file = verb == "ignore-file";
        comment.ignores = rest.split_once(']').ok_or(usage)?.0.split(',').map(|id| body.part(id).trim()).collect();
        return Ok(());
    }
    for (index, word) in body.value.split_whitespace().enumerate() {
        let (key, value) = word.split_once('=').unwrap_or((word, "yes"));
        let bad = |wanted: &str| format!("`{key}` takes {wanted}, not `{value}`");
        match key {
            "dialect" => comment.site.dialect = Some(Dialect::daemon_named(value)?),
            "timezone" => comment.site.zone = Some(zones.require(value)?),
            "hosts" => {
                comment.site.hosts =
                    Some(value.parse().ok().filter(|hosts| *hosts > 0).ok_or(bad("a positive number"))?)
            }
            "kind" => {
                comment.kind = Some(clap::ValueEnum::from_str(value, false).map_err(|_| bad("`user` or `system`"))?)
            }
            "runtime" => comment.runtime = Some(timespan::seconds(value).ok_or(bad("a duration such as `7m`"))?),
            "idempotent" => comment.idempotent = Some(boolean(value).ok_or(bad("`yes` or `no`"))?),
            "pin" => comment.pinned = boolean(value).ok_or(bad("`yes` or `no`"))?,
            _ if index > 0 && !word.contains('=') => break,
            _ => return Err(format!("`{key}` is none of dialect, timezone, hosts, kind, runtime, idempotent and pin")),
        }
    }
    Ok(())
}
