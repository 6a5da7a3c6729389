#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    cronlint::lint_bytes(&[("a.nix", &[b"# startAt\n", bytes].concat()), ("b", b"")]);
});
