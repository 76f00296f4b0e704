//! Loops over ranges on a bare scheduler, which is all that the current pool has.

use fork_union_core::Prong;
use fork_union_core::divide::{Divisible, Grain};
use fork_union_core::scheduler::Scheduler;

pub(crate) trait Loops {
    fn for_slices(&self, n: usize, body: impl Fn(Prong, usize) + Sync);
    fn for_slices_dynamic(&self, n: usize, body: impl Fn(Prong, usize) + Sync);
    fn broadcast_on_seats(&self, body: impl Fn(usize) + Sync);
}

/// The first task, the count and the body.
struct Slice<'a, F, const DYNAMIC: bool>(usize, usize, &'a F);

impl<F: Fn(Prong, usize) + Sync, const DYNAMIC: bool> Divisible for Slice<'_, F, DYNAMIC> {
    type Output = ();
    type Seam = ();
    const GRAIN: Grain = if DYNAMIC { Grain::Adaptive } else { Grain::Shares };

    fn split_at(self, index: usize) -> Result<(Self, Self, ()), Self> {
        let Self(first, count, body) = self;
        Ok((Self(first, index, body), Self(first + index, count - index, body), ()))
    }

    fn run(self, thread_index: usize) {
        (self.2)(Prong { task_index: self.0, thread_index }, self.1);
    }

    fn merge((): (), (): (), (): ()) {}
}

impl Loops for Scheduler {
    fn for_slices(&self, n: usize, body: impl Fn(Prong, usize) + Sync) {
        if n > 0 {
            self.divide(n, Slice::<_, false>(0, n, &body));
        }
    }

    fn for_slices_dynamic(&self, n: usize, body: impl Fn(Prong, usize) + Sync) {
        if n > 0 {
            self.divide(n, Slice::<_, true>(0, n, &body));
        }
    }

    fn broadcast_on_seats(&self, body: impl Fn(usize) + Sync) {
        self.broadcast(body);
    }
}
