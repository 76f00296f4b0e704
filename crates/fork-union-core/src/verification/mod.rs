//! The loom models, which `docs/testing.md` describes.

mod models;
