#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let places = [
        "crontab",
        "etc/cron.d/job",
        "etc/crontabs/root",
        "etc/anacrontab",
    ];
    cronlint::lint_bytes(&[(places[bytes.len() % places.len()], bytes)]);
});
