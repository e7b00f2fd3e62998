//! Strings that are cut, joined, reversed or spelt out by a list. Only the result is built.

use super::Lowering;
use super::interval::Interval;
use super::numbers::{Memory, Num};
use super::repr::{Form, PIECE_OF_A_GLYPH, Repr};
use super::routine::{Service, slot};
use super::symbol::{Data, Sym};
use crate::ir::{Expr, Op, Type};
use crate::value::{Scalar, Value};

/// Whether `join` of these just puts glyphs end to end.
pub fn is_a_spelling(items: &Expr, between: &Expr) -> bool {
    matches!(&items.ty, Type::List(item) if **item == Type::Glyph) && between.literal() == Some(&Value::None)
}

impl<'p> Lowering<'_, 'p> {
    pub(super) fn spelt_text(&mut self, glyphs: &'p Expr) -> Sym {
        let bottom = self.read_slot(slot::STACK_COUNT, Memory::Mutable, Interval::SIZES);
        self.each(glyphs, 24, &mut |this, glyph| {
            this.glyph_piece(glyph).into_iter().for_each(|word| this.push_word(word));
        });
        Sym::temporary(self.call(Service::Splice, &[bottom, Num::FALSE]), Form::Text)
    }

    pub(super) fn spliced_text(&mut self, text: &'p Expr) -> Sym {
        let (is_reversed, text) = match text.op() {
            Some((Op::Reverse, [inner])) => (true, inner),
            _ => (false, text),
        };
        let mut pieces = Vec::new();
        self.add_text_pieces(text, &mut pieces);
        let bottom = self.read_slot(slot::STACK_COUNT, Memory::Mutable, Interval::SIZES);
        pieces.into_iter().flatten().for_each(|word| self.push_word(word));
        Sym::temporary(self.call(Service::Splice, &[bottom, Num::constant(is_reversed.into())]), Form::Text)
    }

    /// Each is as `Service::Splice` takes it.
    fn add_text_pieces(&mut self, text: &'p Expr, pieces: &mut Vec<[Num; 3]>) {
        match text.op() {
            Some((Op::Concat, parts)) => parts.iter().for_each(|part| self.add_text_pieces(part, pieces)),
            Some((Op::Slice, [whole, first, last])) => {
                pieces.push([self.text_address(whole), self.int(first), self.int(last)]);
            }
            _ if text.ty == Type::Glyph => {
                let glyph = self.value(text);
                pieces.push(self.glyph_piece(glyph));
            }
            _ => pieces.push([self.text_address(text), 0.into(), i64::MAX.into()]),
        }
    }

    fn glyph_piece(&mut self, glyph: Sym) -> [Num; 3] {
        [PIECE_OF_A_GLYPH.into(), self.scalar(glyph, Scalar::Glyph), 0.into()]
    }

    /// It bails out on `none`.
    fn text_address(&mut self, text: &'p Expr) -> Num {
        let value = self.value(text);
        let value = self.present(value).into();
        let Some(object) = self.object(&value) else {
            self.give_up();
            return Num::FALSE;
        };
        self.word_as(Data::Object(object).into(), &Repr::from(Form::Text))
    }
}
