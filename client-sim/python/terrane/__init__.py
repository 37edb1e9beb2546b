"""A client of Terrane world servers, for tools and test bots. Lengths are in metres and angles in degrees."""

from .actions import Request
from .client import Client, Event
from .errors import Closed, Error, Reason, Refused, UnknownOutcome
from .objects import Object, Position
from .wire import Value

__all__ = [
    "Client", "Closed", "Error", "Event", "Object", "Position", "Reason", "Refused", "Request", "UnknownOutcome",
    "Value",
]
