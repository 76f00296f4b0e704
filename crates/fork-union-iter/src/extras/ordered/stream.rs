//! Who pulls and who maps, and when helpers start and end.
//!
//! Every atomic here is `SeqCst`. A helper counts itself out and then looks for work once more,
//! while whoever makes work counts the helpers afterwards, so one of the two starts a new helper.

use std::ops::Range;
use std::panic::{self, AssertUnwindSafe};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::sync::{Mutex, PoisonError};
use std::thread::Result as Outcome;

use crossbeam_utils::CachePadded;
use fork_union_core::clock::Moment;
use fork_union_core::scheduler::Scope;

use super::alarm::{Alarm, spin_until};
use super::window::Window;
use crate::runtime::{
    current_num_threads, current_thread_index, may_run_here, outside_async_runtime,
};

/// The ring is allocated up front, so a window that means "no limit" needs one.
const MAX_WINDOW: usize = 1 << 16;

/// A helper queues itself anew after this long, so that an endless stream keeps no thread for good.
const STINT_NANOS: u64 = 10_000_000;

pub(super) struct Stream<I: Iterator, U, M> {
    source: CachePadded<Source<I>>,
    window: Window<I::Item, U>,
    map: M,
    alarm: Alarm,
    /// Helpers that are queued or running.
    helpers: AtomicUsize,
    max_helpers: usize,
    /// How much room is worth a helper. Above one, a slow consumer starts fewer of them.
    refill: u64,
    /// Whether the calling thread may run the pool's work.
    caller_maps: bool,
    has_ended: AtomicBool,
    is_stopped: AtomicBool,
}

struct Source<I> {
    /// The right to pull. Unlike the lock, it can be read without taking it.
    is_taken: AtomicBool,
    items: Mutex<I>,
}

impl<I: Iterator, U, M> Stream<I, U, M> {
    pub(super) fn new(source: I, window: usize, map: M) -> Self {
        // One more than the items, for the pull that finds the end.
        let needed = source.size_hint().1.map_or(usize::MAX, |most| most.saturating_add(1));
        let (threads, caller_maps) = (current_num_threads(), may_run_here());
        // The consumer may need the only thread, which must not be blocked in the source then.
        let most = if threads == 1 && !caller_maps { 1 } else { MAX_WINDOW };
        let window = window.min(needed).min(most);
        let mappers = threads.min(window);
        Self {
            source: Source { is_taken: false.into(), items: source.into() }.into(),
            window: Window::new(window, mappers),
            map,
            alarm: Alarm::default(),
            helpers: 0.into(),
            max_helpers: mappers - usize::from(caller_maps),
            refill: ((window - mappers) / 4).max(1) as u64,
            caller_maps,
            has_ended: false.into(),
            is_stopped: false.into(),
        }
    }

    /// Lets no further pull or item start.
    pub(super) fn stop(&self) {
        self.is_stopped.store(true, SeqCst);
    }

    /// Raises the first panic among the outcomes that the consumer left behind.
    pub(super) fn resume_unseen_panic(&self) {
        let mut outcomes = self.window.in_flight().filter_map(|at| self.window.take_outcome(at));
        if let Some(payload) = outcomes.find_map(Result::err) {
            panic::resume_unwind(payload);
        }
    }

    fn take_source(&self) -> bool {
        !self.source.is_taken.swap(true, SeqCst)
    }

    fn give_up_source(&self) {
        self.source.is_taken.store(false, SeqCst);
        self.alarm.ring_if(|| self.has_ended.load(SeqCst) || self.window.is_empty());
    }

    fn may_pull(&self) -> bool {
        !self.has_ended.load(SeqCst) && !self.source.is_taken.load(SeqCst)
    }

    fn is_exhausted(&self) -> bool {
        self.has_ended.load(SeqCst) && self.window.is_empty()
    }

    fn wants_help(&self) -> bool {
        let room = self.window.room();
        let wants_refill = room.start + self.refill <= room.end && self.may_pull();
        !self.is_stopped.load(SeqCst) && (wants_refill || self.window.has_unclaimed())
    }
}

impl<I, U, M> Stream<I, U, M>
where
    I: Iterator<Item: Send> + Send,
    U: Send,
    M: Fn(I::Item) -> U + Sync,
{
    /// The consumer's part: gives up the items before `front`, and works or waits for that one.
    pub(super) fn outcome_at<'s>(
        &'s self,
        front: u64,
        bite: &mut Range<u64>,
        scope: &Scope<'s>,
    ) -> Option<Outcome<U>> {
        self.window.release(front);
        loop {
            self.recruit(scope);
            if let Some(outcome) = self.window.take_outcome(front) {
                return Some(outcome);
            }
            if self.is_exhausted() {
                return None;
            }
            // The results may have been sent to one of the pool's threads.
            let maps = self.caller_maps || current_thread_index().is_some();
            if maps && self.map_one(bite) {
                continue;
            }
            let must_pull = || self.window.is_empty() && self.may_pull();
            if must_pull() {
                if (maps || !spin_until(|| !must_pull())) && self.take_source() {
                    if maps {
                        self.map_front(front, scope);
                    } else {
                        self.hand_over_front(front, scope);
                    }
                }
                continue;
            }
            let is_ready = || {
                self.window.is_done(front)
                    || self.is_exhausted()
                    || must_pull()
                    || (maps && self.window.has_unclaimed())
            };
            if !spin_until(is_ready) {
                // A task might block on the results, so none starts here while this pool maps the
                // next. With nothing in flight, the source may be waiting for that very task.
                let is_at_home = scope.scheduler().thread_index().is_some();
                self.alarm.sleep_until(is_at_home && !self.window.is_empty(), is_ready);
            }
        }
    }

    /// For a consumer that has the source. It keeps the item, as it could not pull another while a
    /// helper was on this one.
    fn map_front<'s>(&'s self, front: u64, scope: &Scope<'s>) {
        let mut kept = None;
        let keep = |position, item| match item {
            Ok(item) => {
                kept = Some(item);
                self.window.push_taken(position);
            }
            Err(_) => self.window.push(position, item),
        };
        self.pull(|_| front + 1, keep, scope);
        self.give_up_source();
        if let Some(item) = kept {
            self.recruit(scope);
            self.map_at(front, item);
        }
    }

    /// The same if it may not map. Unlike an invitation, a call finds a thread even if all are
    /// waiting. But a call may run on top of what feeds the source, so it must not be the one to pull.
    fn hand_over_front<'s>(&'s self, front: u64, scope: &Scope<'s>) {
        let push = |position, item| self.window.push(position, item);
        outside_async_runtime(|| self.pull(|_| front + 1, push, scope));
        if !self.window.has_unclaimed() {
            return self.give_up_source();
        }
        scope.scheduler().install(|| {
            // Any earlier, and the thread that this call needs might have blocked in the source.
            self.give_up_source();
            self.recruit(scope);
            let mut bite = 0..0;
            while self.map_one(&mut bite) && !bite.is_empty() {}
        });
    }

    /// Starts a helper, if one is missing and has something to do.
    #[inline]
    fn recruit<'s>(&'s self, scope: &Scope<'s>) {
        let add = |helpers| (helpers < self.max_helpers && self.wants_help()).then(|| helpers + 1);
        if self.helpers.try_update(SeqCst, SeqCst, add).is_ok() {
            scope.invite(|scope| self.help(scope));
        }
    }

    fn help<'s>(&'s self, scope: &Scope<'s>) {
        let (began, mut bite) = (Moment::now(), 0..0);
        while !self.is_stopped.load(SeqCst) {
            if bite.is_empty() {
                if Moment::now().nanos_since(began) > STINT_NANOS {
                    break;
                }
                if self.take_source() {
                    self.pull(
                        |room| if self.caller_maps { room.end } else { room.start + 1 },
                        |position, item| self.window.push(position, item),
                        scope,
                    );
                    self.give_up_source();
                }
                self.recruit(scope);
            }
            if !self.map_one(&mut bite) && !spin_until(|| self.wants_help()) {
                break;
            }
        }
        self.helpers.fetch_sub(1, SeqCst);
        self.recruit(scope);
    }

    /// Pulls items while there is room, up to the position that `limit` picks. The caller has
    /// taken the source.
    fn pull<'s>(
        &'s self,
        limit: impl FnOnce(&Range<u64>) -> u64,
        mut push: impl FnMut(u64, Outcome<I::Item>),
        scope: &Scope<'s>,
    ) {
        let mut items = self.source.items.lock().unwrap_or_else(PoisonError::into_inner);
        let room = self.window.room();
        for position in room.start..room.end.min(limit(&room)) {
            if self.has_ended.load(SeqCst) || self.is_stopped.load(SeqCst) {
                break;
            }
            // What was pushed must be under way elsewhere before this thread may block.
            if position > room.start {
                self.recruit(scope);
                self.alarm.ring_if(|| true);
            }
            let item = panic::catch_unwind(AssertUnwindSafe(|| items.next())).transpose();
            let is_last = !matches!(item, Some(Ok(_)));
            if let Some(item) = item {
                push(position, item);
            }
            if is_last {
                self.has_ended.store(true, SeqCst);
            }
        }
    }

    /// Maps an item, and tells whether there was one.
    fn map_one(&self, bite: &mut Range<u64>) -> bool {
        let Some((position, item)) = self.window.take_item(bite) else { return false };
        self.map_at(position, item);
        true
    }

    fn map_at(&self, position: u64, item: I::Item) {
        self.window.finish(position, panic::catch_unwind(AssertUnwindSafe(|| (self.map)(item))));
        self.alarm.ring_if(|| self.window.is_done(self.window.in_flight().start));
    }
}
