// The curve that the agent's feet follow along a route.
//
// A route has only its waypoints. A trajectory adds points between them, on the ground, along the
// recorded path of a flight, or along a parabola.

import { clamp, distance, horizontalDistance, lerp, translateUp } from "#math";

/** @typedef {import("#routing").Waypoint} Waypoint */
/**
 * `distance` is measured along the trajectory from its start, in metres.
 * @typedef {Waypoint & { distance: number }} TrajectoryPoint
 */

const SEGMENTS_PER_ARC = 16;

/** In metres. The line is drawn slightly above the feet, so that it does not z-fight with the ground. */
const LINE_ELEVATION = 0.03;

export class Trajectory {
  /** @type {TrajectoryPoint[]} */
  points = [];
  #world;

  /**
   * @param {Waypoint[]} route A waypoint that precedes a "land" waypoint is not a position of the feet: it is what the
   *   jump, launch or drop aims at. An "estimated_jump" has no such waypoint.
   * @param {import("#world").World} world
   */
  constructor(route, world) {
    this.#world = world;
    /** @type {Waypoint | null} */
    let aim = null;
    for (const [index, waypoint] of route.entries()) {
      const { position, action } = waypoint;
      const precedesLanding = route.at(index + 1)?.action === "land";
      if (index === 0 || action === "link" || action === "swim") this.#appendPoint(position, action);
      else if (action === "walk" || action === "crouch") this.#appendWalk(position, action);
      else if (precedesLanding) aim = waypoint;
      else if (action === "land") this.#appendLanding(position, aim);
      else if (action === "estimated_jump") this.#appendArc(position, "jump", this.end[2] + world.agent.jump_height);
      else this.#appendArc(position, action);
      if (!precedesLanding) aim = null;
    }
  }

  /** The last position. */
  get end() {
    return this.points[this.points.length - 1].position;
  }

  /** In metres. Links count as zero. */
  get length() {
    return this.points[this.points.length - 1].distance;
  }

  /**
   * Returns the position and the action at `travelled` metres from the start, clamped to the ends.
   * @param {number} travelled
   * @returns {Waypoint}
   */
  sampleAt(travelled) {
    const nextIndex = this.points.findIndex((point) => point.distance > travelled);
    if (nextIndex === 0) return this.points[0];
    if (nextIndex < 0) return this.points[this.points.length - 1];
    const previous = this.points[nextIndex - 1];
    const next = this.points[nextIndex];
    const fraction = clamp((travelled - previous.distance) / (next.distance - previous.distance), 0, 1);
    return { position: lerp(previous.position, next.position, fraction), action: next.action };
  }

  /**
   * Returns the segments whose action passes `predicate`, with six coordinates each.
   * @param {(action: string) => boolean} predicate
   */
  buildSegments(predicate) {
    const coordinates = [];
    for (let index = 1; index < this.points.length; index++) {
      if (!predicate(this.points[index].action)) continue;
      coordinates.push(...translateUp(this.points[index - 1].position, LINE_ELEVATION));
      coordinates.push(...translateUp(this.points[index].position, LINE_ELEVATION));
    }
    return Float32Array.from(coordinates);
  }

  /**
   * @param {Vec3} position
   * @param {string} action
   */
  #appendPoint(position, action) {
    const isFirst = this.points.length === 0;
    const travelled = isFirst ? 0 : this.length + (action === "link" ? 0 : distance(this.end, position));
    this.points.push({ position, action, distance: travelled });
  }

  /**
   * @param {Vec3} destination
   * @param {string} action
   */
  #appendWalk(destination, action) {
    for (const [x, y] of this.#subdivideWalk(destination)) {
      // Along a contour the line can be just off the ground. After such a gap, the height may have changed more.
      const gapTolerance = Math.min(this.#world.agent.height, horizontalDistance(this.end, [x, y, 0]));
      const point = this.#findNextGround(x, y) ?? this.#findNextGround(x, y, gapTolerance);
      if (point) this.#appendPoint(point.position, action);
    }
    this.#appendPoint(destination, action);
  }

  /** Walks toward `destination` until the ground ends. @param {Vec3} destination */
  #appendWalkToLedge(destination) {
    for (const [x, y] of this.#subdivideWalk(destination)) {
      const point = this.#findNextGround(x, y);
      if (!point) return;
      this.#appendPoint(point.position, "walk");
    }
  }

  /**
   * Returns positions between the current end and `destination`, at most one agent radius apart.
   * @param {Vec3} destination
   */
  #subdivideWalk(destination) {
    const start = this.end;
    const stepCount = Math.ceil(horizontalDistance(start, destination) / this.#world.agent.radius);
    const positions = [];
    for (let step = 1; step < stepCount; step++) positions.push(lerp(start, destination, step / stepCount));
    return positions;
  }

  /**
   * Finds the ground at `x`, `y` that continues from the current end.
   * @param {number} x
   * @param {number} y
   * @param {number} heightTolerance In metres. The default allows for a step but not for another storey.
   */
  #findNextGround(x, y, heightTolerance = this.#world.agent.height / 3 + this.#world.simplificationError) {
    return this.#world.ground.findSurfacePoint([x, y, this.end[2]], heightTolerance);
  }

  /**
   * @param {Vec3} landing
   * @param {Waypoint | null} aim The waypoint before the landing. For a jump or a launch it has the apex height.
   */
  #appendLanding(landing, aim) {
    if (aim?.path) {
      for (const position of [...aim.path, landing]) this.#appendPoint(position, aim.action);
      return;
    }
    if (aim?.action === "jump" || aim?.action === "throw") {
      this.#appendArc(landing, aim.action, aim.position[2]);
      return;
    }
    if (aim?.action === "drop") {
      const isAimNearer = horizontalDistance(this.end, aim.position) < horizontalDistance(this.end, landing);
      this.#appendWalkToLedge(isAimNearer ? aim.position : landing);
    }
    this.#appendArc(landing, "drop");
  }

  /**
   * Appends a parabola.
   * @param {Vec3} destination
   * @param {string} action
   * @param {number} minApexHeight The apex is at this height, or at the higher end if that is higher.
   */
  #appendArc(destination, action, minApexHeight = -Infinity) {
    const start = this.end;
    const apexHeight = Math.max(minApexHeight, start[2], destination[2]);
    // Time is scaled so that the height is `apexHeight - time ** 2`, with the apex at time zero.
    const riseTime = Math.sqrt(apexHeight - start[2]);
    const fallTime = Math.sqrt(apexHeight - destination[2]);
    for (let segment = 1; segment <= SEGMENTS_PER_ARC; segment++) {
      const fraction = segment / SEGMENTS_PER_ARC;
      const [x, y] = lerp(start, destination, fraction);
      const time = fraction * (riseTime + fallTime) - riseTime;
      this.#appendPoint([x, y, apexHeight - time ** 2], action);
    }
  }
}
