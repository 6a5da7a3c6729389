//! `# cronlint: ...` comments.

use crate::lang::unit::boolean;
use crate::model::{Context, FileId, HostFacts, Span, TableKind, Text};
use crate::schedule::syntax::timespan;
use crate::schedule::{Dialect, Zones};

/// Comments beyond this many in one file are reported instead of applied.
const MOST: usize = 2_000;

#[derive(Debug, Clone, Default)]
pub struct Comment<'a> {
    pub span: Span,
    /// Its own line and the next that is no comment; for `ignore-file`, the file.
    pub scope: Span,
    pub ignores: Vec<Text<'a>>,
    pub facts: HostFacts,
    pub kind: Option<TableKind>,
    pub runtime: Option<i64>,
    pub idempotent: Option<bool>,
    pub pinned: bool,
    pub owner: Option<&'a str>,
    pub name: Option<&'a str>,
    /// Words follow the list of an `ignore`.
    pub gives_reason: bool,
    /// Why it cannot be followed.
    pub error: Option<String>,
}

const OPENERS: [&str; 4] = ["#", ";", "//", "/*"];

pub fn of_file(context: Context<'_>, file: FileId) -> Vec<Comment<'_>> {
    let source = context.source(file);
    let mut comments = Vec::new();
    if !source.has_comments {
        return comments;
    }
    let text = source.whole(file);
    let zones = &context.settings.zones;
    for at in memchr::memmem::find_iter(text.value.as_bytes(), "cronlint:") {
        if !OPENERS.iter().any(|opener| {
            text.value[..at]
                .trim_end_matches([' ', '\t'])
                .ends_with(opener)
        }) {
            continue;
        }
        let line = text.part(
            text.value[at..]
                .split(['\n', '\r'])
                .next()
                .unwrap_or_default(),
        );
        let is_code = |line: &&str| {
            !line.trim().is_empty()
                && !["#", "//"]
                    .iter()
                    .any(|opener| line.trim_start().starts_with(opener))
        };
        let own = source.lines_around(line.span);
        let below = text.value[line.span.end as usize..].lines().find(is_code);
        let scope = below.map_or(own, |below| own.to(text.part(below).span));
        let mut comment = Comment {
            span: line.span,
            scope,
            ..Comment::default()
        };
        if comments.len() == MOST {
            comments.push(Comment {
                error: Some(format!("a file may hold {MOST} such comments")),
                ..comment
            });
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
        let (verb, rest) = body
            .value
            .split_once('[')
            .filter(|(verb, _)| matches!(*verb, "ignore" | "ignore-file"))
            .ok_or(usage)?;
        if verb == "ignore-file" {
            comment.scope = Span::whole_file(comment.span.file);
        }
        let (ids, reason) = rest.split_once(']').ok_or(usage)?;
        comment.ignores = ids.split(',').map(|id| body.part(id).trim()).collect();
        comment.gives_reason = reason.contains(char::is_alphanumeric);
        return Ok(());
    }
    for (index, word) in body.value.split_whitespace().enumerate() {
        let (key, value) = word.split_once('=').unwrap_or((word, "yes"));
        let bad = |wanted: &str| format!("`{key}` takes {wanted}, not `{value}`");
        match key {
            "dialect" => comment.facts.dialect = Some(Dialect::daemon_named(value)?),
            "timezone" => comment.facts.zone = Some(zones.require(value)?),
            "hosts" => {
                comment.facts.hosts = Some(
                    value
                        .parse()
                        .ok()
                        .filter(|hosts| *hosts > 0)
                        .ok_or(bad("a positive number"))?,
                )
            }
            "kind" => {
                comment.kind = Some(
                    clap::ValueEnum::from_str(value, false)
                        .map_err(|_| bad("`user` or `system`"))?,
                )
            }
            "runtime" => {
                comment.runtime =
                    Some(timespan::seconds(value).ok_or(bad("a duration such as `7m`"))?)
            }
            "idempotent" => comment.idempotent = Some(boolean(value).ok_or(bad("`yes` or `no`"))?),
            "owner" | "name" if value.is_empty() || key == word => {
                return Err(format!("`{key}=` needs a value"));
            }
            "owner" => comment.owner = Some(value),
            "name" => comment.name = Some(value),
            "pin" => comment.pinned = boolean(value).ok_or(bad("`yes` or `no`"))?,
            _ if index > 0 && !word.contains('=') => break,
            _ => {
                return Err(format!(
                    "`{key}` is none of dialect, timezone, hosts, kind, runtime, idempotent, pin, owner and name"
                ));
            }
        }
    }
    Ok(())
}
