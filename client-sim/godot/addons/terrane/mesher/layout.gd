## What a tile's triangles depend on besides what it and its ancestors carry.

const Layout := preload("layout.gd")
const Tile := preload("../tile.gd")

enum { WEST, EAST, NORTH, SOUTH }

const TOWARD: Array[Vector3i] = [Vector3i.LEFT, Vector3i.RIGHT, Vector3i.FORWARD, Vector3i.BACK]

## The sixteenths that finer tiles draw instead.
var child_mask := 0
## The level to whose spacing each edge snaps.
var edge_levels: PackedByteArray
## The coarsest level that is drawn at each corner: -x-z, +x-z, -x+z, +x+z.
var corner_levels: PackedByteArray


## Null if the tile is not drawn. The keys of [param resident] are the tiles that have arrived whole.
static func of(tile: Vector3i, resident: Dictionary) -> Layout:
	if _drawn_level(tile, resident) != tile.y:
		return null
	var layout := new()
	for way in TOWARD:
		layout.edge_levels.append(_level_beside(tile + way, resident))
	for corner in 4:
		var x_side := WEST + corner % 2
		var z_side := NORTH + corner / 2
		var diagonal := _level_beside(tile + TOWARD[x_side] + TOWARD[z_side], resident)
		layout.corner_levels.append(maxi(diagonal, maxi(layout.edge_levels[x_side], layout.edge_levels[z_side])))
	for child in 16 if tile.y > 0 else 0:
		layout.child_mask |= int(resident.has(Tile.child(tile, child))) << child
	return layout


## The finest level, from the tile's own up, that draws any of its ground. Tile.LEVELS if none does.
static func _drawn_level(tile: Vector3i, resident: Dictionary) -> int:
	var level := Tile.LEVELS
	while level > tile.y and resident.has(Tile.ancestor(tile, level - 1)):
		level -= 1
	return level


static func _level_beside(neighbour: Vector3i, resident: Dictionary) -> int:
	var level := _drawn_level(neighbour, resident)
	return level if level < Tile.LEVELS else neighbour.y
