//! An agent's dimensions and abilities, in meters.

use crate::collision::{AgentShape, Shape};
use crate::geometry::{Plan, Point};

/// Keeps a slope of exactly `max_slope` walkable despite rounding.
const SLOPE_COSINE_EPSILON: f64 = 1e-9;

/// An agent with every value resolved, in meters and seconds.
#[derive(Clone, Debug, PartialEq)]
pub struct Agent {
    /// The name that reports use.
    pub name: String,
    /// The collision shape.
    pub shape: Shape,
    /// Half the width, from 0.05 to 50 meters.
    pub radius: f64,
    /// The height from feet to head, in meters. A capsule's is at least twice its radius.
    pub height: f64,
    /// The height of the highest step that the agent walks up, in meters. It is less than `height`.
    pub step: f64,
    /// The steepest slope that the agent stands on, from 1 to 89 degrees.
    pub max_slope: f64,
    /// How high the feet rise in a jump, in meters. 0 disables jumping.
    pub jump: f64,
    /// The top horizontal speed in the air, in meters per second. With 0, the agent drops straight down from ledges.
    pub speed: f64,
    /// The horizontal acceleration in the air, in meters per second squared. With 0, every flight is a fixed arc.
    pub air_control: f64,
    /// The speed up to which air control has its full effect, in meters per second. Strafing leads on to `speed`.
    pub air_speed: f64,
    /// The number of further jumps in one flight.
    pub air_jumps: u32,
    /// How much crouching in the air raises the feet, in meters.
    pub crouch_jump: f64,
    /// The highest ledge above the feet that the agent pulls itself onto, in meters.
    pub mantle: f64,
    /// Whether a face that is too steep to stand on turns horizontal speed into height. It needs air control.
    pub slope_boost: bool,
    /// The downward acceleration, in meters per second squared.
    pub gravity: f64,
    /// The height when crouching, in meters, or `None` if the agent cannot crouch.
    pub crouch_height: Option<f64>,
    /// The height of the longest fall that the agent survives, in meters, or `None` if it survives any.
    pub max_fall: Option<f64>,
    /// Whether the agent also steps up while it descends from a jump.
    pub steps_in_air: bool,
    /// Whether the agent swims in water volumes. If not, it walks on the bottom.
    pub swims: bool,
    /// The highest bank above the water that a swimmer climbs out onto, in meters, if that is more than `step`.
    pub water_jump: f64,
    /// The height of the eye above the feet, in meters.
    pub eye: f64,
}

impl Default for Agent {
    /// A person who does not jump.
    fn default() -> Self {
        Self {
            name: "player".into(),
            shape: Shape::Capsule,
            radius: 0.3,
            height: 1.8,
            step: 0.4,
            max_slope: 45.0,
            jump: 0.0,
            speed: 0.0,
            air_control: 0.0,
            air_speed: 0.0,
            air_jumps: 0,
            crouch_jump: 0.0,
            mantle: 0.0,
            slope_boost: false,
            gravity: 9.81,
            crouch_height: None,
            max_fall: None,
            steps_in_air: false,
            swims: true,
            water_jump: 0.0,
            eye: 1.62,
        }
    }
}

impl Agent {
    /// The shape in the lowest posture. It fits wherever the upright one does, so it decides where the agent can go.
    pub(crate) fn collision_shape(&self) -> AgentShape {
        AgentShape { height: self.crouch_height.unwrap_or(self.height), ..self.upright_shape() }
    }

    /// The shape when standing upright.
    pub(crate) fn upright_shape(&self) -> AgentShape {
        AgentShape { kind: self.shape, radius: self.radius, height: self.height }
    }

    /// How far the agent's axis can be beyond a ledge while it still stands, in meters.
    pub(crate) fn max_overhang(&self) -> f64 {
        match self.shape {
            Shape::Capsule => self.radius * self.max_slope.to_radians().sin(),
            Shape::Box => self.radius,
        }
    }

    /// Like [`Self::max_overhang`], for a ledge with the horizontal normal `outward`. A box overhangs further by its corner.
    pub(crate) fn max_overhang_toward(&self, outward: Plan) -> f64 {
        self.max_overhang() * if self.shape == Shape::Box { outward.abs().element_sum() } else { 1.0 }
    }

    /// How far the feet can be below a ledge while the agent still stands on it, in meters.
    pub(crate) fn max_ledge_sink(&self) -> f64 {
        self.collision_shape().corner_radius() * (1.0 - self.max_slope.to_radians().cos())
    }

    /// How far the feet can be below a ledge in flight for the agent to still land on it, in meters.
    pub(crate) fn ledge_catch_height(&self) -> f64 {
        if self.steps_in_air { self.step.max(self.max_ledge_sink()) } else { self.max_ledge_sink() }
    }

    /// The smallest vertical distance between two valid positions on one vertical line, in meters.
    pub(crate) fn min_layer_separation(&self) -> f64 {
        self.collision_shape().height - (2.0 * self.max_ledge_sink()).min(self.radius)
    }

    /// Positions on one vertical line that are closer than this, in meters, are in the same layer.
    pub(crate) fn layer_height_tolerance(&self) -> f64 {
        self.min_layer_separation() / 2.0
    }

    /// How far above or below a sample its ground is searched for, in meters. This allows for the contact offsets of
    /// different movers.
    pub(crate) fn ground_search_distance(&self) -> f64 {
        self.radius / 2.0
    }

    /// Whether a surface is walkable. `normal` may have any length and either sign.
    pub fn is_walkable_normal(&self, normal: Point) -> bool {
        normal.z.abs() >= normal.length() * self.max_slope.to_radians().cos() - SLOPE_COSINE_EPSILON
    }

    /// The upward speed at the start of a jump, in meters per second.
    pub(crate) fn jump_speed(&self) -> f64 {
        (2.0 * self.gravity * self.jump).sqrt()
    }

    /// The highest bank above the water that the agent climbs out onto, in meters.
    pub(crate) fn max_bank_height(&self) -> f64 {
        self.step.max(self.water_jump)
    }

    /// The time in seconds to fall `height` meters from rest, or to rise that far to the apex.
    pub(crate) fn time_to_fall(&self, height: f64) -> f64 {
        (2.0 * height.max(0.0) / self.gravity).sqrt()
    }
}
