// Finds the route between two points on the ground.
//
// The graph's nodes are the ground's vertices. Its edges are the sides of the triangles plus the world's extra edges,
// such as drops and jumps. Dijkstra's algorithm finds a path, which is then straightened across the triangles.

import { distance, getPosition, lerp } from "#math";
import { MinHeap } from "#min_heap";
import { Multimap } from "#multimap";

/** @typedef {import("#ground").SurfacePoint} SurfacePoint */
/**
 * `action` is how the agent gets to `position` from the previous waypoint.
 * `path` is the trajectory of a move through the air, if it is known.
 * @typedef {{ position: Vec3, action: string, path?: Vec3[] | undefined }} Waypoint
 */
/** A waypoint and the ground triangles that touch it. @typedef {Waypoint & { triangles: Uint32Array }} PathNode */

/** Each pass can free more nodes to move, but after this many the gain is negligible. */
const SMOOTHING_PASS_COUNT = 3;

/** In square metres. Absorbs rounding in the test of whether a line has passed its end. */
const OVERSHOOT_TOLERANCE = 1e-4;

export class Router {
  #ground;
  #extraEdges;
  #edgeActions;
  #vertexCount;
  #vertexTriangles;
  /** For each vertex, the offsets in `#extraEdges` of the edges that can be taken from it. */
  #outgoingEdges;

  /**
   * @param {import("#ground").Ground} ground
   * @param {Int32Array} extraEdges For each edge, its start vertex, its end vertex and an index into `edgeActions`.
   * @param {string[]} edgeActions
   */
  constructor(ground, extraEdges, edgeActions) {
    this.#ground = ground;
    this.#extraEdges = extraEdges;
    this.#edgeActions = edgeActions;
    this.#vertexCount = ground.positions.length / 3;
    this.#vertexTriangles = new Multimap(this.#vertexCount, (addEntry) => {
      for (let offset = 0; offset < ground.indices.length; offset++) {
        addEntry(ground.indices[offset], Math.floor(offset / 3));
      }
    });
    this.#outgoingEdges = new Multimap(this.#vertexCount, (addEntry) => {
      for (let offset = 0; offset < extraEdges.length; offset += 3) {
        addEntry(extraEdges[offset], offset);
        if (edgeActions[extraEdges[offset + 2]] === "walk") addEntry(extraEdges[offset + 1], offset);
      }
    });
  }

  /**
   * @param {SurfacePoint} start
   * @param {SurfacePoint} goal
   * @returns {Waypoint[] | null} `null` if there is no route.
   */
  findRoute(start, goal) {
    const vertexNodes = this.#findShortestPath(start, goal);
    if (!vertexNodes) return null;
    /** @type {(point: SurfacePoint, action: string) => PathNode} */
    const toNode = ({ position, triangle }, action) => ({ position, action, triangles: Uint32Array.of(triangle) });
    return this.#smoothPath([toNode(start, "start"), ...vertexNodes, toNode(goal, "walk")]);
  }

  /**
   * Runs Dijkstra's algorithm from the vertices of the start's triangle to any vertex of the goal's.
   * @param {SurfacePoint} start
   * @param {SurfacePoint} goal
   * @returns {PathNode[] | null}
   */
  #findShortestPath(start, goal) {
    const ground = this.#ground;
    const distances = new Float64Array(this.#vertexCount).fill(Infinity);
    // A vertex at which the path begins is its own predecessor.
    const predecessors = new Uint32Array(this.#vertexCount);
    const actionIndices = new Uint8Array(this.#vertexCount);
    const walkIndex = this.#edgeActions.indexOf("walk");
    const queue = new MinHeap();
    /** @type {(vertex: number, pathLength: number, predecessor: number, actionIndex: number) => void} */
    const relax = (vertex, pathLength, predecessor, actionIndex) => {
      if (pathLength >= distances[vertex]) return;
      distances[vertex] = pathLength;
      predecessors[vertex] = predecessor;
      actionIndices[vertex] = actionIndex;
      queue.push(pathLength, vertex);
    };

    for (const vertex of ground.getVertices(start.triangle)) {
      relax(vertex, distance(start.position, getPosition(ground.positions, vertex)), vertex, walkIndex);
    }
    const goalVertices = ground.getVertices(goal.triangle);
    for (let entry = queue.pop(); entry; entry = queue.pop()) {
      const { priority: pathLength, value: vertex } = entry;
      if (pathLength > distances[vertex]) continue;
      if (goalVertices.includes(vertex)) return this.#tracePath(vertex, predecessors, actionIndices);
      const position = getPosition(ground.positions, vertex);
      /** @param {number} neighbor */
      const measureEdge = (neighbor) => distance(position, getPosition(ground.positions, neighbor));
      for (const triangle of this.#vertexTriangles.get(vertex)) {
        for (let offset = 3 * triangle; offset < 3 * triangle + 3; offset++) {
          const neighbor = ground.indices[offset];
          if (distances[neighbor] > pathLength) relax(neighbor, pathLength + measureEdge(neighbor), vertex, walkIndex);
        }
      }
      for (const offset of this.#outgoingEdges.get(vertex)) {
        const [edgeStart, edgeEnd, actionIndex] = this.#extraEdges.subarray(offset, offset + 3);
        const neighbor = edgeStart === vertex ? edgeEnd : edgeStart;
        const edgeLength = this.#edgeActions[actionIndex] === "link" ? 0 : measureEdge(neighbor);
        relax(neighbor, pathLength + edgeLength, vertex, actionIndex);
      }
    }
    return null;
  }

  /**
   * Follows `predecessors` back from `lastVertex`, and returns the path in forward order.
   * @param {number} lastVertex
   * @param {Uint32Array} predecessors
   * @param {Uint8Array} actionIndices
   */
  #tracePath(lastVertex, predecessors, actionIndices) {
    /** @type {PathNode[]} */
    const nodes = [];
    for (let vertex = lastVertex; ; vertex = predecessors[vertex]) {
      nodes.push({
        position: getPosition(this.#ground.positions, vertex),
        action: this.#edgeActions[actionIndices[vertex]],
        triangles: this.#vertexTriangles.get(vertex),
      });
      if (predecessors[vertex] === vertex) return nodes.reverse();
    }
  }

  /**
   * Tests whether the straight line between two nodes stays on connected triangles.
   * @param {PathNode} start
   * @param {PathNode} end
   */
  #canWalkStraight(start, end) {
    const ground = this.#ground;
    const [startX, startY] = start.position;
    const [endX, endY] = end.position;
    /** Positive for a vertex to the left of the line. @param {number} vertex */
    const getSide = (vertex) =>
      (endX - startX) * (ground.positions[3 * vertex + 1] - startY) -
      (endY - startY) * (ground.positions[3 * vertex] - startX);
    /** Finds the edge through which the line leaves an anticlockwise triangle. @param {number} triangle */
    const findExitEdge = (triangle) => {
      const [a, b, c] = ground.getVertices(triangle);
      const edges = [
        { right: a, left: b },
        { right: b, left: c },
        { right: c, left: a },
      ];
      return edges.find(({ right, left }) => getSide(right) <= 0 && getSide(left) > 0);
    };
    const visited = new Set();
    /** Follows the line from triangle to triangle. @param {number} firstTriangle */
    const reachesEnd = (firstTriangle) => {
      let triangle = firstTriangle;
      while (!visited.has(triangle)) {
        if (end.triangles.includes(triangle)) return true;
        visited.add(triangle);
        const exitEdge = findExitEdge(triangle);
        if (!exitEdge) return false;
        const { right, left } = exitEdge;
        // If the end is on another storey, the line passes over or under it and must stop there.
        const fraction = getSide(right) / (getSide(right) - getSide(left));
        const [x, y] = lerp(getPosition(ground.positions, right), getPosition(ground.positions, left), fraction);
        if ((x - endX) * (endX - startX) + (y - endY) * (endY - startY) > OVERSHOOT_TOLERANCE) return false;
        const neighbor = this.#vertexTriangles
          .get(right)
          .find((other) => other !== triangle && ground.getVertices(other).includes(left));
        if (neighbor === undefined) return false;
        triangle = neighbor;
      }
      return false;
    };
    return start.triangles.some(reachesEnd);
  }

  /** Removes the nodes that a straight walk can skip, and moves the others toward corners. @param {PathNode[]} nodes */
  #smoothPath(nodes) {
    // Every action other than walking starts a new section, and shortcuts stay within one section.
    const sections = [0];
    for (let index = 1; index < nodes.length; index++) {
      sections.push(nodes[index].action === "walk" ? sections[index - 1] : index);
    }
    /** @type {(start: number, end: number) => boolean} */
    const canConnect = (start, end) =>
      end === start + 1 || (sections[start] === sections[end] && this.#canWalkStraight(nodes[start], nodes[end]));

    const kept = [0];
    for (let index = 1; index < nodes.length; index++) {
      const isLast = index + 1 === nodes.length;
      if (isLast || !canConnect(kept[kept.length - 1], index + 1)) kept.push(index);
    }
    for (let pass = 0; pass < SMOOTHING_PASS_COUNT; pass++) {
      let slot = 1;
      while (slot + 1 < kept.length) {
        const previous = kept[slot - 1];
        const next = kept[slot + 1];
        if (canConnect(previous, next)) {
          kept.splice(slot, 1);
          continue;
        }
        /** @param {number} via */
        const measureDetour = (via) =>
          distance(nodes[previous].position, nodes[via].position) + distance(nodes[via].position, nodes[next].position);
        for (let via = previous + 1; via < next; via++) {
          const isShorter = measureDetour(via) < measureDetour(kept[slot]);
          if (isShorter && canConnect(previous, via) && canConnect(via, next)) kept[slot] = via;
        }
        slot++;
      }
    }
    return kept.map((index) => nodes[index]);
  }
}
