//! The rule below every merge: a side that changed something wins over one that did not.

/// `None` if both `sides` changed `base`, and differently.
pub fn pick<T: PartialEq>(base: Option<T>, [first, second]: [T; 2]) -> Option<T> {
    match base {
        _ if first == second => Some(first),
        Some(base) if base == first => Some(second),
        Some(base) if base == second => Some(first),
        _ => None,
    }
}

/// Like [`pick`], for something that may be absent. If both changed it, the first that has it wins.
pub fn prefer_first<T: PartialEq + Clone>(base: Option<T>, sides: [Option<T>; 2]) -> Option<T> {
    pick(Some(base), sides.clone()).unwrap_or_else(|| sides.into_iter().flatten().next())
}
