//! The memory of a table that is read all over: with small pages most reads would miss in the page tables too.

use std::ops::{Deref, DerefMut};

use bytemuck::Pod;

#[derive(Debug)]
pub enum Slots<T = u64> {
    Small(Vec<T>),
    #[cfg(feature = "cli")]
    Large(memmap2::MmapMut),
}

impl<T: Pod + Default> Slots<T> {
    pub fn zeroed(count: usize) -> Self {
        #[cfg(feature = "cli")]
        if let Some(pages) = huge_pages(count * size_of::<T>()) {
            return Slots::Large(pages);
        }
        Slots::Small(bytemuck::zeroed_vec(count))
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

impl<T: Pod> Deref for Slots<T> {
    type Target = [T];

    #[inline]
    fn deref(&self) -> &[T] {
        match self {
            Slots::Small(slots) => slots,
            #[cfg(feature = "cli")]
            Slots::Large(pages) => bytemuck::cast_slice(pages),
        }
    }
}

impl<T: Pod> DerefMut for Slots<T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut [T] {
        match self {
            Slots::Small(slots) => slots,
            #[cfg(feature = "cli")]
            Slots::Large(pages) => bytemuck::cast_slice_mut(pages),
        }
    }
}
