//! Session hooks. A hook adds context, and says who is calling padlog from where. It never approves
//! or refuses a tool, and never fails.

mod payload;
mod place;
mod reply;
mod tools;
mod waking;

use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

use self::payload::Payload;
use self::place::{context, is_borrowed, main_session, project_besides};
use crate::api::{self, Api};
use crate::error::{Result, Voice};
use crate::model::agent::{Agent, Event};
use crate::model::duration;
use crate::model::identity::{Harness, HarnessSession};
use crate::render::{self, Page};
use crate::{host, setup};

pub use self::reply::silence;
pub use self::waking::{Waking, listen, respond_to_waking};

/// By then a hook stops looking, and replies with what it has.
const BUDGET: Duration = Duration::from_millis(1_500);
/// It gives up so much later. That is under the three seconds after which the installed hooks are
/// killed, with a warning to the user.
const GRACE: Duration = Duration::from_secs(1);

/// Handles the harness's JSON, and passes what to print to `send`, which says whether it was written.
/// If even that takes too long, another thread calls `give_up`.
pub fn respond(
    harness: Harness,
    input: &str,
    session: Option<&str>,
    send: impl Fn(&str) -> bool,
    give_up: impl FnOnce() + Send + 'static,
) -> Result<()> {
    let is_borrowed = is_borrowed(harness, input);
    if is_borrowed && setup::has_copilot_hooks(host::variable("CLAUDE_PROJECT_DIR")) {
        return Ok(());
    }
    let harness = if is_borrowed { Harness::Copilot } else { harness };
    let Some(payload) = Payload::parse(harness, input)? else {
        log::debug!("the hook says nothing: this is no event that it acts on");
        return Ok(());
    };
    let main = main_session(harness, &payload, session);
    let budget =
        host::variable("PADLOG_HOOK_BUDGET").map_or(Ok(BUDGET), |given| duration::parse(&given))?;
    // Saving work at the end is worth whatever time there is.
    if payload.event == Event::End {
        return handle(main, &payload, send);
    }
    api::set_deadline(Instant::now() + budget);
    let (_dropped_on_return, returned) = mpsc::channel::<()>();
    std::thread::spawn(move || {
        if returned.recv_timeout(budget + GRACE) == Err(RecvTimeoutError::Timeout) {
            log::debug!("the hook says nothing: its time ran out");
            give_up();
        }
    });
    handle(main, &payload, send)
}

fn handle(main: HarnessSession, payload: &Payload, send: impl Fn(&str) -> bool) -> Result<()> {
    let harness = main.harness;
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
