//! A *slide* is a `while` that reads and changes nothing but the walker's cell. All the cells on its way have the same end.
//!
//! Where slides are long, a table has the end for each cell, so that sliding from every one is not quadratic.

use rustc_hash::FxHashMap;

use super::code::Width;
use super::flow::Slot;
use super::interval::Interval;
use super::loops::Rounds;
use super::numbers::{Memory, Num};
use super::symbol::{Data, Sym};
use super::{Lowering, Site};
use crate::ir::{Expr, Local, Needs, Place, Stmt, each_stmt};
use crate::value::Value;

const MOST_ENTRIES_IN_ALL: i64 = 1 << 25;

#[derive(Default)]
pub struct Slides {
    /// For a loop and the values of its locals. An entry is one more than the number of the end, or 0.
    tables: FxHashMap<(Site, Vec<Value>), Num>,
    pub could_share: bool,
}

/// The locals that a loop is given, if it is a slide.
fn locals_of_slide(condition: &Expr, body: &[Stmt]) -> Option<Vec<Local>> {
    let (mut parts, mut own, mut only_moves) = (vec![condition], Vec::new(), true);
    each_stmt(body, &mut |stmt| {
        parts.push(stmt.expr());
        match stmt {
            Stmt::Let(local, _) => own.push(*local),
            Stmt::Assign(Place::Pos, ..) | Stmt::If(..) | Stmt::Require(..) => {}
            _ => only_moves = false,
        }
    });
    let reads_more = parts.iter().any(|part| part.needs.any_of(Needs::STATE.without(Needs::POS)));
    let given = parts.iter().flat_map(|part| &part.free).filter(|local| !own.contains(local));
    (only_moves && !reads_more).then(|| given.copied().collect())
}

impl<'p> Lowering<'_, 'p> {
    /// The address of the loop's table, if it is to have one.
    pub(super) fn table_of_ends(&mut self, condition: &'p Expr, body: &'p [Stmt]) -> Option<Num> {
        let is_walking = self.attempt.is_some() && self.program.rules.start.is_some();
        let locals = locals_of_slide(condition, body).filter(|_| is_walking)?;
        let values = locals.into_iter().map(|local| self.known(&self.local(local))).collect::<Option<Vec<_>>>()?;
        self.slides.could_share = true;
        if !self.inputs.specialisation.shares_ends {
            return None;
        }
        let (key, cells) = ((std::ptr::from_ref(condition), values), self.grid_size().known()?);
        if !self.slides.tables.contains_key(&key) {
            let has_room = cells * (self.slides.tables.len() as i64 + 1) <= MOST_ENTRIES_IN_ALL;
            let table = has_room.then(|| self.blank_table(cells as usize / 2 + 1))?;
            self.slides.tables.insert(key.clone(), table);
        }
        Some(self.slides.tables[&key])
    }

    /// Slides until the end is known, and then goes the same way again to note it.
    pub(super) fn slide(&mut self, condition: &'p Expr, body: &'p [Stmt], ends: Num) {
        let start = self.read(Slot::Pos);
        self.repeat(condition, Rounds::Any, &mut |this, exit| {
            let here = this.number_of_pos();
            let entry = this.code.load(ends, here, Width::Half, Memory::Mutable, Interval::SIZES);
            let is_known = this.code.ne(entry, 0.into());
            this.when(is_known, &mut |this| {
                let (number, sides) = (this.code.sub(entry, 1.into()).within(Interval::SIZES), this.sides());
                let end = this.cell_at(number, sides);
                let end = this.tagged(end, true);
                this.frame.insert(Slot::Pos, Data::Cell(end).into());
                this.arrive(exit, Sym::UNREACHED);
            });
            this.round_of_while(condition, body, exit);
        });
        if !self.code.is_reached() {
            return;
        }
        let (end, number) = (self.read(Slot::Pos), self.number_of_pos());
        let entry = self.code.add(number, 1.into());
        self.frame.insert(Slot::Pos, start);
        self.repeat(std::ptr::from_ref(condition).wrapping_byte_add(4), Rounds::Any, &mut |this, exit| {
            let here = this.number_of_pos();
            let before = this.code.load(ends, here, Width::Half, Memory::Mutable, Interval::SIZES);
            let was_known = this.code.ne(before, 0.into());
            this.arrive_if(was_known, exit, Sym::UNREACHED);
            this.code.store(ends, here, Width::Half, entry);
            this.round_of_while(condition, body, exit);
        });
        self.frame.insert(Slot::Pos, end);
    }

    fn number_of_pos(&mut self) -> Num {
        let pos = self.cell(self.read(Slot::Pos));
        self.locate(pos).index
    }
}
