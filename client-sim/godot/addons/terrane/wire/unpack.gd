## Reads MessagePack items one after another. Once [member ok] is false, what it gave means nothing.

const MAX_DEPTH := 16

var ok := true

var _bytes: PackedByteArray
var _at := 0


func _init(bytes: PackedByteArray) -> void:
	_bytes = bytes


func has_more() -> bool:
	return ok and _at < _bytes.size()


func next(depth_left: int = MAX_DEPTH) -> Variant:
	if _at >= _bytes.size() or depth_left < 0:
		return _fail()
	var tag := _bytes[_at]
	_at += 1
	if tag < 0x80:
		return tag
	if tag >= 0xcc and tag <= 0xcf:
		return _unsigned(1 << (tag - 0xcc))
	if tag < 0x90:
		return _map(tag - 0x80, depth_left)
	if tag < 0xa0:
		return _array(tag - 0x90, depth_left)
	if tag < 0xc0:
		return _take(tag - 0xa0).get_string_from_utf8()
	if tag >= 0xe0:
		return tag - 0x100
	match tag:
		0xc0:
			return null
		0xc2, 0xc3:
			return tag == 0xc3
		0xd0, 0xd1, 0xd2, 0xd3:
			var unused_bits := 64 - (8 << (tag - 0xd0))
			return _unsigned(1 << (tag - 0xd0)) << unused_bits >> unused_bits
		0xc4, 0xc5, 0xc6:
			return _take(_unsigned(1 << (tag - 0xc4)))
		0xca:
			return PackedInt32Array([_unsigned(4)]).to_byte_array().decode_float(0)
		0xcb:
			return PackedInt64Array([_unsigned(8)]).to_byte_array().decode_double(0)
		0xd9, 0xda, 0xdb:
			return _take(_unsigned(1 << (tag - 0xd9))).get_string_from_utf8()
		0xdc, 0xdd:
			return _array(_unsigned(2 << (tag - 0xdc)), depth_left)
		0xde, 0xdf:
			return _map(_unsigned(2 << (tag - 0xde)), depth_left)
	return _fail()


func _fail() -> Variant:
	ok = false
	_at = _bytes.size()
	return null


func _holds(count: int) -> bool:
	if count > _bytes.size() - _at:
		_fail()
	return ok


func _unsigned(size: int) -> int:
	if _at + size > _bytes.size():
		_fail()
		return 0
	var number := 0
	for i in size:
		number = number << 8 | _bytes[_at + i]
	_at += size
	return number


func _take(size: int) -> PackedByteArray:
	if not _holds(size):
		return PackedByteArray()
	_at += size
	return _bytes.slice(_at - size, _at)


func _array(count: int, depth_left: int) -> Array:
	var items := []
	if _holds(count):
		items.resize(count)
		for i in count:
			items[i] = next(depth_left - 1)
	return items


func _map(count: int, depth_left: int) -> Dictionary:
	var pairs := _array(2 * count, depth_left)
	var map := {}
	for i in range(0, pairs.size(), 2):
		map[pairs[i]] = pairs[i + 1]
	return map
