extends "suite.gd"
## First logins that go wrong, against an ENet host that gives each hello the next of some answers.

const Message = preload("res://addons/terrane/wire/message.gd")
const Pack = preload("res://addons/terrane/wire/pack.gd")
const Reason = TerraneClient.Reason

var sealed = "00".repeat(40).hex_decode()
var ban = [Message.CONTROL, Pack.encode([Message.REFUSE, Reason.BANNED, "banned"])]
var host = ENetConnection.new()


func set_up():
	host.create_host_bound("127.0.0.1", 0, 32, Message.CHANNELS)


## Each answer is [channel, packet], or a disconnect's code.
func expect_end(reason, answers, reconnect_s = 60):
	var what = str(answers)
	var client = TerraneClient.new()
	client.address = "127.0.0.1:%d" % host.get_local_port()
	client.timeout_s = 60
	client.reconnect_s = reconnect_s
	root.add_child(client)
	client.join_with_token("00".repeat(108))
	await until(func(): return serve(answers) and client.state == TerraneClient.State.CLOSED, "it is closed")
	expect_equal([client.reason, answers], [reason, []], "the end, and what is left of " + what)
	client.free()


func serve(answers):
	var event = host.service()
	if event[0] == ENetConnection.EVENT_RECEIVE:
		event[1].get_packet()
		expect(not answers.is_empty(), "it has not tried once too often")
		var answer = ban if answers.is_empty() else answers.pop_front()
		if answer is int:
			event[1].peer_disconnect(answer)
		else:
			event[1].send(answer[0], answer[1], ENetPacketPeer.FLAG_RELIABLE)
	return event[0] == ENetConnection.EVENT_NONE


func test_one_that_is_lost_or_meets_an_older_connections_packets_is_tried_again():
	await expect_end(Reason.BANNED, [0, [Message.CONTROL, sealed], ban])
	await expect_end(Reason.BANNED, [Reason.SLOW, ban])
	await expect_end(Reason.BANNED, [[Message.GROUND_CHANNEL, sealed], ban])
	await expect_end(Reason.BANNED, [[Message.MOVEMENT, sealed], ban])


func test_a_redirect_is_read_on_a_later_attempt_too():
	var redirect = [Message.CONTROL, Pack.encode([Message.REDIRECT, "no address"])]
	await expect_end(Reason.BAD_SERVER, [0, redirect])


func test_one_that_is_refused_or_answered_by_no_server_is_final():
	await expect_end(Reason.FULL, [Reason.FULL])
	await expect_end(Reason.BAD_SERVER, [[Message.CONTROL, sealed]])
	await expect_end(Reason.LOST, [0], 0)
