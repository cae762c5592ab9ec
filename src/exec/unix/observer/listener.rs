//! The kernel's side of observing: the filter, its listener, and the memory of a waiting caller.
//!
//! The filter's listener is a descriptor from which each held call is received, and through which
//! it is let go. A call's arguments are only addresses, so its path is read from the caller's
//! memory while the caller still waits.

use std::io;
use std::os::fd::{AsRawFd, FromRawFd, OwnedFd, RawFd};

use libc::{c_long, c_ulong, seccomp_notif, seccomp_notif_resp, sock_filter};

use super::calls;

/// The `AUDIT_ARCH_*` value of this build's own system calls.
const NATIVE_ARCHITECTURE: u32 = if cfg!(target_arch = "x86_64") {
    0xC000_003E
} else {
    0xC000_00B7
};
/// The x32 calls of x86-64 are numbered from here.
const FIRST_FOREIGN_NUMBER: u32 = 0x4000_0000;
/// With this flag the caller and the listener hand one core back and forth (Linux 6.6).
const SYNC_WAKE_UP: c_ulong = 1;

pub struct Listener(OwnedFd);

/// A system call that is waiting for its reply.
pub struct Call {
    pub id: u64,
    /// The thread that made it.
    pub pid: u32,
    /// There is none for a call of another architecture, as from a 32-bit program.
    pub number: Option<c_long>,
    pub arguments: [u64; 6],
}

#[derive(Clone, Copy)]
pub enum Reply {
    Continue,
    /// The call fails as if the kernel did not have it.
    NoSuchCall,
}

impl Listener {
    /// Puts the calling thread, and all that it starts, under the filter.
    pub fn install() -> io::Result<Self> {
        rustix::thread::set_no_new_privs(true)?;
        let mut filter = filter();
        // The first flag keeps signals from interrupting a call that has been received (Linux 5.19).
        // The second has no effect here. It is refused before Linux 5.7, and so by every kernel
        // that would take the filter and then be unable to let a call continue.
        let listener = install_with(&mut filter, libc::SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV)
            .or_else(|_| install_with(&mut filter, libc::SECCOMP_FILTER_FLAG_TSYNC_ESRCH))?;
        let request = libc::SECCOMP_IOCTL_NOTIF_SET_FLAGS;
        // SAFETY: this request takes a number and touches no memory. If it fails, replies are slower.
        unsafe { libc::ioctl(listener.as_raw_fd(), request, SYNC_WAKE_UP) };
        Ok(Self(listener))
    }

    /// Waits for the next call.
    pub fn receive(&self) -> io::Result<Call> {
        loop {
            // SAFETY: the struct is plain integers, and the kernel demands that they be zero.
            let mut notice: seccomp_notif = unsafe { std::mem::zeroed() };
            let request = libc::SECCOMP_IOCTL_NOTIF_RECV;
            // SAFETY: the request holds the struct's size, and the call writes only to the struct.
            if unsafe { libc::ioctl(self.0.as_raw_fd(), request, &raw mut notice) } == 0 {
                let is_native = notice.data.arch == NATIVE_ARCHITECTURE
                    && notice.data.nr.cast_unsigned() < FIRST_FOREIGN_NUMBER;
                return Ok(Call {
                    id: notice.id,
                    pid: notice.pid,
                    number: is_native.then_some(notice.data.nr.into()),
                    arguments: notice.data.args,
                });
            }
            // ENOENT means that a signal has taken the caller away.
            let error = io::Error::last_os_error();
            if !matches!(error.raw_os_error(), Some(libc::EINTR | libc::ENOENT)) {
                return Err(error);
            }
        }
    }

    /// Returns whether the caller was still waiting.
    pub fn reply(&self, call: &Call, reply: Reply) -> bool {
        let (error, flags) = match reply {
            Reply::Continue => (0, libc::SECCOMP_USER_NOTIF_FLAG_CONTINUE as u32),
            Reply::NoSuchCall => (-libc::ENOSYS, 0),
        };
        let response = seccomp_notif_resp {
            id: call.id,
            val: 0,
            error,
            flags,
        };
        let request = libc::SECCOMP_IOCTL_NOTIF_SEND;
        loop {
            // SAFETY: the request holds the struct's size, and the call only reads the struct.
            if unsafe { libc::ioctl(self.0.as_raw_fd(), request, &raw const response) } == 0 {
                return true;
            }
            if io::Error::last_os_error().kind() != io::ErrorKind::Interrupted {
                return false;
            }
        }
    }
}

impl Call {
    /// Copies from the caller's memory, and returns how many bytes were there.
    pub fn read_memory(&self, address: u64, buffer: &mut [u8]) -> io::Result<usize> {
        let local = libc::iovec {
            iov_base: buffer.as_mut_ptr().cast(),
            iov_len: buffer.len(),
        };
        let remote = libc::iovec {
            iov_base: address as *mut libc::c_void,
            iov_len: buffer.len(),
        };
        // SAFETY: the call writes only to `buffer`. The other address is the kernel's to check.
        let length =
            unsafe { libc::process_vm_readv(self.pid.cast_signed(), &local, 1, &remote, 1, 0) };
        usize::try_from(length).map_err(|_| io::Error::last_os_error())
    }

    /// The C string at `address` in the caller's memory, if it is short enough to be a path.
    pub fn read_string(&self, address: u64) -> io::Result<Vec<u8>> {
        // A read that stays within one aligned chunk never crosses into a page that is not mapped.
        const CHUNK: usize = 256;
        let mut string = Vec::new();
        while string.len() < libc::PATH_MAX as usize {
            let next = address.wrapping_add(string.len() as u64);
            let mut chunk = [0; CHUNK];
            let chunk = &mut chunk[next as usize % CHUNK..];
            self.read_memory(next, chunk)?;
            let end = memchr::memchr(0, chunk);
            string.extend_from_slice(&chunk[..end.unwrap_or(chunk.len())]);
            if end.is_some() {
                return Ok(string);
            }
        }
        Err(io::Error::from_raw_os_error(libc::ENAMETOOLONG))
    }
}

fn install_with(filter: &mut [sock_filter], flag: c_ulong) -> io::Result<OwnedFd> {
    let program = libc::sock_fprog {
        len: filter.len() as u16,
        filter: filter.as_mut_ptr(),
    };
    // Without SPEC_ALLOW, older kernels slow a filtered program down to guard against Spectre.
    let flags =
        flag | libc::SECCOMP_FILTER_FLAG_NEW_LISTENER | libc::SECCOMP_FILTER_FLAG_SPEC_ALLOW;
    let operation = libc::SECCOMP_SET_MODE_FILTER;
    // SAFETY: the call only reads `program` and the instructions that it points to.
    let result = unsafe { libc::syscall(libc::SYS_seccomp, operation, flags, &raw const program) };
    if result < 0 {
        return Err(io::Error::last_os_error());
    }
    // SAFETY: the call returned a new descriptor, which nothing else owns. It is closed on `exec`.
    Ok(unsafe { OwnedFd::from_raw_fd(result as RawFd) })
}

/// A classic BPF program that holds up the calls in [`calls`], and all those of other architectures.
fn filter() -> Vec<sock_filter> {
    const NUMBER_OFFSET: u32 = 0;
    const ARCHITECTURE_OFFSET: u32 = 4;
    /// The low half of the fourth argument, on a little-endian machine.
    const FLAGS_OFFSET: u32 = 16 + 3 * 8;
    let instruction = |code: u32, k: u32, jt: u8, jf: u8| sock_filter {
        code: code as u16,
        jt,
        jf,
        k,
    };
    let load = |offset| instruction(libc::BPF_LD | libc::BPF_W | libc::BPF_ABS, offset, 0, 0);
    let end_with = |action| instruction(libc::BPF_RET | libc::BPF_K, action, 0, 0);
    let skip_if = |test, value| instruction(libc::BPF_JMP | test | libc::BPF_K, value, 1, 0);
    let skip_unless = |test, value| instruction(libc::BPF_JMP | test | libc::BPF_K, value, 0, 1);
    let hold_up = end_with(libc::SECCOMP_RET_USER_NOTIF);
    let let_pass = end_with(libc::SECCOMP_RET_ALLOW);

    let mut filter = vec![load(ARCHITECTURE_OFFSET)];
    filter.extend([skip_if(libc::BPF_JEQ, NATIVE_ARCHITECTURE), hold_up]);
    filter.push(load(NUMBER_OFFSET));
    filter.extend([skip_unless(libc::BPF_JGE, FIRST_FOREIGN_NUMBER), hold_up]);
    for (number, _) in calls::all().filter(|(number, _)| *number != libc::SYS_newfstatat) {
        filter.extend([skip_unless(libc::BPF_JEQ, *number as u32), hold_up]);
    }
    // With just this flag the call is glibc's `fstat`, of a file that was noted when it was opened.
    // That is a quarter of all the calls that Python makes as it starts.
    let stat_number = libc::SYS_newfstatat as u32;
    filter.extend([skip_if(libc::BPF_JEQ, stat_number), let_pass]);
    filter.push(load(FLAGS_OFFSET));
    filter.extend([skip_if(libc::BPF_JEQ, libc::AT_EMPTY_PATH as u32), hold_up]);
    filter.push(let_pass);
    filter
}
