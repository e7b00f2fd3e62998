//! The run-time library: what compiled code calls for whatever it does not do itself.

mod collect;
mod texts;

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::hashed::{has_hash_table, place_of};
use super::heap::Heap;
use super::objects::{Maker, Object, remove};
use super::order::{are_rows_alike, order};
use super::read::value_of;
use crate::budget::Stop;
use crate::builtins::Fault;
use crate::eval::{CellCosts, Instance, Oracle, apply};
use crate::ir::Op;
use crate::lower::repr::*;
use crate::lower::routine::{Asking, Lending, Operands, Service, slot};
use crate::value::{Cell, Scalar, Shift, Value};

/// The budget gets a look each time that this many words have been allocated.
const WORDS_PER_POLL: usize = 1 << 16;
/// So many values are remembered for the readings of a clock, and so many words of them.
const MOST_REMEMBERED: usize = 1 << 16;
const MOST_REMEMBERED_WORDS: usize = 1 << 22;
const MOST_SHIFT_WORDS: usize = 1 << 16;

/// What the library keeps between the runs of one routine for one search.
#[derive(Default)]
pub struct Runtime {
    pub temporaries: Heap,
    /// The routine's inputs, and what it remembers.
    pub lasting: Heap,
    stack: Vec<i64>,
    /// Kept for its memory.
    operands: Vec<Value>,
    /// The least cost at which each set of jumps was tried, with the rest of the state.
    pub jumps: FxHashMap<(i64, i64), i64>,
    remembered: FxHashMap<(i64, i64), i64>,
    /// How sets of cells are moved by each of the latest offsets.
    shifts: FxHashMap<Cell, Vec<Shift>>,
    polled_at: usize,
    /// The tables of shared searches that the routine reads.
    answers: Vec<Arc<CellCosts>>,
}

impl Runtime {
    /// Makes it as new, but for its memory.
    pub fn clear(&mut self) {
        let Runtime { temporaries, lasting, stack, operands, jumps, remembered, shifts, polled_at, answers } = self;
        for heap in [temporaries, lasting] {
            heap.release(0);
            heap.turnover = 0;
        }
        stack.clear();
        operands.clear();
        jumps.clear();
        remembered.clear();
        shifts.clear();
        answers.clear();
        *polled_at = 0;
    }

    /// About how many words it holds, at most.
    pub fn size(&self) -> usize {
        let tables = self.stack.capacity() + self.jumps.capacity() + self.remembered.capacity();
        self.temporaries.turnover + self.lasting.turnover + tables
    }
}

/// One run of a routine.
pub struct Run<'r> {
    pub runtime: &'r mut Runtime,
    pub instance: &'r Instance<'r>,
    pub oracle: Option<&'r dyn Oracle>,
    pub geometry: Geometry,
    pub environment: *mut i64,
    /// Why a service failed, if that is not for the interpreter to find out.
    pub stop: Option<Stop>,
    pub panic: Option<Box<dyn Any + Send>>,
    /// Whether some bytes are in a table that the runtime does not own.
    pub is_lent: &'r dyn Fn(i64, i64) -> bool,
}

/// # Safety
/// Only compiled code may call it, during a `Run`.
unsafe fn run_of<'r>(environment: *mut i64) -> &'r mut Run<'r> {
    // SAFETY: `Ready::run` put its address there, and does not touch it until the routine returns.
    unsafe { &mut *(*environment.add(slot::RUNTIME) as *mut Run) }
}

/// # Safety
/// Only compiled code may call it, with the arguments that `lower` gave to this service.
pub unsafe extern "C" fn serve(environment: *mut i64, service: *const Service, a: i64, b: i64, c: i64) -> i64 {
    // SAFETY: the routine owns its services, and outlives its code.
    let (run, service) = unsafe { (run_of(environment), &*service) };
    if run.runtime.temporaries.turnover - run.runtime.polled_at > WORDS_PER_POLL && service.may_fail() {
        run.runtime.polled_at = run.runtime.temporaries.turnover;
        if run.poll().is_none() {
            return FAILED;
        }
    }
    // A panic cannot unwind through compiled code, so it waits until that has returned.
    let served = catch_unwind(AssertUnwindSafe(|| run.serve(service, a, b, c)));
    run.publish_top();
    served.map_err(|panic| run.panic = Some(panic)).ok().flatten().unwrap_or(FAILED)
}

/// # Safety
/// Only compiled code may call it.
pub unsafe extern "C" fn is_in_a_table(environment: *mut i64, pointer: i64, offset: i64, bytes: i64, _: i64) -> i64 {
    // SAFETY: the caller is compiled code.
    let run = unsafe { run_of(environment) };
    let first = pointer.wrapping_add(offset);
    let (end, runtime) = (first.wrapping_add(bytes), &run.runtime);
    let is_owned = runtime.temporaries.holds(first, end)
        || runtime.lasting.holds(first, end)
        || runtime.answers.iter().any(|costs| holds(&*costs.entries, first, end))
        || holds(runtime.stack.as_slice(), first, end);
    i64::from(is_owned || (run.is_lent)(first, end))
}

pub fn holds<T>(table: *const [T], first: i64, end: i64) -> bool {
    let start = table.cast::<T>() as i64;
    start <= first && end <= start + (table.len() * size_of::<T>()) as i64
}

impl Run<'_> {
    #[inline]
    fn maker(&mut self) -> Maker<'_> {
        Maker { heap: &mut self.runtime.temporaries, budget: &self.instance.budget, geometry: self.geometry }
    }

    fn slots<'e>(&self, first: usize, count: usize) -> &'e mut [i64] {
        // SAFETY: `lower` reserved these words of the environment, and the routine is waiting for this call.
        unsafe { std::slice::from_raw_parts_mut(self.environment.add(first), count) }
    }

    /// Tells the routine where the temporaries end.
    #[inline]
    pub fn publish_top(&self) {
        self.slots(slot::TOP, 1)[0] = self.runtime.temporaries.mark();
    }

    fn value(&self, word: i64, repr: &Repr) -> Value {
        // SAFETY: a service is told the representations of its operands.
        unsafe { value_of(word, repr, self.geometry) }
    }

    fn operands(&mut self, operands: &Operands) -> Vec<Value> {
        let words = self.slots(operands.first, operands.reprs.len());
        let mut values = std::mem::take(&mut self.runtime.operands);
        values.clear();
        for (&word, repr) in words.iter().zip(&operands.reprs) {
            match repr.form {
                // A value that is made where it is put need not wait to be copied.
                Form::Scalar(Scalar::Int, _) if word != NONE => values.push(Value::Int(word)),
                _ => values.push(self.value(word, repr)),
            }
        }
        values
    }

    fn poll(&mut self) -> Option<i64> {
        self.instance.budget.check().map_err(|stop| self.stop = Some(stop)).ok().map(|()| 0)
    }

    #[inline]
    fn serve(&mut self, service: &Service, a: i64, b: i64, c: i64) -> Option<i64> {
        // SAFETY: each service below uses as objects only those arguments that are.
        let (first, second) = unsafe { (Object::at(a), Object::at(b)) };
        let geometry = self.geometry;
        let object = match service {
            Service::Poll => return self.poll(),
            Service::Release => {
                self.runtime.temporaries.release(a);
                return Some(0);
            }
            Service::Allocate => self.maker().filled(usize::try_from(a).ok()?, b)?,
            Service::CopyWords => {
                first.words_mut(0, c as usize).copy_from_slice(second.words(0, c as usize));
                first
            }
            Service::GrowStack => return self.grow_stack(),
            Service::Collect(repr) => self.collect(a as usize, &repr.form)?,
            Service::Group => self.group(a as usize)?,
            Service::CollectGroups(key) => self.collect_groups(a as usize, key)?,
            Service::Splice => self.splice(a as usize, b != 0)?,
            Service::Apply(op, operands, result) => return self.apply(*op, operands, result),
            Service::Ask(asking) => return self.ask(asking),
            Service::Convert(from, to) => {
                let value = self.value(a, from);
                self.runtime.temporaries.turnover += value.size().min(WORDS_PER_POLL);
                return self.maker().word(&value, to);
            }
            Service::Find => return Some(first.members().binary_search(&b).map_or(-1, |place| place as i64)),
            Service::Probe(member, wanted) if has_hash_table(first) => {
                // SAFETY: a service is told the representations of its operands.
                return Some(
                    unsafe { place_of(first, member, (b, wanted), geometry) }.map_or(-1, |place| place as i64),
                );
            }
            Service::Search(member, wanted) | Service::Probe(member, wanted) if are_rows_alike(member, wanted) => {
                // SAFETY: both are objects, by their representations.
                let against = |&word: &i64| unsafe { Object::at(word) }.items().iter().cmp(second.items());
                return Some(first.members().binary_search_by(against).map_or(-1, |place| place as i64));
            }
            Service::Search(member, wanted) | Service::Probe(member, wanted) => {
                // SAFETY: a service is told the representations of its operands.
                let against = |&word: &i64| unsafe { order((word, member), (b, wanted), geometry) };
                return Some(first.members().binary_search_by(against).map_or(-1, |place| place as i64));
            }
            Service::AreEqual(ours, theirs) => {
                // SAFETY: as above.
                return Some(unsafe { order((a, ours), (b, theirs), geometry) }.is_eq().into());
            }
            Service::Merge(op) => self.merge(*op, first.members(), second.members())?,
            Service::Combine(op) => self.combine(*op, first.bits(geometry), second.bits(geometry))?,
            Service::ToCells => {
                let (object, bits) = self.maker().no_cells()?;
                for index in first.members().iter().filter_map(|&word| geometry.shape.index(geometry.cell(word))) {
                    bits[index / 64] |= 1 << (index % 64);
                }
                object
            }
            Service::ShiftCells => self.shift_cells(first.bits(geometry), geometry.cell(b))?,
            Service::CountCells => return Some(crate::simd::count_ones(first.bits(geometry)) as i64),
            Service::AreSameCells => return Some((first.bits(geometry) == second.bits(geometry)).into()),
            Service::Copy(repr) => self.maker().owned(first, &repr.form)?,
            Service::Insert => self.maker().insert(first, b)?,
            Service::Remove => {
                remove(first, b);
                first
            }
            Service::Append => self.maker().append(first, second, c != 0)?,
            Service::Sort => {
                let list = self.maker().list(first.items(), first.len())?;
                list.words_mut(LIST_ITEMS, first.len()).sort_unstable();
                list
            }
            Service::Put => self.maker().put(first, b, c)?,
            Service::IsNewJump => {
                let least = self.runtime.jumps.entry((a, b)).or_insert(i64::MAX);
                return Some((std::mem::replace(least, c.min(*least)) > c).into());
            }
            Service::Recall => return self.runtime.remembered.get(&(a, b)).copied(),
            Service::Remember(repr) => return self.remember((a, b), c, repr),
        };
        Some(object.address())
    }

    fn ask(&mut self, asking: &Asking) -> Option<i64> {
        let (oracle, arguments) = (self.oracle?, self.operands(&asking.operands));
        let answered = oracle.ask(asking.question, &arguments);
        let answer = answered.as_ref().map_err(|stop| self.stop = Some(stop.clone())).ok()?;
        if let Some(Lending { varying, slot }) = asking.lending
            && self.slots(slot, 1)[0] == 0
            && let Some(costs) = oracle.costs_by_cell(asking.question, &arguments, varying)
            && costs.shape == self.geometry.shape
        {
            self.slots(slot, 1)[0] = costs.entries.as_ptr() as i64;
            self.runtime.answers.push(costs);
        }
        self.runtime.operands = arguments;
        self.maker().word(answer, &asking.result)
    }

    fn grow_stack(&mut self) -> Option<i64> {
        let stack = &mut self.runtime.stack;
        let size = (2 * stack.len()).max(64);
        if stack.len() >= crate::limits::COLLECTION_ITEMS {
            return None;
        }
        self.instance.budget.reserve(size * size_of::<i64>()).ok()?;
        stack.resize(size, 0);
        let address = stack.as_mut_ptr() as i64;
        self.slots(slot::STACK, 1)[0] = address;
        self.slots(slot::STACK_CAPACITY, 1)[0] = size as i64;
        Some(0)
    }

    fn apply(&mut self, op: Op, operands: &Operands, result: &Repr) -> Option<i64> {
        let values = self.operands(operands);
        self.runtime.temporaries.turnover += 64;
        match apply(op, &values.iter().collect::<Vec<_>>(), self.instance) {
            Ok(value) => self.maker().word(&value, result),
            Err(Fault::Stopped(stop)) => {
                self.stop = Some(*stop);
                None
            }
            Err(_) => None,
        }
    }

    fn merge(&mut self, op: Op, a: &[i64], b: &[i64]) -> Option<Object> {
        let most = if op == Op::Union { a.len() + b.len() } else { a.len() };
        let set = self.maker().blank_set(0, most)?;
        let (out, mut count) = (set.words_mut(SET_MEMBERS, most), 0);
        let keeps = |is_in_a: bool, is_in_b: bool| op == Op::Union || is_in_a && is_in_b == (op == Op::Intersect);
        // Which set comes next cannot be foreseen, so each member is written down as if it were kept.
        let (mut in_a, mut in_b) = (0, 0);
        while in_a < a.len() && in_b < b.len() {
            let least = a[in_a].min(b[in_b]);
            let (is_in_a, is_in_b) = (a[in_a] == least, b[in_b] == least);
            out[count] = least;
            count += usize::from(keeps(is_in_a, is_in_b));
            in_a += usize::from(is_in_a);
            in_b += usize::from(is_in_b);
        }
        for (rest, is_kept) in [(&a[in_a..], keeps(true, false)), (&b[in_b..], keeps(false, true))] {
            if is_kept {
                out[count..][..rest.len()].copy_from_slice(rest);
                count += rest.len();
            }
        }
        set.words_mut(LENGTH, 1)[0] = count as i64;
        Some(set)
    }

    fn combine(&mut self, op: Op, a: &[u64], b: &[u64]) -> Option<Object> {
        let (object, out) = self.maker().no_cells()?;
        let words = out.iter_mut().zip(a.iter().zip(b));
        match op {
            Op::Union => words.for_each(|(out, (a, b))| *out = a | b),
            Op::Intersect => words.for_each(|(out, (a, b))| *out = a & b),
            _ => words.for_each(|(out, (a, b))| *out = a & !b),
        }
        Some(object)
    }

    fn shift_cells(&mut self, bits: &[u64], offset: Cell) -> Option<Object> {
        let (shape, wraps) = (self.geometry.shape, self.instance.program.wraps());
        let (object, out) = self.maker().no_cells()?;
        let known = &mut self.runtime.shifts;
        if known.len() * out.len() > MOST_SHIFT_WORDS {
            known.clear();
        }
        let shifts = known.entry(offset).or_insert_with(|| Shift::within(shape, shape.area(), offset, wraps));
        shifts.iter().for_each(|shift| shift.add_image(bits, out));
        Some(object)
    }

    /// Once there is no room, the value is only handed back.
    fn remember(&mut self, key: (i64, i64), word: i64, repr: &Repr) -> Option<i64> {
        if self.runtime.remembered.len() >= MOST_REMEMBERED || self.runtime.lasting.turnover > MOST_REMEMBERED_WORDS {
            return Some(word);
        }
        let value = self.value(word, repr);
        let heap = &mut self.runtime.lasting;
        if repr.form == Form::Cells {
            heap.turnover += self.geometry.shape.size() / 64;
        }
        let kept = Maker { heap, budget: &self.instance.budget, geometry: self.geometry }.word(&value, repr)?;
        self.runtime.remembered.insert(key, kept);
        Some(kept)
    }
}
