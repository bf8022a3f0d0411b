//! The level's own coordinates, which users see, and their conversion to world coordinates.

use std::fmt;
use std::str::FromStr;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::aabb::Aabb3;
use super::convex_region::ConvexRegion;
use super::vector::Point;

/// Reported positions have this many decimal places when a unit is a metre, which is a tenth of a millimetre.
const POSITION_DECIMAL_PLACES: i32 = 4;

/// The axis that points up in a level.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Up {
    /// As in glTF, Godot and Unity.
    #[serde(alias = "Y")]
    Y,
    /// As in Blender, Quake and Unreal.
    #[serde(alias = "Z")]
    Z,
}

impl fmt::Display for Up {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(if *self == Up::Y { "y" } else { "z" })
    }
}

impl FromStr for Up {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text {
            "y" | "Y" => Ok(Up::Y),
            "z" | "Z" => Ok(Up::Z),
            _ => Err("write y or z".into()),
        }
    }
}

/// A position `[x, y, z]` in the level's own axes and units, as its editor shows it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct LevelPoint(pub [f64; 3]);

/// Parses exactly `N` finite numbers, separated by commas or by spaces. Brackets are ignored, and so is the word `to`,
/// so that a position or a box can be pasted from a message or from JSON.
pub(crate) fn parse_numbers<const N: usize>(text: &str) -> Option<[f64; N]> {
    let text = text.replace(['(', ')', '[', ']'], " ").replace(" to ", ",");
    let words: Vec<&str> =
        if text.contains(',') { text.split(',').collect() } else { text.split_whitespace().collect() };
    let numbers = words.iter().map(|word| word.trim().parse().ok().filter(|value: &f64| value.is_finite()));
    numbers.collect::<Option<Vec<f64>>>()?.try_into().ok()
}

impl LevelPoint {
    /// The position as a command-line argument that needs no quotes: `X,Y,Z`.
    pub(crate) fn to_argument(self) -> String {
        self.0.map(|coordinate| round_to_decimals(coordinate, 3).to_string()).join(",")
    }
}

impl fmt::Display for LevelPoint {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let [x, y, z] = self.0.map(|coordinate| round_to_decimals(coordinate, 2));
        write!(formatter, "({x}, {y}, {z})")
    }
}

impl FromStr for LevelPoint {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        parse_numbers(text).map(Self).ok_or_else(|| "write three numbers with commas between, such as 4,0,-2.5".into())
    }
}

/// Rounds `value` to `decimal_places`. The result is never negative zero, which would print as `-0`.
pub fn round_to_decimals(value: f64, decimal_places: i32) -> f64 {
    let scale = 10_f64.powi(decimal_places);
    (value * scale).round() / scale + 0.0
}

/// A level's up axis and units. It converts between level coordinates and world coordinates, which are in metres with
/// z up.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct CoordinateSystem {
    /// The axis that points up.
    pub up: Up,
    /// The number of level units in a metre: 100 for centimetres.
    pub units_per_meter: f64,
}

impl CoordinateSystem {
    /// Converts a position to world coordinates.
    pub fn to_world(&self, LevelPoint([x, y, z]): LevelPoint) -> Point {
        match self.up {
            Up::Y => Point::new(x, -z, y) / self.units_per_meter,
            Up::Z => Point::new(x, y, z) / self.units_per_meter,
        }
    }

    /// Converts a position to level coordinates, rounded to a tenth of a millimetre or finer.
    pub fn to_level(&self, position: Point) -> LevelPoint {
        let decimal_places = POSITION_DECIMAL_PLACES - self.order_of_magnitude();
        let [x, y, z] = (position * self.units_per_meter).to_array();
        let coordinates = if self.up == Up::Y { [x, z, -y] } else { [x, y, z] };
        LevelPoint(coordinates.map(|coordinate| round_to_decimals(coordinate, decimal_places)))
    }

    /// Converts the box between two opposite corners to world coordinates.
    pub fn box_to_world(&self, min: LevelPoint, max: LevelPoint) -> Aabb3 {
        Aabb3::from_points([self.to_world(min), self.to_world(max)])
    }

    /// Converts the convex hull of `points` to world coordinates.
    pub fn hull_to_world(&self, points: &[LevelPoint]) -> ConvexRegion {
        ConvexRegion::from_points(&self.points_to_world(points))
    }

    pub(crate) fn points_to_world(&self, points: &[LevelPoint]) -> Vec<Point> {
        points.iter().map(|&point| self.to_world(point)).collect()
    }

    /// Converts a box to its minimum and maximum corner in level coordinates.
    pub fn box_to_level(&self, bounds: &Aabb3) -> (LevelPoint, LevelPoint) {
        let converted = Aabb3::from_points([bounds.min, bounds.max].map(|corner| self.to_level(corner).0.into()));
        (LevelPoint(converted.min.into()), LevelPoint(converted.max.into()))
    }

    /// Converts a length to level units for a message: to a millimetre below 1 m, and else to a centimetre.
    pub fn length_to_level(&self, meters: f64) -> f64 {
        let decimal_places = if meters.abs() < 1.0 { 3 } else { 2 };
        round_to_decimals(meters * self.units_per_meter, decimal_places - self.order_of_magnitude())
    }

    /// Formats a length in level units, with the name of the unit.
    pub(crate) fn format_length(&self, meters: f64) -> String {
        let unit = match self.units_per_meter {
            1.0 => "m",
            100.0 => "cm",
            1000.0 => "mm",
            _ => "units",
        };
        format!("{} {unit}", self.length_to_level(meters))
    }

    fn order_of_magnitude(&self) -> i32 {
        self.units_per_meter.log10().floor() as i32
    }
}

#[cfg(test)]
mod tests {
    use super::{CoordinateSystem, Up};

    #[test]
    fn formatted_length_names_the_unit() {
        let format_step = |units_per_meter| CoordinateSystem { up: Up::Y, units_per_meter }.format_length(0.45);
        assert_eq!([1.0, 100.0, 40.0].map(format_step), ["0.45 m", "45 cm", "18 units"]);
    }
}
