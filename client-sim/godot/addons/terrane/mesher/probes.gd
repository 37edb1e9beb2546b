## The light probes of one level-2 tile: how much of the sky each of its heights sees, as docs/horizon.md describes.

const Ground := preload("../wire/ground.gd")
const Tile := preload("../tile.gd")

const OPEN_SKY := 255
const SIDE := 32
const REACH := 8
const FIELD_SIDE := SIDE + 2 * REACH
const SPACING_STEPS := 64 * Tile.STEPS_PER_M
const MAX_RISE_STEPS := 1 << 30
## Heights that stand for a tile that has not come, and for one outside the world.
const MISSING := 1 << 50
const OUTSIDE := -(1 << 50)
const WAYS: Array[Vector2i] = [
	Vector2i(1, 0), Vector2i(1, 1), Vector2i(0, 1), Vector2i(-1, 1),
	Vector2i(-1, 0), Vector2i(-1, -1), Vector2i(0, -1), Vector2i(1, -1),
]


## Row by row along z. [param around] holds the 3 x 3 grounds that have the tile in their middle, with null for one
## that is not there. A probe that looks at such a tile sees open sky.
static func bake(tile: Vector3i, around: Array[Ground], bounds: PackedInt64Array) -> PackedByteArray:
	var absent := PackedInt64Array()
	for i in 9:
		absent.append(MISSING if Tile.touches(tile + Vector3i(i % 3 - 1, 0, i / 3 - 1), bounds) else OUTSIDE)
	var field := PackedInt64Array()
	for z in range(SIDE - REACH, 2 * SIDE + REACH):
		for x in range(SIDE - REACH, 2 * SIDE + REACH):
			var neighbour := z / SIDE * 3 + x / SIDE
			field.append(around[neighbour].sample(x % SIDE, z % SIDE) if around[neighbour] else absent[neighbour])
	var probes := PackedByteArray()
	for z in SIDE:
		for x in SIDE:
			probes.append(_probe(field, (z + REACH) * FIELD_SIDE + x + REACH))
	return probes


static func _probe(field: PackedInt64Array, at: int) -> int:
	var own := field[at]
	var total := 0
	for way in WAYS:
		var stride := way.y * FIELD_SIDE + way.x
		var rise := 0
		var steps := 1
		for step in range(1, REACH + 1):
			if (field[at + step * stride] - own) * steps > rise * step:
				rise = field[at + step * stride] - own
				steps = step
		if rise > MISSING / 2:
			return OPEN_SKY
		rise = mini(rise, MAX_RISE_STEPS)
		var run_squared := steps * steps * SPACING_STEPS * SPACING_STEPS * way.length_squared()
		total += OPEN_SKY * run_squared / (run_squared + rise * rise)
	return total / WAYS.size()
