extends Node3D
## Holds the level and the player.
##
## Each is loaded from the project if the command line names it. Otherwise it is built from the
## triangles and the agent in the "hello" request.

## In metres. A teleport ends this far above the target, so that the player does not intersect it.
const TELEPORT_CLEARANCE := 0.02
## In metres. At this height above any position, the player touches nothing.
const EMPTY_SPACE_HEIGHT := 10000.0

var player: CharacterBody3D
## Whether the player has its own _physics_process, which then does all movement.
var has_player_script := false
## The agent's gravity in metres per second squared, for a player without a script.
var gravity := 9.8
## The agent's horizontal acceleration in the air, in metres per second squared.
var air_control := 0.0

## The command-line options by name, without "--". These initial values are the defaults.
var _options := {"forward": "move_forward", "jump": "jump"}
## The offset from the player's origin to the bottom of its collision shapes.
var _feet_offset := Vector3.ZERO
## The player's orientation when it was loaded, which every teleport restores.
var _initial_basis := Basis.IDENTITY


## Converts a JSON array of three numbers.
static func to_vector(coordinates: Array) -> Vector3:
	var floats := PackedFloat64Array(coordinates)
	return Vector3(floats[0], floats[1], floats[2])


## Handles the "hello" request. Returns an error message, or an empty string on success.
func load_level_and_player(hello: Dictionary) -> String:
	for argument in OS.get_cmdline_user_args():
		_options[argument.get_slice("=", 0).trim_prefix("--")] = argument.get_slice("=", 1)
	for option_name: String in ["scene", "player"]:
		if _options.has(option_name) and not ResourceLoader.exists(get_option(option_name)):
			return "there is no scene %s" % get_option(option_name)
	var agent: Dictionary = hello.agent
	var removed_objects: Array = hello.without
	gravity = agent.gravity
	air_control = agent.air_control
	if _options.has("scene"):
		add_child(_load_project_level(removed_objects))
	else:
		add_child(_build_level(str(hello.triangles)))

	player = _find_or_add_player(agent) as CharacterBody3D
	if player == null:
		return "the root of %s is no CharacterBody3D" % get_option("player")
	has_player_script = player.get_script() != null and player.has_method("_physics_process")
	# The adapter decides when the script runs.
	player.set_physics_process(false)
	_initial_basis = player.global_basis
	_feet_offset = _measure_feet_offset()
	if has_player_script and not InputMap.has_action(get_option("forward")):
		return 'the project has no action "%s"; name it with --forward=' % get_option("forward")
	return ""


## Returns the value of a command-line option, which must be set or have a default.
func get_option(option_name: String) -> String:
	return _options[option_name]


## A player with a script can jump only if the project has the jump action.
func can_jump() -> bool:
	return not has_player_script or InputMap.has_action(get_option("jump"))


## Returns the global position of the bottom of the player.
func get_feet_position() -> Vector3:
	return player.global_position + _feet_offset


## Returns the horizontal vector from the player's feet to target.
func get_horizontal_offset(target: Vector3) -> Vector3:
	return (target - get_feet_position()).slide(Vector3.UP)


## Returns the horizontal direction in which the player's camera, or else the player, faces.
func get_view_direction() -> Vector3:
	var cameras := player.find_children("*", "Camera3D", true, false)
	var viewpoint: Node3D = player if cameras.is_empty() else cameras[0]
	return (-viewpoint.global_basis.z).slide(Vector3.UP).normalized()


## Returns the angle, in radians, by which the player must turn to face along direction.
func get_yaw_to(direction: Vector3) -> float:
	return get_view_direction().signed_angle_to(direction, Vector3.UP)


## Puts the player at rest on the ground at feet_position.
func teleport_player(feet_position: Vector3) -> void:
	player.velocity = Vector3.ZERO
	player.global_basis = _initial_basis
	# One move in empty space clears the floor and wall contacts of the previous drive.
	player.global_position = feet_position + Vector3.UP * EMPTY_SPACE_HEIGHT
	player.move_and_slide()
	player.global_position = feet_position - _feet_offset + Vector3.UP * TELEPORT_CLEARANCE
	player.apply_floor_snap()


## Instantiates the scene that the command-line option option_name selects.
func _instantiate_scene(option_name: String) -> Node:
	var scene: PackedScene = load(get_option(option_name))
	return scene.instantiate()


## Loads the project's level without the nodes that removed_objects names.
func _load_project_level(removed_objects: Array) -> Node:
	var level := _instantiate_scene("scene")
	for object_path: String in removed_objects:
		for node in level.find_children(object_path.get_file(), "", true, false):
			node.queue_free()
	return level


## Builds a static body from a file with nine 32-bit floats per triangle.
func _build_level(triangles_path: String) -> Node:
	var vertices := FileAccess.get_file_as_bytes(triangles_path).to_vector3_array()
	# The file's front faces are anticlockwise, and Godot's are clockwise.
	vertices.reverse()
	var shape := ConcavePolygonShape3D.new()
	shape.set_faces(vertices)
	shape.backface_collision = true
	var body := StaticBody3D.new()
	_add_collision_shape(body, shape)
	return body


## Prefers the --player scene, then the level's first character, then a body of the agent's size.
func _find_or_add_player(agent: Dictionary) -> Node:
	var characters := find_children("*", "CharacterBody3D", true, false)
	if not _options.has("player") and not characters.is_empty():
		return characters[0]
	var node := _instantiate_scene("player") if _options.has("player") else _build_player(agent)
	add_child(node)
	return node


func _build_player(agent: Dictionary) -> Node:
	var radius: float = agent.radius
	var height: float = agent.height
	var max_slope_degrees: float = agent.max_slope
	var body := CharacterBody3D.new()
	body.floor_max_angle = deg_to_rad(max_slope_degrees)
	body.wall_min_slide_angle = 0.0
	if agent.shape == "box":
		var box := BoxShape3D.new()
		box.size = Vector3(2.0 * radius, height, 2.0 * radius)
		_add_collision_shape(body, box)
	else:
		var capsule := CapsuleShape3D.new()
		capsule.radius = radius
		capsule.height = height
		_add_collision_shape(body, capsule)
	return body


func _add_collision_shape(body: PhysicsBody3D, shape: Shape3D) -> void:
	var collider := CollisionShape3D.new()
	collider.shape = shape
	body.add_child(collider)


## Returns zero if the player has no collision shape.
func _measure_feet_offset() -> Vector3:
	var min_height := INF
	for collider: CollisionShape3D in player.find_children("*", "CollisionShape3D", false, false):
		var bounds := collider.global_transform * collider.shape.get_debug_mesh().get_aabb()
		min_height = minf(min_height, bounds.position.y - player.global_position.y)
	return Vector3.UP * (min_height if is_finite(min_height) else 0.0)
