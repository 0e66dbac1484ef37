"""Jobs: functions that run on worker threads, in an order that rules out races."""

from course.jobs.handle import Handle, SafetyError, combine
from course.jobs.safety import Write
from course.jobs.scheduler import Record, Scheduler

__all__ = ["Handle", "Record", "SafetyError", "Scheduler", "Write", "combine"]
