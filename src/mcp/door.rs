//! The MCP side: it lists the tools, and passes each call on.

use std::time::Instant;

use rmcp::{ErrorData, RoleServer, ServerHandler, model::*, service::RequestContext};
use tokio::sync::{mpsc, oneshot};

use super::tools::{self, ToolName};
use crate::store::AgentSeat;

pub(super) struct Call {
    pub tool: ToolName,
    pub arguments: JsonObject,
    pub arrived: Instant,
    /// It is closed if the client cancels the call.
    pub answer: oneshot::Sender<Answer>,
}

pub(super) struct Answer {
    pub text: String,
    pub is_refusal: bool,
}

pub(super) struct Door {
    instructions: String,
    calls: mpsc::UnboundedSender<Call>,
}

impl Door {
    pub fn new(agent: &AgentSeat, calls: mpsc::UnboundedSender<Call>) -> Self {
        Self { instructions: tools::instructions(agent), calls }
    }
}

impl ServerHandler for Door {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("roomwatch", env!("CARGO_PKG_VERSION")))
            .with_instructions(&self.instructions)
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let listed = ToolName::ALL.map(|tool| {
            let mut meta = MetaObject::default();
            // Without this, Claude Code makes its model search for the tools.
            meta.insert("anthropic/alwaysLoad".to_owned(), true.into());
            Tool::new(tool.as_str(), tool.purpose(), tool.schema())
                .annotate(ToolAnnotations::new().read_only(!tool.writes()))
                .with_meta(meta)
        });
        let listed = ListToolsResult::with_all_items(listed.into());
        Ok(listed.with_ttl_ms(0).with_cache_scope(CacheScope::Private))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let tool = ToolName::named(&request.name).ok_or_else(|| {
            let names = ToolName::ALL.map(ToolName::as_str).join(", ");
            ErrorData::invalid_params(format!("there is no such tool; there are {names}"), None)
        })?;
        let (answer, answered) = oneshot::channel();
        let arguments = request.arguments.unwrap_or_default();
        self.calls.send(Call { tool, arguments, arrived: Instant::now(), answer }).ok();
        let answered = context.ct.run_until_cancelled(answered).await.and_then(Result::ok);
        let Answer { text, is_refusal } =
            answered.ok_or_else(|| ErrorData::internal_error("the call was ended", None))?;
        let content = vec![ContentBlock::text(text)];
        Ok(match is_refusal {
            true => CallToolResult::error(content),
            false => CallToolResult::success(content),
        }
        .into())
    }
}
