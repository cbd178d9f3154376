"""Hotel bookings. The distractors include the desk's closing time, and an arrival date that was changed."""

from datetime import datetime, time, timedelta

from fieldscore.families._family import Json, exact, field
from fieldscore.families._generated.writer import Document, Writer, fact, yes_or_no

_ROOMS = ("single", "double", "twin", "suite")
_EXTRAS = ("parking", "airport transfer", "cot", "bicycle hire", "spa pass", "packed lunch")
_COUNTS = ("one", "two", "three", "four", "five", "six")


def _fields() -> Json:
    return {
        "reference": field("text", "The booking's reference."),
        "guest": field("text", "The full name of the guest who will stay."),
        "check_in": field("date", "The day of arrival, as now booked."),
        "arrival_time": field("time", "The time at which the guest expects to arrive."),
        "stay": exact("duration", "The length of the stay in days, one for each night.", unit="days"),
        "adults": exact("number", "How many adults will stay."),
        "room": field("text", "The kind of room booked.", choices=list(_ROOMS)),
        "breakfast": field("boolean", "Whether breakfast is included in the price, if the text says."),
        "extras": field(
            "list[text]", "The extras that were booked, as named. Not those only on offer.", similarity="equal"
        ),
        "deposit": field("number", "The deposit paid, without the currency.", decimals=2),
        "free_cancellation_until": field("datetime", "The last moment to cancel without charge, in local time."),
    }


def write(writer: Writer) -> Document:
    guest, clerk = writer.people(2)
    hotel = f"{writer.places(1)[0]} {writer.pick(('Hotel', 'Inn', 'Lodge', 'Guest House'))}"
    reference, start, nights = writer.maybe(0.6, writer.code("BK", "RES", "H")), writer.day(), writer.between(2, 9)
    arrival = writer.maybe(0.4, time(writer.between(13, 21), writer.pick((0, 15, 30, 45))))
    adults, room = writer.maybe(0.6, writer.between(1, 2)), writer.maybe(0.55, writer.pick(_ROOMS))
    adults = adults and {"single": 1, "suite": adults + 2}.get(room or "", adults)
    *extras, offered = writer.some(_EXTRAS, 1, 4)
    breakfast, deposit = writer.maybe(0.45, writer.chance(0.5)), writer.maybe(0.4, writer.between(60, 300) / 2)
    limit = datetime.combine(start - timedelta(days=writer.between(1, 7)), time(writer.pick((10, 14, 18))))
    cancel, sign = writer.maybe(0.4, limit), writer.pick(("€", "£", "$", "CHF "))
    if is_stated := writer.chance(0.5):
        length = fact(
            f"{nights} nights", "Stay|Length of stay", "The stay is for {}.", "We are holding the room for {}."
        )
    else:
        end = writer.date(start + timedelta(days=nights))
        length = fact(end, "Check-out|Departure", "Check-out is on {}.", "The day of departure is {}.")
    first_asked = writer.maybe(0.25, writer.date(start + timedelta(days=writer.between(10, 30))))
    made = writer.maybe(0.5, writer.date(start - timedelta(days=writer.between(10, 60))))
    details = [
        fact(reference, "Reference|Booking no.|Confirmation", "The booking reference is {}.", "Please quote {} to us."),
        fact(guest, "Guest|Lead guest", "The room is for {}.", "We look forward to welcoming {}."),
        fact(writer.date(start), "Check-in|Arrival date", "Check-in is on {}.", "The stay begins on {}."),
        length,
        fact(arrival and writer.clock(arrival), "Expected at|Guest ETA", "The guest expects to arrive at {}."),
        fact(
            adults and writer.pick((str(adults), _COUNTS[adults - 1])),
            "Adults|No. of adults",
            "The number of adults is {}.",
            "Adults staying: {}.",
        ),
        fact(room, "Room|Room type", "We have reserved a {} for the stay.", "The room booked is a {}."),
        yes_or_no(
            breakfast,
            "Breakfast included|Rate includes breakfast",
            ("Breakfast is included.", "The rate covers breakfast."),
            ("Breakfast is not included.", "Breakfast costs extra."),
        ),
        fact(writer.series(extras) if extras else None, "Extras booked|Added", "Also booked: {}.", "We have added {}."),
        fact(deposit and f"{sign}{deposit:.2f}", "Deposit paid|Deposit received", "We have received a deposit of {}."),
        fact(
            cancel and f"{writer.clock(cancel)} on {writer.date(cancel.date())}",
            "Free cancellation until|Cancel free by",
            "Cancellation is free until {}.",
            "After {} there is a charge for cancelling.",
        ),
        fact(first_asked, "Old arrival date (changed)", "The arrival first booked, {}, no longer applies."),
        fact(made, "Booked on|Booking made", "The booking was made on {}."),
        fact(writer.maybe(0.6, writer.clock(time(writer.pick((22, 23))))), "Desk closes", "Reception closes at {}."),
        fact(writer.maybe(0.5, offered), "Available on request", "Ask at the desk if you would like to add {}."),
        fact(writer.maybe(0.6, f"{sign}{writer.between(80, 260)}.00"), "Nightly rate", "The rate is {} a night."),
        fact(writer.maybe(0.5, clerk), "Taken by|Agent", "The booking was taken by {}.", "For changes, ask for {}."),
    ]
    heading = writer.pick((f"{hotel}\nBooking confirmation", f"Subject: Your stay at {hotel}", f"RESERVATION, {hotel}"))
    values = {
        "reference": reference,
        "guest": guest,
        "check_in": start.isoformat(),
        "arrival_time": arrival and arrival.isoformat("minutes"),
        "stay": nights,
        "adults": adults,
        "room": room,
        "breakfast": breakfast,
        "extras": extras,
        "deposit": deposit,
        "free_cancellation_until": cancel and cancel.isoformat(),
    }
    return Document(
        f"{heading}\n\n{writer.lay_out(details)}", writer.layout, _fields(), values, () if is_stated else ("stay",)
    )
