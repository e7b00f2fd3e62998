//! Memory, as the operating system reports it.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

/// Asking the system costs some tens of microseconds. The default limit leaves room enough to ask seldom.
const READ_MICROS: u64 = 1000;
const READ_MICROS_BY_DEFAULT: u64 = 10_000;

/// Spaces out the readings of [`held_bytes`].
#[derive(Debug, Default)]
pub struct Gauge {
    read_at: AtomicU64,
}

impl Gauge {
    /// Whether to take a reading now.
    pub fn is_due(&self, has_own_limit: bool) -> bool {
        static EPOCH: OnceLock<Instant> = OnceLock::new();
        let micros = EPOCH.get_or_init(Instant::now).elapsed().as_micros() as u64;
        let interval = if has_own_limit { READ_MICROS } else { READ_MICROS_BY_DEFAULT };
        if micros < self.read_at.load(Relaxed) + interval {
            return false;
        }
        self.read_at.store(micros, Relaxed);
        true
    }

    pub fn last_reading(&self) -> Duration {
        Duration::from_micros(self.read_at.load(Relaxed))
    }
}

pub fn held_bytes() -> usize {
    memory_stats::memory_stats().map_or(0, |usage| usage.physical_mem)
}

pub fn default_limit() -> usize {
    static LIMIT: OnceLock<usize> = OnceLock::new();
    *LIMIT.get_or_init(|| {
        let mut system = sysinfo::System::new();
        system.refresh_memory();
        let machine = match system.total_memory() {
            0 => 4 << 30,
            bytes => bytes,
        };
        let allowed = system.cgroup_limits().map_or(machine, |group| group.total_memory.min(machine));
        // A growing vector holds up to three times its contents in address space.
        let share = (allowed / 2).min(address_space_limit().map_or(u64::MAX, |bytes| bytes / 4));
        usize::try_from(share).unwrap_or(usize::MAX / 4)
    })
}

/// What `ulimit -v` set, on systems that list it.
fn address_space_limit() -> Option<u64> {
    let limits = std::fs::read_to_string("/proc/self/limits").ok()?;
    limits.lines().find_map(|line| line.strip_prefix("Max address space"))?.split_whitespace().next()?.parse().ok()
}
