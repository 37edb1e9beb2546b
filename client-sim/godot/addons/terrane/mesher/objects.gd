## Merges a far tile's objects into one surface: their far shapes at level 1, and crossed billboards at level 2.

const Far := preload("../wire/far.gd")
const FarShape := preload("../wire/far_shape.gd")
const Grid := preload("grid.gd")
const Message := preload("../wire/message.gd")
const Surface := preload("surface.gd")
const Tile := preload("../tile.gd")

const FACINGS: Array[Vector3i] = [Vector3i.BACK, Vector3i.FORWARD, Vector3i.RIGHT, Vector3i.LEFT]


## [param shapes] is by kind, with null for one that does not show.
static func mesh(grid: Grid, objects: PackedInt32Array, shapes: Array[FarShape]) -> Surface:
	var merged := Surface.new()
	var models: Dictionary[int, Surface] = {}
	var step_m := float(grid.quads * grid.spacing_m) / Far.TILE_STEPS
	for at in range(0, objects.size(), Far.FIELDS):
		var x := objects[at + Far.X]
		var z := objects[at + Far.Z]
		var kind := objects[at + Far.KIND]
		if grid.layout.child_mask >> (4 * z / Far.TILE_STEPS * 4 + 4 * x / Far.TILE_STEPS) & 1 or shapes[kind] == null:
			continue
		if not models.has(kind):
			models[kind] = billboard(shapes[kind]) if grid.ground.level == 2 else model(shapes[kind])
		var own_y_m := float(objects[at + Far.HEIGHT]) / Tile.STEPS_PER_M
		var y_m := own_y_m if objects[at + Far.EXACT] else grid.height_m(x, z)
		var turn := Transform3D(Basis(Vector3.UP, objects[at + Far.YAW] * Message.RADIANS_PER_ANGLE))
		var place := Transform3D(turn.basis * (objects[at + Far.SCALE] / 256.0), Vector3(x * step_m, y_m, z * step_m))
		_add_copy(merged, models[kind], place, turn)
	return merged


static func model(shape: FarShape) -> Surface:
	var surface := Surface.new()
	var sums := PackedVector3Array()
	sums.resize(shape.vertices.size())
	for first in range(0, shape.indices.size(), 3):
		var face := _face(shape, first)
		for corner: int in [0, 2, 1]:
			sums[shape.indices[first + corner]] += Vector3(face[0], face[1], face[2])
			surface.indices.append(shape.indices[first + corner])
	for i in sums.size():
		var normal := sums[i].normalized() if sums[i] != Vector3.ZERO else Vector3.UP
		var colour := Color.hex(shape.colours[i] << 8 | 0xff)
		surface.add_vertex(Vector3(shape.vertices[i]) / Tile.STEPS_PER_M, normal, colour)
	return surface


## The two upright middle planes of the shape's box, shading from the colour of its lower half to that of its upper.
static func billboard(shape: FarShape) -> Surface:
	var low := Vector3i.MAX
	var high := Vector3i.MIN
	for vertex in shape.vertices:
		low = low.min(vertex)
		high = high.max(vertex)
	var middle_y := low.y + (high.y - low.y) / 2
	var colours: Array[Color] = [_mean_colour(shape, low.y, middle_y), _mean_colour(shape, middle_y, high.y)]
	var surface := Surface.new()
	for facing in FACINGS:
		for corner: int in [0, 2, 1, 2, 3, 1]:
			surface.indices.append(surface.positions.size() + corner)
		for corner in 4:
			var right := 1 if corner % 2 else -1
			var at := low + (high - low) * Vector3i(1 + right * facing.z, corner / 2 * 2, 1 - right * facing.x) / 2
			surface.add_vertex(Vector3(at) / Tile.STEPS_PER_M, facing, colours[corner / 2])
	return surface


static func _add_copy(merged: Surface, copied: Surface, place: Transform3D, turn: Transform3D) -> void:
	var first := merged.positions.size()
	var indices := merged.indices
	for index in copied.indices:
		indices.append(first + index)
	merged.positions.append_array(place * copied.positions)
	merged.normals.append_array(turn * copied.normals)
	merged.colours.append_array(copied.colours)


## A triangle's cross product, which needs more bits than a vector has.
static func _face(shape: FarShape, first: int) -> PackedInt64Array:
	var u := shape.vertices[shape.indices[first + 1]] - shape.vertices[shape.indices[first]]
	var v := shape.vertices[shape.indices[first + 2]] - shape.vertices[shape.indices[first]]
	return [u.y * v.z - u.z * v.y, u.z * v.x - u.x * v.z, u.x * v.y - u.y * v.x]


## Of the vertices between two heights, each weighed by what it shows to a level eye.
static func _mean_colour(shape: FarShape, from_y: int, to_y: int) -> Color:
	var sums := PackedInt64Array([0, 0, 0])
	var total := 0
	for i in shape.indices.size():
		var vertex := shape.indices[i]
		if shape.vertices[vertex].y >= from_y and shape.vertices[vertex].y <= to_y:
			var face := _face(shape, i - i % 3)
			var weight := 1 + absi(face[0]) + absi(face[2])
			total += weight
			for channel in 3:
				sums[channel] += weight * (shape.colours[vertex] >> 16 - 8 * channel & 0xff)
	if total == 0:
		return Color.hex(shape.colours[0] << 8 | 0xff)
	return Color.from_rgba8(sums[0] / total, sums[1] / total, sums[2] / total)
