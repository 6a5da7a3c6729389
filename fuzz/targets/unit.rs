#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let names = ["job.timer", "job.service", "job.timer.d/override.conf"];
    cronlint::lint_bytes(&Vec::from_iter(
        names.into_iter().zip(bytes.split(|byte| *byte == b'\x0c')),
    ));
});
