//! Executable memory, and the code generator that fills it.

use std::sync::LazyLock;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use cranelift_codegen::isa::OwnedTargetIsa;
use cranelift_codegen::settings::{self, Configurable};
use cranelift_jit::{JITBuilder, JITModule};
use cranelift_module::{Module, ModuleError, default_libcall_names};

use super::translate::translate;
use crate::lower::routine::Routine;

/// `None` on a processor that Cranelift does not know, which `MAZEC_INTERPRET=1` makes this one seem.
static PROCESSOR: LazyLock<Option<OwnedTargetIsa>> = LazyLock::new(processor);
static IS_MEMORY_REFUSED: AtomicBool = AtomicBool::new(false);

fn processor() -> Option<OwnedTargetIsa> {
    if std::env::var_os("MAZEC_INTERPRET").is_some() {
        return None;
    }
    let mut flags = settings::builder();
    // `lower` has done the optimising, and Cranelift's own would double the time to compile.
    flags.set("opt_level", "none").ok()?;
    flags.set("enable_verifier", if cfg!(debug_assertions) || cfg!(test) { "true" } else { "false" }).ok()?;
    flags.set("is_pic", "false").ok()?;
    flags.set("unwind_info", "false").ok()?;
    flags.set("enable_probestack", "true").ok()?;
    flags.set("probestack_strategy", "inline").ok()?;
    let isa = cranelift_native::builder().ok()?.finish(settings::Flags::new(flags)).ok()?;
    (isa.pointer_bits() == 64).then_some(isa)
}

/// Whether routines can run here, as far as is known yet.
pub fn is_available() -> bool {
    PROCESSOR.is_some() && !IS_MEMORY_REFUSED.load(Relaxed)
}

type Entry = unsafe extern "C" fn(environment: *mut i64) -> i64;

pub struct MachineCode {
    /// Present until it is dropped.
    module: Option<JITModule>,
    entry: Option<Entry>,
}

// SAFETY: once the code is finished, nothing touches the module but `drop`.
unsafe impl Sync for MachineCode {}

impl MachineCode {
    /// The code refers to the routine's services, so they must outlive it and stay where they are.
    pub fn new(routine: &Routine) -> Option<Self> {
        let isa = PROCESSOR.clone().filter(|_| is_available())?;
        let mut code = MachineCode { module: None, entry: None };
        let module = code.module.insert(JITModule::new(JITBuilder::with_isa(isa, default_libcall_names())));
        let mut context = module.make_context();
        translate(routine, &mut context.func, module.target_config());
        let id = module.declare_anonymous_function(&context.func.signature).ok()?;
        let defined = module.define_function(id, &mut context);
        match if defined.is_ok() { module.finalize_definitions() } else { defined } {
            Ok(()) => {}
            Err(ModuleError::Allocation { .. } | ModuleError::Backend(_)) => {
                IS_MEMORY_REFUSED.store(true, Relaxed);
                return None;
            }
            Err(error) if cfg!(test) => panic!("{error:?}\n{}", context.func),
            Err(_) => return None,
        }
        // SAFETY: `translate` gives the function this signature, in the system's calling convention.
        code.entry = Some(unsafe { std::mem::transmute::<*const u8, Entry>(module.get_finalized_function(id)) });
        Some(code)
    }

    /// # Safety
    /// The environment must be as the routine expects, and all that it points to be alive.
    #[inline]
    pub unsafe fn run(&self, environment: *mut i64) -> Option<i64> {
        // SAFETY: the caller vouches for the environment, and the module is alive.
        self.entry.map(|entry| unsafe { entry(environment) })
    }
}

impl Drop for MachineCode {
    fn drop(&mut self) {
        if let Some(module) = self.module.take() {
            // SAFETY: the code runs only through a borrow of `self`.
            unsafe { module.free_memory() }
        }
    }
}
