#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    cronlint::lint_bytes(&[("main.tf", bytes), ("terraform.tfvars", bytes)]);
});
