//! Whether a shell command runs tests, and how far its exit code and output are the runner's own.

use super::syntax::{Command, Script, file_name};
use super::{Role, role};

/// The words that each starts with, options aside.
const RUNNERS: &str = "cargo test,cargo t,cargo nextest run,go test,gotestsum,pytest,py.test,unittest,tox,\
    manage.py test,jest,vitest,mocha,ava,playwright test,npm test,npm t,yarn test,pnpm test,bun test,deno test,\
    rspec,rake test,rake spec,rails test,make test,make check,just test,ctest,mvn test,mvnw test,mvn verify,\
    gradle test,gradlew test,dotnet test,swift test,mix test,phpunit,flutter test,dart test,bazel test";
/// These start the program that follows.
const LAUNCHERS: &str = "npx,bunx,pnpm exec,yarn exec,uv run,uvx,poetry run,pipenv run,pdm run,hatch run,\
    bundle exec,coverage run,python,python3,pnpm,yarn";
const PACKAGE_MANAGERS: [&str; 4] = ["npm", "pnpm", "yarn", "bun"];
/// With one of these a runner runs nothing, or never ends.
const NOT_A_RUN: &str = "--no-run --list --listTests --collect-only --co --fixtures --help -h --version \
    -V --markers --setup-plan --setup-only --showConfig --init --dry-run --watch --watchAll -list -DskipTests";
/// The word after one of these is its value, and no command.
const WITH_VALUE: &str = "-C -F -W -X -j -w --cwd --dir --directory --extra --filter --group --prefix --project --python --with --workspace";
/// These leave the end of the output as it is.
const HARMLESS: [&str; 12] =
    ["tail", "tee", "cat", "echo", "printf", "true", ":", "exit", "cd", "ls", "git", "padlog"];

#[derive(Debug, Default, PartialEq, Eq)]
pub struct TestCommand {
    /// Where it runs, from where the command starts.
    pub directory: String,
    /// It is a task that succeeds in silence if it finds nothing to run.
    pub must_speak: bool,
    /// An exit code of 0 is the runner's own, and with `is_alone` so is any other.
    pub is_decisive: bool,
    pub is_alone: bool,
    /// Output of fewer lines than this has the runner's last lines. It is 0 if none is known to.
    pub whole_below: usize,
    pub is_in_background: bool,
    /// It may have run somewhere else, or something may have changed the files after it.
    pub may_be_of_other_files: bool,
}

/// `named` are further commands that run tests.
pub fn test_command(line: &str, named: &[String]) -> Option<TestCommand> {
    let script = Script::of(line);
    let named: Vec<_> =
        named.iter().flat_map(|line| Script::of(line).commands).filter(|one| !is_cd(one)).collect();
    let runs_tests = |command: &Command| {
        is_runner(command) || named.iter().any(|start| starts_as(command, start))
    };
    let first = script.commands.iter().position(runs_tests)?;
    let (runners, later): (Vec<_>, Vec<_>) =
        script.commands[first..].iter().partition(|one| runs_tests(one));
    // A runner that fails to start, or whose errors are thrown away, leaves another's summary standing.
    let is_single = runners.len() == 1
        && !runners[0].is_timed
        && !line.replace(' ', "").contains("2>/dev/null");
    let earlier = &script.commands[..first];
    // If what comes before it fails, its file holds an older run's output.
    let may_be_old = !script.outputs.is_empty() && !earlier.iter().all(is_cd);
    let is_unknown_move = |one: &Command| {
        name_of(one) == "pushd" || (is_cd(one) && !matches!(one.arguments[..], [Some(_)]))
    };
    let may_be_elsewhere = earlier.iter().any(is_unknown_move)
        || line.contains("env -C")
        || runners[0].arguments.iter().flatten().any(|word| word.starts_with("../"));
    let may_write =
        |one: &&Command| one.is_redirected || (role(one) == Role::Unknown && name_of(one) != "tee");
    let limits = later.iter().map(|command| lines_kept_by(command));
    Some(TestCommand {
        directory: runners[0].directory.clone(),
        must_speak: runners[0]
            .arguments
            .iter()
            .chain([&runners[0].program])
            .flatten()
            .any(|word| word == "rake"),
        is_decisive: runners.iter().all(|runner| runner.is_decisive),
        is_alone: later.is_empty() && earlier.iter().all(is_cd),
        whole_below: if is_single && !may_be_old { limits.min().unwrap_or(usize::MAX) } else { 0 },
        is_in_background: script.has_background_job,
        may_be_of_other_files: may_be_elsewhere || later.iter().any(may_write),
    })
}

fn name_of(command: &Command) -> &str {
    command.program.as_deref().map(file_name).unwrap_or_default()
}

fn is_cd(command: &Command) -> bool {
    name_of(command) == "cd"
}

fn starts_as(command: &Command, start: &Command) -> bool {
    let program =
        |one: &Command| one.program.as_deref().map(|path| path.trim_start_matches("./").to_owned());
    start.program.is_some()
        && program(command) == program(start)
        && command.arguments.starts_with(&start.arguments)
}

fn is_runner(command: &Command) -> bool {
    let arguments = || command.arguments.iter().flatten().map(String::as_str);
    if arguments().any(|word| NOT_A_RUN.split(' ').any(|option| option == word)) {
        return false;
    }
    let name = name_of(command);
    let name = if name.starts_with("python3.") { "python3" } else { name };
    let is_value = [false]
        .into_iter()
        .chain(arguments().map(|word| WITH_VALUE.split(' ').any(|option| option == word)));
    let operands = arguments()
        .zip(is_value)
        .filter(|(word, is_value)| !is_value && !word.starts_with(['-', '+']));
    let operands = operands.map(|(word, _)| file_name(word));
    let words: Vec<_> = [name].into_iter().chain(operands).collect();
    let mut rest = &words[..];
    while let Some(launched) = after(LAUNCHERS, rest).filter(|_| after(RUNNERS, rest).is_none()) {
        rest = launched;
    }
    let is_script = match words[..] {
        [manager, "run", script, ..] | [manager, script, ..]
            if PACKAGE_MANAGERS.contains(&manager) =>
        {
            script == "test" || (script.starts_with("test:") && !script.contains("watch"))
        }
        _ => false,
    };
    is_script
        || after(RUNNERS, rest).is_some()
        || (name == "node" && arguments().any(|word| word == "--test"))
}

/// The rest of `words`, if they start as one of the `phrases` does.
fn after<'w>(phrases: &'static str, words: &'w [&'w str]) -> Option<&'w [&'w str]> {
    phrases.split(',').find_map(|phrase| words.strip_prefix(&Vec::from_iter(phrase.split(' '))[..]))
}

/// From so many lines on, the end of the output may be missing after `filter`.
fn lines_kept_by(filter: &Command) -> usize {
    let count = |word: &String| word.trim_start_matches(['-', 'n']).parse().ok();
    match (name_of(filter), &filter.arguments[..]) {
        (name, _) if HARMLESS.contains(&name) => usize::MAX,
        ("head", []) => 10,
        ("head", [Some(word)]) => count(word).unwrap_or(0),
        ("head", [Some(option), Some(word)]) if option == "-n" => word.parse().unwrap_or(0),
        _ => 0,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn which_commands_run_tests() {
        let named = ["cd ci && ./check --all".to_owned()];
        for line in [
            "RUST_LOG=x cargo +nightly test -p a",
            "uv run python -m pytest -q",
            ".venv/bin/pytest",
            "npx --yes jest",
            "yarn vitest run",
            "npm run test:unit",
            "bundle exec rspec",
            "node --test",
            "python -X dev -m pytest",
            "uv run --with pytest-cov pytest",
            "pnpm --filter web test",
            "make -j 4 test",
            "./check --all -v",
        ] {
            assert!(test_command(line, &named).is_some(), "{line}");
        }
        for line in [
            "cargo test --no-run",
            "pytest --collect-only",
            "pytest -V",
            "echo cargo test",
            "git commit -m 'npm test'",
            "pip install pytest",
            "yarn add jest",
            "cargo new test",
            "test -f x",
            "./check",
        ] {
            assert_eq!(test_command(line, &named), None, "{line}");
        }
    }

    #[test]
    fn which_runs_may_be_of_other_files() {
        for line in [
            "pytest && echo x >a",
            "pushd ../copy && pytest",
            "cd $THERE && pytest",
            "make -C ../copy test",
            "pytest; git stash pop",
        ] {
            assert!(test_command(line, &[]).unwrap().may_be_of_other_files, "{line}");
        }
        assert!(
            !test_command("cd web && npm test 2>&1 | tail && git commit -am x", &[])
                .unwrap()
                .may_be_of_other_files
        );
    }

    #[test]
    fn whose_exit_code_it_is() {
        for (line, is_decisive) in [
            ("pytest", true),
            ("cd a && pytest -q 2>&1 && git commit -am x", true),
            ("ls; (cd a && pytest >log)  # all of them", true),
            ("bash -lc 'pytest'", true),
            ("pytest | tail", false),
            ("cd a && pytest 2>&1 | tail -5", false),
            ("pytest || true", false),
            ("pytest && echo yes || echo no", false),
            ("true || pytest", false),
            ("pytest; echo done", false),
            ("pytest\nls", false),
            ("pytest &", false),
            ("! pytest", false),
            ("if pytest; then ls; fi", false),
            ("for i in 1 2; do pytest; done", false),
            ("echo $(pytest)", false),
            ("sh -c pytest | cat", false),
        ] {
            assert_eq!(test_command(line, &[]).unwrap().is_decisive, is_decisive, "{line}");
        }
    }
}
