//! One operation in a serial and a parallel form, and how it is timed and checked.

use std::fmt;
use std::hint::black_box;
use std::rc::Rc;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use bench_harness::{Spec, Steps, heap};

/// About a thousand items, tens of thousands, and millions.
const SIZES: &[usize] = &[1_000, 30_000, 2_000_000];

type Prepare = dyn Fn(usize, bool) -> Box<dyn Steps + Send>;

/// An input of any size, and two functions that must do the same to it and return the same.
#[derive(Clone)]
pub struct Case {
    name: &'static str,
    prepare: Rc<Prepare>,
}

impl Case {
    /// A case that runs again and again on one input. Dropping its result is part of its time.
    pub fn new<I: Input, O: PartialEq + 'static>(
        name: &'static str,
        input: fn(usize) -> I,
        serial: fn(&mut I) -> O,
        parallel: fn(&mut I) -> O,
    ) -> Self {
        Self::from(name, Forms { input, serial, parallel, renew: None })
    }

    /// A case that needs a fresh copy of its input for each step. The copy is not timed.
    pub fn spending<I: Input, O: PartialEq + 'static>(
        name: &'static str,
        input: fn(usize) -> I,
        serial: fn(&mut I) -> O,
        parallel: fn(&mut I) -> O,
    ) -> Self {
        Self::from(name, Forms { input, serial, parallel, renew: Some(|input| input.clone()) })
    }

    /// A sort of unordered input. Each step gets it rotated further, or the processor would learn
    /// the outcome of every comparison of a small one.
    pub fn sorting<T: Input>(
        name: &'static str,
        input: fn(usize) -> Vec<T>,
        serial: fn(&mut Vec<T>),
        parallel: fn(&mut Vec<T>),
    ) -> Self {
        let rotated = |input: &mut Vec<T>| {
            let step = input.len() * 5 / 13 + 1;
            input.rotate_left(step);
            input.clone()
        };
        Self::from(name, Forms { input, serial, parallel, renew: Some(rotated) })
    }

    fn from<I: Input, O: PartialEq + 'static>(name: &'static str, forms: Forms<I, O>) -> Self {
        let prepare = move |size, is_parallel| -> Box<dyn Steps + Send> {
            let input = (forms.input)(size);
            Box::new(Prepared { forms: Forms { ..forms }, is_parallel, input })
        };
        Self { name, prepare: Rc::new(prepare) }
    }

    pub(crate) fn spec(&self) -> Spec {
        Spec::new(self.name, "", SIZES)
    }

    pub(crate) fn prepare(&self, size: usize, is_parallel: bool) -> Box<dyn Steps + Send> {
        (self.prepare)(size, is_parallel)
    }
}

impl fmt::Debug for Case {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name)
    }
}

/// What a case works on.
pub trait Input: Clone + PartialEq + Send + 'static {}

impl<T: Clone + PartialEq + Send + 'static> Input for T {}

struct Forms<I, O> {
    input: fn(usize) -> I,
    serial: fn(&mut I) -> O,
    parallel: fn(&mut I) -> O,
    /// Makes the input of a step, if each spends its own.
    renew: Option<fn(&mut I) -> I>,
}

struct Prepared<I, O> {
    forms: Forms<I, O>,
    is_parallel: bool,
    input: I,
}

impl<I: Input, O: PartialEq> Steps for Prepared<I, O> {
    fn time(&mut self, count: u64) -> Duration {
        let step = if self.is_parallel { self.forms.parallel } else { self.forms.serial };
        let time = |input: &mut I, count| {
            let start = Instant::now();
            (0..count).for_each(|_| drop(black_box(step(black_box(input)))));
            start.elapsed()
        };
        if let Some(renew) = self.forms.renew {
            (0..count).map(|_| time(&mut heap::unwatched(|| renew(&mut self.input)), 1)).sum()
        } else {
            time(&mut self.input, count)
        }
    }

    fn check(&mut self) -> Result<()> {
        if self.is_parallel {
            let mut twin = self.input.clone();
            let expected = (self.forms.serial)(&mut twin);
            let result = (self.forms.parallel)(&mut self.input);
            ensure!(result == expected, "the result differs from the serial one");
            ensure!(self.input == twin, "the data differs from what the serial loop leaves");
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::Case;
    use crate::inputs::integers;

    #[test]
    fn every_case_agrees_with_its_serial_twin() {
        for case in crate::cases() {
            for size in [1, 7, 1_000] {
                let mut steps = case.prepare(size, true);
                steps.time(2);
                steps.check().unwrap_or_else(|error| panic!("{case:?} at {size}: {error}"));
            }
        }
    }

    #[test]
    fn a_wrong_result_or_wrong_data_fails_the_check() {
        let wrong_result = Case::new("result", integers, |xs| xs.len(), |_| 0);
        let wrong_data = Case::spending("data", integers, |xs| xs.sort(), |_| ());
        for case in [wrong_result, wrong_data] {
            assert!(case.prepare(100, true).check().is_err(), "{case:?}");
        }
    }
}
