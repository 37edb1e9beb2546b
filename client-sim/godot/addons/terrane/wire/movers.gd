## Reads the records of a snapshot's `movers`.

## The numbers that [method decode] gives for each mover. The cell counts from the player's.
enum { EAST, SOUTH, SLOT, RECORD, FIELDS }

## From a record's lowest bit, which is set off the ground.
const X_SHIFT := 1
const Z_SHIFT := 15
const YAW_SHIFT := 29
const Y_SHIFT := 35
const Y_BITS := 24
const SLOTS_PER_MASK_BYTE := 7


## False if it is malformed.
static func decode(bytes: PackedByteArray, found: PackedInt64Array) -> bool:
	var size := bytes.size()
	var padded := bytes.duplicate()
	padded.resize(size + 16)  # So that a whole word can be read anywhere.
	var at := 0
	while at < size:
		var cell := bytes[at]
		var mask_end := at + 1
		while mask_end < size and bytes[mask_end] >= 0x80:
			mask_end += 1
		var bit := 8 * (mask_end + 1)
		for index in mask_end - at:
			var mask := padded[at + 1 + index] & 0x7f
			var slot := index * SLOTS_PER_MASK_BYTE
			while mask != 0 and bit < 8 * size:
				if mask & 1:
					var record := padded.decode_s64(bit >> 3) >> (bit & 7) & (1 << Y_SHIFT) - 1
					bit += Y_SHIFT
					if record & 1:
						record |= (padded.decode_u32(bit >> 3) >> (bit & 7) & (1 << Y_BITS) - 1) << Y_SHIFT
						bit += Y_BITS
					found.append((cell & 15) - 8)
					found.append((cell >> 4) - 8)
					found.append(slot)
					found.append(record)
				mask >>= 1
				slot += 1
			if mask != 0:
				return false
		at = (bit + 7) / 8
	return at == size
