use fork_union_iter::prelude::*;

fn closures_write_a_local(items: &[u8], mut total: u8) {
    items.par_iter().for_each(|item| total += item); //~ E0596
    items.par_for(|item| total += item); //~ E0596
}

fn a_closure_grows_a_vector(items: &[u8], mut seen: Vec<u8>) {
    items.par_iter().for_each(|&item| seen.push(item)); //~ E0596
}

fn an_item_reads_its_neighbour(items: &mut [u8]) {
    items.par_iter_mut().for_each(|item| *item = items[0]); //~ E0502
}

fn a_slice_is_mapped_onto_itself(items: &mut [u8]) {
    items.par_map_into(items, |item| item + 1); //~ E0502
}

fn both_halves_write(mut total: u8) {
    fork_union_iter::join(|| total += 1, || total += 1); //~ E0499
}

fn main() {}
