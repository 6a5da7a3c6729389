//! Does at build time what would otherwise be done at each start.

mod old_zones;
mod rule_traits;

use std::path::PathBuf;

fn main() {
    let out = PathBuf::from(std::env::var_os("OUT_DIR").unwrap());
    std::fs::write(out.join("old_zones.txt"), old_zones::table()).unwrap();
    std::fs::write(out.join("rule_traits.rs"), rule_traits::constants()).unwrap();
    println!(
        "cargo::rustc-env=OLD_ZONES_VERSION={}",
        chrono_tz::IANA_TZDB_VERSION
    );
    println!("cargo::rerun-if-changed=build");
    println!("cargo::rerun-if-changed=rules");
}
