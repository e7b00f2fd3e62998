//! A compiled routine, and one that has been given the inputs of a case.

use std::sync::{Arc, Mutex, PoisonError};

use super::cache::Label;
use super::heap::{Heap, address};
use super::jit::MachineCode;
use super::large::{LargeObject, LargeObjects, is_large};
use super::objects::Maker;
use super::read::Reading;
use super::services::{Run, Runtime, holds};
use super::translate::STRAY_ACCESS;
use crate::budget::Stop;
use crate::eval::{Instance, Oracle};
use crate::ir::{ConstId, Needs};
use crate::lower::outline::Outline;
use crate::lower::repr::{Form, Geometry, Repr};
use crate::lower::routine::{Case, Exit, FUEL, Input, Known, Premise, Routine, slot};
use crate::value::{Scalar, Set, Value};

pub struct Compiled {
    // It is dropped before the routine that it refers to.
    code: MachineCode,
    pub routine: Routine,
    /// The environment with just the known values, whose objects are in `heap` and `large`.
    environment: Vec<i64>,
    heap: Heap,
    large: Vec<Arc<LargeObject>>,
}

/// The collections of one case as objects, which all of its searches share.
#[derive(Default)]
struct LaidOut {
    heap: Heap,
    words: Vec<(ConstId, Repr, i64)>,
}

pub struct Ready {
    pub compiled: Arc<Compiled>,
    pub environment: Vec<i64>,
    pub runtime: Runtime,
    pub geometry: Geometry,
    laid_out: Option<Arc<Mutex<LaidOut>>>,
    /// The fuel that it had burnt for this case when it was last refuelled.
    burnt: usize,
    /// `None` unless other cases share the routine.
    pub label: Option<Label>,
}

fn geometry(case: &Case) -> Geometry {
    Geometry { shape: case.shape, is_layered: case.instance.program.is_layered() }
}

impl Compiled {
    pub fn new(mut routine: Routine, case: &Case, shared: &LargeObjects) -> Option<Self> {
        let (mut environment, mut heap) = (vec![0; routine.slots], Heap::default());
        environment[slot::FUEL] = FUEL;
        let mut maker = Maker { heap: &mut heap, budget: &case.instance.budget, geometry: geometry(case) };
        let mut large = Vec::new();
        for Known { slot, value, repr } in &routine.known {
            if is_large(value, repr) {
                let object = shared.lay_out(value, repr, maker.geometry, maker.budget)?;
                environment[*slot] = object.address;
                large.push(object);
            } else {
                environment[*slot] = maker.word(value, repr)?;
            }
        }
        let code = MachineCode::new(&routine)?;
        routine.code.insts = vec![];
        Some(Compiled { code, routine, environment, heap, large })
    }
}

impl Ready {
    /// `None` if the routine does not fit the case.
    pub fn new(compiled: &Arc<Compiled>, case: &Case, label: Option<Label>) -> Option<Box<Self>> {
        let mut ready = Box::new(Ready {
            compiled: compiled.clone(),
            environment: compiled.environment.clone(),
            runtime: Runtime::default(),
            geometry: geometry(case),
            laid_out: None,
            burnt: 0,
            label,
        });
        ready.load(case).map(|()| ready)
    }

    /// Gives it the inputs of a case; `None` if the routine does not fit that. It must be new, or unloaded.
    pub fn load(&mut self, case: &Case) -> Option<()> {
        let Ready { compiled, environment, runtime, geometry: own_geometry, laid_out, .. } = self;
        let is_met = |(id, premise): &(ConstId, Premise)| match (premise, case.instance.available(*id)) {
            (Premise::Is(wanted), Some(value)) => value.is_same_object(wanted) || value == wanted,
            (Premise::IsNotNone, Some(value)) => !matches!(value, Value::None),
            (Premise::Unavailable, None) => true,
            _ => false,
        };
        let Routine { outline, premises, assumptions, .. } = &compiled.routine;
        if *outline != Outline::of(case.search) {
            return None;
        }
        if !premises.iter().all(is_met) || !assumptions.iter().all(|holds| holds(case)) {
            return None;
        }
        *own_geometry = geometry(case);
        environment.copy_from_slice(&compiled.environment);
        let mut maker = Maker { heap: &mut runtime.lasting, budget: &case.instance.budget, geometry: *own_geometry };
        for (slot, input) in &compiled.routine.inputs {
            environment[*slot] = match input {
                Input::Number(given) => given(case, environment)?,
                Input::Blank(words) => address(maker.heap.filled(words(case)?, 0, maker.budget)?),
                Input::Constant(id, repr) => constant(*id, repr, case.instance, &mut maker, laid_out)?,
            };
        }
        Some(())
    }

    /// Lets go of all that belongs to one case.
    pub fn unload(&mut self) {
        self.runtime.clear();
        self.laid_out = None;
        self.burnt = 0;
    }

    /// `is_buffer` says whether some bytes lie in the buffers.
    ///
    /// # Safety
    /// The buffers that the environment names must be as large as it says.
    #[inline]
    pub unsafe fn run(
        &mut self,
        instance: &Instance,
        oracle: Option<&dyn Oracle>,
        is_buffer: &dyn Fn(i64, i64) -> bool,
    ) -> Result<Exit, Stop> {
        let Ready { compiled, environment, runtime, geometry, laid_out, .. } = self;
        let whole: *mut [i64] = environment.as_mut_slice();
        let is_lent = |first, end| {
            let is_shared =
                |shared: &Arc<Mutex<LaidOut>>| shared.lock().is_ok_and(|shared| shared.heap.holds(first, end));
            holds(whole, first, end)
                || is_buffer(first, end)
                || compiled.heap.holds(first, end)
                || compiled.large.iter().any(|object| object.heap.holds(first, end))
                || laid_out.as_ref().is_some_and(is_shared)
        };
        let environment = whole.cast::<i64>();
        let mut run = Run {
            runtime,
            instance,
            oracle,
            geometry: *geometry,
            environment,
            stop: None,
            panic: None,
            is_lent: &is_lent,
        };
        run.publish_top();
        // SAFETY: `new` filled in the inputs, the caller vouches for the buffers, and `run` outlives the call.
        let exit = unsafe {
            *environment.add(slot::RUNTIME) = std::ptr::from_mut(&mut run) as i64;
            compiled.code.run(environment)
        };
        if let Some(panic) = run.panic {
            std::panic::resume_unwind(panic);
        }
        assert!(exit != Some(STRAY_ACCESS), "compiled code went outside its tables");
        match run.stop {
            Some(stop) => Err(stop),
            None => Ok(Exit::from_code(exit)),
        }
    }

    /// After a run that stopped in the middle of a state.
    pub fn tidy_up(&mut self) {
        self.runtime.temporaries.release(0);
        self.environment[slot::STACK_COUNT] = 0;
    }

    /// Likewise, if the edges of that state may be dropped.
    #[cold]
    pub fn recover(&mut self) {
        self.tidy_up();
        self.runtime.jumps.clear();
        self.refuel();
    }

    pub fn refuel(&mut self) {
        self.burnt = self.rounds();
        self.environment[slot::FUEL] = FUEL;
    }

    /// How many rounds its loops have made for this case.
    pub fn rounds(&self) -> usize {
        self.burnt + (FUEL - self.environment[slot::FUEL]) as usize
    }

    /// The value of a constant.
    ///
    /// # Safety
    /// The routine must be a constant's, and have just run to its end.
    pub unsafe fn result(&self) -> Value {
        let laid_out = self.laid_out.as_ref().map(|shared| shared.lock().unwrap_or_else(PoisonError::into_inner));
        let twins = laid_out.as_ref().and_then(|laid_out| laid_out.heap.twins.as_deref());
        let reading = Reading { geometry: self.geometry, twins };
        // SAFETY: the routine has left its result there, and its heaps are still alive.
        unsafe { reading.value(self.environment[slot::OUT_COUNT], &self.compiled.routine.result) }
    }
}

/// The word of a constant.
#[inline(always)]
fn constant(
    id: ConstId,
    repr: &Repr,
    instance: &Instance,
    maker: &mut Maker,
    laid_out: &mut Option<Arc<Mutex<LaidOut>>>,
) -> Option<i64> {
    let value = instance.available(id)?;
    // The case keeps its constants for as long as a routine is loaded with them.
    if let (Form::Cells, Some(Set::Cells(cells))) = (&repr.form, value.set())
        && cells.shape() == maker.geometry.shape
        && let words @ [_, ..] = cells.words()
    {
        return Some(maker.heap.borrow(words));
    }
    if let (&Form::Scalar(Scalar::Int, _), Value::Int(_)) = (&repr.form, value) {
        return maker.word(value, repr);
    }
    object_of_constant((id, value), repr, instance, maker, laid_out)
}

/// One that is slow to lay out goes where the case's other searches find it.
#[inline(never)]
fn object_of_constant(
    (id, value): (ConstId, &Value),
    repr: &Repr,
    instance: &Instance,
    maker: &mut Maker,
    laid_out: &mut Option<Arc<Mutex<LaidOut>>>,
) -> Option<i64> {
    if let (Form::Field { .. }, Value::Map(map)) = (&repr.form, value)
        && let Some(field) = maker.borrowed_field(map, &repr.form)
    {
        return Some(field);
    }
    let is_quick = repr.is_plain() || matches!(repr.form, Form::Cells | Form::Field { is_narrow: true, .. });
    if is_quick || instance.program.constants[id].needs.any_of(Needs::PARAM) {
        return maker.word(value, repr);
    }
    let shared = laid_out.insert(instance.of_the_case.get::<Mutex<LaidOut>>()?);
    let LaidOut { heap, words } = &mut *shared.lock().unwrap_or_else(PoisonError::into_inner);
    let cells = instance.program.grid.as_ref().map(|grid| instance.program.constants[grid.cells].needs);
    let is_one_grid = cells.is_none_or(|needs| !needs.any_of(Needs::PARAM));
    if let Some(known) = words.iter().find(|known| is_one_grid && known.0 == id && known.1 == *repr) {
        return Some(known.2);
    }
    if is_one_grid {
        heap.twins.get_or_insert_default();
    }
    let word = Maker { heap, budget: maker.budget, geometry: maker.geometry }.word(value, repr)?;
    words.push((id, repr.clone(), word));
    Some(word)
}
