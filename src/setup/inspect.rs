//! What `doctor` says about the instructions, hooks and MCP entries that are in place.

use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use super::part::Part;
use super::targets::{self, Purpose, Scope};
use super::{PURPOSES, Target, file, reach};
use crate::api::Api;
use crate::doctor::{Finding, Health};
use crate::host;

pub fn inspect(api: &Api, scopes: &[Scope]) -> Vec<Finding> {
    let mut findings = Vec::new();
    let mut runs_padlog = false;
    let mut installed = Vec::new();
    for purpose in PURPOSES {
        let (check, option) = match purpose {
            Purpose::Instructions => ("instructions", ""),
            Purpose::Hooks => ("hooks", " --hooks"),
            Purpose::Waking => ("waking", " --hooks --wake"),
            Purpose::Mcp => ("mcp", " --mcp"),
        };
        let mut current = Vec::new();
        let before = findings.len();
        for scope in scopes {
            let global = if scope.is_global { " --global" } else { "" };
            for target in
                scope.distinct_targets(&targets::ALL, &[purpose], purpose == Purpose::Instructions)
            {
                let path = scope.shown(&target.path);
                let again = format!("run `padlog init{global}{option}`");
                match is_current(&target) {
                    Ok(None) => {}
                    Ok(Some(true)) => current.push(path),
                    Ok(Some(false)) => findings.push(Finding::new(
                        check,
                        Health::Warning,
                        format!("what {path} has of padlog's is incomplete or out of date"),
                        again,
                    )),
                    Err(cause) => findings.push(Finding::new(
                        check,
                        Health::Problem,
                        format!("{path}: {cause}"),
                        format!("correct the file, and {again}"),
                    )),
                }
            }
        }
        installed.extend(current.clone());
        runs_padlog |= purpose != Purpose::Instructions && !current.is_empty();
        if !current.is_empty() {
            findings.push(Finding::ok(check, current.join(", ")));
        } else if findings.len() == before && purpose != Purpose::Waking {
            findings.push(Finding::ok(
                check,
                format!("not set up; `padlog init{option} --harness NAME` does that"),
            ));
        }
    }
    if runs_padlog && !is_on_path() {
        let message = "agents start `padlog` by name, and it is not on the PATH";
        findings.push(Finding::new(
            "hooks",
            Health::Problem,
            message,
            "add its directory to the PATH that they start with",
        ));
    } else if let Some(note) = reach::desktop_note().filter(|_| runs_padlog) {
        findings.push(Finding::ok("path", note));
    }
    let [project, home] =
        [false, true].map(|is_global| scopes.iter().find(|scope| scope.is_global == is_global));
    findings.extend(reach::obstacles(project, home));
    findings.extend(reach::ignored(api, installed.iter().map(String::as_str)));
    findings
}

/// `None` if the file has nothing of ours.
fn is_current(target: &Target) -> Result<Option<bool>, String> {
    let Some(text) = file::read(&target.path).ok().flatten().filter(|text| text.contains("padlog"))
    else {
        return Ok(None);
    };
    if target.apply(&text, Part::add)? == text {
        return Ok(Some(true));
    }
    Ok((target.apply(&text, Part::remove)? != text).then_some(false))
}

fn is_on_path() -> bool {
    let is_program = |file: &Path| {
        file.metadata()
            .is_ok_and(|found| found.is_file() && found.permissions().mode() & 0o111 != 0)
    };
    std::env::split_paths(&host::variable("PATH").unwrap_or_default())
        .any(|directory| is_program(&directory.join("padlog")))
}
