//! The output of `kubectl get cronjobs,jobs,pods,events -o json`. It is streamed, and only what tells an outcome is kept.

use foldhash::HashMap;
use serde::Deserialize;
use serde::de::{Deserializer, SeqAccess, Visitor};
use serde_json::Value;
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
    /// Only a CronJob keeps it.
    pub spec: Value,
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
    owner_references: Vec<Reference>,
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
        self.owned.extend(items.owned);
        self.events.extend(items.events);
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
            return self.cronjobs.push(object);
        }
        object.spec = Value::Null;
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
