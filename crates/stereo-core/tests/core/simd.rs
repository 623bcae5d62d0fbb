//! Forcing an instruction set, and the buffers that kernels use.

use std::mem::discriminant;

use fearless_simd::{Level, Simd, dispatch};
use stereo_core::simd::{Aligned, InstructionSet, MAX_VECTOR_BYTES, level, vector_bytes};
use stereo_core::{Memory, Workspace, with_vector_count};

#[test]
fn a_set_is_forced_on_every_thread_of_its_pool_and_no_other() {
    let dispatched = || discriminant(&dispatch!(level(), simd => simd.level()));
    let pool = rayon::ThreadPoolBuilder::new().num_threads(3).build().unwrap();
    let mut seen = Vec::new();
    for set in InstructionSet::available() {
        let on_threads = || rayon::broadcast(|_| (dispatched(), vector_bytes()));
        let found = pool.install(|| set.run(on_threads)).unwrap();
        let bytes = match set.name() {
            "avx512" => 64,
            "avx2" => 32,
            _ => 16,
        };
        assert_eq!(found, [(found[0].0, bytes); 3], "{set}");
        assert!(!seen.contains(&found[0].0), "{set} runs the kernels of another set");
        seen.push(found[0].0);
        assert_eq!(pool.broadcast(|_| dispatched()), [discriminant(&Level::new()); 3]);
    }
    assert_eq!(seen.last(), Some(&dispatched()), "the best is last, and is the default");
}

#[test]
fn buffers_start_zeroed_and_stay_aligned() {
    let mut buffer = Aligned::<u16>::new(100);
    assert_eq!(*buffer, [0; 100]);
    let address = buffer.as_ptr();
    for len in [0, 1, 100, 101, 5000, 7] {
        buffer.resize(len);
        assert_eq!((buffer.len(), buffer.as_ptr().addr() % MAX_VECTOR_BYTES), (len, 0));
        assert!(len == 7 || len > 100 || buffer.as_ptr() == address, "memory is kept");
    }
}

#[test]
fn small_vector_counts_become_constants() {
    let constants = [0, 1, 4, 8, 9].map(|count| with_vector_count!(count, N => N));
    assert_eq!(constants, [0, 1, 4, 8, 0]);
}

#[test]
fn a_workspace_lends_each_buffer_to_one_borrower_at_a_time() {
    let workspace = Workspace::default();
    workspace.lend::<Vec<u8>>().push(1);
    assert!(workspace.lend::<Vec<u16>>().is_empty());
    let (first, second) = (workspace.lend::<Vec<u8>>(), workspace.lend::<Vec<u8>>());
    assert_eq!((first.len(), second.len()), (1, 0));
}

#[test]
fn memory_adds_up_and_saturates() {
    let need: Memory =
        [Memory::shared(10), Memory::per_thread(3), Memory::shared(1)].into_iter().sum();
    assert_eq!(need.total(4), 23);
    assert_eq!((need + Memory::per_thread(usize::MAX)).total(2), usize::MAX);
}
