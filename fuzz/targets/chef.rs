#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    cronlint::lint_bytes(&[
        ("metadata.rb", b""),
        (
            "recipes/default.rb",
            &[b"template '/etc/cron.d/a'\n", bytes].concat(),
        ),
        ("templates/a.erb", bytes),
    ]);
});
