//! Putting off the signals that end a process, while it does what must not be left half done.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, LazyLock, Mutex, MutexGuard, PoisonError};

use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM};
use signal_hook::{flag, low_level};

/// A handler cannot be taken off again, so ours stay, and act as the default does while `is_open`.
struct Handlers {
    is_open: Arc<AtomicBool>,
    caught: Arc<AtomicUsize>,
}

static HANDLERS: LazyLock<Mutex<Handlers>> = LazyLock::new(|| {
    let handlers = Handlers { is_open: Arc::new(AtomicBool::new(true)), caught: Arc::default() };
    for signal in [SIGHUP, SIGINT, SIGQUIT, SIGTERM] {
        // Without a handler a signal acts as SIGKILL does, which the caller must survive anyway.
        let _ = flag::register_usize(signal, Arc::clone(&handlers.caught), signal as usize);
        let _ = flag::register_conditional_default(signal, Arc::clone(&handlers.is_open));
    }
    Mutex::new(handlers)
});

/// A signal that comes while this lives ends the process when it is dropped.
pub struct Deferred(MutexGuard<'static, Handlers>);

impl Deferred {
    pub fn start() -> Self {
        let handlers = HANDLERS.lock().unwrap_or_else(PoisonError::into_inner);
        handlers.is_open.store(false, Ordering::SeqCst);
        Self(handlers)
    }

    pub fn is_pending(&self) -> bool {
        self.0.caught.load(Ordering::SeqCst) != 0
    }
}

impl Drop for Deferred {
    fn drop(&mut self) {
        self.0.is_open.store(true, Ordering::SeqCst);
        if let signal @ 1.. = self.0.caught.swap(0, Ordering::SeqCst) {
            let _ = low_level::emulate_default_handler(signal as i32);
        }
    }
}
