//! What can be told of a shell command without running it.

mod invocation;
mod syntax;
mod test_command;

use std::collections::BTreeSet;

use self::syntax::{Command, Script, Word, file_name, joined};

pub use invocation::{Arguments, Invocation, Invocations, invocations};
pub use test_command::{TestCommand, test_command};

/// These show a file's text, whatever their options.
const READERS: [&str; 8] = ["cat", "head", "tail", "more", "bat", "nl", "grep", "wc"];
/// These write no file, whatever their options.
const LOOKERS: [&str; 13] = [
    "cd", "ls", "pwd", "echo", "printf", "which", "sleep", "true", "false", "test", "diff", "stat",
    "date",
];
/// What these do to the working tree is no edit of the agent's.
const GIT_LOOKERS: [&str; 12] = [
    "status", "diff", "log", "show", "blame", "grep", "branch", "add", "commit", "fetch", "push",
    "worktree",
];
const PADLOG_WRITERS: [&str; 6] = ["export", "backup", "report", "takeover", "init", "deinit"];
const MOST_PATHS: usize = 20;
const LONGEST_PATH: usize = 300;

#[derive(Debug, Default, PartialEq, Eq)]
pub struct Effects {
    /// Words that may be paths, from where the command starts: those that it shows, and the others.
    pub read: Vec<String>,
    pub named: Vec<String>,
    /// False only if each of its commands is known to write no file.
    pub may_write: bool,
    /// Where those that may write run. Each is empty, or ends in a slash.
    pub directories: BTreeSet<String>,
    /// Where one of them runs `git commit`.
    pub commit_directory: Option<String>,
    /// One that may write can fail while the script exits 0, as in a pipe.
    pub may_hide_failure: bool,
}

#[derive(PartialEq)]
enum Role {
    Reader,
    Looker,
    Unknown,
}

pub fn effects(line: &str) -> Effects {
    let script = Script::of(line);
    let mut effects = Effects {
        may_write: script.is_unclear || !script.outputs.is_empty(),
        named: script.outputs.into_iter().flatten().collect(),
        ..Effects::default()
    };
    for command in script.commands.iter().filter(|command| command.program.as_deref() != Some("cd"))
    {
        let role = role(command);
        if role == Role::Unknown {
            effects.may_write = true;
            effects.directories.insert(command.directory.clone());
            effects.may_hide_failure |= !command.is_decisive;
        }
        let is_git = command.program.as_deref().map(file_name) == Some("git");
        if is_git && command.arguments.iter().flatten().any(|word| word == "commit") {
            effects.commit_directory = Some(command.directory.clone());
        }
        let words = command.arguments.iter().flatten();
        let paths = words.filter(|word| !word.starts_with('-') && word.len() < LONGEST_PATH);
        let paths = paths.take(MOST_PATHS).map(|path| joined(&command.directory, path));
        if role == Role::Reader && !command.is_redirected {
            effects.read.extend(paths);
        } else {
            effects.named.extend(paths);
        }
    }
    effects
}

fn role(Command { program, arguments, .. }: &Command) -> Role {
    let Some(path) = program else { return Role::Unknown };
    let name = file_name(path);
    // A project's own `scripts/tree` is not the system's.
    if name != path && name != "padlog" && !path.starts_with('/') {
        return Role::Unknown;
    }
    let known = || arguments.iter().flatten();
    let has_short = |letter: char| {
        known()
            .any(|word| word.starts_with('-') && !word.starts_with("--") && word.contains(letter))
    };
    let has_long = |start: &str| known().any(|word| word.starts_with(start));
    let is_git_looker = || known().next().is_some_and(|verb| GIT_LOOKERS.contains(&&**verb));
    match name {
        _ if READERS.contains(&name) => Role::Reader,
        _ if LOOKERS.contains(&name) => Role::Looker,
        "rg" if !has_long("--pre") => Role::Reader,
        "less" if !has_short('o') && !has_short('O') => Role::Reader,
        "sed" if sed_only_prints(arguments) => Role::Reader,
        "awk" if awk_only_prints(arguments) => Role::Reader,
        "sort" | "tree" if !has_short('o') && !has_long("--o") => Role::Looker,
        "git" if is_git_looker() && !has_long("--output") => Role::Looker,
        "padlog" if !known().any(|word| PADLOG_WRITERS.contains(&&**word)) => Role::Looker,
        _ => Role::Unknown,
    }
}

/// Whether it only picks lines, as `sed -n '3,9p;/x/q'` does.
fn sed_only_prints(arguments: &[Word]) -> bool {
    let is_option = |word: &&String| word.starts_with('-');
    let is_plain_option =
        |option: &String| option[1..].chars().all(|letter| "nEr".contains(letter));
    let only_picks = |script: &String| {
        let mut outside_patterns = script.split('/').step_by(2).flat_map(str::chars);
        !script.contains("\\/")
            && outside_patterns.all(|c| c.is_ascii_digit() || "pqd=$,;!+~{} ".contains(c))
    };
    let script = arguments.iter().find(|word| !word.as_ref().is_some_and(|word| is_option(&word)));
    arguments.iter().flatten().filter(is_option).all(is_plain_option)
        && script.is_some_and(|script| script.as_ref().is_some_and(only_picks))
}

fn awk_only_prints(arguments: &[Word]) -> bool {
    let is_harmless = |word: &String| {
        let is_sent_on =
            word.split_once("print").is_some_and(|(_, rest)| rest.contains(['>', '|']));
        let loads_code = word.starts_with('-') && !word.starts_with("-F") && word != "-v";
        !is_sent_on && !loads_code && !word.contains("system") && !word.contains("getline")
    };
    arguments.iter().all(|word| word.as_ref().is_some_and(is_harmless))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn reads_are_found_wherever_they_stand() {
        for (line, read) in [
            ("cd src && cat 'a b.rs' 2>&1 | head -3", "src/a b.rs"),
            ("bash -lc 'nl -ba a.rs; git diff'", "a.rs"),
            ("(cd src; cat a.rs); cat b.rs 2>/dev/null", "src/a.rs,b.rs"),
            ("cat <<'E'\nrm a.rs > b\nE\ncat b.rs", "b.rs"),
            ("echo 'a > b' # it's a comment\nsed -n '1,9p' a.rs", "1,9p,a.rs"),
            ("if test -f a.rs; then timeout 5 cat a.rs; fi", "a.rs"),
            ("awk 'NR>=3 {print $1}' a.rs", "NR>=3 {print $1},a.rs"),
        ] {
            let found = effects(line);
            assert_eq!((&*found.read.join(","), found.may_write), (read, false), "{line}");
        }
    }

    #[test]
    fn what_is_not_known_to_read_may_write() {
        for line in [
            "cargo fmt",
            "sed -i s/a/b/ a.rs",
            "sed -ni 3p a.rs",
            "sed -n 'w b.rs' a.rs",
            "sed -n 3p a.rs --in-place",
            "awk '{print > \"b.rs\"}' a.rs",
            "awk -i inplace 1 a.rs",
            "sort -uo a.rs a.rs",
            "tree -o a.rs",
            "git diff --output=a.rs",
            "git checkout a.rs",
            "ls 2>a.rs",
            "ls &>>a.rs",
            "{ ls; } >a.rs",
            ">a.rs",
            "cat <<E >a.rs\ntext\nE",
            "cat <<E\ntext\nE\nrm a.rs",
            "cat <<E\n$(rm a.rs)\nE",
            "echo \"$(rm a.rs)\"",
            "echo `rm a.rs`",
            "x=$(rm a.rs)",
            "cat <(rm a.rs)",
            "bash -c ls; rm a.rs",
            "rm a.rs; bash -c ls",
            "sh script.sh",
            "$EDITOR a.rs",
            "scripts/tree",
            "padlog export pads",
            "cat 'a.rs",
        ] {
            assert!(effects(line).may_write, "{line}");
        }
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn any_text_is_read(line in "(padlog|cd|sh -c |env |<<E|E|\\$\\(|[ é;&|()<>'\"`\\\\=\n]){0,14}") {
            invocations(&line);
            let then_removing = format!("rm a.rs\n{line}");
            prop_assert!(effects(&then_removing).may_write);
        }
    }
}
