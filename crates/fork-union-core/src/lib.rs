//! A low-latency fork-join thread pool.
