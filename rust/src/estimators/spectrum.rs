//! Counts of counts: all that an estimator of entropy needs, in an order that does not depend on the counting.

const SMALL: usize = 256;

pub struct Spectrum {
    small: [i64; SMALL],
    large: Vec<(u64, i64)>,
    classes: Vec<(u64, u64)>,
    total: u64,
}

impl Default for Spectrum {
    fn default() -> Self {
        Self { small: [0; SMALL], large: Vec::new(), classes: Vec::new(), total: 0 }
    }
}

impl Spectrum {
    /// The counts' sum must fit.
    pub fn of(counts: &[u64]) -> Self {
        let mut spectrum = Self::default();
        counts.iter().for_each(|&count| spectrum.add(count, 1));
        spectrum.finish(counts.iter().sum());
        spectrum
    }

    /// Adds types to the next spectrum, or takes some back. Counts under 2 are ignored.
    #[inline(always)]
    pub fn add(&mut self, count: u64, how_many: i64) {
        match self.small.get_mut(count as usize) {
            Some(types) => *types += how_many,
            None => self.large.push((count, how_many)),
        }
    }

    /// Becomes the spectrum of what was added. Whatever that leaves of the `total` occurs once.
    pub fn finish(&mut self, total: u64) {
        self.large.sort_unstable();
        let large = self.large.chunk_by(|a, b| a.0 == b.0).map(|run| (run[0].0, run.iter().map(|part| part.1).sum()));
        let repeated = (0..).zip(self.small).skip(2).chain(large).filter(|class| class.1 > 0);
        self.classes.clear();
        self.classes.extend(repeated.map(|(count, how_many)| (count, how_many as u64)));
        let once = total - self.classes.iter().map(|(count, how_many)| count * how_many).sum::<u64>();
        if once > 0 {
            self.classes.insert(0, (1, once));
        }
        self.total = total;
        self.small.fill(0);
        self.large.clear();
    }

    /// Each count that occurs, in rising order, with the number of types that have it.
    pub fn classes(&self) -> &[(u64, u64)] {
        &self.classes
    }

    pub fn total(&self) -> u64 {
        self.total
    }

    pub fn types(&self) -> u64 {
        self.classes.iter().map(|class| class.1).sum()
    }

    pub fn once(&self) -> u64 {
        self.classes.first().filter(|class| class.0 == 1).map_or(0, |class| class.1)
    }

    /// The sum over all types of a function of their count.
    pub fn sum(&self, term: impl Fn(f64) -> f64) -> f64 {
        self.classes.iter().map(|&(count, how_many)| how_many as f64 * term(count as f64)).sum()
    }
}
