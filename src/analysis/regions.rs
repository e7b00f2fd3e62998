//! Evaluates an expression for a whole set of cells at once: the cells that `pos` may be.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::classes::{Classes, MOST_CLASSES, classify, has_quick_classes, reads_only_pos};
use crate::budget::Stop;
use crate::eval::{Eval, Frame, Instance};
use crate::ir::{Clock, Expr, FoldKind, Kind, Local, Needs, Op, Type};
use crate::kernel::Halt;
use crate::value::{Cell, CellSet, Set, Shape, Shift, Value};

/// Expressions are told apart by where they are.
type Site = *const Expr;

/// Gives the cells of a set on which a condition holds at a time, or `None` to leave that to the interpreter. The
/// condition reads no variable and no local.
pub type PlaneCompiler = fn(&Expr, &Instance, i64, &CellSet) -> Result<Option<CellSet>, Stop>;

/// Compiled code tests the cells so many times in what the interpreter takes to put them into classes.
const MOST_COMPILED_PLANES: usize = 32;

/// Making so many words of a set takes about as long as evaluating a plain expression on one cell.
const WORDS_PER_CELL: usize = 16;

/// A drifting set where it was last, and the shifts that took it there.
struct Drift {
    offset: Cell,
    cells: Rc<CellSet>,
    step: Option<(Cell, Vec<Shift>)>,
}

pub struct Regions<'a> {
    pub instance: &'a Instance<'a>,
    pub shape: Shape,
    pub frame: Frame,
    /// The locals that hold the walker's cell plus an offset.
    pub anchors: Vec<(Local, Cell)>,
    /// How many more cells may be evaluated one at a time before planes stop paying.
    pub fuel: usize,
    shifted: FxHashMap<(Site, Cell), Rc<CellSet>>,
    drifts: FxHashMap<Site, Drift>,
    classes: FxHashMap<Site, Classes>,
    compiler: Option<PlaneCompiler>,
    compiled_planes: FxHashMap<Site, usize>,
}

impl<'a> Regions<'a> {
    pub fn new(instance: &'a Instance<'a>, shape: Shape, compiler: Option<PlaneCompiler>) -> Self {
        let (shifted, drifts, classes, compiled_planes) = Default::default();
        Regions {
            instance,
            shape,
            frame: Frame::new(instance.program),
            anchors: vec![],
            fuel: 12 * shape.size() + 1024,
            shifted,
            drifts,
            classes,
            compiler,
            compiled_planes,
        }
    }

    fn anchor(&self, local: Local) -> Option<Cell> {
        self.anchors.iter().rev().find(|anchor| anchor.0 == local).map(|anchor| anchor.1)
    }

    fn is_anchored(&self, expr: &Expr) -> bool {
        expr.free.iter().any(|&local| self.anchor(local).is_some())
    }

    pub fn is_uniform(&self, expr: &Expr) -> bool {
        !expr.needs.any_of(Needs::POS) && !self.is_anchored(expr)
    }

    pub fn value(&mut self, expr: &Expr) -> Result<Value, Halt> {
        Ok(Eval::new(self.instance, &mut self.frame).value(expr)?)
    }

    /// If the expression is the walker's cell plus an offset, that offset.
    pub fn offset(&mut self, expr: &Expr) -> Result<Option<Cell>, Halt> {
        let (base, by, combine): (_, _, fn(Cell, Cell) -> Option<Cell>) = match (&expr.kind, expr.op()) {
            (Kind::Pos, _) => return Ok(Some(Cell::default())),
            (Kind::Local(local), _) => return Ok(self.anchor(*local)),
            (_, Some((Op::Add, [base, by]))) if self.is_uniform(by) => (base, by, Cell::plus),
            (_, Some((Op::Add, [by, base]))) if self.is_uniform(by) => (base, by, Cell::plus),
            (_, Some((Op::Sub, [base, by]))) if self.is_uniform(by) => (base, by, Cell::minus),
            _ => return Ok(None),
        };
        let Some(base) = self.offset(base)? else { return Ok(None) };
        // Near the limit, adding it to some cell would overflow.
        let offset = self
            .value(by)?
            .cell()
            .and_then(|by| combine(base, by))
            .filter(|offset| offset.manhattan(Cell::default()) < 1 << 30);
        offset.map(Some).ok_or(Halt::Unfit)
    }

    /// The cells of `care` on which the condition holds.
    pub fn holds(&mut self, condition: &Expr, mut care: CellSet) -> Result<CellSet, Halt> {
        if let Some(Value::Bool(true)) = condition.literal() {
            return Ok(care);
        }
        if care.is_empty() || self.is_uniform(condition) {
            if !care.is_empty() && !Eval::new(self.instance, &mut self.frame).truth(condition)? {
                care.words_mut().fill(0);
            }
            return Ok(care);
        }
        match (&condition.kind, condition.op()) {
            (_, Some((Op::Not, [inner]))) => return self.fails(inner, care),
            (Kind::If(parts), _) => {
                if let Some(Value::Bool(false)) = parts[2].literal() {
                    let first = self.holds(&parts[0], care)?;
                    return self.holds(&parts[1], first);
                }
                if parts[2].literal() == Some(&Value::Bool(true))
                    && self.is_uniform(&parts[1])
                    && let Some(cells) = self.tested_cells(&parts[0])?
                    && cells.meets(&care)
                {
                    let holds_there = Eval::new(self.instance, &mut self.frame).truth(&parts[1])?;
                    return Ok(if holds_there { care } else { care.without(&cells) });
                }
                let first = self.holds(&parts[0], care.clone())?;
                let otherwise = self.holds(&parts[2], care.without(&first))?;
                return Ok(self.holds(&parts[1], first)?.or(&otherwise));
            }
            (Kind::Let(local, parts), _) if self.is_uniform(&parts[0]) => {
                self.frame.locals[*local] = self.value(&parts[0])?;
                return self.holds(&parts[1], care);
            }
            (Kind::Let(local, parts), _) if let Some(offset) = self.offset(&parts[0])? => {
                self.anchors.push((*local, offset));
                let held = self.holds(&parts[1], care);
                self.anchors.pop();
                return held;
            }
            (Kind::Fold(fold), _)
                if matches!(fold.kind, FoldKind::Any | FoldKind::All) && self.is_uniform(&fold.over) =>
            {
                // `open` keeps the cells on which no member has settled the answer yet.
                let (over, mut open) =
                    (Eval::new(self.instance, &mut self.frame).collection(&fold.over)?, care.clone());
                self.burn(over.size().saturating_sub(MOST_CLASSES).saturating_mul(care.words().len()))?;
                for member in over.members() {
                    self.frame.locals[fold.local] = member;
                    let tested =
                        fold.filter.iter().try_fold(open.clone(), |cells, filter| self.holds(filter, cells))?;
                    let held = self.holds(&fold.body, tested.clone())?;
                    open = open.without(&if fold.kind == FoldKind::Any { held } else { tested.without(&held) });
                }
                return Ok(if fold.kind == FoldKind::Any { care.without(&open) } else { open });
            }
            _ if let Some(cells) = self.tested_cells(condition)? => return Ok(care.and(&cells)),
            (_, Some((op @ (Op::Eq | Op::Ne), [a, b])))
                if let (Some(a), Some(b)) = (self.offset(a)?, self.offset(b)?)
                    && a == b =>
            {
                return Ok(if op == Op::Eq { care } else { CellSet::empty(self.shape) });
            }
            (_, Some((op @ (Op::Eq | Op::Ne), [a, b]))) if self.is_uniform(a) != self.is_uniform(b) => {
                let (moving, fixed) = if self.is_uniform(a) { (b, a) } else { (a, b) };
                if let Some(offset) = self.offset(moving)? {
                    let mut only = CellSet::empty(self.shape);
                    self.value(fixed)?
                        .cell()
                        .and_then(|cell| self.shape.index(cell.minus(offset)?))
                        .into_iter()
                        .for_each(|index| only.insert(index));
                    return Ok(if op == Op::Eq { care.and(&only) } else { care.without(&only) });
                }
            }
            _ => {}
        }
        if let Some(held) = self.compiled(condition, &care)? {
            return Ok(held);
        }
        let mut held = CellSet::empty(self.shape);
        self.each_value(condition, &care, &mut |value, cells| match value {
            Value::Bool(truth) => {
                cells.add_to(&mut held, truth);
                Ok(())
            }
            _ => Err(Halt::Unfit),
        })?;
        Ok(held)
    }

    fn compiled(&mut self, condition: &Expr, care: &CellSet) -> Result<Option<CellSet>, Halt> {
        let is_plain = condition.free.is_empty() && !condition.needs.any_of(Needs::VARIABLES);
        let Some(compiler) = self.compiler.filter(|_| is_plain && !has_quick_classes(condition)) else {
            return Ok(None);
        };
        let count = self.compiled_planes.entry(condition).or_default();
        *count += 1;
        if *count > MOST_COMPILED_PLANES {
            return Ok(None);
        }
        Ok(compiler(condition, self.instance, self.frame.state.clocks[Clock::Time as usize], care)?)
    }

    fn fails(&mut self, condition: &Expr, care: CellSet) -> Result<CellSet, Halt> {
        // Where `a or b` fails, both do.
        if let Kind::If(parts) = &condition.kind
            && parts[1].literal() == Some(&Value::Bool(true))
        {
            let rest = self.fails(&parts[0], care)?;
            return if rest.is_empty() { Ok(rest) } else { self.fails(&parts[2], rest) };
        }
        Ok(match self.tested_cells(condition)? {
            Some(cells) => care.without(&cells),
            None => care.clone().without(&self.holds(condition, care)?),
        })
    }

    /// For a condition such as `pos + d in wall`, every cell on which it holds.
    fn tested_cells(&mut self, condition: &Expr) -> Result<Option<Rc<CellSet>>, Halt> {
        match condition.op() {
            Some((Op::In, [cell, set, ..]))
                if self.is_uniform(set)
                    && let Some(offset) = self.offset(cell)? =>
            {
                self.reaching(set, offset)
            }
            _ => Ok(None),
        }
    }

    /// The cells from which `offset` leads into the set; `None` if the set has members off the grid.
    fn reaching(&mut self, set: &Expr, offset: Cell) -> Result<Option<Rc<CellSet>>, Halt> {
        if let Some(cells) = self.shifted.get(&(set as Site, offset)) {
            return Ok(Some(cells.clone()));
        }
        let cells = match set.op() {
            Some((Op::Drift, [members, by, area, _])) if members.is_fixed() && area.is_fixed() => {
                self.drifted(set, by, area)?
            }
            _ => match self.value(set)?.set() {
                Some(Set::Cells(cells)) if cells.shape() == self.shape => Rc::new(cells.clone()),
                Some(set @ Set::Items(_))
                    if set.iter().all(|member| member.cell().is_some_and(|cell| self.shape.index(cell).is_some())) =>
                {
                    Rc::new(set.on_grid(self.shape).into_owned())
                }
                _ => return Ok(None),
            },
        };
        let back = Cell::default().minus(offset).ok_or(Halt::Unfit)?;
        let cells =
            if back == Cell::default() { cells } else { Rc::new(cells.shifted(back, self.instance.program.wraps())) };
        if set.is_fixed() && self.shifted.len() < 256 {
            self.shifted.insert((set, offset), cells.clone());
        }
        Ok(Some(cells))
    }

    /// A set that drifts steadily is moved on from where it was, by shifts that are worked out once.
    fn drifted(&mut self, whole: &Expr, by: &Expr, area: &Expr) -> Result<Rc<CellSet>, Halt> {
        let (offset, shape) = (self.value(by)?.cell().ok_or(Halt::Unfit)?, self.shape);
        let Some(mut drift) = self.drifts.remove(&(whole as Site)) else {
            let cells = Rc::new(self.value(whole)?.set().ok_or(Halt::Unfit)?.on_grid(shape).into_owned());
            self.drifts.insert(whole, Drift { offset, cells: cells.clone(), step: None });
            return Ok(cells);
        };
        let step = offset.minus(drift.offset).ok_or(Halt::Unfit)?;
        if step != Cell::default() {
            let shifts = match drift.step.take().filter(|known| known.0 == step) {
                Some((_, shifts)) => shifts,
                None => self
                    .value(area)?
                    .set()
                    .and_then(|area| area.on_grid(shape).bounds())
                    .map_or(vec![], |area| Shift::within(shape, area, step, true)),
            };
            drift = Drift { offset, cells: Rc::new(drift.cells.spread(&shifts)), step: Some((step, shifts)) };
        }
        let cells = drift.cells.clone();
        self.drifts.insert(whole, drift);
        Ok(cells)
    }

    /// Divides `care` by the value that the expression has there.
    pub fn split(&mut self, expr: &Expr, care: CellSet) -> Result<Vec<(Value, CellSet)>, Halt> {
        if self.is_uniform(expr) {
            return Ok(vec![(self.value(expr)?, care)]);
        }
        let (mut parts, shape) = (Vec::<(Value, CellSet)>::new(), self.shape);
        if let Kind::If(choice) = &expr.kind
            && expr.ty == Type::Int
        {
            let taken = self.holds(&choice[0], care.clone())?;
            for (value, cells) in [(&choice[2], care.without(&taken)), (&choice[1], taken)] {
                if !cells.is_empty() {
                    parts.extend(self.split(value, cells)?);
                }
            }
            return Ok(parts);
        }
        self.each_value(expr, &care, &mut |value, cells| {
            let at = parts.iter().position(|part| part.0 == value).unwrap_or_else(|| {
                parts.push((value, CellSet::empty(shape)));
                parts.len() - 1
            });
            cells.add_to(&mut parts[at].1, true);
            if parts.len() > MOST_CLASSES { Err(Halt::Unfit) } else { Ok(()) }
        })?;
        Ok(parts)
    }

    fn burn(&mut self, cells: usize) -> Result<(), Halt> {
        self.fuel = self.fuel.checked_sub(cells).ok_or(Halt::Unfit)?;
        Ok(self.instance.budget.check()?)
    }

    fn value_at(&mut self, expr: &Expr, index: usize) -> Result<Value, Halt> {
        self.frame.state.pos = self.shape.cell(index);
        for &(local, offset) in &self.anchors {
            self.frame.locals[local] = Value::Cell(self.frame.state.pos.plus(offset).ok_or(Halt::Unfit)?);
        }
        self.value(expr)
    }

    /// Evaluates once for each class of cells if it can, and otherwise once for each cell.
    fn each_value(
        &mut self,
        expr: &Expr,
        care: &CellSet,
        take: &mut dyn FnMut(Value, Part) -> Result<(), Halt>,
    ) -> Result<(), Halt> {
        let mut classes = match self.classes.remove(&(expr as Site)) {
            _ if self.is_anchored(expr) => Classes::Many,
            Some(classes) => classes,
            None => classify(expr, self.instance, self.shape)?,
        };
        match (&mut classes, expr.op()) {
            (Classes::Few(classes), _) => {
                for class in classes.iter() {
                    if let Some(index) = class.first_in(care) {
                        take(self.value_at(expr, index)?, Part::Both(class, care))?;
                    }
                }
            }
            (Classes::Numbers(sorted), Some((op, [left, right]))) => {
                let is_cell_first = reads_only_pos(left);
                let limit = self.value(if is_cell_first { right } else { left })?.number().ok_or(Halt::Unfit)?;
                let wants_low = is_cell_first == matches!(op, Op::Lt | Op::Le);
                let includes_limit = wants_low == matches!(op, Op::Le | Op::Ge);
                let low = sorted.at_most(limit.checked_sub((!includes_limit).into()).ok_or(Halt::Unfit)?);
                take(Value::Bool(wants_low), Part::Both(low, care))?;
                take(Value::Bool(!wants_low), Part::Outside(low, care))?;
            }
            _ => {
                let effort = if builds_cells(expr) { 1 + care.words().len() / WORDS_PER_CELL } else { 1 };
                self.burn(care.len().saturating_mul(effort))?;
                care.indices().try_for_each(|index| take(self.value_at(expr, index)?, Part::One(index)))?;
            }
        }
        if !self.is_anchored(expr) {
            self.classes.insert(expr, classes);
        }
        Ok(())
    }
}

/// Whether working it out makes a set of cells, which may take as long as the grid is large.
fn builds_cells(expr: &Expr) -> bool {
    let is_made = |part: &Expr| part.op().is_some_and(|(op, _)| !matches!(op, Op::MakeSet | Op::Index | Op::Item(_)));
    expr.find(&|part| part.ty == Type::set(Type::Cell) && is_made(part)).is_some()
}

/// Some cells, described so that no set is built unless it is wanted.
enum Part<'s> {
    One(usize),
    Both(&'s CellSet, &'s CellSet),
    /// Those of the second that are not in the first.
    Outside(&'s CellSet, &'s CellSet),
}

impl Part<'_> {
    fn add_to(self, cells: &mut CellSet, is_wanted: bool) {
        let (class, care, flip) = match self {
            _ if !is_wanted => return,
            Part::One(index) => return cells.insert(index),
            Part::Both(class, care) => (class, care, 0),
            Part::Outside(class, care) => (class, care, !0),
        };
        let words = cells.words_mut().iter_mut().zip(class.words()).zip(care.words());
        crate::simd::wide(
            #[inline(always)]
            || words.for_each(|((word, class), care)| *word |= (class ^ flip) & care),
        );
    }
}
