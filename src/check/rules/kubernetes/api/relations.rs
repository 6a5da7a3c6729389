//! Which fields of an object need, exclude or refer to each other.

use super::formats::quantity;
use super::{Knowledge, Object, Refusal};
use crate::check::rules::prelude::*;
use crate::lang::yaml::Node;
use foldhash::HashSet;

/// The schema calls more fields required than the server asks for.
pub fn required(kind: &str) -> &'static [&'static str] {
    match kind {
        "Container" => &["name", "image"],
        "Volume" | "EnvVar" | "SecretEnvSource" | "ConfigMapEnvSource" | "PodDNSConfigOption" => {
            &["name"]
        }
        "VolumeMount" => &["name", "mountPath"],
        "ContainerPort" => &["containerPort"],
        "SecretKeySelector" | "ConfigMapKeySelector" => &["name", "key"],
        "ConfigMapVolumeSource" => &["name"],
        "SecretVolumeSource" => &["secretName"],
        "PersistentVolumeClaimVolumeSource" => &["claimName"],
        "HostPathVolumeSource" => &["path"],
        "NFSVolumeSource" => &["server", "path"],
        "CSIVolumeSource" => &["driver"],
        "KeyToPath" => &["key", "path"],
        "ObjectFieldSelector" => &["fieldPath"],
        "HTTPGetAction" | "TCPSocketAction" | "GRPCAction" => &["port"],
        "ExecAction" => &["command"],
        "HostAlias" => &["ip"],
        "SeccompProfile" | "AppArmorProfile" => &["type"],
        "NodeSelector" => &["nodeSelectorTerms"],
        "NodeSelectorRequirement" | "LabelSelectorRequirement" => &["key", "operator"],
        "PodAffinityTerm" => &["topologyKey"],
        "WeightedPodAffinityTerm" => &["weight", "podAffinityTerm"],
        "TopologySpreadConstraint" => &["maxSkew", "topologyKey", "whenUnsatisfiable"],
        "PodFailurePolicyRule" => &["action"],
        _ => &[],
    }
}

/// The fields of which an object has exactly one.
fn choices(kind: &str) -> &'static [&'static str] {
    match kind {
        "Probe" => &["exec", "httpGet", "tcpSocket", "grpc"],
        "LifecycleHandler" => &["exec", "httpGet", "tcpSocket", "sleep"],
        "EnvFromSource" => &["configMapRef", "secretRef"],
        "EnvVarSource" => &[
            "secretKeyRef",
            "configMapKeyRef",
            "fieldRef",
            "resourceFieldRef",
            "fileKeyRef",
        ],
        "PodFailurePolicyRule" => &["onExitCodes", "onPodConditions"],
        _ => &[],
    }
}

pub(super) fn check(object: Object, known: &Knowledge, found: &mut Vec<Refusal>) {
    let has_unknown_keys = object
        .node
        .pairs()
        .iter()
        .any(|pair| pair.key.is_placeholder());
    let mut check = Check {
        node: object.node,
        is_complete: known.is_complete && !has_unknown_keys,
        found,
    };
    check.required_fields(object.kind);
    // In a template, two fields may lie in different branches.
    if !known.is_certain {
        return;
    }
    check.one_choice(choices(object.kind));
    match object.kind {
        "JobSpec" => check.job(),
        "PodSpec" => check.pod(),
        "Container" => check.distinct(items(object.node, "volumeMounts"), "mountPath", "mounts"),
        "Volume" => check.volume(),
        "EnvVar" => check.variable(),
        "SecurityContext" => check.security(),
        "ResourceRequirements" => check.resources(),
        "Toleration" => check.toleration(),
        "NodeSelectorRequirement" | "LabelSelectorRequirement" => check.requirement(),
        _ => {}
    }
}

struct Check<'c, 'a> {
    node: Node<'a>,
    is_complete: bool,
    found: &'c mut Vec<Refusal>,
}

fn items<'a>(node: Node<'a>, path: &str) -> &'a [Node<'a>] {
    node.at(path).map_or(&[], Node::items)
}

fn literal<'a>(node: Node<'a>, path: &str) -> Option<Text<'a>> {
    node.at(path)?.text().filter(|text| !text.is_placeholder())
}

fn is(node: Node, path: &str, word: &str) -> bool {
    node.str_at(path) == Some(word)
}

fn containers<'a>(pod: Node<'a>) -> impl Iterator<Item = &'a Node<'a>> + Clone {
    items(pod, "initContainers")
        .iter()
        .chain(items(pod, "containers"))
}

/// `None` if a name is not known.
fn names<'a>(objects: impl IntoIterator<Item = &'a Node<'a>>) -> Option<HashSet<&'a str>> {
    objects
        .into_iter()
        .map(|object| Some(literal(*object, "name")?.value))
        .collect()
}

impl<'a> Check<'_, 'a> {
    fn refuse(&mut self, field: &str, problem: impl Into<String>, help: impl Into<String>) {
        let pair = self.node.pair(field).or(self.node.pairs().first());
        let span = pair.map_or(self.node.span, |pair| pair.key.span);
        self.found.push(Refusal::at(span, problem, help));
    }

    fn has(&self, field: &str) -> bool {
        self.node
            .get(field)
            .is_some_and(|node| !node.is_placeholder())
    }

    fn lacks(&self, field: &str) -> bool {
        self.is_complete && self.node.get(field).is_none()
    }

    fn required_fields(&mut self, kind: &str) {
        // A key with nothing after it is one that a chart leaves to its installer, or that a pipeline fills in.
        let is_absent = |field: &&&str| self.is_complete && self.node.pair(field).is_none();
        if let Some(field) = required(kind).iter().find(is_absent) {
            let subject = if kind == "Container" {
                "the container"
            } else {
                "this"
            };
            self.refuse(
                "",
                format!("{subject} has no `{field}`"),
                format!("add `{field}:`"),
            );
        }
        let has_containers = self.node.get("containers").is_some_and(|list| {
            list.text().is_some() || !list.items().is_empty() || !list.pairs().is_empty()
        });
        if kind == "PodSpec" && self.is_complete && !has_containers {
            self.refuse(
                "",
                "the Pod has no list of containers",
                "add `containers` with one item, which begins with `- name:`",
            );
        }
    }

    fn one_choice(&mut self, choices: &[&str]) {
        let given = Vec::from_iter(choices.iter().filter(|field| self.has(field)));
        if let [first, second, ..] = given[..] {
            return self.refuse(
                second,
                format!("`{first}` and `{second}` exclude each other"),
                "keep one, or begin a new item with `- `",
            );
        }
        if !choices.is_empty() && choices.iter().all(|field| self.lacks(field)) {
            self.refuse(
                "",
                format!("this needs one of `{}`", choices.join("`, `")),
                format!("add `{}:`, or remove it", choices[0]),
            );
        }
    }

    fn distinct(
        &mut self,
        objects: impl IntoIterator<Item = &'a Node<'a>>,
        field: &str,
        plural: &str,
    ) {
        let mut seen = HashSet::default();
        for text in objects
            .into_iter()
            .filter_map(|object| literal(*object, field))
        {
            if !seen.insert(text.value) {
                self.found.push(Refusal::at(
                    text.span,
                    format!("two {plural} have this {field}"),
                    "change or remove one",
                ));
            }
        }
    }

    fn job(&mut self) {
        let job = self.node;
        if self.has("selector") && job.get("manualSelector").is_none() {
            self.refuse(
                "selector",
                "the controller makes a Job's `selector` itself",
                "remove it",
            );
        }
        let is_indexed = is(job, "completionMode", "Indexed");
        if is_indexed && self.lacks("completions") {
            self.refuse(
                "completionMode",
                "an indexed Job needs `completions`",
                "add `completions` beside it",
            );
        }
        if self.lacks("completionMode") || is(job, "completionMode", "NonIndexed") {
            for field in ["backoffLimitPerIndex", "maxFailedIndexes", "successPolicy"] {
                if self.has(field) {
                    self.refuse(
                        field,
                        format!("`{field}` needs `completionMode: Indexed`"),
                        "remove it, or make the Job indexed",
                    );
                }
            }
        }
        let Some(pod) = job.at("template.spec") else {
            return;
        };
        if self.has("podFailurePolicy") && is(pod, "restartPolicy", "OnFailure") {
            self.refuse(
                "podFailurePolicy",
                "`podFailurePolicy` needs `restartPolicy: Never`",
                "write `restartPolicy: Never`",
            );
        }
        let rules = items(job, "podFailurePolicy.rules").iter();
        self.references(
            rules.filter_map(|rule| literal(*rule, "onExitCodes.containerName")),
            names(containers(pod)),
            "container",
        );
    }

    fn pod(&mut self) {
        let pod = self.node;
        self.distinct(containers(pod), "name", "containers");
        self.distinct(items(pod, "volumes"), "name", "volumes");
        if is(pod, "dnsPolicy", "None") && self.lacks("dnsConfig") {
            self.refuse(
                "dnsPolicy",
                "`dnsPolicy: None` needs `dnsConfig`",
                "add `dnsConfig` with `nameservers`",
            );
        }
        if pod
            .get("volumes")
            .is_none_or(|volumes| volumes.text().is_none() && volumes.pairs().is_empty())
        {
            let mounts = containers(pod).flat_map(|container| items(*container, "volumeMounts"));
            self.references(
                mounts.filter_map(|mount| literal(*mount, "name")),
                names(items(pod, "volumes")),
                "volume",
            );
        }
    }

    fn references(
        &mut self,
        used: impl Iterator<Item = Text<'a>>,
        defined: Option<HashSet<&str>>,
        noun: &str,
    ) {
        let Some(defined) = defined else { return };
        if !self.is_complete {
            return;
        }
        if let Some(name) = { used }.find(|name| !defined.contains(name.value)) {
            let meant = prose::nearest(name.value, defined.iter().copied());
            let help = meant.map_or(format!("add it under `{noun}s`"), |meant| {
                format!("write `{meant}`")
            });
            self.found.push(Refusal::at(
                name.span,
                format!("the Pod has no {noun} `{}`", excerpt(name.value)),
                help,
            ));
        }
    }

    fn volume(&mut self) {
        let sources = Vec::from_iter(
            super::schema::names("Volume").filter(|field| *field != "name" && self.has(field)),
        );
        if sources.len() > 1 {
            self.one_choice(&sources);
        }
    }

    fn variable(&mut self) {
        let has_value = literal(self.node, "value").is_some_and(|value| !value.value.is_empty());
        if has_value && self.has("valueFrom") {
            self.refuse(
                "valueFrom",
                "`value` and `valueFrom` exclude each other",
                "keep one",
            );
        }
    }

    fn security(&mut self) {
        let switch = |field: &str| self.node.get(field).and_then(Node::boolean);
        if switch("privileged") == Some(true) && switch("allowPrivilegeEscalation") == Some(false) {
            self.refuse(
                "privileged",
                "a privileged container cannot have `allowPrivilegeEscalation: false`",
                "remove one of them",
            );
        }
    }

    fn resources(&mut self) {
        let limits = self.node.get("limits");
        for request in self.node.get("requests").map_or(&[][..], Node::pairs) {
            let name = request.key.value;
            let limit = limits.and_then(|limits| limits.get(name));
            let amount = |node: Node| quantity(node.text()?.value);
            // Only processor time, memory and disk can be overcommitted.
            let is_extended = name.contains('/') || name.starts_with("hugepages-");
            let (problem, help) = match (amount(request.node), limit.and_then(amount)) {
                (Some(asked), Some(most)) if asked > most * (1.0 + 1e-9) => (
                    "is above its limit",
                    "lower the request, or raise the limit",
                ),
                (Some(_), None) if is_extended && self.is_complete && limit.is_none() => (
                    "needs an equal limit",
                    "write the same amount under `limits`",
                ),
                _ => continue,
            };
            self.found.push(Refusal::at(
                request.node.span,
                format!("the request for `{}` {problem}", excerpt(name)),
                help,
            ));
        }
    }

    fn toleration(&mut self) {
        let is_exists = is(self.node, "operator", "Exists");
        if is_exists && literal(self.node, "value").is_some_and(|value| !value.value.is_empty()) {
            self.refuse(
                "value",
                "`operator: Exists` takes no `value`",
                "remove it, or write `operator: Equal`",
            );
        }
        if self.lacks("key") && (self.lacks("operator") || is(self.node, "operator", "Equal")) {
            self.refuse(
                "",
                "a toleration without a `key` needs `operator: Exists`",
                "add one of them",
            );
        }
    }

    fn requirement(&mut self) {
        let Some(operator) = literal(self.node, "operator") else {
            return;
        };
        let word = operator.value;
        let has_values = !items(self.node, "values").is_empty();
        let is_empty = self
            .node
            .get("values")
            .is_none_or(|values| values.text().is_none())
            && !has_values;
        match word {
            "In" | "NotIn" | "Gt" | "Lt" if self.is_complete && is_empty => self.refuse(
                "operator",
                format!("`{word}` needs `values`"),
                "add them, or write `operator: Exists`",
            ),
            "Exists" | "DoesNotExist" if has_values => self.refuse(
                "values",
                format!("`{word}` takes no `values`"),
                "remove them, or write `operator: In`",
            ),
            _ => {}
        }
    }
}
