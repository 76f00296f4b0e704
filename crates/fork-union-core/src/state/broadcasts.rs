//! The pool's broadcasts: one numbered list that every seat follows, so that two broadcasts with
//! barriers cannot wait for each other.
//!
//! A notice lives until every seat has run it. So a seat may follow pointers to any notice that it
//! has yet to run, and to no other.
//!
//! # Memory orderings
//! `latest` and `posted` release a notice, and all earlier ones through the lock, to the seats.

use std::ptr::{self, NonNull};
use std::sync::Arc;

use crossbeam_utils::CachePadded;

use super::latch::{Group, Member};
use crate::sys::sync::{
    AcqRel, Acquire, AtomicPtr, AtomicU64, AtomicUsize, Mutex, Relaxed, Release,
};
use crate::sys::trace::Origin;

/// How many seats count down one word. Larger pools have a word for each cluster of this many.
const CLUSTER: usize = 16;

pub(crate) type Body<'a> = dyn Fn(usize) + Sync + 'a;

pub(crate) struct Notice {
    body: NonNull<Body<'static>>,
    /// Owns `body`, if the poster does not wait. The notice is then in an `Arc`, with a count for
    /// each [report](Self::reports).
    keeper: Option<Arc<dyn Send + Sync>>,
    /// `None` if it is detached.
    group: Option<NonNull<Group>>,
    /// Whether it must run on the seats' own threads.
    pub(crate) is_for_own_threads: bool,
    origin: Origin,
    seats: usize,
    clusters: Box<[CachePadded<AtomicUsize>]>,
    number: AtomicU64,
    previous: AtomicPtr<Notice>,
    /// Filled in by seats that have fallen behind, so that they walk the list only once.
    next: AtomicPtr<Notice>,
}

// SAFETY: the body and the group are `Sync`, and an owned body is `Send`.
unsafe impl Send for Notice {}
// SAFETY: as for `Send`.
unsafe impl Sync for Notice {}

impl Notice {
    /// How many counts a broadcast has in its group.
    pub(crate) fn reports(seats: usize) -> usize {
        if seats <= CLUSTER { seats } else { seats.div_ceil(CLUSTER) }
    }

    /// It uses `body` and `group` only once it is posted.
    #[inline]
    pub(crate) fn new(
        body: &Body<'_>,
        group: Option<NonNull<Group>>,
        is_for_own_threads: bool,
        seats: usize,
    ) -> Self {
        let starts = (0..if seats <= CLUSTER { 0 } else { seats }).step_by(CLUSTER);
        let count = |start| CachePadded::new(AtomicUsize::new(CLUSTER.min(seats - start)));
        Self {
            // SAFETY: only the lifetime changes, and whoever posts the notice answers for that.
            body: unsafe {
                std::mem::transmute::<NonNull<Body<'_>>, NonNull<Body<'static>>>(body.into())
            },
            keeper: None,
            group,
            is_for_own_threads,
            origin: Origin::here(),
            seats,
            clusters: starts.map(count).collect(),
            number: AtomicU64::new(0),
            previous: AtomicPtr::new(ptr::null_mut()),
            next: AtomicPtr::new(ptr::null_mut()),
        }
    }

    /// A notice on the heap that owns `body`, and frees itself when every seat has run it.
    ///
    /// # Safety
    /// It is posted, and what `body` borrows outlives its reports.
    pub(crate) unsafe fn owning<'a>(
        body: impl Fn(usize) + Send + Sync + 'a,
        group: Option<NonNull<Group>>,
        seats: usize,
    ) -> NonNull<Self> {
        let body = Arc::new(body);
        let notice = Self::new(&*body, group, true, seats);
        // SAFETY: only the lifetime changes, and the body is dropped before the last report.
        let keeper =
            unsafe { std::mem::transmute::<Arc<dyn Send + Sync + 'a>, Arc<dyn Send + Sync>>(body) };
        let notice = Arc::new(Self { keeper: Some(keeper), ..notice });
        (1..Self::reports(seats)).for_each(|_| std::mem::forget(Arc::clone(&notice)));
        NonNull::new(Arc::into_raw(notice).cast_mut()).expect("an `Arc` is not null")
    }
}

/// How far one seat has come. Only its occupant writes here; others read `taken` to see whom to wake.
#[derive(Default)]
pub(crate) struct Cursor {
    taken: AtomicU64,
    upcoming: AtomicPtr<Notice>,
}

#[derive(Default)]
struct Head {
    posted: AtomicU64,
    latest: AtomicPtr<Notice>,
    /// The number of the latest that was posted inside `isolate`. Relaxed: `posted` releases it.
    latest_isolated: AtomicU64,
}

#[derive(Default)]
pub(crate) struct Broadcasts {
    head: CachePadded<Head>,
    /// How many have been posted.
    posting: CachePadded<Mutex<(u64, AtomicPtr<Notice>)>>,
}

impl Broadcasts {
    /// # Safety
    /// The notice is for this pool's seats and posted once. It, its body and its group stay alive
    /// until all its reports are in, and the group has a count for each.
    pub(crate) unsafe fn post(&self, pointer: NonNull<Notice>, is_isolated: bool) {
        // SAFETY: no seat can have run it yet.
        let notice = unsafe { pointer.as_ref() };
        let (count, latest) = &mut *self.posting.lock();
        *count += 1;
        notice.number.store(*count, Relaxed);
        notice.previous.store(latest.load(Relaxed), Relaxed);
        latest.store(pointer.as_ptr(), Relaxed);
        if is_isolated {
            self.head.latest_isolated.store(*count, Relaxed);
        }
        self.head.latest.store(pointer.as_ptr(), Release);
        self.head.posted.store(*count, Release);
    }

    #[inline]
    pub(crate) fn has_next(&self, cursor: &Cursor) -> bool {
        self.head.posted.load(Acquire) > cursor.taken.load(Relaxed)
    }

    /// Whether the seat has yet to run one that was posted inside `isolate`.
    pub(crate) fn has_isolated(&self, cursor: &Cursor) -> bool {
        self.head.latest_isolated.load(Relaxed) > cursor.taken.load(Relaxed)
    }

    /// # Safety
    /// The caller occupies the seat of `cursor`, which is seat `index` of this pool.
    pub(crate) unsafe fn take_next(&self, cursor: &Cursor, index: usize) -> Option<Turn> {
        self.has_next(cursor).then_some(())?;
        let number = cursor.taken.load(Relaxed) + 1;
        let known = NonNull::new(cursor.upcoming.load(Relaxed));
        let mut pointer = known.or_else(|| NonNull::new(self.head.latest.load(Acquire)))?;
        loop {
            // SAFETY: its number is at least `number`, so this seat has yet to run it.
            let notice = unsafe { pointer.as_ref() };
            if notice.number.load(Relaxed) == number {
                // Acquire pairs with the store below, made by a seat that had acquired the later notice.
                cursor.upcoming.store(notice.next.load(Acquire), Relaxed);
                cursor.taken.store(number, Relaxed);
                return Some(Turn { notice: pointer, index, is_isolated: false });
            }
            let later =
                std::mem::replace(&mut pointer, NonNull::new(notice.previous.load(Relaxed))?);
            // SAFETY: this one's number is still at least `number`.
            unsafe { pointer.as_ref() }.next.store(later.as_ptr(), Release);
        }
    }
}

/// One seat's part in a broadcast, which keeps the notice alive.
#[must_use]
pub(crate) struct Turn {
    notice: NonNull<Notice>,
    index: usize,
    /// Whether a thread inside `isolate` has passed it to a deputy, which it must then wait for.
    pub(crate) is_isolated: bool,
}

// SAFETY: it stands for a `&Notice`, which is `Sync`.
unsafe impl Send for Turn {}

/// The end of a turn that was the last of its cluster.
pub(crate) struct Report {
    /// `None` if the broadcast is detached.
    pub(crate) member: Option<Member>,
    /// Holds the body, whose destructor may panic, and must be dropped before the member finishes.
    pub(crate) keeper: Option<Arc<Notice>>,
}

impl Turn {
    pub(crate) fn notice(&self) -> &Notice {
        // SAFETY: this turn has not ended.
        unsafe { self.notice.as_ref() }
    }

    pub(crate) fn group(&self) -> Option<&Group> {
        // SAFETY: the group waits for this turn.
        self.notice().group.map(|group| unsafe { group.as_ref() })
    }

    pub(crate) fn run(&self) {
        // SAFETY: the body outlives every turn.
        let body = unsafe { self.notice().body.as_ref() };
        self.notice().origin.resume(|| body(self.index));
    }

    pub(crate) fn end(self) -> Option<Report> {
        let Notice { clusters, group, keeper, seats, .. } = self.notice();
        // AcqRel passes each seat's results on to the last of its cluster.
        if *seats > CLUSTER && clusters[self.index / CLUSTER].fetch_sub(1, AcqRel) > 1 {
            return None;
        }
        // SAFETY: the group has a count for each report.
        let member = group.map(|group| unsafe { Member::new(group) });
        // SAFETY: a notice that owns its body has an `Arc` count for each report.
        let keeper = keeper.is_some().then(|| unsafe { Arc::from_raw(self.notice.as_ptr()) });
        Some(Report { member, keeper })
    }
}
