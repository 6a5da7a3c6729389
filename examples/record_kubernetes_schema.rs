//! Reduces an API server's description of `batch/v1` to the names and types of a CronJob's fields:
//!
//! ```sh
//! kubectl get --raw /openapi/v3/apis/batch/v1 |
//!   cargo run --example record_kubernetes_schema >src/check/rules/kubernetes/api/schema.txt
//! ```

use serde_json::Value;
use std::collections::BTreeMap;
use std::error::Error;

const ROOT: &str = "io.k8s.api.batch.v1.CronJob";

fn main() -> Result<(), Box<dyn Error>> {
    let document: Value = serde_json::from_reader(std::io::stdin().lock())?;
    let schemas = &document["components"]["schemas"];
    let mut lines = BTreeMap::new();
    let mut waiting = vec![ROOT.to_owned()];
    while let Some(name) = waiting.pop() {
        let fields = schemas[&name]["properties"]
            .as_object()
            .ok_or("a type has no fields")?;
        let fields = fields
            .iter()
            .map(|(field, schema)| format!("{field}:{}", shape(schema, &mut waiting)));
        lines.insert(short(&name).to_owned(), Vec::from_iter(fields).join(" "));
    }
    for (name, fields) in lines {
        println!("{name} {fields}");
    }
    Ok(())
}

fn short(name: &str) -> &str {
    name.rsplit('.').next().unwrap_or(name)
}

/// Adds the types that it names to `waiting`.
fn shape(schema: &Value, waiting: &mut Vec<String>) -> String {
    let reference = schema["allOf"][0]["$ref"]
        .as_str()
        .or(schema["$ref"].as_str());
    if let Some(name) = reference.and_then(|path| path.rsplit('/').next()) {
        return match short(name) {
            "Quantity" => "quantity".into(),
            "IntOrString" => "port".into(),
            "Time" | "FieldsV1" | "CronJobStatus" => "any".into(),
            own => {
                waiting.push(name.into());
                own.into()
            }
        };
    }
    if let Some(values) = schema["enum"].as_array() {
        let values = values
            .iter()
            .filter_map(Value::as_str)
            .filter(|value| !value.is_empty());
        return format!("={}", Vec::from_iter(values).join("|"));
    }
    match schema["type"].as_str() {
        Some("array") => format!("[]{}", shape(&schema["items"], waiting)),
        Some("object") => format!("{{}}{}", shape(&schema["additionalProperties"], waiting)),
        Some("integer") => schema["format"].as_str().unwrap_or("int64").into(),
        Some(other) => other.into(),
        None => "any".into(),
    }
}
