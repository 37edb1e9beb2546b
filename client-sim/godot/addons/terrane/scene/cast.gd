extends Node3D
## The objects' nodes: it makes them from their kinds' scenes, poses them on each frame, and frees them.

const Glides := preload("glides.gd")
const Mirror := preload("../client/mirror.gd")
const Objects := preload("../mesher/objects.gd")
const Session := preload("../client/session.gd")

const MAX_PARENTS := 8

var scenes: Dictionary[StringName, PackedScene]
var stand_in_material: Material
var session: Session
var origin: TerranePosition

var _animated: Dictionary[int, TerraneObject]
var _glides := Glides.new()
## Objects that left with their cell. Their nodes stay until a coarser tile has taken over, or they come again.
var _lingering: Dictionary[int, TerraneObject]
var _drawn_cells: Dictionary[Vector3i, bool]
var _stand_ins: Dictionary[StringName, Mesh]


func enter(object: TerraneObject) -> void:
	var earlier: TerraneObject = _lingering.get(object.id)
	if earlier != null:
		_lingering.erase(object.id)
		object.node = earlier.node
		earlier.node = null
	elif scenes.get(object.kind) != null or object._declared.far_shape != null:
		object.node = _instantiate(object)
	if is_instance_valid(object.node):
		_refresh(object)
		if earlier == null:
			add_child(object.node)
		_tell(object)


func change(object: TerraneObject) -> void:
	if is_instance_valid(object.node):
		_refresh(object)
		_tell(object)


func leave(object: TerraneObject, with_cell: bool) -> void:
	_animated.erase(object.id)
	_glides.erase(object.id)
	if with_cell and is_instance_valid(object.node) and object.node.visible:
		_lingering[object.id] = object
	else:
		_free_node(object)


## The cell has come again, and what it did not bring is gone.
func forget_lingering(cell: Vector3i) -> void:
	if _drawn_cells.has(cell):
		_free_lingering(func(object: TerraneObject) -> bool: return object._cell == cell)


## An object shows just while its cell does, which is when no far tile shows it.
func follow_tiles(drawn: Dictionary) -> void:
	var before := _drawn_cells
	_drawn_cells = {Mirror.NO_CELL: true}
	for tile: Vector3i in drawn:
		if tile.y == 0:
			_drawn_cells[tile] = true
	for cell in _drawn_cells.merged(before) as Dictionary[Vector3i, bool]:
		if before.has(cell) != _drawn_cells.has(cell) and session.mirror.tiles.has(cell):
			for object: TerraneObject in session.mirror.tiles[cell].objects.values():
				if is_instance_valid(object.node):
					object.node.visible = _drawn_cells.has(cell)
	_free_lingering(func(object: TerraneObject) -> bool: return not _drawn_cells.has(object._cell))


func animate() -> void:
	var now := float(session.time.server_us) / Session.Pace.TICK_US
	_glides.advance(now, origin)
	var vehicle: TerraneObject = session.mirror.objects.get(session.path.vehicle)
	if vehicle != null:
		_animated[vehicle.id] = vehicle
	for object: TerraneObject in _animated.values():
		if is_instance_valid(object.node):
			object.node.transform = _transform(object, now)


## Where it is drawn, upright and at its natural size. [param now] is the server's time in ticks.
func pose(object: TerraneObject, now: float, parents_left: int = MAX_PARENTS) -> Transform3D:
	if object.parent_id != 0 and parents_left > 0 and session.mirror.objects.has(object.parent_id):
		return pose(session.mirror.objects[object.parent_id], now, parents_left - 1) * object._seat
	if object._cell == Mirror.NO_CELL or object.id == session.path.vehicle:
		return session.path.pose(session.time.input_us, origin)
	if _glides.has(object.id):
		return _glides.pose(object.id)
	if object._trail != null:
		return Glides.to_transform(object._trail.place(now, origin))
	return Transform3D(Basis(Vector3.UP, object.rotation.y), object.position.minus(origin))


func _transform(object: TerraneObject, now: float) -> Transform3D:
	var drawn := pose(object, now)
	if not _is_upright_and_unscaled(object):
		drawn.basis *= Basis.from_euler(object.rotation * Vector3(1, 0, 1)) * object.scale
	return drawn


static func _is_upright_and_unscaled(object: TerraneObject) -> bool:
	return object.scale == 1.0 and object.rotation.x == 0.0 and object.rotation.z == 0.0


func _instantiate(object: TerraneObject) -> Node3D:
	var node: Node = scenes[object.kind].instantiate() if scenes.get(object.kind) != null else _stand_in(object)
	if node is not Node3D:
		push_error("Terrane: the root of the scene for '%s' is not a Node3D" % object.kind)
		node.free()
		return null
	node.name = "%s_%d" % [object.kind, object.id]
	node.physics_interpolation_mode = PHYSICS_INTERPOLATION_MODE_OFF
	return node


## So that what shows from afar does not vanish as the player comes near.
func _stand_in(object: TerraneObject) -> MeshInstance3D:
	if not _stand_ins.has(object.kind):
		_stand_ins[object.kind] = Objects.model(object._declared.far_shape).to_mesh()
	var node := MeshInstance3D.new()
	node.mesh = _stand_ins[object.kind]
	node.material_override = stand_in_material
	return node


func _refresh(object: TerraneObject) -> void:
	var is_player := object._cell == Mirror.NO_CELL
	var only_glides := object.parent_id == 0 and _is_upright_and_unscaled(object)
	if object._trail != null:
		_glides.put(object.id, object._trail, object.node if only_glides else null)
	else:
		_glides.erase(object.id)
	if is_player or object.parent_id != 0 or object._trail != null and not only_glides:
		_animated[object.id] = object
	else:
		_animated.erase(object.id)
	object.node.transform = _transform(object, float(session.time.server_us) / Session.Pace.TICK_US)
	object.node.visible = is_player or _drawn_cells.has(object._cell)


func _tell(object: TerraneObject) -> void:
	if object.node.has_method(&"_terrane_update"):
		object.node.call(&"_terrane_update", object)


func _free_lingering(should_go: Callable) -> void:
	for object: TerraneObject in _lingering.values().filter(should_go):
		_lingering.erase(object.id)
		_free_node(object)


static func _free_node(object: TerraneObject) -> void:
	if is_instance_valid(object.node):
		object.node.queue_free()
	object.node = null
