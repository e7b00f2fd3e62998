//! How the maze looks in any state. It is read off the rules, since a tile's name means nothing by itself.

mod barriers;
mod conditions;
mod ground;
mod pickups;
mod pieces;
mod tiles;

use std::sync::Arc;

use conditions::Tester;
pub use ground::{Grounds, Paint};
use pickups::Pickups;
use pieces::Owners;
pub use pieces::Piece;

use crate::analysis::{Query, initial_values};
use crate::budget::Stop;
use crate::eval::{Frame, Instance, State};
use crate::execute::goal_cells;
use crate::ir::{Expr, Kind, Needs, Stmt};
use crate::options::Options;
use crate::value::{Cell, CellSet, Shape};

pub struct Scenery<'p> {
    instance: Arc<Instance<'p>>,
    pub shape: Shape,
    /// The first start, with the variables as declared.
    pub first: State,
    pub grounds: Grounds,
    /// Closed in every state.
    pub walls: CellSet,
    /// Closed in some states, by `passable when`.
    pub gates: CellSet,
    /// The cells to mark as the goal's.
    pub goals: CellSet,
    /// What must hold on a cell that is open, of the rules that read more than the cell.
    changing_passability: Vec<&'p Expr>,
    /// Likewise for `avoid`.
    changing_safety: Vec<&'p Expr>,
    fixed_hazards: CellSet,
    pub owners: Owners<'p>,
    pickups: Pickups<'p>,
    tester: Tester<'p>,
}

/// The maze at one state.
#[derive(Clone, PartialEq)]
pub struct Moment {
    /// The cells that a rule closes.
    pub closed: CellSet,
    /// The other cells that `avoid` forbids.
    pub deadly: CellSet,
    /// The cells whose `on` block has nothing more to give, such as those of keys that were taken.
    pub spent: Vec<Cell>,
    pub pieces: Vec<Piece>,
    /// The directions that variables hold.
    pub headings: Vec<Cell>,
}

/// The conditions of the rules that read the cell: those that read nothing else, and the others.
fn conditions(rules: &[Stmt]) -> (Vec<&Expr>, Vec<&Expr>) {
    let of_the_cell = rules.iter().map(Stmt::expr).filter(|condition| condition.needs.any_of(Needs::POS));
    of_the_cell.partition(|condition| !condition.needs.any_of(Needs::CLOCKS | Needs::VARIABLES))
}

/// A mark on every open cell says nothing, and one on a wall is worth making only if no other goal is left.
fn marked_goals(goals: CellSet, walls: &CellSet) -> CellSet {
    let open = goals.clone().without(walls);
    match open.len() {
        0 => goals,
        count if count > 1 && count + walls.len() == walls.shape().size() => CellSet::empty(walls.shape()),
        _ => open,
    }
}

impl<'p> Scenery<'p> {
    /// `route` is the cells that the walker is known to enter.
    pub fn new(query: &Query<'p>, options: &'p Options, route: &[Cell]) -> Result<Self, Stop> {
        let (instance, rules, shape) = (query.instance.clone(), query.rules(), query.instance.shape()?);
        let variables = initial_values(&instance).unwrap_or_else(|_| Frame::new(instance.program).state.variables);
        let first = State { pos: query.starts.first().copied().unwrap_or_default(), variables, ..State::default() };
        let (tester, all) = (Tester::new(instance.clone()), CellSet::full(shape));

        let (fixed_passability, changing_passability) = conditions(&rules.passable);
        let (fixed_safety, changing_safety) = conditions(&rules.avoid);
        let mut walls = tester.failing(&fixed_passability, &first, &all)?;
        let mut gates = CellSet::empty(shape);
        for condition in &changing_passability {
            if let Kind::If(parts) = &condition.kind
                && !parts[0].needs.any_of(Needs::CLOCKS | Needs::VARIABLES)
            {
                gates.absorb(&tester.cells_where(&parts[0], &first, &all)?);
            }
        }
        let fixed_hazards = tester.failing(&fixed_safety, &first, &all)?;

        let changing = [&changing_passability[..], &changing_safety].concat();
        let owners = Owners::new(query, &changing, &first, &tester)?;
        let moving = owners.first_cells(&first, &tester)?;
        walls.absorb(&barriers::barriers(query, options, route)?.without(&gates).without(&moving));
        walls.absorb(&owners.out_of_reach(query).without(&moving));
        let gates = gates.without(&walls);
        let roles = tiles::Roles::new(query, &moving, &walls.clone().or(&gates));
        let grounds = Grounds::new(query, roles, owners.is_a_board());
        let pickups = Pickups::new(query, &grounds, &first)?;
        let goals = marked_goals(goal_cells(query).unwrap_or_else(|| grounds.targets.clone()), &walls);
        Ok(Scenery {
            instance,
            shape,
            first,
            grounds,
            walls,
            gates,
            goals,
            changing_passability,
            changing_safety,
            fixed_hazards,
            owners,
            pickups,
            tester,
        })
    }

    /// The parts of a state that its moment depends on.
    pub fn essence(&self, state: &State) -> State {
        let mut conditions = self.changing_passability.iter().chain(&self.changing_safety);
        let reads_clocks = conditions.any(|condition| condition.needs.any_of(Needs::CLOCKS));
        State {
            pos: Cell::default(),
            clocks: if reads_clocks { state.clocks } else { [0; 3] },
            variables: state.variables.clone(),
            trail: None,
        }
    }

    pub fn moment(&self, state: &State) -> Result<Moment, Stop> {
        self.moment_within(state, &CellSet::full(self.shape))
    }

    /// Rules that change are evaluated on these cells alone.
    pub fn moment_within(&self, state: &State, cells: &CellSet) -> Result<Moment, Stop> {
        let unwalled = cells.clone().without(&self.walls);
        let closed = self.tester.failing(&self.changing_passability, state, &unwalled)?.or(&self.walls);
        let open = unwalled.without(&closed);
        let deadly = self.tester.failing(&self.changing_safety, state, &open)?.or(&self.fixed_hazards).without(&closed);
        let spent = self.pickups.spent(&self.instance, state)?;
        let mut pieces = self.owners.pieces(state, &self.tester)?;
        for piece in &mut pieces {
            piece.cells.retain(|&cell| !self.walls.contains(cell) && spent.binary_search(&cell).is_err());
        }
        pieces.retain(|piece| !piece.cells.is_empty());
        Ok(Moment { closed, deadly, spent, pieces, headings: self.owners.headings(state) })
    }

    /// About how many times a rule has been evaluated for all the moments so far.
    pub fn work(&self) -> usize {
        self.tester.work() + self.pickups.work()
    }

    /// The offset of a step. On a torus it is the shorter way round.
    pub fn offset(&self, from: Cell, to: Cell) -> Cell {
        self.shape.offset(from, to, self.instance.program.wraps())
    }

    /// Whether a step within a layer passes over a wall, or goes far off every line, as a teleport does.
    pub fn is_a_leap(&self, from: Cell, to: Cell) -> bool {
        let (rows, cols) = ((to.row - from.row).abs(), (to.col - from.col).abs());
        let length = rows.max(cols);
        let is_in_line = rows % length == 0 && cols % length == 0;
        let between = |done: i32| {
            let [row, col] =
                [(from.row, to.row), (from.col, to.col)].map(|(from, to)| from + (to - from) * done / length);
            Cell { row, col, ..from }
        };
        !is_in_line && length > 2 || (1..length).any(|done| self.walls.contains(between(done)))
    }
}
