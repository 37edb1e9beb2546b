@tool
## Writes MessagePack, each item in its shortest form.

const MAX_VALUE_DEPTH := 8


static func encode(item: Variant) -> PackedByteArray:
	var out := StreamPeerBuffer.new()
	out.big_endian = true
	_put(out, item)
	return out.data_array


## Whether the protocol can carry this as a value. A server hangs up on any other.
static func is_value(item: Variant, depth_left: int = MAX_VALUE_DEPTH) -> bool:
	match typeof(item):
		TYPE_NIL, TYPE_BOOL, TYPE_INT, TYPE_STRING, TYPE_STRING_NAME:
			return true
		TYPE_FLOAT:
			return is_finite(item)
		TYPE_ARRAY:
			return depth_left > 0 and item.all(is_value.bind(depth_left - 1))
		TYPE_DICTIONARY:
			return item.keys().all(_is_text) and is_value(item.values(), depth_left)
	return false


static func _is_text(item: Variant) -> bool:
	return item is String or item is StringName


static func _put(out: StreamPeerBuffer, item: Variant) -> void:
	match typeof(item):
		TYPE_NIL:
			out.put_u8(0xc0)
		TYPE_BOOL:
			out.put_u8(0xc3 if item else 0xc2)
		TYPE_INT:
			_put_integer(out, item)
		TYPE_FLOAT:
			out.put_u8(0xcb)
			out.put_double(item)
		TYPE_STRING, TYPE_STRING_NAME:
			_put_text(out, item)
		TYPE_PACKED_BYTE_ARRAY:
			_put_size(out, 0xc4, item.size())
			out.put_data(item)
		TYPE_ARRAY:
			_put_count(out, 0x90, 0xdc, item.size())
			for element: Variant in item:
				_put(out, element)
		TYPE_DICTIONARY:
			_put_count(out, 0x80, 0xde, item.size())
			for key: Variant in item:
				_put(out, key)
				_put(out, item[key])


static func _put_integer(out: StreamPeerBuffer, number: int) -> void:
	if number >= -32 and number < 128:
		out.put_8(number)
		return
	var bits := number if number > 0 else ~number
	var sign_bit := int(number < 0)
	var width := 0
	while width < 3 and bits >> ((8 << width) - sign_bit) != 0:
		width += 1
	out.put_u8((0xd0 if number < 0 else 0xcc) + width)
	_put_bytes(out, number, 1 << width)


static func _put_text(out: StreamPeerBuffer, text: String) -> void:
	var bytes := text.to_utf8_buffer()
	if bytes.size() < 32:
		out.put_u8(0xa0 + bytes.size())
	else:
		_put_size(out, 0xd9, bytes.size())
	out.put_data(bytes)


static func _put_size(out: StreamPeerBuffer, first_tag: int, size: int) -> void:
	var width := int(size > 0xff) + int(size > 0xffff)
	out.put_u8(first_tag + width)
	_put_bytes(out, size, 1 << width)


static func _put_count(out: StreamPeerBuffer, short_tag: int, long_tag: int, count: int) -> void:
	if count < 16:
		out.put_u8(short_tag + count)
	else:
		out.put_u8(long_tag + int(count > 0xffff))
		_put_bytes(out, count, 4 if count > 0xffff else 2)


static func _put_bytes(out: StreamPeerBuffer, number: int, count: int) -> void:
	for left in range(count - 1, -1, -1):
		out.put_u8(number >> 8 * left & 0xff)
