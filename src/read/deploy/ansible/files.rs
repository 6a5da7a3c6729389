//! The modules that put files on a host: `template`, `copy`, `lineinfile`, `blockinfile` and `file`.

use super::tasks::PlayRun;
use crate::lang::Value;
use crate::read::deploy::declared::is_surely_directory;
use crate::read::deploy::{Declared, FileSpec};
use crate::text::{Traced, path};

impl PlayRun<'_, '_> {
    pub fn place_file(&mut self, module: &str, arguments: &Value, declared: &Declared) {
        let Some(place) = ["dest", "path"]
            .iter()
            .find_map(|key| arguments.get(key).given())
        else {
            return;
        };
        let is_absent = arguments.get("state").equals(&"absent".into());
        let declared = &declared.clone().provided(
            is_absent.map(|is_absent| !is_absent),
            "its task has `state: absent`",
        );
        let spec =
            FileSpec::at(&place).with_access(&arguments.get("mode"), &arguments.get("owner"));
        let source = self.source(
            &arguments.get("src"),
            if module == "template" {
                "templates"
            } else {
                "files"
            },
        );
        let is_directory = is_surely_directory(spec.path.as_str());
        let spec = match source.filter(|_| is_directory) {
            Some(file) => spec.within(path::name(self.ansible.project.tree.path(file)), file),
            None => FileSpec { source, ..spec },
        };
        match module {
            "file" => self.drafts.change_access(spec),
            "lineinfile" | "blockinfile" => {
                let lines = ["line", "block", "content"]
                    .iter()
                    .find_map(|key| arguments.get(key).given())
                    .filter(|_| arguments.get("backrefs").is_null());
                self.drafts.file(
                    declared,
                    FileSpec {
                        is_fragment: true,
                        ..spec
                    },
                    |_| lines.map(|lines| lines.text()),
                );
            }
            "template" => {
                let content = self
                    .drafts
                    .kind_at(&spec.path)
                    .and(source)
                    .map(|file| self.render(file, !spec.path.as_str().ends_with(".service")));
                self.drafts.file(
                    declared,
                    FileSpec {
                        is_template: true,
                        ..spec
                    },
                    |_| content,
                );
            }
            _ if source.is_some() => self.drafts.copy(declared, spec),
            _ => match arguments.get("content").given() {
                Some(content) => self.drafts.written_file(declared, spec, content.text()),
                None => self.copy_directory(&arguments.get("src").text(), spec, declared),
            },
        }
    }

    /// With a final slash the content is copied, and otherwise the directory itself.
    fn copy_directory(&mut self, source: &Traced, spec: FileSpec, declared: &Declared) {
        let directory = path::join(&format!("{}/files", self.directory), source.as_str());
        let base = if source.as_str().ends_with('/') {
            &directory
        } else {
            path::parent(&directory)
        };
        if !source.is_empty() {
            self.drafts.copy_tree(declared, &spec, &directory, base);
        }
    }
}
