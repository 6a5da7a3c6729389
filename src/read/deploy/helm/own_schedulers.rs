//! Jobs that a chart's containers schedule for themselves: by a start script, or by a program's own settings.

use crate::lang::value::{self, Flavor};
use crate::lang::{Map, Value};
use crate::read::deploy::{Drafts, install_script};
use crate::text::{Traced, path};

const WORKLOADS: [&str; 3] = ["Deployment", "StatefulSet", "DaemonSet"];

/// `document` is one rendered object.
pub fn read(drafts: &mut Drafts, document: &Traced) {
    if !["crontab", " * "]
        .iter()
        .any(|mark| document.as_str().contains(mark))
    {
        return;
    }
    let object = value::parse(document, Flavor::Go);
    let kind = object.string_at("kind");
    let name = object.string_at("metadata.name");
    if kind == "ConfigMap" {
        config_map(drafts, &name, &object.get("data"));
    } else if WORKLOADS.contains(&kind.as_str()) {
        for container in object.at("spec.template.spec.containers").items() {
            drafts.loose_schedules(&name, &settings_of(container));
            let scripts = words_of(container)
                .into_iter()
                .filter(|word| word.as_str().contains("| crontab"));
            scripts.for_each(|script| install_script::read_alone(drafts, &script));
        }
    }
}

fn config_map(drafts: &mut Drafts, name: &str, data: &Value) {
    drafts.loose_schedules(name, data);
    for (key, content) in data.entries() {
        let suffix = path::suffix(key.as_str());
        let text = content.text();
        if matches!(suffix, "yaml" | "yml") {
            drafts.loose_schedules(name, &value::parse(&text, Flavor::Go));
        } else if (suffix == "sh" || text.as_str().starts_with("#!"))
            && text.as_str().contains("crontab")
        {
            install_script::read_alone(drafts, &text);
        }
    }
}

fn words_of(container: &Value) -> Vec<Traced> {
    [container.get("command"), container.get("args")]
        .iter()
        .flat_map(Value::items)
        .map(Value::text)
        .collect()
}

/// A container's variables, and its options of the form `--name=value`.
fn settings_of(container: &Value) -> Value {
    let settings = Map::default();
    for variable in container.get("env").items() {
        settings.set(&variable.string_at("name"), variable.get("value"));
    }
    for word in words_of(container) {
        if let Some((name, given)) = word
            .as_str()
            .strip_prefix("--")
            .and_then(|option| option.split_once('='))
        {
            settings.set(name, word.part(given).into());
        }
    }
    Value::Map(settings)
}
