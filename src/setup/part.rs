//! What padlog puts into a file, and how it goes in and comes out again.

use std::ops::Range;

use super::json::{Dialect, Entry};
use super::line_end;
use crate::markdown;

const BEGIN: &str = "<!-- padlog:begin";
const VERSION: &str = "v1";
const END: &str = "<!-- padlog:end -->";
const INSTRUCTIONS: &str = include_str!("instructions.md");
const IMPORT: &str = "@AGENTS.md";
const PLUGIN: &str = include_str!("opencode-plugin.js");
const NOT_WAKING: &str = "const WAKES = false;";
const WAKING: &str = "const WAKES = true;";
const CODEX_SERVER: &str =
    "[mcp_servers.padlog]\ncommand = \"padlog\"\nargs = [\"mcp\", \"--compact\"]";
const OUTDATED_CODEX_SERVER: &str = "[mcp_servers.padlog]\ncommand = \"padlog\"\nargs = [\"mcp\"]";

#[derive(Clone, Debug)]
pub enum Part {
    Instructions,
    /// For a `CLAUDE.md` beside `AGENTS.md`. A new one only imports that, so as not to hide it.
    InstructionsOrImport,
    Json(Dialect, Vec<Entry>),
    CodexServer,
    OpenCodePlugin,
    /// A switch in that plugin.
    OpenCodeWaking,
}

impl Part {
    /// An error says why the file must be left alone.
    pub fn add(&self, text: &str) -> Result<String, String> {
        match self {
            Self::Instructions => with_block(text, INSTRUCTIONS.trim_end()),
            Self::InstructionsOrImport => match self.remove(text)? {
                own if has_import(&own) => Ok(own),
                own if own.trim().is_empty() || has_import(text) => with_block(text, IMPORT),
                _ => Self::Instructions.add(text),
            },
            Self::Json(dialect, entries) => {
                entries.iter().try_fold(text.to_owned(), |text, entry| dialect.add(&text, entry))
            }
            Self::CodexServer if let Some(old) = codex_table(text, OUTDATED_CODEX_SERVER)? => {
                let current = CODEX_SERVER.replace('\n', line_end(text));
                Ok([&text[..old.start], &current, &text[old.end..]].concat())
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
            Self::OpenCodeWaking => Ok(if is_our_plugin(text) {
                PLUGIN.replace(NOT_WAKING, WAKING)
            } else {
                text.to_owned()
            }),
            Self::OpenCodePlugin if is_our_plugin(text) && text.contains(WAKING) => {
                Self::OpenCodeWaking.add(text)
            }
            Self::OpenCodePlugin if text.is_empty() || is_our_plugin(text) => Ok(PLUGIN.to_owned()),
            Self::OpenCodePlugin => Err("it is a plugin that padlog did not write".into()),
        }
    }

    pub fn remove(&self, text: &str) -> Result<String, String> {
        match self {
            Self::Instructions | Self::InstructionsOrImport => {
                Ok(without_all(text, &blocks(text)?))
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
                let ours =
                    codex_table(text, CODEX_SERVER)?.or(codex_table(text, OUTDATED_CODEX_SERVER)?);
                Ok(ours.map_or_else(|| text.to_owned(), |table| without(text, table)))
            }
            Self::OpenCodeWaking => Ok(text.replace(WAKING, NOT_WAKING)),
            Self::OpenCodePlugin => {
                Ok(if is_our_plugin(text) { String::new() } else { text.to_owned() })
            }
        }
    }
}

/// Where `table` stands in `text`. One that the user has added to is theirs now.
fn codex_table(text: &str, table: &str) -> Result<Option<Range<usize>>, String> {
    let table = table.replace('\n', line_end(text));
    let keys = toml(text)?
        .get("mcp_servers")
        .and_then(|servers| Some(servers.get("padlog")?.as_table_like()?.len()));
    Ok(text.find(&table).filter(|_| keys == Some(2)).map(|start| start..start + table.len()))
}

fn is_our_plugin(text: &str) -> bool {
    text.lines().next() == PLUGIN.lines().next()
}

fn toml(text: &str) -> Result<toml_edit::DocumentMut, String> {
    text.parse()
        .map_err(|error: toml_edit::TomlError| format!("it is not valid TOML: {}", error.message()))
}

/// The lines outside of code blocks, where they would only be examples, each with its offset.
fn live_lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let code = markdown::closed_code_blocks(text);
    let starts = markdown::lines(text).scan(0, |offset, line| {
        *offset += line.len();
        Some((*offset - line.len(), line))
    });
    starts
        .filter(move |(at, line)| !code.iter().any(|block| block.contains(&(at + line.len() - 1))))
}

fn has_import(text: &str) -> bool {
    live_lines(text).any(|(_, line)| line.trim() == IMPORT)
}

/// Our blocks, of any version, each without its last line end.
fn blocks(text: &str) -> Result<Vec<Range<usize>>, String> {
    let unended = || format!("its padlog block has no `{END}`");
    let mut blocks = Vec::new();
    let mut start = None;
    for (at, line) in live_lines(text) {
        if line.starts_with(BEGIN) && start.replace(at).is_some() {
            return Err(unended());
        } else if line.starts_with(END) {
            blocks.extend(start.take().map(|start| start..at + END.len()));
        }
    }
    if start.is_some() { Err(unended()) } else { Ok(blocks) }
}

fn with_block(text: &str, content: &str) -> Result<String, String> {
    let ours = format!("{BEGIN} {VERSION} -->\n{content}\n{END}");
    let blocks = blocks(text)?;
    let Some((old, spares)) = blocks.split_first() else { return Ok(appended(text, &ours)) };
    let text = without_all(text, spares);
    Ok([&text[..old.start], &ours.replace('\n', line_end(&text)), &text[old.end..]].concat())
}

fn without_all(text: &str, blocks: &[Range<usize>]) -> String {
    blocks.iter().rev().fold(text.to_owned(), |text, block| without(&text, block.clone()))
}

/// Adds `lines` below a blank line. A file with no final line end still has none, which is how
/// [`without`] knows.
fn appended(text: &str, lines: &str) -> String {
    let end = line_end(text);
    let lines = lines.replace('\n', line_end(text));
    match text {
        "" => lines + end,
        _ if text.ends_with('\n') => [text, end, &lines, end].concat(),
        _ => [text, end, end, &lines].concat(),
    }
}

fn without(text: &str, lines: Range<usize>) -> String {
    let end = line_end(text);
    let above = &text[..lines.start];
    let below = &text[lines.end..];
    let blank_line = end.repeat(2);
    match below.strip_prefix(end) {
        Some(below) if above.ends_with(&blank_line) => {
            [&above[..above.len() - end.len()], below].concat()
        }
        Some(below) => [above, below].concat(),
        None => [above.strip_suffix(&blank_line).unwrap_or(above), below].concat(),
    }
}
