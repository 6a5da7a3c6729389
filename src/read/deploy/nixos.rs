//! The timers and cron jobs that a NixOS module states. A file in which none is found stays named as skipped.

use super::host_files::unit_text;
use super::{Declared, Drafts, FileSpec, Output, ProjectFiles, Task};
use crate::lang::{Map, Value, nix};
use crate::model::{Condition, FileId, Form, Span};
use crate::read::discover::Verdict;
use crate::read::native::unit_keys;
use crate::text::{Reason, Traced, path};

pub fn tasks(project: ProjectFiles) -> Vec<Task> {
    let declares_jobs = |(file, name): &(FileId, &str)| {
        path::suffix(name) == "nix" && matches!(project.survey.verdict(*file), Verdict::Skip(_))
    };
    let task = |(file, name)| Task::new(format!("nix {name}"), move || vec![deploy(project, file)]);
    project.files().filter(declares_jobs).map(task).collect()
}

fn deploy(project: ProjectFiles, file: FileId) -> Output {
    let mut drafts = Drafts::new(project, Form::Nix, project.tree.path(file));
    let module = nix::file(&drafts.files.traced(file)).unwrap_or_default();
    let settings = module.get("config").given().unwrap_or(module);
    let services = settings.at("systemd.services");
    let timers = settings.at("systemd.timers");
    let mut names = Vec::from_iter(
        timers
            .entries()
            .into_iter()
            .chain(services.entries())
            .map(|(name, _)| name),
    );
    let mut seen = foldhash::HashSet::default();
    names.retain(|name| seen.insert(name.as_str().to_owned()));
    for name in names {
        // Which machines import the module is not known.
        let declared =
            Declared::at(name.span().unwrap_or(Span::new(file, 0..0))).under(Condition::Deployment);
        units(
            &mut drafts,
            &declared,
            &name,
            &timers.get(name.as_str()),
            &services.get(name.as_str()),
        );
    }
    for line in settings.at("services.cron.systemCronJobs").items() {
        cron_line(&mut drafts, line);
    }
    if drafts.len() > 0 {
        drafts.consume(file);
    }
    drafts.finish()
}

fn units(drafts: &mut Drafts, declared: &Declared, name: &Traced, timer: &Value, service: &Value) {
    let starts = service
        .get("startAt")
        .given()
        .filter(|starts| starts.length() != Some(0));
    let mut triggers = timer.get("timerConfig");
    let mut wanted_by = timer.get("wantedBy");
    if let Some(starts) = starts {
        triggers = triggers.merged_with(&Map::of([("OnCalendar", starts)]).into());
        wanted_by = "timers.target".into();
    }
    // Without a trigger, it only adjusts the timer of another module.
    if !triggers.is_unknown()
        && !triggers
            .entries()
            .iter()
            .any(|(key, _)| unit_keys::is_trigger(key.as_str()))
    {
        return;
    }
    let declared = declared.clone().provided(
        Some(!matches!(timer.get("enable"), Value::Bool(false))),
        "it has `enable = false`",
    );
    let mut write = |suffix: &str, sections: Map| {
        let place = name.between("/etc/systemd/system/", suffix).into();
        drafts.written_file(&declared, FileSpec::at(&place), unit_text(&sections.into()));
    };
    write(
        ".timer",
        Map::of([
            ("Timer", triggers),
            ("Install", Map::of([("WantedBy", wanted_by)]).into()),
        ]),
    );
    let mut work = service.get("serviceConfig");
    if let Some(script) = service.get("script").given() {
        let program = Value::unknown(
            "script",
            Reason::Other("Nix puts it in a file of its store"),
            script.span(),
        );
        work = work.merged_with(&Map::of([("ExecStart", program)]).into());
    }
    if work.is_map() && !work.get("ExecStart").is_null() {
        write(".service", Map::of([("Service", work)]));
    }
}

/// NixOS gives its table bash and the system's own `PATH`.
fn cron_line(drafts: &mut Drafts, line: &Value) {
    let (Some(text), Some(span)) = (line.scalar(), line.span()) else {
        return;
    };
    let search_path = Value::unknown("PATH", Reason::Fact, None)
        .text()
        .between("SHELL=/bin/bash\nPATH=", "\n");
    let table = Traced::join([&search_path, &text.between("", "\n")], &Traced::default());
    drafts.written_file(
        &Declared::at(span),
        FileSpec::at(&"/etc/crontab".into()),
        table,
    );
}
