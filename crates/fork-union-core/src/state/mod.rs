//! The data that a pool's threads share. Each type guards its own invariants and runs no policy:
//! when to offer, take, wake or sleep is up to [`scheduler`](crate::scheduler).

pub(crate) mod bulletin;
pub(crate) mod desk;
pub(crate) mod frame;
pub(crate) mod group;
pub(crate) mod job;
pub(crate) mod offers;
pub(crate) mod overdue;
pub(crate) mod queue;
pub(crate) mod sleepers;
pub(crate) mod task;
pub(crate) mod ticket;
pub(crate) mod waitlist;
pub(crate) mod wanted;
