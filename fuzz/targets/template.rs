#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    cronlint::lint_bytes(&[
        ("job.cron.j2", bytes),
        ("job.timer.erb", bytes),
        ("templates/job.yaml", bytes),
    ]);
});
