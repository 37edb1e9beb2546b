## Integer arithmetic that gives the same bits as the server's. Every divisor is above 0.


static func divide_down(dividend: int, divisor: int) -> int:
	return (dividend - posmod(dividend, divisor)) / divisor


static func divide_up(dividend: int, divisor: int) -> int:
	return (dividend + posmod(-dividend, divisor)) / divisor


static func divide_nearest(dividend: int, divisor: int) -> int:
	return divide_down(dividend + divisor / 2, divisor)


## Rounded down. The float is only a first guess.
static func root(square: int) -> int:
	var guess := int(sqrt(square))
	while guess > 0 and guess > square / guess:
		guess -= 1
	while guess + 1 <= square / (guess + 1):
		guess += 1
	return guess


static func dot(a: Vector3i, b: Vector3i) -> int:
	return a.x * b.x + a.y * b.y + a.z * b.z


static func level_dot(a: Vector3i, b: Vector3i) -> int:
	return a.x * b.x + a.z * b.z


static func level_longest(vector: Vector3i) -> int:
	return maxi(absi(vector.x), absi(vector.z))


static func longest(vector: Vector3i) -> int:
	return maxi(level_longest(vector), absi(vector.y))


static func share(vector: Vector3i, part: int, whole: int) -> Vector3i:
	return Vector3i(
		divide_nearest(vector.x * part, whole),
		divide_nearest(vector.y * part, whole),
		divide_nearest(vector.z * part, whole)
	)
