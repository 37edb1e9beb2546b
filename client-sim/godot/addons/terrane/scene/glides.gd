## Poses movers' nodes on each frame. A trail is asked only once a tick, since its way between two ticks is straight.

const Trail := preload("../client/trail.gd")

var _index_of_id: Dictionary[int, int]
var _ids: PackedInt64Array
var _trails: Array[Trail]
var _nodes: Array[Node3D]  # Null where the object's transform is more than its trail's.
var _starts: PackedVector4Array
var _ends: PackedVector4Array
var _tick := -1
var _part := 0.0
var _origin := TerranePosition.new()


static func to_transform(place: Vector4) -> Transform3D:
	return Transform3D(Basis(Vector3.UP, place.w), Vector3(place.x, place.y, place.z))


func has(id: int) -> bool:
	return _index_of_id.has(id)


func pose(id: int) -> Transform3D:
	return to_transform(_starts[_index_of_id[id]].lerp(_ends[_index_of_id[id]], _part))


func put(id: int, trail: Trail, node: Node3D) -> void:
	if has(id) and _trails[_index_of_id[id]] == trail:
		_nodes[_index_of_id[id]] = node
		return
	erase(id)
	_index_of_id[id] = _ids.size()
	_ids.append(id)
	_trails.append(trail)
	_nodes.append(node)
	_starts.append(trail.place(_tick, _origin))
	_ends.append(trail.place(_tick + 1, _origin))


func erase(id: int) -> void:
	if not has(id):
		return
	var index := _index_of_id[id]
	_index_of_id[_ids[-1]] = index
	_index_of_id.erase(id)
	for list: Variant in [_ids, _trails, _nodes, _starts, _ends]:
		list[index] = list[-1] if typeof(list[-1]) != TYPE_OBJECT or is_instance_valid(list[-1]) else null
		list.remove_at(list.size() - 1)


## [param now] is the server's time in ticks.
func advance(now: float, origin: TerranePosition) -> void:
	var tick := floori(now)
	if tick != _tick or origin != _origin:
		_starts = _ends if tick == _tick + 1 and origin == _origin else _places(tick, origin)
		_ends = _places(tick + 1, origin)
		_tick = tick
		_origin = origin
	_part = now - tick
	for i in _nodes.size():
		if _nodes[i]:
			var at := _starts[i].lerp(_ends[i], _part)
			_nodes[i].set_transform(Transform3D(Basis(Vector3.UP, at.w), Vector3(at.x, at.y, at.z)))


func _places(tick: int, origin: TerranePosition) -> PackedVector4Array:
	var places := PackedVector4Array()
	for trail in _trails:
		places.append(trail.place(tick, origin))
	return places
