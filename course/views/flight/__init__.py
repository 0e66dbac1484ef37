"""A flight through the endless world."""

from course.views.flight.view import FlightView

__all__ = ["FlightView"]
