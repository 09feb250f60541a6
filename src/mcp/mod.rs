//! The MCP server, on stdio. This is the only module that knows rmcp.

mod definitions;
mod input;
mod results;

use std::path::PathBuf;
use std::sync::Arc;

use rmcp::model::{
    CacheScope, CallToolRequestParams, CallToolResponse, CustomRequest, CustomResult, ErrorCode,
    Implementation, JsonObject, ListToolsResult, PaginatedRequestParams, ServerCapabilities,
    ServerConfig,
};
use rmcp::service::{RequestContext, ServerInitializeError};
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};
use serde_json::Value;
use tokio::sync::Mutex;

use crate::error::{Code, Error, Result, Voice};
use crate::host;
use crate::model::identity::{Caller, Harness};
use crate::operations::{self, Answer, Form, OF_EVERY_TOOL, Operation};
use crate::workspace::Context;

const INSTRUCTIONS: &str = "padlog is the shared working memory of the agents in this git repository. \
    The loop is status, task, claim, done; resume gives your plan back after a compaction. The pad_ tools are \
    for Markdown pads, and the scratchpad_ and audit_ tools for audit runs. Every tool also takes `session`, to \
    act under that name, and `cwd`, to pick the worktree that paths start from.";

/// Where a client says which of its sessions is calling.
const SESSION_KEYS: [(&str, Harness); 2] =
    [("threadId", Harness::Codex), ("ai.opencode/sessionID", Harness::OpenCode)];
/// The list changes only with the binary.
const LIST_TTL_MS: u64 = 3_600_000;

struct Server {
    /// For a call that says nothing of its session or directory.
    context: Context,
    operations: Arc<[Operation]>,
    form: Form,
    /// Its queue is first come, first served, so calls take effect in the order sent.
    turn: Arc<Mutex<()>>,
}

/// Serves until the client closes stdin.
pub fn serve(session: Option<&str>, form: Form) -> Result<()> {
    let mut context = Context { voice: Voice::Tools, ..host::context(session)? };
    // Our environment dates from our start, and `/clear` may have begun another session since.
    context.processes = host::agent_processes();
    let project =
        host::variable("PADLOG_DIRECTORY").map(PathBuf::from).filter(|path| path.is_dir());
    context.directory = project.unwrap_or(context.directory);
    let server =
        Server { context, operations: operations::all().into(), form, turn: Arc::default() };
    let failed = |cause: String| {
        Error::new(
            Code::McpFailed,
            format!("the MCP server stopped: {cause}"),
            "start it from an MCP client; `padlog init --mcp` sets that up",
        )
    };
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_time()
        .build()
        .map_err(|error| failed(error.to_string()))?;
    let outcome = runtime.block_on(async {
        match server.serve((input::stdin(), tokio::io::stdout())).await {
            Ok(running) => {
                running.waiting().await.map(drop).map_err(|error| failed(error.to_string()))
            }
            Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
            Err(error) => Err(failed(error.to_string())),
        }
    });
    // A thread may be blocked on stdin for good.
    runtime.shutdown_timeout(std::time::Duration::from_secs(1));
    outcome
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("padlog", env!("CARGO_PKG_VERSION")))
            .with_instructions(INSTRUCTIONS)
    }

    async fn on_custom_request(
        &self,
        CustomRequest { method, params, .. }: CustomRequest,
        _: RequestContext<RoleServer>,
    ) -> Result<CustomResult, ErrorData> {
        let cause = params.as_ref().and_then(|params| params["cause"].as_str());
        Err(match cause.filter(|_| method == input::UNREADABLE) {
            Some(cause) => {
                ErrorData::invalid_request(format!("the request cannot be read: {cause}"), None)
            }
            None => ErrorData::new(ErrorCode::METHOD_NOT_FOUND, method, None),
        })
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let tools = self.operations.iter().filter_map(|one| definitions::of(one, self.form));
        let list = ListToolsResult::with_all_items(tools.collect());
        Ok(list.with_ttl_ms(LIST_TTL_MS).with_cache_scope(CacheScope::Public))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        call: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let turn = Arc::clone(&self.turn).lock_owned().await;
        let is_called =
            |one: &Operation| one.tool.as_ref().is_some_and(|tool| tool.name == request.name);
        let place = self.operations.iter().position(is_called);
        let place = place.ok_or_else(|| {
            ErrorData::invalid_params(format!("there is no tool {}", request.name), None)
        })?;
        let operations = self.operations.clone();
        let context = self.context.clone();
        let form = self.form;
        let work = move || {
            let _turn = turn;
            log::debug!("tool {}", request.name);
            let mut arguments = request.arguments.unwrap_or_default();
            match context_of(context, &mut arguments, &call.meta) {
                Ok(context) => operations[place].call(&context, arguments, form),
                Err(error) => Answer::failure(error),
            }
        };
        let answer = tokio::task::spawn_blocking(work).await;
        let answer = answer.map_err(|error| ErrorData::internal_error(error.to_string(), None))?;
        Ok(match form {
            Form::Json => results::structured(&answer).into(),
            Form::Text => results::compact(&answer).into(),
        })
    }
}

/// Takes `session` and `cwd` out of the arguments.
fn context_of(
    mut context: Context,
    arguments: &mut JsonObject,
    meta: &JsonObject,
) -> Result<Context> {
    let refuse = |cause: String| operations::bad_arguments(Voice::Tools, &cause);
    let [session, cwd] = OF_EVERY_TOOL.map(|key| match arguments.shift_remove(key) {
        None | Some(Value::Null) => Ok(None),
        Some(Value::String(text)) => Ok(Some(text).filter(|text| !text.trim().is_empty())),
        Some(Value::Number(number)) => Ok(Some(number.to_string())),
        Some(_) => Err(refuse(format!("`{key}` must be a string"))),
    });
    let from_meta = || {
        SESSION_KEYS.iter().find_map(|(key, harness)| {
            Some(Caller::HarnessSession {
                harness: *harness,
                id: meta.get(*key)?.as_str()?.to_owned(),
            })
        })
    };
    if let Some(caller) = session?.map(Caller::Named).or_else(from_meta) {
        context.caller = caller;
        context.processes = Vec::new();
        context.displaced = None;
    }
    if let Some(cwd) = cwd? {
        let directory = context.directory.join(&cwd).canonicalize();
        context.directory =
            directory.map_err(|error| refuse(format!("`cwd` {cwd} is not usable: {error}")))?;
    }
    Ok(context)
}
