//! Opening the UI in a browser, or in a cmux pane.

use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use crate::host;
use crate::model::keyword::keywords;

const PATIENCE: Duration = Duration::from_millis(1_500);

keywords! {
    Opener, "way to open" {
        Auto = "auto",
        Browser = "browser",
        Cmux = "cmux",
    }
}

/// Returns whether something took the URL. cmux falls back to the browser.
pub fn open(url: &str, opener: Opener) -> bool {
    let launcher = if cfg!(target_os = "macos") { "open" } else { "xdg-open" };
    // A launcher that is still running has become the browser.
    (opener != Opener::Browser && open_in_cmux(url)) || finishes(launcher, &[url]) != Some(false)
}

fn open_in_cmux(url: &str) -> bool {
    let socket = host::variable("CMUX_SOCKET_PATH").or_else(|| host::variable("CMUX_SOCKET"));
    let Some(workspace) = host::variable("CMUX_WORKSPACE_ID")
        .filter(|_| socket.is_some_and(|path| Path::new(&path).exists()))
    else {
        return false;
    };
    let pane = [
        "new-pane",
        "--type",
        "browser",
        "--direction",
        "right",
        "--workspace",
        &workspace,
        "--url",
        url,
        "--focus",
        "false",
    ];
    finishes("cmux", &["ping"]) == Some(true) && finishes("cmux", &pane) != Some(false)
}

/// Whether the program succeeded, or `None` if it is still running after a moment.
fn finishes(program: &str, arguments: &[&str]) -> Option<bool> {
    let spawned = Command::new(program)
        .args(arguments)
        .stdin(Stdio::null())
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn();
    let wait = |mut child: Child| {
        let started = Instant::now();
        while started.elapsed() < PATIENCE {
            if let Ok(Some(status)) = child.try_wait() {
                return Some(status.success());
            }
            std::thread::sleep(Duration::from_millis(10));
        }
        None
    };
    spawned.map_or(Some(false), wait)
}
