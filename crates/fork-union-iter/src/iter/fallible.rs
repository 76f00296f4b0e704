//! A stand-in for the unstable `std::ops::Try`.

use std::ops::ControlFlow::{self, Break, Continue};
use std::task::Poll;

/// A value that is either a success or a reason to stop: `Option`, `Result`, `ControlFlow`, or a
/// `Poll` of a result. Other crates cannot name or implement it.
pub trait Try {
    /// What a success holds.
    type Output;

    /// What a reason to stop holds.
    type Residual;

    /// Wraps a success.
    fn from_output(output: Self::Output) -> Self;

    /// Wraps a reason to stop.
    fn from_residual(residual: Self::Residual) -> Self;

    /// Tells the two apart.
    fn branch(self) -> ControlFlow<Self::Residual, Self::Output>;
}

macro_rules! impl_try {
    (
        [$($param:ident),+] $type:ty: $output:ty, $residual:ty;
        from_output: $from_output:expr, from_residual: $from_residual:expr,
        branch: $($pattern:pat => $flow:expr),+
    ) => {
        impl<$($param),+> Try for $type {
            type Output = $output;
            type Residual = $residual;

            fn from_output(output: $output) -> Self {
                $from_output(output)
            }

            fn from_residual(residual: $residual) -> Self {
                $from_residual(residual)
            }

            fn branch(self) -> ControlFlow<$residual, $output> {
                match self {
                    $($pattern => $flow),+
                }
            }
        }
    };
}

impl_try! {
    [T] Option<T>: T, ();
    from_output: Some, from_residual: |()| None,
    branch: Some(value) => Continue(value), None => Break(())
}

impl_try! {
    [T, E] Result<T, E>: T, E;
    from_output: Ok, from_residual: Err,
    branch: Ok(value) => Continue(value), Err(error) => Break(error)
}

impl_try! {
    [B, C] ControlFlow<B, C>: C, B;
    from_output: Continue, from_residual: Break,
    branch: flow => flow
}

impl_try! {
    [T, E] Poll<Result<T, E>>: Poll<T>, E;
    from_output: |poll: Poll<T>| poll.map(Ok), from_residual: |error| Poll::Ready(Err(error)),
    branch:
        Poll::Ready(result) => result.map(Poll::Ready).branch(),
        Poll::Pending => Continue(Poll::Pending)
}

impl_try! {
    [T, E] Poll<Option<Result<T, E>>>: Poll<Option<T>>, E;
    from_output: |poll: Poll<Option<T>>| poll.map(|next| next.map(Ok)),
    from_residual: |error| Poll::Ready(Some(Err(error))),
    branch:
        Poll::Ready(next) => next.transpose().map(Poll::Ready).branch(),
        Poll::Pending => Continue(Poll::Pending)
}
