//! A call of the tree interpreter from batch code, which remembers its results.

use rustc_hash::FxHashMap;

use super::numbers::Num;
use super::symbol::Symbol;
use crate::compile::Layout;
use crate::eval::{Eval, Frame, Instance};
use crate::ir::{Clock, Expr, Local, Type};
use crate::value::Value;

const MOST_DENSE: i64 = 1 << 24;
const MOST_REMEMBERED: usize = 1 << 18;
const MOST_POOLED: usize = 1 << 20;

#[derive(Clone, Copy, Debug)]
pub enum Input {
    Pos,
    Clock(Clock),
    Variable(usize),
    Local(Local),
}

/// Collections and strings that lanes refer to by number.
#[derive(Default)]
pub struct Pool {
    pub values: Vec<Value>,
    /// By address: the pool keeps each value alive, so no address is used twice.
    places: FxHashMap<usize, i64>,
}

impl Pool {
    /// A value as the numbers of a symbol of this type; `None` if it is not of the type, or the pool is full.
    pub fn numbers(&mut self, value: Value, ty: &Type) -> Option<[i64; 3]> {
        use std::sync::Arc;
        let address = match (&value, ty) {
            (Value::Int(_), Type::Int) | (Value::Bool(_), Type::Bool) | (Value::Glyph(_), Type::Glyph) => {
                return Some([value.number()?, 0, 0]);
            }
            (Value::Cell(cell), Type::Cell) => return Some(cell.axes().map(i64::from)),
            (Value::Set(set), Type::Set(_)) if set.iter().next().is_none() => 0,
            (Value::Set(set), Type::Set(_)) => Arc::as_ptr(set) as usize,
            (Value::List(list), Type::List(_) | Type::Record(_)) => Arc::as_ptr(list) as usize,
            (Value::Map(map), Type::Map(..)) => Arc::as_ptr(map) as usize,
            (Value::Text(text), Type::Text) => Arc::as_ptr(text) as usize,
            _ => return None,
        };
        if !self.places.contains_key(&address) && self.values.len() < MOST_POOLED {
            self.places.insert(address, self.values.len() as i64);
            self.values.push(value);
        }
        Some([*self.places.get(&address)?, 0, 0])
    }
}

enum Memory {
    /// For each combination of inputs, one more than its result's place in the list; or 0.
    Dense(Vec<u32>, Vec<Option<[i64; 3]>>),
    Hashed(FxHashMap<[i64; 4], Option<[i64; 3]>>),
    Nothing,
}

pub struct Call<'p> {
    expr: &'p Expr,
    inputs: Vec<(Input, Symbol)>,
    /// The parts of the inputs that differ between lanes.
    varying: Vec<Num>,
    memory: Option<Memory>,
}

impl<'p> Call<'p> {
    pub fn new(expr: &'p Expr, inputs: Vec<(Input, Symbol)>) -> Self {
        let varying = inputs
            .iter()
            .flat_map(|(_, symbol)| symbol.parts())
            .copied()
            .filter(|part| part.known().is_none())
            .collect();
        Call { expr, inputs, varying, memory: None }
    }

    pub fn varying(&self) -> impl Iterator<Item = Num> + '_ {
        self.varying.iter().copied()
    }

    /// Whether any numbers within the ranges make valid inputs.
    pub fn is_plain(&self) -> bool {
        !self.inputs.iter().any(|(_, symbol)| matches!(symbol, Symbol::Pooled(_)))
    }

    /// Puts the inputs into a frame. `varying` gives each varying part by its number.
    pub fn load(&self, varying: &mut dyn FnMut(usize) -> i64, layout: &Layout, pool: &[Value], frame: &mut Frame) {
        let mut parts = 0..;
        for (input, symbol) in &self.inputs {
            let value = symbol.value(
                &mut |part| part.known().unwrap_or_else(|| varying(parts.next().unwrap_or(0))),
                layout,
                pool,
            );
            match input {
                Input::Pos => frame.state.pos = value.cell().unwrap_or_default(),
                Input::Clock(clock) => frame.state.clocks[*clock as usize] = value.number().unwrap_or(0),
                Input::Variable(index) => frame.state.variables[*index] = value,
                Input::Local(local) => frame.locals[*local] = value,
            }
        }
    }

    /// The result for one lane; `None` if the lane must bail.
    #[inline]
    pub fn result(
        &mut self,
        varying: &[i64],
        instance: &Instance,
        layout: &Layout,
        pool: &mut Pool,
        frame: &mut Frame,
    ) -> Option<[i64; 3]> {
        let side = |part: &Num| part.high.saturating_sub(part.low).saturating_add(1);
        let memory = self.memory.get_or_insert_with(|| {
            match self.varying.iter().try_fold(1i64, |size, part| size.checked_mul(side(part))) {
                Some(size @ ..=MOST_DENSE) => Memory::Dense(vec![0; size as usize], vec![]),
                _ if self.varying.len() <= 4 => Memory::Hashed(FxHashMap::default()),
                _ => Memory::Nothing,
            }
        });
        // A lane that has bailed may hold numbers outside their ranges.
        let index = self.varying.iter().zip(varying).try_fold(0i64, |index, (part, &value)| {
            (part.low..=part.high)
                .contains(&value)
                .then(|| index.wrapping_mul(side(part)).wrapping_add(value.wrapping_sub(part.low)))
        })? as usize;
        let key = || std::array::from_fn(|part| varying.get(part).copied().unwrap_or(0));
        match memory {
            Memory::Dense(places, results) if places[index] != 0 => return results[places[index] as usize - 1],
            Memory::Hashed(results) if let Some(result) = results.get(&key()) => return *result,
            _ => {}
        }
        self.load(&mut |part| varying[part], layout, &pool.values, frame);
        let result =
            Eval::new(instance, frame).value(self.expr).ok().and_then(|value| pool.numbers(value, &self.expr.ty));
        match &mut self.memory {
            Some(Memory::Dense(places, results)) => {
                results.push(result);
                places[index] = results.len() as u32;
            }
            Some(Memory::Hashed(results)) if results.len() < MOST_REMEMBERED => drop(results.insert(key(), result)),
            Some(Memory::Hashed(results)) => results.clear(),
            _ => {}
        }
        result
    }
}
