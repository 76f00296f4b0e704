//! The cases, a family to a file. A name is `family/case`.

use crate::Case;

mod collect;
mod irregular;
mod numeric;
mod records;
mod reduce;
mod search;
mod sort;
mod stencil;
mod text;
mod update;

/// Every case.
pub fn cases() -> Vec<Case> {
    let families = [
        update::cases(),
        reduce::cases(),
        collect::cases(),
        search::cases(),
        text::cases(),
        sort::cases(),
        irregular::cases(),
        stencil::cases(),
        numeric::cases(),
        records::cases(),
    ];
    families.into_iter().flatten().collect()
}
