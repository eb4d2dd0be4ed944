"""`push` and `pull`: stage, plan and commit a release to the Hub, and take in the edits made there."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
