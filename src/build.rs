//! Links the release binary at a fixed address on Linux.
//!
//! A position-independent binary has the loader rewrite some fifty pages of pointers at each
//! start, which is a good part of a command that takes three milliseconds. Libraries, heap and
//! stack stay at random addresses. Set `PADLOG_PIE=1` at build time to keep the default.

fn main() {
    println!("cargo::rerun-if-env-changed=PADLOG_PIE");
    let variable = |name| std::env::var(name).unwrap_or_default();
    let is_dynamic_glibc = variable("TARGET").ends_with("-linux-gnu")
        && !variable("CARGO_CFG_TARGET_FEATURE").contains("crt-static");
    if is_dynamic_glibc && variable("PROFILE") == "release" && variable("PADLOG_PIE").is_empty() {
        println!("cargo::rustc-link-arg-bins=-no-pie");
    }
}
