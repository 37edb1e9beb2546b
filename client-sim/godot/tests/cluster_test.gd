extends "live_suite.gd"
## A player who crosses a border of a real cluster, and whose server then dies.

var zones = {}
var states = []


func set_up():
	server = Server.new()
	var program = source_path("build/nats/nats-server")
	if not FileAccess.file_exists(program):
		print("Skipped: there is no nats-server; ./dev test fetches it.")
		quit(0)
		await process_frame
	var flags = ["--world", source_path("tests/cluster/world"), "--cluster", server.start_nats(program)]
	for each in ["ne", "nw", "se", "sw", "sw-spare"]:
		zones[each] = Server.new()
		zones[each].start(flags + ["--zone", each.get_slice("-", 0)])
	server.address = zones.ne.address
	client = new_client()


func tear_down():
	for each in zones.values() + [server]:
		each.kill()


func players_in(zone):
	return int(zones[zone].admin(["status"]).players)


func test_it_is_sent_on_to_its_zone():
	client.join("ada")
	await until_settled()
	expect_equal([players_in("ne"), players_in("se")], [0, 1], "the players")


func test_it_crosses_a_border_while_it_plays():
	client.state_changed.connect(states.append)
	client.teleported.connect(states.append.bind("teleported"))
	var nodes = [client.player.node, named("sw").node]
	await walk_to(-40, 20)
	await until_settled()
	expect_equal([players_in("se"), players_in("sw")], [0, 1], "the players")
	expect_equal([states, client._session.path.corrections], [[], 0], "what the game noticed")
	expect_equal([client.player.node, named("sw").node], nodes, "the nodes")
	expect_equal((await client.act("deposit", named("sw").id)).result, [1, 4000001], "the deed")


func test_it_finds_the_standby():
	zones.sw.kill()
	zones.ne.kill()
	await until(func(): return states.size() > 1 and client.state == TerraneClient.State.PLAYING, "it is back")
	await until(func(): return named("sw") != null, "the chest has come")
	expect_equal((await client.act("deposit", named("sw").id)).result, [2, 4000002], "the deed")
	expect_equal(players_in("sw-spare"), 1, "the players")
