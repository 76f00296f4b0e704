//! Several threads on one seat, of which one holds it at a time.
//!
//! A waiting thread that finds work which must not run on its stack lends its seat to a *deputy*,
//! and becomes a *tenant* that waits for the seat as well. The seat stays taken until the last of
//! them leaves. Tenants are numbered as they come, from 0 for the one that took the seat.
//!
//! # Memory orderings
//! All changes happen under the lock, which passes the seat from one holder to the next. The flags
//! repeat what is under it, and are `Relaxed`.

use crate::sys::park::Parker;
use crate::sys::sync::{AtomicBool, Mutex, Relaxed};

/// How much a tenant wants the seat back.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Need {
    /// It is still waiting for something else.
    None,
    /// It can go on.
    Ready,
    /// It can go on, and later tenants may be waiting for it.
    Urgent,
}

pub(crate) struct Tenant {
    pub(crate) number: usize,
    pub(crate) parker: &'static Parker,
    pub(crate) is_own_thread: bool,
    pub(crate) need: Need,
}

/// Who gets a lent seat.
pub(crate) enum Deputy<W> {
    /// The seat's own thread, which is idle and must be woken for its errand.
    OwnThread,
    /// The seat's own thread, which is a tenant and has been woken for its errand.
    OwnTenant,
    /// A new thread, which is to run the work as the tenant of this number.
    StandIn(usize, W),
}

struct State<W> {
    /// The tenants that do not hold the seat, by number.
    tenants: Vec<Tenant>,
    holder: usize,
    last_number: usize,
    /// Work for the seat's own thread, which is the holder.
    errand: Option<W>,
}

pub(crate) struct Tenancy<W> {
    state: Mutex<State<W>>,
    is_shared: AtomicBool,
    is_wanted_back: AtomicBool,
    has_errand: AtomicBool,
}

impl<W> Default for Tenancy<W> {
    fn default() -> Self {
        let state =
            Mutex::new(State { tenants: Vec::new(), holder: 0, last_number: 0, errand: None });
        let [is_shared, is_wanted_back, has_errand] = [(); 3].map(|()| AtomicBool::new(false));
        Self { state, is_shared, is_wanted_back, has_errand }
    }
}

impl<W> State<W> {
    fn add(&mut self, tenant: Tenant) {
        let position = self.tenants.partition_point(|other| other.number < tenant.number);
        self.tenants.insert(position, tenant);
    }

    fn pass_to(&mut self, position: usize) {
        let tenant = self.tenants.remove(position);
        self.holder = tenant.number;
        tenant.parker.unpark();
    }

    /// The tenant that `holder` must give way to. A later one comes first, as if it were on top of
    /// the holder's stack. An earlier one may be let past only if `allows_earlier`.
    fn claimant(&self, holder: usize, allows_earlier: bool) -> Option<usize> {
        self.tenants.iter().rposition(|tenant| match tenant.need {
            Need::None => false,
            Need::Ready => tenant.number > holder,
            Need::Urgent => tenant.number > holder || allows_earlier,
        })
    }
}

impl<W> Tenancy<W> {
    fn edit<R>(&self, change: impl FnOnce(&mut State<W>) -> R) -> R {
        let mut state = self.state.lock();
        let result = change(&mut state);
        self.is_shared.store(!state.tenants.is_empty(), Relaxed);
        self.is_wanted_back.store(state.tenants.iter().any(|t| t.need != Need::None), Relaxed);
        self.has_errand.store(state.errand.is_some(), Relaxed);
        result
    }

    /// Whether it has tenants besides its holder.
    #[inline]
    pub(crate) fn is_shared(&self) -> bool {
        self.is_shared.load(Relaxed)
    }

    #[inline]
    pub(crate) fn has_errand(&self) -> bool {
        self.has_errand.load(Relaxed)
    }

    /// For the seat's own thread: the errand, and the number under which it holds the seat.
    pub(crate) fn take_errand(&self) -> Option<(usize, W)> {
        self.edit(|state| Some((state.holder, state.errand.take()?)))
    }

    /// Makes the holder a tenant, and picks who runs `work`: the seat's own thread if that is idle
    /// or if no other will do.
    pub(crate) fn lend(&self, lender: Tenant, work: W, needs_own_thread: bool) -> Deputy<W> {
        self.edit(|state| {
            state.add(lender);
            let own = state.tenants.iter().position(|tenant| tenant.is_own_thread);
            if let Some(own) = own.filter(|_| needs_own_thread) {
                state.errand = Some(work);
                state.pass_to(own);
                return Deputy::OwnTenant;
            }
            state.last_number += 1;
            state.holder = state.last_number;
            if own.is_some() {
                return Deputy::StandIn(state.holder, work);
            }
            state.errand = Some(work);
            Deputy::OwnThread
        })
    }

    /// Undoes a loan to a stand-in that could not be started.
    pub(crate) fn cancel_loan(&self, lender: usize) {
        self.edit(|state| {
            state.tenants.retain(|tenant| tenant.number != lender);
            state.holder = lender;
        });
    }

    pub(crate) fn is_held_by(&self, number: usize) -> bool {
        self.state.lock().holder == number
    }

    /// Tells the holder that tenant `number` can go on.
    pub(crate) fn ask_back(&self, number: usize, need: Need) {
        self.edit(|state| {
            let tenant = state.tenants.iter_mut().find(|tenant| tenant.number == number);
            tenant.into_iter().for_each(|tenant| tenant.need = need);
        });
    }

    #[inline]
    pub(crate) fn must_give_way(&self, holder: usize, allows_earlier: bool) -> bool {
        self.is_wanted_back.load(Relaxed)
            && self.state.lock().claimant(holder, allows_earlier).is_some()
    }

    /// Passes the seat to the tenant for which [`must_give_way`](Self::must_give_way) was true.
    pub(crate) fn give_way(&self, holder: Tenant, allows_earlier: bool) {
        self.edit(|state| {
            let claimant = state.claimant(holder.number, allows_earlier);
            state.pass_to(claimant.expect("only the holder takes a tenant's claim away"));
            state.add(holder);
        });
    }

    /// For a holder that is done: passes the seat on, or returns false if nobody else is left.
    #[inline]
    pub(crate) fn pass_on(&self, holder: usize) -> bool {
        (holder != 0 || self.is_shared())
            && self.edit(|state| {
                let latest = state.tenants.len().checked_sub(1);
                let heir = state.claimant(usize::MAX, true).or(latest);
                match heir {
                    Some(position) => state.pass_to(position),
                    None => (state.holder, state.last_number) = (0, 0),
                }
                heir.is_some()
            })
    }
}
