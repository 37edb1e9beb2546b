## Moves a whole scene by one step, so that nobody can tell.

const ParticleRelay := preload("particle_relay.gd")

## A node in this group stays where it is, and so do its children.
const FIXED := &"terrane_fixed"
## A node in this group stays where it is, and its children are moved.
const CONTAINER := &"terrane_container"

var _step: Vector3
var _world: World3D
var _roles: Dictionary[Node, StringName]  # Of those that stay.
var _moved: Array[Node3D]  # The others move with these.
var _delicate: Array[Node]  # Those for which a move is not enough.


## The client and its ancestors count as containers.
func _init(client: Node3D, step: Vector3) -> void:
	_step = step
	_world = client.get_world_3d()
	var tree := client.get_tree()
	var ancestor: Node = client
	while ancestor != null:
		_roles[ancestor] = CONTAINER
		ancestor = ancestor.get_parent()
	for role: StringName in [CONTAINER, FIXED]:
		for node in tree.get_nodes_in_group(role):
			_roles[node] = role
	_survey(tree.root)


func apply() -> void:
	var restorers: Array[Callable] = []
	for node in _delicate:
		restorers.append(_steady(node))
	for node in _moved:
		node.global_translate(_step)
		node.reset_physics_interpolation()
	for node in _delicate:  # All at once, or the physics server would see overlaps end and begin again.
		if node is CollisionObject3D:
			node.force_update_transform()
	for restore in restorers:
		if restore.is_valid():
			restore.call()
	if _delicate.any(func(node: Node) -> bool: return node is NavigationRegion3D):
		_update_navigation()


## A value that holds places in the scene, moved by a step. Any other comes back as it is.
static func moved(value: Variant, step: Vector3) -> Variant:
	match typeof(value):
		TYPE_VECTOR3:
			return value + step
		TYPE_TRANSFORM3D, TYPE_PACKED_VECTOR3_ARRAY, TYPE_AABB:
			return Transform3D(Basis.IDENTITY, step) * value
		TYPE_ARRAY:
			for i: int in value.size():
				value[i] = moved(value[i], step)
	return value


## Its node is not moved by an ancestor.
func _survey(node: Node) -> void:
	if node is Node3D and not _roles.has(node):
		_moved.append(node)
		_survey_carried(node)
	elif _roles.get(node) != FIXED and (node is not Viewport or node.find_world_3d() == _world):
		for child in node.get_children(true):
			if child is MeshInstance3D and child.get_child_count(true) == 0 and not _roles.has(child):
				_moved.append(child)  # Most are such, and a call for each would show as a hitch.
			else:
				_survey(child)


func _survey_carried(node: Node3D) -> void:
	if node is not MeshInstance3D and _is_delicate(node):
		_delicate.append(node)
	for child in node.get_children(true):
		if child is Node3D and not child.top_level:
			_survey_carried(child)
		else:
			if child is NavigationAgent3D or child is ParticleRelay:
				_delicate.append(child)
			_survey(child)


static func _is_delicate(node: Node3D) -> bool:
	if node is GPUParticles3D or node is CPUParticles3D:
		return not node.local_coords
	if node is CollisionObject3D or node is NavigationRegion3D or node is NavigationLink3D:
		return true
	return &"doppler_tracking" in node


## Readies a node for the move, and returns what to do after it, if anything.
func _steady(node: Node) -> Callable:
	if node is CollisionObject3D:
		return _steady_body(node)
	if node is GPUParticles3D or node is CPUParticles3D:
		return ParticleRelay.begin.bind(node, _step)
	if node is ParticleRelay:
		return node.follow.bind(_step)
	if node is NavigationAgent3D:
		return _steady_agent.bind(node)
	if node is NavigationRegion3D:
		return func() -> void: NavigationServer3D.region_set_transform(node.get_rid(), node.global_transform)
	if node is NavigationLink3D:
		return func() -> void: node.set_global_start_position(node.get_global_start_position())
	# A camera, a listener or a sound would take the jump for a speed. Turning the tracking on starts it afresh.
	var tracking: int = node.doppler_tracking
	node.doppler_tracking = 0
	return func() -> void: node.doppler_tracking = tracking


## A kinematic body would sweep to its new place and fling what stands on it, so it is static for the move.
static func _steady_body(body: CollisionObject3D) -> Callable:
	var rid := body.get_rid()
	if body is not PhysicsBody3D or PhysicsServer3D.body_get_mode(rid) != PhysicsServer3D.BODY_MODE_KINEMATIC:
		return Callable()
	var syncs: bool = body is AnimatableBody3D and body.sync_to_physics
	if syncs:
		body.sync_to_physics = false
	PhysicsServer3D.body_set_mode(rid, PhysicsServer3D.BODY_MODE_STATIC)
	return func() -> void:
		PhysicsServer3D.body_set_mode(rid, PhysicsServer3D.BODY_MODE_KINEMATIC)
		if syncs:
			body.sync_to_physics = true


## Giving a target would start an agent that has none.
func _steady_agent(agent: NavigationAgent3D) -> void:
	if agent.target_position != Vector3.ZERO:
		agent.target_position += _step


## Otherwise paths would lead to the old place for some frames.
func _update_navigation() -> void:
	var map := _world.navigation_map
	var regions := NavigationServer3D.map_get_regions(map).filter(NavigationServer3D.region_get_use_async_iterations)
	var was_async := NavigationServer3D.map_get_use_async_iterations(map)
	NavigationServer3D.map_set_use_async_iterations(map, false)
	for region: RID in regions:
		NavigationServer3D.region_set_use_async_iterations(region, false)
	NavigationServer3D.map_force_update(map)
	NavigationServer3D.map_set_use_async_iterations(map, was_async)
	for region: RID in regions:
		NavigationServer3D.region_set_use_async_iterations(region, true)
