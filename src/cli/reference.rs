//! Keeps `docs/cli.md` equal to what `--help` says.

use clap::{Command, CommandFactory};

use super::{Cli, overview};

const PATH: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/cli.md");

fn root() -> Command {
    Cli::command().term_width(100)
}

fn describe(command: &mut Command, name: &str, page: &mut String) {
    let is_root = !name.contains(' ');
    let help =
        if is_root { overview::grouped(root()).render_help() } else { command.render_help() };
    let help = help.to_string();
    // The global options stand once, at the top.
    let parts: Vec<_> =
        help.split("\n\n").filter(|part| is_root || !part.starts_with("Global options:")).collect();
    let lines: Vec<_> =
        parts.join("\n\n").trim().lines().map(|line| line.trim_end().to_owned()).collect();
    assert!(help.contains("Example"), "`{name} --help` has no example");
    *page += &format!("\n## {name}\n\n```text\n{}\n```\n", lines.join("\n"));
    for child in command
        .get_subcommands_mut()
        .filter(|child| child.get_name() != "help" && !child.is_hide_set())
    {
        let name = format!("{name} {}", child.get_name());
        describe(child, &name, page);
    }
}

#[test]
fn the_reference_is_current() {
    let mut page = "# Command reference\n\nGenerated from `--help`. To refresh it, run `UPDATE_DOCS=1 cargo test reference`.\n".to_owned();
    let mut command = root();
    command.build();
    describe(&mut command, "padlog", &mut page);
    if std::env::var_os("UPDATE_DOCS").is_some() {
        std::fs::write(PATH, &page).unwrap();
    }
    assert!(
        std::fs::read_to_string(PATH).unwrap() == page,
        "run `UPDATE_DOCS=1 cargo test reference`"
    );
}
