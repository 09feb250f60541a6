//! Fences and HTML blocks that were left open, and would swallow whatever follows.

use pulldown_cmark::{Event, Tag};

use super::end_line;

/// Ends `text` with a whole line, closing a fence or HTML block that would run on.
/// Returns the closing line, if one was needed.
pub fn close_blocks(text: &mut String) -> Option<String> {
    end_line(text);
    closer(text).inspect(|closer| text.extend([closer, "\n"]))
}

/// The line that closes the block that `text` leaves open, if it leaves one.
pub fn closer(text: &str) -> Option<String> {
    let probe = format!("{text}\n# probe\n");
    let opening = super::parser(&probe).into_offset_iter().find_map(|(event, range)| {
        let is_raw = matches!(event, Event::Start(Tag::CodeBlock(_) | Tag::HtmlBlock));
        (is_raw && range.end > text.len() + 1).then(|| probe[range].trim_start())
    })?;
    if let Some(mark) = opening.chars().next().filter(|mark| "`~".contains(*mark)) {
        return Some(opening.chars().take_while(|c| *c == mark).collect());
    }
    let html = [
        ("<!--", "-->"),
        ("<?", "?>"),
        ("<![CDATA[", "]]>"),
        ("<!", "<!-- -->"),
        ("<pre", "</pre>"),
        ("<script", "</script>"),
        ("<style", "</style>"),
        ("<textarea", "</textarea>"),
    ];
    let starts_with =
        |start: &str| opening.get(..start.len()).is_some_and(|s| s.eq_ignore_ascii_case(start));
    html.into_iter().find(|(start, _)| starts_with(start)).map(|(_, end)| end.to_owned())
}
