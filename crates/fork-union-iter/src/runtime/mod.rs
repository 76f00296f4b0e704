//! Rayon's names and policy for pools, `join`, scopes and tasks. The scheduling is all the core's.

mod broadcast;
mod builder;
mod current;
mod error;
mod global;
mod join;
mod pool;
mod scope;
pub(crate) mod source_lock;
mod spawn;
mod thread;

pub use broadcast::{BroadcastContext, broadcast, spawn_broadcast};
pub use builder::ThreadPoolBuilder;
pub use current::{
    Yield, current_num_threads, current_thread_has_pending_tasks, current_thread_index,
    max_num_threads, stats, yield_local, yield_now,
};
pub use error::ThreadPoolBuildError;
pub use fork_union_core::{HandOvers, Stats, Task, isolate};
pub use join::{FnContext, join, join_context};
pub use pool::ThreadPool;
pub use scope::{Scope, ScopeFifo, in_place_scope, in_place_scope_fifo, scope, scope_fifo};
pub use spawn::{spawn, spawn_fifo, submit};
pub use thread::ThreadBuilder;

pub(crate) use current::{has_spare_work, may_run_here};
pub(crate) use global::{global_scheduler, outside_async_runtime, with_scheduler};
pub(crate) use join::fork;
