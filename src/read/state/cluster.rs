//! The output of `kubectl get cronjobs,jobs,pods,events -o json`. It is streamed, and only what tells an outcome is kept.

use foldhash::HashMap;
use serde::Deserialize;
use serde::de::{Deserializer, SeqAccess, Visitor};
use serde_json::value::RawValue;
use serde_json::{Value, json};
use std::collections::BTreeMap;
use std::io::{self, BufRead};

/// A namespace, a kind and a name.
type Address = (String, String, String);

#[derive(Default)]
pub struct Cluster {
    pub cronjobs: Vec<Object>,
    /// Jobs and Pods by their owner.
    owned: HashMap<Address, Vec<Object>>,
    /// By the object that they are about.
    events: HashMap<Address, Vec<Object>>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Object {
    pub kind: String,
    pub metadata: Metadata,
    /// Only a CronJob keeps it, as text: a tree of it would take ten times the room.
    spec: Option<Box<RawValue>>,
    pub status: Status,
    involved_object: Reference,
    #[serde(rename = "type")]
    pub level: String,
    pub reason: String,
    pub message: String,
    pub last_timestamp: Time,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Metadata {
    pub name: String,
    pub namespace: String,
    pub creation_timestamp: Time,
    generation: Option<u64>,
    owner_references: Vec<Reference>,
    labels: BTreeMap<String, String>,
    annotations: BTreeMap<String, String>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct CronJobSettings {
    pub suspend: bool,
    pub concurrency_policy: String,
    pub starting_deadline_seconds: Option<i64>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Reference {
    kind: String,
    name: String,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Status {
    pub last_schedule_time: Time,
    pub last_successful_time: Time,
    pub completion_time: Time,
    /// A list in a CronJob, and a count in a Job.
    pub active: Value,
    pub phase: String,
    pub conditions: Vec<Condition>,
    pub init_container_statuses: Vec<Container>,
    pub container_statuses: Vec<Container>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Condition {
    #[serde(rename = "type")]
    pub kind: String,
    pub status: String,
    pub reason: String,
    pub message: String,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Container {
    pub name: String,
    pub state: ContainerState,
    pub last_state: ContainerState,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct ContainerState {
    pub waiting: Option<Box<Halt>>,
    pub terminated: Option<Box<Halt>>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Halt {
    pub reason: String,
    pub message: String,
    pub exit_code: i64,
}

#[derive(Default, Clone, Copy, Deserialize)]
#[serde(from = "Option<String>")]
pub struct Time(pub Option<i64>);

impl From<Option<String>> for Time {
    fn from(text: Option<String>) -> Time {
        Time(
            text.and_then(|text| text.parse::<jiff::Timestamp>().ok())
                .map(|time| time.as_second()),
        )
    }
}

impl Object {
    fn address(&self) -> Address {
        (
            self.metadata.namespace.clone(),
            self.kind.clone(),
            self.metadata.name.clone(),
        )
    }

    /// The settings of a CronJob that bear on its health.
    pub fn settings(&self) -> CronJobSettings {
        let spec = self.spec.as_ref().map_or("", |spec| spec.get());
        serde_json::from_str(spec).unwrap_or_default()
    }

    /// Where the linter finds a CronJob's `manifest`.
    pub fn file_name(&self) -> String {
        format!("{}/{}.json", self.metadata.namespace, self.metadata.name)
    }

    /// A CronJob without what the server adds for its own use.
    pub fn manifest(&self) -> String {
        let time = |time: Time| time.0.map(crate::schedule::civil::utc);
        let Metadata {
            name,
            namespace,
            labels,
            annotations,
            creation_timestamp,
            generation,
            ..
        } = &self.metadata;
        let metadata = json!({
            "name": name, "namespace": namespace, "labels": labels, "annotations": annotations,
            "creationTimestamp": time(*creation_timestamp), "generation": generation,
        });
        let status = json!({
            "lastScheduleTime": time(self.status.last_schedule_time),
            "lastSuccessfulTime": time(self.status.last_successful_time),
            "active": self.status.active,
        });
        let spec = self.spec.as_ref().map_or("{}", |spec| spec.get());
        let spec = String::from_iter(spec.lines().map(str::trim));
        format!(
            r#"{{"apiVersion":"batch/v1","kind":"CronJob","metadata":{metadata},"spec":{spec},"status":{status}}}"#
        )
    }

    fn containers(&self) -> impl Iterator<Item = &Container> {
        self.status
            .init_container_statuses
            .iter()
            .chain(&self.status.container_statuses)
    }

    /// Of a Pod: a container runs, and is not a sidecar that has outlived the others.
    pub fn is_at_work(&self) -> bool {
        let has_finished_one = self
            .status
            .container_statuses
            .iter()
            .any(|it| it.state.terminated.is_some());
        let is_running =
            |it: &Container| it.state.waiting.is_none() && it.state.terminated.is_none();
        !has_finished_one && self.containers().any(is_running)
    }

    pub fn has_started(&self) -> bool {
        self.containers()
            .any(|it| it.state.waiting.is_none() || it.last_state.terminated.is_some())
    }

    /// Of a Pod: the status of a container that has failed.
    pub fn failed_status(&self) -> Option<u8> {
        let mut ends = self.containers().filter_map(|it| {
            it.state
                .terminated
                .as_ref()
                .or(it.last_state.terminated.as_ref())
        });
        ends.find_map(|end| u8::try_from(end.exit_code).ok().filter(|code| *code != 0))
    }

    pub fn has_ended(&self) -> bool {
        self.condition("Complete", "True")
            .or(self.condition("Failed", "True"))
            .is_some()
    }

    pub fn condition(&self, kind: &str, status: &str) -> Option<&Condition> {
        self.status
            .conditions
            .iter()
            .find(|condition| condition.kind == kind && condition.status == status)
    }
}

impl Cluster {
    pub fn read(&mut self, source: impl BufRead) -> io::Result<()> {
        #[derive(Deserialize)]
        struct List {
            items: Cluster,
        }
        let List { items } = serde_json::from_reader(source).map_err(|cause| {
            io::Error::other(format!(
                "it is no whole list from `kubectl get -o json`: {cause}"
            ))
        })?;
        self.cronjobs.extend(items.cronjobs);
        for (own, more) in [
            (&mut self.owned, items.owned),
            (&mut self.events, items.events),
        ] {
            for (address, objects) in more {
                own.entry(address).or_default().extend(objects);
            }
        }
        Ok(())
    }

    pub fn owned_by(&self, owner: &Object) -> &[Object] {
        self.owned.get(&owner.address()).map_or(&[], Vec::as_slice)
    }

    pub fn events_of(&self, object: &Object) -> &[Object] {
        self.events
            .get(&object.address())
            .map_or(&[], Vec::as_slice)
    }

    fn add(&mut self, mut object: Object) {
        if object.kind == "CronJob" {
            // It repeats the whole manifest.
            object
                .metadata
                .annotations
                .remove("kubectl.kubernetes.io/last-applied-configuration");
            return self.cronjobs.push(object);
        }
        object.spec = None;
        object.metadata.labels.clear();
        object.metadata.annotations.clear();
        let (index, other) = match object.metadata.owner_references.first() {
            _ if object.kind == "Event" => (&mut self.events, &object.involved_object),
            Some(owner) => (&mut self.owned, owner),
            None => return,
        };
        let address = (
            object.metadata.namespace.clone(),
            other.kind.clone(),
            other.name.clone(),
        );
        index.entry(address).or_default().push(object);
    }
}

impl<'de> Deserialize<'de> for Cluster {
    fn deserialize<D: Deserializer<'de>>(items: D) -> Result<Cluster, D::Error> {
        items.deserialize_seq(Cluster::default())
    }
}

impl<'de> Visitor<'de> for Cluster {
    type Value = Cluster;

    fn expecting(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str("a list of objects")
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut items: A) -> Result<Cluster, A::Error> {
        while let Some(object) = items.next_element()? {
            self.add(object);
        }
        Ok(self)
    }
}
