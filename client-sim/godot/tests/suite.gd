extends SceneTree
## Runs each function whose name starts with `test_`, in order, and exits with 1 if an expectation fails.

const PATIENCE_S := 120.0

var _failures := 0


func _initialize():
	Engine.max_fps = 60
	_run.call_deferred()


func set_up():
	await process_frame


func tear_down():
	pass


func expect(holds, what):
	if not holds:
		_failures += 1
		printerr("FAILED: ", what)
	return holds


func expect_equal(actual, expected, what):
	var same = typeof(actual) == typeof(expected) and actual == expected
	return expect(same, "%s is %s, not %s" % [what, actual, expected])


func expect_near(actual, expected, tolerance, what):
	return expect(actual.distance_to(expected) <= tolerance, "%s is %s, not %s" % [what, actual, expected])


## Gives up the whole run if it never holds, since what follows would mean nothing.
func until(condition, what):
	var deadline_ms = Time.get_ticks_msec() + PATIENCE_S * 1000
	while not condition.call():
		if Time.get_ticks_msec() > deadline_ms:
			expect(false, "waited in vain until " + what)
			tear_down()
			quit(1)
		await process_frame


func frames(count):
	for i in count:
		await process_frame


func seconds(count):
	await create_timer(count).timeout


static func source_path(relative):
	return ProjectSettings.globalize_path("res://").path_join("../..").path_join(relative).simplify_path()


## Godot's JSON makes every number a float, so whole ones are turned back.
static func vectors(file):
	return _with_integers(JSON.parse_string(FileAccess.get_file_as_string(source_path("protocol/vectors/" + file))))


static func _with_integers(item):
	if item is Array:
		return item.map(_with_integers)
	if item is Dictionary:
		for key in item:
			item[key] = _with_integers(item[key])
	return int(item) if item is float and item == floor(item) and absf(item) < 1 << 53 else item


func _run():
	await set_up()
	var only = OS.get_environment("ONLY")
	for method in get_script().get_script_method_list():
		if method.name.begins_with("test_") and (only.is_empty() or only in method.name):
			var before = _failures
			await call(method.name)
			print("ok      " if _failures == before else "FAILED  ", method.name.trim_prefix("test_").replace("_", " "))
	tear_down()
	await frames(2)
	quit(1 if _failures > 0 else 0)
