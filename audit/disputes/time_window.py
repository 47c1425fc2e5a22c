"""A time that comes round again, such as Tuesdays, or each evening from 18:00 to 02:00."""

from datetime import time

from msgspec import Struct

from housebook.audit.log.times import Calendar

WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")


class TimeWindow(Struct, frozen=True, kw_only=True):
    """Hours that run past the end of a gaming day belong to the day on which they began."""

    weekday: int | None = None  # of the gaming day, with Monday as 0
    start: time | None = None  # on the operator's clock. None is the start of the gaming day
    end: time | None = None  # not included. None is the end of the gaming day

    def holds(self, calendar: Calendar, time_stamp: str) -> bool:
        def in_day(clock: time) -> tuple[bool, time]:
            return clock < calendar.day_starts, clock

        now, start = in_day(calendar.local(time_stamp).time()), in_day(self.start or calendar.day_starts)
        end = in_day(self.end or calendar.day_starts)
        if not (start <= now < end if start < end else now >= start or now < end):
            return False
        began = (calendar.gaming_day(time_stamp).weekday() - (now < start)) % 7
        return self.weekday in (None, began)
