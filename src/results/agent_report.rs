//! The results for one agent in one state with one set of keys.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::finding_group::deserialize_findings;
use super::finding_report::{FindingReport, RoutedFinding};
use super::mesh_cause::MeshCauseFinder;
use super::route_report::RouteReport;
use crate::checks::{CheckContext, Finding, StageInputs, find_start_groups};
use crate::geometry::{CoordinateSystem, LevelPoint, round_to_decimals};
use crate::route::Destination;
use crate::scene::{Kind, Sight, StageName, State};
use crate::visibility::{View, VisibilityLevel};

/// Routes are computed in at least this many parallel tasks, if there are that many routes.
const MIN_ROUTE_TASK_COUNT: usize = 4;

/// Each task reuses one mover for up to this many routes, because neighboring routes pass the same triangles.
const MAX_ROUTES_PER_TASK: usize = 16;

/// What one agent reaches in one state with one set of keys.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct AgentReport {
    /// The agent's name.
    pub agent: String,
    /// The state's name, followed by the keys that are held.
    pub state: String,
    /// The names of the objects that are absent in this run.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub without: Vec<String>,
    /// Whether the level can be finished. Only the first run of a state has it, and only if the scene has an exit.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub finish: Option<Finish>,
    /// The area of the reached ground, in square meters.
    pub area_m2: f64,
    /// The number of sampled positions.
    pub samples: usize,
    /// The number of cells in which a contour could not be traced completely.
    pub unconfirmed_cells: usize,
    /// Where the starts come to rest.
    pub starts: Vec<LevelPoint>,
    /// The groups of starts that lead to common ground. Empty if there is only one group, or if the scene has an exit.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub start_groups: Vec<Vec<LevelPoint>>,
    /// One entry for each of the scene's targets.
    pub targets: Vec<TargetReport>,
    /// One entry for each of the scene's sights.
    #[serde(default)]
    pub sights: Vec<SightReport>,
    /// The comparison with the game's navmesh, in the run that it is compared with.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub navmesh: Option<NavmeshReport>,
    /// The findings, ordered by severity and then by how likely a player is to meet them.
    #[serde(deserialize_with = "deserialize_findings")]
    pub findings: Vec<FindingReport>,
}

/// Whether the agent can reach an exit.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Finish {
    /// Whether any set of keys leads to an exit.
    pub possible: bool,
    /// The smallest such set, in an order in which the keys can be collected.
    pub keys: Vec<String>,
}

/// Whether and how the agent reaches one target.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct TargetReport {
    /// The target's name.
    pub name: String,
    /// The target's position, as the scene gives it.
    pub at: LevelPoint,
    /// Whether the agent reaches the target.
    pub reached: bool,
    /// The shortest route to the target.
    #[serde(flatten)]
    pub route: RouteReport,
}

/// Whether and from where the agent sees one sight.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct SightReport {
    /// The sight's name.
    pub name: String,
    /// The sight's center, or `None` if its object is absent in this run.
    pub at: Option<LevelPoint>,
    /// Whether the sight is visible from any reached position.
    pub seen: bool,
    /// How visible the sight is.
    pub view: VisibilityLevel,
    /// The approximate area of the ground from which the sight is visible, in square meters.
    pub area_m2: f64,
    /// The position of the eye at the best viewpoint.
    pub eye: Option<LevelPoint>,
    /// The fraction of the sight's sample points that are visible from there.
    pub share: f64,
    /// The route to the best viewpoint.
    #[serde(flatten)]
    pub route: RouteReport,
}

/// How well the game's navmesh matches the reached ground.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct NavmeshReport {
    /// The fraction of the reached area that has navmesh, or lacks it only because of erosion.
    pub covered: f64,
    /// The fraction of the navmesh on which the agent cannot stand.
    pub wrongly_covered: f64,
}

/// What a route should minimize.
#[derive(Clone, Copy, PartialEq)]
enum RoutePreference {
    /// Any valid route will do, which is the cheapest to compute.
    Any,
    Shortest,
    Easiest,
}

impl Finish {
    /// Formats the result as one sentence.
    pub fn describe(&self) -> String {
        if !self.possible {
            "The level cannot be finished: no exit is reached.".into()
        } else if self.keys.is_empty() {
            "The level can be finished.".into()
        } else {
            format!("The level can be finished, by way of \"{}\".", self.keys.join("\", then \""))
        }
    }
}

impl SightReport {
    fn new(sight: &Sight, view: &View, route: RouteReport, coordinate_system: &CoordinateSystem) -> Self {
        Self {
            name: sight.name.clone(),
            at: (!view.points.is_empty()).then(|| coordinate_system.to_level(view.bounds().center())),
            seen: view.best.is_some(),
            view: view.visibility_level(),
            area_m2: round_to_decimals(view.area, 1),
            eye: view.best.map(|best| coordinate_system.to_level(best.eye)),
            share: view.best.map_or(0.0, |best| round_to_decimals(best.visible_fraction, 2)),
            route,
        }
    }
}

impl AgentReport {
    /// The agent's name, followed by the state unless that is the default.
    pub fn title(&self) -> String {
        format_agent_title(&self.agent, &self.state)
    }

    /// The state's name without the keys.
    pub fn base_state(&self) -> &str {
        StageName::parse(&self.state).state
    }

    /// The names of the keys that are held.
    pub fn keys(&self) -> impl Iterator<Item = &str> {
        StageName::parse(&self.state).keys.into_iter()
    }

    /// Whether this is the run `first`, which holds no key, or the same agent and state with some keys.
    pub(crate) fn is_stage_of(&self, first: &Self) -> bool {
        self.agent == first.agent && self.base_state() == first.state
    }

    /// Builds the report of one exploration, with a route to each target, sight and finding. `finish` is left empty.
    pub(crate) fn build(
        context: &CheckContext,
        stage: &StageInputs,
        findings: &[Finding],
        absent_objects: Vec<String>,
    ) -> Self {
        let CheckContext { scene, level, agent, coverage, .. } = context;
        let coordinate_system = scene.coordinate_system();
        let mut routes = compute_routes(context, stage, findings).into_iter();
        let targets = scene.targets.iter().zip(&mut routes).map(|(target, route)| TargetReport {
            name: target.name.clone(),
            at: target.at,
            reached: route.distance_m.is_some(),
            route,
        });
        let targets = targets.collect();
        let sights = scene.sights.iter().zip(stage.views).zip(&mut routes);
        let sights =
            sights.map(|((sight, view), route)| SightReport::new(sight, view, route, &coordinate_system)).collect();
        let mut cause_finder = MeshCauseFinder::new(level);
        let routed_findings = findings.iter().zip(routes).map(|(finding, route)| RoutedFinding {
            finding: Finding {
                cause: finding.cause.clone().or_else(|| cause_finder.find_cause(finding)),
                ..finding.clone()
            },
            objects: level.group_into_parts(finding.triangles.iter().copied()),
            route,
        });
        Self {
            agent: agent.name.clone(),
            state: context.state.into(),
            without: absent_objects,
            finish: None,
            area_m2: round_to_decimals(context.regions.total_area(), 3),
            samples: coverage.samples.len(),
            unconfirmed_cells: coverage.count_unconfirmed_cells(),
            starts: coverage
                .start_samples()
                .map(|start| coordinate_system.to_level(coverage.sample_position(start)))
                .collect(),
            start_groups: find_start_groups(context, stage.starts)
                .iter()
                .map(|group| group.iter().map(|start| scene.starts[start.index]).collect())
                .collect(),
            targets,
            sights,
            navmesh: stage.navmesh_audit.map(|audit| NavmeshReport {
                covered: round_to_decimals(audit.covered_fraction, 4),
                wrongly_covered: round_to_decimals(audit.overreach_fraction, 4),
            }),
            findings: FindingReport::build_all(scene, &agent.name, context.state, routed_findings),
        }
    }
}

/// Computes the routes to the targets, then to the sights, then to `findings`.
fn compute_routes(context: &CheckContext, stage: &StageInputs, findings: &[Finding]) -> Vec<RouteReport> {
    let coordinate_system = context.scene.coordinate_system();
    let mut requests: Vec<(Option<Destination>, RoutePreference)> = Vec::new();
    requests.extend(stage.target_destinations.iter().map(|&destination| (destination, RoutePreference::Shortest)));
    requests.extend(stage.views.iter().map(|view| (view.best.map(|best| best.destination), RoutePreference::Any)));
    for finding in findings {
        // The message of a `forbidden` finding describes the easiest route.
        let preference = if finding.kind == Kind::Forbidden { RoutePreference::Easiest } else { RoutePreference::Any };
        requests.push((finding.destination, preference));
    }
    let chunk_size = requests.len().div_ceil(MIN_ROUTE_TASK_COUNT).clamp(1, MAX_ROUTES_PER_TASK);
    let routes = requests.par_chunks(chunk_size).flat_map_iter(|chunk| {
        let mut router = context.explorer.create_router(coordinate_system);
        let compute_route = |&(destination, preference): &(Option<Destination>, RoutePreference)| {
            let Some(destination) = destination else { return RouteReport::default() };
            let distances = match preference {
                RoutePreference::Easiest => context.easiest_distances(),
                RoutePreference::Any | RoutePreference::Shortest => context.shortest_distances(),
            };
            let route =
                router.build_route(context.coverage, distances, destination, preference == RoutePreference::Shortest);
            RouteReport::new(&route, &coordinate_system)
        };
        chunk.iter().map(compute_route).collect::<Vec<_>>()
    });
    routes.collect()
}

/// Formats the name of `agent`, followed by `state` and its keys unless they are the default.
pub(crate) fn format_agent_title(agent: &str, state: &str) -> String {
    let stage = StageName::parse(state);
    if stage.state != State::DEFAULT {
        format!("{agent} ({state})")
    } else if stage.keys.is_empty() {
        agent.into()
    } else {
        format!("{agent} (with {})", stage.format_keys())
    }
}
