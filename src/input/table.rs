//! A line of text as a row of a table: its cells, and what stands between them. Nothing here reads the stream.

use std::ops::Range;

pub const SEPARATORS: [char; 3] = [',', ';', '，'];
pub const OPENERS: [char; 3] = ['[', '{', '('];
pub const CLOSERS: [char; 3] = [']', '}', ')'];

/// A line, split at one separator.
pub struct TableRow<'t> {
    text: &'t str,
    /// Each without the white space around it.
    cells: Vec<Range<usize>>,
}

impl<'t> TableRow<'t> {
    pub fn new(text: &'t str, separator: char) -> Self {
        let mut cells = Vec::new();
        let mut start = 0;
        for cell in text.split(separator) {
            let from = start + cell.len() - cell.trim_start_matches(is_space).len();
            cells.push(from..from + cell.trim_matches(is_space).len());
            start += cell.len() + separator.len_utf8();
        }
        TableRow { text, cells }
    }

    /// The cells that are not empty.
    pub fn values(&self) -> impl Iterator<Item = &'t str> {
        self.filled().map(|(_, value)| value)
    }

    fn filled(&self) -> impl Iterator<Item = (usize, &'t str)> {
        let cells = self.cells.iter().map(|cell| unquoted(&self.text[cell.clone()]));
        cells.enumerate().filter(|(_, value)| !value.is_empty())
    }

    pub fn cell_count(&self) -> usize {
        self.cells.len()
    }

    /// The columns from the first value to the last.
    pub fn extent(&self) -> Option<Range<usize>> {
        Some(self.filled().next()?.0..self.filled().last()?.0 + 1)
    }

    /// The column of the first empty cell among `columns`, and its offset in the line.
    pub fn first_empty(&self, columns: Range<usize>) -> Option<(usize, usize)> {
        let mut cells = self.cells.iter().enumerate().take(columns.end).skip(columns.start);
        let (column, cell) = cells.find(|(_, cell)| unquoted(&self.text[(*cell).clone()]).is_empty())?;
        Some((column, cell.start))
    }
}

/// White space, with the invisible characters that the scanner takes for it.
pub fn is_space(c: char) -> bool {
    c.is_whitespace() || matches!(c, '\u{1a}' | '\u{200b}' | '\u{2060}' | '\u{feff}')
}

pub fn is_table_sign(c: char) -> bool {
    c == '"' || SEPARATORS.contains(&c) || OPENERS.contains(&c) || CLOSERS.contains(&c)
}

pub fn is_blank(line: &str) -> bool {
    line.chars().all(is_space)
}

/// Whether there are empty cells here, and nothing else.
pub fn is_padding(text: &str) -> bool {
    text.contains(SEPARATORS) && words(text).next().is_none()
}

pub fn unquoted(cell: &str) -> &str {
    cell.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).unwrap_or(cell)
}

/// The values of a line, whatever stands between them.
pub fn words(line: &str) -> impl Iterator<Item = &str> {
    line.split(|c| is_space(c) || SEPARATORS.contains(&c)).map(unquoted).filter(|word| !word.is_empty())
}

/// Whether runs of tabs only line the columns up, as an editor shows them. In a sheet they mark empty cells.
pub fn is_aligned_with_tabs(lines: &[String]) -> bool {
    let extents = |line: &str| TableRow::new(line, '\t').filled().map(|(column, _)| column).collect::<Vec<_>>();
    let are_tabs_alike = lines.windows(2).all(|pair| extents(&pair[0]) == extents(&pair[1]));
    let lines_up = |tab: usize| lines.windows(2).all(|pair| tab_stops(&pair[0], tab) == tab_stops(&pair[1], tab));
    !are_tabs_alike && (lines_up(4) || lines_up(8))
}

/// Where an editor shows each value of a line, with a stop every `tab` columns.
fn tab_stops(line: &str, tab: usize) -> Vec<usize> {
    let mut stops = Vec::new();
    let mut stop = 0;
    for cell in line.split('\t') {
        if !is_blank(cell) {
            stops.push(stop);
        }
        stop += cell.chars().count() / tab + 1;
    }
    stops
}

/// What stands between two numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Gap {
    Semicolon,
    Tab,
    Space,
    NoBreakSpace,
    Comma,
}

impl Gap {
    fn of(text: &str) -> Gap {
        match text {
            _ if text.contains(';') => Gap::Semicolon,
            _ if text.contains(SEPARATORS) => Gap::Comma,
            _ if text.contains('\t') => Gap::Tab,
            "\u{a0}" | "\u{202f}" | "\u{2009}" => Gap::NoBreakSpace,
            _ => Gap::Space,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Gap::Semicolon => "semicolons",
            Gap::Tab => "tabs",
            Gap::Space => "spaces",
            Gap::NoBreakSpace => "no-break spaces",
            Gap::Comma => "commas",
        }
    }
}

/// A row of numbers with two kinds of gap. One of them is likely to be inside a number.
pub struct MixedGaps {
    pub between: Gap,
    pub inside: Gap,
    /// The offset of the first of the `inside` kind.
    pub at: usize,
}

pub fn mixed_gaps(line: &str) -> Option<MixedGaps> {
    let offset = |word: &str| word.as_ptr() as usize - line.as_ptr() as usize;
    let gaps: Vec<(Gap, Range<usize>, &str)> = words(line)
        .zip(words(line).skip(1))
        .map(|(before, after)| {
            let range = offset(before) + before.len()..offset(after);
            (Gap::of(&line[range.clone()]), range, after)
        })
        .collect();
    let between = gaps.iter().map(|(gap, ..)| *gap).min()?;
    let mut others = gaps.iter().filter(|(gap, ..)| *gap != between);
    let (inside, first, _) = others.clone().max_by_key(|(gap, range, _)| (*gap, std::cmp::Reverse(range.start)))?;
    // White space of any kind may part numbers, unless it stands just where thousands are grouped.
    let groups_thousands = others.all(|(_, range, after)| line[range.clone()].chars().count() == 1 && after.len() == 3);
    let is_suspect = between == Gap::Semicolon || *inside == Gap::Comma || groups_thousands;
    is_suspect.then_some(MixedGaps { between, inside: *inside, at: first.start })
}
