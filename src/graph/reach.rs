//! What a walker can still reach under `no revisits`, on a grid whose cells fit one number.

use std::ops::{BitAnd, BitOr};

use super::CellGraph;

/// With more kinds of link, going from cell to cell is as quick.
const MOST_SHIFTS: usize = 16;

/// The links that go the same distance in reading order, as a rotation of the cells that they leave.
#[derive(Clone, Copy)]
struct Shift {
    by: u32,
    sources: u128,
}

/// Up to four shifts on a grid that fits a word, which stay in registers.
#[derive(Clone, Copy)]
struct FewShifts([(u32, u64); 4]);

impl FewShifts {
    fn of(shifts: &[Shift], cells: usize) -> Option<Self> {
        let narrow = |at: usize| shifts.get(at).map_or((0, 0), |shift| (shift.by, shift.sources as u64));
        (shifts.len() <= 4 && cells <= 64).then(|| FewShifts(std::array::from_fn(narrow)))
    }

    #[inline(always)]
    fn images(self, cells: u64) -> [u64; 4] {
        self.0.map(|(by, sources)| (cells & sources).rotate_left(by))
    }
}

pub struct Reach {
    links: Vec<Shift>,
    /// The links together with their reverses.
    neighbours: Vec<Shift>,
    /// Both of those again, if they are few.
    few: Option<(FewShifts, FewShifts)>,
    pub goals: u128,
}

fn add(shifts: &mut Vec<Shift>, from: u32, to: u32) {
    let by = to.wrapping_sub(from) % u128::BITS;
    match shifts.iter_mut().find(|shift| shift.by == by) {
        Some(shift) => shift.sources |= 1 << from,
        None => shifts.push(Shift { by, sources: 1 << from }),
    }
}

impl Reach {
    pub fn new(cells: &CellGraph) -> Option<Self> {
        if cells.shape.size() > u128::BITS as usize {
            return None;
        }
        let mut reach = Reach { links: vec![], neighbours: vec![], few: None, goals: Self::cells(cells.goals.words()) };
        for (from, link) in cells.all_links().filter(|&(from, link)| link.to as usize != from) {
            add(&mut reach.links, from as u32, link.to);
            add(&mut reach.neighbours, from as u32, link.to);
            add(&mut reach.neighbours, link.to, from as u32);
        }
        let size = cells.shape.size();
        reach.few = FewShifts::of(&reach.links, size).zip(FewShifts::of(&reach.neighbours, size));
        (reach.links.len() <= MOST_SHIFTS).then_some(reach)
    }

    /// The words of a set of cells, as one number.
    #[inline]
    pub fn cells(words: &[u64]) -> u128 {
        words.iter().rev().fold(0, |all, &word| all << 64 | u128::from(word))
    }

    /// The cells off the trail that can be entered from `here`.
    #[inline(always)]
    pub fn region(&self, here: usize, trail: &[u64]) -> u128 {
        if let (Some((links, _)), &[trail]) = (self.few, trail) {
            let widened = |region: u64| region | links.images(region).iter().fold(0, |all, image| all | image) & !trail;
            let mut region = 1 << here;
            // When it stops cannot be foreseen, so that is tested only now and then.
            loop {
                let wider = widened(widened(widened(region)));
                region = widened(wider);
                if region == wider {
                    return (region & !trail).into();
                }
            }
        }
        match *trail {
            [trail] => self
                .flood(1 << here, !trail, |cells: u64, shift| (cells & shift.sources as u64).rotate_left(shift.by))
                .into(),
            _ => self.flood(1 << here, !Self::cells(trail), |cells: u128, shift| {
                (cells & shift.sources).rotate_left(shift.by)
            }),
        }
    }

    #[inline(always)]
    fn flood<T>(&self, mut region: T, free: T, step: impl Fn(T, &Shift) -> T) -> T
    where
        T: Copy + PartialEq + BitAnd<Output = T> + BitOr<Output = T>,
    {
        loop {
            let wider = self.links.iter().fold(region, |wider, shift| wider | step(wider, shift) & free);
            if wider == region {
                return region & free;
            }
            region = wider;
        }
    }

    /// The cells of a region that a route can use: to pass through one, it needs two neighbours.
    #[inline(always)]
    pub fn without_dead_ends(&self, here: usize, region: u128) -> u128 {
        if let Some((_, neighbours)) = self.few {
            let [a, b, c, d] = neighbours.images(region as u64 | 1 << here);
            return region & (u128::from(a & b | c & d | (a | b) & (c | d)) | self.goals);
        }
        let open = region | 1 << here;
        let (mut has_one, mut has_two) = (0, 0);
        for shift in &self.neighbours {
            let entered = (open & shift.sources).rotate_left(shift.by);
            has_two |= has_one & entered;
            has_one |= entered;
        }
        region & (has_two | self.goals)
    }
}
