//! The constants and the sizes of a case: compiled in where they stay the same, and otherwise read from the environment.

use std::any::{Any, TypeId};
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Lowering;
use super::code::{ENVIRONMENT, Reg};
use super::division::Reciprocal;
use super::interval::Interval;
use super::narrow::with_narrow_rows;
use super::numbers::{Memory, Num};
use super::repr::{Form, Repr};
use super::routine::{Assumption, Case, Input, Known, Premise, Searched, slot};
use super::symbol::{Data, Object, Sym};
use crate::ir::{self, ConstId, Item, MapRead, Needs, Op, Program, Type};
use crate::value::{Set, Value};

/// What differs between the runs of a routine. All else is compiled in.
pub struct Specialisation<'a> {
    pub input_varies: bool,
    pub case_varies: bool,
    pub params_vary: bool,
    /// The search is long enough to pay for much code.
    pub is_large: bool,
    /// The search may well be over sooner than much code is compiled.
    pub is_brief: bool,
    /// It has few states at hand at a time, so its tests are best made by branches.
    pub is_thin: bool,
    /// Its loops are long enough to pay for tables of where they end.
    pub shares_ends: bool,
    /// For each constant that varies, what holds every value that it has had. Lowering adds to it.
    pub seen: &'a mut FxHashMap<ConstId, Repr>,
    /// How a large value is held, if another routine has laid it out. That spares going through it.
    pub laid_out: &'a dyn Fn(&Value) -> Option<Repr>,
}

/// A string or a collection that no search changes.
pub struct Fixed {
    /// Its value in the case at hand.
    pub value: Value,
    pub ty: Type,
    /// The constant that it is, if that varies.
    pub varies_as: Option<ConstId>,
    repr: Option<Repr>,
    addresses: Vec<(Repr, Num)>,
}

pub struct Inputs<'a> {
    pub specialisation: Specialisation<'a>,
    pub slots: usize,
    pub filled: Vec<(usize, Input)>,
    pub known: Vec<Known>,
    pub assumptions: Vec<Assumption>,
    /// Those that capture nothing, and so need be made only once.
    assumed: FxHashSet<TypeId>,
    pub premises: Vec<(ConstId, Premise)>,
    pub fixed: Vec<Fixed>,
    pub is_general: bool,
    /// `None` for one that is unavailable.
    constants: FxHashMap<ConstId, Option<Sym>>,
    /// For each number that is read from the environment, its slot and its value in the case at hand.
    numbers: FxHashMap<Reg, (usize, i64)>,
    reciprocals: FxHashMap<(Reg, i64, Reciprocal), Num>,
    sides: Option<[Num; 3]>,
}

impl<'a> Inputs<'a> {
    pub fn new(specialisation: Specialisation<'a>) -> Self {
        let (constants, numbers, reciprocals) = Default::default();
        Inputs {
            specialisation,
            slots: slot::FIRST_FREE,
            filled: vec![],
            known: vec![],
            assumptions: vec![],
            assumed: FxHashSet::default(),
            premises: vec![],
            fixed: vec![],
            is_general: false,
            constants,
            numbers,
            reciprocals,
            sides: None,
        }
    }

    /// The first of `count` new words of the environment.
    pub fn reserve(&mut self, count: usize) -> usize {
        self.slots += count;
        self.slots - count
    }

    fn fill(&mut self, input: Input) -> usize {
        let slot = self.reserve(1);
        self.filled.push((slot, input));
        slot
    }

    fn fill_known(&mut self, value: Value, repr: Repr) -> usize {
        let slot = self.reserve(1);
        self.known.push(Known { slot, value, repr });
        slot
    }

    pub fn fix(&mut self, value: Value, ty: &Type, varies_as: Option<ConstId>) -> usize {
        let is_same = |fixed: &Fixed| fixed.varies_as == varies_as && fixed.value.is_same_object(&value);
        self.fixed.iter().rposition(is_same).unwrap_or_else(|| {
            self.fixed.push(Fixed { value, ty: ty.clone(), varies_as, repr: None, addresses: vec![] });
            self.fixed.len() - 1
        })
    }

    fn varies(&self, needs: Needs) -> bool {
        let Specialisation { input_varies, case_varies, params_vary, .. } = self.specialisation;
        input_varies && needs.items_read > 0
            || case_varies && needs.any_of(Needs::CASE)
            || params_vary && needs.any_of(Needs::PARAM)
    }
}

/// Whether a constant is a list that is written out, or is read with a plain number for its count.
fn has_stated_length(program: &Program, id: ConstId) -> bool {
    if let Some(definition) = &program.constants[id].definition {
        return matches!(definition.op(), Some((Op::MakeList, _)));
    }
    let is_counted = |form: &ir::Form| matches!(form, ir::Form::Repeated(count, _) if count.literal().is_some());
    let mut items = program.input.iter().flat_map(|input| input.items());
    items.any(|item| matches!(item, Item::Field(own, field) if *own == id && is_counted(&field.form)))
}

impl Lowering<'_, '_> {
    /// A number that the routine is compiled for.
    pub(super) fn assumed(&mut self, of: impl Fn(&Case) -> i64 + Send + Sync + 'static) -> i64 {
        let number = of(&self.case);
        if size_of_val(&of) > 0 || self.inputs.assumed.insert(of.type_id()) {
            self.inputs.assumptions.push(Box::new(move |case| of(case) == number));
        }
        number
    }

    pub(super) fn assumed_of_search(&mut self, of: impl Fn(Searched) -> i64 + Send + Sync + 'static) -> i64 {
        self.assumed(move |case| case.search.map_or(0, &of))
    }

    /// A number that may differ between cases. `None` if `of` gives none for this one.
    fn given(&mut self, varies: bool, of: impl Fn(&Case) -> Option<i64> + Send + Sync + 'static) -> Option<Num> {
        self.given_down_to(0, varies, of)
    }

    /// As `given`, where some case is likely to have as little as `least`.
    fn given_down_to(
        &mut self,
        least: i64,
        varies: bool,
        of: impl Fn(&Case) -> Option<i64> + Send + Sync + 'static,
    ) -> Option<Num> {
        let number = of(&self.case)?;
        self.inputs.is_general |= varies;
        let exact = Interval::exactly(number);
        let bounds = if varies { exact.rounded().hull(Interval::exactly(least)) } else { exact };
        let slot = self
            .inputs
            .fill(Input::Number(Box::new(move |case, _| of(case).filter(|&number| bounds.contains(number)))));
        Some(self.read_number(slot, number, bounds))
    }

    /// The code gives up where `of` gives no number.
    pub(super) fn given_of_case(&mut self, of: impl Fn(&Case) -> Option<i64> + Copy + Send + Sync + 'static) -> Num {
        let Specialisation { input_varies, case_varies, params_vary, .. } = self.inputs.specialisation;
        self.given(input_varies || case_varies || params_vary, of).unwrap_or_else(|| {
            self.assumed(move |case| of(case).is_some().into());
            self.give_up();
            Num::FALSE
        })
    }

    pub(super) fn given_of_search(&mut self, of: impl Fn(Searched) -> i64 + Copy + Send + Sync + 'static) -> Num {
        self.given_of_case(move |case| case.search.map(of))
    }

    /// Any word that is worked out once for each case.
    pub(super) fn word_of_case(&mut self, of: impl Fn(&Case) -> Option<i64> + Send + Sync + 'static) -> Num {
        let slot = self.inputs.fill(Input::Number(Box::new(move |case, _| of(case))));
        self.read_slot(slot, Memory::Header, Interval::ALL)
    }

    /// The address of so many words, which are 0 when a search begins.
    pub(super) fn blank_table(&mut self, words: usize) -> Num {
        self.blank_table_of_case(move |_| Some(words))
    }

    pub(super) fn blank_table_of_case(
        &mut self,
        words: impl Fn(&Case) -> Option<usize> + Send + Sync + 'static,
    ) -> Num {
        let slot = self.inputs.fill(Input::Blank(Box::new(words)));
        self.read_slot(slot, Memory::Header, Interval::ALL)
    }

    /// Whether the routine is for one long search.
    pub(super) fn is_tailored(&self) -> bool {
        let Specialisation { input_varies, case_varies, params_vary, is_large, .. } = self.inputs.specialisation;
        is_large && !(input_varies || case_varies || params_vary)
    }

    fn read_number(&mut self, slot: usize, current: i64, bounds: Interval) -> Num {
        let number = self.read_slot(slot, Memory::Header, bounds);
        self.inputs.numbers.extend(number.reg.map(|reg| (reg, (slot, current))));
        number
    }

    /// `None` unless the divisor is a number of the case, and small and positive.
    pub(super) fn given_reciprocal(&mut self, divisor: Num, part: Reciprocal) -> Option<Num> {
        let &(slot, current) = self.inputs.numbers.get(&divisor.reg?)?;
        let key = (divisor.reg?, divisor.offset, part);
        if let Some(&known) = self.inputs.reciprocals.get(&key) {
            return Some(known);
        }
        let of = move |number: i64| {
            let divisor = number.checked_add(divisor.offset)?;
            (divisor > 0 && Interval::SMALL.contains(divisor)).then(|| part.of(divisor))
        };
        of(current)?;
        let slot = self.inputs.fill(Input::Number(Box::new(move |_, words| of(words[slot]))));
        let factor = self.read_slot(slot, Memory::Header, Interval::ALL);
        self.inputs.reciprocals.insert(key, factor);
        Some(factor)
    }

    fn does_grid_vary(&self) -> bool {
        self.program.grid.as_ref().is_some_and(|grid| self.inputs.varies(self.program.constants[grid.cells].needs))
    }

    /// Whether the spec reads the grid with a plain number for this side.
    fn is_side_stated(&self, axis: usize) -> bool {
        let is_stated = |map: &MapRead| {
            let side = map.size.iter().rev().nth(2 - axis);
            map.is_grid && side.is_some_and(|side| side.literal().is_some())
        };
        let mut items = self.program.input.iter().flat_map(|input| &input.case);
        items.any(|item| matches!(item, Item::Map(map) if is_stated(map)))
    }

    /// The grid's layers, rows and columns.
    pub(super) fn sides(&mut self) -> [Num; 3] {
        if let Some(sides) = self.inputs.sides {
            return sides;
        }
        let sides = std::array::from_fn(|axis| {
            let varies = self.does_grid_vary() && (axis > 0 || self.geometry.is_layered) && !self.is_side_stated(axis);
            self.given(varies, move |case| Some(case.shape.sides()[axis].into())).unwrap_or(Num::FALSE)
        });
        *self.inputs.sides.insert(sides)
    }

    pub(super) fn constant(&mut self, id: ConstId, ty: &Type) -> Sym {
        if !self.inputs.constants.contains_key(&id) {
            let sym = self.first_use(id, ty);
            self.inputs.constants.insert(id, sym);
        }
        self.inputs.constants[&id].clone().unwrap_or_else(|| self.give_up())
    }

    fn first_use(&mut self, id: ConstId, ty: &Type) -> Option<Sym> {
        let Some(value) = self.case.instance.available(id).cloned() else {
            self.inputs.premises.push((id, Premise::Unavailable));
            return None;
        };
        let needs = self.program.constants[id].needs;
        if !self.inputs.varies(needs) {
            // What the spec alone fixes need not be tested in each case.
            if needs != Needs::NOTHING {
                self.inputs.premises.push((id, Premise::Is(value.clone())));
            }
            return Some(self.literal(value, ty));
        }
        if let Some(&Set::Range(kind, ..)) = value.set() {
            let written = self.program.constants[id].definition.as_ref().and_then(|definition| definition.op());
            let mut end = |is_high: bool| {
                let is_literal =
                    matches!(written, Some((Op::Range, ends)) if ends[is_high as usize].literal().is_some());
                // As in `0..n - 1`, when there are none.
                let least = if is_high { -1 } else { 0 };
                self.given_down_to(least, !is_literal, move |case| match case.instance.available(id)?.set()? {
                    &Set::Range(own, low, high) if own == kind => Some(if is_high { high } else { low }),
                    _ => None,
                })
            };
            return Some(Data::Range(kind, end(false)?, end(true)?).into());
        }
        let is_plain = matches!(value, Value::None | Value::Cell(_)) || value.scalar().is_some();
        let repr = is_plain.then(|| self.seen(id, Repr::of_value(&value, ty, self.geometry)));
        let Some(repr) = repr.filter(Repr::is_plain) else {
            // A collection's header is read on entry, ahead of any test for `none`, so a routine is for one or the other.
            let is_none = value == Value::None;
            self.inputs.premises.push((id, if is_none { Premise::Is(Value::None) } else { Premise::IsNotNone }));
            // It is laid out only if the code turns out to look into it.
            return Some(if is_none { Sym::NONE } else { Data::Fixed(self.inputs.fix(value, ty, Some(id))).into() });
        };
        let slot = self.inputs.fill(Input::Constant(id, repr.clone()));
        let word = match (value.number(), &repr.form) {
            (Some(current), &Form::Scalar(_, bounds)) if !repr.may_be_none => self.read_number(slot, current, bounds),
            _ => self.read_slot(slot, Memory::Header, Interval::ALL),
        };
        Some(self.unpacked(word, &repr, true))
    }

    /// One that holds this case's value of a constant, and those of the cases before.
    fn seen(&mut self, id: ConstId, current: Repr) -> Repr {
        let seen = self.inputs.specialisation.seen.entry(id).or_insert(Repr::NOTHING);
        *seen = seen.join(&current, self.geometry).widened(false, self.geometry);
        // Unless the spec states it, the length of a list that a case reads is seldom the same twice.
        if let Form::List { length, .. } = &mut seen.form
            && !has_stated_length(self.program, id)
        {
            *length = Interval::SIZES;
        }
        seen.clone()
    }

    pub(super) fn fixed_repr(&mut self, index: usize) -> Repr {
        let fixed = &self.inputs.fixed[index];
        if let Some(repr) = &fixed.repr {
            return repr.clone();
        }
        if fixed.varies_as.is_none()
            && let Some(repr) = (self.inputs.specialisation.laid_out)(&fixed.value)
        {
            return self.inputs.fixed[index].repr.insert(repr).clone();
        }
        let (tight, members) = (Repr::of_value(&fixed.value, &fixed.ty, self.geometry), fixed.value.size());
        let mut repr = tight.clone();
        if let Some(id) = fixed.varies_as {
            repr = self.seen(id, repr);
        } else if self.does_grid_vary() {
            repr = repr.for_any_grid(self.geometry);
        }
        let repr = with_narrow_rows(&repr, &tight, members);
        self.inputs.fixed[index].repr.insert(Repr { may_be_none: false, ..repr }).clone()
    }

    /// The value must fit `repr`.
    pub(super) fn fixed_address(&mut self, index: usize, repr: &Repr) -> Num {
        let fixed = &self.inputs.fixed[index];
        if let Some(&(_, address)) = fixed.addresses.iter().find(|(known, _)| repr.reads(known)) {
            return address;
        }
        let repr = Repr { may_be_none: false, form: repr.form.clone() };
        let (varies_as, value) = (fixed.varies_as, fixed.value.clone());
        // A known value is laid out just once, and its cells for this grid alone.
        if varies_as.is_none() && repr.depends_on_the_grid() {
            self.assumed(|case| case.shape.layers.into());
            self.assumed(|case| case.shape.rows.into());
            self.assumed(|case| case.shape.cols.into());
        }
        let slot = match varies_as {
            Some(id) => {
                // Laying it out refuses `none`.
                self.inputs.premises.retain(|(of, premise)| *of != id || !matches!(premise, Premise::IsNotNone));
                self.inputs.fill(Input::Constant(id, repr.clone()))
            }
            None => self.inputs.fill_known(value, repr.clone()),
        };
        let address = self.read_slot(slot, Memory::Header, Interval::ALL);
        self.inputs.fixed[index].addresses.push((repr, address));
        address
    }

    /// A short list of numbers is laid out in the environment itself, so that its address takes no register.
    fn lay_out_in_place(&mut self, index: usize, repr: &Repr) {
        const MOST_ITEMS: usize = 1 << 10;
        let Fixed { value: Value::List(items), addresses, .. } = &self.inputs.fixed[index] else { return };
        let Form::List { item, .. } = &repr.form else { return };
        let is_short = (1..=MOST_ITEMS).contains(&items.len()) && self.inputs.slots < 8 * MOST_ITEMS;
        if !addresses.is_empty() || !is_short || !matches!(item.form, Form::Scalar(..)) {
            return;
        }
        let items = items.clone();
        let first = self.inputs.fill_known(Value::Int(items.len() as i64), Repr::of_type(&Type::Int, self.geometry));
        for value in items.iter() {
            self.inputs.fill_known(value, (**item).clone());
        }
        let address = self.code.word_address(Num::of(ENVIRONMENT, Interval::ALL), (first as i64).into());
        self.inputs.fixed[index].addresses.push((repr.clone(), address));
    }

    pub(super) fn fixed_object(&mut self, index: usize) -> Object {
        let repr = self.fixed_repr(index);
        if self.is_tailored() {
            self.lay_out_in_place(index, &repr);
        }
        Object { address: self.fixed_address(index, &repr), form: Arc::new(repr.form), is_constant: true }
    }

    /// A set, with its members listed in ascending order whatever form it has.
    pub(super) fn fixed_listing(&mut self, index: usize) -> Object {
        let Fixed { value, ty, varies_as, .. } = &self.inputs.fixed[index];
        let mut repr = Repr::from(Form::listed(value, ty, self.geometry));
        if varies_as.is_some() {
            repr = repr.widened(false, self.geometry);
        } else if self.does_grid_vary() {
            repr = repr.for_any_grid(self.geometry);
        }
        Object { address: self.fixed_address(index, &repr), form: Arc::new(repr.form), is_constant: true }
    }
}
