extends "live_suite.gd"
## The main thread's processor time that the addon adds while the player walks among 125 others who all move.

const MOVERS := 125
const TARGET_MS := 4.0
const SECONDS := 10
const REBASES := 10


func set_up():
	server = Server.new()


static func thread_ms():
	return FileAccess.open("/proc/thread-self/schedstat", FileAccess.READ).get_line().get_slice(" ", 0).to_int() / 1e6


## For each three frames, which at 60 a second is a tick, or for each tick if frames were missed.
func measure(each_frame):
	var start_ms = thread_ms()
	var start_us = Time.get_ticks_usec()
	var count = 0
	while Time.get_ticks_usec() - start_us < SECONDS * 1_000_000:
		each_frame.call(count)
		count += 1
		await process_frame
	print("        %d frames in %d s" % [count, SECONDS])
	return (thread_ms() - start_ms) / minf(count / 3.0, SECONDS * 20)


func moving_count():
	return client.objects.values().filter(func(each): return each.kind == "player" and each._trail != null).size()


func test_125_movers_take_under_4_ms_a_tick():
	var idle_ms = await measure(func(_frame): pass)
	server.start()
	server.run_bots("res://tests/bots/circle.lua", MOVERS)
	client = new_client()
	client.join("watcher")
	await until_settled()
	await until(func(): return moving_count() >= MOVERS, "all are moving")
	var steer = func(frame): client.walk = Vector3(5, 0, 0).rotated(Vector3.UP, frame * 0.02)
	var added_ms = await measure(steer) - idle_ms
	print("        %.2f ms a tick, beyond the %.2f of an idle Godot; target %.0f" % [added_ms, idle_ms, TARGET_MS])
	expect(moving_count() >= MOVERS, "all moved throughout")
	expect(added_ms < TARGET_MS, "it meets the target")
	var start_ms = thread_ms()
	for i in REBASES:
		client._rebase(client.origin.moved(Vector3(128, 0, 0)))
		await process_frame
	print("        %.1f ms for a frame that rebases %d nodes" % [(thread_ms() - start_ms) / REBASES, get_node_count()])
