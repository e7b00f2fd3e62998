//! Turns rules and constants into routines of scalar code with ordinary control flow.
//!
//! A routine reports no error. Where it meets one, or a value too unusual for its words, it bails out, and the
//! interpreter takes over. Its loads are safe by the bounds of their indices, or by a test that comes before them.

mod builder;
mod carriers;
mod cells;
mod changes;
mod checks;
mod choices;
pub mod code;
mod collections;
mod conditions;
mod division;
mod domains;
mod draws;
mod edges;
mod expr;
mod facts;
mod flow;
mod folds;
mod groups;
pub mod homes;
mod inputs;
mod interval;
mod known;
mod lanes;
mod lookup;
mod loops;
mod masks;
mod members;
mod narrow;
mod numbers;
mod operators;
pub mod outline;
mod packed;
mod plane;
mod probes;
mod questions;
mod refill;
pub mod repr;
mod reuse;
pub mod routine;
mod searches;
mod selections;
mod sequences;
mod slides;
mod small_cells;
mod statements;
mod step;
mod stretches;
mod symbol;
mod tables;
mod texts;
mod tidy;
mod tightest;
mod unpack;
mod verdicts;
mod visited;

use std::collections::BTreeMap;

use builder::Builder;
use code::{ENVIRONMENT, Inst, Label, Operand, Var, Width};
use flow::{Join, Slot};
pub use inputs::Specialisation;
use interval::Interval;
use numbers::{Memory, Num};
use outline::Outline;
use repr::{FAILED, Geometry, Repr};
use routine::{Case, Exit, FUEL, Filter, Routine, Seen, Service, slot};
use rustc_hash::{FxHashMap, FxHashSet};
use symbol::Sym;

use crate::ir::{Clock, ConstId, Expr, Local, Program};
pub use crate::layout::Probe;

/// Past this many instructions, the rest of a routine is left to the interpreter.
const MOST_INSTRUCTIONS: usize = 60_000;

/// Outside a search, a later time is left to the interpreter, so that arithmetic on it needs few tests for overflow.
const CLOCK_READINGS: Interval = Interval::new(0, 1 << 30);

/// What a routine is for.
#[derive(Clone, Copy)]
pub enum Task<'p> {
    /// The edges of a batch of states.
    Expand(Filter),
    /// Likewise, but it stops before a goal.
    ExpandUntilGoal(Filter),
    /// A breadth-first search: the edges join the very batch that is being expanded, until a goal's turn comes.
    RunQueue(Filter),
    /// A depth-first search for any route, likewise.
    RunStack(Seen),
    /// A number for each of a batch of states.
    Probe(Probe),
    /// A loop that reads no state but the clocks.
    Constant(&'p Expr),
    /// The cells of a set on which a condition holds.
    Plane(&'p Expr),
}

/// Expressions are told apart by where they are.
type Site = *const Expr;

struct Lowering<'a, 'p> {
    code: Builder,
    case: Case<'a, 'p>,
    outline: Outline,
    program: &'p Program,
    geometry: Geometry,
    inputs: inputs::Inputs<'a>,
    services: Vec<Service>,
    /// All that a statement can change. Other locals are in `locals`.
    frame: BTreeMap<Slot, Sym>,
    locals: FxHashMap<Local, Sym>,
    joins: Vec<Join>,
    /// The join of each function that is being lowered.
    returns: Vec<usize>,
    /// The state whose moves are being lowered.
    origin: Option<unpack::Origin>,
    attempt: Option<step::Attempt>,
    clocks: [Num; 3],
    bail: Label,
    tired: Label,
    fuel: Var,
    /// False in a loop that is sure to end, and whose work would be lost if the routine stopped for fuel.
    can_tire: bool,
    /// The conditionals that turned out to need a branch.
    branching: FxHashSet<Site>,
    /// How the slots that a loop changes were held when it was last lowered.
    loop_slots: FxHashMap<Site, BTreeMap<Slot, carriers::Held>>,
    loops_lowered: usize,
    reuse: reuse::Reuse,
    tables: tables::Tables<'p>,
    verdicts: verdicts::Verdicts,
    slides: slides::Slides,
    numbering: domains::Numbering,
    /// For the sets that stop a loop, whether they go all round the grid.
    fences: FxHashMap<ConstId, bool>,
    /// All the parts of the state that have been unpacked so far have the same bits in every case.
    is_layout_known: bool,
    /// How many copies of the present code unrolling makes.
    copies: usize,
    /// How many branches and loops are around the present code.
    nesting: usize,
    /// For how many more edges there is sure to be room.
    room_for_edges: Option<usize>,
    /// The latest arrival, once that has been asked for.
    latest: Option<Option<Num>>,
    small_masks: Option<[Num; 3]>,
    temporaries: usize,
    /// The expression that is being worked out to be remembered.
    remembering: Option<Site>,
    /// The routine is a search's own loop. No engine from outside can give it states, so they need no checks.
    is_whole_search: bool,
    could_unroll_more: bool,
    could_branch: bool,
    has_loops: bool,
}

pub fn lower<'a, 'p>(task: Task<'p>, case: Case<'a, 'p>, specialisation: Specialisation<'a>) -> Routine {
    let program = case.instance.program;
    let mut code = Builder::new();
    let mut lowering = Lowering {
        bail: code.cold_label(),
        tired: code.cold_label(),
        fuel: code.var(),
        can_tire: true,
        code,
        case,
        outline: Outline::of(case.search),
        program,
        geometry: Geometry { shape: case.shape, is_layered: program.is_layered() },
        inputs: inputs::Inputs::new(specialisation),
        services: vec![],
        frame: BTreeMap::new(),
        locals: FxHashMap::default(),
        joins: vec![],
        returns: vec![],
        origin: None,
        attempt: None,
        clocks: [Num::constant(0); 3],
        branching: FxHashSet::default(),
        loop_slots: FxHashMap::default(),
        loops_lowered: 0,
        reuse: Default::default(),
        tables: Default::default(),
        verdicts: Default::default(),
        slides: Default::default(),
        numbering: Default::default(),
        fences: FxHashMap::default(),
        is_layout_known: true,
        copies: 1,
        nesting: 0,
        room_for_edges: None,
        latest: None,
        small_masks: None,
        temporaries: 0,
        remembering: None,
        is_whole_search: matches!(task, Task::ExpandUntilGoal(_) | Task::RunQueue(_) | Task::RunStack(_)),
        could_unroll_more: false,
        could_branch: false,
        has_loops: false,
    };
    let fuel = lowering.read_slot(slot::FUEL, Memory::Mutable, Interval::ALL);
    lowering.code.set(lowering.fuel, fuel);
    let mut result = Repr::NOTHING;
    match task {
        Task::Expand(filter) => lowering.expand(filter),
        Task::ExpandUntilGoal(filter) => lowering.expand_until_goal(filter),
        Task::RunQueue(filter) => lowering.run_queue(filter),
        Task::RunStack(seen) => lowering.run_stack(seen),
        Task::Probe(probe) => lowering.probe(probe),
        Task::Plane(condition) => lowering.plane(condition),
        Task::Constant(expr) => result = lowering.whole_constant(expr),
    }
    let mut code = lowering.code.finish();
    if lowering.loops_lowered == 0 {
        // The allocator of registers does well enough alone.
        code.lasting_regs.clear();
    }
    let homes = homes::Homes::of(&code, || lowering.inputs.reserve(1));
    let inputs::Inputs { slots, filled, known, assumptions, premises, is_general, .. } = lowering.inputs;
    Routine {
        effort: code.effort(),
        size: code.insts.iter().filter(|inst| inst.is_work()).count(),
        code,
        homes,
        slots,
        inputs: filled,
        known,
        outline: lowering.outline,
        assumptions,
        premises,
        services: lowering.services,
        result,
        is_general,
        could_unroll_more: lowering.could_unroll_more,
        could_share_ends: lowering.slides.could_share,
        could_branch: lowering.could_branch,
        has_loops: lowering.loops_lowered > 0,
    }
}

impl<'p> Lowering<'_, 'p> {
    fn whole_constant(&mut self, expr: &'p Expr) -> Repr {
        self.read_clocks(expr);
        self.remembering = Some(expr);
        let value = self.value(expr);
        let (word, repr) = self.word(value);
        self.write_slot(slot::OUT_COUNT, word);
        self.exit(Exit::Done);
        self.code.place(self.bail);
        self.exit(Exit::Bailed);
        repr
    }

    fn read_clocks(&mut self, expr: &Expr) {
        for clock in Clock::ALL.into_iter().filter(|clock| expr.needs.any_of(clock.needs())) {
            let reading = self.read_slot(slot::CLOCKS + clock as usize, Memory::Header, Interval::ALL);
            self.clocks[clock as usize] = self.confined(reading, CLOCK_READINGS);
        }
    }

    fn exit(&mut self, exit: Exit) {
        self.code.push(Inst::Return(Operand::Number(exit as i64)));
    }

    fn read_slot(&mut self, slot: usize, memory: Memory, bounds: Interval) -> Num {
        self.code.load(Num::of(ENVIRONMENT, Interval::ALL), (slot as i64).into(), Width::Word, memory, bounds)
    }

    fn write_slot(&mut self, slot: usize, value: Num) {
        self.code.store(Num::of(ENVIRONMENT, Interval::ALL), (slot as i64).into(), Width::Word, value);
    }

    fn bail_if(&mut self, condition: Num) {
        self.code.branch(condition, true, self.bail);
    }

    fn bail_unless(&mut self, condition: Num) {
        self.code.branch(condition, false, self.bail);
    }

    /// Leaves whatever gets here to the interpreter. The value is for code that is never reached.
    fn give_up(&mut self) -> Sym {
        self.code.jump(self.bail);
        Sym::UNREACHED
    }

    fn is_too_large(&self) -> bool {
        self.code.len() > MOST_INSTRUCTIONS
    }

    /// Bails out unless the number is within the bounds.
    fn confined(&mut self, number: Num, bounds: Interval) -> Num {
        let is_within = self.code.is_within(number, bounds);
        self.bail_unless(is_within);
        number.within(bounds)
    }

    /// The result may be `FAILED`.
    fn try_call(&mut self, service: Service, arguments: &[Num]) -> Num {
        let mut operands = [Operand::Number(0); 3];
        for (operand, &argument) in operands.iter_mut().zip(arguments) {
            *operand = self.code.operand(argument);
        }
        self.services.push(service);
        let result = self.code.reg();
        self.code.push(Inst::Call(result, self.services.len() - 1, operands));
        Num::of(result, Interval::ALL)
    }

    fn call(&mut self, service: Service, arguments: &[Num]) -> Num {
        let result = self.try_call(service, arguments);
        let has_failed = self.code.eq(result, FAILED.into());
        self.bail_if(has_failed);
        result
    }

    /// Counts one round of a loop. A search makes no call for that, since a call would cost it its registers.
    fn burn_fuel(&mut self) {
        self.has_loops = true;
        let fuel = self.code.get(self.fuel, Interval::ALL);
        let left = self.code.sub(fuel, 1.into());
        self.code.set(self.fuel, left);
        if self.case.search.is_some() && self.can_tire {
            return self.code.branch(left, false, self.tired);
        }
        let (poll, onward) = (self.code.cold_label(), self.code.label());
        self.code.branch(left, true, onward);
        self.code.jump(poll);
        self.code.place(poll);
        self.call(Service::Poll, &[]);
        self.code.set(self.fuel, (FUEL / 16).into());
        self.code.place(onward);
    }

    /// Whether the code from this position on may have put anything on the heap.
    fn allocates_since(&self, position: usize) -> bool {
        self.code.since(position).iter().any(|inst| match inst {
            Inst::Call(_, service, _) => !matches!(
                self.services[*service],
                Service::Poll
                    | Service::Find
                    | Service::Search(..)
                    | Service::Probe(..)
                    | Service::CountCells
                    | Service::AreSameCells
                    | Service::IsNewJump
                    | Service::CopyWords
            ),
            _ => false,
        })
    }

    /// Runs `work`, and then frees what it put on the heap, if it says that nothing is needed of that.
    fn with_temporaries(&mut self, work: impl FnOnce(&mut Self) -> bool) {
        let top = self.read_slot(slot::TOP, Memory::Mutable, Interval::ALL);
        let position = self.code.len();
        if !work(self) || !self.allocates_since(position) {
            return;
        }
        // Often only a path that is seldom taken allocates.
        let (released, now) = (self.code.label(), self.read_slot(slot::TOP, Memory::Mutable, Interval::ALL));
        let is_as_before = self.code.eq(now, top);
        self.code.branch(is_as_before, true, released);
        self.try_call(Service::Release, &[top]);
        self.code.place(released);
    }
}
