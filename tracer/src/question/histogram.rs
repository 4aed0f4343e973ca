//! Counts values by their powers of two, in the buckets that bpftrace has.

use std::collections::BTreeMap;

#[derive(Clone, Debug, Default)]
pub struct Histogram {
    pub sum: i128,
    pub least: Option<i128>,
    pub greatest: Option<i128>,
    /// The counts by the number of bits that a value takes, or -1 for a negative one.
    counts: BTreeMap<i32, u64>,
}

/// How many values were from `low` to just below `high`. The negative ones have no `low`.
#[derive(Debug, PartialEq)]
pub struct Bucket {
    pub low: Option<i128>,
    pub high: i128,
    pub count: u64,
}

impl Histogram {
    pub fn add(&mut self, value: i128) {
        self.sum = self.sum.saturating_add(value);
        self.least = Some(self.least.map_or(value, |least| least.min(value)));
        self.greatest = self.greatest.max(Some(value));
        let bits = if value < 0 { -1 } else { (i128::BITS - value.leading_zeros()).cast_signed() };
        *self.counts.entry(bits).or_default() += 1;
    }

    /// From the first that has a value to the last, with the empty ones between them.
    pub fn buckets(&self) -> impl Iterator<Item = Bucket> {
        let ends = self.counts.keys().next().zip(self.counts.keys().next_back());
        let bound = |bits: i32| u32::try_from(bits).map_or(0, |bits| 2_i128.saturating_pow(bits));
        ends.into_iter().flat_map(|(&first, &last)| first..=last).map(move |bits| Bucket {
            low: (bits >= 0).then(|| bound(bits - 1)),
            high: bound(bits),
            count: self.counts.get(&bits).copied().unwrap_or(0),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_power_of_two_starts_its_bucket() {
        let mut histogram = Histogram::default();
        [-7, 1, 4, 7, 8].into_iter().for_each(|value| histogram.add(value));
        let buckets = Vec::from_iter(histogram.buckets().map(|one| (one.low, one.high, one.count)));
        let expected = [(0, 1, 0), (1, 2, 1), (2, 4, 0), (4, 8, 2), (8, 16, 1)];
        assert_eq!(buckets[0], (None, 0, 1));
        assert_eq!(buckets[1..], expected.map(|(low, high, count)| (Some(low), high, count)));
        assert_eq!((histogram.least, histogram.greatest, histogram.sum), (Some(-7), Some(8), 13));
    }
}
