"""How hard the robustness tests try, and what they did."""

import os
from collections import Counter

LONG = os.environ.get("ROBUSTNESS") == "long"
done = Counter()


def effort(short, long):
    return long if LONG else short
