//! Text under construction. All text enters through here and is escaped, so stored text cannot
//! drive a terminal.

use std::borrow::Cow;
use std::fmt::{Display, Write};

use anstyle::AnsiColor;
use jiff::Timestamp;

use super::Render;
use crate::error::{Advice, Voice};
use crate::markdown::lines;
use crate::model::text::{escape, is_terminal_control};

const LISTED: usize = 20;

#[derive(Clone, Copy, Debug)]
pub enum Style {
    Strong,
    Name,
    Quiet,
    Good,
    Warning,
    Bad,
}

impl From<Style> for anstyle::Style {
    fn from(style: Style) -> Self {
        match style {
            Style::Strong => Self::new().bold(),
            Style::Name => AnsiColor::Cyan.on_default(),
            Style::Quiet => Self::new().dimmed(),
            Style::Good => AnsiColor::Green.on_default(),
            Style::Warning => AnsiColor::Yellow.on_default(),
            Style::Bad => AnsiColor::Red.on_default(),
        }
    }
}

pub struct Page {
    text: String,
    color: bool,
    pub(super) voice: Voice,
    now: Timestamp,
}

impl Page {
    pub fn new(voice: Voice, now: Timestamp) -> Self {
        Self { text: String::new(), color: false, voice, now }
    }

    /// An empty page for the same reader, in plain text.
    pub fn blank(&self) -> Self {
        Self::new(self.voice, self.now)
    }

    pub fn colored(self, color: bool) -> Self {
        Self { color, ..self }
    }

    /// Adds a line that says what to do next.
    pub fn advise(&mut self, advice: &Advice) -> &mut Self {
        self.styled(Style::Quiet, advice.to(self.voice)).end()
    }

    pub fn into_string(self) -> String {
        self.text
    }

    /// Adds text to the current line. A line end in it is shown, not obeyed.
    pub fn text(&mut self, text: impl Display) -> &mut Self {
        self.text.push_str(&escape(
            &text.to_string(),
            |c| c != '\t' && is_terminal_control(c),
            spell,
        ));
        self
    }

    pub fn styled(&mut self, style: Style, text: impl Display) -> &mut Self {
        let style = if self.color { style.into() } else { anstyle::Style::new() };
        let _ = write!(self.text, "{style}");
        self.text(text);
        let _ = write!(self.text, "{style:#}");
        self
    }

    pub fn end(&mut self) -> &mut Self {
        self.text.push('\n');
        self
    }

    /// Adds any number of lines, and ends the last.
    pub fn block(&mut self, text: &str) -> &mut Self {
        self.text.push_str(&inert(text));
        if text.is_empty() || text.ends_with('\n') { self } else { self.end() }
    }

    pub fn indented(&mut self, indent: &str, text: &str) -> &mut Self {
        for line in lines(text) {
            self.text(if line == "\n" { "" } else { indent }).block(line);
        }
        self
    }

    /// Ends the current line with the first of `text`, and indents the rest below it.
    pub fn hanging(&mut self, text: &str) -> &mut Self {
        let (first, rest) = text.split_once('\n').unwrap_or((text, ""));
        self.block(first).indented("    ", rest)
    }

    /// Adds the first of `items` with commas between them, and counts the rest.
    pub fn list(&mut self, items: impl IntoIterator<Item = impl Display>) -> &mut Self {
        let mut items = items.into_iter();
        let shown: Vec<_> = items.by_ref().take(LISTED).map(|item| item.to_string()).collect();
        match items.count() {
            0 => self.text(shown.join(", ")),
            more => self.text(format_args!("{} and {more} more", shown.join(", "))),
        }
    }

    /// Adds `items` under a title, or nothing if there are none.
    pub fn section(&mut self, title: &str, items: &[impl Render]) -> &mut Self {
        if !items.is_empty() {
            self.styled(Style::Strong, format_args!("{title}:")).end().nested(items);
        }
        self
    }

    pub fn nested(&mut self, items: &[impl Render]) -> &mut Self {
        let mut inner = Self::new(self.voice, self.now).colored(self.color);
        items.iter().for_each(|item| item.render(&mut inner));
        for line in lines(&inner.text) {
            self.text.extend([if line == "\n" { "" } else { "  " }, line]);
        }
        self
    }

    /// Drops whole lines from the end until the page has at most `most` characters.
    pub fn clamp(&mut self, most: usize) {
        const CUT: &str = "[cut to fit]\n";
        if let Some((end, _)) =
            self.text.char_indices().nth(most - CUT.len()).filter(|_| !self.color)
        {
            self.text.truncate(self.text[..end].rfind('\n').map_or(0, |at| at + 1));
            self.text.push_str(CUT);
        }
    }

    pub fn diff(&mut self, diff: &str) -> &mut Self {
        for line in diff.lines() {
            match line.bytes().next() {
                Some(b'+') => self.styled(Style::Good, line),
                Some(b'-') => self.styled(Style::Bad, line),
                Some(b'@') => self.styled(Style::Name, line),
                _ => self.text(line),
            }
            .end();
        }
        self
    }

    /// Adds the line of one revision in a history.
    pub fn revision(
        &mut self,
        number: u64,
        commit: &str,
        time: Timestamp,
        actor: &str,
        action: &str,
        detail: &str,
    ) -> &mut Self {
        self.styled(Style::Strong, format_args!("r{number} "))
            .styled(Style::Quiet, commit.get(..8).unwrap_or_default())
            .text(format_args!("  {}  ", time.strftime("%F %TZ")))
            .styled(Style::Name, actor)
            .text(format_args!("  {action}{}{detail}", if detail.is_empty() { "" } else { ": " }))
            .end()
    }

    /// Adds how long ago `time` was.
    pub fn ago(&mut self, time: Timestamp) -> &mut Self {
        self.styled(Style::Quiet, crate::model::text::age(self.now, time))
    }
}

/// `text` with its controls spelled out, but for line ends and tabs.
pub fn inert(text: &str) -> Cow<'_, str> {
    escape(text, |c| c != '\n' && c != '\t' && is_terminal_control(c), spell)
}

fn spell(c: char) -> String {
    match c {
        '\n' => r"\n".into(),
        '\0'..='\x7f' => format!("\\x{:02x}", u32::from(c)),
        _ => c.escape_unicode().to_string(),
    }
}
