//! What a command printed and how it ended, and assertions on that.

use std::fs;
use std::os::unix::fs::MetadataExt;

use serde_json::Value;

#[derive(Debug)]
pub struct Outcome {
    pub command: String,
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

/// All that a user sees of it, for a snapshot.
impl std::fmt::Display for Outcome {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}--- stderr\n{}--- exit {}\n", self.stdout, self.stderr, self.code)
    }
}

impl Outcome {
    /// `UPDATE_EXPECT=1 cargo test` rewrites the snapshot.
    pub fn is(self, snapshot: expect_test::Expect) {
        snapshot.assert_eq(&self.to_string());
    }

    #[track_caller]
    pub fn ok(self) -> String {
        assert_eq!(self.code, 0, "{}\n{}{}", self.command, self.stdout, self.stderr);
        self.stdout
    }

    /// The output of a command whose answer is "no".
    #[track_caller]
    pub fn no(self) -> String {
        assert_eq!(self.code, 1, "{}\n{}{}", self.command, self.stdout, self.stderr);
        self.stdout
    }

    /// The message of a failure with this exit code.
    #[track_caller]
    pub fn fails(self, code: i32) -> String {
        assert_eq!((self.code, &*self.stdout), (code, ""), "{}\n{}", self.command, self.stderr);
        assert!(self.stderr.contains("hint"), "no next step in: {}", self.stderr);
        self.stderr
    }
}

#[track_caller]
pub fn assert_has(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "{part:?} is missing from:\n{text}");
    }
}

/// The value of `key` in each element of a JSON array.
pub fn column(list: &Value, key: &str) -> Value {
    list.as_array().unwrap().iter().map(|item| item[key].clone()).collect()
}

/// The content of the private draft that an error names.
#[track_caller]
pub fn draft_in(stderr: &str) -> String {
    let path =
        stderr.lines().find_map(|line| line.strip_prefix("your text is kept in ")).expect(stderr);
    assert_eq!(fs::metadata(path).unwrap().mode() & 0o777, 0o600);
    String::from_utf8_lossy(&fs::read(path).unwrap()).into()
}
