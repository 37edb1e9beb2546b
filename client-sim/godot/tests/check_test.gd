extends SceneTree
## Compiles every script, under the warnings that project.godot makes errors.


func _initialize():
	var failures = 0
	var folders = ["res://"]
	while not folders.is_empty():
		var folder = folders.pop_back()
		for file in ResourceLoader.list_directory(folder):
			if file.ends_with("/"):
				folders.append(folder + file)
			elif file.ends_with(".gd"):
				var script = load(folder + file)
				failures += int(script == null or not (script.can_instantiate() or script.is_abstract()))
	print("ok      " if failures == 0 else "FAILED  ", "every script compiles, with types on all declarations")
	quit(1 if failures > 0 else 0)
