//! What padlog puts into a file, and how it goes in and comes out again.

use super::json::{Dialect, Entry};
use super::line_end;

const BEGIN: &str = "<!-- padlog:begin";
const VERSION: &str = "v1";
const END: &str = "<!-- padlog:end -->";
const INSTRUCTIONS: &str = include_str!("instructions.md");
const IMPORT: &str = "@AGENTS.md";
const PLUGIN: &str = include_str!("opencode-plugin.js");
const CODEX_SERVER: &str = "[mcp_servers.padlog]\ncommand = \"padlog\"\nargs = [\"mcp\"]";

#[derive(Clone, Debug)]
pub enum Part {
    Instructions,
    /// For a `CLAUDE.md` beside `AGENTS.md`. A new one only imports that, so as not to hide it.
    InstructionsOrImport,
    Json(Dialect, Vec<Entry>),
    CodexServer,
    OpenCodePlugin,
}

impl Part {
    /// An error says why the file must be left alone.
    pub fn add(&self, text: &str) -> Result<String, String> {
        match self {
            Self::Instructions => with_block(text, INSTRUCTIONS.trim_end()),
            Self::InstructionsOrImport => match self.remove(text)? {
                own if own.lines().any(|line| line.trim() == IMPORT) => Ok(own),
                own if own.trim().is_empty() || text.lines().any(|line| line.trim() == IMPORT) => {
                    with_block(text, IMPORT)
                }
                _ => Self::Instructions.add(text),
            },
            Self::Json(dialect, entries) => {
                entries.iter().try_fold(text.to_owned(), |text, entry| dialect.add(&text, entry))
            }
            Self::CodexServer
                if toml(text)?
                    .get("mcp_servers")
                    .is_some_and(|servers| servers.get("padlog").is_some()) =>
            {
                Ok(text.to_owned())
            }
            Self::CodexServer => {
                let added = appended(text, CODEX_SERVER);
                toml(&added).map(|_| added).map_err(|_| {
                    "its `mcp_servers` is written inline, so add padlog there by hand".into()
                })
            }
            Self::OpenCodePlugin if text.is_empty() || is_our_plugin(text) => Ok(PLUGIN.to_owned()),
            Self::OpenCodePlugin => Err("it is a plugin that padlog did not write".into()),
        }
    }

    pub fn remove(&self, text: &str) -> Result<String, String> {
        match self {
            Self::Instructions | Self::InstructionsOrImport => {
                Ok(block(text)?.map_or_else(|| text.to_owned(), |block| without(text, block)))
            }
            Self::Json(dialect, entries) => {
                // `version` is shared with the user's own hooks, so it goes only when it is alone.
                let (shared, own): (Vec<_>, Vec<_>) =
                    entries.iter().partition(|entry| entry.path == ["version"]);
                let strip = |text: &str, entries: Vec<&Entry>| {
                    entries
                        .iter()
                        .rev()
                        .try_fold(text.to_owned(), |text, entry| dialect.remove(&text, entry))
                };
                let rest = strip(text, own)?;
                let bare = strip(&rest, shared)?;
                Ok(if rest != text && bare.trim() == "{}" { bare } else { rest })
            }
            Self::CodexServer => {
                let table = CODEX_SERVER.replace('\n', line_end(text));
                let keys = toml(text)?
                    .get("mcp_servers")
                    .and_then(|servers| Some(servers.get("padlog")?.as_table_like()?.len()));
                // A table that the user has added to is theirs now.
                Ok(text.find(&table).filter(|_| keys == Some(2)).map_or_else(
                    || text.to_owned(),
                    |start| without(text, start..start + table.len()),
                ))
            }
            Self::OpenCodePlugin => {
                Ok(if is_our_plugin(text) { String::new() } else { text.to_owned() })
            }
        }
    }
}

fn is_our_plugin(text: &str) -> bool {
    text.lines().next() == PLUGIN.lines().next()
}

fn toml(text: &str) -> Result<toml_edit::DocumentMut, String> {
    text.parse()
        .map_err(|error: toml_edit::TomlError| format!("it is not valid TOML: {}", error.message()))
}

/// Our block, of any version, without its last line end.
fn block(text: &str) -> Result<Option<std::ops::Range<usize>>, String> {
    let is_fence = |line: &&str| line.starts_with("```") || line.starts_with("~~~");
    let is_in_example = |at: usize| {
        text[..at].lines().filter(is_fence).count() % 2 == 1
            && text[at..].lines().any(|line| is_fence(&line))
    };
    let at_line_start = |marker: &str, from: usize| {
        text[from..]
            .match_indices(marker)
            .map(|(at, _)| from + at)
            .find(|at| (*at == 0 || text[..*at].ends_with('\n')) && !is_in_example(*at))
    };
    let Some(start) = at_line_start(BEGIN, 0) else { return Ok(None) };
    let end = at_line_start(END, start)
        .filter(|end| at_line_start(BEGIN, start + 1).is_none_or(|next| next > *end));
    end.map(|end| Some(start..end + END.len()))
        .ok_or_else(|| format!("its padlog block has no `{END}`"))
}

fn with_block(text: &str, content: &str) -> Result<String, String> {
    let ours = format!("{BEGIN} {VERSION} -->\n{content}\n{END}");
    Ok(match block(text)? {
        Some(old) => {
            [&text[..old.start], &ours.replace('\n', line_end(text)), &text[old.end..]].concat()
        }
        None => appended(text, &ours),
    })
}

/// Adds `lines` below a blank line. A file with no final line end still has none, which is how
/// [`without`] knows.
fn appended(text: &str, lines: &str) -> String {
    let (end, lines) = (line_end(text), lines.replace('\n', line_end(text)));
    match text {
        "" => lines + end,
        _ if text.ends_with('\n') => [text, end, &lines, end].concat(),
        _ => [text, end, end, &lines].concat(),
    }
}

fn without(text: &str, lines: std::ops::Range<usize>) -> String {
    let (end, above, below) = (line_end(text), &text[..lines.start], &text[lines.end..]);
    let blank_line = end.repeat(2);
    match below.strip_prefix(end) {
        Some(below) if above.ends_with(&blank_line) => {
            [&above[..above.len() - end.len()], below].concat()
        }
        Some(below) => [above, below].concat(),
        None => [above.strip_suffix(&blank_line).unwrap_or(above), below].concat(),
    }
}
