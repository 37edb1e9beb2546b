class_name TerraneObject
extends RefCounted
## Something in the world that the player can see. The client keeps it up to date, so only read it.

const Kind := preload("client/kind.gd")
const Pace := preload("client/pace.gd")
const Trail := preload("client/trail.gd")

var id: int
var kind: StringName
## A placed object's name, a player's account, or empty.
var name: String
## Where the server last said that it is. Its [member node] is where it is drawn.
var position: TerranePosition:
	get:
		return position if _trail == null else TerranePosition.new(_trail.x, _trail.y, _trail.z)
## In radians, as [member Node3D.rotation] is.
var rotation: Vector3:
	get:
		return rotation if _trail == null else Vector3(rotation.x, _trail.yaw, rotation.z)
var scale: float
## The id of what it is attached to, or 0.
var parent_id: int
## Its instance of the kind's scene, or null.
var node: Node3D

var _declared: Kind
var _time: Pace
var _props: Array  # As in a row.
var _cell: Vector3i
var _slot := -1
var _trail: Trail  # Only while it moves.
var _seat: Transform3D  # In its parent's frame.


## The prop's value now. Null if the kind has no such prop, or if this player may not see it.
func prop(prop_name: StringName) -> Variant:
	return _declared.prop_value(prop_name, _props, _time.world_time_us())
