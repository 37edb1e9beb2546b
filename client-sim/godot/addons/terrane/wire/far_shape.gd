## How a kind looks from afar.

const FarShape := preload("far_shape.gd")
const Series := preload("series.gd")

const MAX_VERTICES := 768
const MAX_TRIANGLES := 256

## In 1/128 m.
var vertices: Array[Vector3i]
## Each is 0xRRGGBB.
var colours: PackedInt64Array
## Counter-clockwise seen from outside.
var indices: PackedInt64Array


## Null if it is malformed.
static func decode(bytes: PackedByteArray) -> FarShape:
	var shape := new()
	var reader := Series.new(bytes)
	reader.number(2)  # The level, which only the server acts on.
	var count := reader.number(MAX_VERTICES)
	var triangle_count := reader.number(MAX_TRIANGLES)
	var xs := reader.series(count, 0xffff)
	var ys := reader.series(count, 0xffff)
	var zs := reader.series(count, 0xffff)
	for i in count:
		shape.vertices.append(Vector3i(Series.signed(xs[i]), Series.signed(ys[i]), Series.signed(zs[i])))
	shape.colours = reader.series(count, 0xffffff)
	shape.indices = reader.series(3 * triangle_count, count - 1)
	return shape if reader.is_finished() and triangle_count > 0 else null
