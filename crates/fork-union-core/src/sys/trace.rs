//! Carrying the caller's `tracing` span to the thread that runs its work. Without that feature it is nothing.

/// Where some work was started.
pub(crate) struct Origin {
    #[cfg(feature = "tracing")]
    context: (tracing::Span, tracing::Dispatch),
}

impl Origin {
    #[inline(always)]
    pub(crate) fn here() -> Self {
        Self {
            #[cfg(feature = "tracing")]
            context: (tracing::Span::current(), tracing::dispatcher::get_default(Clone::clone)),
        }
    }

    /// Runs `body` in the span, and under the subscriber, of that place.
    #[inline(always)]
    pub(crate) fn resume<R>(&self, body: impl FnOnce() -> R) -> R {
        #[cfg(feature = "tracing")]
        return tracing::dispatcher::with_default(&self.context.1, || {
            self.context.0.in_scope(body)
        });
        #[cfg(not(feature = "tracing"))]
        body()
    }
}

/// `body`, to be run wherever as if it were run here.
#[inline(always)]
pub(crate) fn carry<A, R>(body: impl FnOnce(A) -> R) -> impl FnOnce(A) -> R {
    let origin = Origin::here();
    move |argument| origin.resume(|| body(argument))
}
