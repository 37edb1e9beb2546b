## Shades a tile's ground with no seam, as docs/horizon.md describes.
##
## A colour here is one integer with 20 bits for each channel, so that one product blends all three.

const Far := preload("../wire/far.gd")
const Grid := preload("grid.gd")
const Ground := preload("../wire/ground.gd")
const Integer := preload("../integer.gd")
const Layout := preload("layout.gd")
const Surface := preload("surface.gd")
const Tile := preload("../tile.gd")

const ONES := 1 << 40 | 1 << 20 | 1
const GRASS := 124 << 40 | 156 << 20 | 80
const WATER := 62 << 40 | 116 << 20 | 156
const FOREST := 56 << 40 | 98 << 20 | 54
const CLEARING := 150 << 40 | 140 << 20 | 88
const SETTLEMENT := 170 << 40 | 150 << 20 | 116
const SAND := 198 << 40 | 184 << 20 | 140
const DRY_GRASS := 186 << 40 | 180 << 20 | 96
const ROCK := 132 << 40 | 126 << 20 | 118
const COVER_COLOURS: Array[int] = [GRASS, WATER, FOREST, CLEARING, SETTLEMENT]
const SHORE_STEPS := 384
const ROCK_FROM_UPRIGHT := 222
const ROCK_FULL_UPRIGHT := 176

var _grid: Grid
var _lineage: Array[Ground]
var _cover: PackedByteArray
var _sea_steps: int
var _corner_m: Vector2i  # From the level-2 tile's.
var _sample_colours: PackedInt64Array  # Of those cover samples that are known and do not depend on the height.


## [param lineage] holds the grounds of the tile and its ancestors, by level.
func _init(grid: Grid, lineage: Array[Ground], cover: PackedByteArray, sea_level_units: int) -> void:
	_grid = grid
	_lineage = lineage
	_cover = cover
	_sea_steps = Integer.divide_down(sea_level_units, Tile.UNITS_PER_STEP)
	_corner_m = _metres_within(lineage[2])
	_sample_colours.resize(cover.size())


static func to_colour(channels: int) -> Color:
	return Color.from_rgba8(channels >> 40, channels >> 20 & 0xff, channels & 0xff)


## [param corners] are the grid's triangles.
func mesh(corners: PackedInt32Array) -> Surface:
	var surface := Surface.new()
	var vertex_of_sample := PackedInt32Array()  # One more than the index, or 0 until a triangle uses the sample.
	vertex_of_sample.resize(_grid.ground.heights.size())
	var indices := surface.indices
	indices.resize(corners.size())
	for i in corners.size():
		var sample := corners[i]
		if vertex_of_sample[sample] == 0:
			_add_vertex(surface, _grid.point(sample), _grid.ground.heights[sample])
			vertex_of_sample[sample] = surface.positions.size()
		indices[i - i % 3 + (3 - i % 3) % 3] = vertex_of_sample[sample] - 1  # The second and third change places.
	return surface


func _add_vertex(surface: Surface, at: Vector2i, height: int) -> void:
	var metres := at * _grid.spacing_m
	var source := _grid.ground
	var sample := at
	if at.x % _grid.quads == 0 or at.y % _grid.quads == 0:
		source = _lineage[_coarsest_level_at(at)]
		sample = (_metres_within(source) + metres) / Tile.SPACING_M[source.level]
	var heights := source.heights
	var index := (sample.y + 1) * source.size.x + sample.x + 1
	var x := float(heights[index - 1] - heights[index + 1])
	var y := 2.0 * Tile.STEPS_PER_M * Tile.SPACING_M[source.level]
	var z := float(heights[index - source.size.x] - heights[index + source.size.x])
	var length := sqrt(x * x + y * y + z * z)
	var normal := Vector3(x / length, y / length, z / length)
	var colour := _ground_colour(_corner_m + metres, height - _sea_steps, int(normal.y * 256))
	surface.add_vertex(Vector3(metres.x, float(height) / Tile.STEPS_PER_M, metres.y), normal, to_colour(colour))


func _metres_within(ancestor: Ground) -> Vector2i:
	var own_m := (_grid.ground.first + Vector2i.ONE) * _grid.spacing_m
	return own_m - (ancestor.first + Vector2i.ONE) * Tile.SPACING_M[ancestor.level]


func _coarsest_level_at(at: Vector2i) -> int:
	var far_side := at / _grid.quads
	if at.y % _grid.quads != 0:
		return _grid.layout.edge_levels[Layout.WEST + far_side.x]
	if at.x % _grid.quads != 0:
		return _grid.layout.edge_levels[Layout.NORTH + far_side.y]
	return _grid.layout.corner_levels[2 * far_side.y + far_side.x]


func _ground_colour(metres: Vector2i, above_sea: int, upright: int) -> int:
	var west := metres.x >> 6
	var east := metres.x + 63 >> 6
	var north := (metres.y >> 6) * Far.COVER_SIDE
	var south := (metres.y + 63 >> 6) * Far.COVER_SIDE
	var x := metres.x & 63
	var z := metres.y & 63
	var to_north := _sample_colour(north + west, above_sea) * (64 - x) + _sample_colour(north + east, above_sea) * x
	var to_south := _sample_colour(south + west, above_sea) * (64 - x) + _sample_colour(south + east, above_sea) * x
	to_north = to_north + 32 * ONES >> 6 & 0xff * ONES
	to_south = to_south + 32 * ONES >> 6 & 0xff * ONES
	var colour := to_north * (64 - z) + to_south * z + 32 * ONES >> 6 & 0xff * ONES
	if upright < ROCK_FROM_UPRIGHT:
		colour = _blend(colour, ROCK, ROCK_FROM_UPRIGHT - upright, ROCK_FROM_UPRIGHT - ROCK_FULL_UPRIGHT)
	return _blend(colour, WATER, -above_sea, SHORE_STEPS) if above_sea < 0 else colour


func _sample_colour(index: int, above_sea: int) -> int:
	if _sample_colours[index] != 0:
		return _sample_colours[index]
	var i := _lineage[2].first.x + 1 + index % Far.COVER_SIDE
	var j := _lineage[2].first.y + 1 + index / Far.COVER_SIDE
	var mixed := ((i & 0xffff) * 7919 + (j & 0xffff) * 28657) % 65521
	var mottle := mixed * mixed * mixed % 65521 % 32
	var colour := COVER_COLOURS[_cover[index]]
	if colour == WATER:
		return _blend(_blend(SAND, GRASS, above_sea, SHORE_STEPS), DRY_GRASS, mottle, 256)
	_sample_colours[index] = _blend(colour, DRY_GRASS, mottle, 256)
	return _sample_colours[index]


static func _blend(from: int, to: int, part: int, whole: int) -> int:
	part = clampi(part, 0, whole)
	var sum := from * (whole - part) + to * part + whole / 2 * ONES
	return (sum >> 40) / whole << 40 | (sum >> 20 & 0xfffff) / whole << 20 | (sum & 0xfffff) / whole
