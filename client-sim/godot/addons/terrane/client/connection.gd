## The line to the server: dialling, timing out, and dialling again. Nothing else in the addon knows of ENet.

signal opened
signal received(channel: int, packet: PackedByteArray)
## Unless it [param is_final], another attempt follows.
signal ended(reason: int, text: String, is_final: bool)

const Message := preload("../wire/message.gd")
const Reason := preload("reason.gd")

enum Phase { OVER, WAITING, RESOLVING, DIALLING, OPEN }

## ENet would blame the server for a game that has stood still, so only silence counts.
const ENET_PATIENCE_MS := 3_600_000
const FIRST_PAUSE_MS := 125
const MAX_PAUSE_DOUBLINGS := 4
## In a cluster another server may answer at once, so no address is given long.
const CLUSTER_PAUSE_DOUBLINGS := 1
const CLUSTER_DIAL_MS := 1100
## In a row. Further ones wait, in case they lead in a circle.
const PROMPT_REDIRECTS := 8

var timeout_ms: int
var reconnect_ms: int

var _phase := Phase.OVER
var _address: String
var _first_address: String
var _fallbacks: Array
var _silence_ms := 0
var _is_in_cluster := false
var _redirects := 0
var _lookup: int
var _host: ENetConnection
var _peer: ENetPacketPeer
var _has_played := false
var _failures := 0
var _dial_ms := 0
var _heard_ms := 0
var _give_up_ms := 0


func _notification(what: int) -> void:
	if what == NOTIFICATION_PREDELETE and _phase == Phase.RESOLVING:
		IP.erase_resolve_item(_lookup)


## Leaves the present server, if there is one, and dials "HOST:PORT". False if the address has another form.
func dial(address: String) -> bool:
	_first_address = address
	return _aim(address)


## As [method dial], but for one connection.
func follow(address: String) -> bool:
	if not _aim(address):
		return false
	_is_in_cluster = true
	_redirects += 1
	_dial_ms = 0 if _redirects <= PROMPT_REDIRECTS else Time.get_ticks_msec() + FIRST_PAUSE_MS
	return true


## The other servers of a cluster, and how long a silence means that this one is lost.
func take_fallbacks(silence_ms: int, addresses: Array) -> bool:
	if silence_ms <= 0 or not addresses.all(_is_address):
		return false
	_silence_ms = silence_ms
	_fallbacks = addresses
	_is_in_cluster = true
	return true


## From now on, whatever may pass is worth another attempt.
func note_login() -> void:
	_has_played = true
	_failures = 0
	_redirects = 0


func is_trying_again() -> bool:
	return _failures > 0


func hang_up() -> void:
	if _phase == Phase.RESOLVING:
		IP.erase_resolve_item(_lookup)
	if _peer != null and _peer.is_active():
		_peer.peer_disconnect_now()
	_peer = null
	_host = null
	_phase = Phase.OVER


## Hangs up, and dials again later if the cause may pass.
func end(reason: int, text: String = "") -> void:
	hang_up()
	var now_ms := Time.get_ticks_msec()
	if _failures == 0:
		_give_up_ms = now_ms + reconnect_ms
	_is_in_cluster = _is_in_cluster or reason == Reason.UNAVAILABLE
	var is_expected := _has_played or _is_in_cluster and reason != Reason.FULL
	var is_worth_trying := reason in Reason.PASSING if is_expected else reason in [Reason.LOST, Reason.SLOW]
	if is_worth_trying and now_ms < _give_up_ms:
		var doublings := CLUSTER_PAUSE_DOUBLINGS if _is_in_cluster else MAX_PAUSE_DOUBLINGS
		var pause_ms := FIRST_PAUSE_MS << mini(_failures, doublings)
		_address = (_fallbacks + [_first_address])[_failures % (_fallbacks.size() + 1)]
		_failures += 1
		_dial_ms = now_ms + pause_ms + randi() % pause_ms
		_phase = Phase.WAITING
	ended.emit(reason, text if text else Reason.text(reason), _phase == Phase.OVER)


func send(channel: int, packet: PackedByteArray) -> void:
	if _phase == Phase.OPEN and _peer.get_state() == ENetPacketPeer.STATE_CONNECTED:
		_peer.send(channel, packet, 0 if channel == Message.MOVEMENT else ENetPacketPeer.FLAG_RELIABLE)


func flush() -> void:
	if _host != null:
		_host.flush()


## Takes packets until there is none left or the deadline has passed.
func poll(deadline_us: int) -> void:
	var now_ms := Time.get_ticks_msec()
	if _phase == Phase.WAITING and now_ms >= _dial_ms:
		_lookup = IP.resolve_hostname_queue_item(_host_name(), IP.TYPE_IPV4)
		_heard_ms = now_ms
		_phase = Phase.RESOLVING
	if _phase == Phase.RESOLVING and IP.get_resolve_item_status(_lookup) != IP.RESOLVER_STATUS_WAITING:
		_call_found_address()
	# What is waiting comes before the timeout: it may be the game, and not the server, that has stood still.
	while _host != null and _take_event(_host.service()):
		_heard_ms = Time.get_ticks_msec()  # Taking the event may itself have been slow.
		if Time.get_ticks_usec() >= deadline_us:
			break
	var is_out_of_patience := _phase == Phase.DIALLING and _failures > 0 and now_ms >= _give_up_ms
	if _phase > Phase.WAITING and (is_out_of_patience or now_ms - _heard_ms >= _patience_ms()):
		end(_reason_for_silence())


static func _is_address(address: Variant) -> bool:
	if address is not String or address.count(":") != 1 or address[0] == ":":
		return false
	var port: String = address.get_slice(":", 1)
	return port.is_valid_int() and int(port) >= 1 and int(port) <= 65535


func _aim(address: String) -> bool:
	if not _is_address(address):
		return false
	hang_up()
	_address = address
	_dial_ms = 0
	_phase = Phase.WAITING
	return true


func _host_name() -> String:
	return _address.get_slice(":", 0)


func _patience_ms() -> int:
	if _phase == Phase.DIALLING and _is_in_cluster:
		return mini(timeout_ms, CLUSTER_DIAL_MS)
	return mini(timeout_ms, _silence_ms) if _silence_ms > 0 else timeout_ms


func _call_found_address() -> void:
	var is_found := IP.get_resolve_item_status(_lookup) == IP.RESOLVER_STATUS_DONE
	var ip := IP.get_resolve_item_address(_lookup) if is_found else ""
	hang_up()
	IP.clear_cache(_host_name())  # By the next attempt, the name may lead elsewhere.
	_host = ENetConnection.new()
	if not ip.is_empty() and _host.create_host(1, Message.CHANNELS) == OK:
		_peer = _host.connect_to_host(ip, int(_address.get_slice(":", 1)), Message.CHANNELS)
	if _peer == null:
		end(_reason_for_silence(), "%s was not found" % _host_name())
	else:
		_phase = Phase.DIALLING


func _take_event(event: Array) -> bool:
	match event[0]:
		ENetConnection.EVENT_CONNECT:
			_phase = Phase.OPEN
			_peer.throttle_configure(5000, 2, 0)  # Or ENet drops inputs whenever the round trip varies.
			_peer.set_timeout(32, ENET_PATIENCE_MS, ENET_PATIENCE_MS)
			opened.emit()
		ENetConnection.EVENT_RECEIVE:
			received.emit(event[3], _peer.get_packet())
		ENetConnection.EVENT_DISCONNECT:
			end(event[2] if event[2] > 0 and event[2] <= Reason.LAST_REFUSAL else _reason_for_silence())
		_:
			return false
	return true


func _reason_for_silence() -> int:
	return Reason.LOST if _phase == Phase.OPEN or _has_played else Reason.UNREACHABLE
