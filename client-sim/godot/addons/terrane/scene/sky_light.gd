## The light probes of the whole view, as one texture that wraps around. A worker bakes them.

const Draft := preload("draft.gd")
const Ground := preload("../wire/ground.gd")
const Probes := preload("../mesher/probes.gd")
const Tile := preload("../tile.gd")

## Level-2 tiles along the texture's side: more than the widest view has.
const TILES := 20
const SIDE := TILES * Probes.SIDE
const SPACING_UNITS := 64 * TerranePosition.UNITS_PER_M

var texture: ImageTexture

var _image := Image.create_empty(SIDE, SIDE, false, Image.FORMAT_R8)
var _baked_from: Dictionary[Vector3i, Array]  # The grounds around each tile.
var _next_baked_from: Dictionary[Vector3i, Array]
var _baking: Dictionary[Vector3i, PackedByteArray]
var _task := -1
var _is_stale := false
var _is_abandoned := false


func _init() -> void:
	_image.fill(Color.WHITE)
	texture = ImageTexture.create_from_image(_image)


## Where that place is in the texture.
static func coordinates(place: TerranePosition) -> Vector2:
	var period := SIDE * SPACING_UNITS
	return (Vector2(posmod(place.x, period), posmod(place.z, period)) / SPACING_UNITS + Vector2(0.5, 0.5)) / SIDE


## From 0 to 1.
func visibility(place: TerranePosition) -> float:
	if not _baked_from.has(Tile.at(2, place.x, place.z)):
		return 1.0
	var at := (coordinates(place) * SIDE - Vector2(0.5, 0.5)).maxf(0)
	var first := Vector2i(at.floor())
	var sum := 0.0
	for corner: Vector2i in [Vector2i(0, 0), Vector2i(1, 0), Vector2i(0, 1), Vector2i(1, 1)]:
		var weight := Vector2.ONE - (at - Vector2(first + corner)).abs()
		sum += weight.x * weight.y * _image.get_pixelv((first + corner) % SIDE).r
	return sum


func mark_stale() -> void:
	_is_stale = true


func is_current() -> bool:
	return not _is_stale and _task < 0


func update(drawn: Dictionary[Vector3i, Draft], bounds: PackedInt64Array) -> void:
	if _task >= 0 and WorkerThreadPool.is_task_completed(_task):
		WorkerThreadPool.wait_for_task_completion(_task)
		_task = -1
		_baked_from = _next_baked_from
		for tile in _baking:
			var probes := Image.create_from_data(Probes.SIDE, Probes.SIDE, false, Image.FORMAT_R8, _baking[tile])
			var corner := Vector2i(posmod(tile.x, TILES), posmod(tile.z, TILES)) * Probes.SIDE
			_image.blit_rect(probes, Rect2i(0, 0, Probes.SIDE, Probes.SIDE), corner)
		if not _baking.is_empty():
			texture.update(_image)
	if _task < 0 and _is_stale:
		_is_stale = false
		_baking = {}
		_task = WorkerThreadPool.add_task(_bake.bind(drawn, bounds), false, "Terrane probes")


func abandon() -> void:
	if _task >= 0:
		_is_abandoned = true
		WorkerThreadPool.wait_for_task_completion(_task)
		_is_abandoned = false
		_task = -1
		_is_stale = true


func _bake(drawn: Dictionary[Vector3i, Draft], bounds: PackedInt64Array) -> void:
	var baked_from: Dictionary[Vector3i, Array] = {}
	for tile in drawn:
		if tile.y != 2 or drawn[tile].ground == null or _is_abandoned:
			continue
		var around: Array[Ground] = []
		for i in 9:
			var neighbour: Draft = drawn.get(tile + Vector3i(i % 3 - 1, 0, i / 3 - 1))
			around.append(neighbour.ground if neighbour != null else null)
		baked_from[tile] = around
		if _baked_from.get(tile, []) != around:
			_baking[tile] = Probes.bake(tile, around, bounds)
	_next_baked_from = baked_from
