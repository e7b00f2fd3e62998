//! A PNG as a grid, and files that are not text.

use png::{BitDepth, ColorType, Encoder};

use crate::harness::mazec;

const MAZE: [&str; 3] = ["#.###", "#...#", "###.#"];

fn picture(colours: ColorType, depth: BitDepth, dark: &[u8], light: &[u8]) -> Vec<u8> {
    let mut file = Vec::new();
    let mut encoder = Encoder::new(&mut file, 5, 3);
    encoder.set_color(colours);
    encoder.set_depth(depth);
    if colours == ColorType::Indexed {
        encoder.set_palette(&[250, 250, 250, 0, 0, 90][..]);
    }
    let pixels =
        MAZE.concat().chars().flat_map(|cell| if cell == '#' { dark } else { light }).copied().collect::<Vec<_>>();
    encoder.write_header().unwrap().write_image_data(&pixels).unwrap();
    file
}

#[test]
fn a_picture_of_any_kind_reads_as_its_text() {
    for (colours, depth, dark, light) in [
        (ColorType::Grayscale, BitDepth::Eight, &[120][..], &[135][..]),
        (ColorType::Grayscale, BitDepth::Sixteen, &[0, 255], &[255, 0]),
        (ColorType::Indexed, BitDepth::Eight, &[1], &[0]),
        (ColorType::Rgb, BitDepth::Eight, &[0, 0, 255], &[255, 255, 0]),
        (ColorType::Rgba, BitDepth::Eight, &[0, 0, 0, 255], &[0, 0, 0, 0]),
        (ColorType::GrayscaleAlpha, BitDepth::Eight, &[0, 255], &[0, 0]),
    ] {
        assert_eq!(mazec(&["run", "picture-maze", "--strict"], picture(colours, depth, dark, light)).ok(), "4\n");
    }
}

#[test]
fn a_picture_that_is_too_large_is_refused_by_its_header() {
    for (side, flags, code, words) in
        [(100_000, &[][..], 1, "100000 by 100000 pixels"), (16_000, &["--memory-limit", "100MiB"], 3, "memory")]
    {
        // The pixels are missing, so to unpack them would be another error.
        let mut file = Vec::new();
        let mut writer = Encoder::new(&mut file, side, side).write_header().unwrap();
        writer.write_chunk(png::chunk::IDAT, &[0]).unwrap();
        drop(writer);
        let ran = mazec(&[&["run", "picture-maze"], flags].concat(), file);
        assert!(ran.code == code && ran.err.contains(words), "{ran:?}");
    }
}

#[test]
fn a_picture_that_is_cut_short_is_called_damaged() {
    let whole = picture(ColorType::Grayscale, BitDepth::Eight, &[0], &[255]);
    for length in [6, 20, 40, 50] {
        let ran = mazec(&["run", "picture-maze"], &whole[..length]);
        assert!(ran.code == 1 && ran.err.contains("damaged"), "{length}: {ran:?}");
    }
}

#[test]
fn another_kind_of_file_is_called_not_text() {
    for file in [
        &b"\xff\xd8\xff\xe0\0\x10JFIF\0\x01\x01\0\0\x01\0\x01\0\0"[..],
        b"PK\x03\x04\x14\0\0\0\x08\0\x91\x7f\0\0",
        b"\x1f\x8b\x08\0\0\0\0\0\0\x03\x53\xd6",
        b"GIF89a\x05\0\x03\0\x80\0\0\0\0\0",
    ] {
        let ran = mazec(&["run", "picture-maze"], file);
        assert!(ran.code == 1 && ran.err.contains("not text"), "{ran:?}");
    }
}
