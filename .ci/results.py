#!/usr/bin/python3
"""Reads Meson's testlog.json: results.py LOG

Prints how many tests passed and how many failed, then the name and last lines of each failed one.
"""
import json
import sys
from pathlib import Path

tests = [json.loads(line) for line in Path(sys.argv[1]).read_text().splitlines()]
failed = [test for test in tests if test["result"] not in ("OK", "SKIP")]

print(sum(test["result"] == "OK" for test in tests), len(failed))
for test in failed:
    print(f"\n{test['result']}: {test['name']}")
    for stream in "stdout", "stderr":
        for said in test.get(stream, "").splitlines()[-12:]:
            print("   ", said)
