//! A job object: a program and all that it starts, counted and ended together.

use std::io;
use std::os::windows::io::{AsRawHandle, HandleOrNull, OwnedHandle};
use std::ptr::{null, null_mut};
use std::time::Duration;

use windows_sys::Win32::System::JobObjects::{
    CreateJobObjectW, IsProcessInJob, JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION,
    JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE, JOBOBJECT_BASIC_ACCOUNTING_INFORMATION,
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION, JobObjectBasicAccountingInformation,
    JobObjectBasicProcessIdList, JobObjectExtendedLimitInformation, QueryInformationJobObject,
    SetInformationJobObject, TerminateJobObject,
};
use windows_sys::Win32::System::Threading::{
    OpenProcess, PROCESS_QUERY_LIMITED_INFORMATION, PROCESS_SYNCHRONIZE,
};

use super::checked;
use crate::model::{Context, Result};

/// The memory of only this many processes is sampled. All of them are counted and ended.
const LISTED_PROCESSES: usize = 256;

pub struct Job(pub OwnedHandle);

pub struct Usage {
    /// This includes the processes that have ended.
    pub cpu: Duration,
    pub live_processes: u32,
}

/// `JOBOBJECT_BASIC_PROCESS_ID_LIST`, with room for more than one process.
#[repr(C)]
struct ProcessList {
    assigned: u32,
    listed: u32,
    ids: [usize; LISTED_PROCESSES],
}

impl Job {
    /// Its processes end when it is dropped, and one that crashes shows no dialog.
    pub fn new() -> Result<Self> {
        Self::create().cannot("create a job object")
    }

    fn create() -> io::Result<Self> {
        // SAFETY: both arguments may be null. The result is null, or a handle that nothing else owns.
        let handle = unsafe { HandleOrNull::from_raw_handle(CreateJobObjectW(null(), null())) };
        let job = Self(handle.try_into().map_err(|_| io::Error::last_os_error())?);

        let mut limits = JOBOBJECT_EXTENDED_LIMIT_INFORMATION::default();
        limits.BasicLimitInformation.LimitFlags =
            JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE | JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION;
        // SAFETY: the pointer and the size are those of the structure that this class takes.
        checked(unsafe {
            SetInformationJobObject(
                job.0.as_raw_handle(),
                JobObjectExtendedLimitInformation,
                (&raw const limits).cast(),
                size_of_val(&limits) as u32,
            )
        })?;
        Ok(job)
    }

    pub fn usage(&self) -> io::Result<Usage> {
        let mut accounts = JOBOBJECT_BASIC_ACCOUNTING_INFORMATION::default();
        // SAFETY: the pointer and the size are those of the structure that this class fills.
        checked(unsafe {
            QueryInformationJobObject(
                self.0.as_raw_handle(),
                JobObjectBasicAccountingInformation,
                (&raw mut accounts).cast(),
                size_of_val(&accounts) as u32,
                null_mut(),
            )
        })?;
        // The times are in units of 100 ns.
        let ticks = (accounts.TotalUserTime + accounts.TotalKernelTime).unsigned_abs();
        Ok(Usage {
            cpu: Duration::from_nanos(ticks * 100),
            live_processes: accounts.ActiveProcesses,
        })
    }

    pub fn process_ids(&self) -> Vec<u32> {
        let mut list = ProcessList {
            assigned: 0,
            listed: 0,
            ids: [0; LISTED_PROCESSES],
        };
        // SAFETY: the structure has the layout that this class fills, and the size is its own.
        // With too many processes the call fails, but still lists those that fit.
        unsafe {
            QueryInformationJobObject(
                self.0.as_raw_handle(),
                JobObjectBasicProcessIdList,
                (&raw mut list).cast(),
                size_of_val(&list) as u32,
                null_mut(),
            )
        };
        let ids = list.ids.iter().take(list.listed as usize);
        ids.map(|&id| id as u32).collect()
    }

    /// A handle for measuring one of its processes. An id may have passed to a stranger meanwhile.
    pub fn open(&self, id: u32) -> Option<OwnedHandle> {
        let rights = PROCESS_QUERY_LIMITED_INFORMATION | PROCESS_SYNCHRONIZE;
        // SAFETY: the result is null, or a handle that nothing else owns.
        let handle = unsafe { HandleOrNull::from_raw_handle(OpenProcess(rights, 0, id)) };
        let process = OwnedHandle::try_from(handle).ok()?;
        let mut is_member = 0;
        // SAFETY: both handles are open, and the pointer is to a live variable.
        unsafe {
            IsProcessInJob(
                process.as_raw_handle(),
                self.0.as_raw_handle(),
                &mut is_member,
            )
        };
        (is_member != 0).then_some(process)
    }

    /// Has all its processes end with this status. They may take a moment to do so.
    pub fn terminate(&self, status: u32) {
        // SAFETY: the handle is open.
        unsafe { TerminateJobObject(self.0.as_raw_handle(), status) };
    }
}
