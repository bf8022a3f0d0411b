// The entry point of a report page or a diff page. It keeps the list, the view and the URL consistent.

import { copyToClipboard } from "#clipboard";
import { CoordinateSystem, formatPosition } from "#coordinates";
import { createButtonGroup, createDiv, createElement, setChildren } from "#dom";
import { countFailures, createHeader, createRunSummary } from "#header";
import { buildObjectDrawables, buildRouteDrawables } from "#highlight";
import { RowList } from "#list";
import { add, computeBounds, distance, getCorners, getDiagonalLength, subtract } from "#math";
import { decodeOverlay } from "#overlay";
import { Picker } from "#picking";
import { buildRows, getRowHash, matchesHash } from "#rows";
import { Toolbar } from "#toolbar";
import { Trajectory } from "#trajectory";
import { BLANK_GROUND, Viewport } from "#viewport";
import { loadWorld } from "#world";

/** @typedef {import("#rows").Row} Row */

/** More markers than this would hide the level. */
const MAX_ROW_MARKER_COUNT = 150;

/** In agent heights: the context around a selected position, and the largest extent that is also framed entirely. */
const CONTEXT_RADIUS_HEIGHTS = 3;
const MAX_FRAMED_EXTENT_HEIGHTS = 20;

/** The camera direction is chosen so that this many of the route's last waypoints are visible too. */
const APPROACH_WAYPOINT_COUNT = 4;

/** A hidden selection is uncovered by a cut this many agent heights above it. */
const AUTOMATIC_CUT_HEIGHTS = 0.9;

/** In metres: the margins around a whole route, and the height of an automatic cut above its highest point. */
const ROUTE_SIDE_MARGIN = 3;
const ROUTE_TOP_MARGIN = 2;
const ROUTE_CUT_CLEARANCE = 1;

class ReportApp {
  #page;
  #run;
  #viewIndex = 0;
  #rowsByRun;
  #coordinates;
  #viewport;
  #toolbar;
  #picker;
  #list;
  #summary = createDiv("summary");
  #viewButtons = createDiv("sides");
  /** The selected row's route. @type {Trajectory | null} */
  #trajectory = null;
  /** The selected row's objects. @type {import("#renderer").Drawable[]} */
  #objectDrawables = [];
  /** Incremented by each call of `openView`, so that a call can tell that a later one has superseded it. */
  #requestId = 0;
  /** The height of the last cut that was made to uncover a selection. @type {number | null} */
  #automaticCutHeight = null;

  /**
   * Replaces the document's static content with the viewer. Call `openView` next.
   * @param {Page} page
   * @param {PageRun} run
   * @param {import("#world").World} world The world of the run's first view.
   */
  constructor(page, run, world) {
    this.#page = page;
    this.#run = run;
    this.#rowsByRun = buildRows(page.runs);
    this.#coordinates = new CoordinateSystem(page);
    this.#viewport = new Viewport(this.#coordinates, world);
    this.#toolbar = new Toolbar(this.#viewport, () => this.#frameSelection({ animate: false }));
    this.#picker = new Picker(this.#viewport, this.#toolbar, () => this.#updateAnnotations());
    this.#list = new RowList({
      onRowClick: (row) => this.#navigateTo(row),
      onPlayRoute: () => this.#playRoute(),
      onFrameRoute: () => this.#frameRoute(),
      onChange: () => this.#updateAnnotations(),
    });
    this.#viewport.onTap = (x, y) => this.#picker.handleTap(x, y, page.has_saved_run ? this.#run : null);
    this.#viewport.element.append(this.#viewButtons, this.#picker.element);

    const sidebar = createElement("aside", "", {}, this.#summary, this.#list.element);
    const scene = createDiv("scene", this.#viewport.element, this.#toolbar.legend);
    setChildren(document.body, createHeader(page), createElement("main", "", {}, sidebar, scene));
    document.body.className = "viewer";
    this.#viewport.frameGround({ animate: false });
    window.onhashchange = () => this.selectFromUrl({ animate: true });
    window.onkeydown = ({ key }) => {
      if (key === "Escape") this.#handleEscape();
    };
  }

  /**
   * Shows one view of `run`.
   * @param {PageRun} run
   * @param {number} viewIndex
   * @returns {Promise<boolean>} False if another view was requested while this one was being decoded.
   */
  async openView(run, viewIndex) {
    const viewport = this.#viewport;
    const view = run.views[viewIndex];
    const requestId = ++this.#requestId;
    viewport.markBusy();
    const world = await loadWorld(this.#page, view.world_index);
    const viewOverlays = await Promise.all(view.overlays.map((overlay) => decodeOverlay(overlay, world.depthBias)));
    if (requestId !== this.#requestId) return false;

    const isFirstView = !this.#summary.hasChildNodes();
    const needsRows = isFirstView || run !== this.#run;
    this.#run = run;
    this.#viewIndex = viewIndex;
    viewport.world = world;
    // The previous world's vertex colours do not fit this world's mesh.
    viewport.groundMaterial = BLANK_GROUND;
    viewport.stopPlayback();
    const summary = createRunSummary(this.#page, run, world.data.notes, (other) => this.#switchRun(other));
    setChildren(this.#summary, ...summary);
    const viewNames = run.views.map(({ name }) => name);
    const viewButtons = createButtonGroup(viewNames, viewIndex, (index) => this.#switchView(run, index));
    setChildren(this.#viewButtons, run.views.length > 1 && viewButtons);
    if (needsRows) this.#list.setRows(this.#rowsByRun.get(run) ?? []);
    this.#picker.clear();

    // Ground that a change cuts off is often an island too. The view of the changes shows it only as a change.
    /** @param {import("#overlay").Overlay} overlay */
    const isGroundArea = ({ drawable }) => drawable.mesh && !drawable.usesClipHeights;
    const worldOverlays = world.overlays.filter((overlay) => !(view.ground_legend && isGroundArea(overlay)));
    await this.#toolbar.showWorld([...viewOverlays, ...worldOverlays], view.ground_legend);
    return requestId === this.#requestId;
  }

  /** Selects the row that the URL's fragment names, in whichever run has it. @param {{ animate: boolean }} options */
  async selectFromUrl(options) {
    for (const [run, rows] of this.#rowsByRun) {
      const row = rows.find((candidate) => matchesHash(candidate, location.hash));
      if (!row) continue;
      const isRunOpen = run === this.#run || (await this.openView(run, 0));
      if (isRunOpen) await this.#selectRow(row, options);
      return;
    }
    await this.#selectRow(null, options);
  }

  /** Closes the playback, the picked points or the selection, whichever comes first. */
  #handleEscape() {
    if (this.#viewport.playback) this.#viewport.stopPlayback();
    else if (!this.#picker.element.hidden) this.#picker.clear();
    else this.#navigateTo(null);
  }

  /** @param {PageRun} run */
  #switchRun(run) {
    this.#navigateTo(null);
    void this.openView(run, Math.min(this.#viewIndex, run.views.length - 1));
  }

  /**
   * @param {PageRun} run
   * @param {number} viewIndex
   */
  async #switchView(run, viewIndex) {
    if (await this.openView(run, viewIndex)) await this.#updateHighlights();
  }

  /** Selects `row` for the user: also adds a history entry and copies the row's position. @param {Row | null} row */
  #navigateTo(row) {
    const hash = row ? getRowHash(row) : "";
    if (location.hash !== hash) history.pushState(null, "", hash || location.pathname + location.search);
    if (row) void copyToClipboard(formatPosition(row.position));
    void this.#selectRow(row, { animate: true });
  }

  /**
   * @param {Row | null} row
   * @param {{ animate: boolean }} options
   */
  async #selectRow(row, options) {
    this.#viewport.stopPlayback();
    this.#list.selectRow(row);
    this.#picker.clear();
    if (row) this.#frameSelection(options);
    else if (this.#hasAutomaticCut) this.#toolbar.setCutHeight(Infinity);
    await this.#updateHighlights();
  }

  /** Whether the current cut belongs to the selection, as opposed to one that the user made. */
  get #hasAutomaticCut() {
    return this.#viewport.cutHeight === this.#automaticCutHeight;
  }

  /** @param {number} height */
  #setAutomaticCut(height) {
    this.#automaticCutHeight = height;
    this.#toolbar.setCutHeight(height);
  }

  /**
   * Moves the camera to the selected row and cuts away what covers it. Without a selection, shows all ground.
   * @param {{ animate: boolean }} options
   */
  #frameSelection({ animate }) {
    const viewport = this.#viewport;
    const row = this.#list.selectedRow;
    if (!row) {
      viewport.frameGround({ animate });
      return;
    }
    const position = this.#coordinates.toPagePosition(row.position);
    const agentHeight = viewport.world.agent.height;
    const contextRadius = CONTEXT_RADIUS_HEIGHTS * agentHeight;
    if (this.#hasAutomaticCut || position[2] > viewport.cutHeight) this.#toolbar.setCutHeight(Infinity);

    const approach = row.route
      .map((waypoint) => this.#coordinates.toPagePosition(waypoint))
      .filter((waypoint) => distance(waypoint, position) < contextRadius)
      .slice(-APPROACH_WAYPOINT_COUNT);
    const { orientation, isSubjectOccluded } = viewport.chooseOrientation(position, approach);
    if (isSubjectOccluded) this.#setAutomaticCut(position[2] + AUTOMATIC_CUT_HEIGHTS * agentHeight);

    /** @type {Vec3} */
    const context = [contextRadius, contextRadius, agentHeight];
    const framed = [subtract(position, context), add(position, context)];
    const extent = this.#coordinates.toPageBounds(row);
    if (getDiagonalLength(extent) < MAX_FRAMED_EXTENT_HEIGHTS * agentHeight) framed.push(extent.min, extent.max);
    viewport.framePositions(getCorners(computeBounds(framed)), { animate, orientation });
  }

  /** Moves the camera to show the selected row's whole route. */
  #frameRoute() {
    if (!this.#trajectory) return;
    const viewport = this.#viewport;
    const bounds = computeBounds(this.#trajectory.points.map(({ position }) => position));
    viewport.stopPlayback();
    const routeTop = bounds.max[2];
    if (this.#hasAutomaticCut && routeTop > viewport.cutHeight) this.#setAutomaticCut(routeTop + ROUTE_CUT_CLEARANCE);
    const min = subtract(bounds.min, [ROUTE_SIDE_MARGIN, ROUTE_SIDE_MARGIN, 0]);
    const max = add(bounds.max, [ROUTE_SIDE_MARGIN, ROUTE_SIDE_MARGIN, ROUTE_TOP_MARGIN]);
    viewport.framePositions(getCorners({ min, max }), { animate: true });
  }

  /** Plays the selected row's route, after switching to the build in which that route is valid. */
  async #playRoute() {
    const row = this.#list.selectedRow;
    const trajectory = this.#trajectory;
    if (!row || !trajectory) return;
    const { views } = this.#run;
    if (views[this.#viewIndex].world_index !== row.world_index) {
      const viewIndex = views.findIndex((view) => view.world_index === row.world_index);
      if (!(await this.openView(this.#run, viewIndex))) return;
    }
    await this.#updateHighlights();
    this.#picker.clear();
    this.#viewport.startPlayback(trajectory, this.#coordinates.toPagePosition(row.position));
  }

  /** Rebuilds the selected row's route and object highlights. */
  async #updateHighlights() {
    const row = this.#list.selectedRow;
    const coordinates = this.#coordinates;
    if (row) {
      const routeWorld = await loadWorld(this.#page, row.world_index);
      if (row !== this.#list.selectedRow) return;
      const route = row.route.map((position, index) => ({
        position: coordinates.toPagePosition(position),
        action: row.moves[index],
        path: row.flights
          ?.find((flight) => flight.index === index)
          ?.path.map((point) => coordinates.toPagePosition(point)),
      }));
      this.#trajectory = route.length > 1 ? new Trajectory(route, routeWorld) : null;
      const parts = row.object_bounds.map((bounds, index) => ({
        name: row.objects[index],
        bounds: coordinates.toPageBounds(bounds),
      }));
      this.#objectDrawables = buildObjectDrawables(this.#viewport.world, parts);
    } else {
      this.#trajectory = null;
      this.#objectDrawables = [];
    }
    this.#updateAnnotations();
  }

  /** Passes the current markers, highlighted objects and route to the viewport. */
  #updateAnnotations() {
    const viewport = this.#viewport;
    const { selectedRow, filteredRows } = this.#list;
    const otherRows = filteredRows.slice(0, MAX_ROW_MARKER_COUNT).filter((row) => row !== selectedRow);
    viewport.rowMarkers = (selectedRow ? [selectedRow, ...otherRows] : otherRows).map((row) => ({
      position: this.#coordinates.toPagePosition(row.position),
      text: `${row.number}`,
      tooltip: `${row.title}\n${row.message}`,
      className: row === selectedRow ? `${row.color_class} selected` : row.color_class,
      onClick: () => this.#navigateTo(row),
    }));
    const pickedMarkers = this.#picker.points.map(({ position }, index) => ({
      position,
      text: index === 0 ? "A" : "B",
      tooltip: "",
      className: "end",
    }));
    const startMarkers = viewport.world.data.starts.map((position) => ({
      position,
      text: "",
      tooltip: "Start",
      className: "start",
    }));
    viewport.markerLayer.setMarkers([...pickedMarkers, ...viewport.rowMarkers, ...startMarkers]);

    // Picked points hide the selected row's route, so that there is never more than one route.
    const trajectory = this.#picker.points.length > 0 ? this.#picker.trajectory : this.#trajectory;
    const routeDrawables = trajectory ? buildRouteDrawables(trajectory, viewport.world.depthBias) : [];
    viewport.highlights = [...this.#objectDrawables, ...routeDrawables];
    viewport.requestRedraw();
  }
}

/** @type {Page} */
const page = JSON.parse(document.getElementById("page")?.textContent ?? "");
const initialRun = page.runs.find((run) => countFailures(run) > 0) ?? page.runs[0];
const app = new ReportApp(page, initialRun, await loadWorld(page, initialRun.views[0].world_index));
await app.openView(initialRun, 0);
await app.selectFromUrl({ animate: false });
