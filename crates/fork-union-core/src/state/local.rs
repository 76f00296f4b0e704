//! A thread's own stack of frames, and its parker.
//!
//! Other threads may touch both after their owner has moved on, so they are never freed. A thread
//! that exits leaves them to the next one.

use std::cell::Cell;
use std::sync::Mutex;

use super::frame::{Child, Frame, Node};
use crate::sys::park::Parker;
use crate::sys::sync::per_thread;

#[derive(Default)]
struct Record {
    /// Only its `next` is used.
    base: Node,
    parker: Parker,
}

/// Enough frames that few programs allocate more after their first loop.
const NODES_AT_A_TIME: usize = if cfg!(loom) { 1 } else { 8 };

static UNUSED: Mutex<Vec<&'static Record>> = Mutex::new(Vec::new());

struct Local {
    frame: Cell<Frame>,
    /// The innermost node that this thread is using.
    last_node: Cell<Option<&'static Node>>,
    record: Cell<Option<&'static Record>>,
    /// Whether `RELEASE_AT_EXIT` is gone, so that the outermost frame must release the record.
    is_exiting: Cell<bool>,
}

per_thread! {
    static LOCAL: Local = Local {
        frame: Cell::new(Frame::ROOT),
        last_node: Cell::new(None),
        record: Cell::new(None),
        is_exiting: Cell::new(false),
    };
}

struct ReleaseAtExit;

impl Drop for ReleaseAtExit {
    fn drop(&mut self) {
        _ = LOCAL.try_with(Local::release);
    }
}

per_thread! {
    static RELEASE_AT_EXIT: ReleaseAtExit = ReleaseAtExit;
}

impl Local {
    #[inline]
    fn record(&self) -> &'static Record {
        self.record.get().unwrap_or_else(|| self.acquire())
    }

    #[cold]
    fn acquire(&self) -> &'static Record {
        // A forked child may have inherited the lock held, so nobody waits for it.
        let unused = UNUSED.try_lock().ok().and_then(|mut unused| unused.pop());
        let record = unused.unwrap_or_else(|| Box::leak(Box::default()));
        self.record.set(Some(record));
        self.is_exiting.set(RELEASE_AT_EXIT.try_with(|_| ()).is_err());
        record
    }

    /// A model's atomics do not outlast one run, so there nothing is reused.
    #[cold]
    fn release(&self) {
        const ATTEMPTS: usize = 1000;
        // A thread can end the process from inside a frame, and its thread-locals are then dropped.
        if self.last_node.get().is_some() {
            return;
        }
        let Some(record) = self.record.take().filter(|_| !cfg!(loom)) else { return };
        for _ in 0..ATTEMPTS {
            match UNUSED.try_lock() {
                Ok(mut unused) => return unused.push(record),
                Err(_) => std::thread::yield_now(),
            }
        }
    }
}

#[cold]
fn grow(last: &'static Node) -> &'static Node {
    let nodes = &*Vec::from_iter((0..NODES_AT_A_TIME).map(|_| Node::default())).leak();
    nodes.iter().zip(&nodes[1..]).for_each(|(node, next)| node.next.set(Some(next)));
    last.next.set(nodes.first());
    &nodes[0]
}

/// The frame of the calling code.
#[inline(always)]
pub(crate) fn frame() -> Frame {
    LOCAL.with(|local| local.frame.get())
}

/// This thread's parker. It stays the same until the thread leaves its outermost frame.
pub(crate) fn parker() -> &'static Parker {
    &LOCAL.with(Local::record).parker
}

/// Keeps a frame current until it is dropped. Guards are dropped in the reverse order of creation.
#[must_use]
pub(crate) struct Entered {
    outer_frame: Frame,
    outer_node: Option<&'static Node>,
}

/// Makes a new frame, and makes it current.
#[inline]
pub(crate) fn enter(child: Child) -> Entered {
    LOCAL.with(|local| {
        let outer_node = local.last_node.get();
        let last = outer_node.unwrap_or_else(|| &local.record().base);
        let node = last.next.get().unwrap_or_else(|| grow(last));
        local.last_node.set(Some(node));
        let outer_frame = local.frame.replace(Frame::write(node, child));
        Entered { outer_frame, outer_node }
    })
}

/// Makes a frame current that its creator keeps in use meanwhile.
#[inline]
pub(crate) fn join(frame: Frame) -> Entered {
    LOCAL.with(|local| Entered {
        outer_frame: local.frame.replace(frame),
        outer_node: local.last_node.get(),
    })
}

impl Drop for Entered {
    #[inline]
    fn drop(&mut self) {
        LOCAL.with(|local| {
            local.frame.set(self.outer_frame);
            local.last_node.set(self.outer_node);
            if local.is_exiting.get() && self.outer_node.is_none() {
                local.release();
            }
        });
    }
}

/// In a forked child, forgets the calls that the parent's thread was in.
pub(crate) fn forget_parent() {
    LOCAL.with(|local| {
        local.frame.set(Frame::ROOT);
        local.last_node.set(None);
        local.record.set(None);
    });
}
