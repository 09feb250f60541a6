//! The first page of help, which lists the commands by job.
//!
//! clap has one heading for all subcommands, so each group is rendered as if it were the only one.
//! That is too slow for every start, so it is done only once help has been asked for.

use std::fmt::Write;

use clap::Command;

const GROUPS: [(&str, &[&str]); 6] = [
    (
        "Every day",
        &[
            "board", "status", "next", "task", "claim", "pad", "search", "about", "resume", "done",
            "ui",
        ],
    ),
    (
        "Work beside others",
        &["check", "preflight", "collisions", "release", "ping", "wait", "handoff", "takeover"],
    ),
    ("Record and review", &["fact", "facts", "forget", "journal", "audit", "activity", "watch"]),
    ("Share and move data", &["sync", "backup", "export", "import"]),
    ("Set up and maintain", &["init", "deinit", "doctor", "gc", "completions", "man"]),
    ("Run by coding agents", &["mcp", "hook"]),
];

/// `root`, with help that shows its subcommands in groups.
pub fn grouped(root: Command) -> Command {
    let header = *root.get_styles().get_header();
    let mut template = "{about}\n\n{usage-heading} {usage}\n\n".to_owned();
    for (heading, names) in GROUPS {
        let mut group = showing(root.clone(), names).disable_help_subcommand(true);
        group = group.help_template("{subcommands}");
        let _ = writeln!(template, "{header}{heading}:{header:#}\n{}", group.render_help().ansi());
    }
    template += "{all-args}{after-help}";
    showing(root, &[]).override_usage("padlog [OPTIONS] <COMMAND>").help_template(template)
}

fn showing(root: Command, names: &[&str]) -> Command {
    root.mut_subcommands(|child| match names.iter().position(|name| *name == child.get_name()) {
        Some(place) => child.display_order(place),
        None => child.hide(true),
    })
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    use super::*;

    #[test]
    fn every_command_is_in_one_group() {
        let root = crate::cli::Cli::command();
        let visible = root.get_subcommands().filter(|child| !child.is_hide_set());
        let mut commands: Vec<_> = visible.map(Command::get_name).collect();
        let mut listed = GROUPS.map(|(_, names)| names).concat();
        commands.sort_unstable();
        listed.sort_unstable();
        assert_eq!(listed, commands);
    }
}
