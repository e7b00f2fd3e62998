//! Reads the editor's messages. `lsp_server`'s own reader gives up on malformed JSON, where a reply is due.

use std::io::{self, BufRead, Read, Write};

use lsp_server::{ErrorCode, Message};
use serde_json::{Value, json};

/// The next message that is well formed; `None` at the end of the input. Any before it gets an error as its reply.
pub fn receive(input: &mut impl BufRead, output: &mut impl Write) -> io::Result<Option<Message>> {
    while let Some(body) = body(input)? {
        let (id, code, error) = match serde_json::from_slice::<Value>(&body) {
            Err(error) => (Value::Null, ErrorCode::ParseError, error),
            Ok(value) => match serde_json::from_value(value.clone()) {
                Ok(message) => return Ok(Some(message)),
                Err(error) => (value["id"].clone(), ErrorCode::InvalidRequest, error),
            },
        };
        let error = json!({ "code": code as i32, "message": error.to_string() });
        let reply = json!({ "jsonrpc": "2.0", "id": id, "error": error }).to_string();
        write!(output, "Content-Length: {}\r\n\r\n{reply}", reply.len())?;
        output.flush()?;
    }
    Ok(None)
}

fn body(input: &mut impl BufRead) -> io::Result<Option<Vec<u8>>> {
    let mut length = None;
    for header in input.by_ref().lines() {
        let header = header?;
        match header.split_once(':') {
            Some((name, value)) if name.eq_ignore_ascii_case("content-length") => length = value.trim().parse().ok(),
            _ if header.is_empty() => {
                let length = length.ok_or_else(|| io::Error::other("a message has no Content-Length"))?;
                let mut body = Vec::new();
                input.take(length).read_to_end(&mut body)?;
                return Ok(Some(body));
            }
            _ => {}
        }
    }
    Ok(None)
}
