//! Look-ups in small collections that are known while compiling, each turned into a table with a place for every key.

use super::Lowering;
use super::interval::Interval;
use super::lookup::Found;
use super::numbers::Num;
use super::symbol::{Data, Sym};
use crate::ir::Type;
use crate::value::{Cell, Map, Value};

const MOST_KEYS: i64 = 256;
/// The offsets of one step or none, along a row and along a column.
const NEAR: Interval = Interval::new(-1, 1);
const BITS_PER_OFFSET: i64 = 4;

impl Lowering<'_, '_> {
    /// A member's place in a set of such offsets, as `orthogonal` is. The table is one word.
    pub(super) fn find_among_offsets(&mut self, set: &Value, member: &Sym) -> Option<Found> {
        let Data::Cell([layer, row, col]) = member.data else { return None };
        if set.size() <= 2 || layer.known() != Some(0) {
            return None;
        }
        // An entry is one more than the place, so that 0 is an offset that is not there.
        let mut table = 0;
        for (entry, other) in (1..).zip(set.members()) {
            let Cell { layer: 0, row: row @ -1..=1, col: col @ -1..=1 } = other.cell()? else { return None };
            table |= entry << (BITS_PER_OFFSET * i64::from(3 * row + col + 4));
        }
        let mut is_near = self.code.not(member.is_none);
        for coordinate in [row, col] {
            let is_this_near = self.code.is_within(coordinate, NEAR);
            is_near = self.code.and(is_near, is_this_near);
        }
        let before = self.code.mul(row, 3.into());
        let key = self.code.add(before, col);
        let key = self.code.add(key, 4.into());
        let shift = self.code.mul(key, BITS_PER_OFFSET.into());
        let shifted = self.code.shift_right(Num::constant(table), shift);
        let entry = self.code.and(shifted, ((1 << BITS_PER_OFFSET) - 1).into());
        let entry = self.code.select(is_near, entry, 0.into());
        let is_inside = self.code.ne(entry, 0.into());
        Some(Found {
            is_inside,
            index: self.code.sub(entry, is_inside).within(Interval::new(0, set.size() as i64 - 1)),
        })
    }

    /// The value of a map at a key that can have few values, such as a glyph of the grid.
    pub(super) fn look_up_in_place(&mut self, map: &Sym, key: &Sym) -> Option<Sym> {
        let (&Data::Scalar(kind, number), Some(Value::Map(map))) = (&key.data, self.known(map)) else { return None };
        let Map::Pairs(pairs) = &*map else { return None };
        let is_plain = |value: &Value| value.scalar().is_some() || value.cell().is_some();
        if number.bounds.size()? > MOST_KEYS || pairs.is_empty() || !pairs.iter().all(|(_, value)| is_plain(value)) {
            return None;
        }
        let keys = number.bounds.low..=number.bounds.high;
        let values: Vec<Value> = keys.map(|key| map.get(&kind.value(key))).collect();
        let table = self.literal(values.into(), &Type::Any);
        let table = self.object(&table)?;
        let place = self.code.sub(number, number.bounds.low.into());
        self.list_item(&table, place)
    }
}
