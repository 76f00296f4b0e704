//! The machinery that every adapter and terminal shares, so that each states only its own logic.
//!
//! | To add | Write | Served by |
//! |---|---|---|
//! | An adapter that changes or drops items | A [`Stage`] | [`StageConsumer`], through [`through_stage!`] |
//! | An adapter that moves items to other indices | A producer and a [`Wrap`] | [`with_wrapped`] |
//! | A terminal | A [`Sink`] | [`SinkConsumer`] |

mod batch;
mod bound;
mod cuts;
mod macros;
mod seed;
mod sink;
mod stage;
mod wrap;

pub(super) use batch::{Batch, Slots, sift, stride, wants_batches};
pub(crate) use bound::{LenBound, Yield};
pub(super) use cuts::{cuts_of_both, cuts_of_total};
pub(crate) use macros::{adapter, driven_by_bridge, splits_like, through_producer, through_stage};
pub(crate) use seed::{Init, Seed, With};
pub(crate) use sink::{Place, Sink, SinkConsumer, run};
pub(crate) use stage::{Stage, StageConsumer, StageFolder};
pub(crate) use wrap::fold_producer;
pub(super) use wrap::{Wrap, WrapPair, with_wrapped, with_wrapped_pair};
