use pyo3::prelude::*;

use crate::engine::Draws;
use crate::ensure;

/// The most twins that one call may draw.
const MAX_DRAWS: usize = 100_000_000;

/// The twins numbered `start..stop` of a seed.
pub fn draws((seed, start, stop): (u64, usize, usize)) -> PyResult<Draws> {
    ensure!(start <= stop && stop - start <= MAX_DRAWS, "one call draws at most {MAX_DRAWS} twins");
    Ok(Draws { seed, numbers: start..stop })
}

#[pymodule(submodule)]
pub mod engine {
    use numpy::PyArray1;
    use pyo3::prelude::*;

    use crate::bindings::corpus::PyCorpus;
    use crate::bindings::wait::interruptible;
    use crate::engine::{self, Null, rule};
    use crate::{repetition, simd};

    #[pymodule_export]
    const GATE: f64 = rule::GATE;
    #[pymodule_export]
    const SEGMENTAL: f64 = rule::SEGMENTAL;
    #[pymodule_export]
    const SYLLABIC: f64 = rule::SYLLABIC;

    #[pyclass(frozen, get_all, module = "symcore._core.engine")]
    struct Observed {
        entropy: f64,
        c_r: f64,
        u_r: Option<f64>,
        verdict: &'static str,
    }

    #[pyfunction]
    fn observe(py: Python<'_>, corpus: &PyCorpus, lag: usize) -> PyResult<Observed> {
        let (corpus, types) = (corpus.0.clone(), corpus.0.types());
        let figures = interruptible(py, 1, move |_| engine::observed_figures(&corpus, lag))?;
        let entropy = figures.entropy;
        Ok(Observed { entropy, c_r: figures.c_r(types), u_r: figures.u_r(types), verdict: figures.verdict(types) })
    }

    /// Each twin's entropy, and how many twins pass the rule's gate.
    #[pyfunction]
    fn plug_in_null<'py>(
        py: Python<'py>,
        corpus: &PyCorpus,
        null: &str,
        lag: usize,
        draws: (u64, usize, usize),
        threads: usize,
    ) -> PyResult<(Bound<'py, PyArray1<f64>>, usize)> {
        let (corpus, null, draws) = (corpus.0.clone(), null.parse::<Null>()?, super::draws(draws)?);
        let twins = interruptible(py, threads, move |work| engine::plug_in_null(&corpus, null, lag, &draws, work))?;
        Ok((PyArray1::from_vec(py, twins.entropies), twins.passing))
    }

    #[pyfunction]
    fn repetition_rate(py: Python<'_>, corpus: &PyCorpus) -> PyResult<Option<f64>> {
        let corpus = corpus.0.clone();
        interruptible(py, 1, move |_| Ok(repetition::rate(&corpus)))
    }

    #[pyfunction]
    fn repeats_earlier_text<'py>(py: Python<'py>, corpus: &PyCorpus) -> PyResult<Bound<'py, PyArray1<bool>>> {
        let corpus = corpus.0.clone();
        Ok(PyArray1::from_vec(py, interruptible(py, 1, move |_| Ok(repetition::repeats_earlier_text(&corpus)))?))
    }

    /// The instruction sets of this processor, widest first.
    #[pyfunction]
    fn instruction_sets() -> Vec<&'static str> {
        simd::level_names().collect()
    }

    #[pyfunction]
    fn use_instruction_set(name: &str) -> PyResult<()> {
        Ok(simd::select_level(name)?)
    }
}
