use crate::check::rules::prelude::*;
use crate::lang::yaml::Node;
use foldhash::HashMap;

pub fn manifest(manifest: &Manifest, _: &Job, out: &mut Reporter) {
    let maps = ["", "metadata", "spec", "spec.jobTemplate", JOB, POD]
        .into_iter()
        .filter_map(|path| manifest.root.at(path));
    for map in maps.chain(manifest.containers().iter().copied()) {
        // In a template, two keys may lie in different branches.
        if manifest.is_certain && repeated_key(map, out) {
            break;
        }
        for pair in map.pairs().iter().filter(|pair| {
            pair.node.plain().is_some_and(|digits| {
                digits.len() > 1
                    && digits.starts_with('0')
                    && digits.bytes().all(|byte| byte.is_ascii_digit())
            })
        }) {
            let (Some(written), Some(read)) = (pair.node.text(), pair.node.integer()) else {
                continue;
            };
            let meant = written.value.trim_start_matches('0');
            if read > 7 && meant != read.to_string() {
                out.report(Warning, written.span, || {
                    say(format!(
                        "a leading zero makes this an octal number: it is stored as {read}"
                    ))
                    .help(format!("write `{meant}`"))
                    .fix(Fix::replace(written, meant))
                });
            }
        }
    }
    let amounts = manifest
        .containers()
        .iter()
        .flat_map(|container| {
            ["resources.limits.memory", "resources.requests.memory"]
                .map(|path| container.at(path)?.text())
        })
        .flatten();
    for amount in amounts.filter(|amount| {
        amount
            .value
            .strip_suffix('m')
            .is_some_and(|count| count.parse::<u16>().is_ok())
    }) {
        out.report(Warning, amount.span, || {
            say("a lower-case `m` means thousandths of a byte, so the container gets no usable memory")
                .help(format!("write `{}Mi`", amount.value.trim_end_matches('m')))
        });
    }
}

/// Whether the mapping is two objects run together.
fn repeated_key(map: Node, out: &mut Reporter) -> bool {
    let mut seen = HashMap::default();
    for pair in map.pairs().iter() {
        let Some(earlier) = seen
            .insert(pair.key.value, pair)
            .filter(|earlier| earlier.merged_by.is_none())
        else {
            continue;
        };
        let key = excerpt(pair.key.value);
        let lost = earlier.key.span;
        if matches!(pair.key.value, "apiVersion" | "kind") {
            out.report(Warning, pair.key.span, || {
                say("a second object begins here without `---`, so the one above is silently lost")
                    .help("put a line with `---` above it")
                    .related(lost, "lost")
            });
            return true;
        }
        match pair.merged_by {
            Some(merge) => out.report(Warning, merge, || {
                say(format!(
                    "for kubectl, this merge overrides the `{key}` written above it"
                ))
                .help("move `<<` to the top of the mapping")
                .related(lost, "overridden")
            }),
            None => out.report(Warning, pair.key.span, || {
                say(format!(
                    "`{key}` is given twice, and the first is silently dropped"
                ))
                .help("remove one of them")
                .related(lost, "dropped")
            }),
        }
    }
    false
}
