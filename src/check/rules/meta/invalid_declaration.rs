use crate::check::rules::prelude::*;

/// A longer list of a type's parameters would bury the message.
const MOST_PARAMETERS_SHOWN: usize = 16;

pub fn problem(problem: &Problem, out: &mut Reporter) {
    let ProblemKind::Refused(refusal, declared) = &problem.kind else {
        return;
    };
    out.report(Error, problem.span, || {
        let detail = say(refusal.to_string()).help(repair(refusal));
        match declared {
            Some(span) => detail.related(*span, "declared here"),
            None => detail,
        }
    });
}

fn repair(refusal: &Refusal) -> String {
    match refusal {
        Refusal::Ansible(refusal) => repair_in_ansible(refusal).into(),
        Refusal::Puppet(refusal) => repair_in_puppet(refusal),
        Refusal::ChefProperty { meant, .. } => format!("write `{meant}`"),
        Refusal::PatchPath { .. } => "correct the path, or write `op: add`".into(),
        Refusal::PatchTarget { .. } => "name the CronJob as its own file does".into(),
    }
}

fn repair_in_ansible(refusal: &AnsibleRefusal) -> &'static str {
    match refusal {
        AnsibleRefusal::UnknownSpecialTime(_) => {
            "write reboot, hourly, daily, weekly, monthly or yearly, without `@`"
        }
        AnsibleRefusal::SpecialTimeWithFields => "keep one or the other",
        AnsibleRefusal::ListAsField => "join the values with commas, as in `\"0,30\"`",
        AnsibleRefusal::NoJob => "add the command as `job`",
        AnsibleRefusal::FileWithoutUser => "add `user: root`",
    }
}

fn repair_in_puppet(refusal: &PuppetRefusal) -> String {
    match refusal {
        PuppetRefusal::UnknownParameter { name, known, .. } => {
            match prose::nearest(name, known.iter().map(String::as_str)) {
                Some(meant) => format!("write `{meant}`"),
                None => format!(
                    "it takes {}",
                    prose::and_list(known.iter().take(MOST_PARAMETERS_SHOWN))
                ),
            }
        }
        // Puppet takes no commas, and writes them itself between the items of a list.
        PuppetRefusal::InvalidField { text, .. } if text.contains(',') => {
            let items = Vec::from_iter(
                text.split(',')
                    .map(|item| format!("'{}'", excerpt(item.trim()))),
            );
            format!("write a list: `[{}]`", items.join(", "))
        }
        PuppetRefusal::InvalidField { bounds, .. } => {
            format!(
                "write a number from {} to {}, a range of numbers, `*/N`, or a list of those",
                bounds.start(),
                bounds.end()
            )
        }
        PuppetRefusal::UnknownSpecial { known } => {
            format!("write one of {}, without `@`", known.join(", "))
        }
        PuppetRefusal::SpecialWithFields => "keep one or the other".into(),
    }
}
