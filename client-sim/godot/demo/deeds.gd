extends Node
## What the player can do in the default world, as actions.

signal told(line: String)

const Camera := preload("camera.gd")

const REACH_M := 4.5
const BUILD_AT_M: Dictionary[String, float] = {"crop": 2.0, "tower": 9.0, "house": 10.0}
const LOOKOUT_M := 2500.0
const EYE_M := 17.0

@export var client: TerraneClient
@export var camera: Camera

var _usable: Dictionary[int, TerraneObject]
var _tower := TerranePosition.from_metres(-24, 30, -22)  # The one by the spawn point, until the player builds one.


func _ready() -> void:
	client.object_entered.connect(_note)
	client.object_left.connect(func(object: TerraneObject) -> void: _usable.erase(object.id))


## The nearest thing within reach that can be used, or the boat that the player is in.
func target() -> TerraneObject:
	var nearest: TerraneObject = client.objects.get(client.player.parent_id)
	var nearest_m := REACH_M
	var here := client.pose_of(client.player).origin
	for object: TerraneObject in _usable.values() if nearest == null else []:
		var distance_m := object.node.position.distance_to(here)
		if distance_m < nearest_m:
			nearest = object
			nearest_m = distance_m
	return nearest


## The action for an object, and how to say it. Empty if there is none.
func use_of(object: TerraneObject) -> PackedStringArray:
	match object.kind:
		&"tree":
			return ["destroy", "fell the tree"]
		&"rock":
			return ["destroy", "break the rock"]
		&"crop":
			return ["harvest", "harvest (%d %% grown)" % (100 * object.prop(&"growth"))]
		&"door":
			return ["close", "close the door"] if object.prop(&"open") else ["open", "open the door"]
		&"chest":
			return ["close", "close the chest"] if object.prop(&"items") != null else ["open", "open the chest"]
		&"boat":
			return ["leave", "get off"] if _is_aboard() else ["board", "board the boat"]
	return []


func use() -> void:
	var object := target()
	if object == null:
		return
	var action := use_of(object)[0]
	var node := object.node
	var fallen: Node3D = node.duplicate() if object.kind == &"tree" else null
	if fallen != null:
		fallen.hide()
		get_parent().add_child(fallen)
	var is_done := _report(await client.act(action, 0 if action == "leave" else object.id))
	if fallen != null:
		_topple(fallen, is_done)
	if is_done and object.kind == &"chest" and action == "open":
		await _empty(object)


func build(kind: String) -> void:
	var facing := Basis(Vector3.UP, camera.yaw)
	var site := client.pose_of(client.player).origin - facing.z * BUILD_AT_M[kind]
	site.y = client.ground_height(site)
	var place := client.to_world(site)
	if _report(await client.act_at("build", Transform3D(facing.rotated(Vector3.UP, PI), site), {"kind": kind})):
		if kind == "tower":
			_tower = place
			told.emit("Press T to see it from %.1f km away." % (LOOKOUT_M / 1000))


func greet() -> void:
	_report(await client.act("say", 0, {"text": "Hello!"}))


func travel(to: TerranePosition) -> bool:
	camera.uses_spyglass = false
	var metres := {"x": to.x / TerranePosition.UNITS_PER_M, "z": to.z / TerranePosition.UNITS_PER_M}
	var reply := await client.act("travel", 0, metres)
	if not reply.ok:
		told.emit("%s. Travel needs the world that ./dev godot-demo serves." % reply.reason)
	return reply.ok


## Goes to where the hills hide the tower least, and looks back at it.
func look_at_tower() -> void:
	var top := client.to_scene(_tower) + Vector3.UP * 8
	var best := Vector3.ZERO
	var best_clearance := -INF
	for way in 90:
		var eye := top + Vector3(LOOKOUT_M, 0, 0).rotated(Vector3.UP, way * TAU / 90)
		eye.y = client.ground_height(eye) + EYE_M
		var clearance := _clearance(eye, top)
		if eye.y + client.origin.y > EYE_M and clearance > best_clearance:
			best = eye
			best_clearance = clearance
	if best_clearance == -INF:
		told.emit("The tower is too far off. Build another, or go home.")
	elif await travel(client.to_world(best)):
		camera.uses_spyglass = true
		await get_tree().create_timer(0.3).timeout
		camera.face(client.to_scene(_tower) + Vector3.UP * 10)
		told.emit("Press Z to put the spyglass down.")


func _note(object: TerraneObject) -> void:
	if not use_of(object).is_empty():
		_usable[object.id] = object


func _is_aboard() -> bool:
	return client.player != null and client.player.parent_id != 0


func _report(reply: TerraneReply) -> bool:
	if not reply.ok:
		told.emit(reply.reason)
	return reply.ok


func _empty(chest: TerraneObject) -> void:
	var stacks: Array = chest.prop(&"items") if chest.prop(&"items") != null else []
	if stacks.is_empty():
		told.emit("The chest is empty.")
	for stack: Dictionary in stacks:
		if _report(await client.act("take", chest.id, {"item": stack.kind, "count": stack.count})):
			told.emit("You take %d %s." % [stack.count, stack.kind])


func _topple(tree: Node3D, is_felled: bool) -> void:
	if is_felled:
		tree.show()
		var away := Basis(Basis(Vector3.UP, camera.yaw).x, -1.45) * tree.basis
		var fall := tree.create_tween().set_ease(Tween.EASE_IN).set_trans(Tween.TRANS_CUBIC)
		fall.tween_property(tree, "basis", away, 1.2)
		await fall.tween_property(tree, "scale", Vector3.ONE * 0.01, 0.8).finished
	tree.queue_free()


## The least angle by which the line of sight passes over the ground, as seen from its end.
func _clearance(from: Vector3, to: Vector3) -> float:
	var least := INF
	for step in range(1, 50):
		var point := to.lerp(from, step / 50.0)
		least = minf(least, (point.y - client.ground_height(point)) / step)
	return least
