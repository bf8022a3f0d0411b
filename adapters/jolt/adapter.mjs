// Exposes Jolt's CharacterVirtual as a Walk Monster mover. docs/protocol.md describes the messages.
//
// walkmonster explore level.glb --mover-command "node adapters/jolt/adapter.mjs"

import { readFileSync } from "node:fs";
import { createInterface } from "node:readline";
import initJolt from "jolt-physics/wasm-compat";

/** In metres, with y up. @typedef {[number, number, number]} Position */
/** The position of the feet, and whether they are on the ground. @typedef {[number, number, number, boolean]} TickState */
/**
 * @typedef {{shape: string, radius: number, height: number, step: number, max_slope: number, gravity: number,
 *   air_control: number}} Agent
 */
/** @typedef {{tick: number, triangles: string, agent: Agent}} HelloRequest */
/** @typedef {{time: number, action: string, velocity: Position}} Input */
/**
 * @typedef {{from: Position, toward: Position, speed: number, air_speed: number, jump: number, abyss: number,
 *   inputs?: Input[]}} DriveCommand
 */

const PROTOCOL_VERSION = 2;
/** Distinguishes responses from any other output. */
const RESPONSE_PREFIX = "@walkmonster ";

/** Ends a drive that neither arrives nor stalls. This is one minute at 60 ticks per second. */
const MAX_TICK_COUNT = 3600;
/** A drive ends after this many consecutive ticks with less than `MIN_PROGRESS` each. */
const MAX_STALLED_TICK_COUNT = 4;
/** In metres per tick. A character that is blocked can still jitter by less than this. */
const MIN_PROGRESS = 0.0005;
/** In metres. The character has arrived when the target is at most this far ahead. */
const ARRIVAL_TOLERANCE = 0.001;

/**
 * In metres, the gap that Jolt keeps around the character's shape. Jolt also raises the shape by this much, so the
 * character's position is the position of its feet.
 */
const CHARACTER_PADDING = 0.02;
/** In metres. Jolt requires a capsule's cylinder to have a positive height. */
const MIN_CYLINDER_HALF_HEIGHT = 0.001;

/** The level and the character are in the same collision layer, which is the only one. */
const OBJECT_LAYER = 0;
const FLOATS_PER_TRIANGLE = 9;

const Jolt = await initJolt();

function createPhysicsWorld() {
  const layerPairFilter = new Jolt.ObjectLayerPairFilterTable(1);
  layerPairFilter.EnableCollision(OBJECT_LAYER, OBJECT_LAYER);
  const broadPhaseLayers = new Jolt.BroadPhaseLayerInterfaceTable(1, 1);
  broadPhaseLayers.MapObjectToBroadPhaseLayer(OBJECT_LAYER, new Jolt.BroadPhaseLayer(0));
  const broadPhaseFilter = new Jolt.ObjectVsBroadPhaseLayerFilterTable(broadPhaseLayers, 1, layerPairFilter, 1);
  const settings = new Jolt.JoltSettings();
  settings.mObjectLayerPairFilter = layerPairFilter;
  settings.mBroadPhaseLayerInterface = broadPhaseLayers;
  settings.mObjectVsBroadPhaseLayerFilter = broadPhaseFilter;
  return new Jolt.JoltInterface(settings);
}

/** Reads a file of triangles, as 32-bit floats, into a mesh shape. @param {string} path */
function loadMeshShape(path) {
  // Copying the bytes aligns them, which a Float32Array requires.
  const coordinates = new Float32Array(new Uint8Array(readFileSync(path)).buffer);
  const triangleCount = coordinates.length / FLOATS_PER_TRIANGLE;
  const triangles = new Jolt.TriangleList();
  triangles.resize(triangleCount);
  for (let triangleIndex = 0; triangleIndex < triangleCount; triangleIndex++) {
    for (let vertexIndex = 0; vertexIndex < 3; vertexIndex++) {
      const vertex = triangles.at(triangleIndex).get_mV(vertexIndex);
      [vertex.x, vertex.y, vertex.z] = coordinates.subarray(FLOATS_PER_TRIANGLE * triangleIndex + 3 * vertexIndex);
    }
  }
  const result = new Jolt.MeshShapeSettings(triangles).Create();
  if (result.HasError()) throw new Error(result.GetError().c_str());
  return result.Get();
}

/** @param {Agent} agent */
function createCharacterSettings({ shape, radius, height, max_slope }) {
  // The shape is shrunk by the padding, so that both together have the agent's size.
  const halfHeight = height / 2 - CHARACTER_PADDING;
  const halfWidth = radius - CHARACTER_PADDING;
  const centeredShape =
    shape === "box"
      ? new Jolt.BoxShapeSettings(new Jolt.Vec3(halfWidth, halfHeight, halfWidth), 0)
      : new Jolt.CapsuleShapeSettings(Math.max(halfHeight - halfWidth, MIN_CYLINDER_HALF_HEIGHT), halfWidth);
  const center = new Jolt.Vec3(0, halfHeight, 0);
  const standingShape = new Jolt.RotatedTranslatedShapeSettings(center, new Jolt.Quat(0, 0, 0, 1), centeredShape);
  const settings = new Jolt.CharacterVirtualSettings();
  settings.mShape = standingShape.Create().Get();
  settings.mMaxSlopeAngle = (max_slope * Math.PI) / 180;
  settings.mCharacterPadding = CHARACTER_PADDING;
  settings.mBackFaceMode = Jolt.EBackFaceMode_CollideWithBackFaces;
  // Only contacts within one radius of the feet can support the character.
  settings.mSupportingVolume = new Jolt.Plane(new Jolt.Vec3(0, 1, 0), -radius);
  return settings;
}

/** A character in a world that contains only the level. */
class CharacterSimulator {
  #character;
  #tickSeconds;
  #gravity;
  #airControl;
  #updateSettings = new Jolt.ExtendedUpdateSettings();
  /** The arguments that all of Jolt's collision queries end with. */
  #queryArguments;
  #verticalSpeed = 0;
  // Jolt's objects are not garbage-collected, so these are allocated once and reused.
  #position = new Jolt.RVec3(0, 0, 0);
  #velocity = new Jolt.Vec3(0, 0, 0);
  #teleportSnapOffset = new Jolt.Vec3(0, -3 * CHARACTER_PADDING, 0);

  /** @param {HelloRequest} hello */
  constructor({ tick, triangles, agent }) {
    const world = createPhysicsWorld();
    const system = world.GetPhysicsSystem();
    const origin = new Jolt.RVec3(0, 0, 0);
    const identity = new Jolt.Quat(0, 0, 0, 1);
    const levelShape = loadMeshShape(triangles);
    const level = new Jolt.BodyCreationSettings(levelShape, origin, identity, Jolt.EMotionType_Static, OBJECT_LAYER);
    system.GetBodyInterface().CreateAndAddBody(level, Jolt.EActivation_DontActivate);

    this.#character = new Jolt.CharacterVirtual(createCharacterSettings(agent), origin, identity, system);
    this.#tickSeconds = tick;
    this.#airControl = agent.air_control;
    this.#gravity = new Jolt.Vec3(0, -agent.gravity, 0);
    this.#updateSettings.mWalkStairsStepUp = new Jolt.Vec3(0, agent.step, 0);
    this.#updateSettings.mStickToFloorStepDown = new Jolt.Vec3(0, -agent.step, 0);
    this.#queryArguments = /** @type {const} */ ([
      new Jolt.DefaultBroadPhaseLayerFilter(world.GetObjectVsBroadPhaseLayerFilter(), OBJECT_LAYER),
      new Jolt.DefaultObjectLayerFilter(world.GetObjectLayerPairFilter(), OBJECT_LAYER),
      new Jolt.BodyFilter(),
      new Jolt.ShapeFilter(),
      world.GetTempAllocator(),
    ]);
  }

  /**
   * Teleports the character and moves it toward the target.
   * @param {DriveCommand} command
   * @returns {TickState[]} The initial state, then the state after each tick.
   */
  simulateDrive({ from: start, toward: target, speed, air_speed: airSpeed, jump, abyss: killHeight, inputs = [] }) {
    // If the target is directly above or below the start, the direction is zero.
    const length = Math.hypot(target[0] - start[0], target[2] - start[2]) || Infinity;
    const directionX = (target[0] - start[0]) / length;
    const directionZ = (target[2] - start[2]) / length;
    this.#teleport(start);
    const trace = [this.#getState()];
    let jumpSpeed = jump;
    let stalledTickCount = 0;
    let airVelocity = [directionX * airSpeed, directionZ * airSpeed];
    let airSeconds = 0;
    let appliedInputCount = 0;
    while (trace.length <= MAX_TICK_COUNT && stalledTickCount < MAX_STALLED_TICK_COUNT) {
      const [x, y, z, isOnGround] = trace[trace.length - 1];
      const remainingX = target[0] - x;
      const remainingZ = target[2] - z;
      const remainingDistance = Math.hypot(remainingX, remainingZ);
      while (appliedInputCount < inputs.length && inputs[appliedInputCount].time <= airSeconds + this.#tickSeconds / 2) {
        const { action, velocity } = inputs[appliedInputCount++];
        if (action === "jump" || action === "launch") jumpSpeed = velocity[1];
      }
      const input = inputs.at(Math.max(appliedInputCount - 1, 0));
      if (input?.action === "push") jumpSpeed = input.velocity[1];
      const isWalking = isOnGround && jumpSpeed === 0;
      const hasLanded = airSeconds > 0 && inputs.length > 0;
      const hasArrived =
        isWalking && (hasLanded || remainingX * directionX + remainingZ * directionZ <= ARRIVAL_TOLERANCE);
      if (hasArrived || y <= killHeight) break;
      if (isWalking) {
        // The last tick is slower, so that it ends on the target.
        const rate = Math.min(1 / this.#tickSeconds, speed / remainingDistance);
        this.#simulateTick(remainingX * rate, remainingZ * rate, jumpSpeed);
      } else {
        airSeconds += this.#tickSeconds;
        if (input) airVelocity = this.#steer(airVelocity, input.velocity);
        this.#simulateTick(airVelocity[0], airVelocity[1], jumpSpeed);
      }
      const state = this.#getState();
      const [newX, newY, newZ, isStillOnGround] = state;
      // On the ground only approaching the target is progress. In the air any movement is.
      const progress =
        isWalking && isStillOnGround
          ? remainingDistance - Math.hypot(target[0] - newX, target[2] - newZ)
          : Math.hypot(newX - x, newY - y, newZ - z);
      stalledTickCount = progress < MIN_PROGRESS ? stalledTickCount + 1 : 0;
      jumpSpeed = 0;
      trace.push(state);
    }
    return trace;
  }

  /**
   * Returns the horizontal velocity after one tick of air control toward `goal`.
   * @param {number[]} velocity
   * @param {Position} goal
   */
  #steer([x, z], [goalX, , goalZ]) {
    const fraction = Math.min(1, (this.#airControl * this.#tickSeconds) / (Math.hypot(goalX - x, goalZ - z) || 1));
    return [x + (goalX - x) * fraction, z + (goalZ - z) * fraction];
  }

  /** Jolt can still report ground contact early in a jump, so the vertical speed is tested too. */
  #isOnGround() {
    return this.#character.GetGroundState() === Jolt.EGroundState_OnGround && this.#verticalSpeed <= 0;
  }

  /** @returns {TickState} */
  #getState() {
    const feet = this.#character.GetPosition();
    return [feet.GetX(), feet.GetY(), feet.GetZ(), this.#isOnGround()];
  }

  /** Puts the character at rest on the ground. @param {Position} feet */
  #teleport([x, y, z]) {
    this.#verticalSpeed = 0;
    this.#position.Set(x, y + CHARACTER_PADDING, z);
    this.#velocity.Set(0, 0, 0);
    this.#character.SetPosition(this.#position);
    this.#character.SetLinearVelocity(this.#velocity);
    // This discards the contacts of the previous drive.
    this.#character.RefreshContacts(...this.#queryArguments);
    this.#character.StickToFloor(this.#teleportSnapOffset, ...this.#queryArguments);
  }

  /**
   * @param {number} velocityX
   * @param {number} velocityZ
   * @param {number} jumpSpeed Unless it is 0, it replaces the vertical speed.
   */
  #simulateTick(velocityX, velocityZ, jumpSpeed) {
    const initialVerticalSpeed = jumpSpeed !== 0 || this.#isOnGround() ? jumpSpeed : this.#verticalSpeed;
    this.#verticalSpeed = initialVerticalSpeed + this.#gravity.GetY() * this.#tickSeconds;
    // The mean speed over the tick keeps the character on the exact parabola.
    this.#velocity.Set(velocityX, (initialVerticalSpeed + this.#verticalSpeed) / 2, velocityZ);
    this.#character.SetLinearVelocity(this.#velocity);
    this.#character.ExtendedUpdate(this.#tickSeconds, this.#gravity, this.#updateSettings, ...this.#queryArguments);
  }
}

/** Created by the "hello" request, which precedes all others. @type {CharacterSimulator | undefined} */
let simulator;

/** @param {({type: "hello"} & HelloRequest) | {type: "drive", drives: DriveCommand[]} | {type: "play"}} request */
function handleRequest(request) {
  if (request.type === "hello") {
    simulator = new CharacterSimulator(request);
    return { protocol: PROTOCOL_VERSION, jumps: true };
  }
  if (request.type === "drive") return { traces: request.drives.map((command) => simulator?.simulateDrive(command)) };
  return { error: `the Jolt adapter has no "${request.type}"` };
}

for await (const line of createInterface({ input: process.stdin })) {
  process.stdout.write(`${RESPONSE_PREFIX}${JSON.stringify(handleRequest(JSON.parse(line)))}\n`);
}
