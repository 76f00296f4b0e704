//! Getting memory for large results without a page fault every few kilobytes.

/// A smaller allocation may hold no whole huge page.
const LARGE_BYTES: usize = 4 << 20;

/// [`Vec::reserve`], for room that is about to be filled.
#[inline]
pub(crate) fn reserve<T>(vec: &mut Vec<T>, additional: usize) {
    growing(vec, |vec| vec.reserve(additional));
}

/// Calls `grow`, and asks for huge pages if that made `vec` large. Filling fresh memory otherwise
/// spends most of its time in the kernel.
#[inline]
pub(crate) fn growing<T, R>(vec: &mut Vec<T>, grow: impl FnOnce(&mut Vec<T>) -> R) -> R {
    let before = vec.capacity();
    let result = grow(vec);
    let bytes = vec.capacity() * size_of::<T>();
    if vec.capacity() != before && bytes >= LARGE_BYTES {
        prefer_huge_pages(vec.as_mut_ptr().cast(), bytes);
    }
    result
}

#[cfg(all(target_os = "linux", not(miri)))]
fn prefer_huge_pages(start: *mut u8, bytes: usize) {
    // SAFETY: it only reads a setting.
    let page = unsafe { libc::sysconf(libc::_SC_PAGESIZE) } as usize;
    // Rounded outwards, since advice for part of a mapping splits it, which stops `mremap` growing it.
    let before = start.addr() % page;
    // SAFETY: this advice changes neither the contents of memory nor access to it. A refusal is harmless.
    unsafe {
        libc::madvise(start.wrapping_sub(before).cast(), before + bytes, libc::MADV_HUGEPAGE)
    };
}

#[cfg(not(all(target_os = "linux", not(miri))))]
fn prefer_huge_pages(_: *mut u8, _: usize) {}
