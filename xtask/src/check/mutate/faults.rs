//! The faults that the models must notice: one for each ordering and wake-up that the protocols rest on.

use std::fmt;

pub(super) struct Fault {
    /// Under the core's `src`.
    pub(super) file: &'static str,
    /// Code that occurs once in the file, with the expression to replace between `«` and `»`.
    /// Spaces, comments, commas, semicolons and braces do not count.
    pub(super) pattern: &'static str,
    pub(super) instead: &'static str,
    pub(super) verdict: Verdict,
}

pub(super) enum Verdict {
    /// The model of this name fails.
    NoticedBy(&'static str),
    /// No model fails, for this reason.
    Unnoticed(&'static str),
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} `{}`", self.file, self.pattern)
    }
}

const RELAXED: &str = "crate::sys::sync::Relaxed";
/// Whatever notices this fence would notice a `Release` or an `Acquire` one, which orders less.
const ACQ_REL: &str = "crate::sys::sync::AcqRel";
const NOTHING: &str = "()";

/// Lists faults file by file, as `pattern => instead, model;` or `pattern => instead, "reason";`.
macro_rules! faults {
    ($($file:literal { $($pattern:literal => $instead:expr, $verdict:tt;)+ })+) => {
        &[$($(Fault { file: $file, pattern: $pattern, instead: $instead, verdict: faults!($verdict) },)+)+]
    };
    ($model:ident) => { Verdict::NoticedBy(stringify!($model)) };
    ($reason:literal) => { Verdict::Unnoticed($reason) };
}

pub(super) const FAULTS: &[Fault] = faults! {
    "pool/handle.rs" {
        "is_done.store(true, «Release»)" => RELAXED, a_handle_wakes_its_waiter;
        "is_done.load(«Acquire»)" => RELAXED, a_handle_wakes_its_waiter;
        "«parkers.into_iter().for_each(Parker::unpark)»" => NOTHING, a_handle_wakes_its_waiter;
        "«waker.into_iter().for_each(Waker::wake)»" => NOTHING, a_handle_wakes_its_future;
    }
    "scheduler/bell.rs" {
        "swap(true, «Release»)" => RELAXED, a_bell_wakes_its_waiter;
        "Release); fence(«SeqCst»)" => ACQ_REL, a_bell_wakes_its_waiter;
        "Some(parker)); fence(«SeqCst»)" => ACQ_REL, a_bell_wakes_its_waiter;
    }
    "scheduler/scope.rs" {
        "«self.scheduler().announce_task(self.group.frame)»" => NOTHING, an_invitation_wakes_a_thread;
    }
    "scheduler/broadcast.rs" {
        "«self.announce_broadcast(None)»" => NOTHING, a_scope_outlasts_its_broadcasts;
        "«self.announce_broadcast(self.thread_index())»" => NOTHING, a_broadcast_meets_on_every_seat;
        "«self.count_spawn()»" => "0", a_broadcast_closes_the_pool_to_its_own_caller;
    }
    "scheduler/detached.rs" {
        "«self.announce_task(frame)»" => NOTHING, a_task_wakes_a_thread;
        "«self.announce_task(Frame::ROOT)»" => NOTHING, a_handle_wakes_its_future;
        "(Take::Any) { «self.backlog().announce()»" => NOTHING, nothing_starts_after_a_pause_and_a_wait;
        "store(false, Relaxed); «self.backlog().announce()»" => NOTHING, a_reset_passes_queued_tasks_to_the_new_threads;
        "fetch_sub(1, «AcqRel»)" => RELAXED, waiting_for_all_outlasts_a_spawned_task;
        "unfinished.load(«Acquire»)" => RELAXED, waiting_for_all_outlasts_a_spawned_task;
        "== 1 { fence(«SeqCst»)" => ACQ_REL, waiting_for_all_outlasts_a_spawned_task;
        "watch(parker); fence(«SeqCst»)" => ACQ_REL, waiting_for_all_outlasts_a_spawned_task;
        "«self.detached.is_watched.load(Relaxed)»" => "false", waiting_for_all_outlasts_a_spawned_task;
        "is_closing.store(true, «Release»)" => RELAXED, "the backlog's lock, or the fence of a reset, comes just before";
        "is_closing.load(«Acquire»)" => RELAXED, a_reset_outlasts_a_spawned_task;
        "Release); fence(«SeqCst»)" => ACQ_REL, closing_outlasts_a_spawned_task;
        "task); fence(«SeqCst»)" => ACQ_REL, "needless: closing and cancelling both take the backlog's lock";
        "«self.set_paused(false)»" => NOTHING, closing_runs_the_tasks_that_a_pause_held_back;
        "«self.release_threads_if_finished()» pub(crate) fn backlog" => NOTHING, the_last_task_ends_every_thread;
        "fence(SeqCst); «self.release_threads_if_finished()»" => NOTHING, closing_outlasts_a_spawned_task;
        "«server.release_threads_if_finished()»" => NOTHING, cancelling_the_last_task_ends_every_thread;
    }
    "scheduler/enter.rs" {
        "«self.stop_watching()»" => NOTHING, a_caller_that_stops_watching_wakes_a_thread;
        "«is_watching.store(false, Relaxed)»" => NOTHING, a_caller_that_stops_watching_wakes_a_thread;
        "«self.announce_task(group.frame)»" => NOTHING, a_call_is_handed_over;
        "«self.scheduler.wake_for_missed_seat()»" => NOTHING, a_missed_seat_wakes_its_thread;
    }
    "scheduler/execute.rs" {
        "«self.forget_announcements()»; let" => NOTHING, the_start_of_other_work_renews_announcements;
        "«self.forget_announcements()»; self" => NOTHING, the_end_of_other_work_renews_announcements;
    }
    "scheduler/fork.rs" {
        "«self.announce_job(is_join)»" => NOTHING, a_job_wakes_a_thread;
    }
    "scheduler/lend.rs" {
        "«occupant.scheduler.announce_tenant(occupant.index)»" => NOTHING, a_stand_in_that_waits_for_its_lender_gives_the_seat_back;
        "«seat.sleepers.own_thread.unpark()»" => NOTHING, a_borrower_sends_its_seats_thread_on_an_errand;
        "«Need::Urgent»" => "Need::Ready", a_stand_in_that_waits_for_its_lender_gives_the_seat_back;
    }
    "scheduler/seat.rs" {
        "swap(true, «Acquire»)" => RELAXED, "needless: the deque is used only on the seat, whose passing orders it";
        "store(false, «Release»)" => RELAXED, "needless: the deque is used only on the seat, whose passing orders it";
        "«self.deputy_deques.in_use.load(Relaxed)»" => "0", a_deputys_job_finds_a_thief;
    }
    "scheduler/sleep.rs" {
        "«&occupant.announced»" => "&self.announced", work_in_another_pool_renews_announcements;
        "«self.active.insert(seat)»" => NOTHING, a_job_wakes_a_thread;
        "epoch.load(«Acquire»)" => RELAXED, a_new_epoch_renews_announcements;
        "epoch.fetch_add(2, «AcqRel»)" => RELAXED, a_new_epoch_renews_announcements;
        "epoch.fetch_add(«2»" => "0", a_new_epoch_renews_announcements;
        "AcqRel); fence(«SeqCst»)" => ACQ_REL, a_job_wakes_a_thread;
        "«barrier::heavy()»" => "true", a_private_job_wakes_a_thread;
        "Frame) { fence(«SeqCst»)" => ACQ_REL, a_task_wakes_a_thread;
        "Option<usize>) { fence(«SeqCst»)" => ACQ_REL, a_scope_outlasts_its_broadcasts;
        "index: usize) { fence(«SeqCst»)" => ACQ_REL, "needless: both sides change `waiting`, which orders them";
        "«self.scheduler.advance_epoch()»" => NOTHING, a_waiter_wakes_for_its_thiefs_job;
        "«self.scheduler.reveal_private_jobs(Some(self))»" => "false", a_waiter_wakes_for_its_thiefs_private_job;
        "|ancestor, _| «frame.descends_from(ancestor)»" => "false", a_waiter_wakes_for_its_thiefs_job;
        "&& «is_half»" => "false", a_waiter_wakes_for_a_half_that_has_no_thread;
        "«takes_unrelated && !has_taker»" => "false", a_waiter_wakes_for_a_task_that_has_no_thread;
        "|| «frame.descends_from(ancestor)»" => "false", a_waiter_wakes_for_its_thiefs_task;
        "(SeqCst); «self.wake_waiters(|_, _| true)»" => NOTHING, a_broadcast_reaches_a_waiting_seat;
        "«self.wake_for_broadcast(1, TOP, own)»" => NOTHING, a_broadcast_meets_on_every_seat;
        "«!traits.is_on_borrowed(&self.seats[index])»" => "false", a_job_wakes_a_thread;
        "if «seat.occupancy.mark_missed()»" => "!seat.occupancy.is_free()", a_missed_seat_wakes_its_thread;
        "|| «seat.occupancy.mark_missed()»" => "!seat.occupancy.is_free()", a_missed_seat_wakes_its_thread;
        "== 0 { «self.wake_waiters(|_, takes_unrelated| takes_unrelated)»" => NOTHING, a_searcher_that_finds_work_wakes_a_waiter;
        "«self.advance_epoch()»; let start" => NOTHING, a_searcher_that_finds_work_wakes_another;
        "if «self.finds_work()»" => "self.has_work()", a_searcher_that_finds_work_sees_a_private_job;
        "«self.pass_on_duty(FAN_OUT, start)»" => NOTHING, a_searcher_that_finds_work_wakes_another;
        "«self.wake_for_broadcast(FAN_OUT, start, Some(own))»" => NOTHING, a_broadcast_from_outside_wakes_every_thread;
        "«self.advance_epoch()»; if" => NOTHING, a_caller_that_stops_watching_wakes_a_thread;
        "has_searcher() { «self.pass_on_duty(1, TOP)»" => NOTHING, a_missed_seat_wakes_its_thread;
        "«self.wake_for_broadcast(1, TOP, None)»" => NOTHING, a_broadcast_reaches_a_borrowed_seat;
        "«self.advance_epoch()»; let is_needed" => NOTHING, a_task_wakes_a_thread;
        "= «self.finds_work()» ||" => "false", a_task_wakes_a_thread;
        "|| «self.has_broadcast_for(seat)»" => "false", a_scope_outlasts_its_broadcasts;
        "was_searching { «self.pass_on_duty(1, TOP)»" => NOTHING, a_searcher_that_loses_its_seat_wakes_another;
        "«self.wake_for_broadcast(1, TOP, Some(index))»" => NOTHING, a_searcher_that_loses_its_seat_passes_a_broadcast_on;
        "!«seat.tenancy.has_errand()»" => "false", a_borrower_sends_its_seats_thread_on_an_errand;
        "!«self.is_finished()»" => "false", closing_outlasts_a_spawned_task;
    }
    "scheduler/wait.rs" {
        "«event.subscribe(parker)»" => NOTHING, a_stolen_half_delivers_its_result;
        "«event.is_some_and(Event::has_happened)»" => "false", a_stolen_half_delivers_its_result;
        "«Loans::has_returned(held)»" => "false", "needless: a seat comes back with the parker's token";
        "|| «self.loans.must_give_way(occupant, is_impatient)»" => "false", a_stand_in_that_waits_for_its_lender_gives_the_seat_back;
        "«occupant.scheduler.has_broadcast_for(occupant.seat)»" => "false", a_broadcast_reaches_a_waiting_seat;
        "«occupant.search(self.descendants(), Step::Last).is_some()»" => "false", a_waiter_wakes_for_its_thiefs_job;
        "«occupant.search(Wanted::Unrelated, Step::Last).is_some()»" => "false", a_waiter_wakes_for_a_task_that_has_no_thread;
        "is_due && «!Self::is_isolated()»" => "true", an_isolated_waiter_leaves_other_work_alone;
    }
    "state/backlog.rs" {
        "«state.wake_watchers()»; } result" => NOTHING, cancelling_the_last_task_ends_a_wait_for_all;
        "«!need_settled»" => "false", a_reset_waits_only_for_the_tasks_of_the_old_threads;
    }
    "state/broadcasts.rs" {
        "as_ptr(), «Release»); self.head.posted" => RELAXED, seats_that_have_fallen_behind_take_every_notice_in_order;
        "posted.store(*count, «Release»)" => RELAXED, seats_that_have_fallen_behind_take_every_notice_in_order;
        "posted.load(«Acquire»)" => RELAXED, seats_that_have_fallen_behind_take_every_notice_in_order;
        "latest.load(«Acquire»)" => RELAXED, seats_that_have_fallen_behind_take_every_notice_in_order;
        "next.load(«Acquire»)" => RELAXED, "needless: the pointer is followed only after `posted` is acquired";
        "later.as_ptr(), «Release»)" => RELAXED, "needless: the pointer is followed only after `posted` is acquired";
        "fetch_sub(1, «AcqRel»)" => RELAXED, the_last_seat_of_a_cluster_reports_for_all_of_it;
    }
    "state/deque.rs" {
        "self.next.load(«Acquire»)" => RELAXED, a_sleeper_follows_the_owner_into_a_new_chunk;
        "(next).cast_mut(), «Release»)" => RELAXED, a_sleeper_follows_the_owner_into_a_new_chunk;
        "word: slot.offer.load(«Acquire»)" => RELAXED, a_stale_thief_may_read_a_newer_frame;
        "self.slot.offer.load(«Acquire»)" => RELAXED, "needless: the first look has acquired the same ticket";
        "claim.load(«Acquire»)" => RELAXED, a_stale_thief_spoils_no_later_claim;
        "(claim, ticket, «Release»" => RELAXED, a_stale_thief_spoils_no_later_claim;
        "(claim, taken, «AcqRel»" => RELAXED, "it keeps a load from seeing a later store, which loom never tries";
        "| TAKEN, «AcqRel»)" => RELAXED, "it keeps a load from seeing a later store, which loom never tries";
        "«barrier::heavy()»" => "true", a_private_slot_gives_each_job_to_one_thread;
        ".then(|| «self.again()»)" => "Some(self)", a_private_slot_gives_each_job_to_one_thread;
        "«barrier::light()»; if" => NOTHING, a_private_slot_gives_each_job_to_one_thread;
        "«barrier::light()» else" => NOTHING, a_private_job_wakes_a_thread;
        "fence(«SeqCst»)" => ACQ_REL, a_job_wakes_a_thread;
        "nth(«first - 1»)" => "first", a_private_job_wakes_a_thread;
        "store(offer, «Release»)" => RELAXED, a_private_slot_gives_each_job_to_one_thread;
        "(offer | PUBLIC, «Release»)" => RELAXED, a_public_slot_gives_each_job_to_one_thread;
        "(offer.word | PUBLIC, «Release»)" => RELAXED, a_slot_that_has_turned_public_publishes_its_job;
        "«self.publish_requested()»; } fence" => NOTHING, a_request_is_granted_at_the_next_push;
        "self.0.load(«Acquire»)" => RELAXED, a_hint_leads_into_a_new_chunk;
        "self.0.store(slot, «Release»)" => RELAXED, a_hint_leads_into_a_new_chunk;
    }
    "state/latch.rs" {
        "fetch_sub(count * ONE, «AcqRel»)" => RELAXED, a_latch_delivers_the_results_of_all_its_work;
        "store(0, «Release»)" => RELAXED, a_latch_delivers_the_results_of_all_its_work;
        "load(«Acquire») == 0" => RELAXED, a_latch_delivers_the_results_of_all_its_work;
        "let state = self.state.load(«Acquire»)" => RELAXED, "needless: `has_happened` acquires";
        "fetch_add(SLEEPING, «AcqRel»)" => RELAXED, a_latch_delivers_the_results_of_all_its_work;
        "«self.state.store(0, Relaxed)»" => NOTHING, a_latch_delivers_the_results_of_all_its_work;
        "«parker.unpark()»" => NOTHING, a_latch_delivers_the_results_of_all_its_work;
    }
    "state/occupancy.rs" {
        "(0, TAKEN, «Acquire»" => RELAXED, a_seat_passes_between_its_thread_and_a_borrower;
        "swap(0, «Release»)" => RELAXED, a_seat_passes_between_its_thread_and_a_borrower;
        "swap(0, «AcqRel»)" => RELAXED, a_seat_passes_between_its_thread_and_a_borrower;
        "| MISSED, «AcqRel»" => RELAXED, "needless: the sleep protocol's fences order the mark";
    }
    "state/seat_set.rs" {
        "fetch_or(1 << (seat % BITS), «AcqRel»)" => RELAXED, a_set_of_seats_publishes_what_came_before;
        "fetch_and(!bit, «AcqRel»)" => RELAXED, a_set_of_seats_publishes_what_came_before;
        "load(«Acquire») & 1" => RELAXED, a_set_of_seats_publishes_what_came_before;
        "load(«Acquire») & mask" => RELAXED, a_set_of_seats_publishes_what_came_before;
    }
    "state/tenancy.rs" {
        "«tenant.parker.unpark()»" => NOTHING, a_borrower_sends_its_seats_thread_on_an_errand;
    }
    "sys/park.rs" {
        "swap(PARKED, «Acquire»)" => RELAXED, "needless: the swap after it acquires";
        "swap(EMPTY, «Acquire»)" => RELAXED, a_token_brings_what_was_written_before_it;
        "swap(NOTIFIED, «AcqRel»)" => RELAXED, a_token_brings_what_was_written_before_it;
        "«drop(self.lock.lock())»" => NOTHING, a_token_brings_what_was_written_before_it;
    }
    "sys/sync.rs" {
        "self.0.load(«Acquire»)" => RELAXED, a_stale_thief_may_read_a_newer_frame;
        "(value), «Release»)" => RELAXED, a_stale_thief_may_read_a_newer_frame;
    }
};
