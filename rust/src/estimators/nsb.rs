//! The estimator of Nemenman, Shafee and Bialek: the posterior mean of the entropy under a mixture of symmetric
//! Dirichlet priors, weighted to be flat in the entropy that they expect.
//!
//! The integral over the Dirichlet parameter β is a trapezoid sum in ln β, which converges geometrically. Its nodes
//! are multiples of a power of two, so that twins meet the same nodes and find their gamma functions worked out.

use rustc_hash::FxHashMap;

use super::Spectrum;
use super::gamma::{digamma, log_rising, trigamma, trigamma_gap};

const FIRST_STEP: f64 = 4.0;
const WIDEST_STEP: f64 = 0.25;
const NARROWEST_STEP: f64 = 1.0 / 65_536.0;
/// The second difference of the log weight at its peak. A bell curve is then summed to within exp(−39).
const SHARPEST_BEND: f64 = 0.5;
/// Nodes whose log weight is this far under the peak end the sum.
const NEGLIGIBLE: f64 = 27.0;
const REMEMBERED_COUNTS: u64 = 1024;
const REMEMBERED_NODES: usize = 4096;

struct Node {
    beta: f64,
    /// The part of the log weight that depends on the total alone.
    log_weight: f64,
    /// The total with its pseudocounts, and ψ of one more.
    mass: f64,
    digamma_mass: f64,
    unseen: f64,
    /// Each count's [`terms`], or NaN until it is needed.
    terms: Vec<[f64; 2]>,
}

/// What a type adds to the log weight, and takes from the entropy times the mass.
fn terms(beta: f64, count: u64) -> [f64; 2] {
    let count = count as f64;
    [log_rising(beta, count), (count + beta) * digamma(count + beta + 1.0)]
}

impl Node {
    fn new(log_beta: f64, possible: f64, total: f64) -> Self {
        let beta = libm::exp(log_beta);
        let mass = total + possible * beta;
        let log_weight = libm::log(trigamma_gap(possible * beta, beta)) - log_rising(possible * beta, total);
        Self { beta, log_weight, mass, digamma_mass: digamma(mass + 1.0), unseen: terms(beta, 0)[1], terms: Vec::new() }
    }

    fn terms(&mut self, count: u64) -> [f64; 2] {
        if count >= REMEMBERED_COUNTS {
            return terms(self.beta, count);
        }
        if self.terms.len() <= count as usize {
            self.terms.resize(count as usize + 1, [f64::NAN; 2]);
        }
        let known = &mut self.terms[count as usize];
        if known[0].is_nan() {
            *known = terms(self.beta, count);
        }
        *known
    }
}

#[derive(Clone, Copy)]
struct Point {
    log_beta: f64,
    log_weight: f64,
    entropy: f64,
}

pub struct Nsb {
    possible: f64,
    /// The total that the nodes were made for.
    total: u64,
    nodes: FxHashMap<i64, Node>,
}

impl Nsb {
    /// `possible` is the number of outcomes, seen or not.
    pub fn new(possible: f64) -> Self {
        Self { possible, total: 0, nodes: FxHashMap::default() }
    }

    /// The posterior mean in nats.
    pub fn mean(&mut self, spectrum: &Spectrum) -> f64 {
        self.expectation(spectrum, |point| point.entropy)
    }

    /// The posterior standard deviation in nats.
    pub fn deviation(&mut self, spectrum: &Spectrum) -> f64 {
        let (mean, possible) = (self.mean(spectrum), self.possible);
        let variance = self.expectation(spectrum, |point| {
            (point.entropy - mean) * (point.entropy - mean) + variance_given(spectrum, possible, point)
        });
        variance.max(0.0).sqrt()
    }

    fn expectation(&mut self, spectrum: &Spectrum, value: impl Fn(Point) -> f64) -> f64 {
        if self.possible < 2.0 {
            return 0.0;
        }
        if self.total != spectrum.total() || self.nodes.len() > REMEMBERED_NODES {
            self.total = spectrum.total();
            self.nodes.clear();
        }
        let (peak, step) = self.peak(spectrum);
        let (mut weights, mut sum) = (1.0, value(peak));
        for step in [step, -step] {
            let mut point = self.at(spectrum, peak.log_beta + step);
            while point.log_weight > peak.log_weight - NEGLIGIBLE {
                let weight = libm::exp(point.log_weight - peak.log_weight);
                weights += weight;
                sum += weight * value(point);
                point = self.at(spectrum, point.log_beta + step);
            }
        }
        sum / weights
    }

    /// The heaviest node, and a step fine enough for the sum around it.
    fn peak(&mut self, spectrum: &Spectrum) -> (Point, f64) {
        let mut step = FIRST_STEP;
        let mut peak = self.at(spectrum, libm::log(spectrum.types() as f64 / self.possible).round());
        loop {
            let [left, right] = [-step, step].map(|step| self.at(spectrum, peak.log_beta + step));
            let higher = if left.log_weight > right.log_weight { left } else { right };
            let bend = 2.0 * peak.log_weight - left.log_weight - right.log_weight;
            if higher.log_weight > peak.log_weight {
                peak = higher;
            } else if step <= NARROWEST_STEP || (step <= WIDEST_STEP && bend <= SHARPEST_BEND) {
                return (peak, step);
            } else {
                step /= 2.0;
            }
        }
    }

    fn at(&mut self, spectrum: &Spectrum, log_beta: f64) -> Point {
        let node = (self.nodes.entry((log_beta / NARROWEST_STEP) as i64))
            .or_insert_with(|| Node::new(log_beta, self.possible, self.total as f64));
        let (mut log_weight, mut seen, mut types) = (node.log_weight, 0.0, 0.0);
        for &(count, how_many) in spectrum.classes() {
            let ([weight, entropy], how_many) = (node.terms(count), how_many as i64 as f64);
            log_weight += how_many * weight;
            seen += how_many * entropy;
            types += how_many;
        }
        let entropy = node.digamma_mass - (seen + (self.possible - types) * node.unseen) / node.mass;
        Point { log_beta, log_weight, entropy }
    }
}

/// The variance of the entropy under one Dirichlet posterior, from Wolpert and Wolf's second moment.
fn variance_given(spectrum: &Spectrum, possible: f64, point: Point) -> f64 {
    let beta = libm::exp(point.log_beta);
    let (mass, unseen) = (spectrum.total() as f64 + possible * beta, possible - spectrum.types() as f64);
    let mean = |term: &dyn Fn(f64) -> f64| {
        (spectrum.sum(|count| (count + beta) * term(count + beta)) + unseen * beta * term(beta)) / mass
    };
    let centre = digamma(mass + 1.0) - point.entropy;
    let spread = mean(&|a| (digamma(a + 1.0) - centre) * (digamma(a + 1.0) - centre));
    (spread + mean(&|a| (a + 1.0) * trigamma(a + 1.0))) / (mass + 1.0) - trigamma(mass + 1.0)
}
