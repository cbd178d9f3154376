<?xml version="1.0" encoding="utf-8"?>
<testsuites name="typed-extraction" tests="4" failures="0" errors="0" time="0">
  <testsuite name="typed-extraction" tests="4" failures="0" errors="0" time="0" skipped="0">
    <properties>
      <property name="signature" value="rules:benchmark|version:2|gold:c453aa96844fb620" />
    </properties>
    <testcase classname="typed-extraction" name="macro_family_exact" time="0">
      <system-out>min 0.8: 0.9084 is at least 0.8.</system-out>
    </testcase>
    <testcase classname="typed-extraction" name="hallucination" time="0">
      <system-out>max 0.55, bound interval: The interval's high end, 0.5060, is at most 0.55.</system-out>
    </testcase>
    <testcase classname="typed-extraction" name="exact_family_invoices" time="0">
      <system-out>min 0.7, min_n 30: 0.9038 is at least 0.7.</system-out>
    </testcase>
    <testcase classname="typed-extraction" name="failed" time="0">
      <system-out>max 0: 0 is at most 0.</system-out>
    </testcase>
  </testsuite>
</testsuites>
