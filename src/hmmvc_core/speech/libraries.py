"""pyworld, without its warning about pkg_resources.

It is slow to import and the default converter and voice do not use it, so import this module late.
"""

import warnings

# The filter stays, since removing one is not thread-safe.
warnings.filterwarnings("ignore", "pkg_resources is deprecated", module="pyworld")

import pyworld  # noqa: E402

__all__ = ["pyworld"]
