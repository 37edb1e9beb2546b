## One tile's share of a picture. The main thread fills in what has come, and workers do the rest.

const Draft := preload("draft.gd")
const Far := preload("../wire/far.gd")
const FarShape := preload("../wire/far_shape.gd")
const Grid := preload("../mesher/grid.gd")
const Ground := preload("../wire/ground.gd")
const Layout := preload("../mesher/layout.gd")
const Objects := preload("../mesher/objects.gd")
const Surface := preload("../mesher/surface.gd")
const Terrain := preload("../mesher/terrain.gd")
const Tile := preload("../tile.gd")
const Water := preload("../mesher/water.gd")

var tile: Vector3i
var ground: Ground
var far: Far

## Null if it is not drawn.
var layout: Layout
## Each is null where what is drawn already will do.
var land: Surface
var water: Surface
var objects: Surface
## For a HeightMapShape3D that is scaled to the lattice.
var collision_heights: PackedFloat32Array

var _lineage: Array[Ground]
var _cover: PackedByteArray
var _land_inputs: Array
var _object_inputs: Array
var _needs_land: bool
var _needs_objects: bool
var _needs_collision: bool


## Works out the layout among [param resident], and whether anything differs from [param drawn], which may be null.
func plan(resident: Dictionary[Vector3i, Draft], drawn: Draft, draws_terrain: bool) -> bool:
	layout = Layout.of(tile, resident)
	if layout == null:
		return false
	_lineage.resize(Tile.LEVELS)
	for level in range(tile.y, Tile.LEVELS):
		_lineage[level] = resident[Tile.ancestor(tile, level)].ground
	_cover = resident[Tile.ancestor(tile, 2)].far.cover
	var triangles := [layout.child_mask, layout.edge_levels, ground.heights if ground else PackedInt32Array()]
	var ancestors := _lineage.map(func(each: Ground) -> PackedInt32Array: return each.heights if each else [])
	_land_inputs = [triangles, layout.corner_levels, ancestors, _cover]
	_object_inputs = [triangles, far.objects] if far != null else []
	_needs_land = draws_terrain and (drawn == null or drawn._land_inputs != _land_inputs)
	_needs_collision = _needs_land and tile.y == 0 and (drawn == null or drawn.ground.heights != ground.heights)
	_needs_objects = far != null and (drawn == null or drawn._object_inputs != _object_inputs)
	return _needs_land or _needs_objects


## [param own_height] stands in for a ground that was not sent.
func build(shapes: Array[FarShape], sea_level_units: int, own_height: Callable) -> void:
	var grid := Grid.new(ground if ground != null else _survey(own_height), layout)
	if _needs_land:
		var corners := grid.triangles()
		land = Terrain.new(grid, _lineage, _cover, sea_level_units).mesh(corners)
		water = Water.mesh(grid, corners, sea_level_units)
	if _needs_objects:
		objects = Objects.mesh(grid, far.objects, shapes)
	for row in grid.quads + 1 if _needs_collision else 0:
		for column in grid.quads + 1:
			collision_heights.append(float(ground.sample(column, row)) / (Tile.STEPS_PER_M * grid.spacing_m))


func _survey(own_height: Callable) -> Ground:
	var surveyed := Ground.of_tile(tile)
	for i in surveyed.heights.size() if own_height.is_valid() else 0:
		var at_m := (surveyed.first + Vector2i(i % surveyed.size.x, i / surveyed.size.x)) * Tile.SPACING_M[tile.y]
		surveyed.heights[i] = roundi(own_height.call(float(at_m.x), float(at_m.y)) * Tile.STEPS_PER_M)
	return surveyed
