//! What is known about a chain's length before it runs.

/// A promise that an iterator splits its consumer only by index, over `max` indices, and yields at
/// most one item for each.
#[derive(Clone, Copy, Debug)]
pub struct LenBound {
    pub(crate) max: usize,
    /// Whether a run that succeeds yields all `max` items.
    pub(crate) is_tight: bool,
}

/// How many items an adapter yields for each one that it takes.
#[derive(Clone, Copy)]
pub(crate) enum Yield {
    One,
    OneUnlessFailing,
    AtMostOne,
    Any,
}

impl Yield {
    pub(crate) const fn keeps_len(self) -> bool {
        matches!(self, Self::One)
    }

    #[inline]
    pub(crate) fn len(self, base: Option<usize>) -> Option<usize> {
        base.filter(|_| self.keeps_len())
    }

    #[inline]
    pub(crate) fn bound(self, base: Option<LenBound>) -> Option<LenBound> {
        match self {
            Self::One | Self::OneUnlessFailing => base,
            Self::AtMostOne => Some(LenBound { is_tight: false, ..base? }),
            Self::Any => None,
        }
    }
}
