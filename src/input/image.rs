//! A PNG as the text of a grid: a cell for each pixel, dark as `#` and light as `.`.

use std::io::{Cursor, Read};

use png::{ColorType, Decoder, DecodingError, Transformations};

use crate::budget::{Budget, Stop};
use crate::diagnostic::{Code, Diagnostic};
use crate::limits;
use crate::value::Shape;

pub const SIGNATURE: &[u8] = b"\x89PNG";

pub fn rows_of(name: &str, mut file: impl Read, budget: &Budget) -> Result<Vec<u8>, Stop> {
    const CHUNK: u64 = 1 << 20;
    let damaged = |error: DecodingError| {
        Diagnostic::error(Code::File, format!("{name} is a PNG image that is damaged or cut short: {error}"))
            .advise("save or copy the image again")
    };
    let mut bytes = Vec::new();
    while file.by_ref().take(CHUNK).read_to_end(&mut bytes).map_err(|error| damaged(error.into()))? > 0 {
        budget.check()?;
        budget.reserve(bytes.len())?;
    }
    let mut decoder = Decoder::new(Cursor::new(bytes));
    decoder.set_transformations(Transformations::normalize_to_color8());
    let (width, height) = decoder.read_header_info().map_err(damaged)?.size();
    let Some(shape) = Shape::new(1, height.into(), width.into()) else {
        let message =
            format!("{name} is an image of {width} by {height} pixels, past the limit of {} cells", limits::GRID_CELLS);
        return Err(Diagnostic::error(Code::TooLarge, message).advise("scale it down to one pixel a cell").into());
    };
    let mut reader = decoder.read_info().map_err(damaged)?;
    let size = reader.output_buffer_size().ok_or_else(|| damaged(DecodingError::LimitsExceeded))?;
    budget.reserve(size.saturating_add(shape.size()))?;
    let mut pixels = vec![0; size];
    let frame = reader.next_frame(&mut pixels).map_err(damaged)?;

    let mut text = Vec::with_capacity(shape.size() + height as usize);
    for row in pixels[..frame.buffer_size()].chunks_exact(frame.line_size) {
        budget.check()?;
        let glyph = |pixel| if is_dark(pixel, frame.color_type) { b'#' } else { b'.' };
        text.extend(row.chunks_exact(frame.color_type.samples()).map(glyph));
        text.push(b'\n');
    }
    Ok(text)
}

/// What is transparent shows as it would on white paper.
#[inline]
fn is_dark(pixel: &[u8], colours: ColorType) -> bool {
    let sample = |place: usize| u32::from(pixel[place]);
    let luma = || (299 * sample(0) + 587 * sample(1) + 114 * sample(2)) / 1000;
    let (brightness, opacity) = match colours {
        ColorType::Grayscale | ColorType::Indexed => (sample(0), 255),
        ColorType::GrayscaleAlpha => (sample(0), sample(1)),
        ColorType::Rgb => (luma(), 255),
        ColorType::Rgba => (luma(), sample(3)),
    };
    (255 - brightness) * opacity >= 128 * 255
}
