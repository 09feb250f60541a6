//! What can be told of a shell command without running it.

use std::ops::Range;

use super::text::shell_word;

/// These show a file's text.
const READERS: [&str; 12] =
    ["cat", "head", "tail", "sed", "less", "more", "bat", "nl", "awk", "grep", "rg", "wc"];
const LOOKERS: [&str; 14] = [
    "cd", "ls", "pwd", "echo", "printf", "which", "sleep", "true", "diff", "tree", "stat", "sort",
    "date", "padlog",
];
/// What these do to the working tree is no edit of the agent's.
const GIT_LOOKERS: [&str; 12] = [
    "status", "diff", "log", "show", "blame", "grep", "branch", "add", "commit", "fetch", "push",
    "worktree",
];

const SHELLS: [&str; 3] = ["bash", "sh", "zsh"];
const KEYWORDS: [&str; 9] = ["do", "then", "else", "elif", "if", "while", "until", "!", "{"];
/// These run the command that follows their own options.
const WRAPPERS: [&str; 8] = ["env", "time", "timeout", "command", "exec", "nice", "nohup", "xargs"];

#[derive(Debug, Default, PartialEq, Eq)]
pub struct Effects {
    /// Words that may be paths, from where the command starts: those that it shows, and the others.
    pub read: Vec<String>,
    pub named: Vec<String>,
    pub may_write: bool,
}

pub fn effects(line: &str) -> Effects {
    let (mut effects, mut directory) = (Effects::default(), String::new());
    for range in simple_commands(line) {
        let words = shell_words::split(&line[range]).unwrap_or_else(|_| vec!["?".into()]);
        let mut words = from_program(words.iter().map(String::as_str));
        let Some(program) = words.next().and_then(|path| path.rsplit('/').next()) else { continue };
        let arguments: Vec<_> = words.collect();
        if let (true, ["-c" | "-lc", inner]) = (SHELLS.contains(&program), &arguments[..]) {
            return self::effects(inner);
        }
        let is_in_place = arguments
            .iter()
            .any(|word| word.starts_with("-i") || word.starts_with("--in-place") || *word == "-Ei");
        let is_redirected = arguments.iter().any(|word| {
            word.contains('>') && !word.starts_with("2>") && !word.ends_with("/dev/null")
        });
        let is_reader =
            READERS.contains(&program) && !(is_in_place && ["sed", "awk"].contains(&program));
        let is_looker = LOOKERS.contains(&program)
            || (program == "git"
                && arguments.first().is_some_and(|verb| GIT_LOOKERS.contains(verb)));
        effects.may_write |= is_redirected || !(is_reader || is_looker);
        let path = |word: &&str| {
            if word.starts_with('/') {
                word.to_string()
            } else {
                format!("{directory}{}", word.trim_start_matches(['>', '<']))
            }
        };
        let paths: Vec<_> = arguments
            .iter()
            .filter(|word| !word.starts_with('-') && !word.starts_with("2>") && word.len() < 300)
            .take(20)
            .map(path)
            .collect();
        match &paths[..] {
            [to] if program == "cd" => directory = format!("{to}/"),
            _ if is_reader && !is_redirected => effects.read.extend(paths),
            _ => effects.named.extend(paths),
        }
    }
    effects
}

/// `line` with each padlog command acting as `session`, if it has one that names none itself.
pub fn as_session(line: &str, session: &str) -> Option<String> {
    let mut changed = line.to_owned();
    for range in simple_commands(line).into_iter().rev() {
        let command = &line[range.clone()];
        let Some(path) = from_program(command.split_whitespace()).next() else { continue };
        let program = path.rsplit('/').next().unwrap_or(path);
        let end = path.as_ptr().addr() - line.as_ptr().addr() + path.len();
        // A name that needs quotes cannot go inside another shell's.
        if SHELLS.contains(&program)
            && shell_word(session) == session
            && let Some(script) = quoted_script(line, end..range.end)
            && let Some(inner) = as_session(&line[script.clone()], session)
        {
            changed.replace_range(script, &inner);
        }
        let has_session = shell_words::split(command).is_ok_and(|words| {
            words
                .iter()
                .any(|word| word.starts_with("--session") || word.starts_with("PADLOG_SESSION="))
        });
        if program == "padlog" && !has_session {
            changed.insert_str(end, &format!(" --session {}", shell_word(session)));
        }
    }
    (changed != line).then_some(changed)
}

pub fn runs_padlog(line: &str) -> bool {
    as_session(line, "anyone").is_some()
}

/// What stands between the quotes, if a shell's `arguments` are `-c '…'`.
fn quoted_script(line: &str, arguments: Range<usize>) -> Option<Range<usize>> {
    let words = line[arguments.clone()].trim_start();
    let quoted = words.strip_prefix("-c ").or(words.strip_prefix("-lc "))?.trim_start();
    let quote = quoted.chars().next().filter(|first| ['\'', '"'].contains(first))?;
    let start = arguments.end - quoted.len() + 1;
    Some(start..start + quoted[1..].rfind(quote)?)
}

/// Skips what comes before the program that a command runs.
fn from_program<'w>(words: impl Iterator<Item = &'w str>) -> impl Iterator<Item = &'w str> {
    let mut is_wrapped = false;
    words.skip_while(move |word| {
        is_wrapped |= WRAPPERS.contains(word);
        // `command -v` only looks a program up.
        let is_option = word.starts_with(|c: char| c == '-' || c.is_ascii_digit()) && *word != "-v";
        is_assignment(word)
            || KEYWORDS.contains(word)
            || WRAPPERS.contains(word)
            || (is_wrapped && is_option)
    })
}

fn is_assignment(word: &str) -> bool {
    word.split_once('=').is_some_and(|(name, _)| {
        !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
    })
}

/// Cuts at the operators outside of quotes. The text of a here-document is no command, so it ends there.
fn simple_commands(line: &str) -> Vec<Range<usize>> {
    let (mut commands, mut start, mut quote) = (Vec::new(), 0, None);
    let (mut characters, mut has_document) = (line.char_indices(), false);
    while let Some((at, c)) = characters.next() {
        match (c, quote) {
            ('\\', None | Some('"')) => drop(characters.next()),
            ('\'' | '"', None) => quote = Some(c),
            _ if quote == Some(c) => quote = None,
            ('<', None) => has_document |= line[at..].starts_with("<<"),
            ('&', None) if line[..at].ends_with('>') => {}
            (';' | '&' | '|' | '(' | ')' | '\n', None) => {
                commands.push(start..at);
                start = at + 1;
                if c == '\n' && has_document {
                    return commands;
                }
            }
            _ => {}
        }
    }
    commands.push(start..line.len());
    commands
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn reads_are_told_from_writes() {
        for (line, read, may_write) in [
            ("cd src && cat 'a b.rs' 2>&1 | head -3", "src/a b.rs", false),
            ("bash -lc 'nl -ba a.rs; git diff'", "a.rs", false),
            ("sed -i s/a/b/ a.rs", "", true),
            ("cat >a.rs <<EOF\ncat b.rs\nEOF", "", true),
            ("cargo fmt", "", true),
        ] {
            let found = effects(line);
            assert_eq!((&*found.read.join(","), found.may_write), (read, may_write), "{line}");
        }
    }

    #[test]
    fn only_padlog_s_own_commands_get_a_session() {
        let changed = as_session("X=1 padlog task 'a; padlog b' && /bin/padlog done", "s");
        assert_eq!(
            changed.unwrap(),
            "X=1 padlog --session s task 'a; padlog b' && /bin/padlog --session s done"
        );
        for line in
            ["timeout -k 1 5s padlog done", "env X=1 padlog done", "sh -c 'ls; padlog done'"]
        {
            assert_eq!(as_session(line, "s"), Some(line.replace("done", "--session s done")));
        }
        for line in [
            "echo padlog",
            "padlog --session t done",
            "cat <<E\npadlog done\nE",
            "command -v padlog",
            "time grep padlog",
        ] {
            assert_eq!(as_session(line, "s"), None);
        }
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn nothing_but_the_session_is_ever_added(line in "(padlog|cd|sh -c |env |[ é;&|()<>'\"\\\\=\n]){0,14}") {
            effects(&line);
            let changed = as_session(&line, "s").unwrap_or(line.clone());
            prop_assert_eq!(changed.replace(" --session s", ""), line);
        }
    }
}
