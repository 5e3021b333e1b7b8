#!/usr/bin/python3
"""Prints the name and last lines of each failed test in Meson's testlog.json: failures.py LOG"""
import json
import sys
from pathlib import Path

for line in Path(sys.argv[1]).read_text().splitlines():
    test = json.loads(line)
    if test["result"] not in ("OK", "SKIP"):
        print(f"\n{test['result']}: {test['name']}")
        for stream in "stdout", "stderr":
            for said in test.get(stream, "").splitlines()[-12:]:
                print("   ", said)
