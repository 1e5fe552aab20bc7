//! Lets Ctrl-C, or a scheduler's request to stop, wait for the files that are being written.

/// The process still ends by that signal, as shells expect.
#[cfg(unix)]
pub(super) fn finish_writes_first() {
    use signal_hook::consts::{SIGINT, SIGTERM};

    // Without the handler, a signal at worst leaves a hidden file that the next run removes.
    let Ok(mut signals) = signal_hook::iterator::Signals::new([SIGINT, SIGTERM]) else { return };
    std::thread::spawn(move || {
        for signal in signals.forever() {
            let _no_writes = crate::output::WRITING.write();
            let _ = signal_hook::low_level::emulate_default_handler(signal);
        }
    });
}

#[cfg(not(unix))]
pub(super) fn finish_writes_first() {}
