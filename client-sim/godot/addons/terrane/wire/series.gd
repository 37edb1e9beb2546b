## Reads numbers in groups of 7 bits, alone and in series. Once [member ok] is false, it gives zeros.

const Message := preload("message.gd")

const MAX_NUMBER_BYTES := 5

var ok := true

var _bytes: PackedByteArray
var _at := 0


func _init(bytes: PackedByteArray) -> void:
	_bytes = bytes


static func signed(zigzag: int) -> int:
	return (zigzag >> 1) ^ -(zigzag & 1)


func is_finished() -> bool:
	return ok and _at == _bytes.size()


func check(holds: bool) -> void:
	ok = ok and holds


func number(most: int) -> int:
	return plain(1, most)[0]


func plain(count: int, most: int) -> PackedInt64Array:
	var numbers := PackedInt64Array()
	numbers.resize(count)
	var bytes := _bytes
	var at := _at
	var size := bytes.size() if ok else 0
	for i in count:
		var value := 0
		var shift := 0
		while at < size and bytes[at] >= 0x80 and shift < 7 * MAX_NUMBER_BYTES:
			value |= (bytes[at] & 0x7f) << shift
			shift += 7
			at += 1
		if at >= size or value | bytes[at] << shift > most:
			ok = false
			break
		numbers[i] = value | bytes[at] << shift
		at += 1
	_at = at
	return numbers


func series(count: int, most: int) -> PackedInt64Array:
	var frame_size := number(_bytes.size()) if count > 0 else 0
	if frame_size == 0:
		return plain(count, most)
	var size := number(count * MAX_NUMBER_BYTES)
	var content := new(Message.decompress(_bytes.slice(_at, _at + frame_size), size, size))
	_at += frame_size
	var numbers := content.plain(count, most)
	check(content.is_finished())
	return numbers


## Rising, and each below [param end].
func indices(end: int) -> PackedInt64Array:
	var numbers := series(number(end), end)
	for i in range(1, numbers.size()):
		numbers[i] += numbers[i - 1] + 1
	check(numbers.is_empty() or numbers[-1] < end)
	return numbers if ok else PackedInt64Array()
