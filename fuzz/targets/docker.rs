#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    cronlint::lint_bytes(&[
        ("Dockerfile", bytes),
        ("cron.sh", bytes),
        ("compose.yaml", bytes),
    ]);
});
