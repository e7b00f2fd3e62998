//! Encodings, for specs and for input.

use encoding_rs::{Encoding, GB18030, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};

/// The encoding that the first bytes of a file show, and the length of its byte order mark.
pub fn sniff(start: &[u8]) -> (&'static Encoding, usize) {
    // With no mark, UTF-16 shows as a NUL beside each ASCII character.
    Encoding::for_bom(start).unwrap_or(match start {
        [1..=255, 0, ..] => (UTF_16LE, 0),
        [0, 1..=255, ..] => (UTF_16BE, 0),
        _ => (UTF_8, 0),
    })
}

/// Text that is not UTF-8 is most likely from a Chinese or a Western Windows.
pub fn guess_legacy(bytes: &[u8]) -> (String, &'static Encoding) {
    match GB18030.decode_without_bom_handling_and_without_replacement(bytes) {
        Some(text) => (text.into_owned(), GB18030),
        None => (WINDOWS_1252.decode_without_bom_handling(bytes).0.into_owned(), WINDOWS_1252),
    }
}

/// A whole file's text, and how it was saved.
pub struct Decoded {
    pub text: String,
    pub encoding: &'static Encoding,
    has_mark: bool,
    /// Nothing in the file names its encoding, and it is not UTF-8.
    pub is_guess: bool,
}

impl Decoded {
    pub fn new(bytes: &[u8]) -> Self {
        let (encoding, mark) = sniff(bytes);
        let (text, is_malformed) = encoding.decode_without_bom_handling(&bytes[mark..]);
        let is_guess = is_malformed && encoding == UTF_8;
        let (text, encoding) = if is_guess { guess_legacy(&bytes[mark..]) } else { (text.into_owned(), encoding) };
        Decoded { text, encoding, has_mark: mark > 0 && !is_guess, is_guess }
    }

    /// Saves new text, whose lines end in `\n`, the way that the old was saved.
    pub fn encode_alike(&self, text: &str) -> Vec<u8> {
        let text = if self.text.contains("\r\n") { text.replace('\n', "\r\n") } else { text.to_string() };
        let text = if self.has_mark { format!("\u{feff}{text}") } else { text };
        match self.encoding {
            encoding if encoding == UTF_16LE => text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            encoding if encoding == UTF_16BE => text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
            encoding => encoding.encode(&text).0.into_owned(),
        }
    }
}
