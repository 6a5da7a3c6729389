#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    cronlint::lint_bytes(&[(
        "job.timer",
        &[
            b"# cronlint: timezone=America/Santiago\n[Timer]\nOnCalendar=",
            bytes,
        ]
        .concat(),
    )]);
});
