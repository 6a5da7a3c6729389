#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    cronlint::lint_bytes(&[
        ("crontab", &[b"*/5 * * * * ", bytes, b"\n"].concat()),
        ("job.timer", b"[Timer]\nOnCalendar=daily\n"),
        ("job.service", &[b"[Service]\nExecStart=", bytes].concat()),
    ]);
});
