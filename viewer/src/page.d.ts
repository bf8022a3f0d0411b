// The JSON that `src/report/html/` embeds in a page and that `src/report/live.rs` serves.
//
// There are two coordinate systems. Page coordinates are metres from `Page.origin`, with z up. Level coordinates are
// the level file's own. Positions are in page coordinates unless a comment says otherwise.

type Vec3 = [number, number, number];

/** Red, green and blue, each from 0 to 255. */
type Color = [number, number, number];

/** An axis-aligned bounding box. */
interface Aabb {
  min: Vec3;
  max: Vec3;
}

interface LegendEntry {
  color: Color;
  label: string;
}

/** A table of integers in the format that `decodeIntegers` in `compression.js` describes. */
type EncodedIntegers = string;

interface EncodedPositions {
  meters_per_step: number;
  /** One row of x, y and z per position, in steps. */
  coordinates: EncodedIntegers;
}

interface EncodedMesh {
  positions: EncodedPositions;
  /** One row of three indices into `positions` per triangle, chunk by chunk. */
  indices: EncodedIntegers;
  /** The number of triangles in each chunk. A chunk is a group of nearby triangles. */
  chunk_triangle_counts: number[];
  /** How far simplification has moved the surface, in metres. */
  simplification_error: number;
}

interface EncodedLevel {
  mesh: EncodedMesh;
  /** For each vertex of `mesh`, an index into `objects`. */
  object_indices: EncodedIntegers;
  objects: { name: string; is_solid: boolean; is_visible: boolean }[];
}

/** The integers from 0 to `steps` stand for the values in `range`. The integer -1 means that there is no value. */
interface ContinuousScale {
  type: "continuous";
  colors: Color[];
  range: [number, number];
  steps: number;
  missing: LegendEntry;
}

/** Each integer is an index into `classes`. The legend omits classes whose label is empty. */
interface CategoricalScale {
  type: "categorical";
  classes: LegendEntry[];
}

/** A value for every vertex of a world's ground, which is shown as the ground's colour. */
interface EncodedHeatLayer {
  name: string;
  label: string;
  scale: ContinuousScale | CategoricalScale;
  values: EncodedIntegers;
}

/** A set of overlays that one checkbox shows or hides. */
interface OverlayGroup {
  name: string;
  is_initially_visible: boolean;
}

interface EncodedPolylines {
  /** The vertices of all polylines, one polyline after another. */
  positions: EncodedPositions;
  vertex_counts: EncodedIntegers;
  /** In pixels. */
  width: number;
  has_vertex_dots: boolean;
}

/** An area or a set of lines over the ground. */
type EncodedOverlay = { group: OverlayGroup; legend: LegendEntry } & (
  { mesh: EncodedMesh } | { polylines: EncodedPolylines }
);

/** In metres and metres per second. */
interface AgentInfo {
  radius: number;
  height: number;
  eye_height: number;
  crouch_height: number;
  speed: number;
  jump_height: number;
}

/** The ground that one agent reaches in one state of one build. */
interface EncodedWorld {
  level_index: number;
  /** The indices of the level's objects that this state removes. */
  removed_objects: number[];
  agent: AgentInfo;
  ground: EncodedMesh;
  /**
   * The graph edges that are not sides of ground triangles. Each row has a start vertex, an end vertex and an index
   * into `edge_actions`. Only the action "walk" works in both directions.
   */
  extra_edges: EncodedIntegers;
  edge_actions: string[];
  heat_layers: EncodedHeatLayer[];
  overlays: EncodedOverlay[];
  starts: Vec3[];
  /** The heights of the lowest and highest ground in each storey, from the lowest storey up. */
  height_layers: [number, number][];
  /** The box around the reached ground, the starts and nearby targets. */
  view_bounds: Aabb;
  is_indoors: boolean;
  tiles: TileSource | null;
  notes: string[];
}

/** The content of `map.json`, which `docs/reports.md` describes, and its directory relative to the page. */
interface TileSource {
  directory: string;
  tile_size: number;
  max_zoom: number;
  level_to_map: [number[], number[]];
  size_m: number;
  extent: [number, number];
}

/** A row of a list. All its positions are in level coordinates. */
interface ListItem extends Aabb {
  /** The name of the list's tab. */
  list: string;
  id: string;
  title: string;
  kind: string;
  /** A finding's severity, or another row's status, such as "reached". */
  severity: string;
  color_class: "error" | "warning" | "info" | "good";
  tags: string[];
  /** Whether this row makes the run fail. */
  fails: boolean;
  position: Vec3;
  message: string;
  objects: string[];
  /** For each of `objects`, the box around the part that is involved. */
  object_bounds: Aabb[];
  distance_m: number | null;
  route: Vec3[];
  /** For each position of `route`, the action that leads to it. */
  moves: string[];
  /** The trajectory of each move through the air, by its index in `route`. Older saved runs have none. */
  flights?: { index: number; path: Vec3[] }[];
  /** The world in which `route` is valid. */
  world_index: number;
}

/** One way to show a run. A report has one view per run; a diff has "Changes", "Before" and "After". */
interface RunView {
  name: string;
  world_index: number;
  /** A uniform colour for the ground, which replaces the world's first heat layer. */
  ground_legend: LegendEntry | null;
  /** Overlays in addition to the world's own. */
  overlays: EncodedOverlay[];
}

/** One agent in one state. */
interface PageRun {
  agent: string;
  state: string;
  title: string;
  /** The sentences above the lists. */
  summary: string[];
  items: ListItem[];
  views: RunView[];
}

interface Page {
  title: string;
  verdict: string;
  /** Reasons why the results are incomplete. */
  alerts: string[];
  notes: string[];
  /** Whether the page's directory contains a saved run that `walkmonster query` can open. */
  has_saved_run: boolean;
  /** The vertical axis of level coordinates. */
  up: "y" | "z";
  units_per_meter: number;
  /** The origin of page coordinates, in metres from the level's origin, with z up. */
  origin: Vec3;
  levels: EncodedLevel[];
  worlds: EncodedWorld[];
  runs: PageRun[];
}

/** The response to `GET /progress/EPOCH/KNOWN_CELL_COUNT`. */
interface LiveSnapshot {
  title: string;
  started_run_count: number;
  /** The number of runs whose files have been written. */
  finished_run_count: number;
  is_running: boolean;
  is_watching: boolean;
  error: string | null;
  headline: string;
  pages: [name: string, url: string][];
  total_seconds: number;
  stage_seconds: [name: string, seconds: number][];
  counters: { samples: number; area_m2: number; drives: number; tiles_done: number; tiles_waiting: number };
  /** Changes whenever the cells of earlier responses become invalid. */
  epoch: number;
  cell_size_m: number;
  /** The number of cells of this epoch that precede `cells`. */
  first_cell_index: number;
  /** The grid cells that contain reached ground, in order of discovery. */
  cells: [number, number][];
}
