from dataclasses import dataclass


@dataclass(frozen=True)
class Page:
    title: str
    text: str
    # The optional extension without which the page has no use.
    needs: str = ""
