//! The MCP server, on stdio. This is the only module that knows rmcp.

mod audit_tools;
mod tool;
mod tools;

use std::path::PathBuf;
use std::sync::Arc;

use rmcp::model::{
    CacheScope, CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock,
    Implementation, JsonObject, ListToolsResult, PaginatedRequestParams, ServerCapabilities,
    ServerConfig, ToolAnnotations,
};
use rmcp::service::{RequestContext, ServerInitializeError};
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};
use serde_json::{Value, json};

use self::tool::Tool;
use crate::api::{Api, Context, Notice};
use crate::error::{Error, Result};
use crate::host;
use crate::model::identity::{Caller, Harness};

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
    tools: Arc<[Tool]>,
}

/// Serves until the client closes stdin.
pub fn serve(session: Option<&str>) -> Result<()> {
    let mut context = host::context(session)?;
    // Our environment dates from our start, and `/clear` may have begun another session since.
    context.processes = host::agent_processes();
    let project =
        host::variable("PADLOG_DIRECTORY").map(PathBuf::from).filter(|path| path.is_dir());
    context.directory = project.unwrap_or(context.directory);
    let server =
        Server { context, tools: tools::all().into_iter().chain(audit_tools::all()).collect() };
    let failed = |cause: String| {
        Error::unavailable(
            "mcp_failed",
            format!("the MCP server stopped: {cause}"),
            "start it from an MCP client; `padlog init --mcp` sets that up",
        )
    };
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_time()
        .build()
        .map_err(|error| failed(error.to_string()))?;
    let outcome = runtime.block_on(async {
        match server.serve(rmcp::transport::stdio()).await {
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

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let describe = |tool: &Tool| {
            // No tool reaches outside the repository, and each write only adds a revision.
            let hints = ToolAnnotations::new().open_world(false);
            let hints =
                if tool.is_read_only { hints.read_only(true) } else { hints.destructive(false) };
            rmcp::model::Tool::new(tool.name, tool.description, tool.schema.clone())
                .with_annotations(hints)
        };
        let list = ListToolsResult::with_all_items(self.tools.iter().map(describe).collect());
        Ok(list.with_ttl_ms(LIST_TTL_MS).with_cache_scope(CacheScope::Public))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        call: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let place = self.tools.iter().position(|tool| tool.name == request.name);
        let place = place.ok_or_else(|| {
            ErrorData::invalid_params(format!("there is no tool {}", request.name), None)
        })?;
        let (tools, context) = (self.tools.clone(), self.context.clone());
        let work = move || {
            let mut arguments = request.arguments.unwrap_or_default();
            let api = Api::open(&context_of(context, &mut arguments, &call.meta)?)?;
            api.heartbeat();
            tools[place].call(&api, arguments).map(|value| (value, api.take_notices()))
        };
        let result = match tokio::task::spawn_blocking(work)
            .await
            .map_err(|error| ErrorData::internal_error(error.to_string(), None))?
        {
            Ok((value, notices)) => {
                let mut result = CallToolResult::structured(value);
                result.content.extend(notices.iter().map(|notice| match notice {
                    Notice::Warning(text) => ContentBlock::text(format!("warning: {text}")),
                    Notice::Hint(text) => ContentBlock::text(format!("hint: {text}")),
                }));
                result
            }
            Err(error) => CallToolResult::structured_error(json!({ "error": error })),
        };
        Ok(result.into())
    }
}

/// Takes `session` and `cwd` out of the arguments.
fn context_of(
    mut context: Context,
    arguments: &mut JsonObject,
    meta: &JsonObject,
) -> Result<Context> {
    let [session, cwd] = ["session", "cwd"].map(|key| match arguments.shift_remove(key) {
        None | Some(Value::Null) => Ok(None),
        Some(Value::String(text)) => Ok(Some(text).filter(|text| !text.trim().is_empty())),
        Some(_) => Err(tool::bad_arguments(&format!("`{key}` must be a string"))),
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
        (context.caller, context.processes) = (caller, Vec::new());
    }
    if let Some(cwd) = cwd? {
        let directory = context.directory.join(&cwd).canonicalize();
        context.directory = directory
            .map_err(|error| tool::bad_arguments(&format!("`cwd` {cwd} is not usable: {error}")))?;
    }
    Ok(context)
}
