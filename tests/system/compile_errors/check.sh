#!/usr/bin/env bash
# Compiles a file of mistakes once. A comment "// Refused: WORDS" says that each line below it, up
# to a blank line or the end of the block, has these words in its first error. No other line may
# cause an error.
# Usage: check.sh FILE GCC FLAG...
set -euo pipefail
file=$1

diagnostics() {
  LC_ALL=C "$@" -std=c++20 -fsyntax-only -fdiagnostics-plain-output "$file" 2>&1 || true
}

diagnostics "${@:2}" | awk -v file="$file" '
  NR == FNR {
    if (sub(/^ *\/\/ Refused: /, "")) words = $0
    else if ($0 ~ /^(};?)?$/) words = ""
    else if (words != "") wanted[FNR] = words
    next
  }

  # An error in a template follows the line that led to it.
  index($0, file ":") == 1 && /required from here|error: / {
    line = substr($0, length(file) + 2) + 0
  }
  /error: / && !(line in first) { first[line] = $0 }

  END {
    for (line in wanted) {
      ++cases
      if (!(line in first)) faults[line] = "it compiles"
      else if (!index(first[line], wanted[line])) faults[line] = "its first error is " first[line]
    }
    for (line in first) if (!(line in wanted)) faults[line] = "it does not compile: " first[line]
    for (line in faults) {
      print file ":" line ": " faults[line]
      failed = 1
    }
    if (!failed) print cases + 0 " mistakes are refused with their advice."
    exit failed || !cases
  }' "$file" -
