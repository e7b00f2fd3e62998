//! Puts words in the order of their values.

use std::cmp::Ordering;

use super::objects::Object;
use super::order::{Held, order};
use super::read::value_of;
use crate::lower::repr::{Form, Geometry, NONE, Repr};

pub struct Ranks {
    /// A word for each value, in ascending order.
    pub distinct: Vec<i64>,
    /// For each word that was given, the place of its value there.
    pub of_each: Vec<u32>,
}

impl Ranks {
    /// # Safety
    /// Each word must be one of the representation, and its objects alive.
    pub unsafe fn of(words: &[i64], repr: &Repr, geometry: Geometry) -> Ranks {
        if !repr.is_spelled_out() {
            // SAFETY: the caller vouches for the words.
            let values = words.iter().map(|&word| unsafe { value_of(word, repr, geometry) });
            return Ranks::by(words, values, |a, b| a.0.cmp(&b.0));
        }
        // SAFETY: as above.
        let leads = words.iter().map(|&word| unsafe { lead((word, repr)) });
        let in_full = |a: u32, b: u32| {
            // SAFETY: as above.
            unsafe { order((words[a as usize], repr), (words[b as usize], repr), geometry) }
        };
        Ranks::by(words, leads, |a, b| match a.0.bits.cmp(&b.0.bits) {
            Ordering::Equal if !a.0.is_whole || !b.0.is_whole => in_full(a.1, b.1),
            order => order,
        })
    }

    /// `compare` is given keys with the places of their words.
    fn by<Key>(
        words: &[i64],
        keys: impl Iterator<Item = Key>,
        compare: impl Fn(&(Key, u32), &(Key, u32)) -> Ordering,
    ) -> Ranks {
        let mut keys: Vec<(Key, u32)> = keys.zip(0..).collect();
        keys.sort_unstable_by(&compare);
        let (mut distinct, mut of_each) = (Vec::new(), vec![0; words.len()]);
        for equals in keys.chunk_by(|a, b| compare(a, b).is_eq()) {
            equals.iter().for_each(|&(_, place)| of_each[place as usize] = distinct.len() as u32);
            distinct.push(words[equals[0].1 as usize]);
        }
        Ranks { distinct, of_each }
    }
}

/// How a value begins, so that most comparisons need not fetch it. A lesser value never has greater bits.
struct Lead {
    bits: [i64; 2],
    /// Two such leads are equal only if their values are.
    is_whole: bool,
}

/// No lead is below it.
const UNTOLD: Lead = Lead { bits: [NONE; 2], is_whole: false };

/// # Safety
/// The word must be one of its representation, and its objects alive.
unsafe fn lead((word, repr): Held) -> Lead {
    const GLYPH_BITS: u32 = 21;
    const GLYPHS_PER_WORD: usize = 3;
    // SAFETY: each arm below looks into the word only if its form is that of an object.
    let object = unsafe { Object::at(word) };
    let item = |place: usize| object.items().get(place).copied().unwrap_or(NONE);
    match &repr.form {
        _ if repr.is_plain() => Lead { bits: [word, 0], is_whole: true },
        _ if repr.may_be_none && word == NONE => UNTOLD,
        Form::Text => {
            let code = |place: usize| object.items().get(place).map_or(0, |glyph| glyph + 1);
            let packed =
                |first: usize| (first..first + GLYPHS_PER_WORD).fold(0, |all, at| all << GLYPH_BITS | code(at));
            Lead { bits: [packed(0), packed(GLYPHS_PER_WORD)], is_whole: object.len() <= 2 * GLYPHS_PER_WORD }
        }
        Form::List { item: each, .. } if each.is_plain() => Lead { bits: [item(0), item(1)], is_whole: false },
        Form::Record(fields) => match &**fields {
            [a, b, rest @ ..] if a.is_plain() && b.is_plain() => {
                Lead { bits: [item(0), item(1)], is_whole: rest.is_empty() }
            }
            // SAFETY: the fields of a live record are as its form says.
            [first, ..] => Lead { is_whole: false, ..unsafe { lead((item(0), first)) } },
            [] => UNTOLD,
        },
        _ => UNTOLD,
    }
}
