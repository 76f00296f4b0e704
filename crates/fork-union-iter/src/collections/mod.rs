//! Parallel iterators over the collections in [`std::collections`].
//!
//! Only `VecDeque` and `BinaryHeap` can be cut in constant time. The others cost one sequential
//! pass first, so they gain when the work per item outweighs a step of their own iterator.

pub mod binary_heap;
pub mod btree_map;
pub mod btree_set;
pub mod hash_map;
pub mod hash_set;
pub mod linked_list;
pub mod vec_deque;

mod bookmarks;
mod buffer;
