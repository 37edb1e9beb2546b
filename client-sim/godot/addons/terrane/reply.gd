class_name TerraneReply
extends RefCounted
## What came of an action.

enum Outcome {
	DONE,  ## It is done and stored.
	REFUSED,  ## Nothing changed.
	UNKNOWN,  ## The connection ended first. It may have happened, once.
}

var outcome: Outcome
## What the rule returned, if it is done.
var result: Variant
## Why it is not done, for people.
var reason: String
var ok: bool:
	get:
		return outcome == Outcome.DONE


func _init(how: Outcome, answer: Variant) -> void:
	outcome = how
	if ok:
		result = answer
	else:
		reason = str(answer)
