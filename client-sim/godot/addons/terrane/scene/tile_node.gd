extends Node3D
## One drawn tile: its land, water and merged objects, and at level 0 the land's collision.

const Draft := preload("draft.gd")
const Surface := preload("../mesher/surface.gd")
const Tile := preload("../tile.gd")

var _tile: Vector3i
var _parts: Dictionary[StringName, MeshInstance3D]
var _shape: HeightMapShape3D


func _init(tile: Vector3i) -> void:
	_tile = tile
	name = "Level%d_%d_%d" % [tile.y, tile.x, tile.z]


func show_draft(draft: Draft, land_material: Material, water_material: Material, collision_layer: int) -> void:
	_show_part(&"Land", draft.land, land_material)
	_show_part(&"Water", draft.water, water_material)
	_show_part(&"Objects", draft.objects, land_material)
	if not draft.collision_heights.is_empty() and collision_layer != 0:
		if _shape == null:
			_add_body(collision_layer)
		_shape.map_data = draft.collision_heights


func set_overlay(overlay: Material) -> void:
	for part: MeshInstance3D in _parts.values():
		part.material_overlay = overlay


func _show_part(part_name: StringName, surface: Surface, material: Material) -> void:
	if surface == null or surface.to_mesh() == null and not _parts.has(part_name):
		return
	if not _parts.has(part_name):
		var part := MeshInstance3D.new()
		part.name = part_name
		part.material_override = material
		if part_name == &"Water" or _tile.y > 0:
			part.cast_shadow = GeometryInstance3D.SHADOW_CASTING_SETTING_OFF
		add_child(part)
		_parts[part_name] = part
	_parts[part_name].mesh = surface.to_mesh()


func _add_body(collision_layer: int) -> void:
	_shape = HeightMapShape3D.new()
	_shape.map_width = Tile.QUADS[0] + 1
	_shape.map_depth = Tile.QUADS[0] + 1
	var body := StaticBody3D.new()
	body.name = "Collision"
	body.collision_layer = collision_layer
	body.collision_mask = 0
	var holder := body.create_shape_owner(body)
	body.shape_owner_add_shape(holder, _shape)
	var middle := Vector3(1, 0, 1) * Tile.SIZE_M[0] / 2
	body.shape_owner_set_transform(holder, Transform3D(Basis.from_scale(Vector3.ONE * Tile.SPACING_M[0]), middle))
	add_child(body)
