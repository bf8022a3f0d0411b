//! The building blocks for rejecting scene values that parse, but are invalid.

use std::collections::HashSet;
use std::ops::RangeInclusive;

use crate::geometry::{ConvexHull, CoordinateSystem, LevelPoint, Point};

/// The largest coordinate in meters. Beyond it, sweeps lose the precision that they need.
pub(crate) const MAX_COORDINATE: f64 = 1e6;

/// The accepted values of `units_per_meter`, from megameters to micrometers.
const UNITS_PER_METER_RANGE: RangeInclusive<f64> = 1e-6..=1e6;

/// The result of a validation. The error message begins with the path of the invalid key.
pub(super) type Validation = Result<(), String>;

/// Validates each of `items`, and prefixes the first error with `key[index]`. `validate` must begin its messages with
/// `.` and a key of the item, or with `:` for the whole item.
pub(super) fn validate_each<T>(key: &str, items: &[T], validate: impl Fn(&T) -> Validation) -> Validation {
    for (index, item) in items.iter().enumerate() {
        validate(item).map_err(|message| format!("{key}[{index}]{message}"))?;
    }
    Ok(())
}

pub(super) fn validate_unique_names<T>(key: &str, items: &[T], name_of: impl Fn(&T) -> &String) -> Validation {
    let mut seen_names = HashSet::new();
    for (index, name) in items.iter().map(name_of).enumerate() {
        if !seen_names.insert(name) {
            return Err(format!("{key}[{index}].name: \"{name}\" is used twice; names in {key} must be unique"));
        }
    }
    Ok(())
}

pub(super) fn validate_units_per_meter(key: &str, value: f64) -> Validation {
    if UNITS_PER_METER_RANGE.contains(&value) {
        return Ok(());
    }
    Err(format!("{key}: must be from 1e-6 to 1e6, such as 100 for centimeters, but is {value}"))
}

/// Rejects negative values and NaN.
pub(super) fn validate_non_negative(key: &str, value: f64) -> Validation {
    if value >= 0.0 { Ok(()) } else { Err(format!("{key}: must be at least 0, but is {value}")) }
}

pub(super) fn validate_position(key: &str, position: LevelPoint, coordinate_system: &CoordinateSystem) -> Validation {
    if coordinate_system.to_world(position).abs().cmplt(Point::splat(MAX_COORDINATE)).all() {
        return Ok(());
    }
    Err(format!(
        "{key}: {position} is over 1,000 km from the origin, which is the limit on each axis; check units_per_meter"
    ))
}

pub(super) fn validate_box(key: &str, min: LevelPoint, max: LevelPoint) -> Validation {
    if (0..3).all(|axis| min.0[axis] < max.0[axis]) {
        return Ok(());
    }
    Err(format!("{key}: min {min} must be below max {max} on every axis"))
}

pub(super) fn validate_hull(key: &str, points: &[LevelPoint], coordinate_system: &CoordinateSystem) -> Validation {
    let max_count = ConvexHull::MAX_POINT_COUNT;
    if !(4..=max_count).contains(&points.len()) {
        return Err(format!("{key}: must have from 4 to {max_count} points, but has {}", points.len()));
    }
    validate_each(key, points, |&point| validate_position("", point, coordinate_system))?;
    match ConvexHull::new(&coordinate_system.points_to_world(points)) {
        Some(_) => Ok(()),
        None => Err(format!("{key}: must enclose a volume, but all points are in one plane")),
    }
}
