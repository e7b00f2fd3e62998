//! A comprehension or a move that picks the members of a constant by a key, again and again. They are sorted by it once.

use super::Lowering;
use super::code::Width;
use super::conditions::conjuncts;
use super::interval::Interval;
use super::members::Visit;
use super::numbers::{Memory, Num};
use super::repr::{Form, GROUP_ENDS, GROUP_KEYS, GROUP_MEMBERS, LIST_ITEMS, Repr};
use super::routine::{Service, slot};
use super::symbol::{Object, Sym};
use crate::ir::{Expr, Kind, Local, Needs, Op, Type};
use crate::limits::COLLECTION_ITEMS;

/// Fewer members are sooner gone through than searched.
const LEAST_GROUPED: usize = if cfg!(test) { 0 } else { 24 };

/// A test that holds where any of a member's keys is the wanted one.
pub struct Grouping<'p> {
    local: Local,
    over: &'p Expr,
    keys: Vec<&'p Expr>,
    wanted: &'p Expr,
}

fn is_same_name(a: &Expr, b: &Expr) -> bool {
    match (&a.kind, &b.kind) {
        (Kind::Local(a), Kind::Local(b)) | (Kind::Var(a), Kind::Var(b)) => a == b,
        (Kind::Pos, Kind::Pos) => true,
        _ => false,
    }
}

impl<'p> Grouping<'p> {
    fn of(local: Local, over: &'p Expr, test: &'p Expr) -> Option<Self> {
        if let Some([(first, false), (second, false)]) = conjuncts(test, false) {
            let (mut first, second) = (Self::of(local, over, first)?, Self::of(local, over, second)?);
            first.keys.extend(second.keys);
            return is_same_name(first.wanted, second.wanted).then_some(first);
        }
        let (Op::Eq, [a, b]) = test.op()? else { return None };
        let (key, wanted) = if a.free.contains(&local) { (a, b) } else { (b, a) };
        let is_key = key.free == [local] && !key.needs.any_of(Needs::STATE | Needs::ANSWER);
        let is_plain = key.ty == wanted.ty && matches!(key.ty, Type::Int | Type::Glyph | Type::Cell);
        let varies = !wanted.is_fixed() && !wanted.free.contains(&local);
        (is_key && is_plain && varies).then(|| Grouping { local, over, keys: vec![key], wanted })
    }
}

impl<'p> Lowering<'_, 'p> {
    /// How to find the members of a collection that pass a test, if sorting them is likely to pay.
    pub(super) fn grouping(&mut self, local: Local, over: &'p Expr, test: &'p Expr) -> Option<Grouping<'p>> {
        let Kind::Const(id) = over.kind else { return None };
        let is_repeated = self.code.loop_depth() > 0 || self.origin.is_some();
        let grouping = Grouping::of(local, over, test).filter(|_| is_repeated)?;
        // The stack must hold a word for each key, and one for the member beside it.
        let most = COLLECTION_ITEMS / (2 * grouping.keys.len());
        (LEAST_GROUPED..=most).contains(&self.case.instance.available(id)?.size()).then_some(())?;
        // The groups outlast the heap of temporaries, so no member may be made there.
        let is_laid_out =
            matches!(over.ty.member()?, Type::Int | Type::Glyph | Type::Cell | Type::Record(_) | Type::List(_));
        let all = self.constant(id, &over.ty);
        (is_laid_out && self.repr_of(&all).form != Form::Opaque).then_some(grouping)
    }

    pub(super) fn each_in_group(&mut self, grouping: &Grouping<'p>, visit: Visit<Self>) {
        let (home, sort, have) = (self.blank_table(1), self.code.cold_label(), self.code.label());
        let earlier = self.code.load(home, 0.into(), Width::Word, Memory::Mutable, Interval::ALL);
        self.code.branch(earlier, false, sort);
        self.code.jump(have);
        self.code.place(sort);
        let frame = self.frame.clone();
        let could_tire = std::mem::replace(&mut self.can_tire, false);
        let (groups, member) = self.grouped(grouping);
        self.can_tire = could_tire;
        self.code.store(home, 0.into(), Width::Word, groups);
        self.code.place(have);
        self.frame = frame;

        let groups = self.code.load(home, 0.into(), Width::Word, Memory::Mutable, Interval::ALL);
        let [keys, ends, members] = [GROUP_KEYS, GROUP_ENDS, GROUP_MEMBERS]
            .map(|word| self.code.load(groups, word.into(), Width::Word, Memory::Constant, Interval::ALL));
        let wanted = self.key_word(grouping.wanted);
        let place = self.try_call(Service::Find, &[keys, wanted]).within(Interval::new(-1, Interval::SIZES.high));
        let [first, end] = [1, 2].map(|after| {
            let word = self.code.add(place, (LIST_ITEMS + after).into());
            self.code.load(ends, word, Width::Word, Memory::Constant, Interval::SIZES)
        });
        let members = Object { address: members, form: Repr::list(member.clone()).form.into(), is_constant: true };
        let last = self.code.sub(end, 1.into());
        self.count(std::ptr::from_ref(grouping.over).wrapping_byte_add(6), first, last, &mut |this, place, _| {
            let word = this.code.add(place, LIST_ITEMS.into());
            let member = this.item(&members, word, &member);
            visit(this, member);
        });
    }

    /// The address of the groups, and how their members are held.
    fn grouped(&mut self, grouping: &Grouping<'p>) -> (Num, Repr) {
        let &Grouping { local, over, ref keys, .. } = grouping;
        let bottom = self.read_slot(slot::STACK_COUNT, Memory::Mutable, Interval::SIZES);
        let mut reprs = self.settled(1, &mut |this, word_of| {
            this.each(over, usize::MAX / 2, &mut |this, member: Sym| {
                this.bind(local, member.clone());
                let words: Vec<Num> = keys.iter().map(|key| this.key_word(key)).collect();
                let member = word_of(this, 0, member);
                for (place, &key) in words.iter().enumerate() {
                    let is_new = words[..place].iter().fold(Num::TRUE, |all, &other| {
                        let differs = this.code.ne(key, other);
                        this.code.and(all, differs)
                    });
                    this.when(is_new, &mut |this| [key, member].into_iter().for_each(|word| this.push_word(word)));
                }
            });
        });
        (self.call(Service::Group, &[bottom]), reprs.remove(0))
    }

    fn key_word(&mut self, key: &'p Expr) -> Num {
        let value = self.value(key);
        let value = self.unboxed(value, &key.ty);
        self.word(value).0
    }
}
