//! The forms of names, labels, ports, paths and numbers, which the schema does not state.

use super::{Knowledge, Object, Refusal};
use crate::check::rules::prelude::*;
use crate::lang::yaml::Node;

const LONGEST_LABEL: usize = 63;
const LONGEST_SUBDOMAIN: usize = 253;
const LONGEST_PORT_NAME: usize = 15;
const HIGHEST_ID: i64 = i32::MAX as i64;
pub const PORT: Format = Format::Range(1, 65_535);

#[derive(Debug, Clone, Copy)]
pub enum Format {
    DnsLabel,
    Subdomain,
    /// The key of a label or an annotation.
    QualifiedName,
    LabelValue,
    /// A key of a ConfigMap or a Secret.
    DataKey,
    VariableName,
    PortName,
    RelativePath,
    Address,
    /// What a Pod can be told about itself.
    FieldPath,
    Quantity,
    Mode,
    Range(i64, i64),
}

pub fn of_keys(field: &str) -> Option<Format> {
    let has_keys = matches!(
        field,
        "labels" | "annotations" | "nodeSelector" | "matchLabels"
    );
    has_keys.then_some(Format::QualifiedName)
}

pub fn of_value(object: Object, field: &str) -> Option<Format> {
    Some(match (object.kind, field) {
        (_, "labels" | "nodeSelector" | "matchLabels") | ("Toleration", "value") => {
            Format::LabelValue
        }
        ("ObjectMeta", "namespace") if object.owner == "CronJob" => Format::DnsLabel,
        ("Container" | "Volume", "name") | ("PodSpec", "hostname" | "subdomain") => {
            Format::DnsLabel
        }
        (
            "PodSpec",
            "serviceAccountName" | "serviceAccount" | "priorityClassName" | "runtimeClassName"
            | "nodeName",
        ) => Format::Subdomain,
        (
            "SecretKeySelector" | "ConfigMapKeySelector" | "SecretEnvSource" | "ConfigMapEnvSource",
            "name",
        )
        | ("HostAlias", "hostnames") => Format::Subdomain,
        ("SecretKeySelector" | "ConfigMapKeySelector", "key") => Format::DataKey,
        ("Toleration" | "NodeSelectorRequirement" | "LabelSelectorRequirement", "key")
        | ("PodAffinityTerm", "topologyKey") => Format::QualifiedName,
        ("EnvVar", "name") => Format::VariableName,
        ("ContainerPort", "name") => Format::PortName,
        ("ContainerPort", "containerPort") | ("GRPCAction", "port") => PORT,
        ("ContainerPort", "hostPort") => Format::Range(0, 65_535),
        ("KeyToPath" | "DownwardAPIVolumeFile" | "ServiceAccountTokenProjection", "path")
        | ("VolumeMount", "subPath" | "subPathExpr") => Format::RelativePath,
        ("HostAlias", "ip") | ("PodDNSConfig", "nameservers") => Format::Address,
        ("ObjectFieldSelector", "fieldPath") => Format::FieldPath,
        (_, "defaultMode") | ("KeyToPath" | "DownwardAPIVolumeFile", "mode") => Format::Mode,
        (_, "runAsUser" | "runAsGroup" | "fsGroup" | "supplementalGroups") | ("Probe", _) => {
            Format::Range(0, HIGHEST_ID)
        }
        ("WeightedPodAffinityTerm" | "PreferredSchedulingTerm", "weight") => Format::Range(1, 100),
        ("TopologySpreadConstraint", "maxSkew") => Format::Range(1, HIGHEST_ID),
        ("ServiceAccountTokenProjection", "expirationSeconds") => Format::Range(600, 1 << 32),
        _ => return None,
    })
}

impl Format {
    pub(super) fn refusal(self, node: Node, field: &str, known: &Knowledge) -> Option<Refusal> {
        let (problem, help) = match (self, node.integer()) {
            (Format::Range(least, most), Some(number)) if !(least..=most).contains(&number) => (
                format!("`{field}` must be from {least} to {most}"),
                "write a number in that range".into(),
            ),
            (Format::Mode, Some(mode)) if !(0..=0o777).contains(&mode) => (
                "a mode is at most 0777, and this number is larger".to_owned(),
                "write three octal digits after a zero, as in `0755`".to_owned(),
            ),
            _ => return self.refusal_of_text(node.text()?, known),
        };
        Some(Refusal::at(node.span, problem, help))
    }

    pub(super) fn refusal_of_text(self, text: Text, known: &Knowledge) -> Option<Refusal> {
        if text.value.is_empty() || text.is_placeholder() {
            return None;
        }
        // The real release may have the shortest of names.
        let value = known.assumed_release.map_or(text.value.into(), |release| {
            text.value.replace(release, "a")
        });
        if self.accepts(text.value) || self.accepts(&value) {
            return None;
        }
        let (wanted, help) = self.words();
        Some(Refusal::at(
            text.span,
            format!("`{}` is no {wanted}", excerpt(text.value)),
            help,
        ))
    }

    fn accepts(self, text: &str) -> bool {
        match self {
            Format::DnsLabel => text.len() <= LONGEST_LABEL && is_dns_word(text),
            Format::Subdomain => is_subdomain(text),
            Format::QualifiedName => match text.split_once('/') {
                // An annotation's key may have capitals in its prefix.
                Some((prefix, name)) => {
                    is_subdomain(&prefix.to_ascii_lowercase()) && is_label_word(name)
                }
                None => is_label_word(text),
            },
            Format::LabelValue => is_label_word(text),
            Format::DataKey => text.len() <= LONGEST_SUBDOMAIN && text.chars().all(is_in_label),
            Format::VariableName => text
                .bytes()
                .all(|byte| byte != b'=' && (b' '..=b'~').contains(&byte)),
            Format::PortName => {
                text.len() <= LONGEST_PORT_NAME
                    && is_dns_word(text)
                    && !text.contains("--")
                    && text.contains(char::is_alphabetic)
            }
            Format::RelativePath => {
                !text.starts_with('/') && text.split('/').all(|part| part != "..")
            }
            Format::Address => text.parse::<std::net::IpAddr>().is_ok(),
            Format::FieldPath => is_field_path(text),
            Format::Quantity => quantity(text).is_some_and(|amount| amount >= 0.0),
            Format::Mode | Format::Range(..) => true,
        }
    }

    /// What a value should have been, and the help.
    fn words(self) -> (&'static str, &'static str) {
        match self {
            Format::DnsLabel => (
                "valid name",
                "use at most 63 lower-case letters, digits and `-`, with no `-` at either end",
            ),
            Format::Subdomain => (
                "valid name",
                "use lower-case letters, digits, `-` and `.`, with a letter or digit at each end",
            ),
            Format::QualifiedName => (
                "valid key",
                "use at most 63 letters, digits, `-`, `_` and `.`, after at most one `DOMAIN/`",
            ),
            Format::LabelValue => (
                "valid value of a label",
                "use at most 63 letters, digits, `-`, `_` and `.`; free text belongs in an annotation",
            ),
            Format::DataKey => ("valid key", "use letters, digits, `-`, `_` and `.`"),
            Format::VariableName => (
                "name of a variable",
                "write the name alone, and the rest under `value`",
            ),
            Format::PortName => (
                "name of a port",
                "write a number without quotes, or at most 15 lower-case letters, digits and `-`",
            ),
            Format::RelativePath => (
                "path inside the volume",
                "write it without a leading `/` and without `..`",
            ),
            Format::Address => ("IP address", "write the address in digits"),
            Format::FieldPath => (
                "field that a Pod can read",
                "write one such as `metadata.name`, `spec.nodeName` or `status.podIP`",
            ),
            Format::Quantity | Format::Mode | Format::Range(..) => (
                "quantity",
                "write a number with a suffix such as `Mi`, `Gi` or `m`",
            ),
        }
    }
}

fn is_dns_word(text: &str) -> bool {
    let is_allowed = |byte: u8| byte.is_ascii_lowercase() || byte.is_ascii_digit() || byte == b'-';
    !text.is_empty()
        && !text.starts_with('-')
        && !text.ends_with('-')
        && text.bytes().all(is_allowed)
}

pub fn is_subdomain(text: &str) -> bool {
    text.len() <= LONGEST_SUBDOMAIN && text.split('.').all(is_dns_word)
}

fn is_in_label(c: char) -> bool {
    c.is_ascii_alphanumeric() || "-_.".contains(c)
}

fn is_label_word(text: &str) -> bool {
    let is_end = |c: char| c.is_ascii_alphanumeric();
    text.len() <= LONGEST_LABEL
        && text.starts_with(is_end)
        && text.ends_with(is_end)
        && text.chars().all(is_in_label)
}

fn is_field_path(text: &str) -> bool {
    const PLAIN: [&str; 12] = [
        "metadata.name",
        "metadata.namespace",
        "metadata.uid",
        "metadata.labels",
        "metadata.annotations",
        "spec.nodeName",
        "spec.host",
        "spec.serviceAccountName",
        "status.hostIP",
        "status.hostIPs",
        "status.podIP",
        "status.podIPs",
    ];
    match text.split_once("['") {
        Some((map, key)) => {
            matches!(map, "metadata.labels" | "metadata.annotations") && key.ends_with("']")
        }
        None => PLAIN.contains(&text),
    }
}

/// The amount that `500m`, `1Gi` or `1e3` stands for.
pub fn quantity(text: &str) -> Option<f64> {
    const BINARY: [&str; 6] = ["Ki", "Mi", "Gi", "Ti", "Pi", "Ei"];
    const DECIMAL: [&str; 10] = ["n", "u", "m", "", "k", "M", "G", "T", "P", "E"];
    let text = text.trim();
    let number = text.trim_end_matches(char::is_alphabetic);
    let suffix = &text[number.len()..];
    let factor = match BINARY.iter().position(|unit| *unit == suffix) {
        Some(index) => 1024_f64.powi(index as i32 + 1),
        None => 1000_f64.powi(DECIMAL.iter().position(|unit| *unit == suffix)? as i32 - 3),
    };
    Some(number.replace('_', "").parse::<f64>().ok()? * factor)
}
