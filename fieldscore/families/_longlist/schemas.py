"""The columns of each kind of document, with options that match values as LongListBench does."""

import copy
from typing import Any

from fieldscore.families._family import Json, exact, field, with_fields
from fieldscore.families._longlist.places import PLACES


def _text(description: str, kind: str = "text", **options: Any) -> Json:
    """A text column that forgives only letter case. Only a blank is null there, since "None" is a value."""
    return field(kind, description, similarity="exact", ignore=["case"], null_words=[], **options)


def _place(description: str) -> Json:
    return _text(f"{description}, by its name or its two-letter code", aliases=PLACES)


def _each(kind: str, **descriptions: str) -> Json:
    """Columns of one type that need no options of their own."""
    if kind == "text":
        return {name: _text(description) for name, description in descriptions.items()}
    declare = exact if kind == "number" else field
    return {name: declare(kind, description) for name, description in descriptions.items()}


_DRIVER = {
    "name": _text("The driver's name"),
    "state_licensed": _place("The state that issued the licence"),
    "date_of_birth": field("date", "The date of birth"),
}
_FUEL_TAX = {
    "jurisdiction": _place("The state or province"),
    "fuel_type": _text("The fuel's code, such as DI for diesel", replace={r"^diesel$|^.*\(DI\)$": "DI"}),
    **_each(
        "number",
        total_miles="Total miles",
        taxable_miles="Taxable miles",
        taxable_gallons="Taxable gallons",
        tax_rate="The tax rate",
        tax_due_refund="Tax due, negative for a refund",
        surtax_due="Surtax due",
        interest_due="Interest due",
        total_due_refund="The total due, negative for a refund",
    ),
}
_AMOUNTS = _each(
    "number",
    reserve="The amount reserved, or 0",
    paid="The amount paid, or 0",
    recovered="The amount recovered, or 0",
    total_incurred="Reserve plus paid, less recovered",
)
_COSTS = {"bi": "Bodily injury", "pd": "Property damage", "lae": "Loss adjustment expense", "ded": "Deductible"}
_INCIDENT = {
    **_each(
        "text",
        incident_number="The incident's number, with its #",
        reference_number="The reference number",
        company_name="The trucking company",
        division="The company's division, or General",
        coverage_type="Liability, Physical Damage, Inland Marine or Cargo",
        status="Open or Closed",
        policy_number="The policy's number",
        cause_code="The code of the cause",
        handler="The desk or unit that handles the claim",
        agency="The agency on the policy",
        insured="The named insured",
        driver_name="The driver, as 'Last, First'",
        adjuster_notes="The adjuster's notes, word for word",
    ),
    "description": _text("What the cause code stands for, word for word", strip=r"\.+$"),
    "unit_number": _text("The vehicle's unit number", replace={r"^.*?(\d{5,})$": r"\1"}),
    "policy_state": _place("The policy's state"),
    "loss_state": _place("The state where the loss occurred"),
    **_each("date", date_of_loss="The date of the loss", date_reported="The date it was reported"),
    "claimants": _text("The claimants as printed, a person as 'Last, First'", "list[text]"),
    **{name: with_fields("record", description, _AMOUNTS) for name, description in _COSTS.items()},
}
_LINES_OF_BUSINESS = {
    "BOP": ["BPP", "Businessowners", "Businessowners Policy", "Business Owners Policy"],
    "CGL": ["Commercial General Liability", "General Liability"],
    "WC": ["Workers Compensation", "Workers Compensation and Employers Liability"],
}
_ON_EVERY_POLICY_ROW = {
    "record_type": _text("The kind of row"),
    "lob": _text("The line of business: BOP, CGL or WC", aliases=_LINES_OF_BUSINESS),
    "policy_number": _text("The policy's number"),
    "named_insured": _text("The named insured"),
    "policy_period": _text(
        "The policy's first and last dates, as MM/DD/YYYY - MM/DD/YYYY",
        replace={
            r"(\d{4})-(\d\d)-(\d\d)": r"\2/\3/\1",
            r"^.*?(\d\d/\d\d/\d{4}).*?(\d\d/\d\d/\d{4}).*$": r"\1 until \2",
        },
    ),
}
_POLICY = {
    **_each(
        "text",
        building_number="The building's number, as printed",
        business_income_basis="The basis of business income cover",
        class_code="The classification's code",
        classification="The classification's name",
        clause_text="The provision's paragraph, word for word",
        clause_title="The provision's heading",
        clause_type="condition, limitation or exclusion",
        coinsurance="The coinsurance, as printed",
        coverage="The coverage's name",
        coverage_part="The coverage part's name",
        edition_date="The form's edition, as printed, such as 01 24",
        exclusion_name="The exclusion's name",
        exposure_basis="What the exposure measures",
        form_number="The form's number, without its edition",
        form_title="The form's title",
        governing_class="Whether this is the governing class: Yes or No",
        limit_type="The kind of limit",
        location_number="The location's number, as printed",
        materiality="How material the endorsement is said to be",
        premises_address="The address of the premises",
        premium_basis="The basis or coverage that the premium is charged on",
        schedule_credit_debit="The schedule credit or debit, as printed, with its %",
        schedule_source="Where the forms schedule says that the form is found",
        territory="The territory's code, as printed",
        valuation="The basis of valuation",
    ),
    **_each(
        "number",
        annual_payroll="The annual payroll",
        deductible="The deductible",
        estimated_premium="The estimated premium",
        experience_mod="The experience modification factor",
        exposure="The amount of exposure",
        limit="The limit of insurance",
        manual_rate="The manual rate",
        premium="The premium",
        products_completed_ops_rate="The rate for products and completed operations",
        rate="The rate",
    ),
    "clause_scope": _text(
        "What the provision applies to, such as a location and class, up to any semicolon",
        strip=r";.*|\bapplies within\b",
    ),
    "endorsement_effective_date": field("date", "The date on which the endorsement takes effect"),
    "state": _place("The state"),
}
_FORM = "form_number form_title edition_date"


def _policy(
    item: str,
    columns: str,
    *,
    location: str,
    terms: str,
    premium: str,
    form: str = "",
    endorsement: str = "",
    clause: str = "",
) -> tuple[str, Json]:
    """The description and columns of a policy's six kinds of row. Endorsements and provisions share `terms`."""
    kinds = {
        item: f"{columns} class_code classification location_number {_FORM}",
        "policy_location_item": f"location_number class_code classification {location}",
        "policy_form_item": f"{_FORM} schedule_source {form}",
        "policy_endorsement_item": f"endorsement_effective_date {_FORM} {terms} {endorsement}",
        "policy_premium_item": f"premium premium_basis class_code location_number {premium}",
        "policy_clause_item": f"clause_title clause_type clause_scope clause_text {_FORM} {terms} {clause}",
    }
    description = (
        "Every scheduled item, location, form, endorsement, premium line and material provision of the policy, with "
        f"details joined from its other pages. Each row has {', '.join(_ON_EVERY_POLICY_ROW)}. The others depend "
        "on its record_type, and the rest are null. "
    ) + " ".join(f"{kind}: {', '.join(names.split())}." for kind, names in kinds.items())
    return description, _ON_EVERY_POLICY_ROW | {name: _POLICY[name] for name in " ".join(kinds.values()).split()}


_TEMPLATES: dict[str, tuple[str, Json]] = {
    "claim_crosspage_multihop": (
        "Every incident in the claim schedule, with its policy, driver, cause, claimants and amounts joined from the "
        "other sections. Leave out archived and superseded entries.",
        _INCIDENT,
    ),
    "driver_mvr_request_and_roster": (
        "Every driver on the roster, with details from the driver's own record if the packet has one.",
        _DRIVER
        | _each("date", date_hired="The date of hire", mvr_run_date="The date on which the record was run")
        | _each("number", years_experienced="Years of experience")
        | _each(
            "text",
            license_number="The licence number, as the roster prints it",
            license_class="The licence's class",
            accidents_last_5_years="Accidents, as the driver's record prints them, even 0. Null without a record",
            mvr_violations="Violations, as the driver's record prints them, even None. Null without a record",
        ),
    ),
    "driver_schedule_spreadsheet_export": (
        "Every driver in the schedule.",
        _DRIVER | _each("text", driver_license_number="The licence number"),
    ),
    "ifta_mileage_by_vehicle": (
        "Each vehicle's miles in each state. Leave out totals.",
        {"vehicle": _text("The vehicle's unit number", strip=r"^unit\s+"), "state": _place("The state or province")}
        | _each(
            "number",
            identified_miles="Identified miles",
            unidentified_miles="Unidentified miles",
            total_miles="Total miles",
        ),
    ),
    "ifta_multisection_return_packet": (
        "Each jurisdiction of each return, joining its header, Schedule A and tax details. Leave out totals.",
        _each("text", return_id="The return's id", quarter="The quarter, Q1 to Q4", filing_type="Original or Amended")
        | _FUEL_TAX
        | _each(
            "number",
            filing_year="The return's year",
            tax_paid_gallons="Tax-paid gallons",
            net_gallons="Net taxable gallons, negative for a credit",
        ),
    ),
    "ifta_return_schedule_details": (
        "Every jurisdiction's row of each return, surcharge and Non-IFTA rows included, and each Return Totals row, "
        "which has no jurisdiction.",
        {
            "schedule": _text(
                "The schedule's name, such as Quarterly Return 3. For its totals: Return Totals (Quarterly Return 3)",
                replace={r"\bquarter return\b": "Quarterly Return"},
            ),
            "jurisdiction": _place("The state or province"),
            "surcharge": _text("The surcharge flag, Y or N"),
        }
        | _each(
            "number",
            distance_miles="Distance",
            taxable_distance_miles="Taxable distance",
            taxable_volume="Taxable volume",
            tax_paid_volume="Tax-paid volume",
            net_taxable_volume="Net volume, negative for a credit",
            tax_rate="The tax rate",
            tax_due_credit="Tax due, negative for a credit",
            interest_due="Interest",
            total_due="The total due, negative for a credit",
        ),
    ),
    "ifta_tax_return_inquiry_detail": (
        "The Account No. under Tax Return Information, and every line of the jurisdiction schedules.",
        {
            "section": _text("The section's heading, such as Schedule B - Return 01"),
            "field": _text(
                "The value's label. In a schedule, the jurisdiction's code and the label: KS taxable distance"
            ),
            "value": _text("The value as printed, with its unit", read_as=["date", "number"]),
            "page": exact("number", "The page's number"),
        },
    ),
    "ifta_tax_return_summary": (
        "Every jurisdiction's row of each return. Leave out totals.",
        _FUEL_TAX
        | _each(
            "number",
            gallons_purchased="Gallons purchased",
            net_taxable_gallons="Net taxable gallons, negative for a credit",
        ),
    ),
    "loss_run_external": (
        "Every claim in the loss run. Leave out totals, and policies without claims.",
        _each(
            "text",
            policy_number="The policy's number",
            claim_reported="The mark under Claim Rptd",
            claim_number="The claim's number",
            claimant="The claimant",
            claim_status="The claim's status",
            adjuster="The adjuster",
            description="The initial claim description, word for word, without its label, driver or continuation",
            driver="The driver, if one is named",
        )
        | _each(
            "date",
            effective_date="The policy's effective date",
            date_reported="The date the claim was reported",
            date_of_loss="The date of the loss",
            date_closed="The date the claim was closed",
        )
        | _each("number", claim_reserves="The reserve", claim_paid="The amount paid", claim_recovered="The recovery"),
    ),
    "policy_multihop_bop": _policy(
        "bop_coverage_item",
        "coverage building_number premises_address limit deductible valuation coinsurance "
        "business_income_basis premium",
        location="building_number premises_address",
        terms="coverage location_number building_number limit deductible",
        premium="coverage building_number limit",
    ),
    "policy_multihop_cgl": _policy(
        "cgl_exposure_item",
        "coverage_part limit_type limit territory exposure_basis exposure rate premium products_completed_ops_rate "
        "exclusion_name endorsement_effective_date",
        location="territory exposure_basis",
        terms="class_code classification location_number exclusion_name limit_type limit",
        premium="exposure rate products_completed_ops_rate",
        form="exclusion_name",
        endorsement="materiality",
        clause="territory",
    ),
    "policy_multihop_wc": _policy(
        "wc_class_code_item",
        "state annual_payroll manual_rate estimated_premium experience_mod schedule_credit_debit governing_class "
        "premium_basis endorsement_effective_date",
        location="state governing_class",
        terms="state class_code classification annual_payroll estimated_premium",
        premium="state annual_payroll manual_rate experience_mod schedule_credit_debit",
        endorsement="materiality",
    ),
    "vehicle_schedule_spreadsheet_export": (
        "Every vehicle in the schedule.",
        _each(
            "text",
            veh_number="The vehicle's number",
            company_vehicle_number="The company's unit number",
            plate_number="The plate number",
            make="The make",
            model="The model",
            body_type="The body type",
        )
        | _each("number", year="The model year"),
    ),
}


def rows_field(template: str) -> Json:
    """The one field of a document made from this template."""
    description, columns = _TEMPLATES[template]
    return with_fields("list[record]", description, copy.deepcopy(columns))
