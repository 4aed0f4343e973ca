//! Limits how many compilers and guests work at once.

use std::sync::{Condvar, Mutex, PoisonError};

use crate::base::sync::lock;

pub(super) struct Cores {
    free: Mutex<usize>,
    released: Condvar,
}

pub(super) struct Core<'a>(&'a Cores);

impl Cores {
    pub fn new(count: usize) -> Self {
        Self { free: Mutex::new(count), released: Condvar::new() }
    }

    pub fn take(&self) -> Core<'_> {
        let free = self.released.wait_while(lock(&self.free), |free| *free == 0);
        *free.unwrap_or_else(PoisonError::into_inner) -= 1;
        Core(self)
    }
}

impl Drop for Core<'_> {
    fn drop(&mut self) {
        *lock(&self.0.free) += 1;
        self.0.released.notify_one();
    }
}
