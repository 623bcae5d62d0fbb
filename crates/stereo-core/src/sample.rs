//! The three pixel types, and storage that hides which one an image has.

use ndarray::{ArrayBase, CowArray, CowRepr, Ix3};

/// `CowArray` with its element type spelt out, which makes it covariant in `'a`.
pub(crate) type Cow<'a, T, D> = ArrayBase<CowRepr<'a, T>, D, T>;

/// A type that one channel of a pixel may have: `u8`, `u16` or `f32`.
pub trait Sample: Copy + Into<f32> + Send + Sync + 'static + sealed::Erase {}

/// Samples indexed `[row, column, channel]`.
#[derive(Debug, Clone)]
#[allow(unreachable_pub, reason = "named by the sealed trait")]
pub enum Samples<'a> {
    U8(Cow<'a, u8, Ix3>),
    U16(Cow<'a, u16, Ix3>),
    F32(Cow<'a, f32, Ix3>),
}

/// Runs one generic expression on the array inside a [`Samples`].
macro_rules! with_samples {
    ($samples:expr, $array:ident => $body:expr) => {
        match $samples {
            $crate::sample::Samples::U8($array) => $body,
            $crate::sample::Samples::U16($array) => $body,
            $crate::sample::Samples::F32($array) => $body,
        }
    };
}
pub(crate) use with_samples;

pub(crate) mod sealed {
    use super::{CowArray, Ix3, Samples};

    #[allow(unreachable_pub, reason = "seals `Sample`")]
    pub trait Erase: Sized {
        fn erase(array: CowArray<'_, Self, Ix3>) -> Samples<'_>;
    }
}

macro_rules! impl_sample {
    ($($sample:ty => $variant:ident),*) => {$(
        impl Sample for $sample {}

        impl sealed::Erase for $sample {
            fn erase(array: CowArray<'_, Self, Ix3>) -> Samples<'_> {
                Samples::$variant(array)
            }
        }
    )*};
}
impl_sample!(u8 => U8, u16 => U16, f32 => F32);
