//! How a state is packed into words.
//!
//! The words that make states "otherwise equal" come first, then those of whatever dominance compares, then its ranks.

use std::ops::Range;

use super::Model;
use crate::analysis::{Query, TableKeys, table_keys};
use crate::budget::Stop;
use crate::diagnostic::{Code, Diagnostic};
use crate::eval::State;
use crate::ir::{Clock, Needs, VariableForm};
use crate::kernel::Period;
use crate::limits;
use crate::value::{Cell, CellSet, Map, Scalar, Set, Shape, Value};

/// What a state keeps of a clock.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Keep {
    /// `None`: all of it.
    pub period: Option<Period>,
    /// The rules read the true value from the cost of the route, so an earlier arrival must be searched again.
    pub is_carried: bool,
}

impl Keep {
    pub const NOTHING: Keep = Keep { period: Some(Period::NONE), is_carried: false };
    pub const WHOLE: Keep = Keep { period: None, is_carried: false };
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Slot {
    pub word: usize,
    pub shift: u32,
    pub bits: u32,
}

impl Slot {
    #[inline]
    pub fn mask(self) -> u64 {
        (!0u64).checked_shr(64 - self.bits).unwrap_or(0)
    }

    #[inline]
    pub fn get(self, state: &[u64]) -> u64 {
        state[self.word] >> self.shift & self.mask()
    }

    #[inline]
    fn put(self, state: &mut [u64], code: u64) {
        state[self.word] |= code << self.shift;
    }
}

/// The members of a domain, each with a code.
#[derive(Clone, Debug)]
pub enum Domain {
    /// A member's code is its distance from the lowest.
    Numbers(Scalar, i64, i64),
    /// Ascending; a member's code is its place.
    Listed(Vec<Value>),
}

impl Domain {
    pub fn last_code(&self) -> u64 {
        match self {
            Domain::Numbers(_, low, high) => high.abs_diff(*low),
            Domain::Listed(members) => members.len().saturating_sub(1) as u64,
        }
    }

    pub fn bits(&self) -> u32 {
        64 - self.last_code().leading_zeros()
    }

    #[inline]
    pub fn code(&self, value: &Value) -> Option<u64> {
        match self {
            Domain::Numbers(_, low, high) => {
                value.number().filter(|number| (low..=high).contains(&number)).map(|number| number.abs_diff(*low))
            }
            Domain::Listed(members) => members.binary_search(value).ok().map(|place| place as u64),
        }
    }

    #[inline]
    pub fn member(&self, code: u64) -> Value {
        match self {
            Domain::Numbers(kind, low, _) => kind.value(low.wrapping_add_unsigned(code)),
            Domain::Listed(members) => members.get(code as usize).cloned().unwrap_or_default(),
        }
    }
}

#[derive(Clone, Debug)]
pub enum Form {
    Single,
    /// A bit for each member of the domain.
    Subset,
    Table(TableKeys),
}

/// A variable is a run of equally wide items, in chunks of at most one word.
#[derive(Clone, Debug)]
pub struct Packing {
    pub name: String,
    pub form: Form,
    pub domain: Domain,
    pub items: usize,
    pub item_bits: u32,
    pub chunks: Vec<Slot>,
}

impl Packing {
    pub fn per_chunk(&self) -> usize {
        64 / self.item_bits.max(1) as usize
    }

    /// Gives `put` the chunk and the bits of each item. Fails if the value is outside the domain.
    #[inline]
    pub fn encode(&self, value: &Value, mut put: impl FnMut(usize, u64)) -> Option<()> {
        let mut item = |index: usize, code: u64| {
            put(index / self.per_chunk(), code << (index % self.per_chunk() * self.item_bits as usize))
        };
        match (&self.form, value) {
            (Form::Single, _) => item(0, self.domain.code(value)?),
            (Form::Subset, Value::Set(members)) => {
                members.iter().try_for_each(|member| self.domain.code(&member).map(|code| item(code as usize, 1)))?
            }
            (Form::Table(TableKeys::Count(count)), Value::List(items)) if items.len() == *count => {
                items
                    .iter()
                    .enumerate()
                    .try_for_each(|(index, value)| self.domain.code(value).map(|code| item(index, code)))?;
            }
            (Form::Table(TableKeys::Listed(keys)), Value::Map(map)) if map.len() == keys.len() => {
                keys.iter()
                    .enumerate()
                    .try_for_each(|(index, key)| self.domain.code(&map.find(key)?).map(|code| item(index, code)))?;
            }
            _ => return None,
        }
        Some(())
    }

    #[inline]
    pub fn decode(&self, chunk: impl Fn(usize) -> u64) -> Value {
        let item = |index: usize| {
            self.domain.member(
                Slot { word: 0, shift: (index % self.per_chunk()) as u32 * self.item_bits, bits: self.item_bits }
                    .get(&[chunk(index / self.per_chunk())]),
            )
        };
        match &self.form {
            Form::Single => self.domain.member(chunk(0)),
            Form::Subset => {
                let members = (0..self.chunks.len()).flat_map(|index| {
                    let rests = std::iter::successors(Some(chunk(index)), |bits| Some(bits & bits.wrapping_sub(1)));
                    rests
                        .take_while(|&bits| bits != 0)
                        .map(move |bits| self.domain.member(index as u64 * 64 + u64::from(bits.trailing_zeros())))
                });
                Set::Items(members.collect()).into()
            }
            Form::Table(TableKeys::Count(count)) => (0..*count).map(item).collect::<Vec<_>>().into(),
            Form::Table(TableKeys::Listed(keys)) => {
                Map::Pairs(keys.iter().cloned().zip((0..).map(item)).collect()).into()
            }
        }
    }
}

#[derive(Clone, Debug)]
pub struct Layout {
    pub shape: Shape,
    pub has_walker: bool,
    /// The walker's layer, row and column, all in the first word.
    pub pos: [Slot; 3],
    pub keeps: [Keep; 3],
    pub clocks: [Slot; 3],
    pub variables: Vec<Packing>,
    pub trail: Range<usize>,
    pub key_words: usize,
    pub words: usize,
    /// How many bits of the first word are in use.
    key_bits: u32,
}

/// Hands out slots, none of which straddles two words.
#[derive(Default)]
struct Packer {
    /// The bits used in each word that is still open, which are those from `first_open` on.
    used: Vec<u32>,
    first_open: usize,
}

impl Packer {
    fn slot(&mut self, bits: u32) -> Slot {
        if bits == 0 {
            return Slot::default();
        }
        let recent = self.first_open.max(self.used.len().saturating_sub(4));
        let word = (recent..self.used.len()).find(|&word| self.used[word] + bits <= 64).unwrap_or(self.used.len());
        self.used.resize(self.used.len().max(word + 1), 0);
        self.used[word] += bits;
        Slot { word, shift: self.used[word] - bits, bits }
    }
}

fn bits_for(greatest: i64) -> u32 {
    64 - (greatest.max(0) as u64).leading_zeros()
}

impl Layout {
    pub fn new(query: &Query, model: &Model) -> Result<Self, Stop> {
        let (rules, shape) = (query.rules(), query.instance.shape()?);
        let (mut packer, has_walker) = (Packer { used: vec![0], first_open: 0 }, rules.start.is_some());
        let mut pos = [Slot::default(); 3];
        (0..3)
            .rev()
            .filter(|_| has_walker)
            .for_each(|axis| pos[axis] = packer.slot(bits_for((shape.sides()[axis] - 1).into())));
        let mut variables =
            rules.variables.iter().map(|variable| packing(query, variable)).collect::<Result<Vec<_>, _>>()?;
        let compared = model.ranks.iter().fold(Needs::NOTHING, |needs, rank| needs | rank.measure.needs);
        let (mut clocks, mut trail, mut key_words) = ([Slot::default(); 3], 0..0, 0);
        for is_compared in [false, true] {
            for clock in Clock::ALL.into_iter().filter(|clock| compared.any_of(clock.needs()) == is_compared) {
                let greatest = model.clocks[clock as usize].period.map_or(i64::MAX, |period| period.phases() - 1);
                clocks[clock as usize] = packer
                    .slot(bits_for(greatest.min(query.latest.filter(|_| clock == Clock::Time).unwrap_or(i64::MAX))));
            }
            for (_, packing) in variables
                .iter_mut()
                .enumerate()
                .filter(|(index, _)| compared.any_of(Needs::variable(*index)) == is_compared)
            {
                let sizes = (0..packing.items)
                    .step_by(packing.per_chunk())
                    .map(|first| (packing.items - first).min(packing.per_chunk()) as u32 * packing.item_bits);
                packing.chunks = sizes.map(|bits| packer.slot(bits)).collect();
            }
            if !is_compared {
                trail =
                    packer.used.len()..packer.used.len() + if model.has_trail { shape.size().div_ceil(64) } else { 0 };
                packer.used.resize(trail.end, 64);
                (key_words, packer.first_open) = (trail.end, trail.end);
            }
        }
        Ok(Layout {
            shape,
            has_walker,
            pos,
            keeps: model.clocks,
            clocks,
            variables,
            trail,
            key_words,
            words: packer.used.len() + model.ranks.len(),
            key_bits: packer.used[0],
        })
    }

    /// A table with a slot for each state pays if it is small, or not much larger than the grid.
    pub fn dense_bits(&self) -> Option<u32> {
        let grid_bits: u32 = self.pos.iter().map(|slot| slot.bits).sum();
        let is_small = self.key_bits <= (grid_bits + 5).clamp(16, 31);
        (self.key_words == 1 && is_small).then_some(self.key_bits)
    }

    /// Fails with the index of a variable that is outside its domain. Ranks are left at 0.
    pub fn pack(&self, state: &State, out: &mut [u64]) -> Result<(), usize> {
        out.fill(0);
        self.pos
            .iter()
            .zip(state.pos.axes())
            .filter(|_| self.has_walker)
            .for_each(|(slot, at)| slot.put(out, at as u64));
        for ((slot, keep), reading) in self.clocks.iter().zip(self.keeps).zip(state.clocks) {
            slot.put(out, keep.period.map_or(reading, |period| period.fold(reading)) as u64);
        }
        for (index, (packing, value)) in self.variables.iter().zip(&state.variables).enumerate() {
            packing.encode(value, |chunk, bits| packing.chunks[chunk].put(out, bits)).ok_or(index)?;
        }
        if let Some(trail) = state.trail.as_ref().filter(|_| !self.trail.is_empty()) {
            out[self.trail.clone()].copy_from_slice(trail.words());
        }
        Ok(())
    }

    /// A clock that is not carried reads as the earliest time that folds alike, which the rules cannot tell apart.
    pub fn unpack(&self, packed: &[u64], spent: i64, state: &mut State) {
        state.pos = self.cell(packed).unwrap_or_default();
        state.clocks = std::array::from_fn(|clock| {
            if self.keeps[clock].is_carried { spent } else { self.clocks[clock].get(packed) as i64 }
        });
        for (packing, value) in self.variables.iter().zip(&mut state.variables) {
            *value = packing.decode(|chunk| packing.chunks[chunk].get(packed));
        }
        match self.trail(packed) {
            Some(words) => {
                state.trail.get_or_insert_with(|| CellSet::empty(self.shape)).words_mut().copy_from_slice(words)
            }
            None => state.trail = None,
        }
    }

    #[inline]
    pub fn cell(&self, packed: &[u64]) -> Option<Cell> {
        self.has_walker.then(|| Cell::from_axes(self.pos.map(|slot| slot.get(packed) as i32)))
    }

    #[inline]
    pub fn cell_index(&self, first_word: u64) -> usize {
        self.shape.delta(Cell::from_axes(self.pos.map(|slot| slot.get(&[first_word]) as i32))) as usize
    }

    pub fn trail<'s>(&self, packed: &'s [u64]) -> Option<&'s [u64]> {
        (!self.trail.is_empty()).then(|| &packed[self.trail.clone()])
    }

    pub fn true_time(&self, packed: &[u64], spent: i64) -> Option<i64> {
        let keep = self.keeps[Clock::Time as usize];
        keep.is_carried
            .then_some(spent)
            .or(keep.period.is_none().then(|| self.clocks[Clock::Time as usize].get(packed) as i64))
    }

    pub fn variable_number(&self, packed: &[u64], name: &str) -> Option<i64> {
        let packing =
            self.variables.iter().find(|packing| packing.name == name && matches!(packing.form, Form::Single))?;
        packing.domain.member(packing.chunks[0].get(packed)).number()
    }

    /// A number, a glyph, a condition or a cell as one number; `None` for any other value, and for a cell off the grid.
    #[inline]
    pub fn key_number(&self, value: &Value) -> Option<i64> {
        value.number().or_else(|| self.shape.index(value.cell()?).map(|index| index as i64))
    }
}

fn packing(query: &Query, variable: &crate::ir::Variable) -> Result<Packing, Stop> {
    let too_large = || {
        let diagnostic = Diagnostic::error(
            Code::TooLarge,
            format!("`{}` would take more than the limit of {} bits in each state", variable.name, limits::STATE_BITS),
        );
        Stop::from(diagnostic.label(variable.span, "this variable").advise("narrow its domain"))
    };
    let members = variable.domain.as_ref().map(|domain| query.instance.fixed(domain)).transpose()?;
    let domain = match members.as_ref().map(Value::set) {
        None => Domain::Numbers(Scalar::Int, i64::MIN, i64::MAX),
        Some(Some(&Set::Range(kind, low, high))) if low <= high => Domain::Numbers(kind, low, high),
        Some(set) => {
            query.instance.budget.reserve(set.map_or(0, Set::len) * size_of::<Value>())?;
            Domain::Listed(set.into_iter().flat_map(Set::iter).collect())
        }
    };
    let (form, items, item_bits) = match &variable.form {
        VariableForm::Single => (Form::Single, 1, domain.bits()),
        VariableForm::Subset => (Form::Subset, members.map_or(0, |members| members.size()), 1),
        VariableForm::Table(keys) => match table_keys(&query.instance, keys)? {
            TableKeys::Count(count) => (Form::Table(TableKeys::Count(count)), count, domain.bits()),
            TableKeys::Listed(keys) => (Form::Table(TableKeys::Listed(keys.clone())), keys.len(), domain.bits()),
        },
    };
    if items.saturating_mul(item_bits as usize) > limits::STATE_BITS {
        return Err(too_large());
    }
    Ok(Packing { name: variable.name.clone(), form, domain, items, item_bits, chunks: vec![] })
}
