//! `cronlint server`: a language server over the same file tree and rules as the command line.

mod answers;
mod positions;
mod session;

pub use session::Loader;

use crate::text::error::{Error, Result};
use lsp_server::{Connection, ErrorCode, Message, Notification, Request, Response};
use serde_json::{Value, json};
use session::Session;

fn broken(cause: impl std::fmt::Display) -> Error {
    Error::new("server", format!("the connection to the editor broke: {cause}"))
}

pub fn serve(load: &Loader) -> Result<()> {
    let (connection, threads) = Connection::stdio();
    let capabilities = json!({
        "textDocumentSync": { "openClose": true, "change": 1, "save": true },
        "hoverProvider": true, "inlayHintProvider": true, "definitionProvider": true,
        "codeActionProvider": { "codeActionKinds": ["quickfix"] },
    });
    let (id, _) = connection.initialize_start().map_err(broken)?;
    let identity = json!({ "name": "cronlint", "version": env!("CARGO_PKG_VERSION") });
    connection
        .initialize_finish(id, json!({ "capabilities": capabilities, "serverInfo": identity }))
        .map_err(broken)?;
    let mut session = Session::new(load);
    for message in &connection.receiver {
        let request = match message {
            Message::Request(request) if connection.handle_shutdown(&request).map_err(broken)? => break,
            Message::Request(request) => Some(request),
            Message::Notification(notice) if notice.method == "exit" => break,
            Message::Notification(notice) => {
                session.take_note(&notice.method, &notice.params);
                None
            }
            Message::Response(_) => None,
        };
        // While more keystrokes wait, the text in hand is already out of date.
        let notices = if request.is_some() || connection.receiver.is_empty() { session.refresh() } else { Vec::new() };
        let notices =
            notices.into_iter().map(|(method, params)| Message::from(Notification { method: method.into(), params }));
        notices
            .chain(request.map(|request| reply(&session, request).into()))
            .try_for_each(|message| connection.sender.send(message).map_err(broken))?;
    }
    drop(connection);
    threads.join().map_err(broken)
}

fn reply(session: &Session, Request { id, method, params }: Request) -> Response {
    let answer: fn(&answers::Open, &Value) -> Option<Value> = match method.as_str() {
        "textDocument/hover" => answers::hover,
        "textDocument/inlayHint" => answers::inlay_hints,
        "textDocument/definition" => answers::definition,
        "textDocument/codeAction" => answers::code_actions,
        _ => {
            return Response::new_err(
                id,
                ErrorCode::MethodNotFound as i32,
                format!("cronlint does not answer `{method}`"),
            );
        }
    };
    Response::new_ok(id, session.open(&params).and_then(|open| answer(&open, &params)))
}
