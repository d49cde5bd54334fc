//! `roomwatch mcp` on pipes, as an agent's program runs it.

use std::{
    io::{BufRead, BufReader, Write},
    process::{Child, ChildStdout, Command, Stdio},
    time::{Duration, Instant},
};

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

pub struct Server {
    pub child: Child,
    answers: BufReader<ChildStdout>,
    requests: u64,
}

impl Server {
    pub fn start(mut command: Command) -> Result<Self> {
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let answers = BufReader::new(child.stdout.take().context("no output")?);
        let mut server = Self { child, answers, requests: 0 };
        let client = json!({ "name": "bench", "version": "1" });
        let hello =
            json!({ "protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": client });
        server.request("initialize", hello)?;
        server.send(json!({ "jsonrpc": "2.0", "method": "notifications/initialized" }))?;
        Ok(server)
    }

    fn send(&mut self, message: Value) -> Result<()> {
        let input = self.child.stdin.as_mut().context("no input")?;
        Ok(input.write_all(format!("{message}\n").as_bytes())?)
    }

    fn request(&mut self, method: &str, params: Value) -> Result<Value> {
        self.requests += 1;
        self.send(
            json!({ "jsonrpc": "2.0", "id": self.requests, "method": method, "params": params }),
        )?;
        let mut line = String::new();
        self.answers.read_line(&mut line)?;
        Ok(serde_json::from_str::<Value>(&line)?["result"].take())
    }

    pub fn call(&mut self, tool: &str, arguments: Value) -> Result<(Duration, String)> {
        let began = Instant::now();
        let result = self.request("tools/call", json!({ "name": tool, "arguments": arguments }))?;
        let took = began.elapsed();
        ensure!(result["isError"] != true, "{result}");
        Ok((took, result["content"][0]["text"].as_str().context("no text")?.to_owned()))
    }

    /// Reads until there is no more. Gives the time of the first read, and the bytes of them all.
    pub fn catch_up(&mut self) -> Result<(Duration, usize)> {
        let (first, mut page) = self.call("read", json!({}))?;
        let mut bytes = page.len();
        while page.contains("Next: there is more") {
            page = self.call("read", json!({}))?.1;
            bytes += page.len();
        }
        Ok((first, bytes))
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}
