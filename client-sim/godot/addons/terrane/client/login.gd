## Who the client is, and the encryption of all that follows its hello. A guest's messages pass as they are.

const Cipher := preload("../wire/cipher.gd")
const Message := preload("../wire/message.gd")
const Pack := preload("../wire/pack.gd")

const SECRET_BYTES := 32
const NONCE_BYTES := 16
const MAX_ACCOUNT_BYTES := 64
## A token's secret, tag, sealed secret, type, id and expiry, which come before its account.
const TOKEN_FIXED_BYTES := 105

## The optional keys of a hello.
var wishes := {}

var _account: String
var _secret: PackedByteArray
var _voucher: PackedByteArray
var _instance := Crypto.new().generate_random_bytes(4).decode_u32(0)
var _hello: PackedByteArray
var _cipher: Cipher


## False if no account can have that name.
func be_guest(account: String) -> bool:
	_account = account
	return not account.is_empty() and account.to_utf8_buffer().size() <= MAX_ACCOUNT_BYTES


## False if it is not a token.
func hold_token(token: String) -> bool:
	var account_bytes := token.length() / 2 - TOKEN_FIXED_BYTES
	if RegEx.create_from_string("^([0-9a-fA-F]{2})+$").search(token) == null:
		return false
	_secret = token.hex_decode().slice(0, SECRET_BYTES)
	_voucher = token.hex_decode().slice(SECRET_BYTES)
	return account_bytes >= 1 and account_bytes <= MAX_ACCOUNT_BYTES


## Starts a connection, and returns its first packet.
func hello() -> PackedByteArray:
	var fields := {"account": _account}
	if not _voucher.is_empty():
		fields = {"voucher": _voucher, "nonce": Crypto.new().generate_random_bytes(NONCE_BYTES)}
	fields["instance"] = _instance
	_cipher = null
	_hello = Pack.encode([Message.HELLO, Message.VERSION, fields.merged(wishes)])
	return _hello


func awaits_challenge() -> bool:
	return not _voucher.is_empty() and _cipher == null


func take_challenge(nonce: PackedByteArray) -> bool:
	if not awaits_challenge() or nonce.size() != NONCE_BYTES:
		return false
	_cipher = Cipher.new(_secret, nonce, _hello)
	return true


func take_ticket(secret: PackedByteArray, voucher: PackedByteArray) -> bool:
	if _cipher == null or secret.size() != SECRET_BYTES or voucher.is_empty():
		return false
	_secret = secret
	_voucher = voucher
	return true


## Empty if the keys are spent.
func seal(channel: int, message: PackedByteArray) -> PackedByteArray:
	return message if _cipher == null else _cipher.seal(channel, message)


## Empty if it does not open.
func open(channel: int, packet: PackedByteArray) -> PackedByteArray:
	return packet if _cipher == null else _cipher.open(channel, packet)
