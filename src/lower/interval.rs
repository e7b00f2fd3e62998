//! The bounds of a number, which spare compiled code its tests for overflow and for indices.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Interval {
    pub low: i64,
    pub high: i64,
}

impl Interval {
    pub const ALL: Interval = Interval::new(i64::MIN, i64::MAX);
    /// What a word can hold beside the marks for `none` and for failure.
    pub const STORABLE: Interval = Interval::new(i64::MIN + 2, i64::MAX);
    pub const TRUTH: Interval = Interval::new(0, 1);
    /// Those on which a division can be done in 32 bits.
    pub const SMALL: Interval = Interval::new(0, i32::MAX as i64);
    pub const BYTES: Interval = Interval::new(0, u8::MAX as i64);
    pub const GLYPHS: Interval = Interval::new(0, char::MAX as i64);
    /// The sizes of collections and of grids.
    pub const SIZES: Interval = Interval::new(0, 1 << 28);

    pub const fn new(low: i64, high: i64) -> Self {
        Interval { low, high }
    }

    pub const fn exactly(number: i64) -> Self {
        Interval::new(number, number)
    }

    pub fn contains(self, number: i64) -> bool {
        self.low <= number && number <= self.high
    }

    /// How many numbers it has, if that is not too many to count.
    pub fn size(self) -> Option<i64> {
        self.high.checked_sub(self.low)?.checked_add(1)
    }

    pub fn covers(self, other: Interval) -> bool {
        self.low <= other.low && other.high <= self.high
    }

    pub fn hull(self, other: Interval) -> Interval {
        Interval::new(self.low.min(other.low), self.high.max(other.high))
    }

    /// `None` if they share no number.
    pub fn meet(self, other: Interval) -> Option<Interval> {
        let both = Interval::new(self.low.max(other.low), self.high.min(other.high));
        (both.low <= both.high).then_some(both)
    }

    /// The next of a few sizes, so that code for one case fits most others.
    pub fn rounded(self) -> Interval {
        let sizes = [i64::from(u16::MAX), (1 << 30) - 1, 1 << 48];
        let magnitude = self.low.saturating_neg().max(self.high);
        match sizes.into_iter().find(|&size| magnitude <= size) {
            Some(size) => Interval::new(if self.low < 0 { -size } else { 0 }, size),
            None => Interval::new(if self.low < 0 { Interval::STORABLE.low.min(self.low) } else { 0 }, i64::MAX),
        }
    }

    // These give `None` if the result may overflow.

    pub fn plus(self, other: Interval) -> Option<Interval> {
        Some(Interval::new(self.low.checked_add(other.low)?, self.high.checked_add(other.high)?))
    }

    pub fn minus(self, other: Interval) -> Option<Interval> {
        Some(Interval::new(self.low.checked_sub(other.high)?, self.high.checked_sub(other.low)?))
    }

    pub fn times(self, other: Interval) -> Option<Interval> {
        let by = |factor: i64| {
            Some(
                Interval::exactly(self.low.checked_mul(factor)?)
                    .hull(Interval::exactly(self.high.checked_mul(factor)?)),
            )
        };
        Some(by(other.low)?.hull(by(other.high)?))
    }
}
