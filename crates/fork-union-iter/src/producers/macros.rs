//! The trait impls that all sources repeat. Generic parameters go in square brackets.

/// Implements `ParallelIterator` from a `drive` expression and, if the source splits its consumer
/// only by index, a `len`. One with a `len` can also offer `fold_inline`.
macro_rules! unindexed {
    (impl[$($generics:tt)*] $source:ty => $item:ty {
        $(len: |$borrowed:pat_param| $len:expr,)?
        drive: |$this:pat_param, $consumer:ident| $drive:expr,
        $(fold_inline: |$folded:pat_param, $folder:ident| $fold:expr,)?
    }) => {
        impl<$($generics)*> $crate::iter::ParallelIterator for $source {
            type Item = $item;

            #[inline]
            fn drive_unindexed<C>(self, $consumer: C) -> C::Result
            where
                C: $crate::iter::plumbing::UnindexedConsumer<Self::Item>,
            {
                let $this = self;
                $drive
            }

            $(const HAS_LEN: bool = true;

            #[inline]
            fn opt_len(&self) -> Option<usize> {
                let $borrowed = self;
                Some($len)
            })?

            $(const FOLDS_INLINE: bool = true;

            #[inline]
            fn fold_inline<G: $crate::iter::plumbing::Folder<Self::Item>>(self, $folder: G) -> G {
                let $folded = self;
                $fold
            })?
        }
    };
}

/// Implements both iterator traits from a `len` and either a `producer` or a `with_producer`.
/// A newtype around another source needs neither.
macro_rules! indexed {
    (impl[$($generics:tt)*] $source:ty => $item:ty, like its field) => {
        $crate::producers::indexed! {
            impl[$($generics)*] $source => $item {
                len: |source| source.0.len(),
                with_producer: |source, callback| source.0.with_producer(callback),
            }
        }
    };
    (impl[$($generics:tt)*] $source:ty => $item:ty {
        len: |$borrowed:pat_param| $len:expr,
        producer: |$this:pat_param| $producer:expr,
    }) => {
        impl<$($generics)*> $source {
            // Closures written inside `with_producer` would carry the callback's type in their
            // own, and type names would grow exponentially along a chain of zips.
            #[inline]
            fn into_producer(self) -> impl $crate::iter::plumbing::Producer<Item = $item> {
                let $this = self;
                $producer
            }
        }

        $crate::producers::indexed! {
            impl[$($generics)*] $source => $item {
                len: |$borrowed| $len,
                with_producer: |source, callback| callback.callback(source.into_producer()),
            }
        }
    };
    (impl[$($generics:tt)*] $source:ty => $item:ty {
        len: |$borrowed:pat_param| $len:expr,
        with_producer: |$this:pat_param, $callback:ident| $with_producer:expr,
    }) => {
        $crate::producers::unindexed! {
            impl[$($generics)*] $source => $item {
                len: |source| $crate::iter::IndexedParallelIterator::len(source),
                drive: |source, consumer| $crate::iter::plumbing::bridge(source, consumer),
                fold_inline: |source, folder| $crate::iter::fold_producer(source, folder),
            }
        }

        impl<$($generics)*> $crate::iter::IndexedParallelIterator for $source {
            #[inline]
            fn len(&self) -> usize {
                let $borrowed = self;
                $len
            }

            #[inline]
            fn drive<C: $crate::iter::plumbing::Consumer<Self::Item>>(self, consumer: C) -> C::Result {
                $crate::iter::plumbing::bridge(self, consumer)
            }

            #[inline]
            fn with_producer<CB>(self, $callback: CB) -> CB::Output
            where
                CB: $crate::iter::plumbing::ProducerCallback<Self::Item>,
            {
                let $this = self;
                $with_producer
            }
        }
    };
}

/// Implements `IntoParallelIterator` from an expression that makes the source.
macro_rules! into_parallel {
    ($(impl[$($generics:tt)*] $collection:ty => $source:ty: |$this:ident| $convert:expr;)*) => {$(
        impl<$($generics)*> $crate::iter::IntoParallelIterator for $collection {
            type Item = <$source as $crate::iter::ParallelIterator>::Item;
            type Iter = $source;

            #[inline]
            fn into_par_iter(self) -> Self::Iter {
                let $this = self;
                $convert
            }
        }
    )*};
}

/// Implements `Clone` without the bound on every parameter that `derive` would add.
macro_rules! clone_fields {
    ($(impl[$($generics:tt)*] $source:ty { $($field:tt),* })*) => {$(
        impl<$($generics)*> Clone for $source {
            fn clone(&self) -> Self {
                Self { $($field: Clone::clone(&self.$field)),* }
            }
        }
    )*};
}

/// Implements `Debug` for a source that also holds something unprintable, such as a closure.
macro_rules! debug_fields {
    ($(impl[$($generics:tt)*] $name:ident[$($arguments:tt)*] { $($field:ident),* })*) => {$(
        impl<$($generics)*> std::fmt::Debug for $name<$($arguments)*> {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.debug_struct(stringify!($name))$(.field(stringify!($field), &self.$field))*.finish()
            }
        }
    )*};
}

pub(crate) use {clone_fields, debug_fields, indexed, into_parallel, unindexed};
