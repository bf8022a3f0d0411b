//! Segments and polylines in three dimensions.

use super::vector::Point;

/// Returns the distance from `point` to a segment.
pub fn distance_to_segment((start, end): (Point, Point), point: Point) -> f64 {
    let fraction = (point - start).dot(end - start) / start.distance_squared(end).max(f64::MIN_POSITIVE);
    start.lerp(end, fraction.clamp(0.0, 1.0)).distance(point)
}

/// Appends the Douglas-Peucker simplification of `points` to `output`, without the last point.
///
/// `measure_error` gives the deviation of a point from a segment, as a fraction of the deviation that is allowed.
pub fn simplify(points: &[Point], measure_error: &impl Fn((Point, Point), Point) -> f64, output: &mut Vec<Point>) {
    let [first, interior @ .., last] = points else { return };
    let errors = (1..).zip(interior).map(|(index, &point)| (index, measure_error((*first, *last), point)));
    match errors.max_by(|a, b| a.1.total_cmp(&b.1)) {
        Some((index, error)) if error > 1.0 => {
            simplify(&points[..=index], measure_error, output);
            simplify(&points[index..], measure_error, output);
        }
        _ => output.push(*first),
    }
}
