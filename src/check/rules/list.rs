//! Every rule, by group, with the hooks that it implements.

use super::Hooks;
use crate::check::Rule;

#[allow(
    non_upper_case_globals,
    reason = "each is named after its rule's module"
)]
mod traits {
    use crate::check::Traits;
    include!(concat!(env!("OUT_DIR"), "/rule_traits.rs"));
}

macro_rules! rules {
    ($($group:ident { $($id:literal $module:ident ($($hook:ident),+);)+ })+) => {
        pub static ALL: &[Rule] = &[$($(Rule {
            id: $id,
            group: stringify!($group),
            traits: traits::$module,
            toml: include_str!(concat!("../../../rules/", $id, ".toml")),
        },)+)+];

        /// In the order of `ALL`.
        pub(super) static HOOKS: &[Hooks] = &[$($(
            Hooks { $($hook: Some(super::$group::$module::$hook),)+ ..Hooks::NONE },
        )+)+];
    };
}

rules! {
    schedule {
        "invalid-schedule" invalid_schedule (any_job, crontab, manifest);
        "misread-schedule" misread_schedule (job);
        "never-runs" never_runs (job, workflow);
        "day-rule-or" day_rule_or (job);
        "day-rule-dialect" day_rule_dialect (job);
        "skips-months" skips_months (job);
        "step-too-large" step_too_large (job);
        "uneven-step" uneven_step (job);
        "wildcard-minute" wildcard_minute (job);
        "wildcard-day" wildcard_day (job);
        "comment-mismatch" comment_mismatch (job);
    }
    time {
        "dst-window" dst_window (job);
        "ineffective-time-zone" ineffective_time_zone (crontab, manifest);
        "invalid-time-zone" invalid_time_zone (any_job, crontab);
        "missing-time-zone" missing_time_zone (job, manifest);
        "timer-skips-runs" timer_skips_runs (job);
        "timer-stalls" timer_stalls (job);
        "zone-rules-changed" zone_rules_changed (job);
    }
    crontab {
        "backup-file-runs" backup_file_runs (crontab, script);
        "carriage-return" carriage_return (script, crontab);
        "ignored-file-name" ignored_file_name (crontab, script);
        "ignored-setting" ignored_setting (crontab, timer);
        "invalid-assignment" invalid_assignment (crontab);
        "invalid-line" invalid_line (crontab);
        "invisible-character" invisible_character (crontab, job);
        "line-too-long" line_too_long (job, crontab);
        "misread-assignment" misread_assignment (crontab);
        "missing-final-newline" missing_final_newline (crontab);
        "missing-shebang" missing_shebang (script);
        "missing-user" missing_user (crontab);
        "stray-user" stray_user (crontab);
    }
    command {
        "bashism" bashism (job, script);
        "download-to-shell" download_to_shell (job);
        "files-pile-up" files_pile_up (job);
        "mangled-command" mangled_command (job);
        "masked-failure" masked_failure(job, script);
        "needs-terminal" needs_terminal (job, script);
        "no-shell" no_shell (job, manifest);
        "not-on-path" not_on_path (job);
        "relative-path" relative_path (job);
        "secret-in-command" secret_in_command (job);
        "shell-syntax" shell_syntax (job, script);
        "unescaped-percent" unescaped_percent (job, timer);
        "unquoted-metacharacter" unquoted_metacharacter (job);
        "wrapper-misuse" wrapper_misuse (job);
        "needs-desktop" needs_desktop (job);
        "unset-variable" unset_variable (job, script);
        "misdirected-output" misdirected_output (job);
        "broken-script" broken_script (job);
        "misnamed-program" misnamed_program (job);
    }
    policy {
        "coarse-accuracy" coarse_accuracy (job);
        "deadline-too-short" deadline_too_short (job);
        "delay-exceeds-period" delay_exceeds_period (job);
        "discarded-output" discarded_output (job);
        "missing-alert" missing_alert (job);
        "missing-owner" missing_owner (job);
        "missing-reason" missing_reason (last);
        "too-frequent" too_frequent (job);
        "closed-window" closed_window (job);
        "missing-catch-up" missing_catch_up (job);
        "missing-deadline" missing_deadline (job);
        "missing-lock" missing_lock (job);
        "missing-timeout" missing_timeout (job);
        "runtime-exceeds-period" runtime_exceeds_period (job);
        "unsafe-lock" unsafe_lock (job);
    }
    fleet {
        "duplicate-job" duplicate_job (fleet);
        "lock-collision" lock_collision (fleet);
        "missing-jitter" missing_jitter (job);
        "same-second-start" same_second_start (fleet);
    }
    systemd {
        "background-work-killed" background_work_killed (timer);
        "drop-in-surprise" drop_in_surprise (timer);
        "fires-once" fires_once (timer);
        "invalid-unit" invalid_unit (timer);
        "missing-service" missing_service (timer);
        "no-first-trigger" no_first_trigger (timer);
        "sandbox-blocks-output" sandbox_blocks_output (timer);
        "timer-not-installed" timer_not_installed (timer);
        "timer-starts-service" timer_starts_service (timer);
        "unit-stays-active" unit_stays_active (timer);
        "unknown-key" unknown_key (timer);
        "vanishing-argument" vanishing_argument (timer);
    }
    kubernetes {
        "invalid-manifest" invalid_manifest (manifest);
        "misplaced-field" misplaced_field (manifest, workflow);
        "misread-yaml" misread_yaml (manifest);
        "sidecar-never-exits" sidecar_never_exits (manifest);
        "suspended" suspended (manifest);
        "missing-object" missing_object (manifest);
        "behind-service" behind_service (manifest);
        "held-volume" held_volume (manifest);
        "missing-pull-secret" missing_pull_secret (manifest);
        "unused-value" unused_value (problem);
        "empty-window" empty_window (resource);
    }
    host {
        "file-permissions" file_permissions (crontab, script);
        "missing-directory" missing_directory (job, timer);
        "missing-program" missing_program (job);
        "timer-not-enabled" timer_not_enabled (timer);
        "unknown-user" unknown_user (job);
        "writable-program" writable_program (job, script);
        "refused-account" refused_account (job);
        "missing-mailer" missing_mailer (job);
    }
    image {
        "daemon-not-running" daemon_not_running (job, script);
        "appended-on-each-start" appended_on_each_start (problem);
        "mounted-crontab" mounted_crontab (job);
        "reboot-in-container" reboot_in_container (job);
        "zone-without-data" zone_without_data (job);
    }
    workflow {
        "empty-input" empty_input (workflow);
        "unlisted-schedule" unlisted_schedule (workflow);
    }
    meta {
        "ansible-name-collision" ansible_name_collision (problem);
        "invalid-declaration" invalid_declaration (problem);
        "misread-declaration" misread_declaration (problem);
        "unreadable-input" unreadable_input (unreadable, any_job, problem);
        "unused-suppression" unused_suppression (last);
    }
}
