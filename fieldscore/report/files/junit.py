"""Gates as JUnit XML, which CI services show as tests."""

import re
from xml.etree import ElementTree

from fieldscore.core.results.gate_checks import PASSED, GateResults
from fieldscore.report.plain import plain

_SUITE = "typed-extraction"
_NOT_XML = re.compile("[\ufffe\uffff]")  # Beside those that `plain` spells out.


def _text(text: str) -> str:
    return _NOT_XML.sub("\ufffd", plain(text))


def checks_junit(checks: GateResults) -> str:
    """The gates as JUnit XML. A gate with no data is a failure, since a skipped test would show as green."""
    failures = sum(gate.status != PASSED for gate in checks.gates)
    counts = {"name": _SUITE, "tests": str(len(checks.gates)), "failures": str(failures), "errors": "0", "time": "0"}
    root = ElementTree.Element("testsuites", counts)
    suite = ElementTree.SubElement(root, "testsuite", counts, skipped="0")
    properties = ElementTree.SubElement(suite, "properties")
    ElementTree.SubElement(properties, "property", name="signature", value=_text(checks.signature))
    for gate in checks.gates:
        case = ElementTree.SubElement(suite, "testcase", classname=_SUITE, name=_text(gate.name), time="0")
        if gate.status == PASSED:
            detail = ElementTree.SubElement(case, "system-out")
        else:
            detail = ElementTree.SubElement(case, "failure", type=gate.status, message=gate.reason)
        detail.text = f"{gate.rule}: {gate.reason}"
    ElementTree.indent(root)
    return f'<?xml version="1.0" encoding="utf-8"?>\n{ElementTree.tostring(root, encoding="unicode")}\n'
