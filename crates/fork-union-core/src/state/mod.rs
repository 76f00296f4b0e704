//! The data that threads share. Each type owns its protocol, and none decides what to run.

pub(crate) mod backlog;
pub(crate) mod broadcasts;
pub(crate) mod deque;
pub(crate) mod frame;
pub(crate) mod job;
pub(crate) mod latch;
pub(crate) mod local;
pub(crate) mod occupancy;
pub(crate) mod queue;
pub(crate) mod seat_set;
pub(crate) mod task;
pub(crate) mod tenancy;
