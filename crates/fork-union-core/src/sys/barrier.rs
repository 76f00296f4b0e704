//! An asymmetric fence: a [`light`] one on one thread and a [`heavy`] one on another order memory
//! as two `SeqCst` fences would. The light one is free, and the heavy one interrupts every running
//! thread of the process.

use super::sync::{SeqCst, fence};

/// Valid only once [`register`] has returned true.
#[inline(always)]
pub(crate) fn light() {
    #[cfg(all(test, loom))]
    super::model::asymmetric_fence();
    std::sync::atomic::compiler_fence(SeqCst);
}

/// False if the OS has since refused the call, and nothing was ordered.
#[must_use]
pub(crate) fn heavy() -> bool {
    fence(SeqCst);
    #[cfg(all(test, loom))]
    super::model::asymmetric_fence();
    os::interrupt_all()
}

pub(crate) use os::register;

mod os {
    cfg_select! {
        simulated => {
            pub(super) use machine::interrupt_all;

            pub(crate) fn register() -> bool {
                true
            }
        }
        all(target_os = "linux", not(any(miri, loom))) => {
            const PRIVATE_EXPEDITED: libc::c_int = 1 << 3;
            const REGISTER_PRIVATE_EXPEDITED: libc::c_int = 1 << 4;

            fn membarrier(command: libc::c_int) -> bool {
                // SAFETY: the call takes no pointer.
                unsafe { libc::syscall(libc::SYS_membarrier, command, 0, 0) == 0 }
            }

            /// Tells whether the pair of fences works in this process.
            pub(crate) fn register() -> bool {
                membarrier(REGISTER_PRIVATE_EXPEDITED)
            }

            pub(super) fn interrupt_all() -> bool {
                membarrier(PRIVATE_EXPEDITED)
            }
        }
        all(windows, not(any(miri, loom))) => {
            #[link(name = "kernel32")]
            unsafe extern "system" {
                safe fn FlushProcessWriteBuffers();
            }

            pub(crate) fn register() -> bool {
                true
            }

            pub(super) fn interrupt_all() -> bool {
                FlushProcessWriteBuffers();
                true
            }
        }
        // In a model both fences are real ones. Elsewhere there is no such call.
        _ => {
            pub(crate) fn register() -> bool {
                cfg!(loom)
            }

            pub(super) fn interrupt_all() -> bool {
                cfg!(loom)
            }
        }
    }
}
