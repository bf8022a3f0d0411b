//! Queries on a finished run. They need only the run, so they work after the level's files have changed or gone.

use rayon::prelude::*;

use super::derived_cache::DerivedCache;
use super::ground_index::GroundIndex;
use super::input::Input;
use super::mover_conformance::{ConformanceCheck, check_conformance};
use super::pipeline::run_pipeline;
use super::replay::{ReplayResult, replay_routes, replay_routes_by_input};
use super::settings::PipelineSettings;
use crate::controller::{BuiltinMover, BuiltinMoverFactory};
use crate::error::{Error, Result};
use crate::explore::Explorer;
use crate::external::Game;
use crate::geometry::tolerance::SKIN_WIDTH;
use crate::geometry::{LevelPoint, Point};
use crate::graph::{Coverage, Distances, Regions, SurfacePoint};
use crate::level::Level;
use crate::movement::MoverSource;
use crate::navmesh::Audit;
use crate::reachability::find_target_destination;
use crate::results::{AgentReport, RouteReport};
use crate::route::Destination;
use crate::scene::{Agent, Expect, Target};
use crate::storage::RunRef;
use crate::visibility::{View, VisibilityQuery};

/// Queries on what one agent reached in one state. [`Run::queries`](crate::Run::queries) creates them.
pub struct Queries<'a> {
    pub(crate) run: RunRef<'a>,
    /// The index among the report's runs.
    pub(crate) index: usize,
    /// The agent, in metres.
    pub agent: Agent,
    /// The level, without the objects that are absent in this state.
    pub level: &'a Level,
    pub(crate) coverage: &'a Coverage,
    pub(crate) reference_movers: BuiltinMoverFactory<'a>,
    caches: &'a [DerivedCache],
    custom_movers: Option<&'a dyn MoverSource>,
}

impl<'a> Queries<'a> {
    pub(super) fn new(run: RunRef<'a>, caches: &'a [DerivedCache], index: usize) -> Self {
        let report = &run.report.runs[index];
        let agent = run.scene.resolved_agents().into_iter().find(|agent| agent.name == report.agent);
        let agent = agent.expect("every reported agent is in the scene");
        let cache = &caches[index];
        let level = match &report.without[..] {
            [] => run.level,
            absent_objects => cache.level.get_or_init(|| run.level.without(absent_objects)),
        };
        let builtin = match cache.adjacency.get() {
            Some(adjacency) => BuiltinMoverFactory::with_adjacency(level, &agent, adjacency),
            None => BuiltinMoverFactory::new(level, &agent),
        };
        _ = cache.adjacency.set(builtin.adjacency().clone());
        Self {
            run,
            index,
            agent,
            level,
            coverage: &run.coverages[index],
            reference_movers: builtin,
            caches,
            custom_movers: None,
        }
    }

    /// The results for this agent and state.
    pub fn report(&self) -> &'a AgentReport {
        &self.run.report.runs[self.index]
    }

    /// Makes and replays routes with `movers` instead of the built-in mover.
    pub fn with_movers(self, movers: &'a dyn MoverSource) -> Self {
        Self { custom_movers: Some(movers), ..self }
    }

    /// The reached position that is nearest to `point`, if any ground is reached.
    pub fn find_closest_position(&self, point: LevelPoint) -> Option<LevelPoint> {
        let coordinate_system = self.run.scene.coordinate_system();
        Some(coordinate_system.to_level(self.coverage.find_nearest_point(coordinate_system.to_world(point))?.position))
    }

    /// For each of `positions`, whether there is reached ground within `tolerance`, both horizontally and vertically,
    /// with any keys. `tolerance` is in level units, and defaults to the agent's radius. Nothing is explored.
    ///
    /// # Errors
    /// [`Error::InvalidArgument`] if `tolerance` is negative or not finite.
    pub fn check_positions(&self, positions: &[LevelPoint], tolerance: Option<f64>) -> Result<Vec<bool>> {
        if let Some(invalid) = tolerance.filter(|tolerance| !(0.0..f64::INFINITY).contains(tolerance)) {
            return Err(Error::InvalidArgument(format!("tolerance must be finite and at least 0, but is {invalid}")));
        }
        let coordinate_system = self.run.scene.coordinate_system();
        let tolerance = tolerance.map_or(self.agent.radius, |length| length / coordinate_system.units_per_meter);
        // The mover keeps the feet a fraction of the skin width off the ground.
        let tolerance = tolerance.max(SKIN_WIDTH);
        let stages: Vec<GroundIndex> = self
            .iter_stage_indices()
            .map(|index| GroundIndex::new(&self.run.coverages[index], self.agent.step))
            .collect();
        let positions = positions.par_iter().map(|&position| coordinate_system.to_world(position));
        let is_reached = |mover: &mut BuiltinMover, position: Point| {
            position.is_finite() && stages.iter().any(|stage| stage.has_ground_near(mover, position, tolerance))
        };
        Ok(positions.map_init(|| self.reference_movers.create_mover_for(&self.agent), is_reached).collect())
    }

    /// Queries for the stage that reaches the most ground, among this one and those with more keys.
    pub(crate) fn select_largest_stage(&self) -> Self {
        let area = |index: &usize| self.run.report.runs[*index].area_m2;
        let index = self.iter_stage_indices().max_by(|a, b| area(a).total_cmp(&area(b)));
        Self::new(self.run, self.caches, index.unwrap_or(self.index))
    }

    /// The indices of this run and of its stages with keys.
    fn iter_stage_indices(&self) -> impl Iterator<Item = usize> {
        let runs = &self.run.report.runs;
        (0..runs.len()).filter(move |&index| index == self.index || runs[index].is_stage_of(self.report()))
    }

    /// The shortest route to `to`, from `from` or else from a start. `None` if `to` is not reached as a target would be.
    ///
    /// # Errors
    /// [`Error::NotFound`] if `from` is not on reached ground.
    pub fn find_route(&self, from: Option<LevelPoint>, to: LevelPoint) -> Result<Option<RouteReport>> {
        let origin = from.map(|from| self.locate_ground(from)).transpose()?;
        let distances_from_origin = origin.map(|origin| self.compute_distances_from(origin));
        let distances = distances_from_origin.as_ref().unwrap_or_else(|| self.distances_from_starts());
        let is_connected = |destination: &Destination| destination.distance(self.coverage, distances).is_finite();
        let Some(destination) = self.find_destination(to).filter(is_connected) else { return Ok(None) };
        let coordinate_system = self.run.scene.coordinate_system();
        let explorer = self.create_explorer();
        let start = origin.map(|origin| origin.position);
        let route = explorer.create_router(coordinate_system).build_route_from(
            start,
            self.coverage,
            distances,
            destination,
            true,
        );
        Ok(Some(RouteReport::new(&route, &coordinate_system)))
    }

    /// As [`Self::find_route`] from a start, but explores again if `to` may need keys, or a jump or swim aimed at it.
    /// Also returns the keys. The route begins at the last of them.
    ///
    /// # Errors
    /// As [`Run::new`](crate::Run::new), if exploring again fails.
    pub fn find_route_as_target(&self, to: LevelPoint) -> Result<Option<(Vec<String>, RouteReport)>> {
        if let Some(route) = self.find_route(None, to)? {
            return Ok(Some((Vec::new(), route)));
        }
        let may_find_more =
            self.agent.speed > 0.0 || !self.run.scene.gates.is_empty() || !self.create_explorer().water.is_empty();
        if !may_find_more || self.run.report.mover.is_some() || self.report().keys().next().is_some() {
            return Ok(None);
        }
        let mut scene = self.run.scene.clone();
        scene.targets.push(Target { expect: Expect::Either, ..Target::new(format!("the point {to}"), to) });
        let settings = PipelineSettings { previous_run: Some(self.run), ..PipelineSettings::default() };
        let report = run_pipeline(Input::new(scene, self.run.level.without(&[])), &settings)?.data.report;
        Ok(report.runs.iter().filter(|stage| stage.is_stage_of(self.report())).find_map(|stage| {
            let target = stage.targets.last().filter(|target| target.reached)?;
            Some((stage.keys().map(String::from).collect(), target.route.clone()))
        }))
    }

    /// As [`Self::find_route`] between two points, or else in the first stage with more keys that has one. Also returns
    /// those keys.
    ///
    /// # Errors
    /// [`Error::NotFound`] if `from` is not on reached ground and no stage has a route.
    pub fn find_route_with_keys(&self, from: LevelPoint, to: LevelPoint) -> Result<Option<(Vec<String>, RouteReport)>> {
        let without_keys = self.find_route(Some(from), to);
        if let Ok(Some(route)) = without_keys {
            return Ok(Some((Vec::new(), route)));
        }
        for (index, stage) in self.run.report.runs.iter().enumerate() {
            if index != self.index
                && stage.is_stage_of(self.report())
                && let Ok(Some(route)) = Queries::new(self.run, self.caches, index).find_route(Some(from), to)
            {
                return Ok(Some((stage.keys().map(String::from).collect(), route)));
            }
        }
        without_keys.map(|_| None)
    }

    /// Replays the route of every finding, reached target and seen sight, or only that with the id or name `only`.
    pub fn replay(&self, only: Option<&str>) -> Vec<ReplayResult> {
        let coordinate_system = self.run.scene.coordinate_system();
        let explorer = self.create_explorer();
        let mut router = explorer.create_router(coordinate_system);
        replay_routes(self.report(), &coordinate_system, only, |route| Ok(router.replay_route(route).err()))
            .unwrap_or_default()
    }

    /// As [`Self::replay`], but by input to the game's own player, which has to come within its radius of each waypoint.
    ///
    /// # Errors
    /// [`Error::MoverFailed`] if the game stops answering.
    pub fn replay_by_input(&self, game: &Game, only: Option<&str>) -> Result<Vec<ReplayResult>> {
        replay_routes_by_input(
            game,
            (self.level, &self.agent),
            self.report(),
            &self.run.scene.coordinate_system(),
            only,
        )
    }

    /// Tests a game's adapter against this run, which must be one of the built-in mover.
    ///
    /// # Errors
    /// [`Error::MoverFailed`] if the game stops answering.
    pub fn check_adapter(&self, game: &Game) -> Result<Vec<ConformanceCheck>> {
        check_conformance(game, self.level, &self.agent, self.coverage)
    }

    fn cache(&self) -> &'a DerivedCache {
        &self.caches[self.index]
    }

    pub(crate) fn create_explorer(&self) -> Explorer<'_> {
        Explorer::new(
            self.run.scene,
            &self.agent,
            &self.reference_movers,
            self.custom_movers.unwrap_or(&self.reference_movers),
        )
    }

    pub(crate) fn regions(&self) -> &'a Regions {
        self.cache().regions.get_or_init(|| Regions::new(self.coverage))
    }

    /// Compares `navmesh` with the reached ground.
    pub(crate) fn audit_navmesh(&self, navmesh: &Level) -> Audit {
        Audit::new(navmesh, self.coverage, &self.agent, &self.reference_movers, &self.create_explorer().stop_volumes)
    }

    /// The audit of the game's navmesh, if that is compared with this agent and state.
    pub(crate) fn game_navmesh_audit(&self) -> Option<&'a Audit> {
        let navmesh = self.run.navmesh.filter(|_| self.report().navmesh.is_some())?;
        Some(self.cache().audit.get_or_init(|| self.audit_navmesh(navmesh)))
    }

    /// What is visible of each of the scene's sights.
    pub(crate) fn views(&self) -> &'a [View] {
        let visibility = VisibilityQuery { level: self.level, agent: &self.agent, coverage: self.coverage };
        let scene = self.run.scene;
        self.cache().views.get_or_init(|| {
            scene.sights.iter().map(|sight| visibility.compute_view(sight, &scene.coordinate_system())).collect()
        })
    }

    pub(crate) fn distances_from_starts(&self) -> &'a Distances {
        self.cache().distances.get_or_init(|| Distances::from_starts(self.coverage))
    }

    /// The distance from the starts to each sample, without the paths.
    pub(crate) fn distance_values_from_starts(&self) -> &'a [f32] {
        self.cache().distance_values.get_or_init(|| Distances::from_starts(self.coverage).into_meters())
    }

    /// The walking distances from `origin`, which must be on reached ground, or else from the starts.
    pub(crate) fn compute_distances(&self, origin: Option<LevelPoint>) -> Result<Distances> {
        match origin {
            Some(origin) => Ok(self.compute_distances_from(self.locate_ground(origin)?)),
            None => Ok(Distances::from_starts(self.coverage)),
        }
    }

    fn compute_distances_from(&self, origin: SurfacePoint) -> Distances {
        Distances::new(
            self.coverage,
            [(origin.sample, self.coverage.sample_position(origin.sample).distance(origin.position))],
        )
    }

    /// Where the agent reaches `point`, as it would a target there.
    fn find_destination(&self, point: LevelPoint) -> Option<Destination> {
        find_target_destination(
            self.run.scene,
            &self.agent,
            self.level,
            self.coverage,
            &Target::new(String::new(), point),
        )
    }

    fn locate_ground(&self, point: LevelPoint) -> Result<SurfacePoint> {
        if let Some(Destination::Ground(ground)) = self.find_destination(point) {
            return Ok(ground);
        }
        let hint =
            self.find_closest_position(point).map(|nearest| format!("; the nearest is {}", nearest.to_argument()));
        Err(Error::NotFound(format!("{point} is not on reached ground{}", hint.unwrap_or_default())))
    }
}
