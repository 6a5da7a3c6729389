//! Ansible `cron` tasks, as the crontab lines that they write.

use super::cron_line::Assignment;
use super::crontab::{self, Environment};
use super::reader::Opened;
use super::{Body, Document, Reader};
use crate::model::{Format, Job, Span, Text};
use crate::syntax::shell::{self, Token};
use crate::syntax::yaml::{Node, Value};

/// What identifies a task's line in the crontab.
pub struct Entry<'a> {
    pub name: Text<'a>,
    pub user: &'a str,
    pub cron_file: &'a str,
    /// The play that it belongs to.
    pub play: Option<Span>,
    pub conditional: bool,
}

pub struct Task<'a> {
    task: Node<'a>,
    arguments: Node<'a>,
    play: Option<Span>,
    conditional: bool,
}

/// `budget` bounds the walk, since aliases can make a small file a huge tree.
pub fn collect<'a>(
    list: Node<'a>,
    within: Option<(Option<Span>, bool)>,
    tasks: &mut Vec<Task<'a>>,
    budget: &mut usize,
) {
    let (play, conditional) = within.unwrap_or_default();
    for task in list.items() {
        let Some(left) = budget.checked_sub(1) else { return };
        *budget = left;
        let (play, conditional) =
            (task.get("hosts").map(|hosts| hosts.span).or(play), conditional || task.get("when").is_some());
        if let Some(arguments) =
            ["cron", "ansible.builtin.cron", "ansible.legacy.cron"].iter().find_map(|module| task.get(module))
        {
            let is_module =
                arguments.get("job").is_some() || arguments.text().is_some_and(|text| text.value.contains("job="));
            tasks.extend(is_module.then_some(Task { task: *task, arguments, play, conditional }));
        }
        for nested in ["tasks", "pre_tasks", "post_tasks", "handlers", "block", "rescue", "always"]
            .iter()
            .filter_map(|key| task.get(key))
        {
            collect(nested, Some((play, conditional)), tasks, budget);
        }
    }
}

/// A module argument, from a mapping or from the older `key=value` form.
fn argument<'a>(reader: &Reader<'a>, arguments: Node<'a>, key: &str) -> Option<Text<'a>> {
    let (Value::Plain(line) | Value::Quoted(line)) = arguments.value else {
        return arguments.get(key)?.text().map(Text::trim);
    };
    shell::tokens(line.value)?.0.into_iter().find_map(|token| {
        let Token::Word(word) = token else { return None };
        let value = line.part(word.strip_prefix(key)?.strip_prefix('=')?).unquoted();
        Some(if value.value.contains("\\\"") {
            Text::derived(reader.keep(&value.value.replace("\\\"", "\"")), value.span)
        } else {
            value
        })
    })
}

pub fn read<'a>(reader: &Reader<'a>, opened: &Opened<'a>, tasks: &[Task<'a>]) -> Document<'a> {
    let (file, dialect) = (opened.text.span.file, opened.dialect());
    let (mut jobs, mut entries, mut environment) = (Vec::new(), Vec::new(), Environment::default());
    for task in tasks {
        let get = |key: &str| argument(reader, task.arguments, key);
        let is_set =
            |key| get(key).is_some_and(|value| matches!(value.value.to_ascii_lowercase().as_str(), "true" | "yes"));
        let Some(command) =
            get("job").or(get("value")).filter(|_| get("state").is_none_or(|state| state.value != "absent"))
        else {
            continue;
        };
        if is_set("env") {
            get("name").into_iter().for_each(|name| {
                environment.set(reader, &Assignment { name, value: command, export: None, padded: false }, dialect)
            });
            continue;
        }
        let fields = ["minute", "hour", "day", "month", "weekday"].map(|key| {
            get(key).or_else(|| get(if key == "day" { "dom" } else { "dow" }).filter(|_| key.ends_with("day")))
        });
        let span = fields.iter().flatten().map(|field| field.span).min().unwrap_or(command.span);
        let schedule = match get("special_time") {
            Some(name) => Text::derived(reader.keep(&format!("@{}", name.value)), name.span),
            None => {
                Text::derived(reader.keep(&fields.map(|field| field.map_or("*", |field| field.value)).join(" ")), span)
            }
        };
        let mut job = Job::new(Format::Ansible, dialect, schedule.span);
        let name = get("name");
        (job.extent, job.name) = (with_comments_above(reader, task.task.span), name.map_or("", |name| name.value));
        (job.user, job.dormant) = (get("user").or(Some(Text::derived("root", job.span))), is_set("disabled"));
        crontab::lower(reader, opened, &mut job, schedule, command, &environment);
        job.conditional |= task.conditional;
        let (user, cron_file) =
            (job.user.map_or("root", |user| user.value), get("cron_file").map_or("", |file| file.value));
        entries.extend(name.map(|name| Entry { name, user, cron_file, play: task.play, conditional: job.conditional }));
        jobs.push(job);
    }
    Document { file, jobs, body: Body::Ansible(entries) }
}

fn with_comments_above(reader: &Reader, span: Span) -> Span {
    let source = reader.run.source(span.file);
    let lines = source.lines_around(span);
    let above = source.text[..lines.start as usize]
        .split_inclusive('\n')
        .rev()
        .take_while(|line| line.trim_start().starts_with('#'));
    Span { start: lines.start - above.map(str::len).sum::<usize>() as u32, ..lines }
}
