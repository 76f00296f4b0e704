//! Adapters that run a source as a sequence of parallel blocks.

use crate::iter::engine::adapter;
use crate::iter::plumbing::{
    Producer, ProducerCallback, UnindexedConsumer, appended, bridge_producer_consumer,
};
use crate::iter::{IndexedParallelIterator, ParallelIterator};
use crate::runtime::current_num_threads;

adapter! {
    /// The iterator of [`IndexedParallelIterator::by_exponential_blocks`].
    ExponentialBlocks<I> { base: I }
}

impl<I: IndexedParallelIterator> ParallelIterator for ExponentialBlocks<I> {
    type Item = I::Item;

    fn drive_unindexed<C: UnindexedConsumer<I::Item>>(self, consumer: C) -> C::Result {
        let (len, size) = (self.base.len(), current_num_threads());
        self.base.with_producer(Blocks { len, size, growth: 2, consumer })
    }
}

adapter! {
    /// The iterator of [`IndexedParallelIterator::by_uniform_blocks`].
    UniformBlocks<I> { base: I, block_size: usize }
}

impl<I: IndexedParallelIterator> ParallelIterator for UniformBlocks<I> {
    type Item = I::Item;

    fn drive_unindexed<C: UnindexedConsumer<I::Item>>(self, consumer: C) -> C::Result {
        let (len, size) = (self.base.len(), self.block_size);
        self.base.with_producer(Blocks { len, size, growth: 1, consumer })
    }
}

struct Blocks<C> {
    len: usize,
    size: usize,
    growth: usize,
    consumer: C,
}

impl<T, C: UnindexedConsumer<T>> ProducerCallback<T> for Blocks<C> {
    type Output = C::Result;

    fn callback<P: Producer<Item = T>>(self, mut producer: P) -> C::Result {
        let Self { mut len, mut size, growth, mut consumer } = self;
        let mut earlier = None;
        loop {
            let block_len = size.min(len);
            let (block, receiver);
            (block, producer) = producer.split_at(block_len);
            (receiver, consumer, _) = consumer.split_at(block_len);
            let result = bridge_producer_consumer(block_len, block, receiver);
            let result = appended(earlier, result, &consumer);
            len -= block_len;
            if len == 0 || consumer.full() {
                return result;
            }
            earlier = Some(result);
            size = size.saturating_mul(growth);
        }
    }
}
