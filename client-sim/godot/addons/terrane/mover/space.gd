## The surroundings of one body, and what a segment meets first in them. It is a port of protocol/mover/space.c.

const Block := preload("block.gd")
const Collider := preload("collider.gd")
const Contact := preload("contact.gd")
const Ground := preload("../wire/ground.gd")
const Span := preload("span.gd")
const Surroundings := preload("surroundings.gd")
const Tile := preload("../tile.gd")

const QUAD_BITS := 17
const QUAD_UNITS := 1 << QUAD_BITS
const QUAD_STEPS := QUAD_UNITS / Tile.UNITS_PER_STEP
const MAX_RELIEF_STEPS := 1 << 20
const NO_GROUND := -(1 << 62)
## With this much around it, one search serves a whole step at a walk.
const SPARE := Vector3i(65536 / 3, 2 * 65536, 65536 / 3)

## Coordinates count from here, which is a cell's corner.
var origin: TerranePosition
## The world's, widened to take in a body that is outside them.
var bounds: PackedInt64Array
## A cell was missing, so no answer counts.
var is_incomplete := false

var _world: Surroundings
var _radius: int
var _body_height: int
var _low := Vector3i.MAX  # The blocks are all that can be touched between these two.
var _high := Vector3i.MIN
var _solids: Array[Block]
var _cutouts: Array[Block]
var _ground: Ground
var _ground_cell: Vector3i
var _quad := Vector2i.MAX  # The last that was fetched,
var _prisms: Array[PackedInt64Array]  # and the ground under its two triangles.
var _span := Span.new()


func _init(world: Surroundings, start: TerranePosition, radius: int, body_height: int) -> void:
	_world = world
	_radius = radius
	_body_height = body_height
	origin = TerranePosition.new(start.x & -Tile.CELL_UNITS, start.y & -Tile.CELL_UNITS, start.z & -Tile.CELL_UNITS)
	var edges := world.bounds
	bounds = [mini(edges[0], start.x), mini(edges[1], start.z), maxi(edges[2], start.x), maxi(edges[3], start.z)]


func ground_height(point: Vector3i) -> int:
	var quad := Vector2i(point.x >> QUAD_BITS, point.z >> QUAD_BITS)
	if not _fetch_quad(quad):
		return NO_GROUND
	var is_second := (point.x & QUAD_UNITS - 1) + (point.z & QUAD_UNITS - 1) > QUAD_UNITS
	return Contact.on_plane(_prisms[int(is_second)], 4, 0).height(point)


## Null if it meets nothing. A segment passes out of a block in which it starts, but meets the ground at once.
func sweep(from: Vector3i, to: Vector3i) -> Contact:
	var low := from.min(to)
	var high := from.max(to)
	_cover(low, high)
	var first: Contact = null
	for solid in _solids:
		if _span.clip(solid.planes, from, to) and _span.enter >= 0:
			var met := Contact.on_plane(solid.planes, _span.entry, _span.enter)
			met.ledge = Contact.NO_LEDGE if solid.type == Block.WEDGE else solid.base.y + solid.size.y
			first = met if met.comes_before(first) else first
	for z in range(low.z >> QUAD_BITS, (high.z >> QUAD_BITS) + 1):
		for x in range(low.x >> QUAD_BITS, (high.x >> QUAD_BITS) + 1):
			for triangle in 2 if _fetch_quad(Vector2i(x, z)) else 0:
				var met := _meet_prism(_prisms[triangle], from, to)
				first = met if met != null and met.comes_before(first) else first
	return first


func is_in_ground(point: Vector3i) -> bool:
	return point.y < ground_height(point) and sweep(point, point) != null


func is_in_block(point: Vector3i) -> bool:
	_cover(point, point)
	for solid in _solids:
		if _span.clip(solid.planes, point, point):
			return true
	return false


func _cover(low: Vector3i, high: Vector3i) -> void:
	if low.min(_low) == _low and high.max(_high) == _high:
		return
	_low = low - SPARE
	_high = high + SPARE
	_solids.clear()
	_cutouts.clear()
	var reach := Block.widen(_world.reach_units + _radius)
	var first := Tile.at(0, origin.x + _low.x - reach, origin.z + _low.z - reach)
	var last := Tile.at(0, origin.x + _high.x + reach, origin.z + _high.z + reach)
	for z in range(first.z, last.z + 1):
		for x in range(first.x, last.x + 1):
			_search_cell(Vector3i(x, 0, z))


func _search_cell(cell: Vector3i) -> void:
	if not Tile.touches(cell, bounds):
		return
	var obstacles := _world.obstacles(cell)
	if obstacles == null:
		is_incomplete = true
		return
	var x := origin.x + (_low.x + _high.x) / 2
	var z := origin.z + (_low.z + _high.z) / 2
	var half := maxi(_high.x - _low.x, _high.z - _low.z) / 2 + 2 + Block.widen(_radius)
	for collider in obstacles.near(x, z, half):
		_add_blocks(collider)


func _add_blocks(collider: Collider) -> void:
	var at := collider.position
	if absi(at.y - origin.y) > 8 * Tile.CELL_UNITS:  # Out of reach, and perhaps of 32 bits.
		return
	var centre := Vector3i(at.x - origin.x, at.y - origin.y, at.z - origin.z)
	for shape: Array in collider.shapes:
		var block := Block.new(shape, centre, collider.yaw, collider.scale)
		if block.is_within(_low, _high, _radius, _body_height):
			block.grow(_radius, _body_height)
			(_cutouts if block.type == Block.CUTOUT else _solids).append(block)


## False where there is no ground.
func _fetch_quad(quad: Vector2i) -> bool:
	if quad == _quad:
		return true
	var cell := Tile.at(0, origin.x + quad.x * QUAD_UNITS, origin.z + quad.y * QUAD_UNITS)
	if _ground == null or cell != _ground_cell:
		if not Tile.touches(cell, bounds):
			return false
		_ground = _world.ground_to_walk_on(cell)
		_ground_cell = cell
		if _ground == null:
			is_incomplete = true
			return false
	var floor_steps := origin.y / Tile.UNITS_PER_STEP
	var corners := PackedInt64Array()
	for i in 4:
		var steps := _ground.sample((quad.x & 63) + (i & 1), (quad.y & 63) + (i >> 1))
		corners.append(clampi(steps - floor_steps, -MAX_RELIEF_STEPS, MAX_RELIEF_STEPS))
	_quad = quad
	_prisms = [_prism(quad, corners, false), _prism(quad, corners, true)]
	return true


## Its diagonal side, its surface, and its other two sides. The corners are in height steps above the origin.
static func _prism(quad: Vector2i, corners: PackedInt64Array, is_second: bool) -> PackedInt64Array:
	var west := quad.x * QUAD_UNITS
	var north := quad.y * QUAD_UNITS
	var x := corners[2] - corners[3] if is_second else corners[0] - corners[1]
	var z := corners[1] - corners[3] if is_second else corners[0] - corners[2]
	var surface := x * (west + QUAD_UNITS) + QUAD_UNITS * corners[1] + z * north - (QUAD_STEPS - 1)
	var out := Block.ONE if is_second else -Block.ONE
	var far := QUAD_UNITS if is_second else 0
	return [
		-out, 0, -out, 1 - out * (west + north + QUAD_UNITS),
		x, QUAD_STEPS, z, surface,
		out, 0, 0, 1 + out * (west + far),
		0, 0, out, 1 + out * (north + far),
	]


func _meet_prism(planes: PackedInt64Array, from: Vector3i, to: Vector3i) -> Contact:
	if not _span.clip(planes, from, to):
		return null
	var leave := _span.leave
	var met := Contact.on_plane(planes, 4, _span.enter)
	var beyond := _pass_cutout(met, from, to)
	while beyond != met:
		if beyond.time >= leave:
			return null
		met = beyond
		beyond = _pass_cutout(met, from, to)
	met.time = maxi(met.time, 0)
	return met


## Where the segment leaves a cut-out that holds the contact, or the contact itself if none does.
func _pass_cutout(met: Contact, from: Vector3i, to: Vector3i) -> Contact:
	var last := met
	for hole in _cutouts:
		if _span.clip(hole.planes, from, to) and _span.enter <= met.time and _span.leave > met.time:
			var wall := Contact.on_plane(hole.planes, _span.exit, _span.leave)
			wall.normal = -wall.normal
			wall.offset = 1 - wall.offset
			last = wall if last.comes_before(wall) else last
	return last
