//! What the tools that configure a machine share: telling job files from the rest, and writing a unit.

use super::{Drafts, ProjectFiles};
use crate::lang::Value;
use crate::model::FileId;
use crate::text::{Traced, path};

pub fn speaks_of_jobs(text: &str) -> bool {
    text.contains("cron") || text.contains("timer")
}

/// Whether a text is the name or the content of a file that a scheduler reads.
pub fn is_job_text(text: &str) -> bool {
    ["/cron", ".timer", "[Timer]", "[Service]", "crontab"]
        .iter()
        .any(|mark| text.contains(mark))
}

/// Whether a template is worth rendering before it is known where the result goes.
pub fn makes_job_file(project: ProjectFiles, file: FileId) -> bool {
    let name = project.tree.path(file);
    let text = project.text(file);
    speaks_of_jobs(path::name(name))
        || speaks_of_jobs(path::name(path::parent(name)))
        || ["[Timer]", "[Service]", " * * ", "@daily", "@hourly"]
            .iter()
            .any(|mark| text.contains(mark))
}

/// From a map of sections. A list repeats its key.
pub fn unit_text(sections: &Value) -> Traced {
    let mut text = Traced::default();
    for (section, settings) in sections
        .entries()
        .into_iter()
        .filter(|(_, settings)| !settings.is_null())
    {
        text.push(&section.between("[", "]\n"));
        if settings.is_unknown() {
            text.push(&settings.text().between("", "\n"));
        }
        for (key, values) in settings.entries() {
            for value in values.as_list().iter() {
                text.push(
                    &Traced::join([&*key, &value.text()], &Traced::glue("=")).between("", "\n"),
                )
            }
        }
    }
    text
}

impl Drafts<'_> {
    /// The text of a template, which is then not read by itself.
    pub fn take(&mut self, file: FileId) -> Traced {
        self.consume(file);
        self.files.traced(file)
    }
}
