//! Which CPUs a pool's threads get, and how many threads that makes.

use fork_union_core::Error;
use fork_union_iter::{ThreadPool, ThreadPoolBuilder};

use crate::common::*;

fn mask() -> Vec<usize> {
    core_affinity::get_core_ids().unwrap().iter().map(|core| core.id).collect()
}

/// The CPU that each thread is pinned to. Windows reports only the process's mask.
#[cfg(target_os = "linux")]
fn pins(pool: &ThreadPool) -> Vec<usize> {
    pool.broadcast(|_| <[usize; 1]>::try_from(mask()).expect("the thread is not pinned")[0])
}

#[cfg(windows)]
fn pins(pool: &ThreadPool) -> Vec<usize> {
    // SAFETY: it takes no pointer.
    let current = || unsafe { windows_sys::Win32::System::Threading::GetCurrentProcessorNumber() };
    pool.broadcast(|_| current() as usize)
}

#[test]
fn a_list_gives_each_thread_its_cpu_and_sets_the_count() {
    isolated(&[("RAYON_NUM_THREADS", "7")], || {
        let all = mask();
        let (first, last) = (all[0], all[all.len() - 1]);
        let builder = || ThreadPoolBuilder::new().cpus([last, last, first]);
        assert_eq!(pins(&builder().build().unwrap()), [last, last, first]);
        assert_eq!(pins(&builder().pin_threads(true).num_threads(1).build().unwrap()), [last]);
        assert_eq!(pins(&builder().num_threads(4).build().unwrap()), [last, last, first, last]);

        let core = fork_union_core::ThreadPool::builder().cpus([last; 5]).build().unwrap();
        assert_eq!((core.threads(), mask()), (5, all));
    });
}

#[test]
fn a_bad_list_is_an_error_that_says_why() {
    let first = mask()[0];
    for outside in [mask().pop().unwrap() + 1, usize::MAX] {
        // Even if no thread would get it.
        let error = ThreadPoolBuilder::new().num_threads(1).cpus([first, outside]).build();
        assert!(error.unwrap_err().to_string().starts_with(&format!("CPU {outside} is not in")));
    }
    let error = ThreadPoolBuilder::new().cpus([]).build().unwrap_err();
    assert!(error.to_string().contains("list is empty"));
    assert!(matches!(fork_union_core::ThreadPool::builder().cpus([]).build(), Err(Error::NoCpus)));
}

#[cfg(windows)]
#[test]
fn the_default_count_follows_the_process_mask() {
    use windows_sys::Win32::System::Threading::{GetCurrentProcess, SetProcessAffinityMask};

    isolated(&[], || {
        // SAFETY: it takes no pointer.
        let process = unsafe { GetCurrentProcess() };
        // SAFETY: a process's handle to itself is always valid.
        assert_ne!(unsafe { SetProcessAffinityMask(process, 1 << mask()[0]) }, 0);
        assert_eq!(fork_union_core::Builder::default_threads(), 1);
        assert_eq!(fork_union_iter::current_num_threads(), 1);
    });
}

#[cfg(feature = "hwlocality")]
#[test]
fn each_node_gets_a_pool_on_its_own_cpus() {
    // Pretends that each CPU is a node.
    let nodes = format!("numa:{} core:1 pu:1", mask().pop().unwrap() + 1);
    isolated(&[("HWLOC_SYNTHETIC", &nodes)], || {
        let machine = fork_union_iter::Topology::detect().unwrap();
        let on = |topology| ThreadPoolBuilder::new().topology(topology);
        let nodes = machine.nodes();
        let pools = nodes.iter().map(|node| on(node).build().unwrap());
        assert_eq!(pools.flat_map(|pool| pins(&pool)).collect::<Vec<_>>(), mask());

        let twice: Vec<_> = mask().into_iter().flat_map(|cpu| [cpu; 2]).collect();
        assert_eq!(pins(&on(&machine).num_threads(twice.len()).build().unwrap()), twice);
        let core = fork_union_core::ThreadPool::builder().topology(&nodes[0]).build().unwrap();
        assert_eq!(core.threads(), 1);
    });
}
