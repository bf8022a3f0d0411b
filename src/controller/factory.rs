//! The data that all threads' built-in movers share.

use super::builtin_mover::BuiltinMover;
use super::surface_edges::{find_steep_faces, find_surface_edges};
use crate::collision::MeshAdjacency;
use crate::geometry::{Aabb2, Plan, Point};
use crate::level::Level;
use crate::movement::{Abilities, Mover, MoverSource};
use crate::scene::Agent;

/// A level that is prepared for one agent. It creates a built-in mover for each thread.
pub struct BuiltinMoverFactory<'a> {
    level: &'a Level,
    agent: Agent,
    adjacency: MeshAdjacency,
}

impl<'a> BuiltinMoverFactory<'a> {
    /// Computes the level's mesh adjacency, and builds its collision BVH in parallel.
    pub fn new(level: &'a Level, agent: &Agent) -> Self {
        let (adjacency, _) = rayon::join(|| MeshAdjacency::new(level, agent.max_slope), || level.solid());
        Self { level, agent: agent.clone(), adjacency }
    }

    /// Reuses the `adjacency` of an earlier instance for the same level and agent.
    pub(crate) fn with_adjacency(level: &'a Level, agent: &Agent, adjacency: &MeshAdjacency) -> Self {
        Self { level, agent: agent.clone(), adjacency: adjacency.clone() }
    }

    /// Returns the mesh adjacency, so that a later instance can reuse it.
    pub(crate) fn adjacency(&self) -> &MeshAdjacency {
        &self.adjacency
    }

    /// Returns the level that the movers collide with.
    pub fn level(&self) -> &'a Level {
        self.level
    }

    /// Returns the edges near `area` at which walkable ground can end, each as a start, an end, and the horizontal unit
    /// normal that points onto the ground. That normal is zero for a ridge or a peak, which has no width.
    pub(crate) fn find_surface_edges(&self, area: &Aabb2) -> Vec<(Point, Point, Plan)> {
        find_surface_edges(self.level, &self.adjacency, &self.agent, area)
    }

    /// Returns the center and the upward unit normal of each face near `area` that is too steep to stand on, but not a
    /// wall.
    pub(crate) fn find_steep_faces(&self, area: &Aabb2) -> Vec<(Point, Point)> {
        find_steep_faces(self.level, &self.adjacency, &self.agent, area)
    }

    /// Creates a mover for `agent`. It may differ slightly from the agent that the level was prepared for, which lets a
    /// check test the effect of changing a limit.
    pub(crate) fn create_mover_for(&self, agent: &Agent) -> BuiltinMover<'_> {
        BuiltinMover::new(self.level, &self.adjacency, agent)
    }
}

impl MoverSource for BuiltinMoverFactory<'_> {
    fn mover(&self) -> Box<dyn Mover + '_> {
        Box::new(self.create_mover_for(&self.agent))
    }

    fn abilities(&self) -> Abilities {
        Abilities { jumps: true, steers: true, crouch_jumps: true, mantles: true, crouches: true, swims: true }
    }
}
