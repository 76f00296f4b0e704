//! The types that the adapter methods return.

mod blocks;
mod chain;
mod chunks;
mod filter;
mod flat_map;
mod fold;
mod grain;
mod interleave;
mod intersperse;
mod map;
mod panic_fuse;
mod select;
mod until;
mod zip;

pub use blocks::{ExponentialBlocks, UniformBlocks};
pub use chain::Chain;
pub use chunks::{Chunks, FoldChunks, FoldChunksWith};
pub(super) use filter::index_if;
pub use filter::{Filter, FilterMap, Positions, SkipAny, SkipAnyWhile};
pub use flat_map::{FlatMap, FlatMapIter, Flatten, FlattenIter};
pub use fold::{Fold, FoldWith, TryFold, TryFoldWith};
pub use grain::{MaxLen, MinLen};
pub use interleave::{Interleave, InterleaveShortest};
pub use intersperse::Intersperse;
pub(super) use map::copy;
pub use map::{Cloned, Copied, Inspect, Map, MapInit, MapWith, Update};
pub use panic_fuse::PanicFuse;
pub use select::{Rev, Skip, StepBy, Take};
pub(crate) use until::until;
pub use until::{TakeAny, TakeAnyWhile, WhileSome};
pub(super) use until::{UntilFailure, keep_if};
pub use zip::{Enumerate, Zip, ZipEq};
