//! Tasks that hand their work on: to a helper role, or to a cluster.

use super::tasks::{PlayRun, Setting};
use super::variables::Layer;
use crate::lang::{Value, value};
use crate::text::path;

impl PlayRun<'_, '_> {
    /// A role that itself speaks of jobs is run on its own. One that only installs what it is given is run here.
    pub fn helper_role(&mut self, arguments: &Value, setting: &Setting) {
        let project = self.ansible.project;
        let name = arguments.string_at("name");
        let entry = arguments.get("tasks_from");
        let entry = path::stem(entry.as_str().unwrap_or("main"));
        let mut places = [
            path::join(path::parent(&self.directory), &name),
            path::join(&self.directory, &format!("roles/{name}")),
        ]
        .into_iter();
        let tasks = [format!("tasks/{entry}.yml"), format!("tasks/{entry}.yaml")];
        let Some((file, role)) =
            places.find_map(|role| Some((project.first_of(&role, &[&tasks[0], &tasks[1]])?, role)))
        else {
            return;
        };
        let speaks_of_jobs = project
            .tree
            .below(&role)
            .into_iter()
            .any(|file| project.mentions(file).host_job());
        if speaks_of_jobs || role == self.directory || self.callers.contains(&role) {
            return;
        }
        let defaults = project.first_of(&role, &["defaults/main.yml", "defaults/main.yaml"]);
        self.layers
            .insert(0, defaults.map_or(Layer::Inline(Value::Null), Layer::File));
        self.inherited += 1;
        self.callers
            .push(std::mem::replace(&mut self.directory, role));
        self.file(file, setting);
        self.directory = self.callers.pop().unwrap_or_default();
        self.inherited -= 1;
        self.layers.remove(0);
    }

    /// The `k8s` module with its object written in the task.
    pub fn object(&mut self, arguments: &Value, setting: &Setting) {
        let definition = arguments.get("definition");
        // Without its template, it is a patch for a CronJob that is already there.
        if definition.string_at("kind") != "CronJob"
            || definition.at("spec.jobTemplate").is_null()
            || definition.at("metadata.name").is_null()
        {
            return;
        }
        let is_present = arguments
            .get("state")
            .equals(&"absent".into())
            .map(|is_absent| !is_absent);
        let declared = setting
            .declared
            .clone()
            .provided(is_present, "its task has `state: absent`");
        self.drafts.manifest(
            &declared,
            declared.span().file,
            "definition.yaml",
            value::to_yaml(&definition),
        );
    }
}
