//! The client's messages on their way to rmcp, which answers no request that it cannot parse. The
//! client would then wait for good.

use rmcp::model::ClientJsonRpcMessage;
use rmcp::transport::async_rw::DEFAULT_MAX_LINE_LENGTH;
use serde::Deserialize;
use serde_json::json;
use tokio::io::{self, AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader, DuplexStream};

use crate::model::json;

/// The method of the request that stands in for one that cannot be parsed. Its parameter says why.
pub const UNREADABLE: &str = "padlog/unreadable";
const BUFFER: usize = 64 * 1024;

/// It must be called on the runtime.
pub fn stdin() -> DuplexStream {
    let (passed_on, reader) = io::duplex(BUFFER);
    tokio::spawn(pass_on(passed_on));
    reader
}

async fn pass_on(mut to: DuplexStream) -> io::Result<()> {
    let mut stdin = BufReader::new(io::stdin());
    let mut is_line_start = true;
    loop {
        let mut line = Vec::new();
        let mut bounded = (&mut stdin).take(DEFAULT_MAX_LINE_LENGTH as u64);
        if bounded.read_until(b'\n', &mut line).await? == 0 {
            return Ok(());
        }
        let is_line_end = line.ends_with(b"\n");
        // rmcp itself refuses a line that is too long.
        if is_line_start && is_line_end {
            line = json::well_formed(&line).into_owned();
            line = stand_in(&line).unwrap_or(line);
        }
        is_line_start = is_line_end;
        to.write_all(&line).await?;
    }
}

fn stand_in(line: &[u8]) -> Option<Vec<u8>> {
    #[derive(Deserialize)]
    struct Request {
        id: rmcp::model::RequestId,
        #[serde(rename = "method")]
        _method: String,
    }
    let cause = serde_json::from_slice::<ClientJsonRpcMessage>(line).err()?.to_string();
    let Request { id, .. } = serde_json::from_slice(line).ok()?;
    let request =
        json!({ "jsonrpc": "2.0", "id": id, "method": UNREADABLE, "params": { "cause": cause } });
    Some(format!("{request}\n").into_bytes())
}
