//! Schedules in forms that no reader follows. Their files are named as skipped, so that a pass does not hide them.

use crate::model::FileId;
use crate::text::{FileTree, path};
use memchr::memmem;

/// Nobody deploys the schedules in these.
const UNDEPLOYED: [&str; 17] = [
    "molecule",
    "test",
    "tests",
    "spec",
    "specs",
    "e2e",
    "mocks",
    "testdata",
    "fixtures",
    "vendor",
    "third_party",
    "site-packages",
    "dist",
    "docs",
    "examples",
    "locales",
    "i18n",
];
/// Longer lines are generated or minified.
const LONGEST_LINE: usize = 400;

/// What a file's language is called, and the calls that schedule something in it without a cron expression.
fn language(name: &str) -> Option<(&'static str, &'static [&'static str])> {
    Some(match path::suffix(name) {
        _ if path::name(name).starts_with("Jenkinsfile") => ("a Jenkinsfile", &[]),
        _ if name.ends_with("config/schedule.rb") => ("a schedule of whenever", &["every "]),
        "bicep" => ("Bicep", &[]),
        "container" => ("a Podman unit", &[]),
        "cue" => ("CUE", &[]),
        "py" => (
            "Python code",
            &[
                "crontab(minute",
                "crontab(hour",
                "schedule_interval=\"@",
                "schedule=\"@",
                "Schedule.cron(",
                "Schedule.rate(",
            ],
        ),
        "js" | "mjs" | "cjs" | "ts" => (
            "JavaScript or TypeScript code",
            &["@Cron(", "Schedule.cron(", "Schedule.rate("],
        ),
        "java" | "kt" | "groovy" => ("JVM code", &["@Scheduled("]),
        "php" => (
            "PHP code",
            &[
                "$schedule->command(",
                "$schedule->job(",
                "$schedule->call(",
                "Schedule::command(",
                "Schedule::job(",
            ],
        ),
        "go" | "rs" | "cs" | "rb" | "ex" | "exs" => ("application code", &[]),
        "toml" | "jsonc" | "properties" => ("an application's configuration", &[]),
        _ => return None,
    })
}

/// How a deploy tool's code declares a job without a cron expression.
pub fn resources_of(name: &str) -> &'static [&'static str] {
    match path::suffix(name) {
        "pp" => &[" cron {", " cron{"],
        _ => &[],
    }
}

pub fn is_undeployed(in_project: &str) -> bool {
    let is_test = path::name(in_project)
        .split(['.', '_', '-'])
        .any(|word| matches!(word, "test" | "spec" | "min" | "lock"));
    let is_test_class =
        path::stem(in_project).ends_with("Test") || path::stem(in_project).ends_with("Tests");
    is_test
        || is_test_class
        || path::parent(in_project)
            .split('/')
            .any(|directory| UNDEPLOYED.contains(&directory.trim_matches('_')))
}

/// A JSON report speaks of schedules, so the next run reads it, but it declares none.
pub fn is_earlier_report(text: &str) -> bool {
    const LISTS: [&str; 6] = ["findings", "jobs", "runs", "events", "changes", "moved"];
    let Ok(document) = serde_json::from_str::<serde_json::Value>(text) else {
        return false;
    };
    match document.as_array() {
        Some(issues) => issues.iter().all(|issue| issue.get("check_name").is_some()),
        None => {
            document.get("version").is_some() && LISTS.iter().any(|key| document.get(key).is_some())
        }
    }
}

/// Why a file of a deploy tool is named, if no job comes of it.
pub const UNFOLLOWED: &str = "it holds a schedule that belongs to no job of a known form";

/// Why a file of code is named, if it holds a schedule.
pub fn of_code(tree: &FileTree, file: FileId) -> Option<String> {
    let entry = tree.entry(file);
    let (form, calls) = language(&entry.path)?;
    if entry.is_on_host() || !tree.is_selected(file) || is_undeployed(entry.in_project()) {
        return None;
    }
    let bytes = tree.bytes(file, |_| true).ok()??;
    holds_schedule(&bytes, calls)
        .then(|| format!("it holds a schedule in {form}, which is not read"))
}

pub fn holds_schedule(bytes: &[u8], calls: &[&str]) -> bool {
    let lines_with =
        |mark: &'static str| memmem::find_iter(bytes, mark).filter_map(|at| line_around(bytes, at));
    let mut expressions = lines_with("* *")
        .chain(lines_with("* ?"))
        .chain(lines_with("rate("));
    let calls_it = |call: &&str| {
        memmem::find_iter(bytes, call)
            .filter_map(|at| line_around(bytes, at))
            .any(is_code)
    };
    let mut triggers = lines_with("OnCalendar").chain(lines_with("OnUnitActiveSec"));
    expressions.any(|line| is_code(line) && sets_expression(line))
        || triggers.any(|line| is_code(line) && sets_trigger(line))
        || calls.iter().any(calls_it)
}

/// `OnCalendar = "daily"`, also under a longer name such as `backup_OnCalendar`.
fn sets_trigger(line: &str) -> bool {
    let Some((key, value)) = line.split_once([':', '=']) else {
        return false;
    };
    let key = key.trim().trim_matches(['"', '\'']);
    let is_trigger = key.ends_with("OnCalendar") || key.ends_with("OnUnitActiveSec");
    is_trigger && !key.contains([' ', '(']) && value.contains(char::is_alphanumeric)
}

/// A whole line of a crontab, with a program by its path or in a variable.
fn is_table_line(value: &str) -> bool {
    let words = Vec::from_iter(value.split_whitespace());
    let Some((fields, command)) = words.split_at_checked(5) else {
        return false;
    };
    let is_program =
        |word: &&str| word.starts_with(['/', '$']) && word.contains(char::is_alphabetic);
    is_expression(&fields.join(" ")) && command.iter().any(is_program)
}

fn line_around(bytes: &[u8], at: usize) -> Option<&str> {
    let before = &bytes[at.saturating_sub(LONGEST_LINE)..at];
    let after = &bytes[at..bytes.len().min(at + LONGEST_LINE)];
    let start = at - before.len() + memchr::memrchr(b'\n', before).map_or(0, |end| end + 1);
    let end = at + memchr::memchr(b'\n', after).unwrap_or(after.len());
    (end - start < LONGEST_LINE).then(|| str::from_utf8(&bytes[start..end]).ok())?
}

fn is_code(line: &str) -> bool {
    let line = line.trim_start();
    !line.starts_with(['#', '*', ';']) && !line.starts_with("//") && !line.starts_with("/*")
}

/// Whether a whole value is an expression, and the line says that it schedules something rather than shows how.
fn sets_expression(line: &str) -> bool {
    let lower = line.to_ascii_lowercase();
    let has = |words: &[&str]| words.iter().any(|word| lower.contains(word));
    let mut values = line
        .split(['"', '\'', '`'])
        .skip(1)
        .chain(line.split_once([':', '=']).map(|(_, value)| value));
    if has(&["example", "e.g", "placeholder", "label"]) {
        return false;
    }
    // A row of stars that is printed is a banner.
    let prints_fields = has(&["echo ", "printf "]) && line.contains(|c: char| c.is_ascii_digit());
    // Platform.sh names a job by its key, and gives the expression under `spec`.
    let is_spec = lower.trim_start().starts_with("spec:");
    is_table_line(line)
        || (prints_fields || is_spec || has(&["cron", "schedul", "addfunc"]))
            && values.any(|value| is_expression(value) || is_table_line(value))
}

fn is_expression(value: &str) -> bool {
    let value = value.split(" #").next().unwrap_or(value).trim();
    if let Some(interval) = value.strip_prefix("rate(") {
        return interval.starts_with(|c: char| c.is_ascii_digit()) && interval.contains(' ');
    }
    let value = match value.split_once(' ') {
        Some((zone, fields)) if zone.contains("TZ=") => fields,
        _ => value,
    };
    let fields = Vec::from_iter(
        value
            .trim_start_matches("cron(")
            .trim_end_matches(')')
            .split_whitespace(),
    );
    let is_field = |field: &&str| {
        field
            .chars()
            .all(|c| c.is_ascii_digit() || c.is_ascii_uppercase() || "*?/,-#()".contains(c))
    };
    (5..=7).contains(&fields.len()) && fields.iter().all(is_field)
}

#[cfg(test)]
mod tests {
    use super::holds_schedule;

    #[test]
    fn a_schedule_is_told_from_talk_of_one() {
        for line in [
            "dag = DAG('a', schedule=\"17 5 * * *\")",
            "triggers { cron('H 5 * * *') }",
            "schedule: rate(5 minutes)",
            "backup.cron=0 0 4 * * ?",
            "schedule: 'CRON_TZ=Asia/Tokyo 0 4 * * *',",
            "    timer_OnCalendar: daily",
            "echo -n \"0 * * * * \"",
            "BACKUP_CRON: \"{{ when | default('0 4 * * *') }}\"",
            "ENV CRON_TABLE=\"17 5 * * * root /opt/job\"",
        ] {
            assert!(holds_schedule(line.as_bytes(), &[]), "{line}");
        }
        for line in [
            "// schedule('17 5 * * *')",
            "banner = '* * * * *'",
            "echo '* * * * *'",
            "error('cron must look like 0 5 * * *')",
            "cronPlaceholder: '0 5 * * *'",
            "schedule = rate(errors)",
            "if key == 'OnCalendar': parse()",
            "size = 8 * 1024 * 1024 * 2 /3",
        ] {
            assert!(!holds_schedule(line.as_bytes(), &[]), "{line}");
        }
    }
}
