//! The algebra of sets, on a set in the state that fits one word. Every operand becomes a mask over that set's domain.

use std::rc::Rc;

use super::Lowering;
use super::flow::Slot;
use super::lanes::Lanes;
use super::numbers::Num;
use super::packed::{Packed, Shape};
use super::symbol::{Data, Sym};
use super::tables::Arguments;
use crate::ir::{Expr, FoldKind, Kind, Local, Op, Type};
use crate::value::Scalar;

/// What becomes of members that are outside the domain, and so have no bit.
#[derive(Clone, Copy, PartialEq)]
pub enum Outsiders {
    /// They cannot change the result.
    Dropped,
    /// There is a mask only if there can be none.
    Excluded,
    /// They would be an error, so the code bails out.
    Refused,
}

/// A set in the state whose bits the masks share.
#[derive(Clone)]
pub struct Domain {
    pub packed: Rc<Packed>,
    pub lanes: Lanes,
    /// The masks of the locals that name operands, as those of `a ^ b` do.
    named: Vec<(Local, Num)>,
}

fn algebra(set: &Expr) -> Option<(Op, &Expr, &Expr)> {
    let (op @ (Op::Union | Op::Intersect | Op::Difference), [a, b]) = set.op()? else { return None };
    Some((op, a, b))
}

/// Whether a set reads these locals, and any that it names itself, as nothing but whole operands.
fn are_only_operands(locals: &[Local], set: &Expr) -> bool {
    let reads_none = |part: &Expr| locals.iter().all(|local| !part.free.contains(local));
    match (algebra(set), &set.kind) {
        (Some((_, a, b)), _) => are_only_operands(locals, a) && are_only_operands(locals, b),
        (_, Kind::Let(inner, parts)) => {
            reads_none(&parts[0]) && are_only_operands(&[locals, &[*inner]].concat(), &parts[1])
        }
        (_, Kind::Local(_)) => true,
        _ => reads_none(set),
    }
}

impl<'p> Lowering<'_, 'p> {
    /// That of the first operand that is a set in the state of one word.
    pub(super) fn domain_in(&mut self, set: &'p Expr) -> Option<Domain> {
        if let Some((_, a, b)) = algebra(set) {
            return self.domain_in(a).or_else(|| self.domain_in(b));
        }
        let packed = self.packed_of(set)?;
        self.domain_of(packed)
    }

    pub(super) fn domain_of(&mut self, packed: Rc<Packed>) -> Option<Domain> {
        let is_narrow_set = matches!(packed.shape, Shape::Subset) && packed.word_count() == 1;
        is_narrow_set.then_some(())?;
        Some(Domain { lanes: self.lanes(&packed)?, packed, named: vec![] })
    }

    /// `None`, and no code, if some operand has no mask.
    pub(super) fn mask(&mut self, domain: &Domain, set: &'p Expr, outsiders: Outsiders) -> Option<Num> {
        let (mark, frame) = (self.code.mark(), self.frame.clone());
        let mask = match (algebra(set), &set.kind) {
            _ if set.is_fixed() => self.mask_of_operand(domain, set, outsiders),
            (Some((op, a, b)), _) => self.combined_masks(domain, op, [a, b], outsiders),
            (_, Kind::If(parts)) => self.chosen_mask(domain, parts, outsiders),
            (_, Kind::Let(local, parts)) if !matches!(parts[0].ty, Type::Set(_)) => {
                let value = self.value(&parts[0]);
                self.bind(*local, value);
                self.mask(domain, &parts[1], outsiders)
            }
            (_, Kind::Let(local, parts)) if are_only_operands(&[*local], &parts[1]) => {
                self.mask(domain, &parts[0], outsiders).and_then(|mask| {
                    let mut inner = domain.clone();
                    inner.named.push((*local, mask));
                    self.mask(&inner, &parts[1], outsiders)
                })
            }
            (_, Kind::Local(local)) if let Some(named) = domain.named.iter().find(|named| named.0 == *local) => {
                Some(named.1)
            }
            _ => self.mask_of_operand(domain, set, outsiders),
        };
        if mask.is_none() {
            self.cut_back(mark);
            self.frame = frame;
        }
        mask
    }

    /// Whether two sets are equal, if both have masks over one domain.
    pub(super) fn are_masks_equal(&mut self, a: &'p Expr, b: &'p Expr) -> Option<Num> {
        let domain = self.domain_in(a).filter(|domain| self.stays_inside(domain, a) && self.stays_inside(domain, b))?;
        let (a, b) = (self.mask(&domain, a, Outsiders::Dropped)?, self.mask(&domain, b, Outsiders::Dropped)?);
        Some(self.code.eq(a, b))
    }

    fn combined_masks(&mut self, domain: &Domain, op: Op, [a, b]: [&'p Expr; 2], outsiders: Outsiders) -> Option<Num> {
        let [a, b] = if op == Op::Intersect && self.stays_inside(domain, b) { [b, a] } else { [a, b] };
        let first = self.mask(domain, a, outsiders)?;
        let second = self.mask(domain, b, if op == Op::Union { outsiders } else { Outsiders::Dropped })?;
        Some(match op {
            Op::Union => self.code.or(first, second),
            Op::Intersect => self.code.and(first, second),
            _ => {
                let others = self.code.xor(second, (-1).into());
                self.code.and(first, others)
            }
        })
    }

    fn chosen_mask(&mut self, domain: &Domain, parts: &'p [Expr; 3], outsiders: Outsiders) -> Option<Num> {
        let (condition, mut have_masks) = (self.truth(&parts[0]), true);
        let chosen = self.branches(condition, &mut |this, holds| {
            let mask = this.mask(domain, &parts[if holds { 1 } else { 2 }], outsiders);
            have_masks &= mask.is_some();
            Sym::int(mask.unwrap_or(Num::FALSE))
        });
        have_masks.then(|| self.scalar(chosen, Scalar::Int))
    }

    /// Whether its form shows that it has no outsiders.
    fn stays_inside(&self, domain: &Domain, set: &Expr) -> bool {
        match algebra(set) {
            Some((Op::Union, a, b)) => self.stays_inside(domain, a) && self.stays_inside(domain, b),
            Some((Op::Intersect, a, b)) => self.stays_inside(domain, a) || self.stays_inside(domain, b),
            Some((_, a, _)) => self.stays_inside(domain, a),
            None => self.packed_alike(domain, set).is_some(),
        }
    }

    /// The variable, if the expression is a set in the state whose members have the same bits.
    fn packed_alike(&self, domain: &Domain, set: &Expr) -> Option<Rc<Packed>> {
        let (own, other) = (&domain.packed, self.packed_of(set)?);
        let are_domains_alike = own.index == other.index
            || own.keys_constant.is_some() && own.keys_constant == other.keys_constant
            || matches!(own.codes.set.data, Data::Range(..)) && own.codes.set == other.codes.set;
        (are_domains_alike && matches!(other.shape, Shape::Subset) && other.word_count() == 1).then_some(other)
    }

    fn mask_of_operand(&mut self, domain: &Domain, set: &'p Expr, outsiders: Outsiders) -> Option<Num> {
        if let Some(alike) = self.packed_alike(domain, set) {
            return Some(self.packed_word(&alike, 0.into()));
        }
        if set.is_fixed() {
            return self.flags_of_constant(&domain.packed, domain.lanes, set, outsiders != Outsiders::Dropped);
        }
        // A set of cells may be as large as the grid, and is then sooner combined a word at a time.
        let is_written_out = matches!(set.op(), Some((Op::MakeSet, _)));
        if outsiders == Outsiders::Excluded || set.ty == Type::set(Type::Cell) && !is_written_out {
            return None;
        }
        if let Some((Op::Range, [low, high])) = set.op() {
            return self.mask_of_range(domain, [low, high], outsiders);
        }
        let work = &mut |this: &mut Self| Sym::from(Data::Bits(this.mask_by_members(domain, set, outsiders)));
        let arguments = Arguments::of(&[set], None).filter(|_| self.may_table() && !is_written_out);
        let site = std::ptr::from_ref(set).wrapping_byte_add(6);
        let tabled = arguments.and_then(|arguments| self.looked_up(site, &arguments, work));
        let mask = tabled.unwrap_or_else(|| work(self));
        self.small_cells(&mask)
    }

    fn mask_by_members(&mut self, domain: &Domain, set: &'p Expr, outsiders: Outsiders) -> Num {
        let mask = self.accumulate(Sym::int(0.into()), |this, slot| {
            let add = &mut |this: &mut Self, member| this.add_to_mask(domain, slot, member, outsiders);
            // Members that come twice do no harm, so the set need not be made.
            match &set.kind {
                Kind::Op(Op::MakeSet, members) => {
                    for member in members {
                        let member = this.value(member);
                        add(this, member);
                    }
                }
                Kind::Fold(fold) if fold.kind == FoldKind::Set => this.each_kept(fold, 8, &mut |this, _| {
                    let member = this.value(&fold.body);
                    add(this, member);
                }),
                _ => this.each(set, 8, add),
            }
        });
        self.scalar(mask, Scalar::Int)
    }

    fn add_to_mask(&mut self, domain: &Domain, mask: Slot, member: Sym, outsiders: Outsiders) {
        self.bail_if(member.is_none);
        let found = self.encoded(&domain.packed.codes, &member);
        if outsiders != Outsiders::Dropped {
            self.bail_unless(found.is_inside);
        }
        let with_it = self.with_bit(self.read_number_in(mask), found.index, true, found.is_inside);
        self.frame.insert(mask, Sym::int(with_it));
    }

    /// `None` unless the domain is a range too.
    fn mask_of_range(&mut self, domain: &Domain, ends: [&'p Expr; 2], outsiders: Outsiders) -> Option<Num> {
        let Data::Range(kind, least, greatest) = domain.packed.codes.set.data else { return None };
        let [low, high] = ends.map(|end| {
            let end = self.value(end);
            self.scalar(end, kind)
        });
        let (first, last) = (self.code.max(low, least), self.code.min(high, greatest));
        if outsiders != Outsiders::Dropped {
            let is_empty = self.code.lt(high, low);
            let [is_low_kept, is_high_kept] = [self.code.eq(first, low), self.code.eq(last, high)];
            let is_whole = self.code.and(is_low_kept, is_high_kept);
            let has_no_outsiders = self.code.or(is_empty, is_whole);
            self.bail_unless(has_no_outsiders);
        }
        // Where the range is empty these are worthless, and a shift takes any amount.
        let [lowest, highest] = [first, last].map(|end| self.code.sub(end, least));
        let above_highest = self.code.sub(63.into(), highest);
        let from_lowest = self.code.shift_left((-1).into(), lowest);
        let up_to_highest = self.code.shift_right((-1).into(), above_highest);
        let (mask, has_members) = (self.code.and(from_lowest, up_to_highest), self.code.le(first, last));
        Some(self.code.select(has_members, mask, 0.into()))
    }
}
