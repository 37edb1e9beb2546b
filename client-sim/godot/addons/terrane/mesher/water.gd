## A square at sea level over each sixteenth of a tile in which a drawn triangle dips below it.

const Grid := preload("grid.gd")
const Surface := preload("surface.gd")
const Terrain := preload("terrain.gd")
const Tile := preload("../tile.gd")


## [param corners] are the grid's triangles.
static func mesh(grid: Grid, corners: PackedInt32Array, sea_level_units: int) -> Surface:
	var surface := Surface.new()
	var wet := _wet_sixteenths(grid, corners, sea_level_units)
	var side_m := grid.quads * grid.spacing_m / Tile.CHILDREN_PER_SIDE
	var y_m := float(sea_level_units) / TerranePosition.UNITS_PER_M
	for child in 16:
		if wet >> child & 1:
			for corner: int in [0, 1, 2, 1, 3, 2]:
				surface.indices.append(surface.positions.size() + corner)
			for corner in 4:
				var at := Vector3((child % 4 + corner % 2) * side_m, y_m, (child / 4 + corner / 2) * side_m)
				surface.add_vertex(at, Vector3.UP, Terrain.to_colour(Terrain.WATER))
	return surface


static func _wet_sixteenths(grid: Grid, corners: PackedInt32Array, sea_level_units: int) -> int:
	var heights := grid.ground.heights
	var per_child := grid.quads / Tile.CHILDREN_PER_SIDE
	var mask := 0
	for first in range(0, corners.size(), 3):
		var lowest := mini(heights[corners[first]], mini(heights[corners[first + 1]], heights[corners[first + 2]]))
		if lowest * Tile.UNITS_PER_STEP >= sea_level_units:
			continue
		var a := grid.point(corners[first])
		var b := grid.point(corners[first + 1])
		var c := grid.point(corners[first + 2])
		var from := a.min(b).min(c) / per_child
		var to := (a.max(b).max(c) - Vector2i.ONE) / per_child
		for row in range(from.y, to.y + 1):
			mask |= (2 << to.x) - (1 << from.x) << 4 * row
	return mask
