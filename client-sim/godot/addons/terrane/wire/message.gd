## The messages of docs/protocol.md: what the client's are made of, and what the server's must hold.

enum { CONTROL, GROUND_CHANNEL, MOVEMENT, CHANNELS }
enum { HELLO = 1, MOVE, ACT, WANT, PROOF }
enum {
	CHALLENGE = 30,
	TICKET,
	WELCOME,
	REFUSE,
	CLOCK,
	SELF,
	REPLY,
	EVENT,
	GROUND,
	DROP_GROUND,
	CELL,
	DROP_CELL,
	OBJECT,
	GONE,
	SNAPSHOT,
	FAR,
	FAR_CHANGE,
	DROP_FAR,
	HEIGHTS,
	REDIRECT = 50,
	FALLBACKS,
}

const VERSION := 1
const MAX_CLIENT_BYTES := 1100
const MAX_NAME_BYTES := 32
const MAX_CHUNK_BYTES := 65536
const RADIANS_PER_ANGLE := TAU / 65536
const ANSWERS_TO_A_VOUCHER: Array[int] = [CHALLENGE, REFUSE, REDIRECT]

## A letter for each field after the type: integer, level, flag, text, bin, array, map, or any value.
const FORMS: Dictionary[int, String] = {
	CHALLENGE: "b",
	TICKET: "bb",
	WELCOME: "im",
	REFUSE: "it",
	CLOCK: "iii",
	SELF: "iiiiiiiam",
	REPLY: "ifv",
	EVENT: "tv",
	GROUND: "liiib",
	DROP_GROUND: "lii",
	CELL: "iifib",
	DROP_CELL: "ii",
	OBJECT: "iia",
	GONE: "i",
	SNAPSHOT: "iiiiiiiab",
	FAR: "liibb",
	FAR_CHANGE: "liibb",
	DROP_FAR: "lii",
	HEIGHTS: "liiiiib",
	REDIRECT: "t",
	FALLBACKS: "ia",
}
const _TYPES: Dictionary[String, int] = {
	"i": TYPE_INT,
	"l": TYPE_INT,
	"f": TYPE_BOOL,
	"t": TYPE_STRING,
	"b": TYPE_PACKED_BYTE_ARRAY,
	"a": TYPE_ARRAY,
	"m": TYPE_DICTIONARY,
}


## Of the packet's first message, or 0 if it does not start like one.
static func peek_type(packet: PackedByteArray) -> int:
	return packet[1] if packet.size() >= 2 and packet[0] & 0xf0 == 0x90 else 0


## A type that this client does not know is sound, and so are further fields.
static func is_sound(message: Variant) -> bool:
	return has_form(message, "i") and has_form(message, FORMS.get(message[0], ""), 1)


static func has_form(fields: Variant, form: String, first: int = 0) -> bool:
	if fields is not Array or fields.size() < first + form.length():
		return false
	for i in form.length():
		var field: Variant = fields[first + i]
		if form[i] != "v" and typeof(field) != _TYPES[form[i]] or form[i] == "l" and (field < 0 or field > 2):
			return false
	return true


static func has_keys(map: Variant, keys: Array[String], form: String) -> bool:
	return map is Dictionary and has_form(keys.map(func(key: String) -> Variant: return map.get(key)), form)


## Empty unless the frame holds just [param size] bytes.
static func decompress(frame: PackedByteArray, size: int, max_size: int) -> PackedByteArray:
	if size <= 0 or size > max_size or frame.is_empty():
		return PackedByteArray()
	var bytes := frame.decompress(size, FileAccess.COMPRESSION_ZSTD)
	return bytes if bytes.size() == size else PackedByteArray()


static func angle(radians: float) -> int:
	return roundi(radians / RADIANS_PER_ANGLE) & 0xffff


## Each input is [x, z, yaw, y, jump].
static func move(first: int, inputs: Array[PackedInt32Array]) -> Array:
	var message := [MOVE, first]
	for i in inputs.size():
		var input := inputs[i]
		if i > 0 and input == inputs[i - 1]:
			message[-1][0] += 1
		elif input[3] == 0 and input[4] == 0:
			message.append([1, input[0], input[1], input[2]])
		else:
			message.append([1, input[0], input[1], input[2], input[3], input[4] == 1])
	return message
