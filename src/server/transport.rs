//! Messages on standard input and output. `lsp_server`'s own transport ends at the first malformed one.

use crate::text::disk::LARGEST;
use lsp_server::{ErrorCode, Message};
use serde_json::json;
use std::io::{self, BufRead, Read, Write};
use std::sync::mpsc::{self, Receiver};

/// A document of the largest size, with room for JSON's escapes.
const LONGEST_MESSAGE: u64 = 4 * LARGEST;
const LONGEST_HEADER: u64 = 4_096;

pub enum Incoming {
    Message(Message),
    Malformed(String),
}

/// Reads on a thread of its own, so that the server can tell whether more keystrokes wait.
pub fn listen() -> Receiver<Incoming> {
    let (sender, receiver) = mpsc::channel();
    std::thread::spawn(move || {
        let mut input = io::stdin().lock();
        while let Ok(Some(incoming)) = read(&mut input) {
            if sender.send(incoming).is_err() {
                break;
            }
        }
    });
    receiver
}

/// `None` at the end of the input.
fn read(input: &mut impl BufRead) -> io::Result<Option<Incoming>> {
    let Some(length) = content_length(input)? else {
        return Ok(None);
    };
    let mut body = input.take(length);
    if length > LONGEST_MESSAGE {
        io::copy(&mut body, &mut io::sink())?;
        return Ok(Some(Incoming::Malformed(format!(
            "it is larger than {} MiB",
            LONGEST_MESSAGE >> 20
        ))));
    }
    let mut bytes = Vec::new();
    body.read_to_end(&mut bytes)?;
    Ok(Some(match serde_json::from_slice(&bytes) {
        Ok(message) => Incoming::Message(message),
        Err(cause) => Incoming::Malformed(cause.to_string()),
    }))
}

/// Reads to the end of the next headers that give a length. What a broken message left before them is passed over.
fn content_length(input: &mut impl BufRead) -> io::Result<Option<u64>> {
    let mut length = None;
    loop {
        let mut line = Vec::new();
        if input.take(LONGEST_HEADER).read_until(b'\n', &mut line)? == 0 {
            return Ok(None);
        }
        let line = String::from_utf8_lossy(&line).to_ascii_lowercase();
        if let Some((_, digits)) = line.rsplit_once("content-length:") {
            length = digits.trim().parse().ok();
        } else if line.trim().is_empty() && length.is_some() {
            return Ok(length);
        }
    }
}

pub fn send(message: impl Into<Message>) -> io::Result<()> {
    message.into().write(&mut io::stdout().lock())
}

/// JSON-RPC answers a message that it cannot read with an error whose id is null.
pub fn refuse(cause: &str) -> io::Result<()> {
    let error = json!({ "code": ErrorCode::ParseError as i32, "message": format!("malformed message: {cause}") });
    let body = json!({ "jsonrpc": "2.0", "id": null, "error": error }).to_string();
    let mut output = io::stdout().lock();
    write!(output, "Content-Length: {}\r\n\r\n{body}", body.len())?;
    output.flush()
}

#[cfg(test)]
mod tests {
    use super::{Incoming, read};

    #[test]
    fn the_message_after_a_broken_one_is_read() {
        let good = "Content-Length: 17\r\n\r\n{\"method\":\"exit\"}";
        for broken in [
            "Content-Length: 5\r\n\r\n{nope",
            "Content-Length: x\r\n\r\n{}",
            "noise\r\n\r\n",
            "{}",
        ] {
            let text = format!("{broken}{good}");
            let mut input = text.as_bytes();
            let last = std::iter::from_fn(|| read(&mut input).unwrap()).last();
            assert!(matches!(last, Some(Incoming::Message(_))), "{broken}");
        }
    }
}
