//! Where a piece's private state comes from.

/// Travels with a piece as it splits, and turns into state on the thread that runs it. So a seed
/// need not be `Sync`, and the state need not even be `Send`.
pub(crate) trait Seed: Clone + Send {
    type State;

    /// Whether the user can tell, or pays for, how many pieces there are.
    const HAS_STATE: bool = true;

    fn grow(self) -> Self::State;
}

impl Seed for () {
    type State = ();
    const HAS_STATE: bool = false;

    #[inline]
    fn grow(self) {}
}

/// The seed of the `*_with` methods: each piece gets a clone of the value.
#[derive(Clone)]
pub(crate) struct With<T>(pub(crate) T);

impl<T: Clone + Send> Seed for With<T> {
    type State = T;

    fn grow(self) -> T {
        self.0
    }
}

/// The seed of the `*_init` methods and `fold`: each piece calls the function.
pub(crate) struct Init<'a, F>(pub(crate) &'a F);

impl<F> Clone for Init<'_, F> {
    fn clone(&self) -> Self {
        Self(self.0)
    }
}

impl<T, F: Fn() -> T + Sync> Seed for Init<'_, F> {
    type State = T;

    fn grow(self) -> T {
        (self.0)()
    }
}
