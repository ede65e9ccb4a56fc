"""Keep a small model's arithmetic on one core.

More threads barely speed it up, and while they wait for each other they spin. On a machine
that a class shares, the spinning makes every kernel many times slower.
"""

from contextlib import AbstractContextManager, nullcontext
from functools import cache
from typing import Any

from threadpoolctl import ThreadpoolController

from .weights import Config

SMALL = 256  # the widest model that counts as small


@cache
def blas() -> Any:
    return ThreadpoolController().select(user_api="blas")


def threads_for(config: Config) -> AbstractContextManager[Any]:
    """For a `with` block. NumPy's own setting comes back at its end."""
    return blas().limit(limits=1) if config.width <= SMALL else nullcontext()
