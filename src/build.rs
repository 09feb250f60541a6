//! Lays out the release binary on Linux for a quick start, which is most of a command's time.
//!
//! Set `PADLOG_PIE=1` at build time to keep the linker's defaults.

use std::path::Path;
use std::process::Command;

/// `tests/bench/list-hot-functions` writes it. A name that is out of date only costs speed.
const HOT_FUNCTIONS: &str = include_str!("hot-functions.txt");

fn main() -> std::io::Result<()> {
    println!("cargo::rerun-if-env-changed=PADLOG_PIE");
    let variable = |name| std::env::var(name).unwrap_or_default();
    let is_dynamic_glibc = variable("TARGET").ends_with("-linux-gnu")
        && !variable("CARGO_CFG_TARGET_FEATURE").contains("crt-static");
    if !is_dynamic_glibc || variable("PROFILE") != "release" || !variable("PADLOG_PIE").is_empty() {
        return Ok(());
    }

    // At a fixed address, the loader need not rewrite some fifty pages of pointers. Libraries,
    // heap and stack stay at random addresses.
    println!("cargo::rustc-link-arg-bins=-no-pie");

    // A linker of the user's choice, such as mold, may not understand the rest.
    if !variable("RUSTC_LINKER").is_empty() || variable("CARGO_ENCODED_RUSTFLAGS").contains("link")
    {
        return Ok(());
    }

    // Side by side, the functions that run take a fraction of the page faults.
    let sections = |name| format!("*(.text.{name} .text.unlikely.{name})\n");
    let sections: String = HOT_FUNCTIONS.lines().map(sections).collect();
    let script = Path::new(&variable("OUT_DIR")).join("hot.ld");
    std::fs::write(
        &script,
        format!("SECTIONS {{ .text.hot : {{\n{sections}}} }} INSERT BEFORE .text;\n"),
    )?;
    println!("cargo::rustc-link-arg-bins=-T{}", script.display());

    // With the unwinder linked in, there is one shared library fewer to load.
    let unwinder = Command::new("cc").arg("-print-file-name=libgcc_eh.a").output();
    if unwinder.is_ok_and(|found| found.stdout.starts_with(b"/")) {
        println!("cargo::rustc-link-lib=static:-bundle=gcc_eh");
    }
    Ok(())
}
