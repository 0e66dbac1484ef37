"""Any world's tables as chunks, live or still."""

from course.views.inspector.view import Inspector, world_picture

__all__ = ["Inspector", "world_picture"]
