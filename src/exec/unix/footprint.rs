//! Keeps the launcher's resident memory small, since no program's peak can read less than that.
//!
//! Nearly all of it is code that has run once. The kernel is told to forget those pages, and the
//! peak that they made. The few that every case needs come back as they are used.

use std::ffi::{c_int, c_void};
use std::ops::Range;
use std::sync::LazyLock;

const STRIPE: usize = 64 * 1024;

/// Addresses of whole pages that map a file, and were never written.
struct ReadOnlyPages(Range<usize>);

pub fn shrink() {
    static CODE: LazyLock<Vec<ReadOnlyPages>> = LazyLock::new(|| {
        let mut code: Vec<ReadOnlyPages> = Vec::new();
        // SAFETY: the callback has the required signature, and gets the pointer that it expects.
        unsafe { libc::dl_iterate_phdr(Some(list_segments), (&raw mut code).cast()) };
        code.iter().for_each(ReadOnlyPages::split_into_stripes);
        code
    });
    for pages in CODE.iter() {
        pages.advise(libc::MADV_DONTNEED);
    }
    // 5 resets the peak to the present size: see proc_pid_clear_refs(5).
    let _ = std::fs::write("/proc/self/clear_refs", "5");
}

/// The loader calls this for the executable and for each library.
extern "C" fn list_segments(object: *mut libc::dl_phdr_info, _: usize, list: *mut c_void) -> c_int {
    // SAFETY: this is the list in `shrink`, which nothing else uses until the loader returns.
    let list = unsafe { &mut *list.cast::<Vec<ReadOnlyPages>>() };
    // SAFETY: the loader passes a valid description.
    let base = unsafe { (*object).dlpi_addr } as usize;
    // SAFETY: that description's headers number `dlpi_phnum`.
    let headers =
        unsafe { std::slice::from_raw_parts((*object).dlpi_phdr, (*object).dlpi_phnum.into()) };
    let page = rustix::param::page_size();
    for header in headers {
        if header.p_type == libc::PT_LOAD && header.p_flags & libc::PF_W == 0 {
            let start = base.wrapping_add(header.p_vaddr as usize);
            let end = (start + header.p_filesz as usize) / page * page;
            list.push(ReadOnlyPages(start.next_multiple_of(page)..end));
        }
    }
    0
}

impl ReadOnlyPages {
    /// One fault can map megabytes of the page cache, but never crosses into another mapping.
    /// Different advice on every other stripe makes each a mapping of its own.
    fn split_into_stripes(&self) {
        for start in self.0.clone().step_by(2 * STRIPE) {
            let stripe = Self(start..self.0.end.min(start + STRIPE));
            stripe.advise(libc::MADV_RANDOM);
        }
    }

    fn advise(&self, advice: c_int) {
        // SAFETY: whatever the advice does with such pages, they come back unchanged when they are
        // next used. The launcher unloads no library, so they stay mapped.
        unsafe { libc::madvise(self.0.start as *mut c_void, self.0.len(), advice) };
    }
}
