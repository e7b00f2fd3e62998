//! The memory of a hash table, which is read all over: with small pages most reads would miss in the page tables too.

use std::ops::{Deref, DerefMut};

use memmap2::MmapMut;

const HUGE_PAGE: usize = 2 << 20;

#[derive(Debug)]
pub enum Slots {
    Small(Vec<u64>),
    Large(MmapMut),
}

impl Slots {
    pub fn zeroed(count: usize) -> Self {
        match Some(count * size_of::<u64>()).filter(|&bytes| bytes >= HUGE_PAGE).map(MmapMut::map_anon) {
            Some(Ok(pages)) => {
                // Only a hint, which other systems do without.
                #[cfg(target_os = "linux")]
                pages.advise(memmap2::Advice::HugePage).ok();
                Slots::Large(pages)
            }
            _ => Slots::Small(vec![0; count]),
        }
    }
}

impl Deref for Slots {
    type Target = [u64];

    #[inline]
    fn deref(&self) -> &[u64] {
        match self {
            Slots::Small(slots) => slots,
            Slots::Large(pages) => bytemuck::cast_slice(pages),
        }
    }
}

impl DerefMut for Slots {
    #[inline]
    fn deref_mut(&mut self) -> &mut [u64] {
        match self {
            Slots::Small(slots) => slots,
            Slots::Large(pages) => bytemuck::cast_slice_mut(pages),
        }
    }
}
