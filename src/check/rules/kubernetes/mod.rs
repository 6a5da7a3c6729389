//! CronJob manifests.

mod api;
pub mod behind_service;
pub mod empty_window;
pub mod held_volume;
pub mod invalid_manifest;
pub mod misplaced_field;
pub mod misread_yaml;
pub mod missing_object;
pub mod missing_pull_secret;
pub mod sidecar_never_exits;
pub mod suspended;
pub mod unused_value;
