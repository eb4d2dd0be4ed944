"""Build, check and publish decontaminated machine translation data.

Each package lists its exports in `__init__.pyi`. They are imported on first use, so that a command starts quickly.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
