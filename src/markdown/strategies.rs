//! Awkward Markdown for the property tests.

use proptest::prelude::*;

#[rustfmt::skip]
const LINES: &[&str] = &[
    "# One", "## Two", "## Two", "### Three", "  # Indented", "Setext\n======", "Under\n---",
    "", "", "", " ", "text", "é text", "- item", "1. item", "> quote", "    code", "```", "````", "~~~",
    "```\n# comment\n```", "<!--", "-->", "<div>", "<pre>", "<?", "***", "===", "[link]: /url\n",
    "| a | b |\n|---|---|", "<a name=\"x\"></a>", "</details>",
];

pub fn document(most_lines: usize) -> impl Strategy<Value = String> {
    (prop::collection::vec(prop::sample::select(LINES), 0..most_lines), any::<bool>())
        .prop_map(|(lines, ended)| lines.join("\n") + if ended { "\n" } else { "" })
}
