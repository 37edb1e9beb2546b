## The actions that have no reply yet. Each gets exactly one, and none has its effect twice.

const Message := preload("../wire/message.gd")
const Pack := preload("../wire/pack.gd")

## The server keeps only this many replies, so no number is sent that is further ahead of the oldest unanswered one.
const WINDOW := 32
const MAX_WAITING := 1024
const LARGEST_NUMBER := 0xffffffff


class Request:
	signal answered(reply: TerraneReply)

	var message: Array

	## Later in the frame, so that the game never goes on in the middle of a message.
	func answer(outcome: TerraneReply.Outcome, result: Variant) -> void:
		var reply := TerraneReply.new(outcome, result)
		(func(kept: Request) -> void: kept.answered.emit(reply)).call_deferred(self)


var _waiting: Array[Request]
var _sent: Dictionary[int, Request]  # Oldest first.
var _last_number := 0


## [param pose] is as in an `act`.
func add(action: String, target_id: int, pose: Variant, arguments: Variant, view_time: int) -> Request:
	var request := Request.new()
	var target: Variant = null
	if target_id != 0:
		target = target_id
	request.message = [Message.ACT, LARGEST_NUMBER, action, target, pose, arguments, view_time]
	var fault := _fault_of(request.message)
	if fault.is_empty():
		request.message = request.message.duplicate(true)
		_waiting.append(request)
	else:
		request.answer(TerraneReply.Outcome.REFUSED, fault)
	return request


## The messages that may now be sent for the first time.
func take_ready() -> Array[Array]:
	var messages: Array[Array] = []
	while not _waiting.is_empty() and (_sent.is_empty() or _last_number + 1 - _sent.keys()[0] < WINDOW):
		_last_number += 1
		_sent[_last_number] = _waiting.pop_front()
		_sent[_last_number].message[1] = _last_number
		messages.append(_sent[_last_number].message)
	return messages


func unanswered() -> Array:
	return _sent.values().map(func(request: Request) -> Array: return request.message)


func take_reply(number: int, ok: bool, result: Variant) -> void:
	if _sent.has(number):
		_sent[number].answer(TerraneReply.Outcome.DONE if ok else TerraneReply.Outcome.REFUSED, result)
		_sent.erase(number)


func give_up_sent() -> void:
	for request: Request in _sent.values():
		request.answer(TerraneReply.Outcome.UNKNOWN, "outcome unknown: the connection ended before the reply came")
	_sent.clear()


func give_up_all() -> void:
	give_up_sent()
	for request in _waiting:
		request.answer(TerraneReply.Outcome.REFUSED, "the client is not connected")
	_waiting.clear()


func _fault_of(act: Array) -> String:
	var name_size: int = act[2].to_utf8_buffer().size()
	if name_size == 0 or name_size > Message.MAX_NAME_BYTES:
		return "an action's name has 1 to %d bytes" % Message.MAX_NAME_BYTES
	if act[3] != null and act[3] < 0:
		return "the target is not an id"
	if not Pack.is_value(act[5]):
		return "arguments hold only null, bool, int, finite float, String, Array and Dictionary by String, 8 deep"
	if Pack.encode(act).size() > Message.MAX_CLIENT_BYTES:
		return "an action takes at most %d bytes" % Message.MAX_CLIENT_BYTES
	return "" if _waiting.size() < MAX_WAITING else "%d actions are already waiting" % MAX_WAITING
