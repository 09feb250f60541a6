//! Inputs that `tests/fuzz` found to be trouble.

use crate::sandbox::{Sandbox, assert_has};

#[test]
fn a_marker_on_the_last_line_with_words_after_it() {
    let repo = Sandbox::with_everything();
    let refusal = repo.pipe("audit append", "Done.\n<!-- audit-findings -->y").fails(2);
    assert_has(&refusal, &["line 2: JSON was expected"]);
}
