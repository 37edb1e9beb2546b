## A grid of heights on one level's lattice: a tile's, with its apron, or a change's. It never changes once it is made,
## so any thread may read it.

const Ground := preload("ground.gd")
const Integer := preload("../integer.gd")
const Message := preload("message.gd")
const Series := preload("series.gd")
const Tile := preload("../tile.gd")

const MAX_SIDE := 512
## Each level's spacing in units is two to this power.
const SPACING_BITS: Array[int] = [17, 20, 22]

var level: int
## Of the first sample, in spacings from the world's origin.
var first: Vector2i
var size: Vector2i
## In height steps, row by row along z.
var heights: PackedInt32Array

var _spacing_bits: int


func _init(of_level: int, first_sample: Vector2i, samples: Vector2i) -> void:
	level = of_level
	_spacing_bits = SPACING_BITS[level]
	first = first_sample
	size = samples
	heights.resize(size.x * size.y)


static func of_tile(tile: Vector3i) -> Ground:
	var quads := Tile.QUADS[tile.y]
	return new(tile.y, Vector2i(tile.x * quads - 1, tile.z * quads - 1), Vector2i(quads + 3, quads + 3))


## From a `ground` or a `heights` message. Null if it is malformed.
static func decode(message: Array) -> Ground:
	if message[0] == Message.GROUND:
		return of_tile(Vector3i(message[2], message[1], message[3]))._fill(message[5], message[4])
	if mini(message[4], message[5]) < 1 or maxi(message[4], message[5]) > MAX_SIDE:
		return null
	var change := new(message[1], Vector2i(message[2], message[3]), Vector2i(message[4], message[5]))
	return change._fill(message[7], message[6])


## Of a tile. [param column] and [param row] count from its corner.
func sample(column: int, row: int) -> int:
	return heights[(row + 1) * size.x + column + 1]


## In units, rounded down, on the triangles of the plain lattice. The place is in this tile.
func height_units(x_units: int, z_units: int) -> int:
	var side := 1 << _spacing_bits
	var at := ((z_units >> _spacing_bits) - first.y) * size.x + (x_units >> _spacing_bits) - first.x
	var u := x_units & side - 1
	var v := z_units & side - 1
	var below := at + size.x
	var weighted: int
	if u + v <= side:
		weighted = heights[at] * (side - u - v) + heights[at + 1] * u + heights[below] * v
	else:
		weighted = heights[below + 1] * (u + v - side) + heights[at + 1] * (side - v) + heights[below] * (side - u)
	return weighted * Tile.UNITS_PER_STEP >> _spacing_bits


## A copy with the samples that it shares with [param change] replaced, or itself if they are the same.
func patched(change: Ground) -> Ground:
	var own_m := Tile.SPACING_M[level]
	var other_m := Tile.SPACING_M[change.level]
	var step_m := maxi(own_m, other_m)
	var from_m := (first * own_m).max(change.first * other_m)
	var to_m := ((first + size - Vector2i.ONE) * own_m).min((change.first + change.size - Vector2i.ONE) * other_m)
	if from_m.x > to_m.x or from_m.y > to_m.y:
		return self
	var copy := new(level, first, size)
	copy.heights = heights.duplicate()
	for z_m in range(Integer.divide_up(from_m.y, step_m) * step_m, to_m.y + 1, step_m):
		for x_m in range(Integer.divide_up(from_m.x, step_m) * step_m, to_m.x + 1, step_m):
			var source := Vector2i(x_m, z_m) / other_m - change.first
			var target := Vector2i(x_m, z_m) / own_m - first
			copy.heights[target.y * size.x + target.x] = change.heights[source.y * change.size.x + source.x]
	return self if copy.heights == heights else copy


func _fill(frame: PackedByteArray, content_size: int) -> Ground:
	var reader := Series.new(Message.decompress(frame, content_size, heights.size() * Series.MAX_NUMBER_BYTES))
	var residuals := reader.plain(heights.size(), 0xffffffff)
	var at := 0
	for row in size.y:
		var rise := 0  # Over the row before.
		for column in size.x:
			rise += (residuals[at] >> 1) ^ -(residuals[at] & 1)
			heights[at] = rise + (heights[at - size.x] if row > 0 else 0)
			at += 1
	return self if reader.is_finished() else null
