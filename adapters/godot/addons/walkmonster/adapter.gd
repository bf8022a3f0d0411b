extends SceneTree
## Exposes a Godot CharacterBody3D as a Walk Monster mover. docs/protocol.md describes the messages.
##
## godot --headless --fixed-fps 60 --path PROJECT -s addons/walkmonster/adapter.gd
##     -- --scene=res://level.tscn --player=res://player.tscn

const GameWorld := preload("world.gd")
const DriveSimulator := preload("drive_simulator.gd")
const InputReplayer := preload("input_replayer.gd")

const PROTOCOL_VERSION := 2
## Distinguishes responses from whatever else the game prints.
const RESPONSE_PREFIX := "@walkmonster "
## The size of the buffer for one request, which is one line of JSON.
const MAX_REQUEST_BYTES := 1 << 22

## Created by the "hello" request, which precedes all others.
var _world: GameWorld


func _initialize() -> void:
	_serve_requests()


## Responds to requests until standard input is closed.
func _serve_requests() -> void:
	# Bodies can be moved only during a physics frame, and not during the first one.
	await physics_frame
	while true:
		var line := OS.read_string_from_stdin(MAX_REQUEST_BYTES).strip_edges()
		if line.is_empty():
			break
		var request: Dictionary = JSON.parse_string(line)
		var response: Dictionary = await _handle_request(request)
		# The last argument writes floats with full precision.
		print(RESPONSE_PREFIX, JSON.stringify(response, "", false, true))
	quit()


func _handle_request(request: Dictionary) -> Dictionary:
	match request.type:
		"hello":
			return await _handle_hello(request)
		"drive":
			var commands: Array = request.drives
			var simulator := DriveSimulator.new(_world)
			return {"traces": commands.map(simulator.simulate_drive)}
		"play":
			return await InputReplayer.new(_world).replay_route(request)
	return {"error": 'the Godot adapter has no "%s"' % request.type}


func _handle_hello(request: Dictionary) -> Dictionary:
	_world = GameWorld.new()
	root.add_child(_world)
	var error := _world.load_level_and_player(request)
	# The physics server needs a complete frame to register added and removed bodies.
	await physics_frame
	await physics_frame
	if not error.is_empty():
		return {"error": error}
	return {"protocol": PROTOCOL_VERSION, "jumps": _world.can_jump()}
