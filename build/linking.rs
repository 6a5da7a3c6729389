//! Linker options that make a release start sooner. Most of a small run is the loader's and the kernel's work.
//!
//! Linkers and C libraries differ, so an option is kept only if a trial program that is linked with it runs.

use std::env::{var, var_os};
use std::path::Path;
use std::process::Command;

const TRIAL: &str = "fn main() { std::thread::spawn(|| ()).join().unwrap() }";
/// What the standard library links to, besides `c` and `gcc_s`.
const LIBRARIES: [&str; 5] = ["m", "dl", "pthread", "rt", "util"];

pub fn options(out: &Path) -> Vec<String> {
    println!("cargo::rerun-if-env-changed=CRONLINT_PLAIN_LINK");
    let target = var("TARGET").unwrap();
    let is_native = target.ends_with("-linux-gnu") && target == var("HOST").unwrap();
    if !is_native || var("PROFILE").unwrap() != "release" || var_os("CRONLINT_PLAIN_LINK").is_some() {
        return Vec::new();
    }
    let fixed_address = vec!["-no-pie".into()];
    let hot_code_first = vec![format!("-T{}/build/startup.ld", var("CARGO_MANIFEST_DIR").unwrap())];
    [fixed_address, static_libraries(out), hot_code_first].into_iter().fold(Vec::new(), |kept, more| {
        let all = [kept.clone(), more].concat();
        if trial_runs(out, &all) { all } else { kept }
    })
}

/// A package cannot ask for `crt-static`, and rustc names the shared libraries first. So each of them is shadowed by
/// a linker script that leads to its archive.
fn static_libraries(out: &Path) -> Vec<String> {
    let directory = out.join("static");
    std::fs::create_dir_all(&directory).unwrap();
    let shadow = |name: &str, archives: &str| {
        std::fs::write(directory.join(format!("lib{name}.so")), format!("GROUP({archives})\n")).unwrap()
    };
    for name in LIBRARIES {
        shadow(name, &format!("-l:lib{name}.a"));
    }
    for name in ["c", "gcc_s"] {
        shadow(name, "-l:libc.a -l:libgcc_eh.a -l:libgcc.a");
    }
    vec![format!("-L{}", directory.display()), "-static".into()]
}

fn trial_runs(out: &Path, options: &[String]) -> bool {
    let (source, program) = (out.join("trial.rs"), out.join("trial"));
    std::fs::write(&source, TRIAL).unwrap();
    let mut rustc = Command::new(var_os("RUSTC").unwrap());
    rustc.arg(&source).arg("-o").arg(&program);
    rustc.args(var("CARGO_ENCODED_RUSTFLAGS").unwrap_or_default().split_terminator('\x1f'));
    rustc.args(var("RUSTC_LINKER").map(|linker| format!("-Clinker={linker}")));
    rustc.args(options.iter().map(|option| format!("-Clink-arg={option}")));
    let succeeds = |command: &mut Command| command.output().is_ok_and(|output| output.status.success());
    succeeds(&mut rustc) && succeeds(&mut Command::new(&program))
}
