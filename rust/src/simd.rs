//! Vector instructions, chosen at run time. Each kernel is written once over `fearless_simd`, and gives the same
//! numbers at every level.

use std::sync::LazyLock;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use fearless_simd::{Level, Simd, SimdBase};

use crate::error::{Error, Result};

/// This processor's levels, widest first. The portable one is what every processor of its family has: SSE2 or NEON.
static LEVELS: LazyLock<Vec<(&str, Level)>> = LazyLock::new(|| {
    let mut levels = Vec::new();
    #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
    {
        let widest = Level::new();
        levels.extend(widest.as_avx512().map(|proof| ("avx512", Level::Avx512(proof))));
        levels.extend(widest.as_avx2().map(|proof| ("avx2", Level::Avx2(proof))));
        levels.extend(widest.as_sse4_2().map(|proof| ("sse4.2", Level::Sse4_2(proof))));
    }
    levels.extend([("portable", Level::baseline())]);
    levels
});

static SELECTED: AtomicUsize = AtomicUsize::new(0);

pub fn level() -> Level {
    LEVELS[SELECTED.load(Relaxed)].1
}

pub fn level_names() -> impl Iterator<Item = &'static str> {
    LEVELS.iter().map(|level| level.0)
}

/// Makes the whole process use the named level, so that tests and benchmarks reach every path.
pub fn select_level(name: &str) -> Result<()> {
    let index = level_names().position(|known| known == name);
    SELECTED.store(index.ok_or_else(|| Error::Input(format!("this processor has no level {name:?}")))?, Relaxed);
    Ok(())
}

/// Evaluates `$body` compiled for the selected level, with `$simd` bound to the proof of it.
#[macro_export]
macro_rules! dispatch {
    ($simd:pat => $body:expr) => {
        fearless_simd::dispatch!($crate::simd::level(), $simd => $body)
    };
}

/// Runs `body` compiled for the selected level, for loops that the compiler vectorises by itself.
///
/// Only what is inlined gains: mark the closure and what it calls `#[inline(always)]`.
#[inline]
pub fn vectorised<T>(body: impl FnOnce() -> T) -> T {
    dispatch!(_ => body())
}

/// Without one, as in SSE2, the library's `compress` and `expand` branch on every lane and plain loops are quicker.
#[inline(always)]
pub fn has_byte_shuffle(simd: impl Simd) -> bool {
    match simd.level() {
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        Level::Sse2(_) => false,
        level => !level.is_fallback(),
    }
}

/// The first values of a slice, followed by `padding` if there are too few.
#[inline(always)]
pub fn load_padded<V: Simd, T: SimdBase<V>>(simd: V, values: &[T::Element], padding: T::Element) -> T {
    if let Some(enough) = values.get(..T::LEN) {
        return T::from_slice(simd, enough);
    }
    let mut padded = T::splat(simd, padding);
    padded.as_mut_slice()[..values.len()].copy_from_slice(values);
    padded
}

/// The result of `job`, after checking that every level of this processor gives the same one.
#[cfg(test)]
pub fn on_every_level<T: PartialEq>(job: impl Fn() -> T) -> T {
    static ONE_AT_A_TIME: std::sync::Mutex<()> = std::sync::Mutex::new(());
    let _turn = ONE_AT_A_TIME.lock();
    let mut results = (0..LEVELS.len()).rev().map(|index| {
        SELECTED.store(index, Relaxed);
        (LEVELS[index].0, job())
    });
    let (_, portable) = results.next().unwrap();
    results.for_each(|(name, result)| assert!(result == portable, "{name} differs from the portable level"));
    portable
}
