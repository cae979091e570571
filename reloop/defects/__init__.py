"""The defect study: injects faults into correct programs and counts what each tester finds."""
