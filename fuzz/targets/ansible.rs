#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    cronlint::lint_bytes(&[("roles/cron/tasks/main.yml", bytes), ("cron.sls", bytes)]);
});
