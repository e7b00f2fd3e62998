//! The planes of the bit-parallel kernels, filled by compiled code.

use super::cache::Cache;
use super::services::holds;
use crate::budget::Stop;
use crate::eval::Instance;
use crate::ir::Expr;
use crate::lower::Task;
use crate::lower::routine::{Case, Exit, slot};
use crate::value::CellSet;

/// See `analysis::PlaneCompiler`.
pub fn fill_plane(condition: &Expr, instance: &Instance, time: i64, tested: &CellSet) -> Result<Option<CellSet>, Stop> {
    let case = Case { instance, shape: tested.shape(), search: None };
    let cache = instance.program.compiled.get::<Cache>();
    let Some(mut ready) = cache.and_then(|cache| cache.shared(Task::Plane(condition), &case)) else { return Ok(None) };
    let mut held = CellSet::empty(tested.shape());
    let out: *mut [u64] = held.words_mut();
    ready.environment[slot::STATES] = tested.words().as_ptr() as i64;
    ready.environment[slot::CLOCKS..][..3].fill(time);
    ready.environment[slot::OUT_STATES] = out.cast::<u64>() as i64;
    // SAFETY: both sets are of the grid that the routine was made ready for.
    let exit = unsafe { ready.run(instance, None, &|a, b| holds(tested.words(), a, b) || holds(out, a, b)) }?;
    Ok((exit == Exit::Done).then_some(held))
}
