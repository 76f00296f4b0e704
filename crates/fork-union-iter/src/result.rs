//! A `Result` as a parallel iterator of its `Ok` value, or of nothing.

use crate::producers::single::optional_sources;

optional_sources!(Result<T, E>, "`Ok` value", Result::ok);
