## The three levels of detail. A tile is a [Vector3i] whose y is its level.

const LEVELS := 3
const SIZE_M: Array[int] = [128, 512, 2048]
const SPACING_M: Array[int] = [2, 16, 64]
const QUADS: Array[int] = [64, 32, 32]
const CHILDREN_PER_SIDE := 4
const CELL_BITS := 23
const CELL_UNITS := 1 << CELL_BITS
const STEPS_PER_M := 128
const UNITS_PER_STEP := 512


static func at(level: int, x_units: int, z_units: int) -> Vector3i:
	return Vector3i(x_units >> CELL_BITS + 2 * level, level, z_units >> CELL_BITS + 2 * level)


static func ancestor(tile: Vector3i, level: int) -> Vector3i:
	return Vector3i(tile.x >> 2 * (level - tile.y), level, tile.z >> 2 * (level - tile.y))


static func child(tile: Vector3i, index: int) -> Vector3i:
	return Vector3i(4 * tile.x + index % 4, tile.y - 1, 4 * tile.z + index / 4)


static func corner(tile: Vector3i) -> TerranePosition:
	var size := CELL_UNITS << 2 * tile.y
	return TerranePosition.new(tile.x * size, 0, tile.z * size)


## [param bounds] is min x, min z, max x and max z, in units.
static func touches(tile: Vector3i, bounds: PackedInt64Array) -> bool:
	var bits := CELL_BITS + 2 * tile.y
	var is_between := tile.x >= bounds[0] >> bits and tile.x <= bounds[2] >> bits
	return is_between and tile.z >= bounds[1] >> bits and tile.z <= bounds[3] >> bits
