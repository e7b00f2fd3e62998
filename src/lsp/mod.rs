//! The language server. Only this folder sees the protocol, whose few messages it reads and writes as plain JSON.

mod document;
mod keywords;

use document::Document;
use lsp_server::{Connection, ErrorCode, Message, Notification, Response};
use rustc_hash::FxHashMap;
use serde_json::{Value, json};

/// Serves standard input and output until the editor says to stop.
pub fn serve() -> Result<(), Box<dyn std::error::Error>> {
    let (connection, threads) = Connection::stdio();
    connection.initialize(json!({
        "textDocumentSync": 1,
        "hoverProvider": true,
        "definitionProvider": true,
        "completionProvider": {},
        "codeActionProvider": { "codeActionKinds": ["quickfix"] },
        "documentFormattingProvider": true,
    }))?;
    let mut documents = FxHashMap::<String, Document>::default();
    for message in &connection.receiver {
        match message {
            Message::Request(request) if connection.handle_shutdown(&request)? => break,
            Message::Request(request) => {
                let uri = request.params["textDocument"]["uri"].as_str().unwrap_or("");
                let response = match answer(&request.method, &request.params, uri, documents.get(uri)) {
                    Some(result) => Response::new_ok(request.id, result),
                    None => Response::new_err(
                        request.id,
                        ErrorCode::MethodNotFound as i32,
                        format!("{} is not supported", request.method),
                    ),
                };
                connection.sender.send(response.into())?;
            }
            Message::Notification(note) if note.method == "exit" => break,
            Message::Notification(Notification { method, params }) => {
                let Some(uri) = params["textDocument"]["uri"].as_str() else { continue };
                let changed = params["contentChanges"]
                    .as_array()
                    .and_then(|changes| changes.last())
                    .unwrap_or(&params["textDocument"]);
                match (method.as_str(), changed["text"].as_str()) {
                    ("textDocument/didOpen" | "textDocument/didChange", Some(text)) => {
                        drop(documents.insert(uri.to_string(), Document::new(text)))
                    }
                    ("textDocument/didClose", _) => drop(documents.remove(uri)),
                    _ => continue,
                }
                let diagnostics = documents.get(uri).map_or(vec![], |document| document.diagnostics(uri));
                connection.sender.send(
                    Notification::new(
                        "textDocument/publishDiagnostics".into(),
                        json!({ "uri": uri, "diagnostics": diagnostics }),
                    )
                    .into(),
                )?;
            }
            Message::Response(_) => {}
        }
    }
    drop(connection);
    Ok(threads.join()?)
}

/// `None` for a method that is not supported.
fn answer(method: &str, params: &Value, uri: &str, document: Option<&Document>) -> Option<Value> {
    let result = match method.strip_prefix("textDocument/")? {
        "hover" => document.and_then(|document| document.hover(&params["position"])),
        "definition" => document.and_then(|document| document.definition(&params["position"], uri)),
        "completion" => document.map(Document::completions),
        "codeAction" => document.map(|document| document.fixes(&params["range"], uri)),
        "formatting" => document.and_then(Document::formatting),
        _ => return None,
    };
    Some(result.unwrap_or(Value::Null))
}
