## A scene for each kind of the default world. A game would make these in the editor, and drop them on the client.

const Fitting := preload("fitting.gd")
const Models := preload("models.gd")
const Person := preload("person.gd")

const SMALL_RANGE_M := 90.0


static func scenes() -> Dictionary[StringName, PackedScene]:
	var nodes: Dictionary[StringName, Node3D] = {
		&"player": Person.new(),
		&"merchant": Person.new(),
		&"enemy": Person.new(),
		&"tree": _still(Models.tree),
		&"rock": _still(Models.rock),
		&"grass": _still(Models.grass, SMALL_RANGE_M),
		&"crate": _still(Models.crate),
		&"wall": _still(Models.wall),
		&"tower": _still(Models.tower),
		&"house": _house(),
		&"boat": _still(Models.boat),
		&"camp": _still(Models.camp),
		&"furnace": _still(Models.furnace),
		&"claim": _still(Models.claim),
		&"pile": _still(Models.sack),
		&"corpse": _still(Models.sack),
		&"wolf": _still(Models.beast.bind(1.0, Color("77797d"))),
		&"critter": _still(Models.beast.bind(0.4, Color("b98552"))),
		&"chest": _fitting(&"opened", Models.lid, Vector3(0, 0.45, 0.3), Basis.IDENTITY, Basis(Vector3.RIGHT, 1.7)),
		&"door": _fitting(&"open", Models.door, Vector3(-0.8, 0, 0), Basis.IDENTITY, Basis(Vector3.UP, -1.7)),
		&"crop": _fitting(&"growth", Models.crop, Vector3.ZERO, Basis.from_scale(Vector3(1, 0.35, 1)), Basis.IDENTITY),
	}
	nodes[&"chest"].add_child(_still(Models.chest))
	nodes[&"crop"].add_child(_still(Models.soil, SMALL_RANGE_M))
	var packed: Dictionary[StringName, PackedScene] = {}
	for kind in nodes:
		for part in nodes[kind].find_children("*", "", true, false):
			part.owner = nodes[kind]
		packed[kind] = PackedScene.new()
		packed[kind].pack(nodes[kind])
		nodes[kind].free()
	return packed


static func _still(model: Callable, range_m: float = 0) -> MeshInstance3D:
	var node := MeshInstance3D.new()
	node.mesh = Models.make(model)
	node.visibility_range_end = range_m
	return node


static func _fitting(prop: StringName, model: Callable, hinge: Vector3, low: Basis, high: Basis) -> Fitting:
	var node := Fitting.new()
	node.prop = prop
	node.low = Transform3D(low, hinge)
	node.high = Transform3D(high, hinge)
	node.add_child(_still(model))
	return node


## Its body is only for the camera. What stops the player is the server's colliders.
static func _house() -> Node3D:
	var shape := CollisionShape3D.new()
	shape.shape = Models.make(Models.house_walls).create_trimesh_shape()
	var body := StaticBody3D.new()
	body.add_child(shape)
	var node := _still(Models.house)
	node.add_child(body)
	return node
