#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    cronlint::lint_bytes(&[
        ("manifests/site.pp", &[b"cron { a: }\n", bytes].concat()),
        ("modules/a/templates/cron.epp", bytes),
        (
            "manifests/a.pp",
            b"cron { a: command => epp('a/cron.epp') }",
        ),
    ]);
});
