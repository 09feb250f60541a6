//! A shell script as the simple commands that it runs, by tree-sitter's grammar of Bash.

use tree_sitter::{Node, Parser};

const SHELLS: [&str; 4] = ["bash", "sh", "zsh", "dash"];
/// These run the command that follows their own options.
const WRAPPERS: [&str; 11] = [
    "env", "time", "timeout", "command", "exec", "nice", "nohup", "setsid", "stdbuf", "sudo",
    "xargs",
];
/// A longer script is not read, since a hook has no time for it.
const LONGEST: usize = 1_000_000;
const MOST_NESTED_SHELLS: usize = 4;
/// Finding a node's parent takes a walk from the root, so that is done only in a script this short.
const LONGEST_FOLLOWED: usize = 20_000;
const DEEPEST: usize = 12;

/// `None` where only running the script would tell. That may be several words, or none.
pub type Word = Option<String>;

#[derive(Debug, Default)]
pub struct Script {
    pub commands: Vec<Command>,
    /// The files that it redirects output to, from where the script starts.
    pub outputs: Vec<Word>,
    /// Part of it could not be read.
    pub is_unclear: bool,
    pub has_background_job: bool,
}

#[derive(Debug)]
pub struct Command {
    pub program: Word,
    pub arguments: Vec<Word>,
    /// Where it runs, from where the script starts: empty, or with a slash at the end.
    pub directory: String,
    pub is_redirected: bool,
    /// It is in a loop or a function, or `xargs` runs it.
    pub may_repeat: bool,
    /// The script exits 0 only if this has run and done so.
    pub is_decisive: bool,
    /// `timeout` runs it.
    pub is_timed: bool,
}

enum Step<'t> {
    Visit {
        node: Node<'t>,
        may_repeat: bool,
    },
    /// A subshell ends, and its `cd` with it.
    Return {
        directory: String,
    },
}

impl Script {
    pub fn of(text: &str) -> Self {
        let mut script = Self::default();
        script.read(text, String::new(), false, 0);
        script
    }

    fn read(&mut self, text: &str, mut directory: String, may_repeat: bool, depth: usize) {
        let mut parser = Parser::new();
        let is_ready = parser.set_language(&tree_sitter_bash::LANGUAGE.into()).is_ok();
        let can_read = is_ready && text.len() <= LONGEST && depth <= MOST_NESTED_SHELLS;
        let Some(tree) = can_read.then(|| parser.parse(text, None)).flatten() else {
            self.is_unclear = true;
            return;
        };
        self.is_unclear |= tree.root_node().has_error();

        let mut steps = vec![Step::Visit { node: tree.root_node(), may_repeat }];
        while let Some(step) = steps.pop() {
            let (node, mut may_repeat) = match step {
                Step::Visit { node, may_repeat } => (node, may_repeat),
                Step::Return { directory: outer } => {
                    directory = outer;
                    continue;
                }
            };
            match node.kind() {
                "command" => self.add_command(node, text, &mut directory, may_repeat, depth),
                "file_redirect" => self.add_redirect(node, text, &directory),
                // Words after `<<END` belong to the command, where the grammar does not put them.
                "heredoc_redirect" => {
                    self.is_unclear |= node.child_by_field_name("argument").is_some()
                }
                "subshell" | "command_substitution" | "process_substitution" => {
                    steps.push(Step::Return { directory: directory.clone() });
                }
                "for_statement"
                | "c_style_for_statement"
                | "while_statement"
                | "function_definition" => {
                    may_repeat = true;
                }
                "&" => self.has_background_job = true,
                _ => {}
            }
            let children: Vec<_> = node.children(&mut node.walk()).collect();
            steps.extend(children.into_iter().rev().map(|node| Step::Visit { node, may_repeat }));
        }
    }

    fn add_command(
        &mut self,
        node: Node<'_>,
        text: &str,
        directory: &mut String,
        may_repeat: bool,
        depth: usize,
    ) {
        let name = node.child_by_field_name("name").and_then(|name| name.named_child(0));
        let mut cursor = node.walk();
        let nodes = name.into_iter().chain(node.children_by_field_name("argument", &mut cursor));
        let mut words: Vec<_> = nodes.map(|node| word(node, text)).collect();
        let wrappers: Vec<_> = words.drain(..program_place(&words)).flatten().collect();
        let is_fed = wrappers.iter().any(|wrapper| wrapper == "xargs");
        if is_fed {
            words.push(None);
        }
        if words.is_empty() {
            return;
        }
        let program = words.remove(0);
        let may_repeat = may_repeat || is_fed;

        let is_decisive = text.len() <= LONGEST_FOLLOWED && is_decisive(node);
        let is_timed = wrappers.iter().any(|wrapper| wrapper == "timeout");
        let mut read_inner = |inner: &str| {
            let first = self.commands.len();
            self.read(inner, directory.clone(), may_repeat, depth + 1);
            for command in &mut self.commands[first..] {
                command.is_decisive &= is_decisive;
                command.is_timed |= is_timed;
            }
        };

        let name = program.as_deref().map(file_name);
        let is_script_option =
            |word: &str| word.starts_with('-') && !word.starts_with("--") && word.ends_with('c');
        match (name, &words[..]) {
            (Some(shell), [Some(option), Some(inner), ..])
                if SHELLS.contains(&shell) && is_script_option(option) =>
            {
                return read_inner(inner);
            }
            (Some("eval"), [Some(inner)]) => {
                return read_inner(inner);
            }
            (Some("eval"), _) => self.is_unclear = true,
            (Some(shell), _) if SHELLS.contains(&shell) => self.is_unclear = true,
            (Some("cd"), [Some(to)]) => *directory = format!("{}/", joined(directory, to)),
            _ => {}
        }
        let is_redirected = text[node.end_byte()..].trim_start_matches(' ').starts_with('>');
        let directory = directory.clone();
        self.commands.push(Command {
            program,
            arguments: words,
            directory,
            is_redirected,
            may_repeat,
            is_decisive,
            is_timed,
        });
    }

    fn add_redirect(&mut self, node: Node<'_>, text: &str, directory: &str) {
        let mut cursor = node.walk();
        let is_output =
            node.children(&mut cursor).any(|part| !part.is_named() && part.kind().contains('>'));
        let mut targets = node.children_by_field_name("destination", &mut cursor);
        let Some(target) = targets.next() else { return };
        // The grammar takes the command's later words for more files.
        self.is_unclear |= targets.next().is_some();
        let is_descriptor = target.kind() == "number" && text[..target.start_byte()].ends_with('&');
        let file = word(target, text);
        let is_device = file.as_ref().is_some_and(|file| file.starts_with("/dev/"));
        if is_output && !is_descriptor && !is_device {
            self.outputs.push(file.map(|file| joined(directory, &file)));
        }
    }
}

/// Whether only `&&` stands between `command` and the end of its script.
fn is_decisive(command: Node<'_>) -> bool {
    let is_last = |node: Node<'_>| {
        let mut later = std::iter::successors(node.next_sibling(), Node::next_sibling);
        later.all(|part| matches!(part.kind(), "comment" | ";" | ")" | "}"))
    };
    let mut nodes = std::iter::successors(Some(command), Node::parent).take(DEEPEST);
    let obstacle = nodes.find(|node| match node.parent() {
        Some(parent) => match parent.kind() {
            "redirected_statement" => {
                parent.children(&mut parent.walk()).any(|part| part.kind() == "heredoc_redirect")
            }
            "list" => parent.children(&mut parent.walk()).any(|part| part.kind() == "||"),
            "program" | "pipeline" | "subshell" | "compound_statement" => !is_last(*node),
            _ => true,
        },
        None => true,
    });
    obstacle.is_some_and(|node| node.parent().is_none())
}

pub fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

pub fn joined(directory: &str, path: &str) -> String {
    if path.starts_with('/') { path.to_owned() } else { format!("{directory}{path}") }
}

fn word(node: Node<'_>, text: &str) -> Word {
    let written = &text[node.byte_range()];
    let mut cursor = node.walk();
    let is_literal = match node.kind() {
        "word" => !written.contains(['*', '?', '[', '{', '~']),
        "number" | "raw_string" | "==" => node.named_child_count() == 0,
        "string" => node.named_children(&mut cursor).all(|part| part.kind() == "string_content"),
        "concatenation" => node.children(&mut cursor).all(|part| word(part, text).is_some()),
        _ => false,
    };
    let [unquoted] = shell_words::split(written).ok().filter(|_| is_literal)?.try_into().ok()?;
    Some(unquoted)
}

/// How many of `words` come before the program that they run in the end.
fn program_place(words: &[Word]) -> usize {
    let is_wrapper = |word: &str| WRAPPERS.contains(&word);
    if !words.first().is_some_and(|first| first.as_deref().is_some_and(is_wrapper)) {
        return 0;
    }
    let mut takes_value = false;
    let is_before_program = |word: &&Word| {
        let is_value = std::mem::take(&mut takes_value);
        let Some(word) = word.as_deref() else { return is_value };
        takes_value = ["-s", "-u", "-I", "-C"].contains(&word);
        // `command -v` only looks a program up.
        let is_option =
            word.starts_with(|first: char| first == '-' || first.is_ascii_digit()) && word != "-v";
        is_value || is_option || is_wrapper(word) || word.contains('=')
    };
    words.iter().take_while(is_before_program).count()
}
