## One stay in a world, over as many connections as it takes: what each message does, and what is sent. It has no nodes.

signal started_playing
signal interrupted(reason: int, text: String, is_final: bool)
signal teleported
signal event_received(event: String, data: Variant)

const Connection := preload("connection.gd")
const Login := preload("login.gd")
const Message := preload("../wire/message.gd")
const Mirror := preload("mirror.gd")
const Pace := preload("pace.gd")
const Pack := preload("../wire/pack.gd")
const Prediction := preload("prediction.gd")
const Reason := preload("reason.gd")
const Requests := preload("requests.gd")
const Tile := preload("../tile.gd")
const Unpack := preload("../wire/unpack.gd")

enum Stage { NONE, ASKED, WELCOMED, PLAYING }

var line := Connection.new()
var login := Login.new()
var requests := Requests.new()
var time := Pace.new()
var mirror := Mirror.new(time)
var path := Prediction.new()
var stage := Stage.NONE

var _is_resumed := false
var _is_crossing := false  # Between two servers of a cluster, while play goes on.
var _mirror_is_old := false
var _missed_a_welcome := false
var _inputs_sent_us := 0
var _updated_us := Time.get_ticks_usec()


func _init() -> void:
	line.opened.connect(_say_hello)
	line.received.connect(_take_packet)
	line.ended.connect(_note_end)
	mirror.obstacles_changed.connect(_predict_again)


## Takes what the server has sent, for about [param budget_us] at most.
func receive(budget_us: int) -> void:
	var now_us := Time.get_ticks_usec()
	time.advance(now_us - _updated_us, path.inputs_are_waiting)
	_updated_us = now_us
	line.poll(now_us + budget_us)


## Sends the actions that are ready, and that input once for each tick that has passed. True if it was used.
func send(input: PackedInt32Array) -> bool:
	var is_used := false
	if stage == Stage.PLAYING or _is_crossing:
		path.advance(mirror, time.input_us)
		while time.inputs_due > 0 and path.pending.size() < Prediction.MAX_PENDING:
			path.pending.append(input)
			path.advance(mirror, time.take_input())
			is_used = true
	if stage == Stage.PLAYING:
		if is_used or not path.pending.is_empty() and _updated_us - _inputs_sent_us >= 2 * Pace.TICK_US:
			_send(Message.MOVEMENT, path.message())
			_inputs_sent_us = _updated_us
		for message in requests.take_ready():
			_send(Message.CONTROL, message)
	line.flush()
	return is_used


func close() -> void:
	line.hang_up()
	stage = Stage.NONE
	requests.give_up_all()


func _send(channel: int, message: Array) -> void:
	var packet := login.seal(channel, Pack.encode(message))
	if packet.is_empty():
		line.end(Reason.LOST)
	else:
		line.send(channel, packet)


func _predict_again() -> void:
	path.forget()


func _say_hello() -> void:
	_mirror_is_old = true
	stage = Stage.ASKED
	line.send(Message.CONTROL, login.hello())


## As late as can be, since the player's steps are predicted in it while it crosses a border.
func _renew_mirror() -> void:
	if _mirror_is_old:
		_mirror_is_old = false
		mirror.clear()


## If another instance played meanwhile and this login was let in unseen, the next welcome says "resumed" although the
## server has forgotten the old requests, and would run them a second time.
func _note_end(reason: int, text: String, is_final: bool) -> void:
	if stage == Stage.ASKED and reason not in [Reason.FULL, Reason.UNAVAILABLE] and not login.awaits_challenge():
		_missed_a_welcome = true
	if stage == Stage.WELCOMED and not _is_resumed:
		_missed_a_welcome = true
	stage = Stage.NONE
	_is_crossing = false
	interrupted.emit(reason, text, is_final)


func _take_packet(channel: int, packet: PackedByteArray) -> void:
	var is_bare := login.awaits_challenge()
	if is_bare and _is_for_an_older_connection(channel, packet):
		line.end(Reason.LOST)
		return
	var bytes := login.open(channel, packet)
	if bytes.is_empty() and channel != Message.MOVEMENT:
		line.end(Reason.TAMPERED)
	var reader := Unpack.new(bytes)
	while reader.has_more() and stage != Stage.NONE:
		var message: Variant = reader.next()
		if not (reader.ok and Message.is_sound(message) and _take(message)):
			line.end(Reason.BAD_SERVER)
		if is_bare:  # Nothing may ride in behind the challenge.
			break


## A new socket can get the port of a connection that the server has not yet given up.
func _is_for_an_older_connection(channel: int, packet: PackedByteArray) -> bool:
	var is_an_answer := Message.peek_type(packet) in Message.ANSWERS_TO_A_VOUCHER
	return channel != Message.CONTROL or line.is_trying_again() and not is_an_answer


## False if the server is at fault.
func _take(message: Array) -> bool:
	var type: int = message[0]
	if login.awaits_challenge() and type not in Message.ANSWERS_TO_A_VOUCHER:
		return false
	match type:
		Message.SNAPSHOT:
			return stage != Stage.PLAYING or _take_snapshot(message)
		Message.GROUND, Message.DROP_GROUND, Message.HEIGHTS:  # Their channel can overtake the welcome.
			_renew_mirror()
			return mirror.take(message)
		Message.CHALLENGE:
			if not login.take_challenge(message[1]):
				return false
			_send(Message.CONTROL, [Message.PROOF])
		Message.TICKET:
			return login.take_ticket(message[1], message[2])
		Message.WELCOME:
			_renew_mirror()
			return _take_welcome(message[2])
		Message.REFUSE:
			line.end(message[1], message[2])
		Message.REDIRECT:
			return _follow(message[1])
		Message.FALLBACKS:
			return line.take_fallbacks(message[1], message[2])
		_:
			return not Message.FORMS.has(type) or stage >= Stage.WELCOMED and _take_once_welcomed(message)
	return true


func _follow(address: String) -> bool:
	_is_crossing = _is_crossing or stage == Stage.PLAYING
	stage = Stage.NONE
	return line.follow(address)


func _take_welcome(welcome: Dictionary) -> bool:
	if stage != Stage.ASKED or not mirror.take_welcome(welcome):
		return false
	_is_resumed = is_same(welcome.get("resumed"), true)
	stage = Stage.WELCOMED
	return true


func _take_once_welcomed(message: Array) -> bool:
	match message[0]:
		Message.CLOCK:
			time.clock = message.slice(1, 4)
		Message.SELF:
			return _take_own_state(message) if stage == Stage.PLAYING else _start_playing(message)
		Message.REPLY:
			requests.take_reply(message[1], message[2], message[3])
		Message.EVENT:
			event_received.emit(message[1], message[2])
		_:
			return mirror.take(message)
	return true


func _start_playing(state: Array) -> bool:
	var has_crossed := _is_crossing
	_is_crossing = false
	if has_crossed:
		path.carry_over(state)
	else:
		path = Prediction.new()
	var verdict := path.confirm(state)
	if verdict == Prediction.Verdict.IMPOSSIBLE:
		return false
	time.start(state[1])
	mirror.move_player(path.confirmed, path.vehicle)
	stage = Stage.PLAYING
	line.note_login()
	if not _is_resumed or _missed_a_welcome:
		requests.give_up_sent()
	_missed_a_welcome = false
	for message: Array in requests.unanswered():
		_send(Message.CONTROL, message)
	started_playing.emit()
	if has_crossed and verdict == Prediction.Verdict.TELEPORTED:
		teleported.emit()
	return true


func _take_own_state(state: Array) -> bool:
	var verdict := path.confirm(state)
	if verdict == Prediction.Verdict.IMPOSSIBLE:
		return false
	time.observe(state[1])
	mirror.move_player(path.confirmed, path.vehicle)
	if verdict == Prediction.Verdict.TELEPORTED:
		teleported.emit()
	return true


func _take_snapshot(snapshot: Array) -> bool:
	var centre := Tile.at(0, snapshot[4], snapshot[6])
	return _take_own_state(snapshot) and mirror.take_movers(snapshot[9], centre, snapshot[1])
