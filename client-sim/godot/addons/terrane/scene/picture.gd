## All the tiles as they stood at one moment, meshed by workers. They are shown together, so no seam is ever open.

const Draft := preload("draft.gd")
const FarShape := preload("../wire/far_shape.gd")
const HeldTile := preload("../client/held_tile.gd")
const Mirror := preload("../client/mirror.gd")

var drafts: Dictionary[Vector3i, Draft]

var _stale: Array[Draft]
var _shapes: Array[FarShape]
var _sea_level_units: int
var _own_height: Callable
var _task: int
var _is_planned := false
var _is_abandoned := false
## The headless renderer, alone, cannot be given meshes by other threads.
var _workers_make_meshes := DisplayServer.get_name() != "headless"


func _init(mirror: Mirror, drawn: Dictionary[Vector3i, Draft], draws_terrain: bool, own_height: Callable) -> void:
	for tile in mirror.tiles:
		var held := mirror.tiles[tile]
		if held.is_shown:
			var draft := Draft.new()
			draft.tile = tile
			draft.ground = held.shown_ground
			draft.far = held.far
			drafts[tile] = draft
	for kind in mirror.kinds:
		_shapes.append(kind.far_shape)
	_sea_level_units = mirror.sea_level_units
	_own_height = own_height
	_task = WorkerThreadPool.add_task(_plan.bind(drawn, draws_terrain), true, "Terrane layout")


## Call it on each frame, until it is true.
func is_ready() -> bool:
	if not _is_planned:
		if not WorkerThreadPool.is_task_completed(_task):
			return false
		WorkerThreadPool.wait_for_task_completion(_task)
		_is_planned = true
		var workers := clampi(OS.get_processor_count() - 1, 1, 4)
		_task = WorkerThreadPool.add_group_task(_build, _stale.size(), workers, true, "Terrane meshes")
	if not WorkerThreadPool.is_group_task_completed(_task):
		return false
	WorkerThreadPool.wait_for_group_task_completion(_task)
	return true


## In place of waiting until it is ready.
func abandon() -> void:
	_is_abandoned = true
	if _is_planned:
		WorkerThreadPool.wait_for_group_task_completion(_task)
	else:
		WorkerThreadPool.wait_for_task_completion(_task)


func _plan(drawn: Dictionary[Vector3i, Draft], draws_terrain: bool) -> void:
	for tile in drafts:
		if drafts[tile].plan(drafts, drawn.get(tile), draws_terrain):
			_stale.append(drafts[tile])
	for tile: Vector3i in drafts.keys():
		if drafts[tile].layout == null:
			drafts.erase(tile)


func _build(index: int) -> void:
	if _is_abandoned:
		return
	var draft := _stale[index]
	draft.build(_shapes, _sea_level_units, _own_height)
	for surface: Draft.Surface in [draft.land, draft.water, draft.objects]:
		if surface != null and _workers_make_meshes:
			surface.to_mesh()
