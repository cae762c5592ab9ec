//! Keeps the launcher's resident memory, which is the least that any program can read, small.

/// Forgets the pages of code that only start-up needed, and the peak that they made.
#[cfg(target_os = "linux")]
pub fn shed() {
    extern "C" fn unmap_read_only(object: *mut libc::dl_phdr_info, _: usize, _: *mut libc::c_void) -> libc::c_int {
        // SAFETY: the loader passes a valid description, whose headers number `dlpi_phnum`.
        let (base, headers) = unsafe {
            ((*object).dlpi_addr as usize, std::slice::from_raw_parts((*object).dlpi_phdr, (*object).dlpi_phnum.into()))
        };
        let page = rustix::param::page_size();
        for header in headers.iter().filter(|header| header.p_type == libc::PT_LOAD && header.p_flags & libc::PF_W == 0)
        {
            let start = base.wrapping_add(header.p_vaddr as usize);
            let (first, end) = (start.next_multiple_of(page), (start + header.p_filesz as usize) / page * page);
            if first < end {
                // SAFETY: these whole pages map a file and were never written, so they come back
                // from it unchanged when they are next used.
                unsafe { libc::madvise(first as *mut libc::c_void, end - first, libc::MADV_DONTNEED) };
            }
        }
        0
    }
    // SAFETY: the callback has the required signature, and ignores its data pointer.
    unsafe { libc::dl_iterate_phdr(Some(unmap_read_only), std::ptr::null_mut()) };
    // 5 resets the peak to the present size: see proc_pid_clear_refs(5).
    let _ = std::fs::write("/proc/self/clear_refs", "5");
}

#[cfg(not(target_os = "linux"))]
pub fn shed() {}
