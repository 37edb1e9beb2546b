## The triangles in which a tile's ground is drawn, with its edges snapped to its neighbours' spacing.

const Far := preload("../wire/far.gd")
const Ground := preload("../wire/ground.gd")
const Layout := preload("layout.gd")
const Tile := preload("../tile.gd")

var ground: Ground
var layout: Layout
var quads: int
var spacing_m: int

var _strides: PackedInt32Array


func _init(heights: Ground, arrangement: Layout) -> void:
	ground = heights
	layout = arrangement
	quads = Tile.QUADS[ground.level]
	spacing_m = Tile.SPACING_M[ground.level]
	for level in layout.edge_levels:
		_strides.append(Tile.SPACING_M[level] / spacing_m)


## The corners of all that are drawn, counter-clockwise, as indices into the ground's heights.
func triangles() -> PackedInt32Array:
	var corners := PackedInt32Array()
	for row in quads:
		for column in quads:
			_add_quad(corners, column, row)
	return corners


## The column and row of an index into the ground's heights.
func point(index: int) -> Vector2i:
	return Vector2i(index % ground.size.x - 1, index / ground.size.x - 1)


## The drawn height, at a place in tile steps that no child hides.
func height_m(x: int, z: int) -> float:
	var quad_steps := Far.TILE_STEPS / quads
	var quad := Vector2i(x, z) / quad_steps
	var on_edge := [quad.x == 0, quad.x == quads - 1, quad.y == 0, quad.y == quads - 1]
	var reach := 0  # Along a snapped edge, the triangle over a place may belong to a quad that is up to a stride away.
	for side in 4:
		reach = maxi(reach, _strides[side] - 1 if on_edge[side] else 0)
	var corners := PackedInt32Array()
	for row in range(maxi(quad.y - reach, 0), mini(quad.y + reach + 1, quads)):
		for column in range(maxi(quad.x - reach, 0), mini(quad.x + reach + 1, quads)):
			_add_quad(corners, column, row)
	for first in range(0, corners.size(), 3):
		var a := point(corners[first]) * quad_steps - Vector2i(x, z)
		var b := point(corners[first + 1]) * quad_steps - Vector2i(x, z)
		var c := point(corners[first + 2]) * quad_steps - Vector2i(x, z)
		var weight_a := b.y * c.x - b.x * c.y
		var weight_b := c.y * a.x - c.x * a.y
		var weight_c := a.y * b.x - a.x * b.y
		if weight_a >= 0 and weight_b >= 0 and weight_c >= 0:
			var weighted := weight_a * ground.heights[corners[first]] + weight_b * ground.heights[corners[first + 1]]
			weighted += weight_c * ground.heights[corners[first + 2]]
			return float(weighted) / ((weight_a + weight_b + weight_c) * Tile.STEPS_PER_M)
	return NAN


func _add_quad(corners: PackedInt32Array, column: int, row: int) -> void:
	if layout.child_mask >> (4 * row / quads * 4 + 4 * column / quads) & 1:
		return
	var north_west := (row + 1) * (quads + 3) + column + 1
	var north_east := north_west + 1
	var south_west := north_west + quads + 3
	var south_east := south_west + 1
	if column == 0 or row == 0 or column == quads - 1 or row == quads - 1:
		north_west = _snap(column, row)
		north_east = _snap(column + 1, row)
		south_west = _snap(column, row + 1)
		south_east = _snap(column + 1, row + 1)
	if north_east == south_west:
		return
	if north_west != south_west and north_west != north_east:
		corners.append(north_west)
		corners.append(south_west)
		corners.append(north_east)
	if south_east != south_west and south_east != north_east:
		corners.append(north_east)
		corners.append(south_west)
		corners.append(south_east)


func _snap(column: int, row: int) -> int:
	if column == 0:
		row -= row % _strides[Layout.WEST]
	elif column == quads:
		row += posmod(-row, _strides[Layout.EAST])
	elif row == 0:
		column -= column % _strides[Layout.NORTH]
	elif row == quads:
		column += posmod(-column, _strides[Layout.SOUTH])
	return (row + 1) * (quads + 3) + column + 1
