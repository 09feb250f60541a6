//! The blocks of a file whose language is not known: `[sections]`, and what is indented below a line.

use super::blocks::BRANCHES;
use super::{Block, Lexeme, Role};

/// Each of `lines` heads a block, so that one that has lost its only line is still there.
pub(super) fn find(lines: &[Lexeme<'_>]) -> Vec<Block> {
    let mut blocks: Vec<Block> = Vec::new();
    let mut open: Vec<usize> = Vec::new();
    for (place, line) in lines.iter().enumerate() {
        while let Some(header) = open.pop_if(|header| depth(&lines[*header]) >= depth(line)) {
            blocks[header].inside.end = line.at;
            blocks[header].last_line = lines[place - 1].line;
        }
        let words = line.text.trim_start();
        let role = match words.split(' ').next() {
            Some(keyword) if BRANCHES.contains(&keyword) => Role::Branch(keyword.to_owned()),
            _ => Role::Named(words.to_owned()),
        };
        let last_line = lines[lines.len() - 1].line;
        blocks.push(Block {
            role,
            inside: line.at + 1..usize::MAX,
            first_line: line.line,
            last_line,
        });
        open.push(place);
    }
    blocks
}

/// A section's header lies outside even of the lines that are not indented.
fn depth(line: &Lexeme<'_>) -> usize {
    let is_section = line.text.starts_with('[') && line.text.ends_with(']');
    if is_section { 0 } else { 1 + line.text.len() - line.text.trim_start().len() }
}
