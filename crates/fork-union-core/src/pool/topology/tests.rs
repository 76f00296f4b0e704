use hwlocality::cpu::cpuset::CpuSet;

use super::Topology;

/// Two sockets, each a NUMA node with two caches of four cores. CPUs 2n and 2n + 1 share core n.
const SERVER: &str = "package:2 [numa] l3:2 core:4 pu:2";

fn machine(description: &str) -> hwlocality::Topology {
    hwlocality::Topology::builder().from_synthetic(description).unwrap().build().unwrap()
}

fn whole(description: &str) -> Topology {
    Topology::read(&machine(description), |_| true)
}

#[test]
fn few_threads_share_one_cache_and_no_core() {
    assert!(whole(SERVER).cpus(0).is_empty());
    assert_eq!(whole(SERVER).cpus(1), [0]);
    assert_eq!(whole(SERVER).cpus(4), [0, 2, 4, 6]);
}

#[test]
fn halving_the_seats_cuts_between_sockets_and_then_caches() {
    assert_eq!(whole(SERVER).cpus(6), [0, 2, 4, 8, 10, 12]);
    assert_eq!(whole(SERVER).cpus(12), [0, 2, 4, 8, 10, 12, 16, 18, 20, 24, 26, 28]);
    for threads in (12..=72).step_by(4) {
        let cpus = whole(SERVER).cpus(threads);
        for (cache, quarter) in cpus.chunks(threads / 4).enumerate() {
            assert!(quarter.iter().all(|cpu| cpu / 8 == cache), "{cpus:?}");
        }
    }
}

#[test]
fn every_count_loads_cores_and_cpus_evenly() {
    let server = whole(SERVER);
    for threads in 1..100 {
        let cpus = server.cpus(threads);
        assert!(cpus.len() == threads && cpus.is_sorted(), "{cpus:?}");
        for width in [1, 2] {
            let load = |unit| cpus.iter().filter(|&cpu| cpu / width == unit).count();
            let loads: Vec<_> = (0..32 / width).map(load).collect();
            assert!(loads.iter().max().unwrap() - loads.iter().min().unwrap() <= 1, "{cpus:?}");
        }
    }
}

#[test]
fn seats_follow_the_hardware_and_not_the_numbering() {
    let interleaved = whole("package:2 core:2 pu:2(indexes=0,4,2,6,1,5,3,7)");
    assert_eq!(interleaved.cpus(2), [0, 2]);
    assert_eq!(interleaved.cpus(4), [0, 2, 1, 3]);
    assert_eq!(interleaved.cpus(8), [0, 4, 2, 6, 1, 5, 3, 7]);
}

#[test]
fn fast_cores_come_first_and_slow_ones_before_siblings() {
    let mut hybrid = machine("core:4 pu:2");
    hybrid.edit(|editor| {
        for (speed, cpus) in [0..4, 4..8].into_iter().enumerate() {
            let cpus = CpuSet::from_range(cpus);
            editor.register_cpu_kind(&cpus, Some(speed), []).unwrap();
        }
    });
    let hybrid = Topology::read(&hybrid, |_| true);
    assert_eq!(hybrid.cpus(2), [4, 6]);
    assert_eq!(hybrid.cpus(4), [0, 2, 4, 6]);
    assert_eq!(hybrid.cpus(6), [0, 2, 4, 5, 6, 7]);
}

#[test]
fn only_the_mask_counts() {
    // One core on the first socket, and three on the second, of which one lacks its first CPU.
    let masked = Topology::read(&machine(SERVER), |cpu| [0, 1, 16, 17, 19, 20].contains(&cpu));
    assert_eq!(masked.cpu_count(), 6);
    assert_eq!(masked.cpus(3), [16, 19, 20]);
    assert_eq!(masked.cpus(4), [0, 16, 19, 20]);
    assert!(Topology::read(&machine(SERVER), |_| false).cpus(3).is_empty());
}

#[test]
fn each_cpu_belongs_to_one_node() {
    let nodes = |topology: Topology| -> Vec<_> {
        topology.nodes().iter().map(|node| node.cpus(node.cpu_count())).collect()
    };
    assert_eq!(nodes(whole(SERVER)), [Vec::from_iter(0..16), Vec::from_iter(16..32)]);
    assert_eq!(nodes(whole("core:3 pu:1")), [[0, 1, 2]]);
    // A second kind of memory beside the same cores, and memory that belongs to none.
    assert_eq!(nodes(whole("[numa] package:2 [numa] [numa] core:2 pu:1")), [[0, 1], [2, 3]]);
    assert_eq!(nodes(Topology::read(&machine(SERVER), |cpu| cpu > 29)), [[30, 31]]);
}
