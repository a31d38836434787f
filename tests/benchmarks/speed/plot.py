"""The comparison with peers as an SVG dot plot, on a logarithmic axis."""

from math import log10

from benchmarks.speed.peers import OURS, OURS_BY_HANDSHAKE

_COLOURS = {"get": "#0072b2", "search": "#009e73", "write": "#d55e00"}
_LEFT, _DECADE, _ROW, _TOP = 250, 150, 30, 56
_TICKS = (1, 10, 100, 1000)


def _text(x, y, words, attributes=""):
    return f'<text x="{x:.0f}" y="{y:.0f}" {attributes}>{words}</text>'


def plot(times_by_size):
    rows = {}
    for size, times in times_by_size.items():
        for (product, measure), milliseconds in times.items():
            if product != OURS_BY_HANDSHAKE:
                rows.setdefault((product, size), {})[measure] = milliseconds
    bottom = _TOP + _ROW * len(rows)
    parts = [_text(10, 24, "Median milliseconds a call")]
    for index, (measure, colour) in enumerate(_COLOURS.items()):
        parts.append(_text(_LEFT + 90 * index, 24, f"● {measure}", f'fill="{colour}"'))
    for tick in _TICKS:
        x = _LEFT + _DECADE * log10(tick)
        parts.append(f'<path d="M{x:.0f} {_TOP - 16}V{bottom - 10}" stroke="#ccc"/>')
        parts.append(_text(x, bottom + 8, tick, 'text-anchor="middle"'))
    for index, ((product, size), times) in enumerate(rows.items()):
        y = _TOP + _ROW * index
        weight = 'font-weight="bold"' if product == OURS else ""
        parts.append(_text(10, y + 4, f"{product}, {size:,}", weight))
        for shift, (measure, colour) in enumerate(_COLOURS.items()):
            if measure in times:
                x = _LEFT + _DECADE * log10(times[measure])
                parts.append(
                    f'<circle cx="{x:.0f}" cy="{y + 4 * shift - 4}" r="5" fill="{colour}"/>'
                )
    size = f'width="{_LEFT + _DECADE * 3 + 60}" height="{bottom + 20}"'
    font = 'font-family="sans-serif" font-size="13"'
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" {size} {font}>',
            f'<rect {size} fill="#fff"/>',
            *parts,
            "</svg>\n",
        ]
    )
