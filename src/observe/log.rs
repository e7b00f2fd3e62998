//! What a search did, in order.

use std::rc::Rc;

use triomphe::Arc;

use crate::eval::State;
use crate::graph::Cost;
use crate::ir::Clock;
use crate::layout::Keep;
use crate::value::Cell;

pub struct Log {
    pub frontier: Frontier,
    /// The clock that is the search's cost, if it has one.
    pub measure: Option<Clock>,
    /// What a state keeps of the time.
    pub time: Keep,
    pub nodes: Vec<Node>,
    pub steps: Vec<Step>,
    /// Whether the steps go on to the search's end.
    pub is_whole: bool,
    /// By the whole search.
    pub expanded: u64,
    pub ending: Ending,
}

/// Where states wait for their turn.
#[derive(Clone, Copy, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Frontier {
    Queue,
    PriorityQueue,
    Stack,
}

pub enum Ending {
    Found,
    Exhausted,
    /// A limit cut it off.
    Unknown,
    /// A rule failed, with this message.
    Failed(String),
}

/// One arrival at a state. Nodes are named by their places in the log.
pub struct Node {
    pub parent: Option<usize>,
    /// With the true clocks.
    pub state: State,
    pub cost: Cost,
    pub estimate: Option<i64>,
    pub fate: Fate,
    /// The step that expanded it, or found it to be a goal.
    pub taken_at: Option<usize>,
    /// The first step after which something as good was known.
    pub bettered_at: Option<usize>,
}

#[derive(Clone)]
pub enum Fate {
    /// It waits for its turn.
    Kept,
    /// This node has the same state, at no greater cost.
    Seen(usize),
    /// This node is as good in every measure of `prune dominated`.
    Dominated(usize),
    Cut {
        rule: Rc<str>,
        reason: Rc<str>,
    },
}

pub enum Step {
    /// The engine asks for the starts, for the first time or to start over.
    Begin(Vec<Attempted>),
    Expand(usize, Vec<Attempted>),
    Goal(usize),
}

/// A move that was tried, with its name.
pub enum Attempted {
    Made(Arc<String>, usize),
    /// With the cell that it was bound for, and the rest of a sentence about it.
    Refused(Arc<String>, Option<Cell>, Rc<str>),
}

impl Step {
    pub fn attempts(&self) -> &[Attempted] {
        match self {
            Step::Begin(attempts) | Step::Expand(_, attempts) => attempts,
            Step::Goal(_) => &[],
        }
    }

    /// The nodes that it made, in the order in which the engine got them.
    pub fn arrivals(&self) -> impl Iterator<Item = usize> {
        self.attempts().iter().filter_map(|attempt| match attempt {
            Attempted::Made(_, node) => Some(*node),
            Attempted::Refused(..) => None,
        })
    }
}
