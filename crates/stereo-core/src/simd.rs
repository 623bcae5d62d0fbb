//! Chooses vector instructions at run time, and lets tests and benchmarks force a choice.
//!
//! A kernel is written once, generic over [`fearless_simd::Simd`], and called through
//! [`fearless_simd::dispatch!`] with [`level()`]:
//!
//! ```
//! use fearless_simd::{Simd, dispatch};
//! use fearless_simd_macros::simd;
//! use stereo_core::simd::{InstructionSet, level};
//!
//! #[simd]
//! fn sum<S: Simd>(_: S, values: &[u32]) -> u32 {
//!     values.iter().sum()
//! }
//!
//! for set in InstructionSet::available() {
//!     assert_eq!(set.run(|| dispatch!(level(), simd => sum(simd, &[1, 2, 3])))?, 6);
//! }
//! # Ok::<(), stereo_core::CoreError>(())
//! ```

use std::cell::Cell;
use std::fmt;
use std::ops::{Deref, DerefMut};

use fearless_simd::{Level, Simd, SimdBase, dispatch};

use crate::CoreError;

/// The size in bytes of the widest vector register. Rows padded to this many elements can be
/// read in whole vectors of any type.
pub const MAX_VECTOR_BYTES: usize = 64;

thread_local! {
    static FORCED: Cell<Option<Level>> = const { Cell::new(None) };
}

/// The level for kernels on this thread: the processor's best, unless inside
/// [`InstructionSet::run`].
#[inline]
pub fn level() -> Level {
    FORCED.get().unwrap_or_else(Level::new)
}

/// The size in bytes of a vector register at the current [`level()`].
pub fn vector_bytes() -> usize {
    fn bytes<S: Simd>(_: S) -> usize {
        S::u8s::LEN
    }
    dispatch!(level(), simd => bytes(simd))
}

/// A set of vector instructions that this processor has.
#[derive(Debug, Clone, Copy)]
pub struct InstructionSet {
    name: &'static str,
    level: Level,
}

impl InstructionSet {
    /// Every set that kernels can run with here, the best last.
    pub fn available() -> Vec<Self> {
        let best = Level::new();
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        let sets = [
            ("scalar", best.is_fallback().then_some(best)),
            ("sse2", best.as_sse2().map(Simd::level)),
            ("sse4.2", best.as_sse4_2().map(Simd::level)),
            ("avx2", best.as_avx2().map(Simd::level)),
            ("avx512", best.as_avx512().map(Simd::level)),
        ];
        #[cfg(not(any(target_arch = "x86", target_arch = "x86_64")))]
        let sets = [(if best.is_fallback() { "scalar" } else { "native" }, Some(best))];
        sets.into_iter().filter_map(|(name, level)| Some(Self { name, level: level? })).collect()
    }

    /// Its name, such as `avx2`.
    pub fn name(self) -> &'static str {
        self.name
    }

    /// Runs `work` with every kernel held to this set, in a new thread pool as large as the
    /// current one. Other threads are not affected.
    ///
    /// # Errors
    /// If the pool's threads cannot be started.
    pub fn run<T: Send>(self, work: impl FnOnce() -> T + Send) -> Result<T, CoreError> {
        let pool = rayon::ThreadPoolBuilder::new()
            .num_threads(rayon::current_num_threads())
            .start_handler(move |_| FORCED.set(Some(self.level)))
            .build()
            .map_err(|error| CoreError::ThreadPool { reason: error.to_string() })?;
        Ok(pool.install(work))
    }
}

impl fmt::Display for InstructionSet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name)
    }
}

/// A buffer that starts on a cache line. Storing a vector off its alignment takes five times as
/// long on some processors.
#[derive(Debug, Default)]
pub struct Aligned<T> {
    storage: Vec<T>,
    start: usize,
    len: usize,
}

impl<T: Copy + Default> Aligned<T> {
    /// A buffer of `len` default values.
    pub fn new(len: usize) -> Self {
        let mut buffer = Self::default();
        buffer.resize(len);
        buffer
    }

    /// Sets the length. The contents are then arbitrary; memory is kept unless it must grow.
    pub fn resize(&mut self, len: usize) {
        let slack = MAX_VECTOR_BYTES / size_of::<T>().max(1);
        if self.storage.len() < len + slack {
            self.storage = vec![T::default(); len + slack];
        }
        self.start = self.storage.as_ptr().align_offset(MAX_VECTOR_BYTES).min(slack);
        self.len = len;
    }
}

impl<T> Deref for Aligned<T> {
    type Target = [T];

    #[inline]
    fn deref(&self) -> &[T] {
        &self.storage[self.start..][..self.len]
    }
}

impl<T> DerefMut for Aligned<T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut [T] {
        &mut self.storage[self.start..][..self.len]
    }
}

/// Evaluates an expression with a constant set to `count` if that is 1 to 8, and to 0 if not.
///
/// A kernel that is generic over that constant, and takes 0 to mean "look it up", is written once
/// and yet unrolled for the usual numbers of vectors in a pixel.
///
/// ```
/// fn sum<const N: usize>(values: &[u8]) -> u8 {
///     values[..if N == 0 { values.len() } else { N }].iter().sum()
/// }
///
/// for values in [&[1, 2, 3][..], &[1; 6]] {
///     assert_eq!(stereo_core::with_vector_count!(values.len(), N => sum::<N>(values)), 6);
/// }
/// ```
#[macro_export]
macro_rules! with_vector_count {
    ($count:expr, $n:ident => $body:expr) => {
        $crate::with_vector_count!(@ $count, $n, $body, 1 2 3 4 5 6 7 8)
    };
    (@ $count:expr, $n:ident, $body:expr, $($small:literal)*) => {
        match $count {
            $($small => { const $n: usize = $small; $body })*
            _ => { const $n: usize = 0; $body }
        }
    };
}

/// Rounds a value of magnitude below 2^22 to the nearest integer, and ties to even. Unlike `as`,
/// it vectorises. NaN gives a number of at least 2^22 in magnitude.
#[inline(always)]
pub fn round(value: f32) -> i32 {
    const ROUNDER: f32 = (3 << 22) as f32;
    (value + ROUNDER).to_bits().wrapping_sub(ROUNDER.to_bits()).cast_signed()
}

/// The vector that starts at `values[start]`.
///
/// # Panics
/// If it would run past the end.
#[inline(always)]
pub fn vector_at<S: Simd, T: SimdBase<S>>(simd: S, values: &[T::Element], start: usize) -> T {
    T::from_slice(simd, &values[start..start + T::LEN])
}
