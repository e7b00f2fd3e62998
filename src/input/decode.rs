//! Bytes to text, for specs and for input.

use std::collections::VecDeque;
use std::io::{self, Read};

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Decoder, Encoding, GBK, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};
use rustc_hash::FxHashSet;

use crate::diagnostic::{Code, Diagnostic};

/// How much of a stream that is not UTF-8 a guess would like to see.
const SAMPLE_BYTES: usize = 4096;

/// The form of UTF-16 that a file begins in. With no byte order mark, it shows as a NUL beside an ASCII character.
fn utf16_of(start: &[u8]) -> Option<&'static Encoding> {
    match start {
        [0xff, 0xfe, ..] | [1..=255, 0, ..] => Some(UTF_16LE),
        [0xfe, 0xff, ..] | [0, 1..=255, ..] => Some(UTF_16BE),
        _ => None,
    }
}

fn guess(bytes: &[u8]) -> &'static Encoding {
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(bytes, false);
    detector.guess(None, Utf8Detection::Deny)
}

/// A maze is no prose, and a row of `·` passes for Korean. So a reading that gives the spec's own glyphs comes first.
fn guess_for_spec(bytes: &[u8], spec: &str) -> &'static Encoding {
    let named: FxHashSet<char> = spec.chars().collect();
    let gives_named_glyphs = |encoding: &&'static Encoding| {
        let text = encoding.decode_without_bom_handling(bytes).0;
        let beyond_ascii = || text.chars().filter(|c| !c.is_ascii());
        2 * beyond_ascii().filter(|c| named.contains(c)).count() > beyond_ascii().count()
    };
    let guessed = guess(bytes);
    [guessed, WINDOWS_1252, GBK].into_iter().find(gives_named_glyphs).unwrap_or(guessed)
}

pub fn guess_warning(file: &str, encoding: &'static Encoding) -> Diagnostic {
    Diagnostic::warning(Code::Encoding, format!("{file} is not UTF-8, and was read as {}", encoding.name()))
        .advise("if that is wrong, save it as UTF-8")
}

/// A whole file's text, and how it was saved.
pub struct Decoded {
    pub text: String,
    pub encoding: &'static Encoding,
    /// Nothing in the file names its encoding, and it is not UTF-8.
    pub is_guess: bool,
    bytes: Vec<u8>,
    mark_length: usize,
}

impl Decoded {
    pub fn new(bytes: Vec<u8>) -> Self {
        let mark_length = Encoding::for_bom(&bytes).map_or(0, |(_, length)| length);
        let body = &bytes[mark_length..];
        let known = utf16_of(&bytes).or(std::str::from_utf8(body).is_ok().then_some(UTF_8));
        let encoding = known.unwrap_or_else(|| guess(body));
        let text = encoding.decode_without_bom_handling(body).0.into_owned();
        Decoded { text, encoding, is_guess: known.is_none(), bytes, mark_length }
    }

    /// Saves reformatted text, whose lines end in `\n`, the way that the old was saved. `None` if that could lose
    /// anything: the old bytes do not come back from their text, or the new would rest on a guess being right.
    pub fn encode_alike(&self, text: &str) -> Option<Vec<u8>> {
        let line_end = if self.text.contains("\r\n") { "\r\n" } else { "\n" };
        let saved = self.encode(&text.replace('\n', line_end));
        let beyond_ascii = |bytes: &[u8]| bytes.iter().copied().filter(|byte| !byte.is_ascii()).collect::<Vec<u8>>();
        let is_safe = match self.is_guess {
            true => beyond_ascii(&saved) == beyond_ascii(&self.bytes),
            false => self.encode(&self.text) == self.bytes,
        };
        is_safe.then_some(saved)
    }

    fn encode(&self, text: &str) -> Vec<u8> {
        let mut bytes = self.bytes[..self.mark_length].to_vec();
        // encoding_rs does not write UTF-16.
        if self.encoding == UTF_16LE {
            bytes.extend(text.encode_utf16().flat_map(u16::to_le_bytes));
        } else if self.encoding == UTF_16BE {
            bytes.extend(text.encode_utf16().flat_map(u16::to_be_bytes));
        } else {
            bytes.extend_from_slice(&self.encoding.encode(text).0);
        }
        bytes
    }
}

/// An input as UTF-8. It hands on what has arrived, so that typed input is answered at once.
pub struct TextStream<'r> {
    source: Box<dyn Read + Send + 'r>,
    spec: &'r str,
    /// `None` while the source is UTF-8.
    decoder: Option<Decoder>,
    /// Bytes that cannot be judged until more arrive.
    held: Vec<u8>,
    ready: VecDeque<u8>,
    has_begun: bool,
    has_ended: bool,
    pub guessed: Option<&'static Encoding>,
}

impl<'r> TextStream<'r> {
    pub fn new(source: Box<dyn Read + Send + 'r>, spec: &'r str) -> Self {
        TextStream {
            source,
            spec,
            decoder: None,
            held: vec![],
            ready: VecDeque::new(),
            has_begun: false,
            has_ended: false,
            guessed: None,
        }
    }

    fn needs_no_decoding(&self, bytes: &[u8]) -> bool {
        let may_be_utf16 = !self.has_begun && (bytes.len() < 2 || utf16_of(bytes).is_some());
        self.decoder.is_none() && self.held.is_empty() && !may_be_utf16 && bytes.is_ascii()
    }

    /// `is_more_at_hand`: another read is unlikely to wait.
    fn decode_held(&mut self, is_more_at_hand: bool) {
        if !self.has_begun {
            if self.held.len() < 2 && !self.has_ended {
                return;
            }
            self.has_begun = true;
            self.decoder = utf16_of(&self.held).map(Encoding::new_decoder_with_bom_removal);
        }
        if self.decoder.is_none() {
            self.pass_utf8_or_guess(is_more_at_hand);
        }
        if let Some(decoder) = &mut self.decoder {
            let mut text = String::with_capacity(decoder.max_utf8_buffer_length(self.held.len()).unwrap_or(0));
            // There is room for all of it, and malformed bytes become U+FFFD.
            let _ = decoder.decode_to_string(&self.held, &mut text, self.has_ended);
            self.ready.extend(text.as_bytes());
            self.held.clear();
        }
    }

    fn pass_utf8_or_guess(&mut self, is_more_at_hand: bool) {
        let valid = match std::str::from_utf8(&self.held) {
            Ok(text) => text.len(),
            Err(fault) if fault.error_len().is_none() && !self.has_ended => fault.valid_up_to(),
            Err(fault) if is_more_at_hand && self.held.len() - fault.valid_up_to() < SAMPLE_BYTES => 0,
            Err(_) => {
                if let Some(body) = self.held.strip_prefix("\u{feff}".as_bytes()) {
                    self.held = body.to_vec();
                }
                let encoding = guess_for_spec(&self.held, self.spec);
                self.guessed = Some(encoding);
                self.decoder = Some(encoding.new_decoder_without_bom_handling());
                0
            }
        };
        self.ready.extend(self.held.drain(..valid));
    }
}

impl Read for TextStream<'_> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        while self.ready.is_empty() && !self.has_ended {
            let count = self.source.read(out)?;
            self.has_ended = count == 0;
            if self.needs_no_decoding(&out[..count]) {
                self.has_begun = true;
                return Ok(count);
            }
            self.held.extend_from_slice(&out[..count]);
            self.decode_held(count == out.len());
        }
        self.ready.read(out)
    }
}
