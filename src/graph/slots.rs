//! The memory of a hash table, which is read all over: with small pages most reads would miss in the page tables too.

use std::ops::{Deref, DerefMut};

#[derive(Debug)]
pub enum Slots {
    Small(Vec<u64>),
    #[cfg(feature = "cli")]
    Large(memmap2::MmapMut),
}

impl Slots {
    pub fn zeroed(count: usize) -> Self {
        #[cfg(feature = "cli")]
        if let Some(pages) = huge_pages(count * size_of::<u64>()) {
            return Slots::Large(pages);
        }
        Slots::Small(vec![0; count])
    }
}

#[cfg(feature = "cli")]
fn huge_pages(bytes: usize) -> Option<memmap2::MmapMut> {
    const HUGE_PAGE: usize = 2 << 20;
    if bytes < HUGE_PAGE {
        return None;
    }
    let pages = memmap2::MmapMut::map_anon(bytes).ok()?;
    // Only a hint, which other systems do without.
    #[cfg(target_os = "linux")]
    pages.advise(memmap2::Advice::HugePage).ok();
    Some(pages)
}

impl Deref for Slots {
    type Target = [u64];

    #[inline]
    fn deref(&self) -> &[u64] {
        match self {
            Slots::Small(slots) => slots,
            #[cfg(feature = "cli")]
            Slots::Large(pages) => bytemuck::cast_slice(pages),
        }
    }
}

impl DerefMut for Slots {
    #[inline]
    fn deref_mut(&mut self) -> &mut [u64] {
        match self {
            Slots::Small(slots) => slots,
            #[cfg(feature = "cli")]
            Slots::Large(pages) => bytemuck::cast_slice_mut(pages),
        }
    }
}
