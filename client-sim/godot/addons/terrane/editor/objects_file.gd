@tool
## A scene's placed nodes as the rows of a world's objects file.
##
## What players do to an object follows its name. So a node is given its name once, as metadata, and keeps it when it
## is renamed or moved.

const Pack := preload("../wire/pack.gd")

const KIND := &"terrane_kind"
const PROPS := &"terrane_props"
const ON_GROUND := &"terrane_on_ground"
const ORIGIN := &"terrane_origin"
const NAME := &"terrane_name"
## Where the node was at the last export, which tells it from a duplicate that has copied its name.
const PATH := &"terrane_path"
const MAX_NAME_BYTES := 128
const TOLERANCE := 0.001

var rows: Array[Dictionary]
var mistakes: PackedStringArray

var _root: Node
var _kind_of_scene: Dictionary[String, String]
var _names: Dictionary[Node, String]


func _init(root: Node) -> void:
	_root = root
	var nodes := root.find_children("*", "", true, false)
	for node in nodes:
		if node is TerraneClient:
			for kind: StringName in node.scenes:
				if node.scenes[kind] != null:
					_kind_of_scene[node.scenes[kind].resource_path] = kind
	var placed := nodes.filter(func(node: Node) -> bool: return node is Node3D and not _kind_of(node).is_empty())
	_give_names(placed.map(_saved_ancestor))
	for node: Node3D in placed:
		rows.append(_row_of(node))
	rows.sort_custom(func(a: Dictionary, b: Dictionary) -> bool: return a.name < b.name)
	if root.get_meta(ORIGIN, Vector3i.ZERO) is not Vector3i:
		_note(root, "%s must be a Vector3i of metres" % ORIGIN)
	if rows.is_empty():
		_note(root, "no node is an instance of a TerraneClient's scenes, or has the metadata %s" % KIND)


## Writes the file, and the names into the nodes. False, with both left as they were, if there are mistakes.
func save(path: String) -> bool:
	if not mistakes.is_empty():
		return false
	var lines := rows.map(func(row: Dictionary) -> String: return JSON.stringify(row, "", false, true) + "\n")
	var file := FileAccess.open(path + ".new", FileAccess.WRITE)
	var is_written := file != null and file.store_string("".join(lines))
	file = null
	if not is_written or DirAccess.rename_absolute(path + ".new", path) != OK:
		mistakes.append("%s cannot be written" % path)
		return false
	for node in _names:
		node.set_meta(NAME, _names[node])
		node.set_meta(PATH, str(_root.get_path_to(node)))
	return true


func _note(node: Node, mistake: String) -> void:
	mistakes.append("%s: %s" % [node.name if node == _root else _root.get_path_to(node), mistake])


func _kind_of(node: Node) -> String:
	return str(node.get_meta(KIND, _kind_of_scene.get(node.scene_file_path, "")))


## The scene cannot keep metadata on a node inside an instance, so that one is named after the instance.
func _saved_ancestor(node: Node) -> Node:
	return node if node.owner == _root or node.get_parent() == _root else _saved_ancestor(node.get_parent())


func _give_names(nodes: Array) -> void:
	var holders: Dictionary[String, Node] = {}
	for node: Node in nodes:
		var claimed := str(node.get_meta(NAME, ""))
		if not holders.has(claimed) or node.get_meta(PATH, "") == str(_root.get_path_to(node)):
			holders[claimed] = node
	holders.erase("")
	for claimed in holders:
		_names[holders[claimed]] = claimed
	for node: Node in nodes:
		if not _names.has(node):  # The random part keeps a new node from taking over a deleted one's past.
			var random := Crypto.new().generate_random_bytes(4).hex_encode()
			_names[node] = "%s-%s" % [node.name.to_kebab_case().left(24), random]


func _row_of(node: Node3D) -> Dictionary:
	var holder := _saved_ancestor(node)
	var name := _names[holder] if holder == node else "%s/%s" % [_names[holder], holder.get_path_to(node)]
	if name.to_utf8_buffer().size() > MAX_NAME_BYTES or name.is_valid_int():
		_note(node, "the name '%s' is only digits, or longer than %d bytes" % [name, MAX_NAME_BYTES])
	var at := node.global_transform
	var scale := at.basis.get_scale()
	if (scale - Vector3.ONE * scale.x).length() > TOLERANCE or scale.x < 1.0 / 16 or scale.x > 16:
		_note(node, "its scale must be the same on every axis, from 1/16 to 16")
	elif at.basis.y.normalized().distance_to(Vector3.UP) > TOLERANCE:
		_note(node, "it is tilted, and a placed object only turns about y")
	var origin: Vector3i = _root.get_meta(ORIGIN) if _root.get_meta(ORIGIN, 0) is Vector3i else Vector3i.ZERO
	var row := {"name": name, "kind": _kind_of(node), "x": _tidy(origin.x + at.origin.x)}
	row.y = _tidy(origin.y + at.origin.y)
	if node.get_meta(ON_GROUND, false):
		row.y = "ground"
	row.z = _tidy(origin.z + at.origin.z)
	row.yaw = _tidy(rad_to_deg(atan2(at.basis.z.x, at.basis.z.z)))
	row.scale = _tidy(scale.x)
	if node.has_meta(PROPS):
		row.props = node.get_meta(PROPS)
		if row.props is not Dictionary or not Pack.is_value(row.props):
			_note(node, "%s must be a Dictionary of bool, int, float, String, Array and Dictionary" % PROPS)
	return row


## Without the digits that a 32-bit float only seems to have.
static func _tidy(number: float) -> float:
	return roundf(number * 10000) / 10000 + 0.0
