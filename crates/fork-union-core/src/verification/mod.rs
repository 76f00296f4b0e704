//! The loom models, which `docs/testing.md` describes.
//!
//! Loom runs the real code through the interleavings of each small program, up to a bound on
//! preemptions. Threads never spin here, so each idle moment goes through the sleep protocol, and a
//! lost wake-up is a deadlock. [`Data`](harness::Data) is not atomic, so a missing ordering is a race.
//!
//! Loom takes any two `SeqCst` fences as a hand-over of all memory, which can hide a missing
//! `Release` or `Acquire` in a whole pool. So the shared types also have models of their own.

mod background;
mod broadcast;
mod close;
mod deque;
mod harness;
mod latch;
mod lend;
mod scope;
mod seats;
mod sleep;
mod wait;
