## Makes one low-polygon mesh with vertex colours out of simple solids, so that the demo needs no art.

var _tool := SurfaceTool.new()


func _init() -> void:
	_tool.begin(Mesh.PRIMITIVE_TRIANGLES)


func box(from: Vector3, to: Vector3, colour: Color) -> void:
	var solid := BoxMesh.new()
	solid.size = (to - from).abs()
	add(solid, Transform3D(Basis.IDENTITY, (from + to) / 2), colour)


## Upright on [param base], from one radius to the other.
func cone(base: Vector3, height: float, radii: Vector2, sides: int, colour: Color) -> void:
	var solid := CylinderMesh.new()
	solid.bottom_radius = radii.x
	solid.top_radius = radii.y
	solid.height = height
	solid.radial_segments = sides
	solid.rings = 0
	add(solid, Transform3D(Basis.IDENTITY, base + Vector3.UP * height / 2), colour)


func lump(middle: Vector3, size: Vector3, colour: Color) -> void:
	var solid := SphereMesh.new()
	solid.radial_segments = 7
	solid.rings = 3
	add(solid, Transform3D(Basis.from_scale(size), middle), colour)


## Its ridge runs along z, at [param ridge] of the way from -x to +x.
func prism(place: Transform3D, size: Vector3, colour: Color, ridge: float = 0.5) -> void:
	var solid := PrismMesh.new()
	solid.size = size
	solid.left_to_right = ridge
	add(solid, place.translated_local(Vector3.UP * size.y / 2), colour)


func add(solid: PrimitiveMesh, place: Transform3D, colour: Color) -> void:
	var arrays := solid.get_mesh_arrays()
	var corners: PackedVector3Array = place * (arrays[Mesh.ARRAY_VERTEX] as PackedVector3Array)
	var indices: PackedInt32Array = arrays[Mesh.ARRAY_INDEX]
	for first in range(0, indices.size(), 3):
		triangle(corners[indices[first]], corners[indices[first + 1]], corners[indices[first + 2]], colour)


## Clockwise seen from outside.
func triangle(a: Vector3, b: Vector3, c: Vector3, colour: Color) -> void:
	var normal := (c - a).cross(b - a)
	if normal.length_squared() > 1e-12:
		_tool.set_color(colour)
		_tool.set_normal(normal.normalized())
		for corner: Vector3 in [a, b, c]:
			_tool.add_vertex(corner)


func finish() -> ArrayMesh:
	_tool.index()
	_tool.set_material(preload("res://addons/terrane/scene/land.tres"))
	return _tool.commit()
