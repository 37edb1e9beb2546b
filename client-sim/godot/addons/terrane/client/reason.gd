## Why a connection ends. The numbers below 128 are the server's refusals as they travel.

enum {
	NONE,
	VERSION,
	FULL,
	REPLACED,
	MALFORMED,
	BAD_NAME,
	STOPPING,
	SLOW,
	ERROR,
	TOKEN,
	BANNED,
	KICKED,
	FLOODING,
	TAMPERED,
	UNAVAILABLE,
	LAST_REFUSAL = 127,
	UNREACHABLE,
	LOST,
	BAD_SERVER,
}

## Those after which it is worth trying again.
const PASSING: Array[int] = [FULL, STOPPING, SLOW, TAMPERED, UNAVAILABLE, UNREACHABLE, LOST]
## For the ends that come with no text from the server.
const TEXTS: Dictionary[int, String] = {
	NONE: "",
	TOKEN: "the token is wrong, expired or used",
	TAMPERED: "a message was changed on its way",
	UNREACHABLE: "nothing answered at that address",
	LOST: "the connection was lost",
	BAD_SERVER: "the server broke the protocol",
}


static func text(reason: int) -> String:
	return TEXTS.get(reason, "the server refused, with code %d" % reason)
