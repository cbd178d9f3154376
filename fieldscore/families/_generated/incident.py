"""Incident notes. The distractors include a guess at the cause, and a service that was checked and found healthy."""

from datetime import datetime, time, timedelta

from fieldscore.families._family import WEEKDAYS, Json, exact, field
from fieldscore.families._generated.writer import Document, Writer, fact, yes_or_no

_SERVICES = ("checkout", "search", "billing-api", "login", "image-store", "mailer", "reports", "mobile-sync")
_CAUSES = (
    "expired certificate", "full disk", "faulty migration", "DNS misconfiguration", "memory leak",
    "exhausted connection pool", "bad feature flag", "power failure",
)  # fmt: skip
_SEVERITIES = ("low", "medium", "high", "critical")
_RULED_OUT = ("Ruled out", "An early theory ({}) proved wrong.")
_SUSPECTED = ("Suspected, unconfirmed", "One unconfirmed guess at the cause: {}.")


def _fields() -> Json:
    return {
        "ticket": field("text", "This incident's ticket number."),
        "severity": field("text", "The severity as it now stands.", choices=list(_SEVERITIES)),
        "started": field("datetime", "When the fault began, in the note's own time, with no time zone."),
        "outage": exact("duration", "How long the fault lasted, in minutes, if it is over.", unit="minutes"),
        "services": field("list[text]", "The services that were affected.", similarity="equal"),
        "status_codes": exact("list[number]", "The HTTP status codes of the errors seen."),
        "cause": field("text", "The confirmed cause, in the note's words. A suspicion is not one."),
        "owner": field("text", "The full name of the person in charge of the follow-up."),
        "users_affected": exact("number", "How many users were affected."),
        "data_lost": field("boolean", "Whether data was lost, if that is known."),
        "review_date": field("date", "The day of the review meeting."),
        "review_time": field("time", "The time of the review meeting."),
    }


def write(writer: Writer) -> Document:
    owner_name, reporter = writer.people(2)
    started = datetime.combine(writer.day(), time(writer.between(1, 17), writer.between(0, 59)))
    written = started.date() + timedelta(days=1)
    ticket, owner = writer.maybe(0.55, writer.code("INC", "OPS")), writer.maybe(0.5, owner_name)
    severity, outage = writer.maybe(0.6, writer.pick(_SEVERITIES)), writer.maybe(0.55, writer.between(2, 48) * 5)
    *services, healthy = writer.some(_SERVICES, 2, 4)
    codes = writer.some((429, 500, 502, 503, 504), 0, 2)
    confirmed, guess = writer.some(_CAUSES, 2, 2)
    cause, users = writer.maybe(0.5, confirmed), writer.maybe(0.4, writer.between(12, 24_000))
    lost, review = writer.maybe(0.4, writer.chance(0.3)), writer.maybe(0.55, written + timedelta(writer.between(2, 6)))
    hour = writer.maybe(0.7 if review else 0, time(writer.between(9, 16), writer.pick((0, 30))))
    day = writer.pick(("yesterday", f"on {writer.date(started.date())}"))
    if outage and writer.chance(0.4):
        ended = f"{writer.clock(started + timedelta(minutes=outage))} {day}"
        length = fact(ended, "Recovered|Fault ended", "Service was back at {}.", "The fault ended at {}.")
    else:
        length = fact(
            outage and writer.minutes(outage), "Duration|Down for", "The fault lasted {}.", "We were down {}."
        )
    meeting = review and writer.pick((writer.date(review), f"this coming {WEEKDAYS[review.weekday()]}"))
    details = [
        fact(ticket, "Ticket|Incident no.", "This incident is tracked as {}.", "The ticket for this is {}."),
        fact(severity, "Severity|Rated", "Severity is {}.", "We rate the severity as {}."),
        fact(f"{writer.clock(started)} {day}", "Fault began|Start", "The fault began at {}.", "Errors started at {}."),
        length or fact(writer.maybe(0.6, "2 hours"), "Fix expected within", "We hope to have a fix within {}."),
        fact(writer.series(services), "Affected|Services hit", "The fault hit {}.", "Requests to {} failed."),
        fact(writer.series([str(code) for code in codes]) if codes else None, "HTTP errors", "Clients got HTTP {}."),
        fact(cause, "Root cause|Confirmed cause", "The cause is confirmed: {}.", "We traced it to the {}."),
        fact(owner, "Follow-up owner|Assigned to", "{} is in charge of the follow-up.", "The follow-up is with {}."),
        fact(users and f"{users:,}", "Users affected|Users hit", "{} users were affected.", "It reached {} users."),
        yes_or_no(
            lost,
            "Data lost|Data loss",
            ("Some records were lost for good.", "We lost data that cannot be restored."),
            ("No data was lost.", "All data is intact."),
        )
        or fact(writer.maybe(0.4, "not known yet"), "Data loss", "Whether any data was lost is {}."),
        fact(
            f"{meeting} at {writer.clock(hour)}" if hour else meeting,
            "Review|Review meeting",
            "The review is set for {}.",
            "Review meeting: {}.",
        ),
        fact(writer.maybe(0.6, guess), *(_RULED_OUT if cause else _SUSPECTED)),
        fact(writer.maybe(0.6, healthy), "Checked and healthy", "We checked {} and it was fine."),
        fact(writer.maybe(0.6, reporter), "Reported by|Spotted by", "{} raised the alarm.", "{} noticed it first."),
        fact(writer.maybe(0.3, writer.code("INC")), "Similar older incident", "It resembles {} from last year."),
        fact(writer.maybe(0.4, f"{writer.between(30, 90)},000"), "Registered users", "We have {} users in all."),
    ]
    heading = writer.pick(("Incident note, written {}", "Handover for the next shift\nDate: {}", "[{}] Status update"))
    values = {
        "ticket": ticket,
        "severity": severity,
        "started": started.isoformat(),
        "outage": outage,
        "services": services,
        "status_codes": codes,
        "cause": cause,
        "owner": owner,
        "users_affected": users,
        "data_lost": lost,
        "review_date": review and review.isoformat(),
        "review_time": hour and hour.isoformat("minutes"),
    }
    # "This coming Friday" can only be worked out by someone who knows the note's own weekday.
    dated = writer.date(written)
    dated = dated if dated.startswith(WEEKDAYS[written.weekday()][:3]) else f"{WEEKDAYS[written.weekday()]}, {dated}"
    computed = () if length and length.value.startswith(f"{outage} min") else ("outage",)
    return Document(f"{heading.format(dated)}\n\n{writer.lay_out(details)}", writer.layout, _fields(), values, computed)
