//! A bit set.

use crate::state::clone_in_place;

/// A set of small numbers, which iterates in order.
#[derive(Debug, Default)]
pub(crate) struct Bits {
    pub words: Vec<u64>,
}
clone_in_place!(Bits { words });

impl Bits {
    /// Makes room for every number under `count`, so that inserting them does not allocate.
    #[inline(never)]
    pub fn cover(&mut self, count: usize) {
        if self.words.len() < count.div_ceil(64) {
            self.words.resize(count.div_ceil(64), 0);
        }
    }

    #[inline]
    pub fn has(&self, number: u32) -> bool {
        self.words.get(number as usize / 64).is_some_and(|word| word >> (number % 64) & 1 == 1)
    }

    /// Whether it was new.
    #[inline]
    pub fn insert(&mut self, number: u32) -> bool {
        if number as usize / 64 >= self.words.len() {
            self.cover(number as usize + 1);
        }
        let (word, bit) = (&mut self.words[number as usize / 64], 1 << (number % 64));
        std::mem::replace(word, *word | bit) & bit == 0
    }

    /// Inserts a number that there is room for. Since it calls nothing, a hot loop keeps its registers.
    #[inline(always)]
    pub fn mark(&mut self, number: usize) {
        self.words[number / 64] |= 1 << (number % 64);
    }

    /// Whether it was there.
    #[inline]
    pub fn remove(&mut self, number: u32) -> bool {
        let bit = 1 << (number % 64);
        self.words.get_mut(number as usize / 64).is_some_and(|word| std::mem::replace(word, *word & !bit) & bit != 0)
    }

    pub fn clear(&mut self) {
        self.words.fill(0);
    }

    pub fn is_empty(&self) -> bool {
        self.words.iter().fold(0, |any, word| any | word) == 0
    }

    pub fn add_all(&mut self, other: &Self) {
        self.cover(64 * other.words.len());
        self.words.iter_mut().zip(&other.words).for_each(|(word, other)| *word |= other);
    }

    pub fn iter(&self) -> impl Iterator<Item = u32> {
        self.words.iter().enumerate().flat_map(|(at, &word)| lanes(word).map(move |bit| (64 * at + bit) as u32))
    }

    /// Each run of members that follow one another.
    pub fn runs(&self) -> impl Iterator<Item = std::ops::Range<usize>> {
        let mut members = self.iter().map(|member| member as usize).peekable();
        std::iter::from_fn(move || {
            let start = members.next()?;
            let mut end = start + 1;
            while members.next_if_eq(&end).is_some() {
                end += 1;
            }
            Some(start..end)
        })
    }

    /// The least member that is at least `from`: for a loop that changes its surroundings as it goes.
    #[inline]
    pub fn next(&self, from: u32) -> Option<u32> {
        let at = from as usize / 64;
        let rest = self.words.get(at)? >> (from % 64);
        if rest != 0 {
            return Some(from + rest.trailing_zeros());
        }
        let skipped = self.words[at + 1..].iter().position(|&word| word != 0)?;
        Some(64 * (at + 1 + skipped) as u32 + self.words[at + 1 + skipped].trailing_zeros())
    }
}

/// The positions of a mask's set bits, lowest first.
#[inline(always)]
pub(crate) fn lanes(mask: impl Into<u64>) -> impl Iterator<Item = usize> {
    let mut mask = mask.into();
    std::iter::from_fn(move || {
        let lane = (mask != 0).then(|| mask.trailing_zeros() as usize);
        mask &= mask.wrapping_sub(1);
        lane
    })
}

/// A set of small numbers that is emptied in a time that goes by its members, and not by their size.
#[derive(Debug, Default)]
pub(crate) struct Marks {
    bits: Bits,
    members: Vec<u32>,
}

impl Marks {
    /// Whether it was new.
    #[inline(always)]
    pub fn insert(&mut self, number: u32) -> bool {
        let is_new = !self.bits.has(number);
        if is_new {
            self.insert_new(number);
        }
        is_new
    }

    #[inline(never)]
    fn insert_new(&mut self, number: u32) {
        self.bits.insert(number);
        self.members.push(number);
    }

    pub fn pop(&mut self) -> Option<u32> {
        self.members.pop().inspect(|&number| _ = self.bits.remove(number))
    }

    pub fn clear(&mut self) {
        while self.pop().is_some() {}
    }
}
