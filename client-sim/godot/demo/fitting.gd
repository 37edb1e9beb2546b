extends Node3D
## A thing whose one moving part follows a prop: a lid or a door that swings, a crop that grows.

@export var prop: StringName
## The part's transforms where the prop is false or 0, and where it is true or 1.
@export var low: Transform3D
@export var high: Transform3D

var _object: TerraneObject
var _share := -1.0


func _process(delta: float) -> void:
	var wanted := float(_object.prop(prop))
	_share = wanted if _share < 0 else move_toward(_share, wanted, 3 * delta)
	(get_child(0) as Node3D).transform = low.interpolate_with(high, smoothstep(0, 1, _share))
	set_process(_share != wanted)


func _terrane_update(object: TerraneObject) -> void:
	_object = object
	set_process(true)
