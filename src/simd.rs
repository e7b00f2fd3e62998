//! Vector instructions, chosen at run time. All of the crate's `unsafe` is here or in `native`.
//!
//! `MAZEC_PORTABLE=1` forces the portable path, so that the tests can run it on any machine.
#![allow(unsafe_code)]

#[cfg(target_arch = "x86_64")]
fn has_avx2() -> bool {
    static FOUND: std::sync::LazyLock<bool> = std::sync::LazyLock::new(|| {
        std::env::var_os("MAZEC_PORTABLE").is_none()
            && is_x86_feature_detected!("avx2")
            && is_x86_feature_detected!("bmi1")
            && is_x86_feature_detected!("bmi2")
            && is_x86_feature_detected!("lzcnt")
            && is_x86_feature_detected!("popcnt")
    });
    *FOUND
}

/// Runs `work` compiled for the widest vectors at hand. Mark the closure and what it calls `#[inline(always)]`.
#[inline(always)]
pub fn wide<R>(work: impl FnOnce() -> R) -> R {
    #[cfg(target_arch = "x86_64")]
    if has_avx2() {
        #[target_feature(enable = "avx2,bmi1,bmi2,lzcnt,popcnt")]
        fn with_avx2<R>(work: impl FnOnce() -> R) -> R {
            work()
        }
        // SAFETY: `has_avx2` found every feature that the function enables.
        return unsafe { with_avx2(work) };
    }
    work()
}

/// Call once in each round of a loop whose body works on a small array. The compiler then makes vectors of that
/// array, where it would otherwise gather them from several rounds at far greater cost.
#[inline(always)]
pub fn keep_rounds_apart() {
    std::hint::black_box(());
}

#[inline]
pub fn count_ones(words: &[u64]) -> usize {
    // Without the processor's own count, the usual lone member is sooner told apart.
    if let &[word] = words
        && word & word.wrapping_sub(1) == 0
    {
        return usize::from(word != 0);
    }
    wide(
        #[inline(always)]
        || words.iter().map(|word| word.count_ones() as usize).sum(),
    )
}

/// The least and the greatest. With no numbers, the first is above the second.
#[inline]
pub fn extent(numbers: impl Iterator<Item = i64>) -> (i64, i64) {
    let widen = |(low, high): (i64, i64), number: i64| (low.min(number), high.max(number));
    wide(
        #[inline(always)]
        || numbers.fold((i64::MAX, i64::MIN), widen),
    )
}

/// Hints that `item` will soon be read.
#[inline(always)]
pub fn prefetch<T>(item: &T) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: SSE is part of x86-64, and a prefetch changes nothing that a program can see.
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(std::ptr::from_ref(item).cast());
    }
    let _ = item;
}

/// Sets bit `i` of `bits` wherever `low <= numbers[i] <= high`.
pub fn mark_numbers_between(numbers: &[i64], low: i64, high: i64, bits: &mut [u64]) {
    wide(
        #[inline(always)]
        || {
            for (chunk, word) in numbers.chunks(64).zip(bits) {
                let mark = |(place, &number): (usize, &i64)| u64::from((low <= number) & (number <= high)) << place;
                *word |= chunk.iter().enumerate().map(mark).fold(0, |all, bit| all | bit);
            }
        },
    );
}

/// Has bit `i` set wherever `low <= bytes[i] <= high`. It needs no call, so it suits a few words.
#[inline]
pub fn bytes_between<const N: usize>(bytes: &[u8; N], low: u8, high: u8) -> u64 {
    const { assert!(N <= 64 && N.is_multiple_of(16)) };
    #[cfg(target_arch = "x86_64")]
    let marks = |quarter: &[u8; 16]| {
        use std::arch::x86_64::*;
        // SAFETY: SSE2 is part of x86-64, and the load needs no alignment.
        unsafe {
            let above = _mm_sub_epi8(_mm_loadu_si128(quarter.as_ptr().cast()), _mm_set1_epi8(low as i8));
            let width = _mm_set1_epi8(high.wrapping_sub(low) as i8);
            _mm_movemask_epi8(_mm_cmpeq_epi8(_mm_min_epu8(above, width), above)) as u64
        }
    };
    #[cfg(not(target_arch = "x86_64"))]
    let marks = |quarter: &[u8; 16]| {
        quarter.iter().rev().fold(0, |all, byte| all << 1 | u64::from((low..=high).contains(byte)))
    };
    bytes.as_chunks::<16>().0.iter().rev().fold(0, |all, quarter| all << 16 | marks(quarter))
}

/// Sets bit `i` of `bits` wherever `low <= bytes[i] <= high`.
pub fn mark_bytes_between(bytes: &[u8], low: u8, high: u8, bits: &mut [u64]) {
    #[cfg(target_arch = "x86_64")]
    if has_avx2() {
        let ((chunks, tail), mut padded, mut last) = (bytes.as_chunks::<64>(), [0; 64], [0]);
        padded[..tail.len()].copy_from_slice(tail);
        // SAFETY: `has_avx2` found the feature that the function enables.
        unsafe {
            mark_whole_words(chunks, low, high, bits);
            mark_whole_words(&[padded], low, high, &mut last);
        }
        bits.iter_mut().skip(chunks.len()).take(1).for_each(|word| *word |= last[0] & !(!0 << tail.len()));
        return;
    }
    for (chunk, word) in bytes.chunks(64).zip(bits) {
        *word |= chunk.iter().rev().fold(0, |word, &byte| word << 1 | u64::from((low..=high).contains(&byte)));
    }
}

#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx2")]
fn mark_whole_words(chunks: &[[u8; 64]], low: u8, high: u8, bits: &mut [u64]) {
    use std::arch::x86_64::*;
    let (base, width) = (_mm256_set1_epi8(low as i8), _mm256_set1_epi8(high.wrapping_sub(low) as i8));
    for (chunk, word) in chunks.iter().zip(bits) {
        let mut marks = 0;
        for half in 0..2 {
            // SAFETY: the slice holds at least 32 bytes, and the load needs no alignment.
            let loaded = unsafe { _mm256_loadu_si256(chunk[half * 32..].as_ptr().cast()) };
            let above = _mm256_sub_epi8(loaded, base);
            let inside = _mm256_cmpeq_epi8(_mm256_min_epu8(above, width), above);
            marks |= u64::from(_mm256_movemask_epi8(inside) as u32) << (half * 32);
        }
        // The pages of a tile that is nearly empty are then never touched.
        if marks != 0 {
            *word |= marks;
        }
    }
}
