#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let names = ["stack.yaml", "wrangler.toml", "a.nomad", "Makefile", "a.py"];
    cronlint::lint_bytes(&names.map(|name| (name, bytes)));
});
