## Indexed triangles with normals and sRGB colours. They wind clockwise seen from outside, as Godot wants.

var positions: PackedVector3Array
var normals: PackedVector3Array
var colours: PackedColorArray
var indices: PackedInt32Array

var _mesh: ArrayMesh


func add_vertex(position: Vector3, normal: Vector3, colour: Color) -> void:
	positions.append(position)
	normals.append(normal)
	colours.append(colour)


## Null if there are no triangles. The first call moves them into the mesh.
func to_mesh() -> ArrayMesh:
	if not indices.is_empty():
		var arrays := []
		arrays.resize(Mesh.ARRAY_MAX)
		arrays[Mesh.ARRAY_VERTEX] = positions
		arrays[Mesh.ARRAY_NORMAL] = normals
		arrays[Mesh.ARRAY_COLOR] = colours
		arrays[Mesh.ARRAY_INDEX] = indices
		_mesh = ArrayMesh.new()
		_mesh.add_surface_from_arrays(Mesh.PRIMITIVE_TRIANGLES, arrays)
		positions = []
		normals = []
		colours = []
		indices = []
	return _mesh
