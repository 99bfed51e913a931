import numpy as np
import pytest

from tests.projects import PROJECTS


@pytest.fixture(params=PROJECTS)
def project(request):
    return PROJECTS[request.param]()


@pytest.fixture
def project_named():
    return lambda name: PROJECTS[name]()


@pytest.fixture
def rows(project):
    """In the units of the user's file, with a value missing."""
    data = project.current.data
    rows = data.dataset.inputs.copy() if data else np.random.default_rng(0).normal(size=(9, 3))
    if data and data.schema.input.can_be_drawn:
        paper, ink = data.schema.input.pixel_range
        rows = paper + (1.1 * rows + 1) / 2 * (ink - paper)  # some past paper and ink
    rows[1, 1] = np.nan
    return rows.astype(np.float32)
