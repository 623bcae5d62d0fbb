//! Buffers that outlive a call, and the accounting of them.

use std::any::Any;
use std::iter::Sum;
use std::ops::{Add, Deref, DerefMut};
use std::sync::{Mutex, MutexGuard, PoisonError};

/// A pool of buffers that an engine keeps between calls and lends to its parts and threads.
///
/// ```
/// let workspace = stereo_core::Workspace::default();
/// workspace.lend::<Vec<f32>>().resize(1000, 0.0);
/// assert_eq!(workspace.lend::<Vec<f32>>().len(), 1000); // the same buffer again
/// ```
#[derive(Debug, Default)]
pub struct Workspace {
    idle: Mutex<Vec<Box<dyn Any + Send>>>,
}

impl Workspace {
    /// Lends an idle `T` as it was last left, or a new one. It returns to the pool when dropped.
    pub fn lend<T: Default + Send + 'static>(&self) -> Loan<'_, T> {
        let mut idle = self.idle();
        let found = idle.iter().rposition(|item| item.is::<T>()).map(|at| idle.swap_remove(at));
        let value = found.and_then(|item| item.downcast().ok()).map(|item| *item);
        Loan { value: value.unwrap_or_default(), workspace: self }
    }

    fn idle(&self) -> MutexGuard<'_, Vec<Box<dyn Any + Send>>> {
        self.idle.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// A buffer on loan from a [`Workspace`].
#[derive(Debug)]
pub struct Loan<'a, T: Default + Send + 'static> {
    value: T,
    workspace: &'a Workspace,
}

impl<T: Default + Send + 'static> Deref for Loan<'_, T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.value
    }
}

impl<T: Default + Send + 'static> DerefMut for Loan<'_, T> {
    fn deref_mut(&mut self) -> &mut T {
        &mut self.value
    }
}

impl<T: Default + Send + 'static> Drop for Loan<'_, T> {
    fn drop(&mut self) {
        self.workspace.idle().push(Box::new(std::mem::take(&mut self.value)));
    }
}

/// The most memory that a step needs, in bytes.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Memory {
    /// Needed once.
    pub shared: usize,
    /// Needed by each thread at work.
    pub per_thread: usize,
}

impl Memory {
    /// A need of `bytes` in all.
    pub const fn shared(bytes: usize) -> Self {
        Self { shared: bytes, per_thread: 0 }
    }

    /// A need of `bytes` for each thread.
    pub const fn per_thread(bytes: usize) -> Self {
        Self { shared: 0, per_thread: bytes }
    }

    /// The bytes needed with this many threads.
    pub const fn total(self, threads: usize) -> usize {
        self.shared.saturating_add(self.per_thread.saturating_mul(threads))
    }
}

impl Add for Memory {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            shared: self.shared.saturating_add(other.shared),
            per_thread: self.per_thread.saturating_add(other.per_thread),
        }
    }
}

impl Sum for Memory {
    fn sum<I: Iterator<Item = Self>>(needs: I) -> Self {
        needs.fold(Self::default(), Add::add)
    }
}
