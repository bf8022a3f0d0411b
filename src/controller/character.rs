//! The agent's shape and movement limits, with the tests on a single contact that all movement algorithms use.

use super::clipping::project_onto_slope;
use crate::collision::{
    AgentShape, ContactState, Feature, HEIGHT_TIE_TOLERANCE, MeshAdjacency, MinkowskiSlabs, PreparedTriangle, Shape,
    ShapeCaster,
};
use crate::geometry::tolerance::{CONTACT_OFFSET, SKIN_WIDTH};
use crate::geometry::{Plan, Point};
use crate::level::Level;
use crate::movement::TICK;
use crate::scene::Agent;

/// The slope limit is raised by this angle, in degrees. A slope that was built at exactly the limit is slightly to
/// either side of it after the level file has rounded its vertices.
const SLOPE_TOLERANCE_DEGREES: f64 = 0.01;

/// A box looks for ground this much (0.02 mm) more than a step below its feet, because it floats one contact offset
/// above the ground and the search excludes its lower limit.
const BOX_SNAP_MARGIN: f64 = 2.0 * CONTACT_OFFSET;

/// Returns the height of the feet below which `agent` is under all geometry of `level`, so that nothing can stop its
/// fall.
pub(crate) fn compute_kill_plane_z(level: &Level, agent: &Agent) -> f64 {
    level.bounds().min.z - agent.height
}

/// A collision-free position of the shape, with the contact below it if one is known.
#[derive(Clone, Copy, Debug)]
pub(super) enum Placement {
    /// The shape rests on a triangle, which need not be walkable.
    Touching(ContactState),
    /// No contact is known at this position of the feet.
    Airborne(Point),
}

impl Placement {
    /// Returns the position of the shape.
    pub fn feet(&self) -> Point {
        match self {
            Self::Touching(state) => state.feet,
            Self::Airborne(feet) => *feet,
        }
    }
}

/// The agent's limits of the same names.
#[derive(Clone, Copy)]
pub(super) struct AirLimits {
    pub air_control: f64,
    pub air_speed: f64,
    pub speed: f64,
    pub crouch_jump: f64,
    pub mantle: f64,
    pub slope_boost: bool,
}

impl AirLimits {
    /// Returns the highest horizontal speed to which the agent can accelerate from `current_speed` within `seconds`.
    ///
    /// Beyond `air_speed`, a player gains speed by strafing: each tick adds `air_speed` at a right angle.
    pub fn compute_max_speed(&self, current_speed: f64, seconds: f64) -> f64 {
        let strafing_speed = (current_speed.powi(2) + self.air_speed.powi(2) * seconds / TICK).sqrt();
        strafing_speed.max(self.air_speed).min(self.speed).max(current_speed)
    }
}

/// One shape of an agent in a level. Its only mutable state is the triangle cache inside `caster`.
pub(super) struct Character<'a> {
    /// The collision queries for `shape`.
    pub caster: ShapeCaster<'a>,
    /// The shape, inflated by the skin width.
    pub shape: AgentShape,
    /// The agent's step height, plus one skin width for the rounding in level files.
    pub step_height: f64,
    /// The cosine of the slope limit, which is the smallest z component of a walkable normal.
    pub slope_cos: f64,
    /// The sine of the slope limit.
    pub slope_sin: f64,
    /// The downward acceleration, in metres per second squared.
    pub gravity: f64,
    /// Whether the agent can climb a step while it descends through the air.
    pub steps_in_air: bool,
    /// What the agent can do in the air.
    pub air: AirLimits,
    /// See [`compute_kill_plane_z`].
    pub kill_plane_z: f64,
}

impl<'a> Character<'a> {
    /// Creates a character with the limits of `agent`. `shape` is its upright or its crouched shape, without the skin.
    pub fn new(level: &'a Level, adjacency: &'a MeshAdjacency, agent: &Agent, shape: AgentShape) -> Self {
        let Agent { air_control, air_speed, speed, crouch_jump, mantle, slope_boost, .. } = *agent;
        let shape = shape.inflated(SKIN_WIDTH);
        let (slope_sin, slope_cos) = (agent.max_slope + SLOPE_TOLERANCE_DEGREES).to_radians().sin_cos();
        Self {
            caster: ShapeCaster::new(level, adjacency, shape, slope_cos),
            shape,
            step_height: agent.step + SKIN_WIDTH,
            slope_cos,
            slope_sin,
            gravity: agent.gravity,
            steps_in_air: agent.steps_in_air,
            air: AirLimits { air_control, air_speed, speed, crouch_jump, mantle, slope_boost },
            kill_plane_z: compute_kill_plane_z(level, agent),
        }
    }

    /// Returns the longest horizontal move that one substep may make.
    #[inline]
    pub fn max_substep_length(&self) -> f64 {
        self.caster.max_cast_length()
    }

    /// Returns whether the character can climb every ledge that it can walk down. With a very low step height, a
    /// capsule's round bottom rolls down ledges that are higher than a step without losing its walkable contact.
    #[inline]
    pub fn has_reversible_steps(&self) -> bool {
        self.step_height >= self.shape.corner_radius() * (1.0 - self.slope_cos)
    }

    /// Returns the triangle that `state` touches.
    #[inline]
    pub fn touched_triangle(&self, state: &ContactState) -> &PreparedTriangle {
        &self.caster.triangle(state).geometry
    }

    /// Returns the slabs of the triangle that `state` touches. The shape must be a box.
    #[inline]
    pub fn touched_slabs(&self, state: &ContactState) -> &MinkowskiSlabs {
        &self.caster.triangle(state).slabs
    }

    /// Returns whether the contact's normal is within the slope limit.
    #[inline]
    pub fn is_walkable(&self, state: &ContactState) -> bool {
        state.contact.normal.z >= self.slope_cos
    }

    /// Returns whether the shape stands on unbroken ground, and overhangs no edge of it. A box never counts as fully
    /// supported, because its contact does not tell how much of its base is on the ground.
    pub fn is_fully_supported(&self, state: &ContactState) -> bool {
        if self.shape.is_box() {
            return false;
        }
        let adjacency = &self.caster.triangle(state).adjacency;
        match state.contact.feature {
            Feature::Face => self.is_walkable(state),
            Feature::Edge(edge_index) => adjacency.internal_edges[usize::from(edge_index)],
            Feature::Vertex => adjacency.is_interior(),
        }
    }

    /// Returns the contact point on the touched triangle. A box's contact point is on the box, so it is projected.
    pub fn compute_surface_point(&self, state: &ContactState) -> Point {
        match self.shape.kind {
            Shape::Capsule => state.contact.point,
            Shape::Box => {
                self.caster.level().find_closest_point(self.caster.triangle(state).triangle_id, state.contact.point)
            }
        }
    }

    /// Returns how far the shape can move horizontally in `direction` and stay on the face that it touches. That face
    /// must not be vertical.
    pub fn measure_distance_on_face(&self, state: &ContactState, direction: Plan) -> f64 {
        let normal = state.contact.normal;
        match self.shape.kind {
            Shape::Capsule => self.touched_triangle(state).find_exit(state.contact.point.truncate(), direction).0,
            Shape::Box => {
                self.touched_slabs(state).find_face_exit(state.feet, normal, project_onto_slope(normal, direction)).0
            }
        }
    }

    /// Returns how far below its feet the character looks for ground. For a capsule this covers a step, the round
    /// bottom, and a substep that leaves the steepest ascent for the steepest descent.
    pub fn snap_distance(&self) -> f64 {
        if self.shape.is_box() {
            return self.step_height + BOX_SNAP_MARGIN;
        }
        self.step_height + self.shape.radius + self.max_substep_length() * 2.0 * self.slope_sin / self.slope_cos
    }

    /// Moves the shape straight down from `feet` onto the ground, if there is any within [`Self::snap_distance`].
    pub fn snap_to_ground(&mut self, feet: Point) -> Placement {
        let support = self.caster.cast_down(feet, feet.z - self.snap_distance());
        support.map_or(Placement::Airborne(feet), Placement::Touching)
    }

    /// Snaps to the ground at `feet`, which a collision-free straight move from `start` has reached. The downward cast
    /// is skipped if the shape still rests on the same feature.
    pub fn snap_to_ground_after_move(&mut self, start: &ContactState, feet: Point) -> Placement {
        let state = if feet == start.feet { Some(*start) } else { self.find_continued_contact(start, feet) };
        state.map_or_else(|| self.snap_to_ground(feet), Placement::Touching)
    }

    /// Returns the state at the collision-free position `feet`, if that is within the height tie tolerance above the
    /// feature that `previous` touches. The shape is not lowered, because another triangle could be in that gap.
    #[inline]
    fn find_continued_contact(&self, previous: &ContactState, feet: Point) -> Option<ContactState> {
        let support =
            self.caster.find_support_on_same_feature(previous, feet.truncate(), feet.z - HEIGHT_TIE_TOLERANCE)?;
        // A steep contact may hide walkable ground in the gap. That ground would make the contact a step, so the
        // character continues either way.
        let is_conclusive = self.is_walkable(&support) || self.has_reversible_steps();
        let state = ContactState { feet: feet.max(support.feet), ..support };
        (support.feet.z <= feet.z + CONTACT_OFFSET && is_conclusive).then_some(state)
    }
}
