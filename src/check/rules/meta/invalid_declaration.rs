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
        Refusal::Ansible(refusal) => repair_in_ansible(refusal),
        Refusal::Puppet(refusal) => repair_in_puppet(refusal),
        Refusal::ChefProperty { meant, .. } => format!("write `{meant}`"),
        Refusal::ChefField { .. } => {
            "write numbers within the field's bounds, steps too; a name may stand only by itself"
                .into()
        }
        Refusal::SaltArgument { name, known } => meant_parameter(name, known),
        Refusal::PatchPath { .. } => "correct the path, or write `op: add`".into(),
        Refusal::PatchTarget { .. } => "name the CronJob as its own file does".into(),
    }
}

fn meant_parameter(name: &str, known: &[&str]) -> String {
    // Each tool has its own words for the day fields.
    const SAME_FIELD: [&[&str]; 3] = [
        &["day", "date", "monthday", "daymonth", "day_of_month"],
        &["weekday", "dayweek", "day_of_week"],
        &["command", "job", "cmd"],
    ];
    let same = SAME_FIELD
        .iter()
        .filter(|words| words.contains(&name))
        .flat_map(|words| words.iter().copied());
    let meant = { same }
        .find(|word| known.contains(word))
        .or_else(|| prose::nearest(name, known.iter().copied()));
    match meant {
        Some(meant) => format!("write `{meant}`"),
        None => format!(
            "it takes {}",
            prose::and_list(known.iter().take(MOST_PARAMETERS_SHOWN))
        ),
    }
}

fn repair_in_ansible(refusal: &AnsibleRefusal) -> String {
    let help = match refusal {
        AnsibleRefusal::UnknownParameter { name, .. } if name == "reboot" => {
            "write `special_time: reboot`"
        }
        AnsibleRefusal::UnknownParameter { name, known } => return meant_parameter(name, known),
        AnsibleRefusal::UnknownSpecialTime(_) => {
            "write reboot, hourly, daily, weekly, monthly or yearly, without `@`"
        }
        AnsibleRefusal::UnknownState(_) => "write `present` or `absent`",
        AnsibleRefusal::SpecialTimeWithFields => "keep one or the other",
        AnsibleRefusal::ListAsField => "join the values with commas, as in `\"0,30\"`",
        AnsibleRefusal::NoJob => "add the command as `job`",
        AnsibleRefusal::NoName => {
            "add a `name` to the module's arguments; the task's own name does not count"
        }
        AnsibleRefusal::FileWithoutUser => "add `user: root`",
        AnsibleRefusal::SystemCrontab => {
            "give `cron_file` a plain name, for a file in `/etc/cron.d`"
        }
    };
    help.into()
}

fn repair_in_puppet(refusal: &PuppetRefusal) -> String {
    match refusal {
        PuppetRefusal::UnknownParameter { name, known, .. } => {
            meant_parameter(name, &Vec::from_iter(known.iter().map(String::as_str)))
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
        PuppetRefusal::LeadingZero(text) => {
            format!("write `{}`", text.parse::<u32>().unwrap_or_default())
        }
        PuppetRefusal::UnknownSpecial { known } => {
            format!("write one of {}, without `@`", known.join(", "))
        }
        PuppetRefusal::SpecialWithFields => "keep one or the other".into(),
    }
}
