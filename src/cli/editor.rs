//! The user's editor.

use std::io::{self, IsTerminal};
use std::path::Path;
use std::process::{Command, Stdio};

use crate::error::{Code, Error, Result};
use crate::host;

const SET_ONE: &str = "set VISUAL or EDITOR to a command that waits, such as `code --wait`";

/// A shell command that takes the file as its last argument.
pub struct Editor(String);

impl Editor {
    pub fn from_environment() -> Result<Self> {
        let chosen = host::variable("VISUAL").or_else(|| host::variable("EDITOR"));
        let command = chosen.or_else(|| io::stdin().is_terminal().then(|| "vi".into()));
        command.map(Self).ok_or_else(|| Error::new(Code::NoEditor, "no editor is set", SET_ONE))
    }

    /// Runs it as git does: the shell splits the command, and never sees the path as code.
    pub fn edit(&self, path: &Path) -> Result<()> {
        let script = if Path::new(&self.0).is_file() {
            r#""$0" "$@""#.to_owned()
        } else {
            format!(r#"{} "$@""#, self.0)
        };
        // Whoever reads our stdout expects the result alone.
        let stdout =
            if io::stdout().is_terminal() { Stdio::inherit() } else { io::stderr().into() };
        let cause = match Command::new("/bin/sh")
            .arg("-c")
            .arg(script)
            .arg(&self.0)
            .arg(path)
            .stdout(stdout)
            .status()
        {
            Ok(status) if status.success() => return Ok(()),
            Ok(status) => status.to_string(),
            Err(error) => error.to_string(),
        };
        Err(Error::new(
            Code::EditorFailed,
            format!("the editor `{}` failed ({cause}); nothing was written", self.0),
            SET_ONE,
        ))
    }
}
