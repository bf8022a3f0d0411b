//! One thread's built-in mover, with the ground queries that the checks use.

use super::character::Character;
use super::character_controller::CharacterController;
use super::open_ground::{prove_cell_is_open, prove_ring_has_no_hole};
use super::step_classifier::is_supported;
use crate::collision::{ContactState, MeshAdjacency};
use crate::geometry::{Aabb2, Point};
use crate::level::{Level, TriangleId};
use crate::movement::{Drive, Input, Mover, Outcome, Request};
use crate::scene::Agent;

/// The result of a downward shape cast: what the agent rests on.
#[derive(Clone, Copy, Debug)]
pub struct GroundContact {
    /// The position at which the agent rests.
    pub feet: Point,
    /// The touched triangle.
    pub triangle: TriangleId,
    /// The contact point on that triangle.
    pub point: Point,
    /// The unit normal of the contact. On an edge or a vertex it is not the triangle's normal.
    pub normal: Point,
    /// Whether the agent can stay there, because the contact is walkable or on a step.
    pub is_supported: bool,
}

/// One thread's built-in mover for one agent.
pub struct BuiltinMover<'a> {
    /// The controller for the agent's lowest shape: the crouched one, if the agent can crouch.
    controller: CharacterController<'a>,
    /// The controller for the upright shape of an agent that can crouch.
    upright_controller: Option<CharacterController<'a>>,
}

/// Returns the highest support with the feet within `max_distance` above or below `feet`.
fn cast_down_near(character: &mut Character, feet: Point, max_distance: f64) -> Option<ContactState> {
    character.caster.cast_down(feet + Point::Z * max_distance, feet.z - max_distance)
}

impl<'a> BuiltinMover<'a> {
    /// Creates a mover with empty caches.
    pub(super) fn new(level: &'a Level, adjacency: &'a MeshAdjacency, agent: &Agent) -> Self {
        let create_controller = |shape| CharacterController::new(Character::new(level, adjacency, agent, shape));
        Self {
            controller: create_controller(agent.collision_shape()),
            upright_controller: agent.crouch_height.map(|_| create_controller(agent.upright_shape())),
        }
    }

    /// Returns what the agent would rest on within `max_distance` above or below `feet`. The agent may overlap other
    /// geometry there.
    pub fn find_ground_contact(&mut self, feet: Point, max_distance: f64) -> Option<GroundContact> {
        let character = self.controller.begin_query();
        let state = cast_down_near(character, feet, max_distance)?;
        Some(GroundContact {
            feet: state.feet,
            triangle: character.caster.triangle(&state).triangle_id,
            point: character.compute_surface_point(&state),
            normal: state.contact.normal,
            is_supported: is_supported(character, &state),
        })
    }

    /// Returns the position within `max_distance` above or below `feet` at which the agent rests, if its contact there
    /// is walkable and it overlaps nothing.
    pub fn find_standing_position(&mut self, feet: Point, max_distance: f64) -> Option<Point> {
        let character = self.controller.begin_query();
        let state = cast_down_near(character, feet, max_distance)?;
        (character.is_walkable(&state) && character.caster.is_position_free(state.feet)).then_some(state.feet)
    }

    /// Returns whether the agent's lowest shape overlaps nothing at `feet`.
    pub fn is_position_free(&mut self, feet: Point) -> bool {
        self.controller.begin_query().caster.is_position_free(feet)
    }

    /// Returns whether a ceiling keeps the agent from standing upright at the valid position `feet`.
    pub fn must_crouch(&mut self, feet: Point) -> bool {
        let crouched = self.controller.begin_query();
        let Some(upright_controller) = &self.upright_controller else { return false };
        let height_difference = upright_controller.character().shape.height - crouched.shape.height;
        crouched.caster.cast_up(feet, height_difference).is_some()
    }
}

impl Mover for BuiltinMover<'_> {
    fn drive_toward_point(&mut self, request: &Request) -> Drive {
        if !request.upright {
            return self.controller.simulate(request);
        }
        if self.must_crouch(request.from) {
            return Drive::new(request.from, Outcome::Blocked);
        }
        self.upright_controller.as_mut().unwrap_or(&mut self.controller).simulate(request)
    }

    fn execute_inputs(&mut self, start: Point, inputs: &[Input]) -> Drive {
        self.controller.execute_inputs(start, inputs)
    }

    fn prove_cell_is_open(&mut self, start: Point, cell: &Aabb2, corner_heights: &mut [Option<f64>; 4]) -> bool {
        // The proof assumes that every triangle blocks from both sides.
        if self.controller.character().caster.level().has_one_sided_triangles() {
            return false;
        }
        prove_cell_is_open(self.controller.begin_query(), start, cell, corner_heights)
    }

    fn prove_ring_has_no_hole(&mut self, ring: &[Point]) -> bool {
        prove_ring_has_no_hole(self.controller.begin_query(), ring)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::geometry::Plan;
    use crate::movement::Until;
    use crate::test_support::geometry::LevelBuilder;

    /// Runs `test` for an agent that crouches to 1 m, in a level whose eastern half has a ceiling at 1.2 m.
    fn with_crouching_mover(test: impl FnOnce(&mut BuiltinMover)) {
        let level = LevelBuilder::with_floor().add_box([0.0, 5.0], [-5.0, 5.0], [1.2, 3.0]).build();
        let agent = Agent { crouch_height: Some(1.0), ..Agent::default() };
        let adjacency = MeshAdjacency::new(&level, agent.max_slope);
        test(&mut BuiltinMover::new(&level, &adjacency, &agent));
    }

    #[test]
    fn agent_must_crouch_only_under_a_low_ceiling() {
        with_crouching_mover(|mover| {
            assert!(mover.must_crouch(Point::X));
            assert!(!mover.must_crouch(Point::NEG_X));
        });
    }

    #[test]
    fn low_ceiling_blocks_only_an_upright_walk() {
        with_crouching_mover(|mover| {
            let request = Request::walk(Point::NEG_X, Plan::X, Until::FirstObstacle);
            assert_eq!(mover.drive_toward_point(&request).outcome, Outcome::Arrived);
            assert_eq!(mover.drive_toward_point(&Request { upright: true, ..request }).outcome, Outcome::Blocked);
        });
    }
}
