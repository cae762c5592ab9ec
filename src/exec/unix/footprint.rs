//! Keeps the launcher's resident memory, which is the least that any program can read, small.

/// Forgets the pages of code that are not needed for every case, and the peak that they made.
#[cfg(target_os = "linux")]
pub fn shed() {
    // SAFETY: the callback has the required signature, and ignores its data pointer.
    unsafe { libc::dl_iterate_phdr(Some(unmap_read_only), std::ptr::null_mut()) };
    // 5 resets the peak to the present size: see proc_pid_clear_refs(5).
    let _ = std::fs::write("/proc/self/clear_refs", "5");
}

/// The loader calls this for the executable and for each library.
#[cfg(target_os = "linux")]
extern "C" fn unmap_read_only(
    object: *mut libc::dl_phdr_info,
    _: usize,
    _: *mut libc::c_void,
) -> libc::c_int {
    const STRIPE: usize = 64 * 1024;
    // SAFETY: the loader passes a valid description.
    let base = unsafe { (*object).dlpi_addr } as usize;
    // SAFETY: that description's headers number `dlpi_phnum`.
    let headers =
        unsafe { std::slice::from_raw_parts((*object).dlpi_phdr, (*object).dlpi_phnum.into()) };
    let page = rustix::param::page_size();
    for header in headers {
        if header.p_type != libc::PT_LOAD || header.p_flags & libc::PF_W != 0 {
            continue;
        }
        let start = base.wrapping_add(header.p_vaddr as usize);
        let first = start.next_multiple_of(page);
        let end = (start + header.p_filesz as usize) / page * page;
        let advise = |from: usize, to: usize, advice: libc::c_int| {
            // SAFETY: these whole pages map a file and were never written, so whatever the
            // advice does with them, they come back unchanged when they are next used.
            unsafe { libc::madvise(from as *mut libc::c_void, to.saturating_sub(from), advice) };
        };
        // One fault can map megabytes of the page cache, but never crosses into another
        // mapping. Different advice on every other stripe makes each a mapping of its own.
        for stripe in (first..end).step_by(2 * STRIPE) {
            advise(stripe, end.min(stripe + STRIPE), libc::MADV_RANDOM);
        }
        advise(first, end, libc::MADV_DONTNEED);
    }
    0
}

#[cfg(not(target_os = "linux"))]
pub fn shed() {}
