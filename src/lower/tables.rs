//! A heavy expression whose inputs take few values is looked up in a table, which is filled in as the search goes.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::code::{Inst, Width};
use super::expr::weight;
use super::interval::Interval;
use super::numbers::{Memory, Num};
use super::repr::Repr;
use super::symbol::{Data, Sym};
use super::{Lowering, Site};
use crate::ir::{Clock, Expr, Kind, Local, Needs, Op, Type};
use crate::value::Scalar;

/// How many entries a table may have: where each case clears it, and where one long search has it to itself.
const MOST_ENTRIES: i64 = 1 << 12;
const MOST_ENTRIES_IF_TAILORED: i64 = 1 << 14;
const MOST_ENTRIES_IN_ALL: i64 = 1 << 17;
const LEAST_TABLED_WEIGHT: usize = if cfg!(test) { 6 } else { 20 };
/// Without a loop or a call, fewer instructions than this are about as quick as a look-up.
const LEAST_TABLED_INSTRUCTIONS: usize = if cfg!(test) { 4 } else { 32 };

/// What the value of some expressions depends on.
#[derive(Default)]
pub struct Arguments<'p> {
    locals: Vec<Local>,
    /// The parts that read the state: `pos`, a variable, or an item of a table.
    readings: Vec<&'p Expr>,
    pub reads_time: bool,
}

/// One digit of an entry's number.
#[derive(Clone, Copy)]
struct Digit {
    number: Num,
    /// The numbers for which there are entries.
    bounds: Interval,
}

/// How an entry holds its value.
#[derive(Clone, PartialEq)]
enum Entry {
    Bits,
    Plain(Repr),
}

#[derive(Default)]
pub struct Tables<'p> {
    /// `None` for an expression that is not worth a table, or cannot have one.
    arguments: FxHashMap<Site, Option<Rc<Arguments<'p>>>>,
    /// Copies of an expression share a table if their arguments and their entries are alike.
    shared: FxHashMap<(Site, Vec<i64>), Num>,
    kinds: Vec<Entry>,
    light: FxHashSet<Site>,
    entries: i64,
}

impl<'p> Arguments<'p> {
    /// `None` if one of them reads more of the state than can be known without working it out.
    pub fn of(parts: &[&'p Expr], bound: Option<Local>) -> Option<Self> {
        Self::with_time(parts, bound).filter(|arguments| !arguments.reads_time)
    }

    /// As `of`, and they may read the time too.
    pub fn with_time(parts: &[&'p Expr], bound: Option<Local>) -> Option<Self> {
        let mut locals: Vec<Local> = parts.iter().flat_map(|part| &part.free).copied().collect();
        locals.sort_unstable();
        locals.dedup();
        locals.retain(|&local| Some(local) != bound);
        let mut arguments = Arguments { locals, readings: vec![], reads_time: false };
        parts.iter().all(|part| arguments.add_readings(part)).then_some(arguments)
    }

    fn add_readings(&mut self, expr: &'p Expr) -> bool {
        let is_argument = |key: &Expr| matches!(key.kind, Kind::Local(local) if self.locals.contains(&local));
        let is_reading = match &expr.kind {
            Kind::Clock(Clock::Time) => {
                self.reads_time = true;
                return true;
            }
            Kind::Ask(..) | Kind::Clock(_) => return false,
            _ if !expr.needs.any_of(Needs::STATE | Needs::ANSWER) => return true,
            Kind::Pos | Kind::Var(_) => true,
            Kind::Op(Op::Index, parts) => matches!(parts[0].kind, Kind::Var(_)) && is_argument(&parts[1]),
            _ => false,
        };
        if is_reading {
            let is_known = |known: &&Expr| {
                matches!((&known.kind, &expr.kind), (Kind::Pos, Kind::Pos))
                    || matches!((&known.kind, &expr.kind), (Kind::Var(a), Kind::Var(b)) if a == b)
            };
            if !self.readings.iter().any(is_known) {
                self.readings.push(expr);
            }
            return matches!(expr.ty, Type::Int | Type::Glyph | Type::Bool | Type::Cell);
        }
        let mut are_known = true;
        expr.each_child(&mut |child| are_known = are_known && self.add_readings(child));
        are_known
    }
}

impl<'p> Lowering<'_, 'p> {
    pub(super) fn tabled(&mut self, expr: &'p Expr) -> Sym {
        if !self.may_table() {
            return self.worked_out(expr);
        }
        let arguments = self.tables.arguments.entry(expr).or_insert_with(|| {
            let is_a_word = matches!(expr.ty, Type::Int | Type::Glyph | Type::Bool | Type::Cell);
            let is_candidate = is_a_word || expr.ty == Type::set(Type::Cell);
            Arguments::of(&[expr], None).filter(|_| is_candidate && weight(expr) >= LEAST_TABLED_WEIGHT).map(Rc::new)
        });
        let tabled = arguments.clone().and_then(|it| self.looked_up(expr, &it, &mut |this| this.worked_out(expr)));
        tabled.unwrap_or_else(|| self.worked_out(expr))
    }

    /// Only in a loop of a search is an entry likely to be needed again soon.
    pub(super) fn may_table(&self) -> bool {
        self.origin.is_some() && !self.code.is_seldom_run() && (self.code.loop_depth() > 0 || self.is_tailored())
    }

    /// What `work` gives, which must depend on the arguments alone. `None`, and no code, if a table does not pay.
    pub(super) fn looked_up(
        &mut self,
        site: Site,
        arguments: &Arguments<'p>,
        work: &mut dyn FnMut(&mut Self) -> Sym,
    ) -> Option<Sym> {
        if self.tables.light.contains(&site) {
            return None;
        }
        let (mark, frame) = (self.code.mark(), self.frame.clone());
        let value = self.digits(arguments).and_then(|(digits, form)| self.entry_or_else(site, &digits, form, work));
        if value.is_none() {
            self.cut_back(mark);
        }
        self.code.set_seldom_run(false);
        self.frame = frame;
        value
    }

    /// Each with the bounds that it has if it is a number in its domain.
    pub(super) fn values_of(&mut self, arguments: &Arguments<'p>) -> Option<Vec<(Sym, Option<Interval>)>> {
        let mut values: Vec<_> = arguments.locals.iter().map(|&local| (self.local(local), None)).collect();
        for &reading in &arguments.readings {
            let start = self.code.len();
            values.push((self.worked_out(reading), self.range_read_by(reading)));
            // The expression itself may never get as far as a reading that fails.
            if self.code.since(start).iter().any(|inst| inst.target().is_some()) {
                return None;
            }
        }
        Some(values)
    }

    /// The digits of the arguments, and numbers that tell how they were made and what the known arguments are.
    fn digits(&mut self, arguments: &Arguments<'p>) -> Option<(Vec<Digit>, Vec<i64>)> {
        let (mut digits, mut form) = (Vec::<Digit>::new(), Vec::new());
        for (value, usual) in self.values_of(arguments)? {
            let own = self.digits_of(&value, usual, &mut form)?;
            for digit in own.into_iter().filter(|digit| digit.number.known().is_none()) {
                let place = digits.iter().position(|other| other.number.is_same(digit.number));
                form.extend([place.map_or(-1, |place| place as i64), digit.bounds.low, digit.bounds.high]);
                digits.extend(place.is_none().then_some(digit));
            }
        }
        Some((digits, form))
    }

    /// `usual` are the bounds that a number has if it is in its domain.
    fn digits_of(&mut self, value: &Sym, usual: Option<Interval>, form: &mut Vec<i64>) -> Option<Vec<Digit>> {
        let plain = |number: Num| Digit { number, bounds: number.bounds };
        let mut digits = vec![Digit { number: self.code.narrowed(value.is_none), bounds: Interval::TRUTH }];
        let numbered = self.numbering.find(&value.data).and_then(|(set, code)| {
            let count = self.known(&Data::Fixed(set).into())?.size() as i64;
            Some((set, Digit { number: code.within(Interval::new(0, count - 1)), bounds: Interval::new(0, count - 1) }))
        });
        match (&value.data, numbered) {
            (_, Some((set, digit))) => {
                form.extend([0, set as i64]);
                digits.push(digit);
            }
            (&Data::Scalar(kind, number), _) => {
                form.extend([1, kind as i64]);
                digits.push(Digit { number, bounds: usual.unwrap_or(number.bounds) });
            }
            (Data::Cell(cell), _) => {
                form.push(2);
                digits.extend(cell.map(plain));
            }
            _ => return None,
        }
        for digit in &digits {
            form.extend(digit.number.known().map_or([0, 0], |known| [1, known]));
        }
        Some(digits)
    }

    fn entry_or_else(
        &mut self,
        site: Site,
        digits: &[Digit],
        form: Vec<i64>,
        work: &mut dyn FnMut(&mut Self) -> Sym,
    ) -> Option<Sym> {
        let most = if self.is_tailored() { MOST_ENTRIES_IF_TAILORED } else { MOST_ENTRIES };
        let count = digits.iter().try_fold(1i64, |count, digit| count.checked_mul(digit.bounds.size()?));
        let count = count.filter(|&count| 1 < count && count <= most)?;
        let (miss, have) = (self.code.cold_label(), self.code.label());
        let (mut place, mut has_entry) = (Num::constant(0), Num::TRUE);
        for digit in digits {
            let is_within = self.code.is_within(digit.number, digit.bounds);
            has_entry = self.code.and(has_entry, is_within);
            let higher = self.code.mul(place, digit.bounds.size()?.into());
            let own = self.code.sub(digit.number, digit.bounds.low.into());
            place = self.code.add(higher, own);
        }
        // Which table it is depends on what its entries turn out to hold.
        let (address, address_position) = (self.code.var(), self.code.len());
        self.code.push(Inst::Nothing);
        let table = self.code.get(address, Interval::ALL);
        self.code.branch(has_entry, false, miss);
        // An entry is one more than its word, so that 0 is one that has not been filled in.
        let stored = self.code.load(table, place, Width::Word, Memory::Mutable, Interval::ALL);
        let result = self.code.var_from(stored);
        self.code.branch(stored, false, miss);
        self.code.jump(have);

        self.code.place(miss);
        let start = self.code.len();
        self.code.set_seldom_run(true);
        let value = work(self);
        let is_heavy =
            self.code.is_reached() && self.is_heavy_since(start, LEAST_TABLED_INSTRUCTIONS + 2 * digits.len());
        let Some((word, entry)) = is_heavy.then(|| self.as_entry(value)).flatten() else {
            self.tables.light.insert(site);
            return None;
        };
        let stored = self.code.add(word, 1.into());
        let place = self.code.select(has_entry, place, count.into());
        self.code.store(table, place, Width::Word, stored);
        self.code.set(result, stored);
        let table = self.table_for(site, form, count, &entry)?;
        let table = self.code.operand(table);
        self.code.replace(address_position, Inst::Set(address, table));

        self.code.set_seldom_run(false);
        self.code.place(have);
        let stored = self.code.get(result, Interval::ALL);
        let word = self.code.sub(stored, 1.into());
        Some(match entry {
            Entry::Bits => Data::Bits(word).into(),
            Entry::Plain(repr) => self.unpacked(word, &repr, false),
        })
    }

    fn as_entry(&mut self, value: Sym) -> Option<(Num, Entry)> {
        match value.data {
            Data::Bits(bits) if value.is_none.known() == Some(0) => Some((bits, Entry::Bits)),
            Data::Scalar(Scalar::Bool, truth) if value.is_none.known() == Some(0) => {
                Some((truth, Entry::Plain(Repr { may_be_none: false, ..Repr::of_type(&Type::Bool, self.geometry) })))
            }
            Data::Scalar(..) | Data::Cell(_) => {
                let (word, repr) = self.word(value);
                Some((word, Entry::Plain(repr)))
            }
            _ => None,
        }
    }

    /// The address of a table with one spare entry. `None` if the tables would take too much memory.
    fn table_for(&mut self, site: Site, mut form: Vec<i64>, count: i64, entry: &Entry) -> Option<Num> {
        // Copies that hold their values differently do not share.
        let kinds = &mut self.tables.kinds;
        let kind = kinds.iter().position(|kind| kind == entry).unwrap_or(kinds.len());
        if kind == kinds.len() {
            kinds.push(entry.clone());
        }
        form.push(kind as i64);
        let key = (site, form);
        if !self.tables.shared.contains_key(&key) {
            self.tables.entries += count;
            let table = (self.tables.entries <= MOST_ENTRIES_IN_ALL).then(|| self.blank_table(count as usize + 1))?;
            self.tables.shared.insert(key.clone(), table);
        }
        Some(self.tables.shared[&key])
    }
}
