//! Seeded randomness for the tests that drive the binary.

/// Numbers that are the same on every run, unless `PADLOG_TEST_SEED` says otherwise.
pub struct Dice(u64);

impl Dice {
    pub fn new(case: u64) -> Self {
        Self(setting("PADLOG_TEST_SEED", 1).wrapping_mul(1_000_003).wrapping_add(case))
    }

    pub fn below(&mut self, bound: usize) -> usize {
        use std::hash::{DefaultHasher, Hash, Hasher};
        let mut hasher = DefaultHasher::new();
        self.0.hash(&mut hasher);
        self.0 = hasher.finish();
        (self.0 % bound as u64) as usize
    }
}

pub fn setting(variable: &str, default: u64) -> u64 {
    std::env::var(variable).map_or(default, |value| value.parse().unwrap())
}
