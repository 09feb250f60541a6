//! The `padlog` binary.

fn main() -> std::process::ExitCode {
    padlog::run(std::env::args_os())
}
