//! The `batch` back end: the rules as branch-free code that runs each operation over many states at once.

mod call;
mod code;
mod collections;
mod emit;
mod expr;
mod numbers;
mod run;
mod step;
mod symbol;

use code::Pure;
use run::{LANES, Registers, Routine, Shop};
use rustc_hash::FxHashMap;
use step::Compiler;
use symbol::Symbol;

use super::layout::{Form, Packing, Slot};
use super::{Probe, Reference};
use crate::budget::Stop;
use crate::graph::{Batch, Cost, Edges, Profile, States};
use crate::ir::{Kind, Move, Needs, Place, Stmt, Type};

/// Costs up to this size can be added without a test for overflow.
const MOST_COST: i64 = (1 << 62) - 1;

const MOST_VARIANTS: u64 = 6;

enum Stage<'p> {
    /// Moves whose parameters take few enough values to compile each on its own.
    Unrolled(Routine<'p>),
    Listed(Box<Listed<'p>>),
}

/// A move whose first parameter runs over a large or changing collection. A lane is a state with one member of it.
struct Listed<'p> {
    /// Gives each state's collection, as its place in the pool.
    collection: Routine<'p>,
    body: Routine<'p>,
    member: Type,
    /// For a move that lands where its parameter says, wherever it sets out from: the least cost at which each
    /// collection has been tried with the rest of the state. Trying it again for no less can find nothing new.
    tried: Option<FxHashMap<(i64, Vec<u64>), Cost>>,
}

struct Variant<'p> {
    stages: Vec<Stage<'p>>,
    /// Its share of the batch, and where in the batch each state came from.
    states: States,
    sources: Vec<u32>,
}

impl Variant<'_> {
    fn take_share(&mut self, batch: Batch, pivot: Slot, code: u64) {
        self.sources.resize(batch.len(), 0);
        let (sources, mut count) = (&mut self.sources[..], 0);
        for index in 0..batch.len() {
            sources[count] = index as u32;
            count += usize::from(pivot.get(batch.state(index)) == code);
        }
        self.sources.truncate(count);
        self.states.pick(batch, &self.sources);
    }
}

pub struct Machine<'p> {
    /// The moves, compiled once for each value of the `pivot`; or just once.
    variants: Vec<Variant<'p>>,
    /// A variable with few values that decides which moves there are, such as a facing.
    pivot: Option<Slot>,
    /// Compiled when first needed; `None` if they cannot be.
    probes: Vec<(Probe, Option<Routine<'p>>)>,
    registers: Registers,
    numbering: Vec<u32>,
    has_bailed: Vec<bool>,
    unused: Edges,
}

/// Whether the move begins by jumping to its first parameter, and so forgets where it was.
fn is_jump(step: &Move) -> bool {
    let [(parameter, _)] = &step.parameters[..] else { return false };
    matches!(step.body.first(), Some(Stmt::Assign(Place::Pos, value, _)) if matches!(value.kind, Kind::Local(local) if local == *parameter) && !value.needs.any_of(Needs::POS))
}

impl<'p> Machine<'p> {
    /// `None` if the rules need something that only the reference has.
    pub fn new(reference: &Reference<'p>) -> Option<Self> {
        if reference.model.has_trail || reference.layout.words > 64 {
            return None;
        }
        let deciding = reference
            .query
            .rules()
            .moves
            .iter()
            .flat_map(|step| &step.parameters)
            .fold(Needs::NOTHING, |needs, (_, over)| needs | over.needs);
        let is_pivot = |(index, packing): &(usize, &Packing)| {
            deciding.any_of(Needs::variable(*index))
                && matches!(packing.form, Form::Single)
                && packing.domain.last_code() < MOST_VARIANTS
        };
        let pivot = reference
            .layout
            .variables
            .iter()
            .enumerate()
            .find(is_pivot)
            .filter(|_| reference.layout.shape.size() >= 1 << 10);
        let pins: Vec<_> = pivot.map_or(vec![None], |(index, packing)| {
            (0..=packing.domain.last_code()).map(|code| Some((index, code))).collect()
        });
        let nothing = States::shaped(Profile::plain(1));
        let variants = pins
            .into_iter()
            .map(|pinned| {
                Some(Variant { stages: stages(reference, pinned)?, states: nothing.clone(), sources: vec![] })
            })
            .collect::<Option<_>>()?;
        let (pivot, unused) = (pivot.map(|(_, packing)| packing.chunks[0]), Edges { to: nothing, from: vec![] });
        Some(Machine {
            variants,
            pivot,
            probes: vec![],
            registers: Registers::new(),
            numbering: vec![],
            has_bailed: vec![],
            unused,
        })
    }

    /// Forgets which jumps were tried, for a search that starts over or drops the edges that it was given.
    pub fn restart(&mut self) {
        for stage in self.variants.iter_mut().flat_map(|variant| &mut variant.stages) {
            if let Stage::Listed(listed) = stage {
                listed.tried.iter_mut().for_each(FxHashMap::clear);
            }
        }
    }

    pub fn expand(&mut self, batch: Batch, reference: &mut Reference<'p>, out: &mut Edges) -> Result<(), Stop> {
        let first = out.to.len();
        let is_huge = batch.costs.iter().fold(0, |any, cost| any | cost.unsigned_abs()) > MOST_COST as u64;
        self.numbering.extend(self.numbering.len() as u32..batch.len() as u32);
        self.has_bailed.clear();
        self.has_bailed.resize(batch.len(), is_huge);
        if let Some(pivot) = self.pivot {
            for (code, variant) in self.variants.iter_mut().enumerate() {
                variant.take_share(batch, pivot, code as u64);
            }
        }
        let (shop, has_bailed) = (&mut Shop { registers: &mut self.registers, reference, out }, &mut self.has_bailed);
        for Variant { stages, states, sources } in self.variants.iter_mut().filter(|_| !is_huge) {
            let (share, sources) =
                if self.pivot.is_some() { (states.batch(), &*sources) } else { (batch, &self.numbering) };
            for (part, sources) in share.chunks(LANES).zip(sources.chunks(LANES)) {
                for stage in stages.iter_mut() {
                    match stage {
                        Stage::Unrolled(routine) => run(routine, part, sources, shop, has_bailed),
                        Stage::Listed(listed) => listed.expand(part, sources, shop, has_bailed)?,
                    }
                }
            }
        }
        if self.has_bailed.contains(&true) {
            out.retain(first, |_, _, source| !self.has_bailed[source]);
            (0..batch.len())
                .filter(|&index| self.has_bailed[index])
                .try_for_each(|index| reference.expand(batch, index, out))?;
        }
        Ok(())
    }

    pub fn probe(
        &mut self,
        probe: Probe,
        batch: Batch,
        reference: &mut Reference<'p>,
        out: &mut Vec<i64>,
    ) -> Result<(), Stop> {
        let at = self.probes.iter().position(|known| known.0 == probe).unwrap_or_else(|| {
            let routine = Compiler::new(reference, None).and_then(|mut compiler| {
                let value = compiler.probe(probe)?;
                compiler.output(value);
                Some(compiler.finish())
            });
            self.probes.push((probe, routine));
            self.probes.len() - 1
        });
        for part in batch.chunks(LANES) {
            let (first, routine) = (out.len(), self.probes[at].1.as_mut());
            let shop = &mut Shop { registers: &mut self.registers, reference, out: &mut self.unused };
            let has_bailed = routine.map(|routine| routine.run(part, &[], shop));
            out.extend(&self.registers.output[..part.len()]);
            if has_bailed != Some(false) {
                for lane in (0..part.len()).filter(|&lane| has_bailed.is_none() || self.registers.bailed[lane] != 0) {
                    out[first + lane] = reference.probe(probe, part, lane)?;
                }
            }
        }
        Ok(())
    }
}

fn stages<'p>(reference: &Reference<'p>, pinned: Option<(usize, u64)>) -> Option<Vec<Stage<'p>>> {
    let (mut stages, mut unrolled) = (Vec::new(), None);
    for step in &reference.query.rules().moves {
        let mut compiler = unrolled.take().or_else(|| Compiler::new(reference, pinned))?;
        if step.parameters.first().is_none_or(|(_, over)| compiler.members(over).is_some()) {
            compiler.each_choice(step, 0)?;
            unrolled = Some(compiler);
        } else {
            stages.extend([Stage::Unrolled(compiler.finish()), Stage::Listed(Box::new(Listed::new(reference, step)?))]);
        }
    }
    stages.extend(unrolled.map(|compiler| Stage::Unrolled(compiler.finish())));
    Some(stages)
}

fn run<'p>(routine: &mut Routine<'p>, batch: Batch, sources: &[u32], shop: &mut Shop<'_, 'p>, has_bailed: &mut [bool]) {
    if routine.run(batch, sources, shop) {
        (0..batch.len()).for_each(|lane| has_bailed[sources[lane] as usize] |= shop.registers.bailed[lane] != 0);
    }
}

impl<'p> Listed<'p> {
    fn new(reference: &Reference<'p>, step: &'p Move) -> Option<Self> {
        let ((parameter, over), mut compiler) = (step.parameters.first()?, Compiler::new(reference, None)?);
        let Symbol::Pooled(place) = compiler.call(over, compiler.inputs(over)?)? else { return None };
        compiler.output(place);
        let (collection, member, mut compiler) =
            (compiler.finish(), over.ty.member()?, Compiler::new(reference, None)?);
        let (argument, _) = compiler.fresh_symbol(&member, &mut |numbers, part| numbers.pure(Pure::Argument(part)))?;
        compiler.env.locals.insert(*parameter, argument);
        compiler.each_choice(step, 1)?;
        Some(Listed {
            collection,
            body: compiler.finish(),
            member,
            tried: (reference.model.wants_least_only && is_jump(step)).then(FxHashMap::default),
        })
    }

    fn expand(
        &mut self,
        batch: Batch,
        sources: &[u32],
        shop: &mut Shop<'_, 'p>,
        has_bailed: &mut [bool],
    ) -> Result<(), Stop> {
        run(&mut self.collection, batch, sources, shop, has_bailed);
        let (places, mut pairs, mut owners) = (shop.registers.output, batch.alike(), Vec::new());
        let cell_bits = shop.reference.layout.pos.iter().fold(0, |bits, slot| bits | slot.mask() << slot.shift);
        shop.registers.arguments.iter_mut().for_each(Vec::clear);
        let mut flush =
            |pairs: &mut States, owners: &mut Vec<u32>, shop: &mut Shop<'_, 'p>, has_bailed: &mut [bool]| {
                if !pairs.is_empty() {
                    run(&mut self.body, pairs.batch(), owners, shop, has_bailed);
                }
                pairs.clear();
                owners.clear();
                shop.registers.arguments.iter_mut().for_each(Vec::clear);
                shop.reference.query.instance.budget.check()
            };
        for (lane, &source) in sources.iter().enumerate().take(batch.len()) {
            let collection = shop.registers.pool.values.get(places[lane] as usize).cloned().unwrap_or_default();
            has_bailed[source as usize] |= collection.size() > crate::limits::COLLECTION_ITEMS;
            if has_bailed[source as usize] {
                continue;
            }
            if let Some(tried) = self.tried.as_mut().filter(|_| collection.size() > 8) {
                let mut rest = batch.state(lane).to_vec();
                rest[0] &= !cell_bits;
                let least = tried.entry((places[lane], rest)).or_insert(Cost::from(i64::MAX));
                if std::mem::replace(least, batch.cost(lane).min(*least)) <= batch.cost(lane) {
                    continue;
                }
            }
            for member in collection.members() {
                let numbers = shop.registers.pool.numbers(member, &self.member);
                has_bailed[source as usize] |= numbers.is_none();
                shop.registers
                    .arguments
                    .iter_mut()
                    .zip(numbers.unwrap_or_default())
                    .for_each(|(column, number)| column.push(number));
                pairs.push_items(batch.state(lane), batch.cost_items(lane));
                owners.push(source);
                if pairs.len() == LANES {
                    flush(&mut pairs, &mut owners, shop, has_bailed)?;
                }
            }
        }
        flush(&mut pairs, &mut owners, shop, has_bailed)
    }
}
