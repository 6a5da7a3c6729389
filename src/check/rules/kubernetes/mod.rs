//! CronJob manifests.

pub mod invalid_manifest;
pub mod misplaced_field;
pub mod misread_yaml;
pub mod sidecar_never_exits;
pub mod suspended;
