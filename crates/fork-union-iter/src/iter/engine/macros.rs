//! The parts of an adapter that only repeat its name.

/// Declares an adapter's public type, with `Clone` and `Debug`. Fields after the
/// semicolon hold closures, which `Debug` leaves out.
macro_rules! adapter {
    (
        $(#[$doc:meta])*
        $name:ident<$($param:ident),+> {
            $($shown:ident: $shown_type:ty),+ $(; $($hidden:ident: $hidden_type:ty),+)?
        }
    ) => {
        $(#[$doc])*
        #[must_use = "a parallel iterator does nothing until it is consumed"]
        #[derive(Clone)]
        pub struct $name<$($param),+> {
            $(pub(in crate::iter) $shown: $shown_type,)+
            $($(pub(in crate::iter) $hidden: $hidden_type,)+)?
        }

        impl<$($param),+> std::fmt::Debug for $name<$($param),+>
        where
            $($shown_type: std::fmt::Debug,)+
        {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.debug_struct(stringify!($name))
                    $(.field(stringify!($shown), &self.$shown))+
                    .finish()
            }
        }
    };
}

/// The body of a `ParallelIterator` impl for an adapter that puts a stage, and optionally a seed,
/// after its field `base: I`. The first argument names a [`Yield`](super::Yield).
macro_rules! through_stage {
    ($yield:ident, |$this:ident| $stage:expr) => {
        $crate::iter::engine::through_stage!($yield, |$this| $stage, ());
    };
    ($yield:ident, |$this:ident| $stage:expr, $seed:expr) => {
        const FOLDS_INLINE: bool = I::FOLDS_INLINE;
        const HAS_LEN: bool = I::HAS_LEN && $crate::iter::engine::Yield::$yield.keeps_len();

        #[inline]
        fn drive_unindexed<C>(self, next: C) -> C::Result
        where
            C: $crate::iter::plumbing::UnindexedConsumer<Self::Item>,
        {
            let $this = self;
            let consumer =
                $crate::iter::engine::StageConsumer { stage: &$stage, seed: $seed, next };
            $this.base.drive_unindexed(consumer)
        }

        fn opt_len(&self) -> Option<usize> {
            $crate::iter::engine::Yield::$yield.len(self.base.opt_len())
        }

        fn len_bound(&self) -> Option<$crate::iter::engine::LenBound> {
            $crate::iter::engine::Yield::$yield.bound(self.base.len_bound())
        }

        fn fold_inline<G: $crate::iter::plumbing::Folder<Self::Item>>(self, next: G) -> G {
            let $this = self;
            let (stage, state) = (&$stage, $crate::iter::engine::Seed::grow($seed));
            let folder = $crate::iter::engine::StageFolder { stage, state, next };
            let folder = $this.base.fold_inline(folder);
            $crate::iter::engine::Stage::<I::Item, _>::finish(stage, folder.state, folder.next)
        }
    };
}

/// The body of a `ParallelIterator` impl for an indexed adapter that runs through its producer.
/// The arguments are the types of its bases.
macro_rules! through_producer {
    ($($base:ident),+) => {
        const FOLDS_INLINE: bool = $($base::FOLDS_INLINE)&&+;
        const HAS_LEN: bool = true;

        #[inline]
        fn drive_unindexed<C>(self, consumer: C) -> C::Result
        where
            C: $crate::iter::plumbing::UnindexedConsumer<Self::Item>,
        {
            $crate::iter::plumbing::bridge(self, consumer)
        }

        fn opt_len(&self) -> Option<usize> {
            Some(self.len())
        }

        fn fold_inline<G: $crate::iter::plumbing::Folder<Self::Item>>(self, folder: G) -> G {
            $crate::iter::engine::fold_producer(self, folder)
        }
    };
}

/// The `drive` method of an indexed adapter that runs through its producer.
macro_rules! driven_by_bridge {
    () => {
        #[inline]
        fn drive<C: $crate::iter::plumbing::Consumer<Self::Item>>(self, consumer: C) -> C::Result {
            $crate::iter::plumbing::bridge(self, consumer)
        }
    };
}

/// The part of a `Producer` impl that passes on how its bases may be split.
macro_rules! splits_like {
    ($($field:ident: $base:ident),+) => {
        const HAS_STATE: bool = $($base::HAS_STATE)||+;

        fn min_len(&self) -> usize {
            usize::MIN$(.max(self.$field.min_len()))+
        }

        fn max_len(&self) -> usize {
            usize::MAX$(.min(self.$field.max_len()))+
        }
    };
}

pub(crate) use {adapter, driven_by_bridge, splits_like, through_producer, through_stage};
