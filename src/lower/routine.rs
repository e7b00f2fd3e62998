//! A lowered routine, and what it expects of its environment and of the run-time library.

use super::code::Code;
use super::homes::Homes;
use super::outline::Outline;
use super::repr::Repr;
use crate::eval::Instance;
use crate::graph::MarkWidth;
use crate::ir::{ConstId, Op};
pub use crate::layout::Searched;
use crate::value::{Shape, Value};

/// The first words of an environment. The rest hold the routine's inputs, and operands on their way to a service.
pub mod slot {
    /// The address of the run-time library's own state.
    pub const RUNTIME: usize = 0;
    pub const STATES: usize = 1;
    pub const COSTS: usize = 2;
    pub const COUNT: usize = 3;
    /// The state to begin with, and afterwards the one at which the routine stopped.
    pub const NEXT: usize = 4;
    pub const OUT_STATES: usize = 5;
    /// Also where a probe writes its numbers.
    pub const OUT_COSTS: usize = 6;
    pub const OUT_SOURCES: usize = 7;
    /// How many edges there are; of a constant, its word.
    pub const OUT_COUNT: usize = 8;
    pub const OUT_CAPACITY: usize = 9;
    pub const VISITED: usize = 10;
    /// How many states `prune when` has cut.
    pub const PRUNED: usize = 11;
    /// The stack on which a comprehension gathers its items.
    pub const STACK: usize = 12;
    pub const STACK_COUNT: usize = 13;
    pub const STACK_CAPACITY: usize = 14;
    /// One less than the number of states that the visited table has room for, which is a power of two.
    pub const VISITED_MASK: usize = 15;
    /// How many more rounds of loops may be made before the budget is due a look.
    pub const FUEL: usize = 16;
    /// As `Fifo::layer_end`.
    pub const LAYER_END: usize = 17;
    /// How many states of a stack have been expanded.
    pub const EXPANDED: usize = 18;
    /// How many states `Filter::Ranks` has cut.
    pub const DOMINATED: usize = 19;
    /// Three words, for a routine that is given no states.
    pub const CLOCKS: usize = 20;
    /// For `Seen::Stamps`, the byte of a state that has been seen.
    pub const STAMP: usize = 23;
    /// The top of the heap of temporaries, which the run-time library keeps up to date.
    pub const TOP: usize = 24;
    pub const FIRST_FREE: usize = 25;
}

pub const FUEL: i64 = 1 << 21;

/// What a routine returns.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exit {
    Done,
    /// It met an error, or something too rare to compile. The interpreter must take this state over.
    Bailed,
    /// The buffer of edges must grow.
    Full,
    /// Its loops have run for a while, and the budget is due a look.
    Tired,
    /// The next state of the queue is a goal.
    AtGoal,
}

impl Exit {
    #[inline]
    pub fn from_code(code: Option<i64>) -> Exit {
        let all = [Exit::Done, Exit::Full, Exit::Tired, Exit::AtGoal];
        all.into_iter().find(|&exit| Some(exit as i64) == code).unwrap_or(Exit::Bailed)
    }
}

/// A routine stops as `Full` unless there is room for this many more edges.
pub const SPARE_EDGES: usize = 64;

/// Which visited table a routine tests its edges against.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Filter {
    None,
    /// None either, and in place of its source an edge has how many moves were tried before its own, or fewer.
    Numbered,
    Seen(Seen),
    /// It tests such a table, and leaves it as it is.
    Unmarked(Seen),
    Costs(MarkWidth),
    Lists,
    Ranks,
}

/// How a table says whether a state has been seen.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Seen {
    Bits,
    Stamps,
}

/// All that a routine may be specialised for.
#[derive(Clone, Copy)]
pub struct Case<'a, 'p> {
    pub instance: &'a Instance<'p>,
    pub shape: Shape,
    /// `None` for a constant.
    pub search: Option<Searched<'a, 'p>>,
}

/// Gives a number for a case; `None` if the routine does not fit that case.
pub type Given = Box<dyn Fn(&Case, &[i64]) -> Option<i64> + Send + Sync>;

/// Says whether a case has some number that the routine was compiled for.
pub type Assumption = Box<dyn Fn(&Case) -> bool + Send + Sync>;

/// A word of the environment that holds a value which the routine was compiled for.
pub struct Known {
    pub slot: usize,
    pub value: Value,
    pub repr: Repr,
}

/// What fills one word of the environment before a routine runs.
pub enum Input {
    /// It is shown the words before its own.
    Number(Given),
    Constant(ConstId, Repr),
    /// The address of so many words of 0, in which the routine keeps what it has worked out for this search.
    Blank(WordCount),
}

type WordCount = Box<dyn Fn(&Case) -> Option<usize> + Send + Sync>;

/// What a constant must be for a routine to fit a case.
pub enum Premise {
    Is(Value),
    IsNotNone,
    /// It fails, or needs a search that has not been made.
    Unavailable,
}

pub struct Asking {
    pub question: usize,
    pub operands: Operands,
    pub result: Repr,
    pub lending: Option<Lending>,
}

/// The routine would like the `CellCosts` for the argument at `varying`, with the address of their entries in `slot`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Lending {
    pub varying: usize,
    pub slot: usize,
}

/// The operands of a service, which lie in the environment from the word `first` on.
pub struct Operands {
    pub first: usize,
    pub reprs: Vec<Repr>,
}

/// What a call of the run-time library does with its three arguments. Any may give `FAILED`.
pub enum Service {
    /// Looks at the budget.
    Poll,
    /// Frees all the temporaries above an earlier `slot::TOP`.
    Release,
    /// So many words, each set to the second argument.
    Allocate,
    /// To, from, and a number of words.
    CopyWords,
    GrowStack,
    /// Makes a list, a set or a map of the stack from a height on. A map's keys and values come in turn.
    Collect(Repr),
    /// Makes lasting groups of the stack from a height on, where keys and members come in turn.
    Group,
    /// Makes a map to lists of such a stack, whose keys are held so.
    CollectGroups(Repr),
    /// Makes a string of the stack from a height on, reversed if the second argument says so. Each piece is three
    /// words: a string, and the first and last places that are taken.
    Splice,
    /// Leaves an operation to the interpreter.
    Apply(Op, Operands, Repr),
    Ask(Asking),
    Convert(Repr, Repr),
    /// The place of a plain word in a set, or -1.
    Find,
    /// The same for any word. The representations are those of the members and of the word.
    Search(Repr, Repr),
    /// The same where both are spelled out and not plain, so that a hash table can be used if the set has one.
    Probe(Repr, Repr),
    AreEqual(Repr, Repr),
    /// `Union`, `Intersect` or `Difference`: of two sets of plain words, and of two sets of cells.
    Merge(Op),
    Combine(Op),
    /// The members of a set of cell words that are on the grid, as bits.
    ToCells,
    ShiftCells,
    CountCells,
    AreSameCells,
    /// A copy of an object that can be changed in place.
    Copy(Repr),
    /// These change such a copy, by a plain word, and give its new address.
    Insert,
    Remove,
    Put,
    /// A list, another, and whether the first may be changed.
    Append,
    /// A list of plain words in ascending order.
    Sort,
    /// Whether a jump to a collection, with the rest of a state and a cost, is cheaper than every one like it so far.
    IsNewJump,
    /// What `Remember` was told for a number and a key, or `FAILED`.
    Recall,
    Remember(Repr),
}

impl Service {
    /// Whether the code that calls it is ready for it to fail for any reason.
    #[inline]
    pub fn may_fail(&self) -> bool {
        use Service::*;
        !matches!(self, Release | CopyWords | Find | Search(..) | Probe(..) | CountCells | IsNewJump | Recall)
    }
}

pub struct Routine {
    pub code: Code,
    pub homes: Homes,
    /// How many words its environment has.
    pub slots: usize,
    pub inputs: Vec<(usize, Input)>,
    pub known: Vec<Known>,
    pub outline: Outline,
    pub assumptions: Vec<Assumption>,
    pub premises: Vec<(ConstId, Premise)>,
    pub services: Vec<Service>,
    /// Of a constant.
    pub result: Repr,
    /// It reads numbers of the case that could be compiled in.
    pub is_general: bool,
    /// It has loops that would be unrolled for a long search.
    pub could_unroll_more: bool,
    /// It has loops whose ends could be shared.
    pub could_share_ends: bool,
    /// It has tests that would be branches for a thin search.
    pub could_branch: bool,
    pub has_loops: bool,
    /// How many instructions it has.
    pub size: usize,
    /// About how many instructions it runs for a state.
    pub effort: usize,
}
