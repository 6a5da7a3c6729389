//! The time from an edit to the language server's diagnostics.

use crate::timing::{command, median};
use lsp_server::{Message, Notification, Request};
use serde_json::{Value, json};
use std::io::BufReader;
use std::path::Path;
use std::process::Stdio;
use std::time::Instant;

/// Each edit adds a line to the file at `path`. The first answer, which reads the project, is left out.
pub fn seconds_per_edit(root: &Path, path: &str) -> f64 {
    let mut server = command(root, "cronlint server")
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let mut input = server.stdin.take().unwrap();
    let mut output = BufReader::new(server.stdout.take().unwrap());
    let mut exchange = |sent: Vec<Message>, is_answer: &dyn Fn(&Value) -> bool| {
        let start = Instant::now();
        for message in sent {
            message.write(&mut input).unwrap();
        }
        while !is_answer(&json!(Message::read(&mut output).unwrap().unwrap())) {}
        start.elapsed().as_secs_f64()
    };
    let hello = Request::new(1.into(), "initialize".into(), json!({ "capabilities": {} }));
    exchange(
        vec![
            hello.into(),
            Notification::new("initialized".into(), json!({})).into(),
        ],
        &|reply| reply["id"] == 1,
    );

    let uri = format!("file://{}", root.join(path).display());
    let mut text = std::fs::read_to_string(root.join(path)).unwrap();
    let edit = |_| {
        text.push('\n');
        let params =
            json!({ "textDocument": { "uri": uri }, "contentChanges": [{ "text": text }] });
        let change = Notification::new("textDocument/didChange".into(), params);
        exchange(vec![change.into()], &|reply| reply["params"]["uri"] == uri)
    };
    let times: Vec<_> = (0..12).map(edit).collect();
    server.kill().and_then(|()| server.wait()).unwrap();
    median(times.into_iter().skip(1)).unwrap()
}
