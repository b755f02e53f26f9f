"""Calendar arithmetic, as policies mean it."""

from datetime import datetime, timedelta


def elapsed(start: datetime, end: datetime, unit: str) -> int:
    """Whole minutes, days or years. A month counts once it has begun, as in "within six months"."""
    if unit == "month":
        return 12 * (end.year - start.year) + end.month - start.month + (end.day > start.day)
    if unit == "year":
        return end.year - start.year - ((end.month, end.day) < (start.month, start.day))
    return (end - start) // timedelta(**{f"{unit}s": 1})


def months_before(day: datetime, months: int) -> datetime:
    """The same day of an earlier month. It must be the 28th at the latest, which every month has."""
    year, month = divmod(12 * day.year + day.month - 1 - months, 12)
    return day.replace(year=year, month=month + 1)
