//! The parts of an editor's messages that the server reads.
//!
//! The protocol's own types would refuse a message for lack of a field that is never used here, such as a version.

use gen_lsp_types::{Range, TextDocumentContentChangeWholeDocument, TextDocumentIdentifier, Uri};
use serde::Deserialize;

/// Completion, formatting and `didClose`.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct InDocument {
    pub text_document: TextDocumentIdentifier,
}

/// Code actions.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct InRange {
    pub text_document: TextDocumentIdentifier,
    pub range: Range,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Opened {
    pub text_document: OpenedText,
}

#[derive(Deserialize)]
pub struct OpenedText {
    pub uri: Uri,
    pub text: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Changed {
    pub text_document: TextDocumentIdentifier,
    pub content_changes: Vec<TextDocumentContentChangeWholeDocument>,
}
