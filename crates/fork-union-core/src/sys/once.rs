//! Passing a `FnOnce` to code that is compiled once.

/// A call whose type is erased. Unlike `dyn FnMut`, its table holds no second copy of the closure.
pub(crate) trait Call<A> {
    /// Does nothing after the first time.
    fn call(&mut self, argument: &A);
}

/// A closure, and then its result if it returned.
pub(crate) struct Once<F, R> {
    body: Option<F>,
    pub(crate) result: Option<R>,
}

impl<F, R> Once<F, R> {
    #[inline(always)]
    pub(crate) fn new(body: F) -> Self {
        Self { body: Some(body), result: None }
    }
}

impl<A, F: FnOnce(&A) -> R, R> Call<A> for Once<F, R> {
    fn call(&mut self, argument: &A) {
        if let Some(body) = self.body.take() {
            // There is no earlier result, and forgetting spares the code that would drop one.
            std::mem::forget(self.result.replace(body(argument)));
        }
    }
}
