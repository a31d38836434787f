import pytest

from compatibility import surface

assert surface.RELEASES, "Without a recorded release, these tests would only be skipped."


@pytest.fixture(scope="session", params=surface.RELEASES, ids=lambda release: release.name)
def released(request):
    """Reads one part of what was recorded of a release."""
    return lambda part: surface.recorded(request.param, part)
