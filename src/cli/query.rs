//! `walkmonster query`.

use std::path::{Path, PathBuf};

use clap::ValueEnum;
use serde::Serialize;

use super::arguments::resolve_run_directory;
use super::terminal::{CommandOutput, format_count};
use crate::error::{Error, Result};
use crate::geometry::LevelPoint;
use crate::import::read_positions;
use crate::json::to_json;
use crate::output::{check_single_file, write_single_file};
use crate::report::image::{
    Figure, HeatmapKind, MapRenderer, render_graph_map, render_heatmap, render_position_map, render_route_map,
};
use crate::results::RouteReport;
use crate::run::{Queries, Run};

const EXAMPLES: &str = "Examples:
  walkmonster query reports/level reach 12,0,-3
  walkmonster query reports/level route 0,0,0 12,0,-3
  walkmonster query reports/level positions telemetry.csv --tolerance 0.5
  walkmonster query reports/level heatmap distance --from 12,0,-3
  walkmonster query reports/level heatmap clearance --out clearance.svg";

/// The number of unreached positions that the terminal summary lists.
const MAX_LISTED_POSITION_COUNT: usize = 5;

/// Ask a saved run a question
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Query {
    /// The directory that `explore` wrote
    run_dir: PathBuf,
    #[command(subcommand)]
    kind: QueryKind,
    /// Which of the run's agents to ask about [default: the first]
    #[arg(long, global = true, value_name = "NAME")]
    agent: Option<String>,
    /// Which of its states to ask about [default: default]
    #[arg(long, global = true, value_name = "NAME")]
    state: Option<String>,
    /// The picture to write, .png or .svg [default: a .png in the run's directory]
    #[arg(long = "out", global = true, value_name = "FILE")]
    output_path: Option<PathBuf>,
    /// Print the result of `reach`, `route` or `positions` as JSON
    #[arg(long, global = true)]
    json: bool,
}

#[derive(clap::Subcommand)]
enum QueryKind {
    /// Can the agent reach this point from a start? Exits with 1 if not
    Reach {
        #[arg(value_name = "X,Y,Z", allow_hyphen_values = true)]
        point: LevelPoint,
    },
    /// Find and draw the shortest route between two points. Exits with 1 if there is none
    Route {
        #[arg(allow_hyphen_values = true)]
        from: LevelPoint,
        #[arg(allow_hyphen_values = true)]
        to: LevelPoint,
    },
    /// Which of many positions are on reached ground? Draws those that are not, and exits with 1 if there are any
    Positions {
        /// A JSON array of positions, or CSV with the columns x, y and z
        file: PathBuf,
        /// The largest horizontal and vertical distance to the ground, in level units [default: the agent's radius]
        #[arg(long, value_name = "N", allow_negative_numbers = true)]
        tolerance: Option<f64>,
    },
    /// Draw a heatmap
    Heatmap {
        kind: HeatmapKind,
        /// Measure the distance from here [default: the starts]
        #[arg(long, value_name = "X,Y,Z", allow_hyphen_values = true)]
        from: Option<LevelPoint>,
    },
    /// Draw every sample and edge of the graph
    Graph,
}

/// The JSON output of `reach` and `route`.
#[derive(Serialize)]
struct RouteResult {
    reached: bool,
    /// The nearest position that any start leads to.
    closest: Option<LevelPoint>,
    /// The keys that the route needs.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    keys: Vec<String>,
    #[serde(flatten)]
    route: RouteReport,
}

/// The JSON output of `positions`.
#[derive(Serialize)]
struct PositionsResult {
    positions: Vec<PositionResult>,
}

#[derive(Serialize)]
struct PositionResult {
    at: LevelPoint,
    reached: bool,
}

fn summarize_positions(queries: &Queries, unreached_positions: &[LevelPoint], total_count: usize) -> String {
    let reached_count = total_count - unreached_positions.len();
    let mut text = format!("On reached ground: {reached_count} of {}.\n", format_count(total_count, "position"));
    for &position in unreached_positions.iter().take(MAX_LISTED_POSITION_COUNT) {
        let hint = queries.find_closest_position(position).map(|closest| format!("; the nearest ground is {closest}"));
        text += &format!("  {position} is not reached{}\n", hint.unwrap_or_default());
    }
    if unreached_positions.len() > MAX_LISTED_POSITION_COUNT {
        text += &format!("  and {} more; --json lists all\n", unreached_positions.len() - MAX_LISTED_POSITION_COUNT);
    }
    text
}

/// Where a route begins, as the end of a sentence.
fn describe_origin(origin: Option<LevelPoint>, keys: &[String]) -> String {
    let key_list = format!("the keys \"{}\"", keys.join("\", \""));
    match origin {
        Some(origin) if keys.is_empty() => origin.to_string(),
        Some(origin) => format!("{origin} with {key_list}"),
        None if keys.is_empty() => "a start".into(),
        None => format!("the last of {key_list}"),
    }
}

impl Query {
    /// Writes `figure` to `--out`, or else to `default_stem.png` in the run's directory. Returns a line that says so.
    fn write_figure(&self, figure: &Figure, default_stem: &str) -> Result<String> {
        let default_path = || resolve_run_directory(&self.run_dir).join(format!("{default_stem}.png"));
        let path = self.output_path.clone().unwrap_or_else(default_path);
        let bytes = match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
            Some("png") => figure.to_png(),
            Some("svg") => figure.to_svg().into_bytes(),
            _ => {
                let problem = format!("--out {}: give a file name that ends in .png or .svg", path.display());
                return Err(Error::InvalidArgument(problem));
            }
        };
        write_single_file(&path, bytes)?;
        Ok(format!("Wrote {}.\n", path.display()))
    }

    fn find_route(&self, queries: &Queries, origin: Option<LevelPoint>, goal: LevelPoint) -> Result<CommandOutput> {
        let found = match origin {
            Some(origin) => queries.find_route_with_keys(origin, goal)?,
            None => queries.find_route_as_target(goal)?,
        };
        let (keys, route) = found.unzip();
        let keys = keys.unwrap_or_default();
        let origin_text = describe_origin(origin, &keys);
        let closest = queries.find_closest_position(goal);
        let mut text = match (&route, closest) {
            (Some(route), _) => {
                format!("{goal} is reachable, {:.2} m from {origin_text}.\n", route.distance_m.unwrap_or_default())
            }
            (None, Some(closest)) if queries.find_route(None, goal)?.is_none() => {
                format!("{goal} is not reachable. The agent comes closest at {closest}.\n")
            }
            (None, _) => format!("{goal} is not reachable from {origin_text}.\n"),
        };
        if let Some(route) = route.as_ref().filter(|_| origin.is_some() || self.output_path.is_some()) {
            for (action, position) in route.moves.iter().zip(&route.route) {
                text += &format!("  {:6} {position}\n", action.to_string());
            }
            text += &self.write_figure(&render_route_map(&MapRenderer::new(queries), route), "route")?;
        }
        let reached = route.is_some();
        if self.json {
            text = to_json(&RouteResult { reached, closest, keys, route: route.unwrap_or_default() });
        }
        Ok(CommandOutput::new(text, reached))
    }

    fn check_positions(&self, queries: &Queries, file: &Path, tolerance: Option<f64>) -> Result<CommandOutput> {
        let positions = read_positions(file)?;
        let reached_flags = queries.check_positions(&positions, tolerance)?;
        let results: Vec<PositionResult> =
            positions.iter().zip(reached_flags).map(|(&at, reached)| PositionResult { at, reached }).collect();
        let unreached_positions: Vec<LevelPoint> =
            results.iter().filter(|result| !result.reached).map(|result| result.at).collect();
        let stage = queries.select_largest_stage();
        let figure = render_position_map(&stage, &unreached_positions, positions.len());
        let figure_line = self.write_figure(&figure, "positions")?;
        let text = if self.json {
            to_json(&PositionsResult { positions: results })
        } else {
            summarize_positions(&stage, &unreached_positions, positions.len()) + &figure_line
        };
        Ok(CommandOutput::new(text, unreached_positions.is_empty()))
    }

    pub fn run(&self) -> Result<CommandOutput> {
        if let Some(path) = &self.output_path {
            check_single_file(path)?;
        }
        let run = Run::load(&self.run_dir)?;
        let queries = run.queries_in(self.agent.as_deref(), self.state.as_deref())?;
        let text = match self.kind {
            QueryKind::Reach { point } => return self.find_route(&queries, None, point),
            QueryKind::Route { from, to } => return self.find_route(&queries, Some(from), to),
            QueryKind::Positions { ref file, tolerance } => return self.check_positions(&queries, file, tolerance),
            QueryKind::Heatmap { kind, from: Some(_) } if kind != HeatmapKind::Distance => {
                return Err(Error::InvalidArgument("--from goes with the distance heatmap only".into()));
            }
            QueryKind::Heatmap { kind, from } => {
                let name = kind.to_possible_value().expect("every heatmap has a name");
                let figure = render_heatmap(&MapRenderer::new(&queries), kind, from)?;
                self.write_figure(&figure, &format!("heatmap-{}", name.get_name()))?
            }
            QueryKind::Graph => self.write_figure(&render_graph_map(&MapRenderer::new(&queries)), "graph")?,
        };
        Ok(CommandOutput::success(text))
    }
}
