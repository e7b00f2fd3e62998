//! Tests of the members of a set in the state: in `any` and `all`, and in the guard of a move. What a test said of each
//! member is remembered, so that most states take no loop.
//!
//! A test is still worked out only for the members that a plain loop would have come to.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::choices::Guard;
use super::code::{Unary, Width};
use super::expr::weight;
use super::interval::Interval;
use super::members::Visit;
use super::numbers::{Memory, Num};
use super::packed::{Packed, Shape};
use super::routine::Case;
use super::symbol::{Data, Sym};
use super::tables::Arguments;
use super::{Lowering, Site};
use crate::ir::{Clock, Expr, Fold, FoldKind, Local};
use crate::value::Scalar;

/// Each case clears its tables.
const MOST_ENTRIES: i64 = 1 << 13;
const LEAST_WEIGHT: usize = if cfg!(test) { 2 } else { 8 };
/// An entry has the members that are known not to settle the answer, and then those that are known to.
const ENTRY_WORDS: i64 = 2;

/// The values that one argument of the body can have.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Extent {
    Between(i64, i64),
    Side(usize),
    UpToLatest,
}

/// Copies of a comprehension share a table if their arguments are alike.
#[derive(Default)]
pub struct Verdicts(FxHashMap<(Site, Vec<Extent>), Num>);

/// `None` if they are too many.
fn count_entries(extents: &[Extent], case: &Case) -> Option<i64> {
    let size = |extent: &Extent| match *extent {
        Extent::Between(low, high) => Interval::new(low, high).size(),
        Extent::Side(axis) => Some(case.shape.sides()[axis].into()),
        Extent::UpToLatest => case.search?.query.latest?.max(0).checked_add(1),
    };
    extents
        .iter()
        .try_fold(1i64, |count, extent| count.checked_mul(size(extent)?))
        .filter(|&count| count <= MOST_ENTRIES)
}

impl<'p> Lowering<'_, 'p> {
    /// Whether some member settles the answer. `None`, and no code, if the comprehension is not of this kind.
    pub(super) fn is_settled_by_verdicts(&mut self, fold: &'p Fold) -> Option<Num> {
        let parts: Vec<&Expr> = fold.filter.iter().chain([&fold.body]).collect();
        let (set, entry) = self.set_with_verdicts(fold.local, &fold.over, &parts)?;
        Some(self.judge_members(fold, &set, entry))
    }

    /// Goes through the members of such a set that pass a guard. Returns false, and adds no code, for any other set.
    pub(super) fn each_unless_refused(
        &mut self,
        local: Local,
        over: &'p Expr,
        (guard, wanted): Guard<'p>,
        visit: Visit<Self>,
    ) -> bool {
        let Some((set, entry)) = self.set_with_verdicts(local, over, &[guard]) else { return false };
        let refused = self.code.load(entry, 0.into(), Width::Word, Memory::Mutable, Interval::ALL);
        let members = self.packed_word(&set, 0.into());
        let open = self.without(members, refused);
        self.each_bit(over, 1.into(), &mut |_, _| open, &mut |this, code| {
            let member = this.decoded(&set.codes, code);
            this.bind(local, member.clone());
            let holds = this.is_as_wanted(guard, wanted);
            let fails = this.code.not(holds);
            this.set_bit(entry, code, true, fails);
            this.when(holds, &mut |this| visit(this, member.clone()));
        });
        true
    }

    /// The set, and the address of the entry for the tests' other arguments.
    fn set_with_verdicts(&mut self, member: Local, over: &Expr, tests: &[&'p Expr]) -> Option<(Rc<Packed>, Num)> {
        let is_small_set = |packed: &Rc<Packed>| matches!(packed.shape, Shape::Subset) && packed.word_count() == 1;
        let set = self.packed_of(over).filter(is_small_set)?;
        if self.code.is_seldom_run() || tests.iter().map(|test| weight(test)).sum::<usize>() < LEAST_WEIGHT {
            return None;
        }
        let arguments = Arguments::with_time(tests, Some(member))?;
        let (mark, frame) = (self.code.mark(), self.frame.clone());
        let entry = self.entry_of_verdicts(tests[0], &arguments);
        if entry.is_none() {
            self.cut_back(mark);
            self.frame = frame;
        }
        Some((set, entry?))
    }

    /// The address of the entry for the arguments as they are here.
    fn entry_of_verdicts(&mut self, site: Site, arguments: &Arguments<'p>) -> Option<Num> {
        let digits = self.extents_of(arguments)?;
        let extents: Vec<Extent> = digits.iter().map(|&(_, extent)| extent).collect();
        let counted = extents.clone();
        if self.assumed(move |case| count_entries(&counted, case).is_some().into()) == 0 {
            return None;
        }
        let mut place = Num::constant(0);
        for (number, extent) in digits {
            let (own, size) = match extent {
                Extent::Between(low, high) => (self.code.sub(number, low.into()), (high - low + 1).into()),
                Extent::Side(axis) => (number, self.sides()[axis]),
                Extent::UpToLatest => {
                    let latest = self.latest()?;
                    let is_in_time = self.code.is_between(number, 0.into(), latest);
                    self.bail_unless(is_in_time);
                    (number, self.code.add(latest, 1.into()))
                }
            };
            let higher = self.code.mul(place, size);
            place = self.code.add(higher, own);
        }
        let key = (site, extents.clone());
        if !self.verdicts.0.contains_key(&key) {
            let table =
                self.blank_table_of_case(move |case| Some((count_entries(&extents, case)? * ENTRY_WORDS) as usize));
            self.verdicts.0.insert(key.clone(), table);
        }
        let first_word = self.code.mul(place, ENTRY_WORDS.into());
        Some(self.code.word_address(self.verdicts.0[&key], first_word))
    }

    fn extents_of(&mut self, arguments: &Arguments<'p>) -> Option<Vec<(Num, Extent)>> {
        let extent = |number: Num| match number.axis {
            Some(axis) if number.known().is_none() => Extent::Side(axis.into()),
            _ => Extent::Between(number.bounds.low, number.bounds.high),
        };
        let mut digits = Vec::new();
        for (Sym { is_none, data }, _) in self.values_of(arguments)? {
            if is_none.known() != Some(0) {
                return None;
            }
            match data {
                Data::Scalar(kind, number) => digits.extend([(kind as i64).into(), number].map(|it| (it, extent(it)))),
                Data::Cell(cell) => digits.extend(cell.map(|coordinate| (coordinate, extent(coordinate)))),
                _ => return None,
            }
        }
        if arguments.reads_time {
            digits.push((self.clocks[Clock::Time as usize], Extent::UpToLatest));
        }
        Some(digits)
    }

    fn judge_members(&mut self, fold: &'p Fold, set: &Packed, entry: Num) -> Num {
        let members = self.packed_word(set, 0.into());
        let (head, judge, done) = (self.code.label(), self.code.cold_label(), self.code.label());
        self.code.place(head);
        let [idle, settling] =
            [0, 1].map(|word| self.code.load(entry, word.into(), Width::Word, Memory::Mutable, Interval::ALL));
        let open = self.without(members, idle);
        let negated = self.code.sub(0.into(), open);
        let first = self.code.and(open, negated);
        let unjudged = self.without(first, settling);
        let has_open = self.code.ne(open, 0.into());
        let is_settled = self.code.var_from(has_open);
        self.code.branch(unjudged, true, judge);
        self.code.jump(done);

        self.code.place(judge);
        let frame = self.frame.clone();
        self.code.set_seldom_run(true);
        self.nesting += 1;
        let code = self.code.unary(Unary::TrailingZeros, unjudged);
        let member = self.decoded(&set.codes, code);
        self.bind(fold.local, member);
        let settles = self.verdict(fold);
        let before = self.code.select(settles, settling, idle);
        let after = self.code.or(before, unjudged);
        self.code.store(entry, settles, Width::Word, after);
        self.code.repeat(head);
        self.nesting -= 1;
        self.code.set_seldom_run(false);

        self.code.place(done);
        self.frame = frame;
        self.code.get(is_settled, Interval::TRUTH)
    }

    /// Whether the member that is bound settles the answer.
    fn verdict(&mut self, fold: &'p Fold) -> Num {
        let is_kept = fold.filter.as_ref().map_or(Num::TRUE, |filter| self.truth(filter));
        let settles = self.branches(is_kept, &mut |this, is_kept| {
            Sym::truth(if is_kept { this.is_as_wanted(&fold.body, fold.kind == FoldKind::Any) } else { Num::FALSE })
        });
        self.scalar(settles, Scalar::Bool)
    }

    fn without(&mut self, bits: Num, others: Num) -> Num {
        let rest = self.code.xor(others, (-1).into());
        self.code.and(bits, rest)
    }
}
