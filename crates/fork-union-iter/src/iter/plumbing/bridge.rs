//! One-thread scaffolding that the iterators build against until the pool is connected.
#![allow(missing_docs)]

use super::*;
use crate::iter::IndexedParallelIterator;

pub fn bridge<I: IndexedParallelIterator, C: Consumer<I::Item>>(
    par_iter: I,
    consumer: C,
) -> C::Result {
    struct Bridge<C>(usize, C);
    impl<T, C: Consumer<T>> ProducerCallback<T> for Bridge<C> {
        type Output = C::Result;
        fn callback<P: Producer<Item = T>>(self, producer: P) -> C::Result {
            bridge_producer_consumer(self.0, producer, self.1)
        }
    }
    let len = par_iter.len();
    par_iter.with_producer(Bridge(len, consumer))
}

pub fn bridge_producer_consumer<P: Producer, C: Consumer<P::Item>>(
    len: usize,
    producer: P,
    consumer: C,
) -> C::Result {
    fn halve<P: Producer, C: Consumer<P::Item>>(
        len: usize,
        depth: u32,
        producer: P,
        consumer: C,
    ) -> C::Result {
        if consumer.full() {
            return consumer.into_folder().complete();
        }
        if len / 2 < producer.min_len().max(1) || (depth >= 3 && len <= producer.max_len()) {
            return producer.fold_with(consumer.into_folder()).complete();
        }
        let (front, back) = producer.split_at(len / 2);
        let (left, right, reducer) = consumer.split_at(len / 2);
        reducer.reduce(
            halve(len / 2, depth + 1, front, left),
            halve(len - len / 2, depth + 1, back, right),
        )
    }
    halve(len, 0, producer, consumer)
}

pub fn bridge_unindexed<P: UnindexedProducer, C: UnindexedConsumer<P::Item>>(
    producer: P,
    consumer: C,
) -> C::Result {
    match producer.split() {
        (whole, None) => whole.fold_with(consumer.into_folder()).complete(),
        (front, Some(back)) => {
            let (reducer, left) = (consumer.to_reducer(), consumer.split_off_left());
            reducer.reduce(
                front.fold_with(left.into_folder()).complete(),
                back.fold_with(consumer.into_folder()).complete(),
            )
        }
    }
}
