//! How one variable is packed.

use crate::analysis::{Query, TableKeys, table_keys};
use crate::budget::Stop;
use crate::diagnostic::{Code, Diagnostic};
use crate::ir::{Variable, VariableForm};
use crate::limits;
use crate::value::{Map, Scalar, Set, Shape, Value};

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
    pub(super) fn put(self, state: &mut [u64], code: u64) {
        state[self.word] |= code << self.shift;
    }
}

/// The members of a domain, each with a code.
#[derive(Clone, Debug)]
pub enum Domain {
    /// A member's code is its distance from the lowest.
    Numbers(Scalar, i64, i64),
    /// A cell's code is its number.
    Grid(Shape),
    /// Ascending; a member's code is its place.
    Listed(Vec<Value>),
}

impl Domain {
    pub fn last_code(&self) -> u64 {
        match self {
            Domain::Numbers(_, low, high) => high.abs_diff(*low),
            Domain::Grid(shape) => shape.size().saturating_sub(1) as u64,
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
            Domain::Grid(shape) => shape.index(value.cell()?).map(|index| index as u64),
            Domain::Listed(members) => members.binary_search(value).ok().map(|place| place as u64),
        }
    }

    #[inline]
    pub fn member(&self, code: u64) -> Value {
        match self {
            Domain::Numbers(kind, low, _) => kind.value(low.wrapping_add_unsigned(code)),
            Domain::Grid(shape) if code < shape.size() as u64 => Value::Cell(shape.cell(code as usize)),
            Domain::Grid(_) => Value::None,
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
    pub form: Form,
    pub domain: Domain,
    pub items: usize,
    pub item_bits: u32,
    pub chunks: Vec<Slot>,
}

impl Packing {
    pub fn per_chunk(&self) -> usize {
        64usize.checked_div(self.item_bits as usize).unwrap_or(usize::MAX)
    }

    pub fn item_mask(&self) -> u64 {
        Slot { word: 0, shift: 0, bits: self.item_bits }.mask()
    }

    /// It is one value of no more than four.
    pub fn is_tiny(&self) -> bool {
        matches!(self.form, Form::Single) && self.item_bits <= 2
    }

    /// It takes several words, which follow one another and hold nothing else.
    pub fn is_long(&self) -> bool {
        self.items * self.item_bits as usize > 64
    }

    /// Gives `put` the chunk and the bits of each item. Fails if the value is outside the domain.
    #[inline]
    pub fn encode(&self, value: &Value, mut put: impl FnMut(usize, u64)) -> Option<()> {
        // No item straddles two chunks, since those of a long variable have a power of two for their bits.
        let item_bits = self.item_bits as usize;
        let mut item = |index: usize, code: u64| put(index * item_bits / 64, code << (index * item_bits % 64));
        match (&self.form, value) {
            (Form::Single, _) => item(0, self.domain.code(value)?),
            (Form::Subset, Value::Set(members)) => {
                members.iter().try_for_each(|member| self.domain.code(&member).map(|code| item(code as usize, 1)))?
            }
            (Form::Table(TableKeys::Count(count)), Value::List(items)) if items.len() == *count => {
                items
                    .iter()
                    .enumerate()
                    .try_for_each(|(index, value)| self.domain.code(&value).map(|code| item(index, code)))?;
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

#[inline]
pub(super) fn packing(query: &Query, variable: &Variable) -> Result<Packing, Stop> {
    let too_large = || {
        let diagnostic = Diagnostic::error(
            Code::TooLarge,
            format!("`{}` would take more than the limit of {} bits in each state", variable.name, limits::STATE_BITS),
        );
        Stop::from(diagnostic.label(variable.span, "this variable").advise("narrow its domain"))
    };
    let borrowed;
    let members = match &variable.domain {
        Some(domain) => {
            borrowed = query.instance.borrowed(domain)?;
            Some(&*borrowed)
        }
        None => None,
    };
    let domain = match members.map(Value::set) {
        None => Domain::Numbers(Scalar::Int, i64::MIN, i64::MAX),
        Some(Some(&Set::Range(kind, low, high))) if low <= high => Domain::Numbers(kind, low, high),
        Some(Some(Set::Cells(cells))) if cells.len() == cells.shape().size() => Domain::Grid(cells.shape()),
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
    // Compiled code finds an item of a long table by a shift.
    let item_bits = if items * item_bits as usize > 64 { item_bits.next_power_of_two() } else { item_bits };
    Ok(Packing { form, domain, items, item_bits, chunks: Vec::with_capacity(1) })
}
