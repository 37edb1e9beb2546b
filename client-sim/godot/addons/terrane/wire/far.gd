## What a far tile holds besides its ground. It never changes once it is made, so any thread may read it.

const Far := preload("far.gd")
const Series := preload("series.gd")

## An object's numbers, in the order by which the list is sorted.
enum { EXACT, Z, X, HEIGHT, KIND, YAW, SCALE, FIELDS }

const TILE_STEPS := 65536
const MAX_OBJECTS := 16384
const COVER_SIDE := 33
const LAST_COVER_TYPE := 4

var objects: PackedInt32Array
## Only at level 2.
var cover: PackedByteArray


## Null if it is malformed.
static func decode(object_bytes: PackedByteArray, cover_bytes: PackedByteArray, level: int, kind_count: int) -> Far:
	var far := new()
	var list := Series.new(object_bytes)
	far.objects = _read_list(list, kind_count)
	var image := Series.new(cover_bytes)
	far.cover = PackedByteArray(Array(image.series(COVER_SIDE * COVER_SIDE if level == 2 else 0, LAST_COVER_TYPE)))
	return far if list.is_finished() and image.is_finished() else null


## A copy after a `far_change`. Null if that is malformed.
func changed(object_bytes: PackedByteArray, cover_bytes: PackedByteArray, kind_count: int) -> Far:
	var far := new()
	far.objects = objects
	far.cover = cover.duplicate()
	var list := Series.new(object_bytes)
	if not object_bytes.is_empty():
		var kept := _without(list.indices(objects.size() / FIELDS))
		far.objects = _merge(kept, _read_list(list, kind_count))
		list.check(far.objects.size() <= MAX_OBJECTS * FIELDS)
	var image := Series.new(cover_bytes)
	if not cover_bytes.is_empty():
		var samples := image.indices(cover.size())
		var types := image.series(samples.size(), LAST_COVER_TYPE)
		for i in samples.size():
			far.cover[samples[i]] = types[i]
	return far if list.is_finished() and image.is_finished() else null


static func _read_list(reader: Series, kind_count: int) -> PackedInt32Array:
	var grounded_count := reader.number(MAX_OBJECTS)
	var exact_count := reader.number(MAX_OBJECTS - grounded_count)
	var grounded := _read_group(reader, grounded_count, false, kind_count)
	return grounded + _read_group(reader, exact_count, true, kind_count)


static func _read_group(reader: Series, count: int, exact: bool, kind_count: int) -> PackedInt32Array:
	var place_step := 1 if exact else 64
	var yaw_step := 1 if exact else 1024
	var scale_step := 1 if exact else 16
	var side := TILE_STEPS / place_step
	var places := reader.series(count, 0xffffffff)
	var kinds := reader.series(count, kind_count - 1)
	var yaws := reader.series(count, 0xffff / yaw_step)
	var scales := reader.series(count, 0xffff / scale_step)
	var rises := reader.series(count if exact else 0, 0xffffffff)
	var group := PackedInt32Array()
	group.resize(count * FIELDS)
	var place := 0
	var height := 0
	for i in count:
		var at := i * FIELDS
		place += places[i]
		group[at + Z] = place / side * place_step
		group[at + X] = place % side * place_step
		group[at + KIND] = kinds[i]
		group[at + YAW] = yaws[i] * yaw_step
		group[at + SCALE] = scales[i] * scale_step
		if exact:
			height += Series.signed(rises[i])
			group[at + EXACT] = 1
			group[at + HEIGHT] = height
	reader.check(place < side * side)
	return group


func _without(removed: PackedInt64Array) -> PackedInt32Array:
	var kept := PackedInt32Array()
	var from := 0
	for index in removed:
		kept.append_array(objects.slice(from, index * FIELDS))
		from = (index + 1) * FIELDS
	return kept + objects.slice(from)


static func _merge(kept: PackedInt32Array, added: PackedInt32Array) -> PackedInt32Array:
	var merged := PackedInt32Array()
	var from := 0
	for at in range(0, added.size(), FIELDS):
		var to := from
		while to < kept.size() and _comes_before(kept, to, added, at):
			to += FIELDS
		merged.append_array(kept.slice(from, to) + added.slice(at, at + FIELDS))
		from = to
	return merged + kept.slice(from)


static func _comes_before(a: PackedInt32Array, in_a: int, b: PackedInt32Array, in_b: int) -> bool:
	for field in FIELDS:
		if a[in_a + field] != b[in_b + field]:
			return a[in_a + field] < b[in_b + field]
	return false
