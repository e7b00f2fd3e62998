//! Batch code for look-ups in constants, and for the subsets and tables that a state holds.

use super::code::Binary;
use super::numbers::Num;
use super::step::Compiler;
use super::symbol::Symbol;
use crate::analysis::TableKeys;
use crate::compile::layout::{Form, Slot};
use crate::ir::Op;
use crate::value::{Map, Set, Value};

/// With more chunks, choosing among them in every lane costs more than the tree interpreter does.
const MOST_CHUNKS: usize = 32;

impl Compiler<'_, '_> {
    pub fn on_collection(&mut self, op: Op, operands: &[Symbol]) -> Option<Symbol> {
        if operands.iter().any(|operand| operand.parts().len() > MOST_CHUNKS) {
            return None;
        }
        let is_subset = |variable: &usize| matches!(self.layout.variables[*variable].form, Form::Subset);
        match (op, operands) {
            (Op::In, [member, Symbol::Known(Value::Set(set)), torus @ ..]) => {
                let member = self.on_torus(member, torus, || set.iter())?;
                Some(Symbol::truth(match &**set {
                    Set::Range(_, low, high) => self.numbers.between(member.number()?, *low, *high),
                    Set::Items(items) => self.numbers.find(&member, items)?.0,
                    Set::Cells(cells) => {
                        let ((inside, index), table) = (
                            self.numbers.place_on(member.axes()?, cells.shape()),
                            self.numbers.share(&Value::Set(set.clone())),
                        );
                        let bit = self.numbers.gather(table, index, 0, 1);
                        self.numbers.and(inside, bit)
                    }
                }))
            }
            (Op::Index, [Symbol::Known(collection), key, torus @ ..]) => self.entry(collection, key, torus),
            (Op::In, [member, Symbol::Packed(variable, chunks), torus @ ..]) if is_subset(variable) => {
                let (is_member, code) = self.code_in(*variable, member, torus)?;
                let bit = self.item(*variable, chunks, code);
                Some(Symbol::truth(self.numbers.and(is_member, bit)))
            }
            (Op::With | Op::Without, [Symbol::Packed(variable, chunks), member, torus @ ..]) if is_subset(variable) => {
                let (is_member, code) = self.code_in(*variable, member, torus)?;
                self.numbers.bail_unless(is_member);
                Some(self.with_item(*variable, chunks, code, Num::constant((op == Op::With).into())))
            }
            (Op::Size, [Symbol::Packed(variable, chunks)]) if is_subset(variable) => {
                Some(Symbol::int(chunks.iter().fold(Num::FALSE, |size, &chunk| {
                    let ones = self.numbers.raw(Binary::CountOnes, chunk, Num::FALSE).within(0, 64);
                    self.numbers.checked(Binary::Add, size, ones)
                })))
            }
            (Op::Union | Op::Intersect, [Symbol::Known(_), packed @ Symbol::Packed(..)]) => {
                self.on_collection(op, &[packed.clone(), operands[0].clone()])
            }
            (Op::Union | Op::Intersect | Op::Difference, [packed @ Symbol::Packed(variable, chunks), other])
                if is_subset(variable) =>
            {
                let other = match other {
                    Symbol::Known(Value::Set(set))
                        if op != Op::Union && set.len() <= crate::limits::COLLECTION_ITEMS =>
                    {
                        Symbol::Known(
                            Set::from_iter(
                                set.iter()
                                    .filter(|member| self.layout.variables[*variable].domain.code(member).is_some()),
                            )
                            .into(),
                        )
                    }
                    _ => other.clone(),
                };
                let other = other.spread(packed, self.layout).filter(|other| other.is_like(packed))?;
                let bitwise = if op == Op::Union {
                    Binary::Or
                } else if op == Op::Intersect {
                    Binary::And
                } else {
                    Binary::AndNot
                };
                Some(packed.with_parts(
                    chunks.iter().zip(other.parts()).map(|(&a, &b)| self.numbers.raw(bitwise, a, b)).collect(),
                ))
            }
            (Op::Index, [Symbol::Packed(variable, chunks), key, torus @ ..]) => {
                let place = self.table_place(*variable, key, torus)?;
                let code = self.item(*variable, chunks, place);
                self.numbers.decode(code, &self.layout.variables[*variable].domain)
            }
            (Op::Update, [Symbol::Packed(variable, chunks), key, value, torus @ ..]) => {
                let place = self.table_place(*variable, key, torus)?;
                let (fits, code) = self.numbers.encode(value, &self.layout.variables[*variable].domain)?;
                self.numbers.bail_unless(fits);
                Some(self.with_item(*variable, chunks, place, code))
            }
            _ => None,
        }
    }

    /// On a torus, wraps a key. That is all there is to it if no key of the collection is off the grid.
    fn on_torus<I: Iterator<Item = Value>>(
        &mut self,
        key: &Symbol,
        torus: &[Symbol],
        keys: impl FnOnce() -> I,
    ) -> Option<Symbol> {
        let shape = self.layout.shape;
        if torus.is_empty() {
            return Some(key.clone());
        }
        let axes = key.axes().filter(|_| {
            shape.size() > 0 && keys().all(|key| key.cell().is_some_and(|cell| shape.index(cell).is_some()))
        })?;
        Some(Symbol::Cell(self.numbers.wrapped(axes, shape)).simplified())
    }

    fn entry(&mut self, collection: &Value, key: &Symbol, torus: &[Symbol]) -> Option<Symbol> {
        let key = self.on_torus(key, torus, || collection.members())?;
        let (is_there, value) = match collection {
            Value::List(items) => (
                self.numbers.between(key.number()?, 0, items.len() as i64 - 1),
                self.numbers.pick(items, key.number()?)?,
            ),
            Value::Map(map) => match &**map {
                Map::Field(field) => {
                    let ((inside, index), table) =
                        (self.numbers.place_on(key.axes()?, field.shape), self.numbers.share(collection));
                    let &mut (low, high) = self.extents.entry(table).or_insert_with(|| field.extent());
                    (inside, Symbol::Scalar(field.kind, self.numbers.gather(table, index, low, high)))
                }
                Map::Pairs(pairs) => {
                    let (keys, values): (Vec<Value>, Vec<Value>) = pairs.iter().cloned().unzip();
                    let (is_key, place) = self.numbers.find(&key, &keys)?;
                    (is_key, self.numbers.pick(&values, place)?)
                }
                Map::Cells(keys, values) => {
                    // No value but this stands for a missing one, so a lane that truly has it merely bails.
                    const MISSING: i64 = i64::MIN;
                    let numbers = values.iter().map(|value| {
                        if let Value::Int(number) = value {
                            Some(*number)
                        } else {
                            (*value == Value::None).then_some(MISSING)
                        }
                    });
                    let ((inside, index), numbers) =
                        (self.numbers.place_on(key.axes()?, keys.shape()), numbers.collect::<Option<Vec<i64>>>()?);
                    let low = numbers.iter().copied().filter(|&number| number != MISSING).min()?;
                    let number = self.numbers.look_up(numbers, index);
                    let is_there = self.numbers.less(Num::constant(MISSING), number);
                    (self.numbers.and(inside, is_there), Symbol::int(number.within(low, i64::MAX)))
                }
            },
            _ => return None,
        };
        self.numbers.bail_unless(is_there);
        Some(value)
    }

    fn code_in(&mut self, variable: usize, member: &Symbol, torus: &[Symbol]) -> Option<(Num, Num)> {
        let packing = &self.layout.variables[variable];
        let member =
            self.on_torus(member, torus, || (0..packing.items as u64).map(|code| packing.domain.member(code)))?;
        self.numbers.encode(&member, &packing.domain).filter(|_| packing.items > 0)
    }

    fn table_place(&mut self, variable: usize, key: &Symbol, torus: &[Symbol]) -> Option<Num> {
        let (is_key, place) = match &self.layout.variables[variable].form {
            Form::Table(TableKeys::Count(count @ 1..)) => {
                (self.numbers.between(key.number()?, 0, *count as i64 - 1), key.number()?.within(0, *count as i64 - 1))
            }
            Form::Table(TableKeys::Listed(keys)) if !keys.is_empty() => {
                let key = self.on_torus(key, torus, || keys.iter().cloned())?;
                self.numbers.find(&key, keys)?
            }
            _ => return None,
        };
        self.numbers.bail_unless(is_key);
        Some(place)
    }

    /// Which chunk holds an item, and how far up.
    fn locate(&mut self, variable: usize, place: Num) -> (Num, Num) {
        let packing = &self.layout.variables[variable];
        let (place, per_chunk) = (place.within(0, packing.items as i64 - 1), Num::constant(packing.per_chunk() as i64));
        let (chunk, within) =
            (self.numbers.divide(Binary::Div, place, per_chunk), self.numbers.divide(Binary::Mod, place, per_chunk));
        (chunk, self.numbers.raw(Binary::Mul, within, Num::constant(packing.item_bits.into())))
    }

    fn item_mask(&self, variable: usize) -> i64 {
        Slot { bits: self.layout.variables[variable].item_bits, ..Slot::default() }.mask() as i64
    }

    pub fn item(&mut self, variable: usize, chunks: &[Num], place: Num) -> Num {
        let ((chunk, shift), mask) = (self.locate(variable, place), self.item_mask(variable));
        let word = (1..chunks.len()).fold(chunks[0], |word, index| {
            let is_here = self.numbers.equal(chunk, Num::constant(index as i64));
            self.numbers.select(is_here, chunks[index], word)
        });
        let lowered = self.numbers.raw(Binary::Shr, word, shift);
        let item = self.numbers.raw(Binary::And, lowered, Num::constant(mask));
        if mask >= 0 { item.within(0, mask) } else { item }
    }

    fn with_item(&mut self, variable: usize, chunks: &[Num], place: Num, code: Num) -> Symbol {
        let ((chunk, shift), mask) = (self.locate(variable, place), self.item_mask(variable));
        let (hole, raised) =
            (self.numbers.raw(Binary::Shl, Num::constant(mask), shift), self.numbers.raw(Binary::Shl, code, shift));
        let changed = chunks.iter().zip(0..).map(|(&word, index)| {
            let is_here = self.numbers.equal(chunk, Num::constant(index));
            let cleared = if code.known() == Some(mask) { word } else { self.numbers.raw(Binary::AndNot, word, hole) };
            let filled = self.numbers.raw(Binary::Or, cleared, raised);
            self.numbers.select(is_here, filled, word)
        });
        Symbol::Packed(variable, changed.collect())
    }
}
