//! The calls of padlog in a shell command, in a form by which each knows itself once it runs.

use serde::{Deserialize, Serialize};

use super::syntax::{Command, Script, Word, file_name, joined};

/// These run a command that is somewhere among their arguments.
const RUNNERS: [&str; 6] = ["find", "flock", "trap", "watch", "parallel", "strace"];

#[derive(Debug, Default, PartialEq, Eq)]
pub struct Invocations {
    pub all: Vec<Invocation>,
    /// Some may run after the command has returned.
    pub may_outlive: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Invocation {
    pub arguments: Arguments,
    /// Where it runs, from where the command starts.
    pub directory: String,
    pub may_repeat: bool,
}

/// Checksums of the words, as those may be private.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Arguments {
    Exactly(Vec<u32>),
    /// What is between these only the shell knows.
    Between(Vec<u32>, Vec<u32>),
}

impl Arguments {
    fn of(words: &[Word]) -> Self {
        let mut known = words.split(Option::is_none).map(|run| checksums(run.iter().flatten()));
        let first = known.next().unwrap_or_default();
        match known.next_back() {
            Some(last) => Self::Between(first, last),
            None => Self::Exactly(first),
        }
    }

    /// How well `given` is told by these, if they may be the same.
    pub fn likeness(&self, given: &[String]) -> Option<usize> {
        let given = checksums(given.iter());
        match self {
            Self::Exactly(all) => (*all == given).then_some(usize::MAX),
            Self::Between(first, last) => {
                let rest = given.strip_prefix(first.as_slice())?;
                rest.ends_with(last).then_some(first.len() + last.len())
            }
        }
    }
}

pub fn invocations(line: &str) -> Invocations {
    if !line.contains("padlog") {
        return Invocations::default();
    }
    let script = Script::of(line);
    let is_ours = |command: &&Command| command.program.as_deref().map(file_name) == Some("padlog");
    let mut all: Vec<_> = script.commands.iter().filter(is_ours).map(invocation).collect();
    // A program that is known only at run time may be ours.
    let may_run_ours = |Command { program, arguments, .. }: &Command| {
        let names_ours =
            |word: &String| word.split(' ').map(file_name).any(|part| part == "padlog");
        program.as_deref().is_none_or(|program| {
            RUNNERS.contains(&file_name(program)) && arguments.iter().flatten().any(names_ours)
        })
    };
    if script.is_unclear || script.commands.iter().any(may_run_ours) {
        let arguments = Arguments::of(&[None]);
        all.push(Invocation { arguments, directory: String::new(), may_repeat: true });
    }
    Invocations { all, may_outlive: script.has_background_job }
}

fn invocation(Command { arguments, directory, may_repeat, .. }: &Command) -> Invocation {
    let moved = arguments.windows(2).find_map(|pair| match pair {
        [Some(option), Some(to)] if option == "-C" => Some(joined(directory, to)),
        _ => None,
    });
    Invocation {
        arguments: Arguments::of(arguments),
        directory: moved.unwrap_or_else(|| directory.clone()),
        may_repeat: *may_repeat,
    }
}

fn checksums<'w>(words: impl Iterator<Item = &'w String>) -> Vec<u32> {
    words.map(|word| crc32fast::hash(word.as_bytes())).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn knows(line: &str, given: &[&str]) -> bool {
        let given: Vec<_> = given.iter().map(ToString::to_string).collect();
        invocations(line).all.iter().any(|call| call.arguments.likeness(&given).is_some())
    }

    #[test]
    fn a_call_is_found_wherever_it_stands() {
        for line in [
            "X=1 /bin/padlog task 'a; b'",
            "timeout -s KILL 5s padlog task \"a; b\"",
            "env X=1 padlog task a\\;\\ b 2>&1 | tail",
            "sh -c 'ls; padlog task \"a; b\"'",
            "git commit -F - <<E\nit's done\nE\npadlog task 'a; b'",
            "cat <<E; padlog task 'a; b'\ntext\nE",
            "echo \"$(padlog task 'a; b')\"",
            "for n in 1; do padlog task \"$text\"; done",
            "echo text | xargs -I {} padlog task {}",
            "padlog task \"$(cat <<'E'\na; b\nE\n)\"",
            "padlog 2>/dev/null task 'a; b'",
            "padlog task \\\n  'a; b'",
            "bash <<E\npadlog task 'a; b'\nE",
        ] {
            assert!(knows(line, &["task", "a; b"]), "{line}");
        }
    }

    #[test]
    fn text_and_other_calls_are_not_taken_for_it() {
        for line in [
            "echo padlog done",
            "padlog --session t done",
            "padlog task \"$text\"",
            "cat <<E\npadlog done\nE",
            "command -v padlog",
            "time grep padlog done",
            "ls # padlog done",
        ] {
            assert!(!knows(line, &["done"]), "{line}");
        }
    }
}
