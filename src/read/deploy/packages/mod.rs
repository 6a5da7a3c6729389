//! What installs job files besides the deploy tools: debhelper, cloud-init and Makefiles.

mod makefile;

use super::{Declared, Drafts, FileSpec, Output, ProjectFiles, Task};
use crate::lang::value::{self, Flavor};
use crate::model::{FileId, Form, Span};
use crate::schedule::dialect;
use crate::text::{Traced, path};

pub fn tasks(project: ProjectFiles) -> Vec<Task> {
    let task = |(file, name): (FileId, &str)| {
        let work: fn(ProjectFiles, FileId) -> Output = match () {
            _ if debhelper_destination(name).is_some() => debhelper,
            _ if !project.mentions(file).host_job() => return None,
            _ if makefile::is_makefile(name) => makefile::deploy,
            _ if project.peek(file, |text| text.starts_with("#cloud-config")) => cloud_init,
            _ => return None,
        };
        Some(Task::new(format!("package {name}"), move || {
            vec![work(project, file)]
        }))
    };
    project.files().filter_map(task).collect()
}

/// `dh_installcron` puts `debian/NAME.cron.daily` at `/etc/cron.daily/NAME`, and so on.
fn debhelper_destination(file: &str) -> Option<String> {
    let source = path::parent(file).strip_suffix("/debian")?;
    let (package, period) = path::name(file).rsplit_once("cron.")?;
    let package = match package {
        "" => path::name(source),
        named => named.strip_suffix('.')?,
    };
    let name = package.rsplit('.').next()?;
    matches!(
        period,
        "d" | "hourly" | "daily" | "weekly" | "monthly" | "yearly"
    )
    .then(|| format!("/etc/cron.{period}/{name}"))
}

fn debhelper(project: ProjectFiles, file: FileId) -> Output {
    let name = project.tree.path(file);
    let mut drafts = Drafts::new(project, Form::Package, path::parent(name));
    drafts.target.daemon = Some(&dialect::DEBIAN);
    let place = Traced::glue(&debhelper_destination(name).unwrap_or_default());
    let spec = FileSpec {
        path: place,
        source: Some(file),
        ..FileSpec::default()
    };
    drafts.copy(&Declared::default(), spec);
    drafts.finish()
}

/// Such a file is often a template, so one that does not parse is read as far as it does.
fn cloud_init(project: ProjectFiles, file: FileId) -> Output {
    let mut drafts = Drafts::new(project, Form::CloudInit, project.tree.path(file));
    let source = crate::lang::template::mask(&drafts.files.traced(file));
    for entry in value::parse(&source, Flavor::Python)
        .get("write_files")
        .items()
    {
        let Some(content) = entry.get("content").given() else {
            continue;
        };
        if !entry.get("encoding").is_null() {
            continue;
        }
        let place = entry.get("path");
        let owner = entry.string_at("owner");
        let owner = owner
            .split(':')
            .next()
            .filter(|user| !user.is_empty())
            .unwrap_or("root");
        let spec = FileSpec {
            is_fragment: entry.get("append").is_filled() == Some(true),
            ..FileSpec::at(&place).with_access(&entry.get("permissions"), &owner.into())
        };
        drafts.written_file(
            &Declared::at(place.span().unwrap_or(Span::new(file, 0..0))),
            spec,
            content.text(),
        );
    }
    drafts.finish()
}
