class_name TerraneClient
extends Node3D
## A player's connection to a Terrane world, and all that the player sees of it.
##
## Add one to a scene, at its origin, and call [method join]. See docs/godot.md.

signal state_changed(state: State)
## Its [member TerraneObject.node] is in the tree by now.
signal object_entered(object: TerraneObject)
## Not for each step of one that moves.
signal object_changed(object: TerraneObject)
## It was destroyed, or is out of view. Its node is freed afterward.
signal object_left(object: TerraneObject)
## The world's rules sent this player an event.
signal event_received(event: String, data: Variant)
## The player was placed, or began to steer something else.
signal teleported
## The origin has followed the player, and everything in the scene has moved by [param step].
signal rebased(step: Vector3)

enum State { CLOSED, CONNECTING, PLAYING, RECONNECTING }
enum Terrain {
	DRAWN,
	UNDRAWN,  ## The game draws the ground and water. Their heights still come, to predict the player's steps.
	UNSENT,  ## The same, and no heights come, so the player's steps are not predicted. See [member own_height].
}
enum Footing { IN_AIR, ON_GROUND, ON_OBJECT, IN_WATER }

const Reason := preload("client/reason.gd")
const Cast := preload("scene/cast.gd")
const Message := preload("wire/message.gd")
const Mover := preload("mover/mover.gd")
const Rebase := preload("scene/rebase.gd")
const Scenery := preload("scene/scenery.gd")
const Session := preload("client/session.gd")
const SkyLight := preload("scene/sky_light.gd")
const Tile := preload("tile.gd")

const TICK_HZ := 20
## Each frame, messages are taken for this long, or for a quarter of the frame if that is more.
const RECEIVE_BUDGET_US := 3000
## After a reconnect, the old tiles stay on show until the new ones are all there, or for this long.
const MAX_HOLD_MS := 5000
## The origin's height moves in these steps, so in most worlds it stays 0.
const ORIGIN_STEP_Y_M := 2048

## The server, as HOST:PORT.
@export var address := "127.0.0.1:7777"
## The scene for each kind. One that has none is drawn as its far shape, or not at all.
@export var scenes: Dictionary[StringName, PackedScene]

@export_group("Drawing")
@export var terrain := Terrain.DRAWN
## For the ground and far objects, which have sRGB vertex colours.
@export var land_material: Material = preload("scene/land.tres")
@export var water_material: Material = preload("scene/water.tres")
## Of the level-0 ground. With none, it has no collision.
@export_flags_3d_physics var terrain_collision_layer := 1
## The most that is wanted of each level. 0 is the world's own radius.
@export var radii_m := Vector3i.ZERO
## Tints levels 0, 1 and 2 red, yellow and blue.
@export var show_levels := false:
	set(value):
		show_levels = value
		if _scenery != null:
			_scenery.tint_levels(value)
## How far the player strays before the origin follows. With 0 it never does.
@export_range(0, 8000, 1, "suffix:m") var rebase_radius_m := 2000

@export_group("Connection")
## The silence after which the connection counts as lost.
@export_range(0.5, 30, 0.5, "suffix:s") var timeout_s := 10.0
## For how long it then tries to get back.
@export_range(0, 600, 1, "or_greater", "suffix:s") var reconnect_s := 60.0

## The velocity that the player wants, in m/s along the world's axes. It is cut to the speed of what it steers.
var walk := Vector3.ZERO
## The yaw that the player wants, in radians.
var facing := 0.0
## With [constant Terrain.UNSENT], what far objects stand on: [code]func(x_m: float, z_m: float) -> float[/code], in
## the world's coordinates. Worker threads call it.
var own_height: Callable

## The rest is only to be read.
var state := State.CLOSED
## Why the last connection ended: one of the numbers in [constant Reason], and a text for people.
var reason: int = Reason.NONE
var reason_text := ""
## The place in the world that is the scene's origin.
var origin := TerranePosition.new()
## All that are in view, by id.
var objects: Dictionary[int, TerraneObject]:
	get:
		return _session.mirror.objects
## Null until it has entered, just after the login.
var player: TerraneObject:
	get:
		return objects.get(_session.mirror.player_id)
## Of the player, or of the vehicle that it drives.
var footing: Footing:
	get:
		return _session.path.body().footing as Footing
var world_time_s: float:
	get:
		return _session.time.world_time_us() / 1e6

var _session := Session.new()
var _scenery: Scenery
var _cast: Cast
var _light := SkyLight.new()
var _wants_jump := false
var _hold_until_ms := 0
var _held: Array[Array]  # Each is an object's instance id and a property.


func _init() -> void:
	process_priority = -100  # Before cameras and whatever else follows an object.
	process_mode = PROCESS_MODE_ALWAYS  # The server does not pause.


func _exit_tree() -> void:
	_light.abandon()


func _notification(what: int) -> void:
	if what == NOTIFICATION_PREDELETE:
		_session.close()


func _process(delta: float) -> void:
	if state == State.CLOSED:
		return
	_session.receive(maxi(RECEIVE_BUDGET_US, int(delta * 1e6 / 4)))
	if _session.send(_next_input()):
		_wants_jump = false
	if state == State.PLAYING:
		_follow_with_origin()
		_cast.animate()
	if state != State.CLOSED:
		_draw_tiles()


## Logs in as a guest, on a server that has no token key. [signal state_changed] tells how it goes.
func join(account: String) -> Error:
	var session := Session.new()
	return _start(session, "" if session.login.be_guest(account) else "an account's name has 1 to 64 bytes")


## Logs in with the text that the game's backend issued. Reconnecting needs no new one, but another join does.
func join_with_token(token: String) -> Error:
	var session := Session.new()
	return _start(session, "" if session.login.hold_token(token.strip_edges()) else "that is not a token")


## Logs out, and frees every node that it made.
func leave() -> void:
	_close(Reason.NONE, "")


## With the next step.
func jump() -> void:
	_wants_jump = true


## Asks the world's rules for an action: [code]var reply := await client.act("open", chest.id)[/code].
## While the client connects or reconnects, the action waits.
func act(action: String, target_id: int = 0, arguments: Variant = null) -> TerraneReply:
	return await _request(action, target_id, null, arguments)


## The same, for an action that takes a position and a rotation. [param where] is in the scene.
func act_at(action: String, where: Transform3D, arguments: Variant = null, target_id: int = 0) -> TerraneReply:
	var at := to_world(where.origin)
	if not where.is_finite() or maxi(absi(at.x), maxi(absi(at.y), absi(at.z))) > Mover.EDGE_UNITS:
		return TerraneReply.new(TerraneReply.Outcome.REFUSED, "that place is outside the world")
	var angles := where.basis.orthonormalized().get_euler()
	var pose := [at.x, at.y, at.z, Message.angle(angles.y), Message.angle(angles.x), Message.angle(angles.z)]
	return await _request(action, target_id, pose, arguments)


func to_world(point: Vector3) -> TerranePosition:
	return origin.moved(point)


func to_scene(place: TerranePosition) -> Vector3:
	return place.minus(origin)


## Moves that property at each rebase, for as long as its holder lives. It is a [Vector3], a [Transform3D], an [AABB],
## a [PackedVector3Array], or an array of those.
func keep_in_place(holder: Object, property: StringName) -> void:
	var entry := [holder.get_instance_id(), property]
	if not _held.has(entry):
		_held.append(entry)


## Where the object is drawn, whether or not it has a node.
func pose_of(object: TerraneObject) -> Transform3D:
	if _cast == null:
		return Transform3D(Basis(Vector3.UP, object.rotation.y), to_scene(object.position))
	return _cast.pose(object, float(_session.time.server_us) / Session.Pace.TICK_US)


## The y of the ground at that point, from the finest level that has come. NAN if none has.
func ground_height(point: Vector3) -> float:
	var at := to_world(point)
	for level in Tile.LEVELS:
		var held: Session.Mirror.HeldTile = _session.mirror.tiles.get(Tile.at(level, at.x, at.z))
		if held != null and held.shown_ground != null:
			return float(held.shown_ground.height_units(at.x, at.z) - origin.y) / TerranePosition.UNITS_PER_M
	return NAN


## The share of the sky that the ground at that point sees, from 0 to 1, by the light probes.
func sky_visibility(point: Vector3) -> float:
	return _light.visibility(to_world(point))


## Whether everything within the radii has come and is drawn: the time to end a loading screen.
func is_view_complete() -> bool:
	return state == State.PLAYING and _scenery.is_current() and _has_all_tiles()


func _start(session: Session, fault: String) -> Error:
	if fault.is_empty() and not session.line.dial(address):
		fault = "the address '%s' is not HOST:PORT" % address
	if not fault.is_empty():
		_close(Reason.NONE, fault)
		return ERR_INVALID_PARAMETER
	_end_session()
	reason = Reason.NONE
	reason_text = ""
	_session = session
	session.line.timeout_ms = roundi(timeout_s * 1000)
	session.line.reconnect_ms = roundi(reconnect_s * 1000)
	session.mirror.has_terrain = terrain != Terrain.UNSENT
	var radii := radii_m.maxi(0)
	session.login.wishes = {"radii": [radii.x, radii.y, radii.z], "terrain": session.mirror.has_terrain}
	_add_scenery()
	_add_cast()
	session.started_playing.connect(_on_started_playing)
	session.interrupted.connect(_on_interrupted)
	session.teleported.connect(_on_teleported)
	session.event_received.connect(event_received.emit)
	_set_state(State.CONNECTING)
	return OK


func _add_scenery() -> void:
	_scenery = Scenery.new()
	_scenery.draws_terrain = terrain == Terrain.DRAWN
	_scenery.own_height = own_height
	_scenery.land_material = land_material
	_scenery.water_material = water_material
	_scenery.collision_layer = terrain_collision_layer
	_scenery.tint_levels(show_levels)
	_scenery.redrawn.connect(_on_redrawn)
	_session.mirror.tiles_changed.connect(_scenery.mark_stale)
	_add_container(_scenery, "Tiles")
	_aim_probes()


func _add_cast() -> void:
	_cast = Cast.new()
	_cast.scenes = scenes
	_cast.stand_in_material = land_material
	_cast.session = _session
	_cast.origin = origin
	var mirror := _session.mirror
	mirror.object_entered.connect(_cast.enter)
	mirror.object_entered.connect(object_entered.emit)
	mirror.object_changed.connect(_cast.change)
	mirror.object_changed.connect(object_changed.emit)
	mirror.object_left.connect(object_left.emit.unbind(1))
	mirror.object_left.connect(_cast.leave)
	mirror.cell_completed.connect(_cast.forget_lingering)
	_add_container(_cast, "Objects")


func _add_container(container: Node3D, container_name: String) -> void:
	container.name = container_name
	container.process_mode = PROCESS_MODE_PAUSABLE
	container.add_to_group(Rebase.CONTAINER)
	add_child(container)


func _close(why: int, text: String) -> void:
	reason = why
	reason_text = text
	_end_session()
	_set_state(State.CLOSED)


func _end_session() -> void:
	if _cast == null:
		return
	for container: Node3D in [_scenery, _cast]:
		container.name += "Leaving"
		container.queue_free()
	_scenery = null
	_cast = null
	var ended := _session
	_session = Session.new()
	ended.close()
	ended.mirror.clear()


func _set_state(next: State) -> void:
	if next != state:
		state = next
		state_changed.emit(state)


func _request(action: String, target_id: int, pose: Variant, arguments: Variant) -> TerraneReply:
	var request := _session.requests.add(action, target_id, pose, arguments, _session.time.view_time())
	if state == State.CLOSED:
		_session.requests.give_up_all()
	return await request.answered


func _next_input() -> PackedInt32Array:
	var velocity := walk.limit_length(2000) if walk.is_finite() else Vector3.ZERO
	var step := Vector3i((velocity * TerranePosition.UNITS_PER_M / TICK_HZ).round())
	return [step.x, step.z, Message.angle(facing), step.y, int(_wants_jump)]


func _has_all_tiles() -> bool:
	return _session.mirror.is_whole_around(_session.path.confirmed.position)


func _draw_tiles() -> void:
	var is_playing := _session.stage == Session.Stage.PLAYING
	if _hold_until_ms > 0 and is_playing and (Time.get_ticks_msec() >= _hold_until_ms or _has_all_tiles()):
		_hold_until_ms = 0
	_scenery.update(_session.mirror, origin, is_playing and _hold_until_ms == 0)
	_light.update(_scenery.drawn, _session.mirror.bounds)


func _follow_with_origin() -> void:
	var at := _session.path.body().position
	if rebase_radius_m <= 0 or at.minus(origin).length() <= rebase_radius_m:
		return
	var height_step := ORIGIN_STEP_Y_M * TerranePosition.UNITS_PER_M
	var next := TerranePosition.new(
		snappedi(at.x, Tile.CELL_UNITS), snappedi(at.y, height_step), snappedi(at.z, Tile.CELL_UNITS)
	)
	if not next.equals(origin):
		_rebase(next)


func _rebase(next: TerranePosition) -> void:
	var step := origin.minus(next)
	origin = next
	_cast.origin = next
	Rebase.new(self, step).apply()
	_cast.animate()
	_aim_probes()
	_held = _held.filter(func(entry: Array) -> bool: return is_instance_id_valid(entry[0]))
	for entry in _held:
		var holder := instance_from_id(entry[0])
		holder.set(entry[1], Rebase.moved(holder.get(entry[1]), step))
	rebased.emit(step)


func _aim_probes() -> void:
	for material: Material in [land_material, water_material]:
		if material is ShaderMaterial:
			material.set_shader_parameter(&"terrane_probes", _light.texture)
			material.set_shader_parameter(&"terrane_probe_origin", SkyLight.coordinates(origin))


func _on_started_playing() -> void:
	if not _scenery.drawn.is_empty():
		_hold_until_ms = Time.get_ticks_msec() + MAX_HOLD_MS
	reason = Reason.NONE
	reason_text = ""
	_follow_with_origin()
	_set_state(State.PLAYING)


func _on_interrupted(why: int, text: String, is_final: bool) -> void:
	if is_final:
		_close(why, text)
		return
	reason = why
	reason_text = text
	_set_state(State.RECONNECTING)


func _on_teleported() -> void:
	_follow_with_origin()  # Before the new place's objects are drawn from the old origin.
	_cast.animate()
	teleported.emit()


func _on_redrawn() -> void:
	_cast.follow_tiles(_scenery.drawn)
	_light.mark_stale()
