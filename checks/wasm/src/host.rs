//! What `run.mjs` provides, and what it calls.

#[link(wasm_import_module = "host")]
unsafe extern "C" {
    /// Prints the text at these bytes, which it only reads.
    safe fn report(start: *const u8, length: usize);
}

#[unsafe(no_mangle)]
extern "C" fn report_panics() {
    std::panic::set_hook(Box::new(|panic| {
        let text = panic.to_string();
        report(text.as_ptr(), text.len());
    }));
}

#[cfg(target_feature = "atomics")]
pub(crate) use threads::spawn;

#[cfg(target_feature = "atomics")]
mod threads {
    type Body = Box<dyn FnOnce() + Send>;

    /// The room for a thread's stack and thread-locals.
    const BYTES: usize = 4 << 20;

    #[link(wasm_import_module = "host")]
    unsafe extern "C" {
        /// Has a new worker call `run_thread(body)`, with the memory from `low` to `high` as its own.
        fn start_thread(body: *mut (), low: *mut u128, high: *mut u128);
    }

    /// Runs `body` on a new thread, as `thread::spawn` does elsewhere.
    pub(crate) fn spawn(body: impl FnOnce() + Send + 'static) -> std::io::Result<()> {
        // Wide words, since the stack must be aligned to 16 bytes.
        let memory = vec![0u128; BYTES / size_of::<u128>()].leak().as_mut_ptr_range();
        let body: Box<Body> = Box::new(Box::new(body));
        // SAFETY: the body and the memory are leaked, so only the new thread will use them.
        unsafe { start_thread(Box::into_raw(body).cast(), memory.start, memory.end) };
        Ok(())
    }

    #[unsafe(no_mangle)]
    extern "C" fn run_thread(body: Box<Body>) {
        body();
    }
}
