"""What can go wrong, apart from ValueError for a bad argument and TimeoutError for a wait."""

from enum import IntEnum


class Reason(IntEnum):
    """Why a connection ended. The positive ones are the server's codes of refusal."""

    LEFT = -4
    BAD_SERVER = -3
    UNREACHABLE = -2
    LOST = -1
    UNKNOWN = 0
    VERSION = 1
    FULL = 2
    REPLACED = 3
    MALFORMED = 4
    BAD_NAME = 5
    STOPPING = 6
    SLOW = 7
    ERROR = 8
    TOKEN = 9
    BANNED = 10
    KICKED = 11
    FLOODING = 12
    TAMPERED = 13
    UNAVAILABLE = 14

    @classmethod
    def of_code(cls, code: int) -> "Reason":
        return next((reason for reason in cls if reason == code > 0), cls.UNKNOWN)


class Error(Exception):
    """The base of this package's errors."""


class Closed(Error):
    """The client has stopped for good."""

    def __init__(self, reason: Reason, text: str) -> None:
        super().__init__(reason, text)
        self.reason = reason
        self.text = text

    def __str__(self) -> str:
        return f"{self.text} ({self.reason.name})"


class Refused(Error):
    """The rules refused an action, and nothing changed. The text is their reason."""


class UnknownOutcome(Error):
    """An action may or may not have happened: the login ended before its reply."""
