//! Memory, as the operating system reports it.

use std::path::Path;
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
    /// Whether to take a reading now. A caller that has just read the clock spares it doing so again.
    pub fn is_due(&self, has_own_limit: bool, now: Option<Instant>) -> bool {
        static EPOCH: OnceLock<Instant> = OnceLock::new();
        let now = now.unwrap_or_else(Instant::now);
        let micros = now.duration_since(*EPOCH.get_or_init(|| now)).as_micros() as u64;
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
        let allowed = group_limit(Path::new("/")).map_or(machine, |bytes| bytes.min(machine));
        // A growing vector holds up to three times its contents in address space.
        let share = (allowed / 2).min(address_space_limit().map_or(u64::MAX, |bytes| bytes / 4));
        usize::try_from(share).unwrap_or(usize::MAX / 4)
    })
}

/// The least limit of this process's control groups and of those around them. `sysinfo` reads only the outermost.
fn group_limit(root: &Path) -> Option<u64> {
    let (groups, mut limits) = (std::fs::read_to_string(root.join("proc/self/cgroup")).ok()?, Vec::new());
    for (controllers, group) in groups.lines().filter_map(|line| line.split_once(':')?.1.split_once(':')) {
        let (mount, file) = match controllers {
            "" => ("sys/fs/cgroup", "memory.max"),
            _ if controllers.split(',').any(|name| name == "memory") => {
                ("sys/fs/cgroup/memory", "memory.limit_in_bytes")
            }
            _ => continue,
        };
        for folder in Path::new(group.trim_start_matches('/')).ancestors() {
            let text = std::fs::read_to_string(root.join(mount).join(folder).join(file));
            limits.extend(text.ok().and_then(|text| text.trim().parse::<u64>().ok()));
        }
    }
    limits.into_iter().min()
}

/// What `ulimit -v` set, on systems that list it.
fn address_space_limit() -> Option<u64> {
    let limits = std::fs::read_to_string("/proc/self/limits").ok()?;
    limits.lines().find_map(|line| line.strip_prefix("Max address space"))?.split_whitespace().next()?.parse().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_tightest_of_nested_groups_is_the_limit() {
        let systems = [
            ("0::/a/b", "sys/fs/cgroup", "memory.max"),
            ("5:cpu:/\n4:memory:/a/b", "sys/fs/cgroup/memory", "memory.limit_in_bytes"),
        ];
        for (groups, mount, file) in systems {
            let root = tempfile::tempdir().unwrap();
            assert_eq!(group_limit(root.path()), None);
            let write = |path: String, text: &str| {
                let path = root.path().join(path);
                std::fs::create_dir_all(path.parent().unwrap()).unwrap();
                std::fs::write(path, text).unwrap();
            };
            write("proc/self/cgroup".to_string(), groups);
            for (folder, limit) in [(".", "9000\n"), ("a", "4000\n"), ("a/b", "max\n"), ("other", "10\n")] {
                write(format!("{mount}/{folder}/{file}"), limit);
            }
            assert_eq!(group_limit(root.path()), Some(4000));
        }
    }
}
