//! What the workloads need from a pool, and the real one in the model and on this machine.

use std::ops::Range;

use crate::hardware::{Hardware, Host, Model};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Schedule {
    Static,
    Dynamic,
}

pub(crate) trait Pool: Sync {
    type Hardware: Hardware;
    const SLEEPS: bool = true;

    fn start(threads: usize) -> Self;
    fn broadcast(&self, body: impl Fn() + Sync);
    fn for_slices(&self, schedule: Schedule, len: usize, body: impl Fn(Range<usize>) + Sync);
    fn join(&self, a: impl FnOnce() + Send, b: impl FnOnce() + Send);

    fn tasks(&self, count: usize, task: impl Fn() + Sync) {
        (0..count).for_each(|_| task());
    }
}

macro_rules! real_pool {
    ($core:ident, $hardware:ty) => {
        impl Pool for $core::ThreadPool {
            type Hardware = $hardware;

            fn start(threads: usize) -> Self {
                $core::spawn(threads)
            }

            fn tasks(&self, count: usize, task: impl Fn() + Sync) {
                self.scope(|scope| (0..count).for_each(|_| scope.spawn(|_| task())));
            }

            fn broadcast(&self, body: impl Fn() + Sync) {
                self.broadcast(|_| body());
            }

            fn for_slices(
                &self,
                schedule: Schedule,
                len: usize,
                body: impl Fn(Range<usize>) + Sync,
            ) {
                let body =
                    |first: $core::Prong, count| body(first.task_index..first.task_index + count);
                match schedule {
                    Schedule::Static => self.for_slices(len, body),
                    Schedule::Dynamic => self.for_slices_dynamic(len, body),
                }
            }

            fn join(&self, a: impl FnOnce() + Send, b: impl FnOnce() + Send) {
                self.join(a, b);
            }
        }
    };
}

real_pool!(simulated_core, Model);
real_pool!(fork_union_core, Host);
