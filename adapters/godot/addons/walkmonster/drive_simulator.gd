extends RefCounted
## Simulates drives. A drive teleports the player and then moves it toward a target, tick by tick.
##
## All ticks run within one physics frame, which is much faster than real time.

const GameWorld := preload("world.gd")

## Ends a drive that neither arrives nor stalls. This is one minute at 60 ticks per second.
const MAX_TICK_COUNT := 3600
## A drive ends after this many consecutive ticks with less than MIN_PROGRESS each.
const MAX_STALLED_TICK_COUNT := 4
## In metres per tick. A player that is blocked can still jitter by less than this.
const MIN_PROGRESS := 0.0005
## In metres. The player has arrived when the target is at most this far ahead.
const ARRIVAL_TOLERANCE := 0.001

var _world: GameWorld
var _tick_seconds: float


func _init(world: GameWorld) -> void:
	_world = world
	_tick_seconds = world.get_physics_process_delta_time()


## Runs one drive command and returns its trace: the initial state, then the state after each tick.
func simulate_drive(command: Dictionary) -> Array:
	var start_coordinates: Array = command.from
	var target_coordinates: Array = command.toward
	var start := GameWorld.to_vector(start_coordinates)
	var target := GameWorld.to_vector(target_coordinates)
	var direction := (target - start).slide(Vector3.UP).normalized()
	var ground_speed: float = command.speed
	var air_speed: float = command.air_speed
	var jump_speed: float = command.jump
	var kill_height: float = command.abyss
	var pending_inputs: Array = command.get("inputs", [])
	var current_input := {}
	var air_velocity := direction * air_speed
	var air_seconds := 0.0

	_world.teleport_player(start)
	var trace := [_get_state()]
	var stalled_tick_count := 0
	while trace.size() <= MAX_TICK_COUNT and stalled_tick_count < MAX_STALLED_TICK_COUNT:
		var previous_position := _world.get_feet_position()
		var remaining := _world.get_horizontal_offset(target)
		while pending_inputs and pending_inputs[0].time <= air_seconds + _tick_seconds / 2.0:
			current_input = pending_inputs.pop_front()
			if current_input.action in ["jump", "launch"]:
				jump_speed = current_input.velocity[1]
		if current_input.get("action") == "push":
			jump_speed = current_input.velocity[1]
		var is_walking := _world.player.is_on_floor() and jump_speed == 0.0
		var has_landed := air_seconds > 0.0 and not current_input.is_empty()
		var is_past_target := remaining.dot(direction) <= ARRIVAL_TOLERANCE
		var has_arrived := is_walking and (has_landed or is_past_target)
		if has_arrived or previous_position.y <= kill_height:
			break
		if is_walking:
			_simulate_tick((remaining / _tick_seconds).limit_length(ground_speed), jump_speed)
		else:
			air_seconds += _tick_seconds
			if current_input:
				var goal_coordinates: Array = current_input.velocity
				var goal := GameWorld.to_vector(goal_coordinates).slide(Vector3.UP)
				air_velocity = air_velocity.move_toward(goal, _world.air_control * _tick_seconds)
			_simulate_tick(air_velocity, jump_speed)
		# On the ground only approaching the target is progress. In the air any movement is.
		var progress := _world.get_feet_position().distance_to(previous_position)
		if is_walking and _world.player.is_on_floor():
			progress = remaining.length() - _world.get_horizontal_offset(target).length()
		stalled_tick_count = stalled_tick_count + 1 if progress < MIN_PROGRESS else 0
		jump_speed = 0.0
		trace.append(_get_state())
	if _world.has_player_script:
		Input.action_release(_world.get_option("forward"))
	return trace


## Returns one entry of a trace: the position of the feet, and whether they are on the ground.
func _get_state() -> Array:
	var feet := _world.get_feet_position()
	return [feet.x, feet.y, feet.z, _world.player.is_on_floor()]


## Advances the player by one tick. Unless jump_speed is 0, it replaces the vertical speed.
func _simulate_tick(horizontal_velocity: Vector3, jump_speed: float) -> void:
	if _world.has_player_script:
		_run_player_script(horizontal_velocity, jump_speed)
	else:
		_move_player_body(horizontal_velocity, jump_speed)


func _move_player_body(horizontal_velocity: Vector3, jump_speed: float) -> void:
	var player := _world.player
	var vertical_speed := player.velocity.y
	if jump_speed != 0.0 or player.is_on_floor():
		vertical_speed = jump_speed
	vertical_speed -= _world.gravity * _tick_seconds
	player.velocity = horizontal_velocity + Vector3.UP * vertical_speed
	player.move_and_slide()


## The game's script chooses its own speed, so only the direction of horizontal_velocity is used.
func _run_player_script(horizontal_velocity: Vector3, jump_speed: float) -> void:
	var player := _world.player
	if horizontal_velocity == Vector3.ZERO:
		Input.action_release(_world.get_option("forward"))
	else:
		player.rotate_y(_world.get_yaw_to(horizontal_velocity))
		Input.action_press(_world.get_option("forward"))
	# A pressed jump action would count as "just pressed" in every remaining tick of this frame,
	# so the velocity is set directly.
	if jump_speed != 0.0:
		player.velocity.y = jump_speed
	player.call("_physics_process", _tick_seconds)
