## The client's three clocks: the server's ticks as smoothly as they can be followed, its own inputs, and world time.

const TICK_US := 50_000
## How far behind the snapshots near movers are drawn.
const DELAY_TICKS := 2
const SMOOTHING_TICKS := 8
const SETTLING_US := 1_000_000
const SLEW_DIVISOR := 10
const JUMP_US := 10 * TICK_US
const MAX_INPUTS_DUE := 5

## The newest that a message has carried.
var tick := 0
var server_us := 0
var input_us := TICK_US / 2
var inputs_due := 0
## As in a `clock` message: a tick, the world time then, and the step for each tick.
var clock := PackedInt64Array([0, 0, 0])

var _error_us := 0


func start(at_tick: int) -> void:
	tick = at_tick
	server_us = tick * TICK_US
	_error_us = 0


## The server applies one input a tick, so a queue there shrinks only if fewer are sent.
func advance(elapsed_us: int, inputs_are_waiting: bool) -> void:
	var most_us := elapsed_us / SLEW_DIVISOR
	var slew_us := clampi(_error_us * mini(elapsed_us, SETTLING_US) / SETTLING_US, -most_us, most_us)
	_error_us -= slew_us
	server_us += elapsed_us + slew_us
	var ticks_before := input_us / TICK_US
	input_us += elapsed_us + slew_us - (most_us if inputs_are_waiting else 0)
	inputs_due = mini(input_us / TICK_US - ticks_before, MAX_INPUTS_DUE)


func observe(newest_tick: int) -> void:
	if newest_tick <= tick:
		return
	tick = newest_tick
	var error_us := tick * TICK_US - server_us
	if absi(error_us) > JUMP_US:
		start(tick)
	else:
		_error_us += (error_us - _error_us) / SMOOTHING_TICKS


## Returns when that input fell due.
func take_input() -> int:
	inputs_due -= 1
	return (input_us / TICK_US - inputs_due) * TICK_US


## The moment at which near movers are drawn, in 256ths of a tick.
func view_time() -> int:
	return maxi(server_us - DELAY_TICKS * TICK_US, 0) * 256 / TICK_US


func world_time_us() -> int:
	return clock[1] + maxi(tick - clock[0], 0) * clock[2]
