//! The entry point for exploring a level.

use std::sync::atomic::{AtomicU64, Ordering};

use super::coarse_fill::CoarseFloodFill;
use super::exploration::Exploration;
use super::incremental::restore_tiles;
use super::level_changes::LevelChanges;
use crate::controller::BuiltinMoverFactory;
use crate::error::Result;
use crate::flood_fill::{Progress, Scheduler, TileMap};
use crate::geometry::{Aabb3, CoordinateSystem, Point};
use crate::graph::Coverage;
use crate::level::Level;
use crate::movement::MoverSource;
use crate::probe::{Environment, GoalVolume, Link, StopVolumes, Water, collect_goal_volumes};
use crate::route::Router;
use crate::scene::{Agent, Scene};

/// The maximum radius of a local flood fill, in cells, which bounds its cost for small cell sizes.
const MAX_LOCAL_RADIUS_IN_CELLS: f64 = 200.0;

/// The default number of polygons above which idle tiles are evicted. Smaller fills need too little memory to gain.
const DEFAULT_EVICTION_THRESHOLD: usize = 500_000;

/// Explores one level for one agent with one mover, on rayon's current thread pool.
pub struct Explorer<'a> {
    /// Creates the movers that confirm every move.
    pub mover_factory: &'a dyn MoverSource,
    /// The level's geometry, which only proposes moves.
    geometry: &'a BuiltinMoverFactory<'a>,
    /// The agent that explores.
    pub agent: &'a Agent,
    /// The volumes at which exploration ends.
    pub stop_volumes: StopVolumes,
    /// The scene's links, one for each direction.
    pub links: Vec<Link>,
    pub(crate) water: Water,
    goal_volumes: Vec<GoalVolume>,
    /// The side length of a grid cell, in meters.
    pub cell_size: f64,
    /// While a flood fill has more polygons than this, tiles behind its front free most of their memory.
    pub eviction_threshold: usize,
    /// Receives progress events, from any thread.
    pub on_progress: Option<&'a (dyn Fn(Progress) + Sync)>,
    move_count: AtomicU64,
}

impl<'a> Explorer<'a> {
    /// Creates an explorer. `geometry` and `mover_factory` must have been created for `agent`.
    pub fn new(
        scene: &Scene,
        agent: &'a Agent,
        geometry: &'a BuiltinMoverFactory<'a>,
        mover_factory: &'a dyn MoverSource,
    ) -> Self {
        let links = Link::resolve_all(scene, geometry, agent);
        let forced_link_entries = links.iter().filter(|link| link.triggers_on_entry).map(|link| link.entry.clone());
        Self {
            mover_factory,
            geometry,
            agent,
            stop_volumes: StopVolumes::new(scene, agent, forced_link_entries),
            water: Water::new(scene, agent),
            goal_volumes: collect_goal_volumes(scene, agent, &links),
            links,
            cell_size: scene.cell_size_for(agent),
            eviction_threshold: DEFAULT_EVICTION_THRESHOLD,
            on_progress: None,
            move_count: AtomicU64::new(0),
        }
    }

    /// The level that is explored.
    pub fn level(&self) -> &'a Level {
        self.geometry.level()
    }

    /// The number of requests that the flood fill and the jump planner have sent to the mover so far.
    pub fn move_count(&self) -> u64 {
        self.move_count.load(Ordering::Relaxed)
    }

    /// Finds everywhere that the agent can reach from `starts`, which must be collision-free positions.
    ///
    /// # Errors
    ///
    /// Fails if the reachable ground exceeds the size limit of one run.
    pub fn explore(&self, starts: &[Point]) -> Result<Exploration<'_>> {
        explore_from_starts(self.scheduler(), self.create_tile_map(), starts)
    }

    /// Explores from `starts`, reusing the parts of `old_coverage` that `changes` leave valid.
    ///
    /// `old_coverage` must have been computed with the same settings.
    ///
    /// # Errors
    ///
    /// Fails if the reachable ground exceeds the size limit of one run.
    pub fn resume(&self, old_coverage: &Coverage, changes: &LevelChanges, starts: &[Point]) -> Result<Exploration<'_>> {
        explore_from_starts(self.scheduler(), restore_tiles(&self.environment(), old_coverage, changes), starts)
    }

    /// Finds the ground connected by two-way walks to the collision-free `start`, up to `max_distance` meters from it.
    pub fn fill_walk_component(&self, start: Point, max_distance: f64) -> Coverage {
        let radius = max_distance.min(MAX_LOCAL_RADIUS_IN_CELLS * self.cell_size);
        let mut stop_volumes = self.stop_volumes.clone();
        stop_volumes.restrict_bounds(Aabb3::from_points([start]).expanded(Point::splat(radius)));
        let scheduler = Scheduler {
            environment: Environment {
                stop_volumes: &stop_volumes,
                water: &Water::default(),
                links: &[],
                goal_volumes: &[],
                ..self.environment()
            },
            drops_from_ledges: false,
            eviction_threshold: self.eviction_threshold,
            on_progress: None,
            move_count: &AtomicU64::new(0),
        };
        let exploration = explore_from_starts(scheduler, self.create_tile_map(), &[start]);
        exploration.map(|exploration| exploration.coverage).unwrap_or_default()
    }

    /// Estimates the ground that the agent can walk to from `start`, up to `max_distance` meters along each axis.
    pub fn run_coarse_fill(&self, start: Point, max_distance: f64) -> CoarseFloodFill {
        CoarseFloodFill::from_start(&self.environment(), start, max_distance)
    }

    /// Creates a router that rounds waypoints as a report in `coordinate_system` does.
    pub fn create_router(&self, coordinate_system: CoordinateSystem) -> Router<'_> {
        Router::new(self.environment(), coordinate_system)
    }

    fn create_tile_map(&self) -> TileMap {
        TileMap::new(self.cell_size, self.agent.layer_height_tolerance())
    }

    fn environment(&self) -> Environment<'_> {
        Environment {
            agent: self.agent,
            mover_factory: self.mover_factory,
            geometry: self.geometry,
            stop_volumes: &self.stop_volumes,
            water: &self.water,
            links: &self.links,
            goal_volumes: &self.goal_volumes,
            cell_size: self.cell_size,
        }
    }

    fn scheduler(&self) -> Scheduler<'_> {
        Scheduler {
            environment: self.environment(),
            drops_from_ledges: true,
            eviction_threshold: self.eviction_threshold,
            on_progress: self.on_progress,
            move_count: &self.move_count,
        }
    }
}

/// Drops the agent from each of `starts` into `tiles`, and explores until nothing new is found.
fn explore_from_starts<'a>(scheduler: Scheduler<'a>, mut tiles: TileMap, starts: &[Point]) -> Result<Exploration<'a>> {
    let mut queries = scheduler.environment.create_queries();
    for &start in starts {
        if let Some(traversal) = queries.drop_to_ground(start) {
            tiles.queue_traversal(None, traversal);
        }
    }
    // The flood fill creates its own movers, so this one and its caches can be freed.
    drop(queries);
    Exploration::from_tiles(scheduler, tiles)
}
