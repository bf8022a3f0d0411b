//! How a finding is recognized in a later build: by its id, or by the overlap of its bounds.
//!
//! Users store ids in accepted-findings files, so the way in which they are computed must not change.

use twox_hash::XxHash3_128;

use crate::checks::Finding;
use crate::geometry::{Aabb3, Point};

/// Bounds are compared with this margin around them, in meters, so that a point has a volume.
pub(super) const BOUNDS_MARGIN: f64 = 0.5;

/// Two bounds are the same location if their intersection has this fraction of the larger one's volume.
const MIN_OVERLAP_FRACTION: f64 = 0.5;

/// Added before a position or a size is quantized, in meters. Levels are built on round numbers, which must not lie on
/// a threshold.
const POSITION_OFFSET: f64 = 0.63;
const SIZE_OFFSET: f64 = 1.37;

/// Each size class is this many times larger than the previous one.
const SIZE_CLASS_RATIO: f64 = 4.0;

/// Selects the six hexadecimal digits of the hash that an id shows.
const HASH_MASK: u128 = 0xff_ffff;

/// Computes the id of `finding` from `agent` and its subject, or else its quantized center and size.
///
/// The id depends neither on the rest of the level nor on the route.
pub(super) fn compute_finding_id(agent: &str, finding: &Finding) -> String {
    let key = match &finding.subject {
        Some(subject) => format!("{agent}\n{subject}"),
        None => {
            let center = (finding.bounds.center() + POSITION_OFFSET).floor().as_i64vec3();
            // The size class distinguishes a hole from an outer edge with the same center.
            let size_class = (finding.bounds.size().max_element() + SIZE_OFFSET).log(SIZE_CLASS_RATIO).floor();
            format!("{agent}\n{center} {size_class}")
        }
    };
    format!("{}-{:06x}", finding.kind, XxHash3_128::oneshot(key.as_bytes()) & HASH_MASK)
}

/// Computes the id of the group of `finding` from `agent` and its cause. Returns `None` if it has no shared cause.
pub(super) fn compute_group_id(agent: &str, finding: &Finding) -> Option<String> {
    let key = format!("{agent}\n{}", finding.cause.as_ref()?);
    Some(format!("{}-group-{:06x}", finding.kind, XxHash3_128::oneshot(key.as_bytes()) & HASH_MASK))
}

/// Whether the bounds of two findings overlap enough to be the same location.
pub(crate) fn is_same_location(a: &Aabb3, b: &Aabb3) -> bool {
    let [a, b] = [a, b].map(|bounds| bounds.expanded(Point::splat(BOUNDS_MARGIN)));
    let shared_volume = (a.max.min(b.max) - a.min.max(b.min)).max(Point::ZERO).element_product();
    shared_volume >= MIN_OVERLAP_FRACTION * a.size().element_product().max(b.size().element_product())
}
