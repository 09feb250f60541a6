//! How a run of tests ended. A pass needs the runner's own exit code, or its summary at the end.

use regex_lite::Regex;

use super::keyword::keywords;
use super::shell::TestCommand;

/// Summaries which say that tests ran, and that none failed.
const PASSED: &[&str] = &[
    r"test result: ok\. [1-9]",
    r" *Summary \[.*\] +[1-9][0-9]* tests? run: [0-9]+ passed",
    r"ok +\t[^\t\n]+\t(?:[0-9.]+s|\(cached\))(?:\t.*)?$",
    r"(?:=+ )?[1-9][0-9]* passed(?:, [0-9]+ (?:skipped|deselected|xfailed|xpassed|warnings?|subtests passed))* in [0-9]",
    r"Ran [1-9][0-9]* tests? in .*\n+OK",
    r"Test Suites: (?:[0-9]+ skipped, )?[0-9]+ passed.*\nTests: .*passed",
    r" *Test Files +[0-9]+ passed.*\n +Tests +[0-9]+ passed",
    r" +[1-9][0-9]* passing \(",
    r"(?:#|ℹ) pass [1-9][0-9]*",
    r"[1-9][0-9]* examples?, 0 failures$",
    r"[1-9][0-9]* runs, [0-9]+ assertions, 0 failures, 0 errors",
];
/// Summaries which say that some failed.
const FAILED: &[&str] = &[
    r"test result: FAILED|FAILED \(|Tests: +[0-9]+ failed| +Tests +[0-9]+ failed|Test Suites: [0-9]+ failed| *Test Files +[0-9]+ failed",
    r" *Summary \[.* failed|(?:=+ )?(?:[0-9]+ [a-z]+, )*[0-9]+ (?:failed|errors?)(?:, [0-9]+ [a-z]+)* in [0-9]",
    r" +[0-9]+ failing$|(?:#|ℹ) (?:fail|cancelled) [1-9]|[0-9]+ examples?, (?:[1-9]|.* errors? occurred)|[0-9]+ runs, .* [1-9][0-9]* (?:failures|errors)",
];
/// Other lines that do.
const BROKEN: &[&str] = &[
    r"error: (?:could not compile|test failed|doctest failed|test run failed|[0-9]+ targets? failed)|FAIL(?:$|[\t ])|FAILED [^ ]+::| +Errors +[1-9]|rake aborted!|make.*: \*\*\* |npm (?:error|ERR!) (?:Test failed|Lifecycle)",
];
const NO_TEST: &[&str] = &[
    r"test result: ok\. 0 passed|.*\[no test(?: files|s to run)\]|(?:=+ )?(?:no tests ran|[0-9]+ (?:skipped|deselected).* in [0-9])",
    r"Ran 0 tests|NO TESTS RAN|(?:#|ℹ) pass 0|0 examples|0 runs| +0 passing|(?:Error: )?No tests? (?:files )?found|Tests: +[0-9]+ skipped, [0-9]+ total",
];
/// After a summary, these begin more tests.
const MORE: [&str; 3] = ["Running ", "Doc-tests ", "running "];
/// From here on an exit code is the shell's or a time-out's.
const FIRST_OF_THE_SHELL: i64 = 124;
/// So much of the end of the output is read.
const LONGEST: usize = 200_000;

keywords! {
    TestResult, "result" {
        Passed = "passed",
        Failed = "failed",
        Unknown = "unknown",
    }
}

/// What a shell command has printed, and how it has ended.
#[derive(Debug, PartialEq, Eq)]
pub struct Output {
    pub text: String,
    pub exit: Exit,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exit {
    Code(i64),
    /// The command has ended, and the client does not say how.
    Unreported,
    /// It was interrupted, or goes on in the background.
    Unfinished,
}

/// The result, and the line that tells it.
pub fn verdict(command: &TestCommand, output: &Output) -> (TestResult, Option<String>) {
    let end =
        &output.text[output.text.floor_char_boundary(output.text.len().saturating_sub(LONGEST))..];
    let text = anstream::adapter::strip_str(end).to_string().replace("\r\n", "\n");
    let failure = last_line_like(&[FAILED, BROKEN].concat(), &text)
        .map(|any| last_line_like(FAILED, &text).unwrap_or(any));
    let pass = failure.is_none().then(|| last_line_like(PASSED, &text)).flatten();
    let nothing =
        (pass.is_none() && failure.is_none()).then(|| last_line_like(NO_TEST, &text)).flatten();
    let begins_more = |rest: &str| {
        rest.lines().any(|line| MORE.iter().any(|start| line.trim_start().starts_with(start)))
    };
    // Cargo's last part often has no test, and its summary then follows the pass.
    let is_last_word = |(at, _): (usize, &str)| {
        let rest = text[at..].rsplit("test result: ok.").next().unwrap_or_default();
        text.lines().count() < command.whole_below && !begins_more(rest)
    };
    let result = match output.exit {
        Exit::Unfinished => TestResult::Unknown,
        _ if command.is_in_background => TestResult::Unknown,
        // The runner's word and its exit code disagree.
        Exit::Code(0) if command.is_decisive && failure.is_some() => TestResult::Unknown,
        _ if failure.is_some() => TestResult::Failed,
        _ if nothing.is_some() => TestResult::Unknown,
        Exit::Code(FIRST_OF_THE_SHELL..) => TestResult::Unknown,
        _ if command.must_speak && text.trim().is_empty() => TestResult::Unknown,
        Exit::Code(0) if command.is_decisive => TestResult::Passed,
        Exit::Code(_) if command.is_decisive && command.is_alone => TestResult::Failed,
        Exit::Code(1..) => TestResult::Unknown,
        _ if pass.is_some_and(is_last_word) => TestResult::Passed,
        _ => TestResult::Unknown,
    };
    let summary = match result {
        TestResult::Passed => pass,
        TestResult::Failed => failure,
        TestResult::Unknown => nothing,
    };
    (result, summary.map(|(_, line)| line.trim_matches([' ', '=']).to_owned()))
}

/// The last line that starts as one of `patterns` does, with its place.
fn last_line_like<'t>(patterns: &[&str], text: &'t str) -> Option<(usize, &'t str)> {
    let pattern = format!("(?m)^(?:{}).*", patterns.join("|"));
    let lines = Regex::new(&pattern).expect("the patterns are valid");
    let found = lines.find_iter(text).last()?;
    Some((found.start(), &text[found.range()]))
}

#[cfg(test)]
mod tests {
    use serde_json::Value;

    use super::*;
    use crate::model::shell::test_command;

    fn result(line: &str, text: &str, exit: Exit) -> TestResult {
        verdict(&test_command(line, &[]).unwrap(), &Output { text: text.to_owned(), exit }).0
    }

    /// The fixtures are the real output of ten runners.
    #[test]
    fn only_a_pass_is_called_one() {
        let folder =
            std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures/runners")).unwrap();
        let files = folder.flatten().map(|entry| std::fs::read(entry.path()).unwrap());
        let captured: Vec<Value> =
            files.filter_map(|file| serde_json::from_slice(&file).ok()).collect();
        assert_eq!(captured.len(), 10);
        for runner in captured {
            let line = runner["command"].as_str().unwrap();
            for (case, run) in runner["runs"].as_object().unwrap() {
                let text = run["output"].as_str().unwrap();
                let code = Exit::Code(run["code"].as_i64().unwrap());
                let expected = match &**case {
                    "passing" => TestResult::Passed,
                    "failing" | "broken" => TestResult::Failed,
                    _ => TestResult::Unknown,
                };
                assert_eq!(result(line, text, code), expected, "{line}: {case}");

                // What cuts a run off is `timeout`, or a client that says so.
                let line =
                    if case == "cut off" { format!("timeout 8 {line}") } else { line.to_owned() };
                let piped = |filter: &str, lines: &[&str]| {
                    result(&format!("{line} 2>&1 {filter}"), &lines.join("\n"), Exit::Code(0))
                };
                let lines: Vec<_> = text.lines().collect();
                let mut whole =
                    vec![piped("|| true", &lines), result(&line, text, Exit::Unreported)];
                if case == "passing" || case == "failing" {
                    assert_eq!(whole, [expected; 2], "{line}: {case}");
                }
                for count in [1, 2, 3, 5, 10, 20].map(|count| lines.len().min(count)) {
                    whole.push(piped(&format!("| tail -{count}"), &lines[lines.len() - count..]));
                    whole.push(piped(&format!("| head -{count}"), &lines[..count]));
                }
                let hopeful = lines
                    .iter()
                    .copied()
                    .filter(|line| line.contains("ok") || line.contains("pass"));
                whole.push(piped("| grep -e ok -e pass", &Vec::from_iter(hopeful)));
                assert!(
                    case == "passing" || !whole.contains(&TestResult::Passed),
                    "{line}: {case} {whole:?}"
                );
            }
        }
    }

    #[test]
    fn a_summary_counts_only_as_the_last_word() {
        let pass = "test result: ok. 3 passed; 0 failed\n";
        for (line, text, exit, expected) in [
            ("cargo test | head -50", pass, Exit::Code(0), TestResult::Passed),
            ("cargo test", pass, Exit::Unfinished, TestResult::Unknown),
            ("make && cargo test >log; tail log", pass, Exit::Code(0), TestResult::Unknown),
            ("cargo test &", pass, Exit::Code(0), TestResult::Unknown),
            (
                "cargo test",
                &format!("{pass}running 2 tests\n"),
                Exit::Unreported,
                TestResult::Unknown,
            ),
            (
                "cargo test --no-fail-fast 2>/dev/null | tail",
                pass,
                Exit::Code(0),
                TestResult::Unknown,
            ),
            ("cargo test | tail; pytest | tail", pass, Exit::Code(0), TestResult::Unknown),
            ("cargo fmt --check && cargo test", "Diff in x", Exit::Code(1), TestResult::Unknown),
            ("npm test", "Tests: 1 failed, 1 total", Exit::Code(0), TestResult::Unknown),
            ("pytest", "pytest: not found", Exit::Code(127), TestResult::Unknown),
        ] {
            assert_eq!(result(line, text, exit), expected, "{line}");
        }
    }
}
