//! The codes of a domain's members.

use rustc_hash::FxHashMap;

use super::Lowering;
use super::code::Reg;
use super::interval::Interval;
use super::lookup::Found;
use super::numbers::Num;
use super::repr::{Form, LENGTH, SET_MEMBERS};
use super::symbol::{Data, Object, Sym};
use crate::ir::Type;
use crate::value::Scalar;

/// A set whose members are numbered in ascending order: a domain, or the keys of a table.
#[derive(Clone)]
pub struct Codes {
    pub set: Sym,
    pub ty: Type,
    /// It is `cells`, so a member's number is its place on the grid.
    pub is_grid: bool,
}

/// The members that were taken from a constant set by their codes, so that those need not be looked up again.
#[derive(Default)]
pub struct Numbering(FxHashMap<MemberKey, (usize, Num)>);

/// The register and the offset of each coordinate.
type MemberKey = [(Option<Reg>, i64); 3];

impl Numbering {
    fn key(member: &Data) -> Option<MemberKey> {
        let numbers = match *member {
            Data::Scalar(_, number) => [number; 3],
            Data::Cell(cell) => cell,
            Data::Object(Object { address, is_constant: true, .. }) => [address; 3],
            _ => return None,
        };
        numbers[2].reg.map(|_| numbers.map(|number| (number.reg, number.offset)))
    }

    /// `set` is a place in `Inputs::fixed`.
    pub fn note(&mut self, member: &Sym, set: usize, code: Num) {
        let key = Self::key(&member.data).filter(|_| member.is_none == Num::FALSE);
        self.0.extend(key.map(|key| (key, (set, code))));
    }

    /// The set and the code.
    pub fn find(&self, member: &Data) -> Option<(usize, Num)> {
        self.0.get(&Self::key(member)?).copied()
    }
}

impl Lowering<'_, '_> {
    pub(super) fn domain_codes(&mut self, index: usize) -> Codes {
        let domain = self.program.rules.variables[index].domain.as_ref();
        let ty = domain.and_then(|domain| domain.ty.member()).unwrap_or(Type::Int);
        let set = match domain {
            Some(domain) => self.value(domain),
            None => Data::Range(Scalar::Int, i64::MIN.into(), i64::MAX.into()).into(),
        };
        Codes { set, ty, is_grid: domain.is_some_and(|domain| self.program.is_the_grid(domain)) }
    }

    /// The member with this code.
    pub(super) fn decoded(&mut self, codes: &Codes, code: Num) -> Sym {
        if let Data::Range(kind, low, _) = codes.set.data {
            return Data::Scalar(kind, self.code.add(code, low)).into();
        }
        if codes.is_grid {
            let (size, sides) = (self.grid_size(), self.sides());
            let is_code = self.code.is_index(code, size);
            self.check_state(is_code);
            let cell = self.cell_at(code.within(Interval::SIZES), sides);
            return Data::Cell(self.tagged(cell, true)).into();
        }
        if let (Some(known), Some(code)) = (self.known(&codes.set), code.known())
            && let Some(member) = known.members().nth(code as usize)
        {
            return self.literal(member, &codes.ty);
        }
        let Some(listing) = self.listing(&codes.set) else { return self.give_up() };
        let Form::Set { member, .. } = &*listing.form else { return self.give_up() };
        let count = match self.known(&codes.set) {
            Some(known) => (known.size() as i64).into(),
            None => self.header(&listing, LENGTH, Interval::SIZES),
        };
        let is_code = self.code.is_index(code, count);
        // Only a state that was made up has another code, and for that any member will do.
        let has_members = self.code.lt(0.into(), count);
        self.bail_unless(has_members);
        let code = if self.is_whole_search { code } else { self.code.select(is_code, code, 0.into()) };
        let word = self.code.add(code, SET_MEMBERS.into());
        let member = self.item(&listing, word, member);
        if let Data::Fixed(set) = codes.set.data {
            self.numbering.note(&member, set, code.within(Interval::new(0, (count.bounds.high - 1).max(0))));
        }
        member
    }

    pub(super) fn encoded(&mut self, codes: &Codes, member: &Sym) -> Found {
        let member = self.unboxed(member.clone(), &codes.ty);
        if let (true, &Data::Cell(cell)) = (codes.is_grid, &member.data) {
            let located = self.locate(cell);
            return Found { is_inside: self.code.select(member.is_none, Num::FALSE, located.is_inside), ..located };
        }
        if let Some((set, code)) = self.numbering.find(&member.data)
            && codes.set.data == Data::Fixed(set)
        {
            let index = self.code.select(member.is_none, 0.into(), code);
            return Found { is_inside: self.code.not(member.is_none), index };
        }
        if let (Some(known), Some(member)) = (self.known(&codes.set), self.known(&member))
            && !matches!(codes.set.data, Data::Range(..))
        {
            let place = known.members().position(|other| other == member);
            return Found { is_inside: i64::from(place.is_some()).into(), index: (place.unwrap_or(0) as i64).into() };
        }
        if let Some(found) = self.find_unboxed(&codes.set, &member) {
            return found;
        }
        let Some(listing) = self.listing(&codes.set) else { return Found { is_inside: Num::FALSE, index: Num::FALSE } };
        let member = match member.data {
            Data::Range(kind, low, high) => Sym { is_none: member.is_none, ..self.listed_range(kind, low, high) },
            _ => member,
        };
        self.find(&listing, &member).unwrap_or_else(|| {
            self.give_up();
            Found { is_inside: Num::FALSE, index: Num::FALSE }
        })
    }
}
