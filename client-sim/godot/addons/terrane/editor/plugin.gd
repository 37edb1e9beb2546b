@tool
extends EditorPlugin
## Adds the export of placed objects to Project > Tools.

const ObjectsFile := preload("objects_file.gd")

const MENU_ITEM := "Export Terrane Objects..."

var _chooser: EditorFileDialog


func _enter_tree() -> void:
	_chooser = EditorFileDialog.new()
	_chooser.title = "Export to the world's objects folder"
	_chooser.access = EditorFileDialog.ACCESS_FILESYSTEM
	_chooser.file_mode = EditorFileDialog.FILE_MODE_SAVE_FILE
	_chooser.add_filter("*.jsonl", "Terrane objects")
	_chooser.file_selected.connect(_export)
	add_child(_chooser)
	add_tool_menu_item(MENU_ITEM, _choose_file)


func _exit_tree() -> void:
	remove_tool_menu_item(MENU_ITEM)
	_chooser.queue_free()


func _choose_file() -> void:
	var scene := EditorInterface.get_edited_scene_root()
	if scene == null or scene.scene_file_path.is_empty():
		_tell("Open a scene and save it first.")
		return
	_chooser.current_file = scene.scene_file_path.get_file().get_basename() + ".jsonl"
	_chooser.popup_file_dialog()


func _export(path: String) -> void:
	var file := ObjectsFile.new(EditorInterface.get_edited_scene_root())
	if not file.save(path):
		_tell("Nothing was exported.\n\n" + "\n".join(file.mistakes.slice(0, 20)))
		return
	EditorInterface.save_scene()  # It holds the names.
	_tell("Exported %d objects to %s." % [file.rows.size(), path])


func _tell(text: String) -> void:
	var dialog := AcceptDialog.new()
	dialog.dialog_text = text
	dialog.confirmed.connect(dialog.queue_free)
	dialog.canceled.connect(dialog.queue_free)
	dialog.exclusive = false
	EditorInterface.popup_dialog_centered(dialog)
