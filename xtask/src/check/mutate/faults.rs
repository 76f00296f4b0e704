//! The faults that the models must notice: one for each ordering and wake-up that the protocols rest on.

use std::fmt;

pub(super) struct Fault {
    /// Under the core's `src`.
    pub(super) file: &'static str,
    /// Code that occurs once in the file, with the expression to replace between `«` and `»`.
    /// Spaces, comments, commas, semicolons and braces do not count.
    pub(super) pattern: &'static str,
    pub(super) instead: &'static str,
    /// The model that is tried first.
    pub(super) model: &'static str,
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} `{}`", self.file, self.pattern)
    }
}

const RELAXED: &str = "crate::sys::sync::Relaxed";
const NOTHING: &str = "()";

/// Lists faults file by file, as `pattern => instead, model;`.
macro_rules! faults {
    ($($file:literal { $($pattern:literal => $instead:expr, $model:ident;)+ })+) => {
        &[$($(Fault { file: $file, pattern: $pattern, instead: $instead, model: stringify!($model) },)+)+]
    };
}

pub(super) const FAULTS: &[Fault] = faults! {
    "pool/handle.rs" {
        "is_done.store(true, «Release»)" => RELAXED, a_handle_delivers_to_a_sleeper_and_to_a_waker;
        "is_done.load(«Acquire»)" => RELAXED, a_handle_delivers_to_a_sleeper_and_to_a_waker;
        "«wakers.into_iter().for_each(Waker::wake)»" => NOTHING, a_handle_delivers_to_a_sleeper_and_to_a_waker;
    }
    "scheduler/broadcast.rs" {
        "«write_then_read()»" => NOTHING, a_broadcast_reaches_a_lent_seat;
        "«self.wake_holders(&|_| true)»" => NOTHING, a_broadcast_reaches_a_waiting_seat;
        "«self.wake_idle(own)»" => NOTHING, a_broadcast_from_outside_wakes_every_thread;
    }
    "scheduler/detached.rs" {
        "«fence(SeqCst)»" => NOTHING, a_call_is_handed_over;
        "«write_then_read()»" => NOTHING, a_call_is_handed_over;
        "«self.announce(lineage, Origin::NONE)»" => NOTHING, a_call_is_handed_over;
        "«self.announce(self.detached.root.lineage(), Origin::NONE)»" => NOTHING, nothing_starts_after_a_pause_and_a_wait;
        "«self.finished(self.detached.frame())»" => NOTHING, nothing_starts_after_a_pause_and_a_wait;
        "_ = «self.wake_thread(seat)»" => "false", a_call_is_handed_over;
    }
    "scheduler/enter.rs" {
        "«write_then_read()»; self.scheduler.wake_thread" => NOTHING, a_borrower_sends_its_seats_thread_on_an_errand;
        "«self.has_broadcast_for(desk)» || (was_missed" => "false", a_broadcast_reaches_a_lent_seat;
        "(«was_missed» &&" => "false", a_task_left_at_a_borrowed_seat_runs;
        "«self.scheduler.wake_thread(self.index)»" => "false", a_borrower_sends_its_seats_thread_on_an_errand;
    }
    "scheduler/execute.rs" {
        "ran.report(); «write_then_read()»" => NOTHING, a_share_wakes_its_thread;
        "«write_then_read()»; self.scheduler.finished(group)" => NOTHING, a_call_is_handed_over;
        "«write_then_read()»; self.scheduler.finished(terms" => NOTHING, a_broadcast_from_outside_wakes_every_thread;
        "«self.scheduler.job_finished(frame)»" => NOTHING, a_broadcast_reaches_a_waiting_seat;
        "«self.scheduler.finished(group)»" => NOTHING, a_call_is_handed_over;
        "«self.scheduler.finished(terms.frame)»" => NOTHING, a_broadcast_from_outside_wakes_every_thread;
        "«self.scheduler.detached_changed()»" => NOTHING, nothing_starts_after_a_pause_and_a_wait;
    }
    "scheduler/find.rs" {
        "«scheduler.wake_idle(Origin::NONE)»" => NOTHING, a_thief_announces_the_lanes_it_leaves;
        "«scheduler.announce(ticket.lineage(), Origin::NONE)»" => NOTHING, a_thief_announces_the_tasks_it_leaves;
    }
    "scheduler/fork.rs" {
        "inbox.offer(job) } { «write_then_read()»" => NOTHING, a_share_wakes_its_thread;
        "«write_then_read()»; self.announce()" => NOTHING, a_waiting_owner_wakes_to_help_its_thief;
        "«self.announce()»; } return Posted::Inbox" => NOTHING, wake_ups_fan_out;
        "write_then_read(); «self.announce()»" => NOTHING, a_broadcast_reaches_a_waiting_seat;
    }
    "scheduler/wait.rs" {
        "«fence(SeqCst)»" => NOTHING, a_call_is_handed_over;
    }
    "scheduler/wake.rs" {
        "«fence(SeqCst)»" => NOTHING, wake_ups_fan_out;
        "«self.wake_holders(&|awaited| lineage.is_below(awaited))»" => NOTHING, a_waiting_owner_wakes_to_help_its_thief;
        "«self.wake_holders(&|awaited| awaited == frame)»" => NOTHING, a_broadcast_reaches_a_waiting_seat;
        "«self.guests.wake(frame)»" => NOTHING, a_call_is_handed_over;
        "«self.wake_one(Origin::NONE)»" => NOTHING, wake_ups_fan_out;
        ".take(«FAN_OUT»)" => "0", a_broadcast_from_outside_wakes_every_thread;
        "«desk.queue.has(self.runnable())»" => "false", a_thread_with_tasks_of_its_own_wakes_another;
        "«!door(seat).mark_missed()»" => "false", a_task_left_at_a_borrowed_seat_runs;
    }
    "scheduler/worker.rs" {
        "idle.insert(self.index); «fence(SeqCst)»" => NOTHING, a_call_is_handed_over;
        "«scheduler.wake_idle(Origin::NONE)»" => NOTHING, a_task_left_at_a_borrowed_seat_runs;
        "«write_then_read()»" => NOTHING, a_borrower_sends_its_seats_thread_on_an_errand;
        "«self.scheduler.finished(errand)»" => NOTHING, a_borrower_sends_its_seats_thread_on_an_errand;
    }
    "state/bulletin.rs" {
        "posted.load(«SeqCst»)" => RELAXED, a_broadcast_reaches_a_lent_seat;
        "posted.store(number + 1, «SeqCst»); Some" => RELAXED, a_broadcast_reaches_a_lent_seat;
        "fetch_add(1, «SeqCst»)" => RELAXED, a_broadcast_from_outside_wakes_every_thread;
        "counter(index).load(«Acquire»)" => RELAXED, a_broadcast_from_outside_wakes_every_thread;
        "in_use.load(«Acquire»)" => RELAXED, the_express_place_passes_from_one_broadcast_to_the_next;
        "store(false, «Release»)" => RELAXED, the_express_place_passes_from_one_broadcast_to_the_next;
    }
    "state/desk.rs" {
        "(FREE, OCCUPIED, «SeqCst»" => RELAXED, a_broadcast_reaches_a_lent_seat;
        "holder.store(FREE, «Release»)" => RELAXED, a_broadcast_reaches_a_lent_seat;
        "(FREE, LENT, «SeqCst»" => RELAXED, a_broadcast_reaches_a_lent_seat;
        "holder.swap(FREE, «SeqCst»)" => RELAXED, a_broadcast_reaches_a_lent_seat;
        "self.0.load(«Acquire»)" => RELAXED, nothing_starts_after_a_pause_and_a_wait;
        "+ 1, «Release»)" => RELAXED, nothing_starts_after_a_pause_and_a_wait;
    }
    "state/group.rs" {
        "pending.fetch_sub(tasks, «SeqCst»)" => RELAXED, a_call_is_handed_over;
        "pending.load(«Acquire»)" => RELAXED, a_call_is_handed_over;
    }
    "state/job.rs" {
        "done.store(true, «SeqCst»)" => RELAXED, a_borrower_sends_its_seats_thread_on_an_errand;
        "done.load(«Acquire»)" => RELAXED, a_borrower_sends_its_seats_thread_on_an_errand;
    }
    "state/offers.rs" {
        "compare_exchange(EMPTY, job.0.as_ptr(), «SeqCst»" => RELAXED, a_loop_runs_each_share_once;
        "slot.0.store(job.0.as_ptr(), «SeqCst»)" => RELAXED, a_waiting_owner_wakes_to_help_its_thief;
        "compare_exchange(seen, next, «Acquire»" => RELAXED, a_claim_sees_the_latest_job_at_an_address;
        "compare_exchange(job, EMPTY, «Acquire»" => RELAXED, a_job_comes_back_after_its_inspection;
        "job.0.as_ptr() }, «Release»)" => RELAXED, a_job_comes_back_after_its_inspection;
    }
};
