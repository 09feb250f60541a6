//! Session hooks. A hook adds context, and says who is calling padlog from where. It never approves
//! or refuses a tool, and never fails.

mod payload;
mod reply;
mod tools;

use self::tools::Fields;
use crate::setup;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

use self::payload::Payload;
use crate::api::{self, Api};
use crate::error::{Result, Voice};
use crate::host;
use crate::model::agent::{Agent, Event};
use crate::model::duration;
use crate::model::identity::{Caller, Harness, HarnessSession};
use crate::render::{self, Page};
use crate::workspace::Context;

pub use self::reply::silence;

/// The agent is waiting, and a session's end has a second in all.
const PATIENCE: Duration = Duration::from_millis(250);
/// By then a hook stops looking, and replies with what it has.
const BUDGET: Duration = Duration::from_millis(1_500);
/// It gives up so much later. That is under the three seconds after which the installed hooks are
/// killed, with a warning to the user.
const GRACE: Duration = Duration::from_secs(1);
const PROJECT_VARIABLES: [&str; 3] =
    ["CLAUDE_PROJECT_DIR", "GEMINI_PROJECT_DIR", "CURSOR_PROJECT_DIR"];

/// Handles the harness's JSON, and passes what to print to `send`, which says whether it was written.
/// If even that takes too long, another thread calls `give_up`.
pub fn respond(
    harness: Harness,
    input: &str,
    session: Option<&str>,
    send: impl Fn(&str) -> bool,
    give_up: impl FnOnce() + Send + 'static,
) -> Result<()> {
    // Copilot CLI runs Claude Code's hooks too. They serve it, unless it has its own.
    let is_borrowed = harness == Harness::Claude
        && host::variable("COPILOT_CLI").is_some()
        && Fields::of(input).is_ok_and(|fields| fields.text("timestamp").is_some());
    if is_borrowed && setup::has_copilot_hooks(host::variable("CLAUDE_PROJECT_DIR")) {
        return Ok(());
    }
    let harness = if is_borrowed { Harness::Copilot } else { harness };
    let Some(payload) = Payload::parse(harness, input)? else {
        log::debug!("the hook says nothing: this is no event that it acts on");
        return Ok(());
    };
    let name = host::named_caller(session)
        .and_then(|caller| if let Caller::Named(name) = caller { Some(name) } else { None });
    let budget =
        host::variable("PADLOG_HOOK_BUDGET").map_or(Ok(BUDGET), |given| duration::parse(&given))?;
    // Saving work at the end is worth whatever time there is.
    if payload.event == Event::End {
        return handle(harness, &payload, name, send);
    }
    api::set_deadline(Instant::now() + budget);
    let (_dropped_on_return, returned) = mpsc::channel::<()>();
    std::thread::spawn(move || {
        if returned.recv_timeout(budget + GRACE) == Err(RecvTimeoutError::Timeout) {
            log::debug!("the hook says nothing: its time ran out");
            give_up();
        }
    });
    handle(harness, &payload, name, send)
}

fn handle(
    harness: Harness,
    payload: &Payload,
    name: Option<String>,
    send: impl Fn(&str) -> bool,
) -> Result<()> {
    let main = HarnessSession { harness, id: payload.session.clone(), name };
    let mut api = None;
    let process = host::agent_process();
    // Whatever else has started the hook may end with it, or outlive every session.
    let client = process
        .as_ref()
        .filter(|process| process.harness() == Some(harness))
        .map(|process| process.key());
    let process = process.map(|process| process.key());
    let mut subagent =
        payload.subagent.clone().map(|id| HarnessSession { harness, id, name: None });
    // Gemini CLI's sub-agents have no id. While one runs, the process's calls are its own.
    let is_in_turn =
        matches!(payload.event, Event::Before(_) | Event::After(_) | Event::Compacting(_));
    if harness == Harness::Gemini && subagent.is_none() && is_in_turn {
        let own = Api::open(&context(payload, &main)?)?;
        subagent = process.as_ref().and_then(|process| own.delegate_in(process));
        api = subagent.is_none().then_some(own);
    }
    let is_subagent = subagent.is_some();
    let agent = Agent {
        parent: is_subagent.then(|| main.clone()),
        session: subagent.unwrap_or(main),
        client,
        process: process.filter(|_| !is_subagent || harness == Harness::Gemini),
        summary: if is_subagent { None } else { payload.summary() },
        shares_process: matches!(
            harness,
            Harness::Cursor | Harness::OpenCode | Harness::Gemini | Harness::Copilot
        ),
        shares_environment: matches!(harness, Harness::Claude | Harness::Gemini),
    };
    let api = api.map_or_else(|| Api::open(&context(payload, &agent.session)?), Ok);
    // The agent's shell may be in another repository, or in none, while its work is in the project's.
    if let Some(project) = project_besides(api.as_ref().ok(), &agent.session) {
        let event = if payload.event == Event::End { Event::End } else { Event::Alive };
        project.handle(&agent, &event)?;
    }
    let api = api?;
    let draft = api.handle(&agent, &payload.event)?;
    api.deliver(&agent, draft, |news| {
        let text = render::text(news, Page::new(Voice::Shell, api.now()));
        if text.is_empty() {
            log::debug!("the hook says nothing: {} brings no brief and nothing new", payload.name);
        }
        let own_call = payload.own_call.as_ref();
        let input = own_call.and_then(|call| {
            call.completed(&api.caller_name(), payload.directory.as_deref(), &text)
        });
        send(&reply::of(harness, payload, text, input))
    });
    Ok(())
}

fn context(payload: &Payload, session: &HarnessSession) -> Result<Context> {
    let mut context = host::context_of(session.clone().into())?;
    if let Some(directory) = &payload.directory {
        let directory = context.directory.join(directory);
        context.directory = directory.canonicalize().unwrap_or(directory);
    }
    context.store.patience = Some(PATIENCE);
    Ok(context)
}

/// The repository that the client was started in, unless that is `current`.
fn project_besides(current: Option<&Api>, session: &HarnessSession) -> Option<Api> {
    let mut context = host::context_of(session.clone().into()).ok()?;
    if let Some(project) = PROJECT_VARIABLES.into_iter().find_map(host::variable) {
        context.directory = project.into();
    }
    // Nearly always the shell is in the project, and opening that again would be wasted.
    if current.is_some_and(|current| current.root() == context.directory) {
        return None;
    }
    context.store.patience = Some(PATIENCE);
    let project = Api::open(&context).ok()?;
    current.is_none_or(|current| current.local_dir() != project.local_dir()).then_some(project)
}
