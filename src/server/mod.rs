//! `cronlint server`: a language server over the same file tree and rules as the command line.

mod actions;
mod answers;
mod positions;
mod protocol;
mod session;
mod transport;

pub use session::Loader;

use crate::text::error::{Error, Result};
use lsp_server::RequestId;
use lsp_server::{ErrorCode, Message, Notification, Request, Response};
use protocol::{AtPosition, InRange};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use session::Session;
use transport::Incoming;

fn broken(cause: impl std::fmt::Display) -> Error {
    Error::new(
        "server",
        format!("the connection to the editor broke: {cause}"),
    )
}

pub fn serve(load: &Loader) -> Result<()> {
    let messages = transport::listen();
    let mut session = Session::new(load);
    let mut next = messages.recv().ok();
    while let Some(incoming) = next {
        let mut request = None;
        match incoming {
            Incoming::Malformed(cause) => transport::refuse(&cause).map_err(broken)?,
            Incoming::Message(Message::Request(asked)) => request = Some(asked),
            Incoming::Message(Message::Notification(notice)) if notice.method == "exit" => break,
            Incoming::Message(Message::Notification(notice)) => {
                session.take_note(&notice.method, &notice.params)
            }
            Incoming::Message(Message::Response(_)) => {}
        }
        let waiting = messages.try_recv().ok();
        // While more keystrokes wait, the text in hand is already out of date.
        if request.is_some() || waiting.is_none() {
            for (method, params) in session.refresh() {
                transport::send(Notification {
                    method: method.into(),
                    params,
                })
                .map_err(broken)?;
            }
        }
        if let Some(request) = request {
            transport::send(reply(&mut session, request)).map_err(broken)?;
        }
        next = waiting.or_else(|| messages.recv().ok());
    }
    Ok(())
}

fn introduction() -> Value {
    json!({
        "capabilities": {
            "textDocumentSync": { "openClose": true, "change": 1, "save": true },
            "hoverProvider": true,
            "inlayHintProvider": true,
            "definitionProvider": true,
            "codeActionProvider": { "codeActionKinds": ["quickfix"] },
        },
        "serverInfo": { "name": "cronlint", "version": env!("CARGO_PKG_VERSION") },
    })
}

fn reply(session: &mut Session, Request { id, method, params }: Request) -> Response {
    match method.as_str() {
        "initialize" => Response::new_ok(id, introduction()),
        "shutdown" => Response::new_ok(id, ()),
        "textDocument/hover" => answer(id, params, |asked: AtPosition| {
            answers::hover(&session.open(&asked.text_document.uri)?, asked.position)
        }),
        "textDocument/definition" => answer(id, params, |asked: AtPosition| {
            let open = session.open(&asked.text_document.uri)?;
            Some(answers::definition(&open, asked.position))
        }),
        "textDocument/inlayHint" => answer(id, params, |asked: InRange| {
            let open = session.open(&asked.text_document.uri)?;
            Some(answers::inlay_hints(&open, asked.range))
        }),
        "textDocument/codeAction" => {
            answer(id, params, |asked: InRange| session.code_actions(&asked))
        }
        _ => {
            let message = format!("cronlint does not answer `{method}`");
            Response::new_err(id, ErrorCode::MethodNotFound as i32, message)
        }
    }
}

/// Parameters that name no place in an open document have the answer `null`.
fn answer<P: DeserializeOwned, A: Serialize>(
    id: RequestId,
    params: Value,
    work: impl FnOnce(P) -> Option<A>,
) -> Response {
    Response::new_ok(id, serde_json::from_value(params).ok().and_then(work))
}
