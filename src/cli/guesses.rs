//! What people and agents type without having read the help.
//!
//! These are tried only after the words were refused as they stand, so none changes what a command means.

use std::ffi::OsString;

use clap::{CommandFactory, Parser};

use super::Cli;
use crate::model::ids::ItemId;
use crate::model::journal::Category;

/// None leads to a command that takes anything away.
const SPELLINGS: [(&[&str], &[&str]); 13] = [
    (&["pads"], &["pad", "list"]),
    (&["claims"], &["status"]),
    (&["whoami"], &["status"]),
    (&["sessions"], &["status"]),
    (&["find"], &["search"]),
    (&["pad", "ls"], &["pad", "list"]),
    (&["pad", "new"], &["pad", "create"]),
    (&["pad", "cat"], &["pad", "read"]),
    (&["pad", "search"], &["search", "--kind", "pad"]),
    (&["journal", "search"], &["search", "--kind", "journal"]),
    (&["journal", "ls"], &["journal", "list"]),
    (&["journal", "show"], &["journal", "read"]),
    (&["audit", "search"], &["search", "--kind", "finding"]),
];

/// The first reading of `arguments` that is a command.
pub fn parse(arguments: &[OsString]) -> Option<Cli> {
    let words: Vec<&str> = arguments.iter().map(|word| word.to_str()).collect::<Option<_>>()?;
    let (before, typed) = words.split_at(command_start(&words)?);
    let respelled = SPELLINGS
        .iter()
        .filter_map(|(guess, meant)| Some([*meant, typed.strip_prefix(*guess)?].concat()));
    let mut readings = respelled.chain(with_default(typed));
    readings.find_map(|reading| Cli::try_parse_from([before, &reading].concat()).ok())
}

/// The place of the first word that is no global option, and no value of one.
fn command_start(words: &[&str]) -> Option<usize> {
    let command = Cli::command();
    let takes_a_value = |word: &str| {
        let mut options =
            command.get_arguments().filter(|option| option.get_action().takes_values());
        options.any(|option| {
            option.get_long().is_some_and(|long| word == format!("--{long}"))
                || option.get_short().is_some_and(|short| word == format!("-{short}"))
        })
    };
    (1..words.len())
        .find(|place| !words[*place].starts_with('-') && !takes_a_value(words[place - 1]))
}

/// `typed` with what it leaves out.
fn with_default<'w>(typed: &[&'w str]) -> Vec<Vec<&'w str>> {
    let is_id = |word: &str| word.parse::<ItemId>().is_ok();
    let is_prose = |word: &str| word.trim().contains(char::is_whitespace);
    match typed {
        // One word may be a category that is spelled wrong.
        ["journal", "add", text, rest @ ..]
            if is_prose(text) && text.parse::<Category>().is_err() =>
        {
            vec![[&["journal", "add", "note", text], rest].concat()]
        }
        ["pad", "append", id, text, rest @ ..]
            if is_id(id) && (is_prose(text) || !text.starts_with('-')) =>
        {
            vec![[&["pad", "append", id, "--text", text], rest].concat()]
        }
        ["pad", "append", text, rest @ ..]
            if is_prose(text) || text.starts_with(char::is_alphabetic) =>
        {
            vec![[&["pad", "append", "--text", text], rest].concat()]
        }
        // The attached pad, where the first word is no id, and no id that is spelled wrong.
        ["pad", verb @ ("check" | "edit-section" | "rename"), first, rest @ ..]
            if is_prose(first)
                || first.starts_with(char::is_alphabetic)
                || (["--section", "--undo"].contains(first)
                    && rest.first().is_some_and(|next| !is_id(next))) =>
        {
            vec![[&["pad", verb, super::pad::ATTACHED, first], rest].concat()]
        }
        _ => Vec::new(),
    }
}
