extends Node3D
## Draws the tiles of all three levels.

## A new picture is on show.
signal redrawn

const Draft := preload("draft.gd")
const Mirror := preload("../client/mirror.gd")
const Picture := preload("picture.gd")
const Tile := preload("../tile.gd")
const TileNode := preload("tile_node.gd")

const LEVEL_TINTS: Array[Color] = [Color(1.0, 0.25, 0.2, 0.4), Color(1.0, 0.85, 0.1, 0.4), Color(0.2, 0.4, 1.0, 0.4)]

var draws_terrain := true
var own_height: Callable
var land_material: Material
var water_material: Material
var collision_layer: int
## What is on show. A worker may be reading it, so it is replaced and never changed.
var drawn: Dictionary[Vector3i, Draft]

var _is_stale := false
var _picture: Picture
var _nodes: Dictionary[Vector3i, TileNode]
var _overlays: Array[Material] = [null, null, null]


func _exit_tree() -> void:
	if _picture != null:
		_picture.abandon()
		_picture = null
		_is_stale = true


func mark_stale() -> void:
	_is_stale = true


func is_current() -> bool:
	return not _is_stale and _picture == null


func update(mirror: Mirror, origin: TerranePosition, may_start: bool) -> void:
	if _picture != null and _picture.is_ready():
		_show(_picture.drafts, origin)
		_picture = null
		redrawn.emit()
	if _picture == null and _is_stale and may_start:
		_is_stale = false
		_picture = Picture.new(mirror, drawn, draws_terrain, own_height)


func tint_levels(tints: bool) -> void:
	_overlays.fill(null)
	for level in Tile.LEVELS if tints else 0:
		var overlay := StandardMaterial3D.new()
		overlay.transparency = BaseMaterial3D.TRANSPARENCY_ALPHA
		overlay.albedo_color = LEVEL_TINTS[level]
		overlay.render_priority = 1
		_overlays[level] = overlay
	for tile in _nodes:
		_nodes[tile].set_overlay(_overlays[tile.y])


func _show(drafts: Dictionary[Vector3i, Draft], origin: TerranePosition) -> void:
	drawn = drafts
	for tile: Vector3i in _nodes.keys():
		if not drawn.has(tile):
			_nodes[tile].free()
			_nodes.erase(tile)
	for tile in drawn:
		var draft := drawn[tile]
		if draft.land == null and draft.objects == null:
			continue
		if not _nodes.has(tile):
			_nodes[tile] = TileNode.new(tile)
			_nodes[tile].position = Tile.corner(tile).minus(origin)
			add_child(_nodes[tile])
		_nodes[tile].show_draft(draft, land_material, water_material, collision_layer)
		_nodes[tile].set_overlay(_overlays[tile.y])
