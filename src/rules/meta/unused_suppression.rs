use crate::rules::prelude::*;
use crate::rules::{Rule, matching};

pub fn last(out: &mut Reporter) {
    for (span, error) in std::mem::take(&mut out.suppressions.broken) {
        out.report(Warning, span, || {
            say(format!("this comment has no effect: {}", excerpt(&error)))
                .help("`cronlint rule unused-suppression` shows the forms")
        });
    }
    let unused: Vec<Text> = out
        .suppressions
        .all
        .iter()
        .filter(|suppression| suppression.judged && !suppression.used)
        .map(|suppression| suppression.name)
        .collect();
    // Whether these rules speak depends on the flags, the host or the other files of a run.
    let is_situational = |rule: &&Rule| {
        matches!(rule.group, "fleet" | "host")
            || matches!(rule.id, "missing-alert" | "unused-suppression")
            || out.run.settings.levels.get(rule.id) == Some(&None)
    };
    let verdicts: Vec<_> = unused
        .into_iter()
        .filter_map(|name| match matching(name.value) {
            Err(unknown) => Some((name, unknown)),
            Ok(rules) => (!rules.iter().any(is_situational))
                .then(|| (name, format!("`{}` finds nothing here, so there is nothing to ignore", name.value))),
        })
        .collect();
    for (name, message) in verdicts {
        out.report(Warning, name.span, || say(excerpt(&message)).help("remove it from the comment"));
    }
}
