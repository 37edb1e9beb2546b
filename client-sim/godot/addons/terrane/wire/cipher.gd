## Seals and opens one connection's packets, as docs/security.md describes.

const Message := preload("message.gd")

const COUNTER_BYTES := 4
const TAG_BYTES := 12
const BLOCK_BYTES := 16
const LAST_COUNTER := 0xffffffff

var _crypto := Crypto.new()
var _own_aes := AESContext.new()
var _other_aes := AESContext.new()
var _own_mac: PackedByteArray
var _other_mac: PackedByteArray
var _sent := PackedInt64Array([0, 0, 0])
var _expected := PackedInt64Array([0, 0, 0])


func _init(secret: PackedByteArray, server_nonce: PackedByteArray, hello: PackedByteArray) -> void:
	var salt := server_nonce + hello
	_own_aes.start(AESContext.MODE_ECB_ENCRYPT, _hmac(secret, "client aes".to_ascii_buffer() + salt))
	_other_aes.start(AESContext.MODE_ECB_ENCRYPT, _hmac(secret, "server aes".to_ascii_buffer() + salt))
	_own_mac = _hmac(secret, "client mac".to_ascii_buffer() + salt)
	_other_mac = _hmac(secret, "server mac".to_ascii_buffer() + salt)


## Empty once the channel's counter is spent.
func seal(channel: int, message: PackedByteArray) -> PackedByteArray:
	var counter := _sent[channel]
	if counter > LAST_COUNTER:
		return PackedByteArray()
	_sent[channel] += 1
	var body := PackedInt32Array([_swap(counter)]).to_byte_array() + _crypt(_own_aes, channel, counter, message)
	return body + _tag(_own_mac, channel, body)


## Empty if the packet is forged, changed or out of turn.
func open(channel: int, packet: PackedByteArray) -> PackedByteArray:
	if packet.size() <= COUNTER_BYTES + TAG_BYTES:
		return PackedByteArray()
	var counter := _swap(packet.decode_u32(0))
	var in_turn := counter >= _expected[channel] if channel == Message.MOVEMENT else counter == _expected[channel]
	var body := packet.slice(0, -TAG_BYTES)
	if not in_turn or not _crypto.constant_time_compare(_tag(_other_mac, channel, body), packet.slice(-TAG_BYTES)):
		return PackedByteArray()
	_expected[channel] = counter + 1
	return _crypt(_other_aes, channel, counter, body.slice(COUNTER_BYTES))


func _hmac(key: PackedByteArray, bytes: PackedByteArray) -> PackedByteArray:
	return _crypto.hmac_digest(HashingContext.HASH_SHA256, key, bytes)


func _tag(key: PackedByteArray, channel: int, body: PackedByteArray) -> PackedByteArray:
	return _hmac(key, PackedByteArray([channel]) + body).slice(0, TAG_BYTES)


## Between big-endian and the machine's order.
static func _swap(word: int) -> int:
	return (word & 0xff) << 24 | (word & 0xff00) << 8 | word >> 8 & 0xff00 | word >> 24 & 0xff


## Godot has no counter mode, so this encrypts the counter blocks and adds them in, eight bytes at a time.
static func _crypt(aes: AESContext, channel: int, counter: int, bytes: PackedByteArray) -> PackedByteArray:
	var block_count := (bytes.size() + BLOCK_BYTES - 1) / BLOCK_BYTES
	var blocks := PackedInt64Array()
	blocks.resize(2 * block_count)
	var swapped := _swap(counter)
	for block in block_count:
		blocks[2 * block] = channel
		blocks[2 * block + 1] = swapped | _swap(block) << 32
	var stream := aes.update(blocks.to_byte_array()).to_int64_array()
	var padded := bytes.duplicate()
	padded.resize(block_count * BLOCK_BYTES)
	var words := padded.to_int64_array()
	for i in words.size():
		words[i] ^= stream[i]
	return words.to_byte_array().slice(0, bytes.size())
