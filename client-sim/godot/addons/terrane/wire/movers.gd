## Reads the records of a snapshot's `movers`.

## A group is its cell, counted from the player's, and then each mover's slot and record.
enum { EAST, SOUTH, FIRST_SLOT }

## From a record's lowest bit, which is set off the ground.
const X_SHIFT := 1
const Z_SHIFT := 15
const YAW_SHIFT := 29
const Y_SHIFT := 35
const Y_BITS := 24
const SLOTS_PER_MASK_BYTE := 7
## The seven bits of a mask all differ modulo 11.
const BIT_OF_POWER: Array[int] = [0, 0, 1, 0, 2, 4, 0, 0, 3, 6, 5]


## False if it is malformed.
static func decode(bytes: PackedByteArray, groups: Array[PackedInt64Array]) -> bool:
	var size := bytes.size()
	var padded := bytes.duplicate()
	padded.resize(size + 16)  # So that a whole word can be read anywhere.
	var at := 0
	while at < size:
		var found := PackedInt64Array([(bytes[at] & 15) - 8, (bytes[at] >> 4) - 8])
		groups.append(found)
		var mask_end := at + 1
		while mask_end < size and bytes[mask_end] >= 0x80:
			mask_end += 1
		var bit := 8 * (mask_end + 1)
		for index in mask_end - at:
			var mask := padded[at + 1 + index] & 0x7f
			while mask != 0 and bit < 8 * size:
				var record := padded.decode_s64(bit >> 3) >> (bit & 7) & (1 << Y_SHIFT) - 1
				bit += Y_SHIFT
				if record & 1:
					record |= (padded.decode_u32(bit >> 3) >> (bit & 7) & (1 << Y_BITS) - 1) << Y_SHIFT
					bit += Y_BITS
				found.append(index * SLOTS_PER_MASK_BYTE + BIT_OF_POWER[(mask & -mask) % 11])
				found.append(record)
				mask &= mask - 1
			if mask != 0:
				return false
		at = (bit + 7) / 8
	return at == size
