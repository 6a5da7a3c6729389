#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    cronlint::lint_bytes(&[
        ("Chart.yaml", b"name: cron"),
        ("values.yaml", b"schedule: 17 4 * * * # cron"),
        ("templates/job.yaml", bytes),
        ("overlay/kustomization.yaml", bytes),
    ]);
});
