//! The limits on a Windows process that `available_parallelism` does not count.

use std::ptr;

use windows_sys::Win32::System::JobObjects::{
    JOB_OBJECT_CPU_RATE_CONTROL_ENABLE as ENABLE, JOB_OBJECT_CPU_RATE_CONTROL_HARD_CAP as HARD_CAP,
    JOB_OBJECT_CPU_RATE_CONTROL_MIN_MAX_RATE as MIN_MAX_RATE, JobObjectCpuRateControlInformation,
    QueryInformationJobObject,
};
use windows_sys::Win32::System::Threading::{ALL_PROCESSOR_GROUPS, GetActiveProcessorCount};

/// How many CPUs the process's affinity mask and its job's CPU rate allow. A job's affinity limit
/// shows in the mask.
pub(super) fn cpu_limit() -> Option<usize> {
    super::affinity_mask().map(|mask| mask.len()).into_iter().chain(job_limit()).min()
}

fn job_limit() -> Option<usize> {
    // `JOBOBJECT_CPU_RATE_CONTROL_INFORMATION`: flags, then a word whose meaning they choose.
    let mut control = [0u32; 2];
    // SAFETY: `control` has that record's size and alignment. A null job is the caller's own, and a
    // null length is not written.
    let found = unsafe {
        QueryInformationJobObject(
            ptr::null_mut(),
            JobObjectCpuRateControlInformation,
            control.as_mut_ptr().cast(),
            size_of_val(&control) as u32,
            ptr::null_mut(),
        )
    };
    // SAFETY: it takes no pointer.
    let machine = unsafe { GetActiveProcessorCount(ALL_PROCESSOR_GROUPS) };
    if found == 0 { None } else { cpus_at_rate(control, machine) }
}

/// A rate is in ten-thousandths of the whole machine. Like a cgroup quota, it counts only in whole
/// CPUs, though with room for the rounding that made 1 CPU of 12 into 833.
fn cpus_at_rate([flags, word]: [u32; 2], machine: u32) -> Option<usize> {
    let is_set = |flag| flags & ENABLE != 0 && flags & flag != 0;
    let rate = if is_set(MIN_MAX_RATE) {
        word >> 16
    } else if is_set(HARD_CAP) {
        word
    } else {
        return None;
    };
    Some(((rate as usize + 1) * machine as usize / 10_000).max(1))
}

#[cfg(test)]
mod tests {
    use windows_sys::Win32::System::JobObjects::JOB_OBJECT_CPU_RATE_CONTROL_WEIGHT_BASED as WEIGHT;

    use super::*;

    #[test]
    fn a_capped_job_gets_its_whole_cpus() {
        assert_eq!(cpus_at_rate([ENABLE | HARD_CAP, 2500], 16), Some(4));
        assert_eq!(cpus_at_rate([ENABLE | HARD_CAP, 2 * 10_000 / 12], 12), Some(2));
        assert_eq!(cpus_at_rate([ENABLE | HARD_CAP, 3000], 16), Some(4));
        assert_eq!(cpus_at_rate([ENABLE | HARD_CAP, 1], 16), Some(1));
        assert_eq!(cpus_at_rate([ENABLE | MIN_MAX_RATE, 5000 << 16 | 100], 16), Some(8));
    }

    #[test]
    fn a_weight_is_no_limit() {
        assert_eq!(cpus_at_rate([ENABLE | WEIGHT, 5], 16), None);
        assert_eq!(cpus_at_rate([0, 0], 16), None);
    }
}
