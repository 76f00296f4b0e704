//! What the machine charges.

/// All times are in nanoseconds.
#[derive(Clone, Copy, Debug)]
pub struct Costs {
    /// An access to a line that the core has, and the instructions around it.
    pub hit: u64,
    /// What a read-modify-write or a fence adds. Both also wait for the core's earlier stores.
    pub locked: u64,
    /// Fetching a line, or taking it from other cores, within a socket.
    pub near: u64,
    /// The same across sockets.
    pub far: u64,
    /// How long a read keeps the next transfer of its line waiting. A write does until it is done.
    pub read_gap: u64,
    /// How many cores share a socket.
    pub socket: usize,
    /// A spin-loop hint.
    pub pause: u64,
    /// Reading the clock.
    pub clock: u64,
    /// A `sched_yield` that finds no other thread.
    pub yield_now: u64,
    /// What a wake-up costs the waker.
    pub wake: u64,
    /// From the start of a wake-up until the sleeper runs.
    pub wake_delay: u64,
    /// A process-wide barrier. They take turns.
    pub barrier: u64,
    /// What each running core loses to a barrier.
    pub interrupt: u64,
}

impl Costs {
    /// A large server. `docs/scaling.md` says where each figure comes from.
    pub const SERVER: Self = Self {
        hit: 1,
        locked: 8,
        near: 45,
        far: 170,
        read_gap: 5,
        socket: 96,
        pause: 35,
        clock: 14,
        yield_now: 600,
        wake: 20_000,
        wake_delay: 80_000,
        barrier: 14_000,
        interrupt: 7_000,
    };
}
