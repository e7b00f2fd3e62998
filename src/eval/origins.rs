//! Where in the input some of a case's values were read, for a message that may come long afterwards.

use std::ops::Range;
use std::sync::Arc;

use crate::diagnostic::{Excerpt, Quotation};
use crate::ir::ConstId;

/// Every number of every case passes through here, so it keeps raw bytes, and uses their memory again.
#[derive(Clone, Default)]
pub struct Origins {
    files: Option<Arc<[Arc<str>]>>,
    bytes: Vec<u8>,
    places: Vec<Origin>,
    /// How many of the places come before the cases.
    in_the_header: usize,
}

/// A `Quotation`, with its bytes kept apart.
#[derive(Clone)]
struct Origin {
    id: ConstId,
    file: usize,
    line: usize,
    skipped: usize,
    bytes: Range<usize>,
    marked: Range<usize>,
}

impl Origins {
    pub fn in_files(names: Arc<[Arc<str>]>) -> Self {
        Origins { files: Some(names), ..Origins::default() }
    }

    #[inline]
    pub fn add(&mut self, id: ConstId, file: usize, Quotation { line, skipped, bytes, marked }: Quotation) {
        const FOLLOWING: usize = 300;
        // The numbers of one line share its bytes.
        let covers = |last: &&Origin| {
            (last.file, last.line, last.skipped) == (file, line, skipped) && marked.end + FOLLOWING <= last.bytes.len()
        };
        let bytes = self.places.last().filter(covers).map(|last| last.bytes.clone()).unwrap_or_else(|| {
            self.bytes.extend_from_slice(bytes);
            self.bytes.len() - bytes.len()..self.bytes.len()
        });
        self.places.push(Origin { id, file, line, skipped, bytes, marked });
    }

    /// Those so far hold for every case.
    pub fn end_the_header(&mut self) {
        self.in_the_header = self.places.len();
    }

    pub fn forget_the_case(&mut self) {
        self.places.truncate(self.in_the_header);
        self.bytes.truncate(self.places.last().map_or(0, |last| last.bytes.end));
    }

    /// In the order read.
    pub fn excerpts(&self) -> impl Iterator<Item = (ConstId, Excerpt)> {
        self.places.iter().cloned().filter_map(|Origin { id, file, line, skipped, bytes, marked }| {
            let name = &self.files.as_ref()?[file];
            Some((id, Quotation { line, skipped, bytes: &self.bytes[bytes], marked }.excerpt(name)))
        })
    }
}
