//! An `Option` as a parallel iterator of one item or none.

use crate::producers::single::optional_sources;

optional_sources!(Option<T>, "`Some` value", std::convert::identity);
