//! The language server. Only this folder sees the protocol.

mod document;
mod params;
mod transport;

use std::io;

use document::Document;
use gen_lsp_types::{
    CodeActionKind, CodeActionOptions, CompletionOptions, LspNotificationMethod, LspRequestMethod,
    PublishDiagnosticsParams, ServerCapabilities, TextDocumentPositionParams, TextDocumentSyncKind, Uri,
};
use lsp_server::{ErrorCode, Message, Notification, Request, Response};
use params::{Changed, InDocument, InRange, Opened};
use rustc_hash::FxHashMap;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::json;

#[derive(Clone, Copy, Default, PartialEq)]
enum Phase {
    #[default]
    Uninitialised,
    Serving,
    ShutDown,
}

/// Serves standard input and output until the editor says to stop. Returns whether it asked for a shutdown first.
pub fn serve() -> io::Result<bool> {
    let (mut input, mut output, mut server) = (io::stdin().lock(), io::stdout().lock(), Server::default());
    while let Some(message) = transport::receive(&mut input, &mut output)? {
        let reply: Option<Message> = match message {
            Message::Request(request) => Some(server.reply(request).into()),
            Message::Notification(note) if note.method == LspNotificationMethod::Exit.as_str() => break,
            Message::Notification(note) if server.phase == Phase::Serving => {
                server.update(note).map(|uri| server.diagnostics(uri).into())
            }
            _ => None,
        };
        reply.map_or(Ok(()), |reply| reply.write(&mut output))?;
    }
    Ok(server.phase == Phase::ShutDown)
}

fn capabilities() -> serde_json::Value {
    let fixes = CodeActionOptions { code_action_kinds: Some(vec![CodeActionKind::QuickFix]), ..Default::default() };
    let mut capabilities = json!(ServerCapabilities {
        text_document_sync: Some(TextDocumentSyncKind::Full.into()),
        hover_provider: Some(true.into()),
        definition_provider: Some(true.into()),
        completion_provider: Some(CompletionOptions::default()),
        code_action_provider: Some(fixes.into()),
        document_formatting_provider: Some(true.into()),
        ..Default::default()
    });
    let legend = json!({ "tokenTypes": document::TOKEN_TYPES, "tokenModifiers": [] });
    capabilities["semanticTokensProvider"] = json!({ "legend": legend, "full": true });
    capabilities
}

#[derive(Default)]
struct Server {
    phase: Phase,
    documents: FxHashMap<Uri, Document>,
}

impl Server {
    fn reply(&mut self, request: Request) -> Response {
        let refusal = |code: ErrorCode, why: &str| Response::new_err(request.id.clone(), code as i32, why.to_string());
        match (self.phase, LspRequestMethod::from(request.method.as_str())) {
            (Phase::Uninitialised, LspRequestMethod::Initialize) => {
                self.phase = Phase::Serving;
                Response::new_ok(
                    request.id,
                    json!({ "capabilities": capabilities(), "serverInfo": { "name": "mazec" } }),
                )
            }
            (Phase::Uninitialised, _) => refusal(ErrorCode::ServerNotInitialized, "`initialize` comes first"),
            (Phase::ShutDown, _) => refusal(ErrorCode::InvalidRequest, "the server has been shut down"),
            (_, LspRequestMethod::Initialize) => {
                refusal(ErrorCode::InvalidRequest, "the server is initialised already")
            }
            (_, LspRequestMethod::Shutdown) => {
                self.phase = Phase::ShutDown;
                Response::new_ok(request.id, ())
            }
            _ => self.answer(request),
        }
    }

    /// A request about a document that is not open has the answer `null`.
    fn answer(&self, request: Request) -> Response {
        match LspRequestMethod::from(request.method.as_str()) {
            LspRequestMethod::TextDocumentHover => respond(request, |at: TextDocumentPositionParams| {
                self.documents.get(&at.text_document.uri)?.hover(at.position)
            }),
            LspRequestMethod::TextDocumentDefinition => respond(request, |at: TextDocumentPositionParams| {
                self.documents.get(&at.text_document.uri)?.definition(at.position)
            }),
            LspRequestMethod::TextDocumentCompletion => {
                respond(request, |at: InDocument| Some(self.documents.get(&at.text_document.uri)?.completions()))
            }
            LspRequestMethod::TextDocumentCodeAction => {
                respond(request, |at: InRange| Some(self.documents.get(&at.text_document.uri)?.fixes(at.range)))
            }
            LspRequestMethod::TextDocumentFormatting => {
                respond(request, |at: InDocument| self.documents.get(&at.text_document.uri)?.formatting())
            }
            LspRequestMethod::TextDocumentSemanticTokensFull => respond(request, |at: InDocument| {
                Some(json!({ "data": self.documents.get(&at.text_document.uri)?.semantic_tokens() }))
            }),
            _ => {
                let message = format!("{} is not supported", request.method);
                Response::new_err(request.id, ErrorCode::MethodNotFound as i32, message)
            }
        }
    }

    /// Says which document changed, if one did. The protocol has no way to refuse a malformed notification.
    fn update(&mut self, note: Notification) -> Option<Uri> {
        match LspNotificationMethod::from(note.method.as_str()) {
            LspNotificationMethod::TextDocumentDidOpen => {
                let Opened { text_document } = serde_json::from_value(note.params).ok()?;
                Some(self.open(text_document.uri, &text_document.text))
            }
            LspNotificationMethod::TextDocumentDidChange => {
                let Changed { text_document, content_changes } = serde_json::from_value(note.params).ok()?;
                Some(self.open(text_document.uri, &content_changes.last()?.text))
            }
            LspNotificationMethod::TextDocumentDidClose => {
                let InDocument { text_document } = serde_json::from_value(note.params).ok()?;
                self.documents.remove(&text_document.uri);
                Some(text_document.uri)
            }
            _ => None,
        }
    }

    fn open(&mut self, uri: Uri, text: &str) -> Uri {
        self.documents.insert(uri.clone(), Document::new(uri.clone(), text));
        uri
    }

    /// A closed document has none, which clears those that the editor shows.
    fn diagnostics(&self, uri: Uri) -> Notification {
        let diagnostics = self.documents.get(&uri).map(Document::diagnostics).unwrap_or_default();
        let method = LspNotificationMethod::TextDocumentPublishDiagnostics;
        Notification::new(method.into(), PublishDiagnosticsParams { uri, version: None, diagnostics })
    }
}

fn respond<P: DeserializeOwned, R: Serialize>(request: Request, answer: impl FnOnce(P) -> Option<R>) -> Response {
    match serde_json::from_value(request.params) {
        Ok(params) => Response::new_ok(request.id, answer(params)),
        Err(error) => Response::new_err(request.id, ErrorCode::InvalidParams as i32, error.to_string()),
    }
}
