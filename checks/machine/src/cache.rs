//! Which cores have each cache line, and how long it takes to get one.

use crate::kernel::{self, Machine};

pub(crate) const LINE: usize = 64;
pub(crate) const MOST_CORES: usize = 512;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Access {
    /// The thread waits for the line.
    Load,
    /// A load that only the next fence waits for.
    Prefetch,
    /// It goes to the store buffer, which only the next fence waits for.
    Store,
    /// A read-modify-write: a store between two fences.
    Update,
}

/// No core has it at first.
#[derive(Default)]
pub(crate) struct Line {
    cores: [u64; MOST_CORES / 64],
    sockets: u64,
    holders: u32,
    /// When its next transfer can begin.
    free_at: u64,
}

impl Line {
    fn is_in(&self, core: usize) -> bool {
        self.cores[core / 64] >> (core % 64) & 1 == 1
    }

    fn add(&mut self, core: usize, socket: u64) {
        self.cores[core / 64] |= 1 << (core % 64);
        self.sockets |= socket;
        self.holders += 1;
    }

    fn move_to(&mut self, core: usize, socket: u64) {
        *self = Self { free_at: self.free_at, ..Self::default() };
        self.add(core, socket);
    }
}

impl Machine {
    /// Charges the running thread for an access, unless that needs a transfer and it is not yet this
    /// thread's turn to queue for one.
    fn try_access(&mut self, address: usize, access: Access) -> bool {
        let (costs, lead) = (self.setup.costs, self.lead());
        let (thread, line) =
            (&mut self.threads[self.running], self.lines.entry(address / LINE).or_default());
        let writes = matches!(access, Access::Store | Access::Update);
        let is_hit = line.is_in(thread.core) && (!writes || line.holders == 1);
        // Nothing that another thread has yet to do could reach this one in less than a transfer.
        if lead > if is_hit { costs.near } else { 0 } {
            return false;
        }
        thread.clock += costs.hit;
        let mut done = thread.clock;
        if !is_hit {
            let socket = 1 << (thread.core / costs.socket);
            // A read is served by the nearest copy, and a write waits for the furthest.
            let is_far = line.sockets & !socket != 0 && (writes || line.sockets & socket == 0);
            let latency = if is_far { costs.far } else { costs.near };
            let start = done.max(line.free_at);
            done = start + self.random.u64(latency - latency / 8..=latency + latency / 8);
            line.free_at = start + costs.read_gap;
            if writes { line.move_to(thread.core, socket) } else { line.add(thread.core, socket) }
        }
        if access == Access::Load {
            thread.clock = done;
        } else {
            thread.settled_at = thread.settled_at.max(done);
        }
        if writes {
            // Stores become visible in order.
            line.free_at = line.free_at.max(thread.settled_at);
        }
        if access == Access::Update {
            thread.fence(&costs);
        }
        true
    }
}

/// Charges for an access to `place`, which the caller then makes at once.
pub(crate) fn access<T>(place: *const T, access: Access) {
    while !kernel::with(|machine| machine.try_access(place.addr(), access)) {
        kernel::suspend();
    }
}

/// Gives the running thread a line for nothing. The model cannot see where a value is made, but
/// whoever drops one usually makes the next in its place.
pub(crate) fn reclaim<T>(place: *const T) {
    kernel::with(|machine| {
        let core = machine.threads[machine.running].core;
        let line = machine.lines.entry(place.addr() / LINE).or_default();
        line.move_to(core, 1 << (core / machine.setup.costs.socket));
    });
}

/// Charges for reading plain data. Such reads overlap, and the next fence waits for them.
pub fn prefetch<T>(place: &T) {
    access(place, Access::Prefetch);
}

/// Charges for writing plain data.
pub fn write<T>(place: &T) {
    access(place, Access::Store);
}
