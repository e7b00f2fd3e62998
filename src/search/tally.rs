//! What is added up along the routes of an acyclic graph.

use num_bigint::BigUint;

/// What the routes to a state come to. The default stands for no route.
pub trait Tally: Clone + Default {
    /// What all the values of one sweep share.
    type Setting: Copy;

    /// Of the route that has no move.
    fn of_start() -> Self;

    /// Takes in the routes of `source`, each with one more edge of this cost.
    fn add(&mut self, source: &Self, cost: i64, setting: Self::Setting);
}

/// The number of routes. It stays at the greatest number once it is there.
#[derive(Clone, Default)]
pub struct Count(pub u128);

#[derive(Clone, Default)]
pub struct LargeCount(pub BigUint);

/// Leaves the same remainder as the number of routes. A multiple of the modulus is kept as the modulus.
#[derive(Clone, Default)]
pub struct Remainder(pub u64);

/// The greatest cost of a route, which saturates. It is negative if there is none.
#[derive(Clone)]
pub struct Greatest(pub i64);

impl Tally for Count {
    type Setting = ();

    fn of_start() -> Self {
        Count(1)
    }

    #[inline]
    fn add(&mut self, source: &Self, _: i64, (): ()) {
        self.0 = self.0.saturating_add(source.0);
    }
}

impl Tally for LargeCount {
    type Setting = ();

    fn of_start() -> Self {
        LargeCount(1u8.into())
    }

    fn add(&mut self, source: &Self, _: i64, (): ()) {
        self.0 += &source.0;
    }
}

impl Tally for Remainder {
    /// The modulus, which is below 2⁶³.
    type Setting = u64;

    fn of_start() -> Self {
        Remainder(1)
    }

    #[inline]
    fn add(&mut self, source: &Self, _: i64, modulus: u64) {
        let sum = self.0 + source.0;
        self.0 = std::hint::select_unpredictable(sum > modulus, sum.wrapping_sub(modulus), sum);
    }
}

impl Default for Greatest {
    fn default() -> Self {
        Greatest(i64::MIN)
    }
}

impl Tally for Greatest {
    type Setting = ();

    fn of_start() -> Self {
        Greatest(0)
    }

    #[inline]
    fn add(&mut self, source: &Self, cost: i64, (): ()) {
        self.0 = self.0.max(source.0.saturating_add(cost));
    }
}
